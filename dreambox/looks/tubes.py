"""A picture tube: curved glass with round corners, and a mask of phosphors.

Each shown pixel finds its place on the console's screen, blends the four pixels there, and is dimmed or
brightened by the mask. The mask lies on the shown pixels and does not bend: with so few pixels to a phosphor,
a bent one would be all moiré. It needs three pixels for a red, a green and a blue, so a tube is at least 2x.
"""

import numpy as np
from numpy.typing import NDArray

from dreambox.devices.screen import HEIGHT, WIDTH
from dreambox.jit import Span, Struct, f64, i16, i32, i64, kernel, scratch, span_of, u8
from dreambox.jit.lanes import (
    LANES,
    Floats,
    Ints,
    Shorts,
    bits,
    clamp,
    gather,
    lane_numbers,
    load,
    maximum,
    minimum,
    multiply_fraction,
    sqrt,
    store,
    store_triples,
)
from dreambox.looks.lines import LEVEL_BITS, high_level, low_level, pack

MIN_SCALE = 2
# How far the sides, and the top and bottom, bow. A Trinitron is part of an upright cylinder.
CURVATURE = {"crt": (0.0, 0.0), "crt-curved": (0.025, 0.025), "crt-trinitron": (0.0, 0.025)}
CORNER_RADIUS = 14  # native pixels
# A channel's brightness on its own phosphor, on the other two, and in a gap there. The first three average 1.
LIT, UNLIT, GAP = 1.2, 0.9, 0.8
MASK_LINES = 2  # native lines, after which the mask repeats
PLACE_BITS = 8  # the fraction of a place in the picture


class Tube(Struct):
    picture_scale: i64
    scale: i64
    side_curvature: f64
    top_curvature: f64
    mask: Span[i16]  # by row, channel and column


def make_tube(name: str, picture_scale: int) -> Tube:
    scale = max(picture_scale, MIN_SCALE)
    mask = np.rint(_mask(scale, slotted=name != "crt-trinitron") * (1 << (15 - LEVEL_BITS)))
    return Tube(picture_scale, scale, *CURVATURE[name], span_of(np.ascontiguousarray(mask, np.int16)))


def _mask(scale: int, slotted: bool) -> NDArray[np.float64]:
    """Upright stripes, with a gap under each line. Slots are two lines tall, and staggered like bricks."""
    pitch = 3 * scale // 2  # the whole number of pixels nearest below a native pixel and a half
    rows, channels, columns = np.ogrid[: MASK_LINES * scale, :3, : WIDTH * scale]
    share = sum((3 * (columns % pitch) + third) // pitch == channels for third in range(3)) / 3
    gap = (rows % scale + 1 - scale / 2).clip(0, 1)  # how much of the row is in the line's lower half
    if slotted:
        gap = gap * ((rows // scale + columns // pitch) % 2)
    return np.asarray((UNLIT + (LIT - UNLIT) * share) * (1 - gap * (1 - GAP / UNLIT)))


@kernel
def bend[Number: (float, Floats)](
    across: Number, down: Number, side_curvature: float, top_curvature: float
) -> tuple[Number, Number]:
    """From the glass to the screen, each from -1 to 1. Python calls it too, for the mouse."""
    return across * (down * down * side_curvature + 1), down * (across * across * top_curvature + 1)


@kernel
def coverage(across: Floats, down: Floats, scale: int) -> Floats:
    """How much of each shown pixel is within the screen's rounded edge."""
    x = maximum((abs(across) - 1) * (WIDTH / 2) + CORNER_RADIUS, 0)
    y = maximum((abs(down) - 1) * (HEIGHT / 2) + CORNER_RADIUS, 0)
    return clamp((CORNER_RADIUS - sqrt(x * x + y * y)) * scale + 0.5, 0, 1)


@kernel
def locate(position: Floats, size: int, zoom: int) -> tuple[Ints, Shorts]:
    """The pixel before a position, never the last, and the fraction of the way to the next.

    Zoomed pixels blend only at their edges, as if the picture had been enlarged first.
    """
    one = 1 << PLACE_BITS
    place = Ints(clamp(position * (size * one / 2) + ((size - 1) * one / 2 + 0.5), 0, (size - 1) * one - 1))
    fraction = clamp((Shorts(place & (one - 1)) - one // 2) * zoom + one // 2, 0, one - 1)
    return place >> PLACE_BITS, fraction << (15 - PLACE_BITS)


@kernel
def between(a: Shorts, b: Shorts, fraction: Shorts) -> Shorts:
    return a + multiply_fraction(b - a, fraction)


@kernel
def blend_pair(
    first: Shorts, second: Shorts, third: Shorts, fraction: Shorts
) -> tuple[Shorts, Shorts, Shorts]:
    """From the six bytes of two pixels."""
    return (
        between(low_level(first), high_level(second), fraction),
        between(high_level(first), low_level(third), fraction),
        between(low_level(second), high_level(third), fraction),
    )


@kernel
def glow(level: Shorts, mask: Shorts, covered: Shorts) -> Shorts:
    return minimum(multiply_fraction(multiply_fraction(level, covered), mask), 255)


@kernel
def show_row(tube: Tube, y: int, picture: Span[u8], result: Span[u8]) -> None:
    scale, side_curvature, top_curvature = tube.scale, tube.side_curvature, tube.top_curvature
    width, picture_width, picture_height = (
        WIDTH * scale,
        WIDTH * tube.picture_scale,
        HEIGHT * tube.picture_scale,
    )
    zoom = scale // tube.picture_scale
    mask = tube.mask[y % (MASK_LINES * scale) * 3 * width :]
    # Eight bytes are read for six. Below, the spare two come first, so that none is outside the picture.
    next_rows = picture[3 * picture_width - 2 :]
    starts = scratch(i32, LANES)
    row = Floats((2 * y + 1) / (HEIGHT * scale) - 1)
    for x in range(0, width, LANES):
        columns = Floats(lane_numbers() + x) * (2 / width) + (1 / width - 1)
        across, down = bend(columns, row, side_curvature, top_curvature)
        left, rightward = locate(across, picture_width, zoom)
        top, downward = locate(down, picture_height, zoom)
        store(starts, 0, (top * picture_width + left) * 3)
        first, second, third, _ = gather(Shorts, 4, picture, starts)
        above = blend_pair(first, second, third, rightward)
        _, first, second, third = gather(Shorts, 4, next_rows, starts)
        below = blend_pair(first, second, third, rightward)
        covered = Shorts(32767)
        if bits(maximum(abs(across), abs(down)) > 1 - 2 * CORNER_RADIUS / HEIGHT):
            covered = Shorts(coverage(across, down, scale) * 32767)
        red = glow(between(above[0], below[0], downward), load(Shorts, mask, x), covered)
        green = glow(between(above[1], below[1], downward), load(Shorts, mask, width + x), covered)
        blue = glow(between(above[2], below[2], downward), load(Shorts, mask, 2 * width + x), covered)
        store_triples(result, 3 * x, pack(red, green, blue))
