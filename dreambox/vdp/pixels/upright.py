"""Samples a flat, upright picture: a sprite, a particle, a film, or a pass over the whole screen.

There u depends only on the column and v only on the row. So each is worked out once for the triangle's part
of a tile, and not for every pixel. Two pixels side by side also read the same rows, close together: one load
brings the texels of both, and a shuffle that their column keeps picks them out.

The arithmetic is the interpolator's and the sampler's own, so the pixels are the same. What does not fit
(a picture shrunk to less than half, a seam between two pixels of a pair) is left to them.
"""

from typing import Annotated

from dreambox.jit import Span, Struct, i16, i32, i64, kernel, reinterpret, stage, u8
from dreambox.jit.lanes import (
    LANES,
    Floats,
    Ints,
    Shorts,
    bits,
    clamp,
    lane_numbers,
    minimum,
    pick_bytes,
    store,
    transpose_pairs,
)
from dreambox.vdp.constants import Filter
from dreambox.vdp.memory.image import Level
from dreambox.vdp.memory.surface import BLOCK, BLOCKS, BLOCKS_ACROSS, TILE_WIDTH
from dreambox.vdp.passes import LIMITED, Triangle
from dreambox.vdp.pixels.color import write_color
from dreambox.vdp.pixels.interpolator import limited
from dreambox.vdp.pixels.rasterizer import Fragments
from dreambox.vdp.pixels.sampler import bias_of, filter_channel, position
from dreambox.vdp.pixels.slots import Slot
from dreambox.vdp.state import TextureUnit, image_at

PAIRS = TILE_WIDTH // 2 + LANES  # of a tile's columns or rows, with room for whole lanes after the last
TEXEL_SIZE = 4
FURTHEST = 2  # texels between those of a pair. A load brings four, and the filter needs the next one too
FIRST_SHORT, SECOND_SHORT, NO_HIGH_BYTE = 0x0100, 0x0302, -0x8000  # as orders for `pick_bytes`


class Axis(Struct):
    """By pairs of columns, or of rows."""

    evens: Annotated[Span[i32], PAIRS]  # where each one's texel is: its column, or the start of its row
    odds: Annotated[Span[i32], PAIRS]
    weights: Annotated[Span[i32], PAIRS]  # of the filter, as two shorts
    offsets: Annotated[Span[i32], PAIRS]  # of columns, as two shorts: bytes from the lesser, in `evens`


class Grid(Struct):
    """Where a unit samples, for one triangle in one tile."""

    axes: Annotated[Span[Axis], 2]
    filtered: i64  # some pixel lies between texels
    pitch: i64
    padding: Annotated[Span[i64], 6]


@kernel
def is_upright(triangle: Triangle, number: int) -> bool:
    """Whether a unit's u is the same all down a column, and its v all along a row."""
    return triangle.coordinates[6 * number + 1] == 0 and triangle.coordinates[6 * number + 2] == 0


@kernel
def positions(
    pixels: Ints, triangle: Triangle, number: int, axis: int, unit: TextureUnit, level: Level, lists: Span[u8]
) -> Ints:
    planes = triangle.coordinates[6 * number :]
    place = Floats(pixels & BLOCK - 1) + (Floats(pixels & -BLOCK) - triangle.origin[axis])
    coordinate = place * planes[3 * axis] + planes[4 + axis]
    if triangle.key & LIMITED:
        coordinate = limited(coordinate, triangle, 2 * number + axis, lists)
    return position(coordinate, unit.wraps[axis], level.subtexels[axis], bias_of(unit))


@stage
def fit_grid(
    grid: Grid,
    triangle: Triangle,
    number: int,
    unit: TextureUnit,
    level: Level,
    queue: Fragments,
    lists: Span[u8],
) -> bool:
    """Whether it fits."""
    if not is_upright(triangle, number):
        return False
    box, between = reinterpret(triangle.box, i16), Ints(0)
    for axis in range(2):
        to, corner = grid.axes[axis], queue.top if axis else queue.left
        low, high = max(box[axis], corner), min(box[2 + axis], corner + TILE_WIDTH - 1)
        for first in range(low & -BLOCK, high + 1, 2 * LANES):
            pixels, pair = lane_numbers() * 2 + first, first - corner >> 1
            even = positions(clamp(pixels, low, high), triangle, number, axis, unit, level, lists)
            odd = positions(clamp(pixels + 1, low, high), triangle, number, axis, unit, level, lists)
            weights = even & 255 | (odd & 255) << 16
            store(to.weights, pair, weights)
            even, odd, between = even >> 8, odd >> 8, between | weights
            if axis:
                store(to.evens, pair, even * level.pitch + level.start)
                store(to.odds, pair, odd * level.pitch + level.start)
            elif bits(abs(even - odd) > FURTHEST):
                return False
            else:
                lesser = minimum(even, odd)
                store(to.evens, pair, lesser)
                store(to.offsets, pair, (even - lesser | odd - lesser << 16) * TEXEL_SIZE)
    grid.pitch = level.pitch
    grid.filtered = unit.filter == Filter.LINEAR and bits(between != 0) != 0
    return True


@kernel
def repeated(pairs: Span[i32], index: int) -> Shorts:
    return pick_bytes(pairs, index, index, Shorts((lane_numbers() & 1) * 0x0202 + FIRST_SHORT))


@kernel
def sample_quarter(
    grid: Grid, texels: Span[i32], pitch: int, column: int, row: int, odd: int, filtered: bool
) -> Shorts:
    """A pair of columns, in the block's two even or two odd rows. Each half is red, red, green, and so on."""
    across, down = grid.axes[0], grid.axes[1]
    upper, starts = texels[across.evens[column] :], down.odds if odd else down.evens
    first, second = starts[row], starts[row + 1]
    order = repeated(across.offsets, column) + Shorts((lane_numbers() >> 1 & 3) + NO_HIGH_BYTE)
    if not filtered:
        return pick_bytes(upper, first, second, order) << 4
    return filter_channel(
        pick_bytes(upper, first, second, order),
        pick_bytes(upper, first, second, order + TEXEL_SIZE),
        pick_bytes(upper[pitch:], first, second, order),
        pick_bytes(upper[pitch:], first, second, order + TEXEL_SIZE),
        repeated(across.weights, column),
        pick_bytes(down.weights, row, row + 1, Shorts(SECOND_SHORT if odd else FIRST_SHORT)),
    )


@kernel
def sample_blocks(slots: Span[Slot], number: int, unit: TextureUnit, grid: Grid, filtered: bool) -> None:
    texels, pitch = image_at(unit.image).texels, grid.pitch
    for index in range(len(slots)):
        block = slots[index].block & BLOCKS - 1  # tells LLVM that it is not negative
        column, row = 2 * (block % BLOCKS_ACROSS), 2 * (block // BLOCKS_ACROSS)
        color = transpose_pairs(
            sample_quarter(grid, texels, pitch, column, row, 0, filtered),
            sample_quarter(grid, texels, pitch, column + 1, row, 0, filtered),
            sample_quarter(grid, texels, pitch, column, row, 1, filtered),
            sample_quarter(grid, texels, pitch, column + 1, row, 1, filtered),
        )
        write_color(slots[index].channels[4 * number :], color)


@stage
def sample_upright(slots: Span[Slot], number: int, unit: TextureUnit, grid: Grid) -> None:
    if grid.filtered:  # as a constant, so that each loop makes no choices
        sample_blocks(slots, number, unit, grid, True)
    else:
        sample_blocks(slots, number, unit, grid, False)
