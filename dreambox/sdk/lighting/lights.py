"""What lights a scene, and its fog."""

from dataclasses import dataclass, field

from dreambox.sdk.drawing.records import Lamp
from dreambox.sdk.errors import SdkError
from dreambox.sdk.paint import WHITE, Color, rgba
from dreambox.sdk.space import Vector, xyz


@dataclass
class Light:
    """The sun, and the light that comes from all round. `direction` is the way that it shines."""

    direction: Vector = (-1, -2, -2)
    color: Color = (175, 165, 140)
    ambient: Color = (110, 118, 140)


@dataclass(eq=False)
class PointLight:
    """It fades to nothing at `reach`. Once it has been `baked`, it lights only what has not."""

    position: Vector
    color: Color = WHITE
    reach: float = 10
    strength: float = 1
    baked: bool = field(default=False, kw_only=True)

    def record(self) -> Lamp:
        """For the kernels."""
        if not self.reach >= 0:
            raise SdkError(f"a point light's reach cannot be negative: {self}")
        color = tuple(self.strength * part for part in rgba(self.color)[:3])
        return Lamp(xyz(self.position), self.reach, color, self.baked)


@dataclass
class Fog:
    """Things start to fade at `near` from the camera, and are gone at `far`."""

    color: Color
    near: float
    far: float
