"""Matrices and boxes, in kernels."""

import math

from dreambox.jit import Span, f32, kernel, stage
from dreambox.sdk.drawing.records import Box


@stage
def multiply(product: Span[f32], a: Span[f32], b: Span[f32]) -> None:
    """`product` may be `b`, but not `a`."""
    for column in range(0, 16, 4):
        x, y, z, w = b[column], b[column + 1], b[column + 2], b[column + 3]
        for row in range(4):
            product[column + row] = a[row] * x + a[4 + row] * y + a[8 + row] * z + a[12 + row] * w


@kernel
def set_cofactors(columns: Span[f32], matrix: Span[f32]) -> bool:
    """Three columns that turn normals: the inverse transpose but for its scale. Says whether it mirrors."""
    for column in range(3):
        a, b = matrix[4 * ((column + 1) % 3) :], matrix[4 * ((column + 2) % 3) :]
        columns[4 * column] = a[1] * b[2] - a[2] * b[1]
        columns[4 * column + 1] = a[2] * b[0] - a[0] * b[2]
        columns[4 * column + 2] = a[0] * b[1] - a[1] * b[0]
        columns[4 * column + 3] = 0
    mirrors = matrix[0] * columns[0] + matrix[1] * columns[1] + matrix[2] * columns[2] < 0
    if mirrors:
        for i in range(12):
            columns[i] = -columns[i]
    return mirrors


@kernel
def empty(box: Box) -> None:
    for axis in range(3):
        box.low[axis], box.high[axis] = math.inf, -math.inf


@kernel
def extremes(box: Box, x: float, y: float, z: float, constant: float) -> tuple[float, float]:
    """The least and the greatest that a plane's equation gives in a box."""
    x0, x1, y0, y1 = x * box.low[0], x * box.high[0], y * box.low[1], y * box.high[1]
    z0, z1 = z * box.low[2], z * box.high[2]
    least = min(x0, x1) + min(y0, y1) + min(z0, z1)
    return least + constant, max(x0, x1) + max(y0, y1) + max(z0, z1) + constant


@stage
def include(whole: Box, box: Box, matrix: Span[f32]) -> None:
    """Widen `whole` to hold a box as a matrix moves it."""
    for axis in range(3):
        low, high = extremes(box, matrix[axis], matrix[4 + axis], matrix[8 + axis], matrix[12 + axis])
        whole.low[axis], whole.high[axis] = min(whole.low[axis], low), max(whole.high[axis], high)


@kernel
def is_beside_the_view(box: Box, to_clip: Span[f32]) -> bool:
    m = to_clip
    for axis in range(2):
        x, y, z, w = m[axis], m[4 + axis], m[8 + axis], m[12 + axis]
        if extremes(box, m[3] + x, m[7] + y, m[11] + z, m[15] + w)[1] < 0:
            return True
        if extremes(box, m[3] - x, m[7] - y, m[11] - z, m[15] - w)[1] < 0:
            return True
    return False
