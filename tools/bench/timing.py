"""Times ways of drawing a scene against each other."""

import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial

from dreambox.console import Console
from tools.bench.stepper import run_frames
from tools.scenes.workloads import FRAMES

Draw = Callable[[int], None]
"""Draws so many frames, to the last pixel."""


def drawing(console: Console, read: bool = False) -> Draw:
    """With `read` it is as in play, where each frame is read before the next begins."""
    return partial(run_frames, console, read=read)


def seconds_a_frame(draw: Draw, frames: int) -> float:
    start = time.perf_counter()
    draw(frames)
    return (time.perf_counter() - start) / frames


def frames_a_turn(draw: Draw, seconds: float = 0.2) -> int:
    """Whole cycles of a scene's frames. Finding out also warms the caches."""
    return FRAMES * max(2, round(seconds / seconds_a_frame(draw, FRAMES) / FRAMES))


def take_turns(contenders: Sequence[Draw], rounds: int) -> list[list[float]]:
    """Each one's seconds a frame in each round. They alternate, so that a slow spell falls on all."""
    turns = [(draw, frames_a_turn(draw)) for draw in contenders]
    table = [[seconds_a_frame(*turn) for turn in turns] for _ in range(rounds)]
    return [list(column) for column in zip(*table, strict=True)]


def median_ratio(slow: Sequence[float], fast: Sequence[float]) -> float:
    return statistics.median(a / b for a, b in zip(slow, fast, strict=True))


def milliseconds(times: Sequence[float]) -> str:
    return f"{statistics.median(times) * 1e3:6.2f} ms"
