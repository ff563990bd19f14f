"""A camera that follows someone, and stays out of walls."""

import math
from typing import Any

from pyglm import glm

from dreambox.plumbing.trig import sin_cos
from dreambox.sdk.collision.checks import number, triple
from dreambox.sdk.collision.kernels.vectors import UP, Triple, along
from dreambox.sdk.collision.solid import Solid
from dreambox.sdk.errors import check_kind
from dreambox.sdk.space import Camera, Vector

MAX_PITCH = math.radians(89)
EASING = 0.1  # how much of the way back out it goes each frame, once a wall has passed
RISING = 0.2  # and how much of the way up or down, after what it follows
ELBOW_ROOM = 2  # sooner than come closer than this, it looks down from above
TILTS = 12
MARGIN = 1.25  # on the ball that holds the near plane


class FollowCamera(Camera):
    """It looks at a point `above` what it follows, from `distance` away or as far as walls allow.

    With no `yaw` it looks along -z, and `pitch` is how far it looks down. Other keywords are a `Camera`'s.
    `boom` is how far away it is now.
    """

    def __init__(
        self,
        solid: Solid,
        *,
        distance: float = 6,
        above: float = 1.5,
        yaw: float = 0,
        pitch: float = 0.4,
        **lens: Any,
    ) -> None:
        check_kind(solid, Solid, "what a camera keeps out of")
        super().__init__(**lens)
        self.solid, self.distance, self.above, self.yaw, self.pitch = solid, distance, above, yaw, pitch
        self.boom, self._tilt = distance, 0.0
        self._pivot_height: float | None = None

    def follow(self, point: Vector) -> None:
        """Call it once a frame. A wall brings the camera in at once, and it eases back out."""
        distance, above = (
            number(self.distance, "a camera's distance", 0),
            number(self.above, "a camera's `above`", 0),
        )
        self.pitch = min(max(number(self.pitch, "a camera's pitch"), -MAX_PITCH), MAX_PITCH)
        pivot = self._pivot(triple(point, "the point that a camera follows"), above)
        self._tilt += (self._tilt_needed(pivot, min(distance, ELBOW_ROOM)) - self._tilt) * RISING
        back = self._back(min(self.pitch + self._tilt, MAX_PITCH))
        boom = min(self.boom, distance)
        self.boom = self._room(pivot, back, boom + (distance - boom) * EASING)
        position = along(pivot, back, self.boom)
        self.position, self.target = glm.vec3(position), glm.vec3(along(position, back, -max(distance, 1)))

    def steer(self, right: float, forward: float, speed: float = 1) -> glm.vec3:
        """The level velocity that a stick asks for, as seen from here. A diagonal is no faster."""
        right, forward = number(right, "a stick's x"), number(forward, "a stick's y")
        sine, cosine = self._heading()
        speed = number(speed, "a speed") / max(math.sqrt(right * right + forward * forward), 1)
        return glm.vec3(
            (right * cosine - forward * sine) * speed, 0, -(right * sine + forward * cosine) * speed
        )

    def _pivot(self, point: Triple, above: float) -> Triple:
        """It lags a little, to smooth out stairs, and stays under the ceiling."""
        goal = point[1] + above
        lag = 0 if self._pivot_height is None else (self._pivot_height - goal) * (1 - RISING)
        self._pivot_height = goal + min(max(lag, -above / 2), above / 2)
        middle = along(point, UP, above / 2)  # clear of the floor
        return along(middle, UP, self._room(middle, UP, max(self._pivot_height - middle[1], 0)))

    def _tilt_needed(self, pivot: Triple, room: float) -> float:
        """The least extra pitch that leaves it this much room. Under a low ceiling, none helps."""
        pitch = max(self.pitch, 0)
        tilts = ((MAX_PITCH - pitch) * count / TILTS for count in range(TILTS + 1))
        return next((tilt for tilt in tilts if self._room(pivot, self._back(pitch + tilt), room) == room), 0)

    def _back(self, pitch: float) -> Triple:
        (sine, cosine), (up, level) = self._heading(), sin_cos(pitch)
        return sine * level, up, cosine * level

    def _heading(self) -> tuple[float, float]:
        return sin_cos(number(self.yaw, "a camera's yaw"))

    def _room(self, start: Triple, direction: Triple, reach: float) -> float:
        """How far the camera can go before a corner of its picture would cut into something."""
        sine, cosine = sin_cos(number(self.fov, "a camera's fov, in radians,", 0, 2 * MAX_PITCH) / 2)
        top = sine / cosine
        radius = MARGIN * self.near * math.sqrt(1 + top * top * (1 + self.aspect * self.aspect))
        hit = self.solid.ray(start, direction, reach, radius=radius)
        return hit.distance if hit else reach
