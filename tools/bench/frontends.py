"""Start-up, packets, recording, idling and memory. It reads /proc, so it needs Linux."""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from dreambox.console import Console
from dreambox.frontends.recording import gif, recordings
from dreambox.quilt import packets
from dreambox.quilt.pipes import read_chunks

DREAMBOX = [sys.executable, "-m", "dreambox"]
LAUNCH = ["-indiequilt", "1", "640", "480", "-iqframebuffer"]
RECORDED_FRAMES, LONG_RUN_FRAMES = 240, 100_000

IDLE_CART = """
def main(machine):
    machine.log("ready")
    while True:
        yield
"""
PAUSING_CART = """
def main(machine):
    from dreambox.frontends.sdl import sdl2
    event = sdl2.SDL_Event(type=sdl2.SDL_KEYDOWN)
    event.key.state, event.key.keysym.scancode = 1, sdl2.SDL_SCANCODE_F1
    sdl2.SDL_PushEvent(event)
    machine.log("ready")
    while True:
        yield
"""

Process = subprocess.Popen[bytes]


@contextmanager
def running(*words: str | Path) -> Iterator[Process]:
    pipe = subprocess.PIPE
    with subprocess.Popen([*DREAMBOX, *words], bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe) as process:
        try:
            yield process
        finally:
            process.kill()


def cpu_seconds(process: Process) -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(process: Process) -> float:
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def frame_arrivals(process: Process) -> Iterator[float]:
    """When each frame's last byte came."""
    newlines = -2  # the greeting's
    for chunk in read_chunks(process.stdout):  # type: ignore[arg-type]
        now = time.perf_counter()
        for _ in range(chunk.count(b"\n") if b"\n" in chunk else 0):  # `in` is much the quicker
            newlines += 1
            if newlines > 0:
                yield now


def best_seconds(job: Callable[[], object], tries: int) -> float:
    return min(timeit.repeat(job, number=1, repeat=tries))


def command_seconds(*words: str) -> float:
    return best_seconds(lambda: subprocess.run([*DREAMBOX, *words], check=True, capture_output=True), 5)


def start_up() -> None:
    print(f"--help: {command_seconds('--help'):.2f} s (0.15)")
    print(
        f"first frame, headless: {command_seconds('run', 'demo', '--headless', '--frames', '1'):.2f} s (0.8)"
    )
    print(f"first frame, window: {command_seconds('run', 'demo', '--frames', '1'):.2f} s (0.8)")


def packet_codec() -> None:
    picture = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    encoding, decoding = {}, {}
    for number, layout in packets.PIXEL_FORMATS.items():
        pixels = picture[..., 0].copy() if layout.size == 1 else picture
        encode = partial(packets.encode_frame, pixels, number, picture[0, :256])
        encoding[number] = best_seconds(encode, 50) * 1e3
        decoding[number] = best_seconds(partial(packets.decode_frame, encode()), 50) * 1e3
    for name, times in (("encoding", encoding), ("decoding", decoding)):
        slowest = max(times.values())
        print(f"{name} a 640x480 packet: {times[2]:.2f} ms, and {slowest:.2f} in the slowest format (0.5)")


def recording(folder: Path) -> None:
    recorders: dict[str, recordings.Recorder] = {
        "--record": partial(gif.animation, lambda console: console.screen, False),
        "--wav": recordings.sound,
        "--record-input": recordings.input_script,
    }
    for option, recorder in recorders.items():
        with Console("model") as console:
            console.step()
            spent = 0.0
            with recorder(folder / "recording") as add:
                for _ in range(RECORDED_FRAMES):
                    console.step()
                    console.machine.vdp.finish()
                    start = time.perf_counter()
                    add(console)
                    spent += time.perf_counter() - start
        print(f"{option} holds up a headless frame by: {spent / RECORDED_FRAMES * 1e3:.3f} ms")


def idling(folder: Path) -> None:
    for name, code in (("paused", PAUSING_CART), ("a cart that does nothing", IDLE_CART)):
        (folder / "cart.py").write_text(code)
        with running("run", folder / "cart.py") as process:
            next(line for line in process.stderr or () if b"ready" in line)
            time.sleep(1)
            spent = cpu_seconds(process)
            time.sleep(5)
            print(f"window, {name}: {(cpu_seconds(process) - spent) / 5:.1%} of a core (under 5%)")


def long_run(frames: int = LONG_RUN_FRAMES) -> None:
    """The title screen, behind which the game races itself."""
    print(f"running {frames:,} frames, which takes some minutes", flush=True)
    samples = []
    with running("run", "demo", "--headless", "--frames", str(frames), "--stats") as process:
        while process.poll() is None:
            samples.append(megabytes(process))
            time.sleep(0.25)
        report = process.communicate()[1].decode()
    played = report.partition("frames:")[2].split()[0]
    early, late = samples[len(samples) // 10], samples[len(samples) * 19 // 20]
    print(
        f"memory over {played} frames: {early:.0f} MB after a tenth of the run, {late:.0f} near its end, "
        f"{max(samples):.0f} at most (under 250, and flat)"
    )


@contextmanager
def private_folder() -> Iterator[Path]:
    """With default settings, blank cards and no sound. With no display, the window is SDL's dummy."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(DREAMBOX_CONFIG=folder, DREAMBOX_DATA=folder, SDL_AUDIODRIVER="dummy")
        if not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
            os.environ["SDL_VIDEODRIVER"] = "dummy"
        yield Path(folder)


def main() -> None:
    with private_folder() as folder:
        packet_codec()
        start_up()
        idling(folder)
        recording(folder)
        long_run()


if __name__ == "__main__":
    main()
