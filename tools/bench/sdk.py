"""A frame of sprites, a step of a bundle, and the bundled game's start, frames and memory."""

import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np

from dreambox import Console, sdk
from dreambox.formats import Bundle
from dreambox.sdk.images.animation import BundleAnimation

SPRITES, SIDE = 10_000, 16


def milliseconds_a_frame(console: Console, draw: Callable[[], object], frames: int = 300) -> float:
    start = time.perf_counter()
    for _ in range(frames):
        draw()
        console.step()
    console.machine.vdp.finish()
    return (time.perf_counter() - start) / frames * 1000


def sprites() -> None:
    with Console() as console:
        machine, random = console.machine, np.random.default_rng(1)
        canvas, image = sdk.Canvas(machine), sdk.Image(machine, random.random((SIDE, SIDE, 4)), smooth=False)
        places, speeds = random.random((2, SPRITES, 2), np.float32) * np.array([640, 480], np.float32)

        def draw() -> None:
            machine.vdp.clear_color((0, 0, 0))
            places[:] += speeds / 5000
            canvas.sprites(image, places, anchor=(0.5, 0.5))

        cost = milliseconds_a_frame(console, draw)
        print(f"{SPRITES:,} blended {SIDE}x{SIDE} sprites: {cost:.2f} ms a frame (under 4)")


def bundle_steps() -> None:
    with Console() as console:
        idle = milliseconds_a_frame(console, lambda: None, 2000)
        for side in (8, 256):
            frames = np.zeros((2, 256, 256), np.uint16)
            frames[1, :side, :side] = 0xFFFF
            animation = BundleAnimation(console.machine, Bundle.from_frames(frames), fps=60)
            cost = milliseconds_a_frame(console, partial(animation.sheet, True), 2000) - idle
            print(
                f"a step that changes {side}x{side} of a 256x256 bundle: {cost * 1000:.0f} us (by the change)"
            )


def demo() -> None:
    command = [sys.executable, "-m", "dreambox", "run", "demo", "--headless", "--frames", "1"]
    start = time.perf_counter()
    subprocess.run(command, check=True)
    print(f"a run of the demo's first frame: {time.perf_counter() - start:.2f} s (under 0.8)")
    with Console("demo", launcher_size=(640, 480), difficulty=1) as console:
        console.step(60)
        costs = [milliseconds_a_frame(console, lambda: None, 60) for _ in range(35)]
        print(
            f"the demo: {np.mean(costs):.2f} ms a frame, and {max(costs):.2f} in its worst second (under 4)"
        )
    with Console("demo") as console:  # behind the title, it plays itself for ever
        console.step(3600)
        tracemalloc.start()
        console.step(60)
        before = tracemalloc.get_traced_memory()[0]
        console.step(1200)
        growth = tracemalloc.get_traced_memory()[0] - before
        print(f"the demo's memory in 20 s of play: {growth >> 10:+} KiB (flat)")
        tracemalloc.stop()


def main() -> None:
    sprites()
    bundle_steps()
    demo()


if __name__ == "__main__":
    main()
