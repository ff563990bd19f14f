"""The job that draws a pass: each thread takes tiles until none is left.

There are no bins. A tile tests sixteen reaches at once, first of chunks and then of their triangles, which
costs about what filling bins would and needs no memory that could run out.

A thread starts on its own share of the tiles, the same in every pass, and then helps with the others. Every
other pass goes backwards. So it begins with tiles that its core's cache still holds.
"""

from typing import Annotated

from dreambox.jit import (
    Span,
    Struct,
    address_of,
    atomics,
    entry,
    fill,
    i32,
    i64,
    kernel,
    prefetch,
    reinterpret,
    span_at,
    stage,
    u8,
)
from dreambox.jit.lanes import LANES, Ints, bits, load, lowest_bit
from dreambox.vdp.constants import TEXTURE_UNITS, Combiner
from dreambox.vdp.memory.surface import BLOCKS, TILE_HEIGHT, TILE_WIDTH, Tile, apply_color_clear
from dreambox.vdp.passes import (
    CHUNK_TRIANGLES,
    FLAGS,
    GUARD_BITS,
    OFFSET,
    SMOOTH,
    TINTED,
    TRIANGLE_SIZE,
    UPRIGHT,
    WIDE,
    WIDE_SHIFT,
    Meter,
    Pass,
    Triangle,
    TriangleList,
    charge,
    reach_of,
    state_of,
)
from dreambox.vdp.pixels.blender import blend, write_block
from dreambox.vdp.pixels.color import write_color
from dreambox.vdp.pixels.combiner import FLAT, combine
from dreambox.vdp.pixels.interpolator import flat_color, interpolate
from dreambox.vdp.pixels.mipmaps import choose_levels
from dreambox.vdp.pixels.rasterizer import (
    MAX_FRAGMENTS,
    TRIANGLE_SHIFT,
    Fragments,
    block_of,
    drop_hidden,
    move_to,
    rasterize,
    triangle_of,
)
from dreambox.vdp.pixels.sampler import sample, sample_widely
from dreambox.vdp.pixels.slots import (
    OFFSET_COLOR,
    SLOTS,
    VERTEX_COLOR,
    Slot,
    Slots,
    claim_slot,
    release_slots,
)
from dreambox.vdp.pixels.upright import Grid, fit_grid, sample_upright
from dreambox.vdp.state import PIXEL_STATE_SIZE, PixelState, image_at

SHARED_KEY = ~FLAGS | TINTED | OFFSET | UPRIGHT | WIDE  # what the slots of one list have in common
LOOKAHEAD = 32  # triangles


class TileSpace(Struct):
    grids: Annotated[Span[Grid], TEXTURE_UNITS]
    slots: Slots
    fragments: Fragments
    found: Annotated[Span[i64], LOOKAHEAD + CHUNK_TRIANGLES]


@stage
def finish_slots(slots: Span[Slot], tile: Tile, state: PixelState, key: int, flat: int) -> None:
    blend(slots, combine(slots, state, key, flat), tile, state)


@kernel
def sample_slots(slots: Span[Slot], state: PixelState, key: int) -> None:
    for number in range(TEXTURE_UNITS):
        widths = key >> WIDE_SHIFT + 4 * number & 15
        if widths:
            sample_widely(slots, number, state.units[number], widths)
        elif state.units[number].image:
            sample(slots, number, state.units[number])


@stage
def shade_upright(space: TileSpace, fragments: Span[i64], drawn: Pass, tile: Tile) -> int:
    """Shades the fragments of the first triangle, if its grids fit. Returns how many."""
    lists, owner = reinterpret(drawn.lists, u8), fragments[0] >> TRIANGLE_SHIFT
    triangle = triangle_of(lists, fragments[0])
    key, state, done = triangle.key, state_of(drawn, triangle.key), 0
    choose_levels(space.fragments, fragments, lists, state, space.slots.levels)  # the same for all its blocks
    for number in range(TEXTURE_UNITS):
        unit = state.units[number]
        if unit.image:
            level = image_at(unit.image).levels[space.slots.levels[0] >> 8 * number & 255]
            if not fit_grid(space.grids[number], triangle, number, unit, level, space.fragments, lists):
                return 0
    if key & (TINTED | OFFSET):
        write_color(space.slots.items[0].channels[VERTEX_COLOR:], flat_color(triangle.colors))
        write_color(space.slots.items[0].channels[OFFSET_COLOR:], flat_color(triangle.offset_colors))
    while done < len(fragments) and fragments[done] >> TRIANGLE_SHIFT == owner:
        used, end = 0, min(len(fragments) - done, SLOTS)
        while used < end and fragments[done + used] >> TRIANGLE_SHIFT == owner:
            slot, fragment = space.slots.items[used], fragments[done + used]
            slot.block, slot.mask = block_of(fragment), fragment
            used += 1
        for number in range(TEXTURE_UNITS):
            if state.units[number].image:
                sample_upright(space.slots.items[:used], number, state.units[number], space.grids[number])
        finish_slots(space.slots.items[:used], tile, state, key, FLAT)
        done += used
    return done


@kernel
def is_plain(state: PixelState, key: int) -> bool:
    """Whether each pixel just takes the triangle's one colour."""
    multiplies = state.texture_op == Combiner.MUL and state.vertex_op == Combiner.MUL
    textured = state.units[0].image | state.units[1].image
    return key & (TINTED | OFFSET | SMOOTH) == TINTED and not textured and state.opaque != 0 and multiplies


