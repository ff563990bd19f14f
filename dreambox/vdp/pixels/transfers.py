"""The jobs that move whole rectangles: clears, uploads, copies and depth queries."""

from typing import Annotated

from dreambox.jit import (
    Address,
    Span,
    Struct,
    copy,
    entry,
    f64,
    i16,
    i32,
    i64,
    kernel,
    reinterpret,
    scratch,
    span_at,
    u8,
)
from dreambox.jit.lanes import (
    LANES,
    Floats,
    Ints,
    Shorts,
    interleave,
    lane_numbers,
    load,
    select,
    store,
    store_triples,
)
from dreambox.vdp.constants import BITS_PER_TEXEL, MAX_SIDE, Filter, TextureFormat, Wrap
from dreambox.vdp.memory.decoders import decode_blocks, decode_words, decode_yuv
from dreambox.vdp.memory.image import row_of, wrap_border
from dreambox.vdp.memory.surface import (
    BLOCK,
    BLOCKS_ACROSS,
    TILE_HEIGHT,
    TILE_WIDTH,
    Surface,
    Tile,
    lane_x,
    lane_y,
    settle_depths,
    settle_pixels,
)
from dreambox.vdp.pixels.color import pack_pair
from dreambox.vdp.pixels.sampler import sample
from dreambox.vdp.pixels.slots import Slot
from dreambox.vdp.state import Box, DepthTest, Unit, fails, image_at

PITCH = MAX_SIDE + LANES
SLOTS = 16
OVERREAD = 256  # bytes that must follow an upload's data


class Transfer(Struct):
    """Each job uses the fields that it needs."""

    target: Address  # an image
    source: Address
    box: Box
    data: Span[u8]
    level: i32
    plane: i32
    value: i32
    depth_test: DepthTest
    mapping: Annotated[
        Span[f64], 4
    ]  # of a copy: the source's x at the target's x = 0, its step, and so for y
    result: Address


class TransferSpace(Struct):
    slots: Annotated[Span[Slot], SLOTS]
    rows: Annotated[Span[i32], BLOCK * PITCH]
    unit: Unit


@kernel
def block_at(surface: Surface, x: int, y: int) -> tuple[Tile, int]:
    tile = surface.tiles[y // TILE_HEIGHT * surface.tiles_across + x // TILE_WIDTH]
    return tile, y % TILE_HEIGHT // BLOCK * BLOCKS_ACROSS + x % TILE_WIDTH // BLOCK


@entry
def clear(job: Transfer, index: int, space: TransferSpace) -> int:
    tiles = image_at(job.target).surface.tiles
    for i in range(len(tiles)):
        tiles[i].clear_values[job.plane], tiles[i].clears_due[job.plane] = job.value, 1
    return 0


@entry
def upload(job: Transfer, band: int, space: TransferSpace) -> int:
    """A band is TILE_HEIGHT rows, here and below."""
    image, box, data = image_at(job.target), job.box, job.data
    level, kind = image.levels[job.level], image.format
    width, height = box.right + 1 - box.left, box.bottom + 1 - box.top
    first, end = band * TILE_HEIGHT, min((band + 1) * TILE_HEIGHT, height)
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


@kernel
def store_texels(to: Span[i32], red_green: Shorts, blue_alpha: Shorts) -> None:
    first, second = interleave(red_green, blue_alpha)
    store(to, 0, first)
    store(to, LANES // 2, second)


@entry
def resolve(job: Transfer, band: int, space: TransferSpace) -> int:
    """From a render target's surface to its texels."""
    image, texels = image_at(job.target), scratch(i32, 16)
    surface, level = image.surface, image.levels[0]
    top, bottom = band * TILE_HEIGHT, min((band + 1) * TILE_HEIGHT, surface.height)
    for left in range(0, surface.width, TILE_WIDTH):
        tile = block_at(surface, left, top)[0]
        settle_pixels(tile)
        for y in range(top, bottom, BLOCK):
            for x in range(left, min(left + TILE_WIDTH, surface.width), BLOCK):
                pixels = tile.pixels[(y - top) // BLOCK * BLOCKS_ACROSS + (x - left) // BLOCK]
                store_texels(texels, pixels.red_green, pixels.blue_alpha)
                rows = image.texels[level.start + (y + 1) * level.pitch + 1 + x :]
                if surface.width >= BLOCK and surface.height >= BLOCK:
                    for i in range(BLOCK):
                        copy(rows[i * level.pitch :], texels[BLOCK * i : BLOCK * i + BLOCK])
                else:
                    for i in range(min(surface.height, BLOCK)):
                        copy(
                            rows[i * level.pitch :], texels[BLOCK * i : BLOCK * i + min(surface.width, BLOCK)]
                        )
    wrap_border(image, level, top, bottom)
    return 0


@entry
def unresolve(job: Transfer, band: int, space: TransferSpace) -> int:
    """From a render texture's texels to its surface, after an upload or a copy."""
    image = image_at(job.target)
    for y in range(band * TILE_HEIGHT, min((band + 1) * TILE_HEIGHT, image.surface.height)):
        row = row_of(image, image.levels[0], y)
        for x in range(len(row)):
            tile, block = block_at(image.surface, x, y)
            settle_pixels(tile)
            halves, lane = reinterpret(tile.pixels[block:], i16), y % BLOCK * BLOCK + x % BLOCK
            halves[lane], halves[LANES + lane] = row[x], row[x] >> 16
    return 0


@entry
def stretch(job: Transfer, band: int, space: TransferSpace) -> int:
    """From the source's texels to a box of the target's, through the sampler."""
    image, source, box, unit = image_at(job.target), image_at(job.source).levels[0], job.box, space.unit
    unit.image, unit.filter, unit.wraps[0], unit.wraps[1] = job.source, Filter.LINEAR, Wrap.CLAMP, Wrap.CLAMP
    width, top = box.right + 1 - box.left, box.top + band * TILE_HEIGHT
    bottom = min(top + TILE_HEIGHT, box.bottom + 1)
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
    surface, box, counts = image_at(job.target).surface, job.box, Ints(0)
    for y in range(box.top & -BLOCK, box.bottom + 1, BLOCK):
        for x in range(box.left & -BLOCK, box.right + 1, BLOCK):
            tile, block = block_at(surface, x, y)
            settle_depths(tile)
            across, down = lane_x() + x, lane_y() + y
            inside = (across >= box.left) & (across <= box.right) & (down >= box.top) & (down <= box.bottom)
            counts += select(inside & ~fails(job.depth_test, Ints(job.value), tile.depths[block]), Ints(1), 0)
    total = 0
    for lane in range(LANES):
        total += counts[lane]
    span_at(i64, job.result, 1)[0] = total
    return 0


@entry
def read_rgb(surface: Surface, out: Span[u8]) -> None:
    """Three bytes a pixel. The surface is a whole number of tiles wide, and of blocks high."""
    texels, triples, pitch = scratch(i32, 16), scratch(u8, 48), 3 * surface.width
    for y in range(0, surface.height, BLOCK):
        for left in range(0, surface.width, TILE_WIDTH):
            tile, first = block_at(surface, left, y)
            settle_pixels(tile)
            for block in range(BLOCKS_ACROSS):
                pixels = tile.pixels[first + block]
                store_texels(texels, pixels.red_green, pixels.blue_alpha)
                store_triples(triples, 0, load(Ints, texels, 0))
                rows = out[y * pitch + 3 * (left + block * BLOCK) :]
                for i in range(BLOCK):
                    copy(rows[i * pitch :], triples[3 * BLOCK * i : 3 * BLOCK * (i + 1)])
