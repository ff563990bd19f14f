"""Colours in the pixel pipeline: four channels of sixteen 16-bit lanes, in which 1.0 is 255 * 16.

One AVX2 register holds a channel of a whole block, where float32 takes two. The four bits below a byte keep
rounding errors near a tenth of a step, and there is room for -8 to 8. The first combiner stays within 3, and
the second may saturate, since its result is clamped.
"""

from collections.abc import Callable
from typing import Any

from dreambox.jit import Span, kernel
from dreambox.jit.lanes import Shorts, multiply_fraction, multiply_high, shift_unsigned

ONE = 255 * 16
WHOLE = 32767  # 1.0 as a fraction

Color = tuple[Shorts, Shorts, Shorts, Shorts]


@kernel
def per_channel(operation: Callable[[Shorts, Any], Shorts], a: Color, b: tuple[Any, Any, Any, Any]) -> Color:
    return operation(a[0], b[0]), operation(a[1], b[1]), operation(a[2], b[2]), operation(a[3], b[3])


@kernel
def all_channels(value: Shorts) -> Color:
    return value, value, value, value


@kernel
def read_color(channels: Span[Shorts]) -> Color:
    return channels[0], channels[1], channels[2], channels[3]


@kernel
def write_color(channels: Span[Shorts], color: Color) -> None:
    channels[0], channels[1], channels[2], channels[3] = color


@kernel
def plus(a: Shorts, b: Shorts) -> Shorts:
    return a + b


@kernel
def minus(a: Shorts, b: Shorts) -> Shorts:
    return a - b


@kernel
def fraction(value: Shorts) -> Shorts:
    """From 0..ONE to 0..WHOLE."""
    return multiply_high(value << 4, 32896)


@kernel
def times(value: Shorts, factor: Shorts) -> Shorts:
    """`factor` must be from 0 to ONE."""
    return multiply_fraction(value, fraction(factor))


@kernel
def unpack(red_green: Shorts, blue_alpha: Shorts) -> Color:
    """From pairs of bytes."""
    red, blue = (red_green & 255) << 4, (blue_alpha & 255) << 4
    return red, shift_unsigned(red_green, 8) << 4, blue, shift_unsigned(blue_alpha, 8) << 4


@kernel
def pack_pair(low: Shorts, high: Shorts) -> Shorts:
    """Two channels from 0 to ONE, rounded to bytes."""
    return multiply_fraction(low, 2048) | multiply_fraction(high, 2048) << 8
