"""Gives a fragment its perspective-correct attributes, in its lanes of a slot.

Each pixel is worked out from the triangle's planes, and not by stepping from its neighbour, so it is the same
in whatever order the blocks come. The flags in a triangle's key skip what is common and costly: the division
when there is no perspective, and colours that are flat or white.
"""

from dreambox.jit import Span, f32, i16, i32, kernel, reinterpret, u8
from dreambox.jit.lanes import (
    Floats,
    Ints,
    Mask,
    Shorts,
    clamp,
    maximum,
    merge,
    multiply_fraction,
)
from dreambox.vdp.constants import TEXTURE_UNITS
from dreambox.vdp.memory.surface import BLOCKS_ACROSS, lane_x, lane_y, lanes_of, wide_lanes_of
from dreambox.vdp.passes import LIMITED, OFFSET, PERSPECTIVE, SMOOTH, TINTED, Triangle
from dreambox.vdp.pixels.color import ONE, WHOLE, Color
from dreambox.vdp.pixels.rasterizer import Fragments, block_of
from dreambox.vdp.pixels.slots import OFFSET_COLOR, VERTEX_COLOR, Slot
from dreambox.vdp.state import PixelState


@kernel
def rise(slopes: Span[f32], x: Floats, y: Floats) -> Floats:
    return x * slopes[0] + y * slopes[1]


@kernel
def limited(coordinate: Floats, triangle: Triangle, which: int, lists: Span[u8]) -> Floats:
    limits = reinterpret(lists[triangle.limits :], f32)[2 * which :]
    return clamp(coordinate, limits[0], limits[1])


@kernel
def flat_color(packed: Span[i32]) -> Color:
    c = reinterpret(packed, i16)
    return Shorts(c[0]), Shorts(c[3]), Shorts(c[6]), Shorts(c[9])


@kernel
def as_fraction(weight: Floats) -> Shorts:
    return maximum(Shorts(Ints(clamp(weight, -1.0, WHOLE))), 0)


@kernel
def put_colors(
    to: Span[Shorts], packed: Span[i32], smooth: int, first: Shorts, second: Shorts, mine: Mask
) -> None:
    c = reinterpret(packed, i16)
    if smooth:
        for i in range(4):
            value = (
                multiply_fraction(first, c[3 * i + 1]) + multiply_fraction(second, c[3 * i + 2]) + c[3 * i]
            )
            merge(to, i, mine, clamp(value, 0, ONE))
    else:
        for i in range(4):
            merge(to, i, mine, Shorts(c[3 * i]))


@kernel
def interpolate(
    slot: Slot, fragment: int, triangle: Triangle, state: PixelState, queue: Fragments, lists: Span[u8]
) -> None:
    block, key = block_of(fragment), triangle.key
    x = Floats(lane_x()) + (queue.columns[block % BLOCKS_ACROSS] - triangle.origin[0])
    y = Floats(lane_y()) + (queue.rows[block // BLOCKS_ACROSS] - triangle.origin[1])
    w = 1 / (rise(triangle.inverse_w, x, y) + 1) if key & PERSPECTIVE else Floats(1)
    for number in range(TEXTURE_UNITS):
        if state.units[number].image:
            planes = triangle.coordinates[6 * number :]
            u, v = rise(planes, x, y) * w + planes[4], rise(planes[2:], x, y) * w + planes[5]
            if key & LIMITED:
                u, v = limited(u, triangle, 2 * number, lists), limited(v, triangle, 2 * number + 1, lists)
            merge(slot.coordinates, 2 * number, wide_lanes_of(fragment), u)
            merge(slot.coordinates, 2 * number + 1, wide_lanes_of(fragment), v)
    first = second = Shorts(0)
    if key & SMOOTH:
        first, second = (
            as_fraction(rise(triangle.weights, x, y) * w),
            as_fraction(rise(triangle.weights[2:], x, y) * w),
        )
    if key & TINTED:
        put_colors(
            slot.channels[VERTEX_COLOR:], triangle.colors, key & SMOOTH, first, second, lanes_of(fragment)
        )
    if key & OFFSET:
        put_colors(
            slot.channels[OFFSET_COLOR:],
            triangle.offset_colors,
            key & SMOOTH,
            first,
            second,
            lanes_of(fragment),
        )
