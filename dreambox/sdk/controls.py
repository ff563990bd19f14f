"""A pad, as a game asks about it."""

import math

from dreambox.input import Button
from dreambox.machine import Machine

DEAD_ZONE = 0.15


class Controls:
    """Buttons go by name, as in `controls.pressed("a", "start")`, which asks about either."""

    def __init__(self, machine: Machine, port: int = 0) -> None:
        self.pad = machine.pads[port]

    def held(self, *buttons: str | Button) -> bool:
        return _any_of(self.pad.state.buttons, buttons)

    def pressed(self, *buttons: str | Button) -> bool:
        """Whether one went down in this frame."""
        return _any_of(self.pad.state.buttons & ~self.pad.previous.buttons, buttons)

    def released(self, *buttons: str | Button) -> bool:
        """Whether one came up in this frame."""
        return _any_of(self.pad.previous.buttons & ~self.pad.state.buttons, buttons)

    @property
    def direction(self) -> tuple[float, float]:
        """The d-pad, or else the left stick: right and up are positive, and the length is at most 1."""
        pad = self.pad
        x, y = float(pad.right - pad.left), float(pad.up - pad.down)
        if not (x or y):
            x, y = pad.left_stick
        length = math.sqrt(x * x + y * y)
        if length <= DEAD_ZONE:
            return 0.0, 0.0
        scale = (min(length, 1) - DEAD_ZONE) / (1 - DEAD_ZONE) / length
        return x * scale, y * scale


def _any_of(bits: int, buttons: tuple[str | Button, ...]) -> bool:
    return bool(bits & int(Button.named(*buttons)) if buttons else bits)
