"""Applies a signal and interlace to the rows of a picture, as one filter.

The model in `signals.py` treats each native pixel alike, so a row is dealt into planes of 640 numbers: one
for each channel of each column within a native pixel. A plane of the result is then a weighted sum of shifted
planes, which takes only loads, multiplies and adds in 16-bit lanes. One kernel serves every signal and scale,
and the result is within one step of the model's.
"""

from typing import Annotated

import numpy as np

from dreambox.devices.screen import MAX_SCALE, WIDTH
from dreambox.jit import Span, Struct, copy, i16, i32, i64, kernel, span_of, u8
from dreambox.jit.lanes import (
    LANES,
    Ints,
    Shorts,
    add_saturated,
    clamp,
    gather,
    load,
    multiply_fraction,
    store,
    store_triples,
)
from dreambox.looks.look import Look
from dreambox.looks.signals import PHASES, shown_lines

MARGIN = LANES // 2  # native pixels on each side of a plane, which repeat the edge
PLANE = WIDTH + 2 * MARGIN
LEVEL_BITS = 7  # a plane holds a byte times 128
WEIGHT_BITS = 13  # so a sum runs from -4 to 4 times white
TIE_BREAKER = 1  # or half the products of a level such as 128 would be ties, and all round up
SUM_BITS = LEVEL_BITS + WEIGHT_BITS - 15


class LineFilter(Struct):
    scale: i64
    dealing: Span[i32]  # for each place in each column's planes, its byte in the row
    collecting: Span[i32]  # for each pixel of the row, its place in `packed`
    first_taps: Span[i32]  # by phase, column and channel; each one's taps end where the next's begin
    offsets: Span[i32]  # of each tap, in `planes`
    weights: Span[i16]


class LineSpace(Struct):
    planes: Annotated[Span[i16], 3 * MAX_SCALE * PLANE]
    sums: Annotated[Span[i16], 3 * WIDTH]
    packed: Annotated[Span[i32], MAX_SCALE * WIDTH]
    row: Annotated[Span[u8], 3 * MAX_SCALE * WIDTH + 1]  # a pixel is read as four bytes


def line_filter(look: Look, scale: int) -> LineFilter:
    """Measures the model, by lighting each plane in turn at one pixel of a dark line."""
    planes, length = 3 * scale, 2 * MARGIN + 1
    impulses = np.zeros((3, planes, length * scale))
    for plane in range(planes):
        impulses[plane % 3, plane, MARGIN * scale + plane // 3] = 1
    responses = np.array([shown_lines(look, impulses, scale, phase) for phase in range(PHASES)])
    # From (phase, channel, plane lit, pixel, column) to (phase, column, channel, plane lit, shift).
    responses = responses.reshape(PHASES, 3, planes, length, scale).transpose(0, 4, 1, 2, 3)[..., ::-1]
    # Rounding the running total keeps each sum of weights true, so that grey stays grey.
    totals = np.rint(responses.reshape(-1, planes * length).cumsum(axis=1) * (1 << WEIGHT_BITS))
    weights = np.diff(totals, prepend=0).astype(np.int16).reshape(-1, planes, length)
    taps = np.argwhere(weights)
    # Negative weights go first, so a sum that saturates is one that would have ended above white.
    outputs, inputs, shifts = taps[np.lexsort((weights[weights != 0] > 0, taps[:, 0]))].T

    pixels, columns = np.arange(WIDTH), np.arange(scale)
    dealt = ((np.arange(PLANE) - MARGIN) * scale + columns[:, None]).clip(0, WIDTH * scale - 1)
    return LineFilter(
        scale=scale,
        dealing=span_of((3 * dealt).astype(np.int32)),
        collecting=span_of((pixels[:, None] + columns * WIDTH).astype(np.int32)),
        first_taps=span_of(np.searchsorted(outputs, np.arange(len(weights) + 1)).astype(np.int32)),
        offsets=span_of((inputs * PLANE + shifts).astype(np.int32)),
        weights=span_of(weights[outputs, inputs, shifts]),
    )


@kernel
def low_level(pair: Shorts) -> Shorts:
    """The first of two bytes, with LEVEL_BITS of fraction."""
    return (pair & 255) << LEVEL_BITS


@kernel
def high_level(pair: Shorts) -> Shorts:
    return (pair >> (8 - LEVEL_BITS)) & (255 << LEVEL_BITS)


@kernel
def pack(red: Shorts, green: Shorts, blue: Shorts) -> Ints:
    return Ints(red) | Ints(green) << 8 | Ints(blue) << 16


@kernel
def deal(taps: LineFilter, space: LineSpace) -> None:
    for column in range(taps.scale):
        dealing, planes = taps.dealing[column * PLANE :], space.planes[3 * column * PLANE :]
        for x in range(0, PLANE, LANES):
            red_green, blue = gather(Shorts, 2, space.row, dealing[x:])
            store(planes, x, low_level(red_green) | TIE_BREAKER)
            store(planes, PLANE + x, high_level(red_green) | TIE_BREAKER)
            store(planes, 2 * PLANE + x, low_level(blue) | TIE_BREAKER)


@kernel
def to_byte(total: Shorts) -> Shorts:
    return clamp(multiply_fraction(total, 1 << (15 - SUM_BITS)), 0, 255)


@kernel
def add_tap(total: Shorts, levels: Span[i16], weight: Shorts) -> Shorts:
    return add_saturated(total, multiply_fraction(load(Shorts, levels, 0), weight))


@kernel
def sum_taps(taps: LineFilter, output: int, planes: Span[i16], sums: Span[i16]) -> None:
    """Five sets of lanes at a time, which share the cost of fetching each tap."""
    for x in range(0, WIDTH, 5 * LANES):
        a = b = c = d = e = Shorts(0)
        for tap in range(taps.first_taps[output], taps.first_taps[output + 1]):
            levels, weight = planes[x + taps.offsets[tap] :], Shorts(taps.weights[tap])
            a = add_tap(a, levels, weight)
            b = add_tap(b, levels[LANES:], weight)
            c = add_tap(c, levels[2 * LANES :], weight)
            d = add_tap(d, levels[3 * LANES :], weight)
            e = add_tap(e, levels[4 * LANES :], weight)
        store(sums, x, a)
        store(sums, x + LANES, b)
        store(sums, x + 2 * LANES, c)
        store(sums, x + 3 * LANES, d)
        store(sums, x + 4 * LANES, e)


@kernel
def filter_row(taps: LineFilter, phase: int, row: Span[u8], result: Span[u8], space: LineSpace) -> None:
    copy(space.row, row)
    deal(taps, space)
    sums, collecting = space.sums, taps.collecting
    for column in range(taps.scale):
        for channel in range(3):
            output = 3 * (phase * taps.scale + column) + channel
            sum_taps(taps, output, space.planes, sums[channel * WIDTH :])
        for x in range(0, WIDTH, LANES):
            red = to_byte(load(Shorts, sums, x))
            green = to_byte(load(Shorts, sums, WIDTH + x))
            blue = to_byte(load(Shorts, sums, 2 * WIDTH + x))
            store(space.packed, column * WIDTH + x, pack(red, green, blue))
    for x in range(0, len(collecting), LANES):
        store_triples(result, 3 * x, gather(Ints, 1, space.packed, collecting[x:])[0])
