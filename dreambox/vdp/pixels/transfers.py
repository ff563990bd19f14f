"""The jobs that move whole rectangles: clears, uploads, copies, reads and depth queries.

A job takes one band, as high as a tile, so that the threads share a large transfer and no two touch one tile.
A copy goes through the sampler, which is already a linear filter.
"""

from typing import Annotated

from dreambox.jit import (
    Address,
    Span,
    Struct,
    copy,
    entry,
    f64,
    i32,
    i64,
    kernel,
    reinterpret,
    span_at,
    u8,
)
from dreambox.jit.lanes import (
    LANES,
    Floats,
    Ints,
    lane_numbers,
    load,
    select,
    store_triples,
)
from dreambox.vdp.constants import (
    BITS_PER_TEXEL,
    MAX_DRAWN_SCALE,
    MAX_STORED_SIDE,
    Filter,
    TextureFormat,
    Wrap,
)
from dreambox.vdp.memory.decoders import decode_blocks, decode_words, decode_yuv
from dreambox.vdp.memory.image import NATIVE, SCALED, row_of, wrap_border
from dreambox.vdp.memory.rows import blocks_to_rows, rows_to_blocks, shrink_rows, store_texels
from dreambox.vdp.memory.surface import (
    BLOCK,
    COLOR,
    TILE_HEIGHT,
    Surface,
    apply_depth_clear,
    block_at,
    lane_x,
    lane_y,
)
from dreambox.vdp.pixels.color import pack_pair
from dreambox.vdp.pixels.sampler import sample
from dreambox.vdp.pixels.slots import Slot
from dreambox.vdp.state import Box, DepthTest, TextureUnit, fails_depth_test, image_at

PITCH = MAX_STORED_SIDE + LANES
SLOTS = 16


class Transfer(Struct):
    """Each job uses the fields that it needs."""

    target: Address  # an image
    source: Address
    box: Box
    data: Span[u8]
    keep: Span[u8]  # of an upload: where a copy of the data goes, if anywhere
    level: i32
    plane: i32
    value: i32
    pitch: i32  # of the data, in bytes
    reduction: i32  # of a plane that is read: how many stored pixels make one, each way
    depth_test: DepthTest
    # Of a copy: the source's x at the target's x = 0, and its step; then the same for y.
    mapping: Annotated[Span[f64], 4]
    result: Address


class TransferSpace(Struct):
    slots: Annotated[Span[Slot], SLOTS]
    rows: Annotated[Span[i32], (BLOCK * MAX_DRAWN_SCALE + 1) * PITCH]
    unit: TextureUnit


@kernel
def band_count(height: int) -> int:
    return (height + TILE_HEIGHT - 1) // TILE_HEIGHT


@kernel
def rows_of_band(band: int, top: int, end: int) -> tuple[int, int]:
    """The first, and the one after the last."""
    return top + band * TILE_HEIGHT, min(top + (band + 1) * TILE_HEIGHT, end)


@kernel
def pitch_for(surface: Surface) -> int:
    """Of rows in the workspace. They lie close, to stay in the cache."""
    return (surface.width + LANES - 1 & -LANES) + LANES


@entry
def clear(job: Transfer, index: int, space: TransferSpace) -> int:
    tiles = image_at(job.target).surface.tiles
    for i in range(len(tiles)):
        tiles[i].clear_values[job.plane], tiles[i].clears_due[job.plane] = job.value, 1
    return 0


@entry
def upload(job: Transfer, band: int, space: TransferSpace) -> int:
    image, box, data = image_at(job.target), job.box, job.data
    level, kind = image.levels[job.level], image.format
    width, height = box.right + 1 - box.left, box.bottom + 1 - box.top
    first, end = rows_of_band(band, 0, height)
    start, stop = len(job.keep) * first // height, len(job.keep) * end // height
    copy(job.keep[start:], data[start:stop])
    for y in range(first, end):
        row = space.rows
        if kind == TextureFormat.RGBA8888:
            row = reinterpret(data, i32)[y * width :]
        elif kind == TextureFormat.YUV420:
            blues = data[width * height + (y >> 1) * (width >> 1) :]
            decode_yuv(data[y * width :], blues, blues[width * height >> 2 :], row, width)
        elif kind <= TextureFormat.RGBA4444:
            decode_words(kind, data[2 * y * width :], row, width)
        else:
            if y % BLOCK == 0:
                decode_blocks(
                    kind, data[y * (width + 3 & -4) * BITS_PER_TEXEL[kind] >> 3 :], row, PITCH, width
                )
            row = row[y % BLOCK * PITCH :]
        copy(row_of(image, level, box.top + y)[box.left :], row[:width])
    wrap_border(image, level, box.top + first, box.top + end)
    return 0


@entry
def enlarge(job: Transfer, band: int, space: TransferSpace) -> int:
    """From a box of level 0 at its native size to the same at the VDP's scale. Each texel is repeated."""
    image, box = image_at(job.target), job.box
    native, scaled = image.levels[NATIVE], image.levels[SCALED]
    (first, end), scale = rows_of_band(band, box.top, box.bottom + 1), scaled.scale
    for y in range(first, end):
        row = row_of(image, native, y)[box.left : box.right + 1]
        for i in range(scale):
            for x in range(len(row)):
                space.rows[x * scale + i] = row[x]
        for i in range(scale):
            copy(row_of(image, scaled, y * scale + i)[box.left * scale :], space.rows[: len(row) * scale])
    wrap_border(image, scaled, first * scale, end * scale)
    return 0


