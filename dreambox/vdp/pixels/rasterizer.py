"""Finds the pixels of a tile that a triangle covers, and tests their depth.

There is no alpha test, so depth never waits for colour. What passes is queued as fragments, and those that a
later opaque one covers are never shaded.

Sixteen lanes test sixteen regions of a tile, then the sixteen blocks of a region, then the pixels of a block.
A region that is wholly inside the triangle skips the last two.
"""

from typing import Annotated

from dreambox.jit import Span, Struct, f32, fill, i16, i32, i64, kernel, reinterpret, scratch, stage, u8, u16
from dreambox.jit.lanes import (
    LANES,
    Floats,
    Ints,
    bit_cast,
    bits,
    clamp,
    float_bits,
    interleave,
    lane_numbers,
    lowest_bit,
    maximum,
    merge,
    minimum,
    select,
    store,
)
from dreambox.vdp.constants import Compare
from dreambox.vdp.memory.surface import (
    BLOCK,
    BLOCKS,
    BLOCKS_ACROSS,
    COLOR,
    DEPTH,
    TILE_HEIGHT,
    TILE_WIDTH,
    Tile,
    apply_depth_clear,
    lane_x,
    lane_y,
    wide_lanes_of,
)
from dreambox.vdp.passes import RECTANGLE, SCISSORED, Triangle
from dreambox.vdp.state import DepthTest, PixelState, fails_depth_test

MAX_FRAGMENTS = 4096
REGION = 4 * BLOCK  # a tile is at most 4x4 regions, as a region is 4x4 blocks, and a block 4x4 pixels

# A fragment is one word: from the lowest bits, a mask of pixels, their block, whether they are opaque,
# and where their triangle lies in the pass's lists.
BLOCK_SHIFT, OPAQUE_SHIFT, TRIANGLE_SHIFT = 16, 31, 32
ALL_PIXELS = 0xFFFF

# Of an edge function: what it gains from a block's first pixel to each of them, its value at a corner, and
# the most that it gains in a step across and down.
Edge = tuple[Ints, int, int]
Edges = tuple[Edge, Edge, Edge]
Area = tuple[int, int, int, int]  # left, top, right and bottom
# Its left and top, bits for its blocks, and the edge functions with their values at the blocks' first pixels.
Region = tuple[int, int, int, Edges, Span[Ints]]


class Fragments(Struct):
    columns: Annotated[Span[f32], LANES]  # where each of the tile's blocks starts, in pixels
    rows: Annotated[Span[f32], LANES]
    items: Annotated[Span[i64], MAX_FRAGMENTS]
    covered: Annotated[Span[u16], BLOCKS]
    count: i64
    may_drop: i64  # some may be empty or hidden
    visits: i64  # by triangles, for the meter
    left: i64  # of the tile, in pixels
    top: i64


# What a triangle's blocks have in common. The last is what each of its fragments starts from.
Cover = tuple[Fragments, Tile, Triangle, PixelState, int]


@kernel
def move_to(fragments: Fragments, left: int, top: int) -> None:
    fragments.left, fragments.top = left, top
    store(fragments.columns, 0, Floats(lane_numbers() * BLOCK + left))
    store(fragments.rows, 0, Floats(lane_numbers() * BLOCK + top))


@kernel
def block_of(fragment: int) -> int:
    return fragment >> BLOCK_SHIFT & BLOCKS - 1


@kernel
def triangle_of(lists: Span[u8], fragment: int) -> Triangle:
    return reinterpret(lists[fragment >> TRIANGLE_SHIFT :], Triangle)[0]


@kernel
def edge_at(edge: Span[i32], x: int, y: int) -> Edge:
    across, down = edge[0], edge[1]
    steps = lane_x() * across + lane_y() * down
    return steps, across * x + down * y + edge[2], max(across, 0) + max(down, 0)


@kernel
def edges_at(triangle: Triangle, x: int, y: int) -> Edges:
    return edge_at(triangle.edges, x, y), edge_at(triangle.edges[3:], x, y), edge_at(triangle.edges[6:], x, y)


@kernel
def split(edges: Edges, values: tuple[int, int, int], side: int, starts: Span[Ints]) -> int:
    """Bits for those of 4x4 squares that may hold some of the triangle.

    From each edge function's value at their corner, it leaves the values at their first pixels in `starts`.
    """
    a, b, c = edges
    starts[0], starts[1], starts[2] = (
        a[0] * side + values[0],
        b[0] * side + values[1],
        c[0] * side + values[2],
    )
    last = side - 1
    return ~bits((starts[0] + last * a[2]) | (starts[1] + last * b[2]) | (starts[2] + last * c[2]) < 0)


