"""Seeded scenes, and three ways to draw each: a WebAssembly cart, a Python cart, and Mesa."""

from collections.abc import Callable

import numpy as np

from tools.scenes import cases, games, stress, workloads
from tools.scenes.calls import Scene
from tools.scenes.portable import Rng

_MAKERS: dict[str, Callable[[Rng], Scene]] = {
    maker.__name__: maker for maker in (*cases.CASES, *workloads.WORKLOADS, *stress.STRESSES, *games.GAMES)
}
NAMES = tuple(_MAKERS)
WORKLOADS = tuple(maker.__name__ for maker in workloads.WORKLOADS)
STRESSES = tuple(maker.__name__ for maker in stress.STRESSES)
GAMES = tuple(maker.__name__ for maker in games.GAMES)
TIMED = WORKLOADS + STRESSES + GAMES


def make(name: str, seed: int = 1) -> Scene:
    return _MAKERS[name](Rng(np.random.PCG64(seed)))
