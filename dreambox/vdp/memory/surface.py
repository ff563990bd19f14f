"""What is drawn on: tiles that fit a core's cache, of 4x4 pixel blocks that fill the lanes, row by row.

A square block wastes fewer lanes on a small triangle than a row of sixteen pixels would. Its channels lie in
two halves, as the 16-bit pixel pipeline wants them. A clear is put off until a tile is next used, so that
the thread that draws on the tile fills it, in its own cache.
"""

from typing import Annotated

from dreambox.jit import Span, Struct, i32, kernel, u8
from dreambox.jit.lanes import Ints, Mask, Shorts, lane_numbers

BLOCK = 4
TILE_WIDTH, TILE_HEIGHT = 64, 64
BLOCKS_ACROSS, BLOCKS_DOWN = TILE_WIDTH // BLOCK, TILE_HEIGHT // BLOCK
BLOCKS_ACROSS_BITS = BLOCKS_ACROSS.bit_length() - 1
BLOCKS = BLOCKS_ACROSS * BLOCKS_DOWN
COLOR, DEPTH = 0, 1


class Pixels(Struct):
    red_green: Shorts
    blue_alpha: Shorts


class Tile(Struct):
    pixels: Annotated[Span[Pixels], BLOCKS]
    depths: Annotated[Span[Ints], BLOCKS]  # float32 from 0 to 1, whose bits sort as integers
    # A clear only notes its value, by COLOR and DEPTH. Whoever next needs the tile fills it.
    clear_values: Annotated[Span[i32], 2]
    clears_due: Annotated[Span[i32], 2]
    padding: Annotated[Span[u8], 48]


class Surface(Struct):
    tiles: Span[Tile]
    tiles_across: i32
    width: i32  # as stored: `scale` times what the cart knows
    height: i32
    scale: i32


@kernel
def block_at(surface: Surface, x: int, y: int) -> tuple[Tile, int]:
    tile = surface.tiles[y // TILE_HEIGHT * surface.tiles_across + x // TILE_WIDTH]
    return tile, y % TILE_HEIGHT // BLOCK * BLOCKS_ACROSS + x % TILE_WIDTH // BLOCK


@kernel
def lane_x() -> Ints:
    return lane_numbers() & 3


@kernel
def lane_y() -> Ints:
    return lane_numbers() >> 2


@kernel
def lanes_of(mask: int) -> Mask:
    """The reverse of `bits`, for choosing among shorts."""
    each_bit = Shorts(1) << Shorts(lane_numbers())
    return Shorts(mask) & each_bit == each_bit


@kernel
def wide_lanes_of(mask: int) -> Mask:
    """The same, for 32-bit lanes."""
    return Ints(mask) << 31 - lane_numbers() < 0


@kernel
def apply_color_clear(tile: Tile) -> None:
    if tile.clears_due[COLOR]:
        tile.clears_due[COLOR] = 0
        red_green, blue_alpha = Shorts(tile.clear_values[COLOR]), Shorts(tile.clear_values[COLOR] >> 16)
        for block in range(BLOCKS):
            tile.pixels[block].red_green, tile.pixels[block].blue_alpha = red_green, blue_alpha


@kernel
def apply_depth_clear(tile: Tile) -> None:
    if tile.clears_due[DEPTH]:
        tile.clears_due[DEPTH] = 0
        depth = Ints(tile.clear_values[DEPTH])
        for block in range(BLOCKS):
            tile.depths[block] = depth
