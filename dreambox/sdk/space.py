"""Cameras and transforms. x is right, y is up and z is towards the viewer; angles are radians."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pyglm import glm

from dreambox.sdk.errors import SdkError
from dreambox.vdp import HEIGHT, WIDTH

Vector = glm.vec3 | Sequence[float]


def vec3(vector: Vector) -> glm.vec3:
    try:
        x, y, z = vector
        return glm.vec3(x, y, z)
    except (TypeError, ValueError):
        raise SdkError(f"a point or a direction is (x, y, z), not {vector!r}") from None


def transform(
    at: Vector = (0, 0, 0), *, yaw: float = 0, pitch: float = 0, roll: float = 0, scale: float | Vector = 1
) -> glm.mat4:
    """Scale, then roll about z, pitch about x and yaw about y, then move to `at`."""
    matrix = glm.translate(vec3(at))
    if yaw or pitch or roll:
        # In doubles, where the last bit that differs between C libraries does not reach a float32.
        cy, sy, cp, sp = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
        cr, sr = math.cos(roll), math.sin(roll)
        matrix[0] = glm.vec4(cy * cr + sy * sp * sr, cp * sr, cy * sp * sr - sy * cr, 0)
        matrix[1] = glm.vec4(sy * sp * cr - cy * sr, cp * cr, sy * sr + cy * sp * cr, 0)
        matrix[2] = glm.vec4(sy * cp, -sp, cy * cp, 0)
    return glm.scale(matrix, glm.vec3(scale) if isinstance(scale, float | int | np.number) else vec3(scale))


@dataclass
class Camera:
    """It stands at `position` and looks at `target`. `fov` is the angle from the bottom edge to the top."""

    position: Vector = (0, 2, 6)
    target: Vector = (0, 0, 0)
    up: Vector = (0, 1, 0)
    fov: float = math.radians(60)
    near: float = 0.1
    far: float = 1000
    aspect: float = 4 / 3

    @property
    def view(self) -> glm.mat4:
        position, target, up = vec3(self.position), vec3(self.target), vec3(self.up)
        if position == target:
            raise SdkError(f"the camera's position and target are both {tuple(position)}")
        if glm.cross(target - position, up) == glm.vec3():  # straight down: put -z at the top
            up = glm.vec3(up.z, up.x, -up.y)
        return glm.lookAt(position, target, up)

    @property
    def projection(self) -> glm.mat4:
        """With depth from 0 to 1, as the VDP takes it."""
        if not (0 < self.fov < math.pi and 0 < self.near < self.far):
            raise SdkError(f"a camera needs 0 < near < far, and a fov in radians below pi: {self}")
        top = self.near * math.tan(self.fov / 2)
        return glm.frustumRH_ZO(-top * self.aspect, top * self.aspect, -top, top, self.near, self.far)

    def to_screen(self, point: Vector) -> tuple[float, float] | None:
        """Where a point lies on the 640x480 screen, or None if it is behind the camera."""
        x, y, _, w = self.projection * (self.view * glm.vec4(vec3(point), 1))
        return (WIDTH / 2 * (1 + x / w), HEIGHT / 2 * (1 - y / w)) if w > 0 else None
