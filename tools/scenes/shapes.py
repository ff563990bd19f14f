"""Vertices, pictures and cameras to make scenes from."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dreambox.vdp import HEIGHT, PACKED_VERTEX, WIDTH
from tools.scenes.portable import Array, Rng, cos, product, sin

CORNERS = np.array([(0, 0), (0, 1), (1, 0), (1, 0), (0, 1), (1, 1)], float)  # of two anticlockwise triangles
CORNER_NUMBERS = [0, 1, 2, 2, 1, 3]

# VU programs for the camera's matrix, in constants 0 to 3.
TRANSFORM = "ld r0 0; ldc r4 0; ldc r5 1; ldc r6 2; ldc r7 3; mulm r0 r4; st pos r0\n"
TEXTURED = TRANSFORM + "ld r1 1; st tex r1; ld r2 2; st col r2"


def packed(pos: Array, uv: ArrayLike = 0, col: ArrayLike = 255, ocol: ArrayLike = 0) -> Array:
    vertices = np.zeros(pos.shape[:-1], PACKED_VERTEX)
    vertices["pos"], vertices["uv"], vertices["col"], vertices["ocol"] = pos, uv, col, ocol
    return vertices


def points(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Array:
    """Positions with w = 1."""
    return np.stack(np.broadcast_arrays(x, y, z, 1.0), -1)


def on_screen(pixels: Array, z: ArrayLike = 0.5) -> Array:
    """The clip-space positions of places given in screen pixels."""
    x, y = np.moveaxis(pixels / (WIDTH / 2, -HEIGHT / 2) + (-1, 1), -1, 0)
    return points(x, y, z)


def quads(
    places: Array, width: float, height: float, z: ArrayLike = 0.5, uv: ArrayLike = CORNERS, **colors: Any
) -> Array:
    """Six vertices for each top left corner, in screen pixels."""
    return packed(on_screen(CORNERS * (width, height) + places[:, None], z), uv, **colors)


def quad(x: float, y: float, width: float, height: float, z: ArrayLike = 0.5, **rest: Any) -> Array:
    return quads(np.array([(x, y)]), width, height, z, **rest).ravel()


def grid(columns: int, rows: int) -> Array:
    """The corners, from 0 to 1, of a triangle list that covers a grid."""
    cells = np.stack(np.meshgrid(range(columns), range(rows)), -1).reshape(-1, 1, 2)
    return np.reshape((cells + CORNERS) / (columns, rows), (-1, 2))


def sphere(rng: Rng, columns: int, rows: int) -> Array:
    """Of radius 1, tinted, and lit from above."""
    uv = grid(columns, rows)
    around, down = (uv * (-2 * np.pi, np.pi)).T
    pos = points(sin(down) * cos(around), cos(down), sin(down) * sin(around))
    return packed(pos, uv, (170 + 80 * pos[:, 1:2]) * (*rng.uniform(0.7, 1, 3), 0) + (0, 0, 0, 255))


def smooth_image(rng: Rng, size: int, waves: int = 4) -> Array:
    """A tileable RGBA picture of a few sine waves."""
    turn = np.arange(size)[:, None, None] * (2 * np.pi / size)
    across, down = rng.integers(-waves, waves + 1, (2, 3, 4))
    x, y = turn * across + rng.uniform(0, 6, (3, 4)), turn[:, None] * down
    first, second, third = np.moveaxis(sin(x) * cos(y) + cos(x) * sin(y), 2, 0)
    return np.asarray(127.5 + 42 * (first + second + third)).astype("u1")


def camera(eye: tuple[float, float, float] = (0, 0, 0), yaw: float = 0, pitch: float = 0) -> Array:
    """A view-projection matrix for column vectors, with depth from 0 to w."""
    near, far, zoom = 0.1, 200.0, 1.5
    cy, sy, cp, sp = cos(yaw), sin(yaw), cos(pitch), sin(pitch)
    view = np.eye(4)
    view[:3, :3] = product([[1, 0, 0], [0, cp, sp], [0, -sp, cp]], [[cy, 0, -sy], [0, 1, 0], [sy, 0, cy]])
    view[:3, 3] = product(view[:3, :3], -np.array(eye))
    project = np.diag([zoom / (WIDTH / HEIGHT), zoom, far / (near - far), 0])
    project[2, 3], project[3, 2] = near * far / (near - far), -1
    return product(project, view)


def placed(at: ArrayLike, size: float) -> Array:
    """A model matrix."""
    model = np.diag([size, size, size, 1.0])
    model[:3, 3] = at
    return model