@entry
def resolve(job: Transfer, band: int, space: TransferSpace) -> int:
    """From a render target's surface to its texels."""
    image = image_at(job.target)
    surface, level = image.surface, image.levels[0]
    (first, end), pitch = rows_of_band(band, 0, surface.height), pitch_for(surface)
    for top in range(first, end, BLOCK):
        if (surface.width | surface.height) % BLOCK == 0:
            blocks_to_rows(
                surface, COLOR, top, image.texels[level.start + (top + 1) * level.pitch + 1 :], level.pitch
            )
        else:
            blocks_to_rows(surface, COLOR, top, space.rows, pitch)
            for y in range(top, min(top + BLOCK, end)):
                copy(row_of(image, level, y), space.rows[(y - top) * pitch :][: surface.width])
    wrap_border(image, level, first, end)
    return 0


@entry
def write_plane(job: Transfer, band: int, space: TransferSpace) -> int:
    """From rows of 32-bit words to a surface."""
    surface = image_at(job.target).surface
    (first, end), pitch = rows_of_band(band, 0, surface.height), pitch_for(surface)
    for top in range(first, end, BLOCK):
        for y in range(top, min(top + BLOCK, end)):
            copy(
                space.rows[(y - top) * pitch :], reinterpret(job.data[y * job.pitch :], i32)[: surface.width]
            )
        rows_to_blocks(surface, job.plane, top, space.rows, pitch)
    return 0


@entry
def read_plane(job: Transfer, band: int, space: TransferSpace) -> int:
    """From a surface to rows of 32-bit words; or of RGB, if the pitch has room for no more.

    RGB is for the screen, whose width is a whole number of lanes.
    """
    surface, side = image_at(job.target).surface, job.reduction
    width, pitch = surface.width // side, pitch_for(surface)
    first, end = rows_of_band(band, 0, surface.height // side)
    for top in range(first, end, BLOCK):
        bottom = min(top + BLOCK, end)
        for y in range(top * side, bottom * side, BLOCK):
            blocks_to_rows(surface, job.plane, y, space.rows[(y - top * side) * pitch :], pitch)
        for y in range(top, bottom):
            row, out = space.rows[(y - top) * side * pitch :], job.data[y * job.pitch :]
            if side > 1:
                shrink_rows(row, pitch, job.plane, side, width)
            if job.pitch == 3 * width:
                for x in range(0, width, LANES):
                    store_triples(out, 3 * x, load(Ints, row, x))
            else:
                copy(reinterpret(out, i32), row[:width])
    return 0


@entry
def stretch(job: Transfer, band: int, space: TransferSpace) -> int:
    """From the source's texels to a box of the target's, through the sampler."""
    image, source, box, unit = image_at(job.target), image_at(job.source).levels[0], job.box, space.unit
    unit.image, unit.filter, unit.wraps[0], unit.wraps[1] = job.source, Filter.LINEAR, Wrap.CLAMP, Wrap.CLAMP
    width, (top, bottom) = box.right + 1 - box.left, rows_of_band(band, box.top, box.bottom + 1)
    for y in range(top, bottom):
        for first in range(0, width, SLOTS * LANES):
            slots = space.slots[: min((width - first + LANES - 1) // LANES, SLOTS)]
            for i in range(len(slots)):
                start = (job.mapping[0] + job.mapping[1] * (box.left + first + i * LANES)) / source.width
                coordinates, slots[i].levels = slots[i].coordinates, 0
                coordinates[0] = Floats(lane_numbers()) * (job.mapping[1] / source.width) + start
                coordinates[1] = Floats((job.mapping[2] + job.mapping[3] * y) / source.height)
            sample(slots, 0, unit)
            for i in range(len(slots)):
                c = slots[i].channels
                store_texels(space.rows[first + i * LANES :], pack_pair(c[0], c[1]), pack_pair(c[2], c[3]))
        copy(row_of(image, image.levels[0], y)[box.left :], space.rows[:width])
    wrap_border(image, image.levels[0], top, bottom)
    return 0


@entry
def count_depths(job: Transfer, index: int, space: TransferSpace) -> int:
    """In native pixels, to the nearest."""
    surface, box, counts = image_at(job.target).surface, job.box, Ints(0)
    for y in range(box.top & -BLOCK, box.bottom + 1, BLOCK):
        for x in range(box.left & -BLOCK, box.right + 1, BLOCK):
            tile, block = block_at(surface, x, y)
            apply_depth_clear(tile)
            across, down = lane_x() + x, lane_y() + y
            inside = (across >= box.left) & (across <= box.right) & (down >= box.top) & (down <= box.bottom)
            counts += select(
                inside & ~fails_depth_test(job.depth_test, Ints(job.value), tile.depths[block]), Ints(1), 0
            )
    samples = surface.scale * surface.scale
    total = samples // 2
    for lane in range(LANES):
        total += counts[lane]
    span_at(i64, job.result, 1)[0] = total // samples
    return 0
