"""Points and directions as tuples, which a kernel keeps in registers."""

import math

from dreambox.jit import Span, kernel

Triple = tuple[float, float, float]

ZERO, UP, DOWN = (0.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, -1.0, 0.0)
LIMIT = 1e9  # of any coordinate, speed or size, so that no product overflows


@kernel
def read(numbers: Span[float], start: int) -> Triple:
    return numbers[start] * 1.0, numbers[start + 1] * 1.0, numbers[start + 2] * 1.0  # widens a float32


@kernel
def write(numbers: Span[float], start: int, value: Triple) -> None:
    numbers[start], numbers[start + 1], numbers[start + 2] = value


@kernel
def minus(a: Triple, b: Triple) -> Triple:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def times(a: Triple, factor: float) -> Triple:
    return a[0] * factor, a[1] * factor, a[2] * factor


@kernel
def along(start: Triple, direction: Triple, distance: float) -> Triple:
    return (
        start[0] + direction[0] * distance,
        start[1] + direction[1] * distance,
        start[2] + direction[2] * distance,
    )


@kernel
def dot(a: Triple, b: Triple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Triple, b: Triple) -> Triple:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def length(a: Triple) -> float:
    return math.sqrt(dot(a, a))


@kernel
def unit(a: Triple) -> Triple:
    """Zero stays zero."""
    size = length(a)
    return (a[0] / size, a[1] / size, a[2] / size) if size > 0 else ZERO


@kernel
def lowest(a: Triple, b: Triple) -> Triple:
    return min(a[0], b[0]), min(a[1], b[1]), min(a[2], b[2])


@kernel
def highest(a: Triple, b: Triple) -> Triple:
    return max(a[0], b[0]), max(a[1], b[1]), max(a[2], b[2])


@kernel
def is_in_range(a: Triple) -> bool:
    """NaN is not. Python calls this too."""
    return abs(a[0]) <= LIMIT and abs(a[1]) <= LIMIT and abs(a[2]) <= LIMIT
