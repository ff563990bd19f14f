"""Gives a fragment its perspective-correct attributes, in its lanes of a slot.

Each pixel is worked out from the triangle's planes, and not by stepping from its neighbour, so it is the same
in whatever order the blocks come. The flags in a triangle's key skip what is common and costly: the division
when there is no perspective, and colours that are flat or white.

The steps form one long chain, so each has a short loop of its own, in which the CPU overlaps many fragments.
"""

from dreambox.jit import Span, Struct, f32, i16, i32, i64, kernel, reinterpret, scratch, u8
from dreambox.jit.lanes import (
    Floats,
    Ints,
    Shorts,
    clamp,
    merge,
    multiply_fraction,
)
from dreambox.vdp.constants import TEXTURE_UNITS
from dreambox.vdp.memory.surface import BLOCKS_ACROSS, lane_x, lane_y, lanes_of, wide_lanes_of
from dreambox.vdp.passes import LIMITED, OFFSET, PERSPECTIVE, SMOOTH, TINTED, Triangle
from dreambox.vdp.pixels.color import ONE, WHOLE, Color
from dreambox.vdp.pixels.rasterizer import Fragments, block_of, triangle_of
from dreambox.vdp.pixels.slots import OFFSET_COLOR, VERTEX_COLOR, Slots, claimed_slot
from dreambox.vdp.state import PixelState


class Place(Struct):
    """A fragment's pixels in its triangle."""

    x: Floats  # from the origin
    y: Floats
    w: Floats
    first: Shorts  # the weights of corners 1 and 2
    second: Shorts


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
    return Shorts(Ints(clamp(weight, 0.0, WHOLE)))


@kernel
def find_places(
    places: Span[Place], fragments: Span[i64], queue: Fragments, lists: Span[u8], flags: int
) -> None:
    for i in range(len(fragments)):
        block, triangle, place = block_of(fragments[i]), triangle_of(lists, fragments[i]), places[i]
        x = Floats(lane_x()) + (queue.columns[block % BLOCKS_ACROSS] - triangle.origin[0])
        y = Floats(lane_y()) + (queue.rows[block // BLOCKS_ACROSS] - triangle.origin[1])
        w = 1 / (rise(triangle.inverse_w, x, y) + 1) if flags & PERSPECTIVE else Floats(1)
        place.x, place.y, place.w = x, y, w


@kernel
def put_coordinates(
    slots: Slots, places: Span[Place], fragments: Span[i64], lists: Span[u8], number: int
) -> None:
    for i in range(len(fragments)):
        triangle, x, y, w = triangle_of(lists, fragments[i]), places[i].x, places[i].y, places[i].w
        planes, mine = triangle.coordinates[6 * number :], wide_lanes_of(fragments[i])
        u, v = rise(planes, x, y) * w + planes[4], rise(planes[2:], x, y) * w + planes[5]
        if triangle.key & LIMITED:
            u, v = limited(u, triangle, 2 * number, lists), limited(v, triangle, 2 * number + 1, lists)
        to = claimed_slot(slots, i).coordinates[2 * number :]
        merge(to, 0, mine, u)
        merge(to, 1, mine, v)


@kernel
def find_weights(places: Span[Place], fragments: Span[i64], lists: Span[u8]) -> None:
    for i in range(len(fragments)):
        place, planes = places[i], triangle_of(lists, fragments[i]).weights
        x, y, w = place.x, place.y, place.w
        place.first, place.second = (
            as_fraction(rise(planes, x, y) * w),
            as_fraction(rise(planes[2:], x, y) * w),
        )


@kernel
def put_colors(
    slots: Slots, places: Span[Place], fragments: Span[i64], lists: Span[u8], which: int, smooth: int
) -> None:
    """`which` is VERTEX_COLOR or OFFSET_COLOR."""
    for i in range(len(fragments)):
        triangle, to = triangle_of(lists, fragments[i]), claimed_slot(slots, i).channels[which:]
        c = reinterpret(triangle.colors if which == VERTEX_COLOR else triangle.offset_colors, i16)
        first, second, mine = places[i].first, places[i].second, lanes_of(fragments[i])
        if smooth:
            for j in range(4):
                gain = multiply_fraction(first, c[3 * j + 1]) + multiply_fraction(second, c[3 * j + 2])
                merge(to, j, mine, clamp(gain + c[3 * j], 0, ONE))
        else:
            for j in range(4):
                merge(to, j, mine, Shorts(c[3 * j]))


@kernel
def interpolate(
    slots: Slots, fragments: Span[i64], flags: int, state: PixelState, queue: Fragments, lists: Span[u8]
) -> None:
    """For at most sixteen fragments, which have claimed slots. `flags` has those of all their triangles."""
    places = scratch(Place, 16)
    if state.units[0].image | state.units[1].image | flags & SMOOTH:
        find_places(places, fragments, queue, lists, flags)
    for number in range(TEXTURE_UNITS):
        if state.units[number].image:
            put_coordinates(slots, places, fragments, lists, number)
    if flags & SMOOTH:
        find_weights(places, fragments, lists)
    if flags & TINTED:
        put_colors(slots, places, fragments, lists, VERTEX_COLOR, flags & SMOOTH)
    if flags & OFFSET:
        put_colors(slots, places, fragments, lists, OFFSET_COLOR, flags & SMOOTH)
