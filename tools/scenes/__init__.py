"""Seeded scenes, and three ways to draw each: a WebAssembly cart, a Python cart, and Mesa."""

from collections.abc import Callable

import numpy as np

from tools.scenes import cases, stress, workloads
from tools.scenes.calls import Scene
from tools.scenes.portable import Rng

_MAKERS: dict[str, Callable[[Rng], Scene]] = {
    maker.__name__: maker for maker in (*cases.CASES, *workloads.WORKLOADS, *stress.STRESSES)
}
NAMES = tuple(_MAKERS)
WORKLOADS = tuple(maker.__name__ for maker in workloads.WORKLOADS)
STRESSES = tuple(maker.__name__ for maker in stress.STRESSES)
TIMED = WORKLOADS + STRESSES


def make(name: str, seed: int = 1) -> Scene:
    return _MAKERS[name](Rng(np.random.PCG64(seed)))
