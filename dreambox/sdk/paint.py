"""Colours and blending, as meshes and sprites share them."""

import enum
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dreambox.sdk.errors import SdkError
from dreambox.vdp import Equation, Factor, Vdp

Color = Sequence[float]
WHITE = (255, 255, 255)
BLACK = (0, 0, 0)
NEARLY_BLACK = "a colour of whole numbers is from 0 to 255, so 1 is nearly black: write 1.0 or 255 for full"


def _has_float(numbers: Iterable[object]) -> bool:
    return not all(isinstance(number, int | np.integer) for number in numbers)


def rgba(color: Color) -> tuple[float, float, float, float]:
    """From 0 to 255, to 0 to 1. Floats of which none is above 1 are from 0 to 1 already."""
    try:
        red, green, blue, alpha = (*color, 255) if len(color) == 3 else color
        if red <= 1 and green <= 1 and blue <= 1:
            if _has_float((red, green, blue)):
                return red, green, blue, 1 if len(color) == 3 else alpha if alpha <= 1 else alpha / 255
            if red or green or blue:
                warnings.warn(NEARLY_BLACK, stacklevel=1)
        return red / 255, green / 255, blue / 255, alpha / 255
    except TypeError, ValueError:
        raise SdkError(f"a colour is 3 or 4 numbers from 0 to 255, not {color!r}") from None


def color_bytes(color: Color) -> bytes:
    if isinstance(color, tuple) and len(color) in (3, 4):
        try:  # whole numbers in range are the bytes themselves, unless they are nearly black
            if max(color[:3]) > 1:
                return bytes(color).ljust(4, b"\xff")
        except TypeError, ValueError:
            pass
    return bytes([0 if part < 0 else 255 if part > 1 else round(part * 255) for part in rgba(color)])


def colors_of(colors: ArrayLike) -> NDArray[np.uint8]:
    """RGBA bytes, from RGB or RGBA in the last axis, by the rule of `rgba` for the array as a whole."""
    if isinstance(colors, tuple) and {*map(type, colors)} == {int}:  # NumPy is slow for one
        return np.frombuffer(bytearray(color_bytes(colors)), np.uint8)
    array = np.asarray(colors)
    if array.shape == (0,):
        return np.zeros((0, 4), np.uint8)
    if array.shape[-1:] not in ((3,), (4,)) or array.dtype.kind not in "fiu":
        raise SdkError(f"colours are rows of 3 or 4 numbers from 0 to 255, not {colors!r}")
    if array.dtype != np.uint8 and array.size and array.item(0) <= 1 and array[..., :3].max() <= 1:
        as_given = array if array is colors else np.asarray(colors, object)  # where ints are still ints
        if array.dtype.kind == "f" and _has_float(as_given[..., :3].flat):
            array = array * (255 if array.max() <= 1 else (255, 255, 255, 1))
        elif array[..., :3].any():
            warnings.warn(NEARLY_BLACK, stacklevel=1)
    result = np.empty((*array.shape[:-1], 4), np.uint8)
    result[..., 3] = 255
    result[..., : array.shape[-1]] = array if array.dtype == np.uint8 else np.rint(array).clip(0.0, 255.0)
    return result


def paint(vertices: NDArray[Any], colors: NDArray[np.uint8]) -> None:
    try:
        vertices["color"] = colors
    except ValueError:
        raise SdkError(f"give one colour, or one for each point, not {colors.size // 4}") from None


class Blend(enum.Enum):
    """How a draw joins what is already there, and whether it hides what is drawn behind it later."""

    OPAQUE = Factor.ONE, Factor.ZERO, True
    CUTOUT = Factor.SRC_ALPHA, Factor.ONE_MINUS_SRC_ALPHA, True
    ALPHA = Factor.SRC_ALPHA, Factor.ONE_MINUS_SRC_ALPHA, False
    ADD = Factor.SRC_ALPHA, Factor.ONE, False
    MULTIPLY = Factor.DST_COLOR, Factor.ZERO, False

    def __init__(self, source: Factor, destination: Factor, writes_depth: bool) -> None:
        self._factors, self._writes_depth = (source, destination), writes_depth
        self.number = len(type(self).__members__)  # as kernels know it

    def apply(self, vdp: Vdp) -> None:
        vdp.blend_equation(Equation.ADD)
        vdp.blend_func(*self._factors)
        vdp.depth_write(self._writes_depth)
