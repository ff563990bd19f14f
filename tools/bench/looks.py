"""The cost of each look, at each scale."""

import time

import numpy as np

from dreambox.devices.screen import HEIGHT, SCALES, WIDTH
from dreambox.looks import Look
from dreambox.looks.television import Television
from tools.bench.timing import milliseconds

LOOKS = ("vga", "s-video", "composite", "interlace", "crt", "crt-curved", "composite+interlace+crt-curved")
FRAMES = 60


def frame_times(look: Look, scale: int) -> list[float]:
    picture = np.random.default_rng(0).integers(0, 256, (HEIGHT * scale, WIDTH * scale, 3), np.uint8)
    television, times = Television(look), []
    for frame in range(FRAMES):
        start = time.perf_counter()
        television.show(picture, frame)
        times.append(time.perf_counter() - start)
    return times


def main() -> None:
    print(f"{'(under 4 ms at 2x)':32}", *(f"{scale:8}x" for scale in SCALES))
    for name in LOOKS:
        print(f"{name:32}", *(milliseconds(frame_times(Look.parse(name), scale)) for scale in SCALES))
