"""Finds the pixels of a tile that a triangle covers, and tests their depth.

There is no alpha test, so depth never waits for colour. What passes is queued as fragments, and those that a
later opaque one covers are never shaded.
"""

from typing import Annotated

from dreambox.jit import Span, Struct, f32, fill, i32, i64, kernel, reinterpret, scratch, u8, u16
from dreambox.jit.lanes import Floats, Ints, bit_cast, bits, clamp, lowest_bit, select
from dreambox.vdp.constants import Compare
from dreambox.vdp.passes import SCISSORED, SUBPIXEL_BITS, Triangle
from dreambox.vdp.state import PixelState, fails
from dreambox.vdp.surface import (
    BLOCK,
    BLOCKS,
    BLOCKS_ACROSS,
    TILE_HEIGHT,
    TILE_WIDTH,
    Tile,
    lane_x,
    lane_y,
    settle_depths,
)

MAX_FRAGMENTS = 4096
REGION = 4 * BLOCK  # sixteen blocks are tested at once, as sixteen pixels are
SURELY = 1 << 30  # an edge function changes by less than this across a tile


class Fragment(Struct):
    triangle: i32  # its offset in the pass's lists, in bytes
    mask: u16
    block: u8
    opaque: u8


class Fragments(Struct):
    items: Annotated[Span[Fragment], MAX_FRAGMENTS]
    covered: Annotated[Span[u16], BLOCKS]
    count: i64
    tested: i64  # blocks, for the meter
    any_opaque: i64
    left: i64  # of the tile, in pixels
    top: i64


@kernel
def edge(triangle: Triangle, start: int, end: int, x: int, y: int) -> tuple[int, int, int]:
    """A function that is not negative on the triangle's side: its value at a pixel, and its two slopes."""
    across, down = triangle.y[end] - triangle.y[start], triangle.x[start] - triangle.x[end]
    top_left = (across > 0) | ((across == 0) & (down > 0))
    value = (
        across * x
        + down * y
        + (top_left - 1 - across * triangle.x[start] - down * triangle.y[start] >> SUBPIXEL_BITS)
    )
    return min(max(value, -SURELY), SURELY), across, down


@kernel
def over_block(function: tuple[int, int, int]) -> Ints:
    return lane_x() * function[1] + lane_y() * function[2]


@kernel
def over_region(function: tuple[int, int, int], steps: Ints, x: int, y: int, corners: Span[Ints]) -> Ints:
    """Stores the function at each block's first pixel. Returns its highest value in each block."""
    value, across, down = function
    corners[0] = (steps << 2) + (value + across * x + down * y)
    return corners[0] + (BLOCK - 1) * (max(across, 0) + max(down, 0))


@kernel
def first_blocks(across: int, down: int) -> int:
    """A region's bits for this many columns and rows."""
    return ((1 << min(across, 4)) - 1) * 0x1111 & (1 << 4 * min(down, 4)) - 1


@kernel
def rasterize(fragments: Fragments, tile: Tile, triangle: Triangle, offset: int, state: PixelState) -> None:
    """Appends at most BLOCKS fragments."""
    box, tile_x, tile_y = triangle.box, fragments.left, fragments.top
    left, top = max(box.left, tile_x) & -BLOCK, max(box.top, tile_y) & -BLOCK
    width = min(box.right, tile_x + TILE_WIDTH - 1) + BLOCK - left
    height = min(box.bottom, tile_y + TILE_HEIGHT - 1) + BLOCK - top
    a, b, c = (
        edge(triangle, 0, 1, left, top),
        edge(triangle, 1, 2, left, top),
        edge(triangle, 2, 0, left, top),
    )
    steps_a, steps_b, steps_c = over_block(a), over_block(b), over_block(c)
    uses_depth = state.depth_write or state.depth_func != Compare.ALWAYS
    if uses_depth:
        settle_depths(tile)
    rises = Floats(lane_x()) * triangle.depth[1] + Floats(lane_y()) * triangle.depth[2]
    corners, depths = scratch(Ints, 3), scratch(Floats, 1)
    starts, count = reinterpret(corners, i32), fragments.count
    for y in range(0, height & -BLOCK, REGION):
        for x in range(0, width & -BLOCK, REGION):
            highest = over_region(a, steps_a, x, y, corners) | over_region(b, steps_b, x, y, corners[1:])
            highest |= over_region(c, steps_c, x, y, corners[2:])
            candidates = bits(highest >= 0) & first_blocks((width - x) >> 2, (height - y) >> 2)
            across = Floats(lane_x() * BLOCK + (left + x)) - triangle.origin[0]
            down = Floats(lane_y() * BLOCK + (top + y)) - triangle.origin[1]
            depths[0] = across * triangle.depth[1] + down * triangle.depth[2]
            first_block = (top + y - tile_y >> 2) * BLOCKS_ACROSS + (left + x - tile_x >> 2)
            while candidates:
                i = lowest_bit(candidates)
                candidates &= candidates - 1
                block = first_block + (i >> 2) * BLOCKS_ACROSS + (i & 3)
                inside = (steps_a + starts[i]) | (steps_b + starts[16 + i]) | (steps_c + starts[32 + i])
                if triangle.key & SCISSORED:
                    pixel_x, pixel_y = (
                        lane_x() + (left + x + (i & 3) * BLOCK),
                        lane_y() + (top + y + (i & 12)),
                    )
                    inside |= (
                        (pixel_x - box.left)
                        | (box.right - pixel_x)
                        | (pixel_y - box.top)
                        | (box.bottom - pixel_y)
                    )
                if uses_depth:
                    depth = bit_cast(
                        Ints, clamp(rises + reinterpret(depths, f32)[i] + triangle.depth[0], 0.0, 1.0)
                    )
                    stored = tile.depths[block]
                    inside = select(fails(state.depth_test, depth, stored), -1, inside)
                    if state.depth_write:
                        tile.depths[block] = select(inside < 0, stored, depth)
                fragment, mask = fragments.items[count], bits(inside < 0) ^ 0xFFFF
                fragment.triangle, fragment.mask, fragment.block, fragment.opaque = (
                    offset,
                    mask,
                    block,
                    state.opaque,
                )
                count += mask != 0
    fragments.count = count
    fragments.tested += width * height >> 4
    fragments.any_opaque |= state.opaque


@kernel
def drop_hidden(fragments: Fragments) -> Span[Fragment]:
    """What is left of the queue once each opaque fragment has hidden those before it."""
    items, covered, end = fragments.items, fragments.covered, fragments.count
    if not fragments.any_opaque:
        return items[:end]
    fill(covered, 0)
    start = end
    for index in range(end - 1, -1, -1):
        fragment = items[index]
        mask, block, hidden = fragment.mask, fragment.block, covered[fragment.block]
        covered[block] = hidden | mask & -fragment.opaque
        items[start - 1] = fragment
        items[start - 1].mask = mask & ~hidden
        start -= mask & ~hidden != 0
    return items[start:end]
