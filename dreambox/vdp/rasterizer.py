"""Finds the pixels of a tile that a triangle covers, and tests their depth.

There is no alpha test, so depth never waits for colour. What passes is queued as fragments, and those that a
later opaque one covers are never shaded.
"""

from typing import Annotated

from dreambox.jit import Span, Struct, f32, fill, i16, i32, i64, kernel, reinterpret, u16
from dreambox.jit.lanes import Floats, Ints, bit_cast, bits, lowest_bit, maximum, merge, minimum, select
from dreambox.vdp.passes import SCISSORED, Triangle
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

# A fragment is one word: from the lowest bits, a mask of pixels, their block, whether they are opaque,
# and where their triangle lies in the pass's lists.
BLOCK_SHIFT, OPAQUE_SHIFT, TRIANGLE_SHIFT = 16, 31, 32


class Fragments(Struct):
    # For each block of a region: the three edge functions, and the rise in depth, at its first pixel.
    starts: Annotated[Span[Ints], 3]
    rises: Annotated[Span[Floats], 1]
    items: Annotated[Span[i64], MAX_FRAGMENTS]
    covered: Annotated[Span[u16], BLOCKS]
    count: i64
    tested: i64  # blocks, for the meter
    any_opaque: i64
    left: i64  # of the tile, in pixels
    top: i64


@kernel
def block_of(fragment: int) -> int:
    return fragment >> BLOCK_SHIFT & BLOCKS - 1


@kernel
def over_block(edge: Span[i32]) -> Ints:
    return lane_x() * edge[0] + lane_y() * edge[1]


@kernel
def over_region(edge: Span[i32], steps: Ints, x: int, y: int, starts: Span[Ints]) -> Ints:
    """Stores the function at each block's first pixel. Returns its highest value in each block."""
    starts[0] = (steps << 2) + (edge[0] * x + edge[1] * y + edge[2])
    return starts[0] + (BLOCK - 1) * (max(edge[0], 0) + max(edge[1], 0))


@kernel
def outside_box(box: Span[i16], x: Ints, y: Ints) -> Ints:
    """Negative where it is."""
    return (x - box[0]) | (y - box[1]) | (box[2] - x) | (box[3] - y)


@kernel
def rasterize_region(
    fragments: Fragments,
    tile: Tile,
    triangle: Triangle,
    entry: int,
    state: PixelState,
    x: int,
    y: int,
    candidates: int,
) -> None:
    edges, starts = triangle.edges, fragments.starts
    steps_a, steps_b, steps_c = over_block(edges), over_block(edges[3:]), over_block(edges[6:])
    highest = over_region(edges, steps_a, x, y, starts) | over_region(edges[3:], steps_b, x, y, starts[1:])
    candidates &= ~bits(highest | over_region(edges[6:], steps_c, x, y, starts[2:]) < 0)
    rises = Floats(lane_x()) * triangle.depth[0] + Floats(lane_y()) * triangle.depth[1]
    across, down = Floats(x) - triangle.origin[0], Floats(y) - triangle.origin[1]
    fragments.rises[0] = rises * BLOCK + (across * triangle.depth[0] + down * triangle.depth[1])
    first_block, count = (y % TILE_HEIGHT >> 2) * BLOCKS_ACROSS + (x % TILE_WIDTH >> 2), fragments.count
    start, rise = reinterpret(starts, i32), reinterpret(fragments.rises, f32)
    while candidates:
        i = lowest_bit(candidates)
        candidates &= candidates - 1
        block = first_block + (i >> 2) * BLOCKS_ACROSS + (i & 3)
        outside = (steps_a + start[i]) | (steps_b + start[16 + i]) | (steps_c + start[32 + i])
        if triangle.key & SCISSORED:
            box = reinterpret(triangle.box, i16)
            outside |= outside_box(box, lane_x() + (x + (i & 3) * BLOCK), lane_y() + (y + (i & 12)))
        if state.uses_depth:
            depth = maximum(bit_cast(Ints, minimum(rises + rise[i] + triangle.depth[2], 1.0)), 0)
            stored = tile.depths[block]
            outside = select(fails(state.depth_test, depth, stored), -1, outside)
            if state.depth_write:
                merge(tile.depths, block, outside >= 0, depth)
        mask = bits(outside < 0) ^ 0xFFFF
        fragments.items[count] = entry | block << BLOCK_SHIFT | mask
        count += mask != 0
    fragments.count = count


@kernel
def rasterize(fragments: Fragments, tile: Tile, triangle: Triangle, offset: int, state: PixelState) -> None:
    """Appends at most BLOCKS fragments."""
    box, tile_x, tile_y = reinterpret(triangle.box, i16), fragments.left, fragments.top
    left, y = max(box[0], tile_x) & -BLOCK, max(box[1], tile_y) & -BLOCK
    right, bottom = min(box[2], tile_x + TILE_WIDTH - 1), min(box[3], tile_y + TILE_HEIGHT - 1)
    if state.uses_depth:
        settle_depths(tile)
    entry, x = offset << TRIANGLE_SHIFT | state.opaque << OPAQUE_SHIFT, left
    fragments.any_opaque |= state.opaque
    while y <= bottom:
        columns, rows = min(right - x >> 2, 3), min(bottom - y >> 2, 3)
        in_box = ((2 << columns) - 1) * 0x1111 & (16 << 4 * rows) - 1
        rasterize_region(fragments, tile, triangle, entry, state, x, y, in_box)
        fragments.tested += (columns + 1) * (rows + 1)
        x += REGION
        y += REGION & -(x > right)
        x = left if x > right else x


@kernel
def drop_hidden(fragments: Fragments) -> Span[i64]:
    """What is left of the queue once each opaque fragment has hidden those before it."""
    items, covered, end = fragments.items, fragments.covered, fragments.count
    if not fragments.any_opaque:
        return items[:end]
    fill(covered, 0)
    start = end
    for index in range(end - 1, -1, -1):
        fragment = items[index]
        hidden = covered[block_of(fragment)]
        covered[block_of(fragment)] = hidden | fragment & -(fragment >> OPAQUE_SHIFT & 1)
        items[start - 1] = fragment & ~hidden
        start -= fragment & ~hidden & 0xFFFF != 0
    return items[start:end]
