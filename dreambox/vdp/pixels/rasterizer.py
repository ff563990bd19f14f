"""Finds the pixels of a tile that a triangle covers, and tests their depth.

There is no alpha test, so depth never waits for colour. What passes is queued as fragments, and those that a
later opaque one covers are never shaded.
"""

from typing import Annotated

from dreambox.jit import Span, Struct, f32, fill, i16, i32, i64, kernel, reinterpret, u16
from dreambox.jit.lanes import (
    LANES,
    Floats,
    Ints,
    bit_cast,
    bits,
    lane_numbers,
    lowest_bit,
    maximum,
    merge,
    minimum,
    select,
    store,
)
from dreambox.vdp.memory.surface import (
    BLOCK,
    BLOCKS,
    BLOCKS_ACROSS,
    TILE_HEIGHT,
    TILE_WIDTH,
    Tile,
    apply_depth_clear,
    lane_x,
    lane_y,
)
from dreambox.vdp.passes import SCISSORED, Triangle
from dreambox.vdp.state import PixelState, fails_depth_test

MAX_FRAGMENTS = 4096
REGION = 4 * BLOCK  # a tile is at most 4x4 regions, as a region is 4x4 blocks, and a block 4x4 pixels

# A fragment is one word: from the lowest bits, a mask of pixels, their block, whether they are opaque,
# and where their triangle lies in the pass's lists.
BLOCK_SHIFT, OPAQUE_SHIFT, TRIANGLE_SHIFT = 16, 31, 32
ALL_PIXELS = 0xFFFF

Steps = tuple[Ints, Ints, Ints]  # what each edge function gains from a block's first pixel to each of them
Area = tuple[int, int, int, int]  # left, top, right and bottom


class Fragments(Struct):
    # For each block of a region: the three edge functions, and the rise in depth, at its first pixel.
    starts: Annotated[Span[Ints], 3]
    rises: Annotated[Span[Floats], 1]
    columns: Annotated[Span[f32], LANES]  # where each of the tile's blocks starts, in pixels
    rows: Annotated[Span[f32], LANES]
    items: Annotated[Span[i64], MAX_FRAGMENTS]
    covered: Annotated[Span[u16], BLOCKS]
    count: i64
    visits: i64  # by triangles, for the meter
    left: i64  # of the tile, in pixels
    top: i64


@kernel
def move_to(fragments: Fragments, left: int, top: int) -> None:
    fragments.left, fragments.top = left, top
    store(fragments.columns, 0, Floats(lane_numbers() * BLOCK + left))
    store(fragments.rows, 0, Floats(lane_numbers() * BLOCK + top))


@kernel
def block_of(fragment: int) -> int:
    return fragment >> BLOCK_SHIFT & BLOCKS - 1


@kernel
def steps_in_block(edge: Span[i32]) -> Ints:
    return lane_x() * edge[0] + lane_y() * edge[1]


@kernel
def highest_in_squares(edge: Span[i32], steps: Ints, x: int, y: int, side: int, start: Span[Ints]) -> Ints:
    start[0] = steps * side + (edge[0] * x + edge[1] * y + edge[2])
    return start[0] + (side - 1) * (max(edge[0], 0) + max(edge[1], 0))


