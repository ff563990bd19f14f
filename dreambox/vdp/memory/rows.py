"""Between a surface's tiles and plain rows of 32-bit words, and between rows at two scales."""

from dreambox.jit import Span, copy, i32, kernel, scratch, stage
from dreambox.jit.lanes import LANES, Ints, Shorts, gather, interleave, lane_numbers, load, store
from dreambox.vdp.memory.surface import (
    BLOCK,
    COLOR,
    TILE_WIDTH,
    Surface,
    apply_color_clear,
    apply_depth_clear,
    block_at,
)

EVEN_BYTES = 0x00FF00FF
RECIPROCAL_BITS = 22  # enough to divide a sum of 64 bytes exactly, within 31 bits


@kernel
def store_texels(to: Span[i32], red_green: Shorts, blue_alpha: Shorts) -> None:
    first, second = interleave(red_green, blue_alpha)
    store(to, 0, first)
    store(to, LANES // 2, second)


@stage
def blocks_to_rows(surface: Surface, plane: int, y: int, rows: Span[i32], pitch: int) -> None:
    """One row of blocks, as four rows whose length is rounded up to whole blocks."""
    words = scratch(i32, 16)
    for left in range(0, surface.width, TILE_WIDTH):
        tile, block = block_at(surface, left, y)
        apply_color_clear(tile) if plane == COLOR else apply_depth_clear(tile)
        for x in range(left, min(left + TILE_WIDTH, surface.width), BLOCK):
            if plane == COLOR:
                store_texels(words, tile.pixels[block].red_green, tile.pixels[block].blue_alpha)
            else:
                store(words, 0, tile.depths[block])
            for i in range(BLOCK):
                copy(rows[i * pitch + x :], words[BLOCK * i : BLOCK * (i + 1)])
            block += 1


@stage
def rows_to_blocks(surface: Surface, plane: int, y: int, rows: Span[i32], pitch: int) -> None:
    """The reverse. The caller writes every row of a tile, so a clear that was due is not needed."""
    words = scratch(i32, 16)
    for left in range(0, surface.width, TILE_WIDTH):
        tile, block = block_at(surface, left, y)
        tile.clears_due[plane] = 0
        for x in range(left, min(left + TILE_WIDTH, surface.width), BLOCK):
            for i in range(BLOCK):
                copy(words[BLOCK * i :], rows[i * pitch + x :][:BLOCK])
            value = load(Ints, words, 0)
            if plane == COLOR:
                pixels = tile.pixels[block]
                pixels.red_green, pixels.blue_alpha = Shorts(value << 16 >> 16), Shorts(value >> 16)
            else:
                tile.depths[block] = value
            block += 1


@kernel
def divided(sums: Ints, count: int) -> Ints:
    """Two 16-bit sums in each lane, each divided by `count` and rounded."""
    reciprocal = (1 << RECIPROCAL_BITS) // count + 1
    low, high = (sums & 0xFFFF) + count // 2, (sums >> 16) + count // 2
    return low * reciprocal >> RECIPROCAL_BITS | high * reciprocal >> RECIPROCAL_BITS << 16


@kernel
def average_squares(rows: Span[i32], pitch: int, side: int, starts: Span[i32]) -> Ints:
    red_blue = green_alpha = Ints(0)
    for y in range(side):
        for x in range(0, side, 2):
            first, second = gather(Ints, 2, rows[y * pitch + x :], starts)
            if x + 1 == side:
                second = Ints(0)
            red_blue += (first & EVEN_BYTES) + (second & EVEN_BYTES)
            green_alpha += (first >> 8 & EVEN_BYTES) + (second >> 8 & EVEN_BYTES)
    return divided(red_blue, side * side) | divided(green_alpha, side * side) << 8


@stage
def shrink_rows(rows: Span[i32], pitch: int, plane: int, side: int, width: int) -> None:
    """Turns `side` rows into one of `width` words, in place. Colours are averaged, and depths picked."""
    starts = scratch(i32, 16)
    store(starts, 0, lane_numbers() * side)
    for x in range(0, width, LANES):
        if plane == COLOR:
            store(rows, x, average_squares(rows[x * side :], pitch, side, starts))
        else:
            store(rows, x, gather(Ints, 1, rows[x * side + side // 2 * (pitch + 1) :], starts)[0])
