"""Colours and blending, as meshes and sprites share them."""

import enum
from collections.abc import Sequence

from dreambox.sdk.errors import SdkError
from dreambox.vdp import Equation, Factor, Vdp

Color = Sequence[float]
WHITE = (255, 255, 255)
BLACK = (0, 0, 0)


def rgba(color: Color) -> tuple[float, float, float, float]:
    """From 0 to 255, to 0 to 1."""
    try:
        red, green, blue, alpha = (*color, 255) if len(color) == 3 else color
        return red / 255, green / 255, blue / 255, alpha / 255
    except (TypeError, ValueError):
        raise SdkError(f"a colour is 3 or 4 numbers from 0 to 255, not {color!r}") from None


def color_bytes(color: Color) -> bytes:
    return bytes([0 if part < 0 else 255 if part > 1 else round(part * 255) for part in rgba(color)])


class Blend(enum.Enum):
    """How a draw joins what is already there, and whether it hides what is drawn behind it later."""

    OPAQUE = Factor.ONE, Factor.ZERO, True
    CUTOUT = Factor.SRC_ALPHA, Factor.ONE_MINUS_SRC_ALPHA, True
    ALPHA = Factor.SRC_ALPHA, Factor.ONE_MINUS_SRC_ALPHA, False
    ADD = Factor.SRC_ALPHA, Factor.ONE, False
    MULTIPLY = Factor.DST_COLOR, Factor.ZERO, False

    def __init__(self, source: Factor, destination: Factor, writes_depth: bool) -> None:
        self._factors, self._writes_depth = (source, destination), writes_depth

    def apply(self, vdp: Vdp) -> None:
        vdp.blend_equation(Equation.ADD)
        vdp.blend_func(*self._factors)
        vdp.depth_write(self._writes_depth)
