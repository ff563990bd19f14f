"""Steps a cart for the benchmark, under any install's Python. So it uses only what every release has.

Each line of input is a number of frames, and 1 to read each as the window does. The answer is their seconds
of wall time and of processor time.
"""

import sys
import time

from dreambox.console import Console


def run_frames(console: Console, frames: int, read: bool) -> None:
    for _ in range(frames):
        console.step()
        if read:
            _ = console.screen
    console.machine.vdp.finish()


def serve(cart: str) -> None:
    answers = sys.stdout
    with Console(cart, launcher_size=(640, 480), difficulty=1) as console:
        for line in sys.stdin:
            frames, read = map(int, line.split())
            wall, processor = time.perf_counter(), time.process_time()
            run_frames(console, frames, bool(read))
            if console.outcome:
                sys.exit(f"{cart} ended before it had been timed: ask for fewer rounds")
            print(time.perf_counter() - wall, time.process_time() - processor, file=answers, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