@kernel
def paint(fragments: Span[i64], lists: Span[u8], tile: Tile, key: int) -> int:
    """Writes the first fragments, for as long as they are plain and have this key. Returns how many."""
    for index in range(len(fragments)):
        fragment, triangle = fragments[index], triangle_of(lists, fragments[index])
        if triangle.key & (SHARED_KEY | SMOOTH) != key:
            return index
        write_block(tile.pixels[block_of(fragment)], fragment, flat_color(triangle.colors))
    return len(fragments)


@stage
def shade(space: TileSpace, drawn: Pass, tile: Tile) -> bool:
    """Empties the queue of fragments. Returns whether to go on."""
    queue, lists = space.fragments, reinterpret(drawn.lists, u8)
    slots, fragments = space.slots, drop_hidden(queue)
    if len(fragments):
        apply_color_clear(tile)
    while len(fragments):
        first_key = triangle_of(lists, fragments[0]).key
        key, state, done = first_key & SHARED_KEY, state_of(drawn, first_key), 0
        if is_plain(state, first_key):
            done = paint(fragments, lists, tile, key)
        elif key & (UPRIGHT | WIDE) == UPRIGHT:
            done = shade_upright(space, fragments, drawn, tile)
        if done:
            fragments = fragments[done:]
            continue
        used, count = 0, LANES
        while count == LANES and len(fragments) and used <= SLOTS - LANES:
            choose_levels(queue, fragments, lists, state, slots.levels)
            count, end, flags = 0, min(len(fragments), LANES), 0
            while count < end and triangle_of(lists, fragments[count]).key & SHARED_KEY == key:
                flags |= triangle_of(lists, fragments[count]).key
                used = claim_slot(slots, used, fragments[count], count)
                count += 1
            interpolate(slots, fragments[:count], flags, state, queue, lists)
            fragments = fragments[count:]
        sample_slots(slots.items[:used], state, key)
        finish_slots(slots.items[:used], tile, state, key, 0)
        release_slots(slots, used)
    scale = image_at(drawn.target).surface.scale
    work = (queue.count + queue.visits) // (scale * scale)
    queue.count = queue.visits = queue.may_drop = 0
    return charge(span_at(Meter, drawn.meter, 1)[0], drawn.account, work)


@kernel
def reaches_holding(reaches: Span[i32], first: int, count: int, tile: int) -> int:
    """Bits for those of sixteen reaches that hold a tile."""
    inside = (Ints(tile | GUARD_BITS) - load(Ints, reaches, first)) & GUARD_BITS == GUARD_BITS
    return bits(inside) & (1 << min(count - first, LANES)) - 1


@kernel
def find_triangles(listed: TriangleList, place: int, found: Span[i64], count: int) -> int:
    """Appends the addresses of those that reach a tile, and asks for them: another core may hold them."""
    for first in range(0, listed.count, LANES):
        reached = reaches_holding(listed.reaches, first, listed.count, place)
        while reached:
            found[count] = address = address_of(listed.triangles[first + lowest_bit(reached)])
            prefetch(address, TRIANGLE_SIZE)
            reached &= reached - 1
            count += 1
    return count


@stage
def rasterize_found(space: TileSpace, drawn: Pass, tile: Tile, count: int) -> bool:
    queue = space.fragments
    for index in range(count):
        key = span_at(Triangle, space.found[index], 1)[0].key
        prefetch(address_of(state_of(drawn, key)), PIXEL_STATE_SIZE)
    for index in range(count):
        triangle = span_at(Triangle, space.found[index], 1)[0]
        offset = address_of(triangle) - address_of(drawn.lists)
        rasterize(queue, tile, triangle, offset, state_of(drawn, triangle.key))
        if queue.count >= MAX_FRAGMENTS - BLOCKS and not shade(space, drawn, tile):
            return False
    return True


@kernel
def draw_tile(space: TileSpace, drawn: Pass, x: int, y: int) -> bool:
    surface, place = image_at(drawn.target).surface, reach_of(x, y, x, y)
    tile, count = surface.tiles[y * surface.tiles_across + x], 0
    move_to(space.fragments, x * TILE_WIDTH, y * TILE_HEIGHT)
    for first in range(0, drawn.chunk_count, LANES):
        chunks = reaches_holding(drawn.reaches, first, drawn.chunk_count, place)
        while chunks:
            count = find_triangles(drawn.lists[first + lowest_bit(chunks)], place, space.found, count)
            chunks &= chunks - 1
            if count >= LOOKAHEAD:
                if not rasterize_found(space, drawn, tile, count):
                    return False
                count = 0
    return rasterize_found(space, drawn, tile, count) and (
        not space.fragments.visits or shade(space, drawn, tile)
    )


@entry
def draw_tiles(drawn: Pass, index: int, space: TileSpace, thread: int) -> int:
    space.fragments.count = space.fragments.visits = space.fragments.may_drop = 0
    fill(space.slots.last_claims, 255)
    left, top, right, bottom = 127, 127, -1, -1
    for chunk in range(drawn.chunk_count):
        reach = drawn.reaches[chunk]
        left, top = min(left, reach & 127), min(top, reach >> 8 & 127)
        right, bottom = max(right, 127 - (reach >> 16 & 127)), max(bottom, 127 - (reach >> 24))
    across = max(right + 1 - left, 0)
    count = across * max(bottom + 1 - top, 0)
    for turn in range(thread, thread + drawn.share_count):
        share = turn % drawn.share_count
        first, end = count * share // drawn.share_count, count * (share + 1) // drawn.share_count
        taken = atomics.add(drawn.tiles_taken[share], 1)
        while taken < end - first:
            number = end - 1 - taken if drawn.is_backwards else first + taken
            if not draw_tile(space, drawn, left + number % across, top + number // across):
                return 0
            taken = atomics.add(drawn.tiles_taken[share], 1)
    return 0