@kernel
def touched_squares(triangle: Triangle, steps: Steps, area: Area, side: int, starts: Span[Ints]) -> int:
    """Bits for those of 4x4 squares, from the area's corner on, that may hold some of the triangle.

    Leaves each edge function's value at the squares' first pixels in `starts`.
    """
    edges, (x, y, right, bottom) = triangle.edges, area
    highest = highest_in_squares(edges, steps[0], x, y, side, starts)
    highest |= highest_in_squares(edges[3:], steps[1], x, y, side, starts[1:])
    highest |= highest_in_squares(edges[6:], steps[2], x, y, side, starts[2:])
    last_column, last_row = min((right - x) // side, 3), min((bottom - y) // side, 3)
    return ((2 << last_column) - 1) * 0x1111 & (16 << 4 * last_row) - 1 & ~bits(highest < 0)


@kernel
def outside_box(box: Span[i16], x: Ints, y: Ints) -> Ints:
    """Negative where it is."""
    return (x - box[0]) | (y - box[1]) | (box[2] - x) | (box[3] - y)


@kernel
def rasterize_region(
    fragments: Fragments,
    tile: Tile,
    triangle: Triangle,
    steps: Steps,
    area: Area,
    entry: int,
    state: PixelState,
) -> None:
    x, y, starts = area[0], area[1], fragments.starts
    candidates = touched_squares(triangle, steps, area, BLOCK, starts)
    rises = Floats(lane_x()) * triangle.depth[0] + Floats(lane_y()) * triangle.depth[1]
    across, down = Floats(x) - triangle.origin[0], Floats(y) - triangle.origin[1]
    fragments.rises[0] = rises * BLOCK + (across * triangle.depth[0] + down * triangle.depth[1])
    first_block, count = (y % TILE_HEIGHT >> 2) * BLOCKS_ACROSS + (x % TILE_WIDTH >> 2), fragments.count
    start, rise = reinterpret(starts, i32), reinterpret(fragments.rises, f32)
    while candidates:
        i = lowest_bit(candidates)
        candidates &= candidates - 1
        block = first_block + (i >> 2) * BLOCKS_ACROSS + (i & 3)
        outside = (steps[0] + start[i]) | (steps[1] + start[16 + i]) | (steps[2] + start[32 + i])
        if triangle.key & SCISSORED:
            box = reinterpret(triangle.box, i16)
            outside |= outside_box(box, lane_x() + (x + (i & 3) * BLOCK), lane_y() + (y + (i & 12)))
        if state.uses_depth:
            depth = maximum(bit_cast(Ints, minimum(rises + rise[i] + triangle.depth[2], 1.0)), 0)
            stored = tile.depths[block]
            outside = select(fails_depth_test(state.depth_test, depth, stored), -1, outside)
            if state.depth_write:
                merge(tile.depths, block, outside >= 0, depth)
        # Even an empty one is queued: a count that waited for the mask would hold up the next block.
        fragments.items[count] = (entry | block << BLOCK_SHIFT) ^ bits(outside < 0)
        count += 1
    fragments.count = count


@kernel
def rasterize(fragments: Fragments, tile: Tile, triangle: Triangle, offset: int, state: PixelState) -> None:
    """Appends at most BLOCKS fragments."""
    box, tile_x, tile_y = reinterpret(triangle.box, i16), fragments.left, fragments.top
    left, top = max(box[0], tile_x) & -BLOCK, max(box[1], tile_y) & -BLOCK
    right, bottom = min(box[2], tile_x + TILE_WIDTH - 1), min(box[3], tile_y + TILE_HEIGHT - 1)
    steps = (
        steps_in_block(triangle.edges),
        steps_in_block(triangle.edges[3:]),
        steps_in_block(triangle.edges[6:]),
    )
    regions = 1
    if max(right - left, bottom - top) >= REGION:
        regions = touched_squares(triangle, steps, (left, top, right, bottom), REGION, fragments.starts)
    if state.uses_depth:
        apply_depth_clear(tile)
    entry = offset << TRIANGLE_SHIFT | state.opaque << OPAQUE_SHIFT | ALL_PIXELS
    fragments.visits += 1
    while regions:
        i = lowest_bit(regions)
        regions &= regions - 1
        area = left + (i & 3) * REGION, top + (i >> 2) * REGION, right, bottom
        rasterize_region(fragments, tile, triangle, steps, area, entry, state)


@kernel
def drop_hidden(fragments: Fragments) -> Span[i64]:
    """What is left of the queue once each opaque fragment has hidden those before it."""
    items, covered, end = fragments.items, fragments.covered, fragments.count
    fill(covered, 0)
    start = end
    for index in range(end - 1, -1, -1):
        fragment = items[index]
        hidden = covered[block_of(fragment)]
        covered[block_of(fragment)] = hidden | fragment & -(fragment >> OPAQUE_SHIFT & 1)
        items[start - 1] = fragment & ~hidden
        start -= fragment & ~hidden & ALL_PIXELS != 0
    return items[start:end]
