"""Arithmetic that gives the same bits on every machine, so that the scenes' digests hold on all of them.

NumPy's sine comes from libm or from code for one CPU, and its matrix product and its `uniform` may fuse a
multiplication with an addition. Each function here is made of single IEEE operations.
"""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

# Half of pi. The first two parts are short, so that their products with a count of turns are exact.
HALF_PI_PARTS = (1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21)
TAYLOR = [(-1) ** (power // 2) / math.factorial(power) for power in range(22)]


class Rng(np.random.Generator):
    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return low + np.subtract(high, low) * self.random(size)


def sin(angle: ArrayLike, extra_quarter_turns: int = 0) -> Any:
    rest = np.asarray(angle, float)
    turns = np.rint(rest * (2 / math.pi))
    for part in HALF_PI_PARTS:
        rest = rest - turns * part
    cosine, sine = (np.polyval(TAYLOR[first::2][::-1], rest * rest) for first in (0, 1))
    quadrant = (turns.astype(int) + extra_quarter_turns) % 4
    return np.choose(quadrant, (sine * rest, cosine, -sine * rest, -cosine))


def cos(angle: ArrayLike) -> Any:
    return sin(angle, 1)


def product(left: ArrayLike, right: ArrayLike) -> Array:
    """Of a matrix with a matrix or a vector."""
    terms = map(np.multiply.outer, np.transpose(left), np.asarray(right), strict=True)
    return np.asarray(functools.reduce(np.add, terms, 0.0))
