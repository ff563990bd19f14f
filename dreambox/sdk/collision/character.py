"""Someone who walks about in a solid."""

import ctypes
import math

from pyglm import glm

from dreambox.clock import FRAME_RATE
from dreambox.plumbing.trig import sin_cos
from dreambox.sdk.collision.checks import number, triple
from dreambox.sdk.collision.kernels import entries
from dreambox.sdk.collision.kernels.vectors import ZERO
from dreambox.sdk.collision.kernels.walking import Body
from dreambox.sdk.collision.solid import Piece, Solid
from dreambox.sdk.errors import check_kind
from dreambox.sdk.space import Vector

MIN_RADIUS = 1e-3
MAX_SLOPE = math.radians(89)
ROUNDING = 1e-5  # so that a ramp of just the steepest slope counts, whatever float32 made of it


class Character:
    """An upright capsule. It climbs a `step` that high, and a `slope` that steep, in radians.

    Any of these may change between moves. `vertical_speed` is what gravity and jumps have given it.
    """

    def __init__(
        self,
        solid: Solid,
        position: Vector = (0, 0, 0),
        *,
        radius: float = 0.4,
        height: float = 1.8,
        step: float = 0.55,
        slope: float = math.radians(50),
        gravity: float = 20,
    ) -> None:
        check_kind(solid, Solid, "what a character walks in")
        self.solid, self.radius, self.height = solid, radius, height
        self.step, self.slope, self.gravity = step, slope, gravity
        self._body = Body()
        self.position = position
        self._measure()

    @property
    def position(self) -> glm.vec3:
        """Of its feet. Setting it puts the character there, at rest, whatever is in between."""
        return glm.vec3(*self._body.feet)

    @position.setter
    def position(self, position: Vector) -> None:
        self._body.feet[:] = triple(position, "a character's position")  # type: ignore[index,assignment]
        self._body.ground_normal[:], self._body.is_grounded = ZERO, False  # type: ignore[index,assignment]
        self.ground: Piece | None = None
        self.vertical_speed = 0.0

    @property
    def on_ground(self) -> bool:
        return self.ground is not None

    @property
    def ground_normal(self) -> glm.vec3:
        """Zero in the air."""
        return glm.vec3(*self._body.ground_normal)

    def jump(self, speed: float) -> None:
        """Only from the ground."""
        if self.on_ground:
            self.vertical_speed = number(speed, "a jump's speed")

    def move(self, velocity: Vector = (0, 0, 0), seconds: float = 1 / FRAME_RATE) -> None:
        """Go at this many units a second, and fall. Call it once a frame, even when standing still."""
        (x, y, z), seconds = triple(velocity, "a velocity"), number(seconds, "a move's time", 0)
        speed = number(self.vertical_speed, "a character's vertical speed")
        loss = number(self.gravity, "gravity") * seconds
        self._measure()
        if not seconds:
            return
        body, solid = self._body, self.solid
        motion = (x * seconds, (y + speed - loss / 2) * seconds, z * seconds)
        body.motion[:] = triple(motion, "a move")  # type: ignore[index,assignment]
        entries.move.bare(ctypes.byref(solid._built()), ctypes.byref(body))
        self.ground = solid._numbered[body.ground] if body.is_grounded else None
        self.vertical_speed = 0.0 if body.is_grounded or body.hit_ceiling else speed - loss

    def _measure(self) -> None:
        body = self._body
        body.radius = radius = number(self.radius, "a character's radius", MIN_RADIUS)
        body.rise = number(self.height, "a character's height, with its round ends,", 2 * radius) - 2 * radius
        body.step = number(self.step, "a character's step", 0)
        body.flatness = sin_cos(number(self.slope, "a slope, in radians,", 0, MAX_SLOPE))[1] - ROUNDING
