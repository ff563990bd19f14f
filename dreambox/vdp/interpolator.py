"""Gives each fragment its perspective-correct attributes, in a slot.

Fragments of one block that do not overlap share a slot, so the later stages waste few lanes on small
triangles and on the edges between large ones.
"""

from typing import Annotated

from dreambox.jit import Span, Struct, f32, i16, i32, kernel, reinterpret, u8
from dreambox.jit.lanes import (
    LANES,
    Floats,
    Ints,
    Mask,
    Shorts,
    clamp,
    lane_numbers,
    maximum,
    merge,
    multiply_fraction,
    store,
)
from dreambox.vdp.color import ONE, WHOLE
from dreambox.vdp.constants import TEXTURE_UNITS
from dreambox.vdp.passes import OFFSET, PERSPECTIVE, SMOOTH, TINTED, Triangle
from dreambox.vdp.rasterizer import block_of
from dreambox.vdp.slots import Slot
from dreambox.vdp.state import PixelState
from dreambox.vdp.surface import BLOCK, BLOCKS, BLOCKS_ACROSS, lane_x, lane_y, lanes_of, wide_lanes_of

SLOTS = 40


class Slots(Struct):
    items: Annotated[Span[Slot], SLOTS]
    levels: Annotated[Span[i32], LANES]  # of the next fragments
    columns: Annotated[Span[f32], LANES]  # where each of the tile's blocks starts, in pixels
    rows: Annotated[Span[f32], LANES]
    last_taken: Annotated[Span[u8], BLOCKS]  # by each block


@kernel
def place_slots(slots: Slots, left: int, top: int) -> None:
    store(slots.columns, 0, Floats(lane_numbers() * BLOCK + left))
    store(slots.rows, 0, Floats(lane_numbers() * BLOCK + top))


@kernel
def rise(slopes: Span[f32], x: Floats, y: Floats) -> Floats:
    return x * slopes[0] + y * slopes[1]


@kernel
def put_coordinates(to: Span[Floats], planes: Span[f32], x: Floats, y: Floats, w: Floats, mask: int) -> None:
    u, v = rise(planes, x, y) * w + planes[4], rise(planes[2:], x, y) * w + planes[5]
    merge(to, 0, wide_lanes_of(mask), u)
    merge(to, 1, wide_lanes_of(mask), v)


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
def take_slot(slots: Slots, used: int, block: int, mask: int, levels: int) -> int:
    index = slots.last_taken[block]
    last = slots.items[index]
    shared = (index < used) & ((last.block ^ block | last.mask & mask | last.levels ^ levels) == 0)
    index = index if shared else used
    slots.last_taken[block] = index
    slot = slots.items[index]
    slot.block, slot.mask, slot.levels = block, mask | last.mask & -shared, levels
    return index


@kernel
def interpolate(
    slots: Slots, used: int, fragment: int, levels: int, triangle: Triangle, state: PixelState
) -> int:
    """Returns how many slots are now in use."""
    block, mask, key = block_of(fragment), fragment & 0xFFFF, triangle.key
    index = take_slot(slots, used, block, mask, levels)
    slot = slots.items[index]
    x = Floats(lane_x()) + (slots.columns[block % BLOCKS_ACROSS] - triangle.origin[0])
    y = Floats(lane_y()) + (slots.rows[block // BLOCKS_ACROSS] - triangle.origin[1])
    w = 1 / (rise(triangle.inverse_w, x, y) + 1) if key & PERSPECTIVE else Floats(1)
    for number in range(TEXTURE_UNITS):
        if state.units[number].image:
            put_coordinates(
                slot.lookups[number].coordinates, triangle.coordinates[6 * number :], x, y, w, mask
            )
    first = second = Shorts(0)
    if key & SMOOTH:
        first, second = (
            as_fraction(rise(triangle.weights, x, y) * w),
            as_fraction(rise(triangle.weights[2:], x, y) * w),
        )
    if key & TINTED:
        put_colors(slot.color, triangle.colors, key & SMOOTH, first, second, lanes_of(mask))
    if key & OFFSET:
        put_colors(slot.offset_color, triangle.offset_colors, key & SMOOTH, first, second, lanes_of(mask))
    return used + (index == used)
