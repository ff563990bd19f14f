"""Cameras and transforms. x is right, y is up and z is towards the viewer; angles are radians.

PyGLM's types only carry the numbers here: its ARM build fuses multiplies and adds, and so rounds differently.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pyglm import glm

from dreambox.plumbing.trig import sin_cos
from dreambox.sdk.errors import SdkError
from dreambox.vdp import HEIGHT, WIDTH

Vector = glm.vec3 | Sequence[float]
Points = Sequence[Vector] | ArrayLike
Floats3 = tuple[float, float, float]
IDENTITY = glm.mat4()


def xyz(vector: Vector) -> Floats3:
    try:
        x, y, z = vector
        return float(x), float(y), float(z)
    except TypeError, ValueError:
        raise SdkError(f"a point or a direction is (x, y, z), not {vector!r}") from None


def vec3(vector: Vector) -> glm.vec3:
    return glm.vec3(*xyz(vector))


def length(vector: Vector) -> float:
    x, y, z = xyz(vector)
    return math.sqrt(x * x + y * y + z * z)


def normalized(vector: Vector) -> Floats3:
    """Of length 1, unless it has none."""
    x, y, z = xyz(vector)
    size = math.sqrt(x * x + y * y + z * z) or 1
    return x / size, y / size, z / size


def cross(a: Floats3, b: Floats3) -> Floats3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def transform(
    at: Vector = (0, 0, 0), *, yaw: float = 0, pitch: float = 0, roll: float = 0, scale: float | Vector = 1
) -> glm.mat4:
    """Scale, then roll about z, pitch about x and yaw about y, then move to `at`."""
    x, y, z = (float(scale),) * 3 if isinstance(scale, (float, int, np.number)) else xyz(scale)
    sy, cy = sin_cos(float(yaw)) if yaw else (0, 1)
    sp, cp = sin_cos(float(pitch)) if pitch else (0, 1)
    sr, cr = sin_cos(float(roll)) if roll else (0, 1)
    return glm.mat4(
        x * (cy * cr + sy * sp * sr), x * cp * sr, x * (cy * sp * sr - sy * cr), 0,
        y * (sy * sp * cr - cy * sr), y * cp * cr, y * (sy * sr + cy * sp * cr), 0,
        z * sy * cp, z * -sp, z * cy * cp, 0,
        *xyz(at), 1,
    )  # fmt: skip


def apply(columns: Sequence[Sequence[float]], x: float, y: float, z: float, w: float) -> list[float]:
    """A matrix, as its `to_list` gives it, times a vector."""
    a, b, c, d = columns
    return [
        a[0] * x + b[0] * y + c[0] * z + d[0] * w,
        a[1] * x + b[1] * y + c[1] * z + d[1] * w,
        a[2] * x + b[2] * y + c[2] * z + d[2] * w,
        a[3] * x + b[3] * y + c[3] * z + d[3] * w,
    ]


def compose(outer: glm.mat4, *inner: glm.mat4) -> glm.mat4:
    """The product `outer * inner`, with the same bits on every machine."""
    for matrix in inner:
        columns = outer.to_list()
        outer = glm.mat4(*[apply(columns, *column) for column in matrix.to_list()])
    return outer


def locate(matrix: glm.mat4, point: Vector = (0, 0, 0)) -> glm.vec3:
    """Where a transform puts a point, by default its origin."""
    return glm.vec3(*apply(matrix.to_list(), *xyz(point), 1)[:3])


def matrices_of(transforms: Iterable[glm.mat4] | ArrayLike) -> bytes:
    """As float32, column by column. An array has rows first, as NumPy makes it of PyGLM's matrices."""
    given: Any = list(transforms) if isinstance(transforms, Iterator) else transforms
    with suppress(TypeError):
        if not isinstance(given, np.ndarray):
            return b"".join(map(glm.mat4.to_bytes, given))
    with suppress(TypeError, ValueError):
        array = np.asarray(given, np.float32)
        if array.shape[1:] == (4, 4) or not array.size:
            return array.reshape(-1, 4, 4).swapaxes(1, 2).tobytes()
    raise SdkError(f"give a list of sdk.transform(...), or an (n, 4, 4) array, not {transforms!r:.80}")


@dataclass
class Camera:
    """It stands at `position` and looks at `target`. `fov` is the angle from the bottom edge to the top.

    Given the `height` that it sees, it has no perspective.
    """

    position: Vector = (0, 2, 6)
    target: Vector = (0, 0, 0)
    up: Vector = (0, 1, 0)
    fov: float = math.radians(60)
    near: float = 0.1
    far: float = 1000
    aspect: float = 4 / 3
    height: float | None = None

    @property
    def view(self) -> glm.mat4:
        (x, y, z), target, up = xyz(self.position), xyz(self.target), xyz(self.up)
        if (x, y, z) == target:
            raise SdkError(f"the camera's position and target are both {target}")
        back = normalized((x - target[0], y - target[1], z - target[2]))
        if not any(cross(up, back)):  # straight down: put -z at the top
            up = up[2], up[0], -up[1]
        right = normalized(cross(up, back))
        rows = [(a, b, c, -(a * x + b * y + c * z)) for a, b, c in (right, cross(back, right), back)]
        return glm.mat4(*zip(*rows, (0, 0, 0, 1), strict=True))

    @property
    def projection(self) -> glm.mat4:
        """With depth from 0 to 1, as the VDP takes it."""
        near, far = float(self.near), float(self.far)
        if not (0 < self.fov < math.pi and 0 < near < far and self.aspect and self.height != 0):
            raise SdkError(f"a camera needs 0 < near < far, a size, and a fov in radians below pi: {self}")
        if self.height is None:
            sine, cosine = sin_cos(float(self.fov) / 2)
            zoom, slope = cosine / sine, 1 / (near / far - 1)
            depth = slope, -1, 0, 0, near * slope, 0
        else:
            zoom, depth = 2 / self.height, (1 / (near - far), 0, 0, 0, near / (near - far), 1)
        return glm.mat4(zoom / self.aspect, 0, 0, 0, 0, zoom, 0, 0, 0, 0, *depth)

    def to_screen(self, point: Vector) -> tuple[float, float] | None:
        """Where a point lies on the 640x480 screen, or None if it is behind the camera."""
        seen = apply(self.view.to_list(), *xyz(point), 1)
        x, y, _, w = apply(self.projection.to_list(), *seen)
        return (WIDTH / 2 * (1 + x / w), HEIGHT / 2 * (1 - y / w)) if seen[2] < 0 else None