@kernel
def lowest_in_regions(edge: Edge, starts: Ints) -> Ints:
    across_block: int = edge[0][LANES - 1]
    return starts + (across_block * ((REGION - 1) // (BLOCK - 1)) - (REGION - 1) * edge[2])


@kernel
def outside_box(box: Span[i16], x: Ints, y: Ints) -> Ints:
    """Negative where it is."""
    return (x - box[0]) | (y - box[1]) | (box[2] - x) | (box[3] - y)


@kernel
def needs_depths(tile: Tile, state: PixelState) -> bool:
    """Not if nothing is written, and the test can only pass, as it does where all is still cleared."""
    if state.uses_depth and tile.clears_due[DEPTH]:
        is_far = tile.clear_values[DEPTH] == float_bits(1.0)
        if is_far and state.depth_func == Compare.LEQUAL and not state.depth_write:
            return False
        apply_depth_clear(tile)
    return state.uses_depth != 0


@kernel
def test_depths(tile: Tile, block: int, depths: Floats, outside: Ints, test: DepthTest, writes: int) -> Ints:
    """Returns `outside`, made negative too where the test fails."""
    depth = maximum(bit_cast(Ints, minimum(depths, 1.0)), 0)
    outside = select(fails_depth_test(test, depth, tile.depths[block]), -1, outside)
    if writes:
        merge(tile.depths, block, outside >= 0, depth)
    return outside


@kernel
def cover_blocks(cover: Cover, region: Region, by_edges: bool, by_scissor: bool, by_depth: bool) -> None:
    """Queues those of a region's blocks that have a bit. Constant tests make a loop with few choices."""
    (fragments, tile, triangle, state, entry), (x, y, blocks, (a, b, c), block_starts) = cover, region
    items, count, starts = fragments.items, fragments.count, reinterpret(block_starts, i32)
    first_block = (y % TILE_HEIGHT >> 2) * BLOCKS_ACROSS + (x % TILE_WIDTH >> 2)
    # Copies, since LLVM would read the originals again after each store.
    test, writes, depth_at_origin = scratch(DepthTest, 1), state.depth_write, triangle.depth[2]
    test[0] = state.depth_test
    rises = Floats(lane_x()) * triangle.depth[0] + Floats(lane_y()) * triangle.depth[1]
    across, down = Floats(x) - triangle.origin[0], Floats(y) - triangle.origin[1]
    rise = scratch(f32, 16)  # to each block's first pixel
    store(rise, 0, rises * BLOCK + (across * triangle.depth[0] + down * triangle.depth[1]))
    while blocks:
        i = lowest_bit(blocks)
        blocks &= blocks - 1
        block, outside = first_block + ((i | i << 2) & 3 * BLOCKS_ACROSS + 3), Ints(0)
        if by_edges:
            outside = (a[0] + starts[i]) | (b[0] + starts[LANES + i]) | (c[0] + starts[2 * LANES + i])
        if by_scissor:
            box = reinterpret(triangle.box, i16)
            outside |= outside_box(box, lane_x() + (x + (i & 3) * BLOCK), lane_y() + (y + (i & 12)))
        if by_depth:
            outside = test_depths(tile, block, rises + rise[i] + depth_at_origin, outside, test[0], writes)
        # Even an empty one is queued: a count that waited for the mask would hold up the next block.
        items[count] = (entry | block << BLOCK_SHIFT) ^ (bits(outside < 0) if by_edges or by_depth else 0)
        count += 1
    fragments.count = count


@kernel
def squares_of(area: Area, side: int) -> int:
    """Bits for those of 4x4 squares, from the area's corner on, that hold some of it."""
    left, top, right, bottom = area
    return ((2 << (right - left) // side) - 1) * 0x1111 & (16 << (bottom - top) // side * 4) - 1


@stage
def cover_regions(cover: Cover, area: Area, scissored: bool, by_depth: bool) -> None:
    left, top, right, bottom = area
    region_starts, block_starts = scratch(Ints, 3), scratch(Ints, 3)
    a, b, c = edges = edges_at(cover[2], left, top)
    regions = squares_of(area, REGION) & split(edges, (a[1], b[1], c[1]), REGION, region_starts)
    lowest = lowest_in_regions(a, region_starts[0]) | lowest_in_regions(b, region_starts[1])
    whole = 0 if scissored else ~bits(lowest | lowest_in_regions(c, region_starts[2]) < 0)
    # The blocks of the area: a bit for each column, and four for each row.
    columns, rows = (2 << (right - left) // BLOCK) - 1, (16 << (bottom - top & -BLOCK)) - 1
    corners = reinterpret(region_starts, i32)
    while regions:
        i = lowest_bit(regions)
        regions &= regions - 1
        blocks, is_whole = (columns >> 4 * (i & 3) & 15) * 0x1111 & rows >> 4 * (i & 12), whole >> i & 1
        if not is_whole:
            blocks &= split(
                edges, (corners[i], corners[LANES + i], corners[2 * LANES + i]), BLOCK, block_starts
            )
        region = left + (i & 3) * REGION, top + (i >> 2) * REGION, blocks, edges, block_starts
        if is_whole and by_depth:
            cover_blocks(cover, region, False, False, True)
        elif is_whole:
            cover_blocks(cover, region, False, False, False)
        elif by_depth:
            cover_blocks(cover, region, True, scissored, True)
        else:
            cover_blocks(cover, region, True, scissored, False)


@stage
def cover_rectangle(cover: Cover, area: Area, by_depth: bool) -> None:
    """Queues a row of blocks at once, each in a lane. Its depth is the same all over."""
    (fragments, tile, triangle, state, entry), (left, top, right, bottom) = cover, area
    items, start, count = fragments.items, fragments.count, fragments.count
    x = lane_numbers() * BLOCK + (left & -BLOCK)
    first, end = clamp(Ints(left) - x, 0, BLOCK), clamp(Ints(right + 1) - x, 0, BLOCK)
    across, columns = ((Ints(1) << end) - (Ints(1) << first)) * 0x1111, (x & TILE_WIDTH - 1) >> 2
    for y in range(top & -BLOCK, bottom + 1, BLOCK):
        down = ALL_PIXELS << 4 * max(top - y, 0) & ALL_PIXELS >> 4 * max(y + BLOCK - 1 - bottom, 0)
        blocks = columns + ((y & TILE_HEIGHT - 1) >> 2) * BLOCKS_ACROSS
        low_words = blocks << BLOCK_SHIFT | across & down | entry & ~ALL_PIXELS
        halves = interleave(low_words, Ints(entry >> TRIANGLE_SHIFT))
        store(items, count, halves[0])
        store(items, count + LANES // 2, halves[1])
        count += (right >> 2) + 1 - (left >> 2)
    fragments.count = count
    fragments.may_drop |= by_depth or (state.opaque != 0 and start > 0)
    if state.opaque and not by_depth and (right - left, bottom - top) == (TILE_WIDTH - 1, TILE_HEIGHT - 1):
        tile.clears_due[COLOR] = 0  # none of it would show
    if by_depth:
        depths = Floats(triangle.depth[2])
        for i in range(start, count):
            block, outside = block_of(items[i]), select(wide_lanes_of(items[i]), 0, Ints(-1))
            outside = test_depths(tile, block, depths, outside, state.depth_test, state.depth_write)
            items[i] &= ~bits(outside < 0)


@kernel
def rasterize(fragments: Fragments, tile: Tile, triangle: Triangle, offset: int, state: PixelState) -> None:
    """Appends at most BLOCKS fragments."""
    box, tile_x, tile_y = reinterpret(triangle.box, i16), fragments.left, fragments.top
    left, top = max(box[0], tile_x), max(box[1], tile_y)
    right, bottom = min(box[2], tile_x + TILE_WIDTH - 1), min(box[3], tile_y + TILE_HEIGHT - 1)
    scissored = triangle.key & SCISSORED != 0 and (left | top | ~right | ~bottom) % BLOCK != 0
    entry = offset << TRIANGLE_SHIFT | state.opaque << OPAQUE_SHIFT | ALL_PIXELS
    cover, by_depth = (fragments, tile, triangle, state, entry), needs_depths(tile, state)
    fragments.visits += 1
    if triangle.key & RECTANGLE:
        cover_rectangle(cover, (left, top, right, bottom), by_depth)
        return
    left, top, fragments.may_drop = left & -BLOCK, top & -BLOCK, 1
    area = left, top, right, bottom
    if scissored or right - left | bottom - top >= REGION:
        cover_regions(cover, area, scissored, by_depth)
    else:  # as most triangles do, it fits one region
        a, b, c = edges = edges_at(triangle, left, top)
        starts = scratch(Ints, 3)
        blocks = squares_of(area, BLOCK) & split(edges, (a[1], b[1], c[1]), BLOCK, starts)
        cover_blocks(cover, (left, top, blocks, edges, starts), True, False, by_depth)


@kernel
def drop_hidden(fragments: Fragments) -> Span[i64]:
    """What is left of the queue once each opaque fragment has hidden those before it."""
    items, covered, end = fragments.items, fragments.covered, fragments.count
    if not fragments.may_drop:
        return items[:end]
    fill(covered, 0)
    start = end
    for index in range(end - 1, -1, -1):
        fragment = items[index]
        hidden = covered[block_of(fragment)]
        covered[block_of(fragment)] = hidden | fragment & -(fragment >> OPAQUE_SHIFT & 1)
        items[start - 1] = fragment & ~hidden
        start -= fragment & ~hidden & ALL_PIXELS != 0
    return items[start:end]
