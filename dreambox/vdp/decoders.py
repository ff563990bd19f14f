"""The six texture formats to RGBA8, sixteen texels at a time."""

from typing import Any

from dreambox.jit import Span, copy, i32, kernel, reinterpret, scratch, u8, u16, u32
from dreambox.jit.lanes import LANES, Ints, Shorts, clamp, interleave, lane_numbers, load, select, store
from dreambox.vdp.constants import TextureFormat

OPAQUE = -(1 << 24)


@kernel
def from_565(word: Any) -> Any:
    """Each channel is round(value * 255 / highest). For lanes and for scalars."""
    red, green, blue = (
        (word >> 11 & 31) * 527 + 23 >> 6,
        (word >> 5 & 63) * 259 + 33 >> 6,
        (word & 31) * 527 + 23 >> 6,
    )
    return red | green << 8 | blue << 16 | OPAQUE


@kernel
def decode_words(kind: int, data: Span[u8], row: Span[i32], width: int) -> None:
    for x in range(0, width, LANES):
        word = Ints(load(Shorts, data, 2 * x))
        if kind == TextureFormat.RGB565:
            store(row, x, from_565(word))
        else:
            store(row, x, (word >> 12 & 15 | word & 0xF00 | (word & 0xF0) << 12 | (word & 15) << 24) * 17)


@kernel
def load_bytes(data: Span[u8], start: int) -> Ints:
    pairs = load(Shorts, data, start)
    return Ints(interleave(pairs, pairs >> 8)[0] & 255)


@kernel
def decode_yuv(lumas: Span[u8], blues: Span[u8], reds: Span[u8], row: Span[i32], width: int) -> None:
    for x in range(0, width, LANES):
        u, v = load_bytes(blues, x >> 1) - 128, load_bytes(reds, x >> 1) - 128
        u, v = interleave(u, u)[0], interleave(v, v)[0]
        luma = load_bytes(lumas, x)
        red = clamp(luma + (v * 45 + 16 >> 5), 0, 255)
        green = clamp(luma + (16 - u * 11 - v * 23 >> 5), 0, 255)
        store(row, x, red | green << 8 | clamp(luma + (u * 113 + 32 >> 6), 0, 255) << 16 | OPAQUE)


@kernel
def decode_block(kind: int, block: Span[u8]) -> Ints:
    colors = block[8:] if kind == TextureFormat.DXT3 else block
    first, second = reinterpret(colors, u16)[0], reinterpret(colors, u16)[1]
    choices = Ints(reinterpret(colors, u32)[1]) >> lane_numbers() * 2 & 3
    # The second colour's share of each texel, in sixths.
    four_colors = kind == TextureFormat.DXT3 or first > second
    share = Ints(0x4260 if four_colors else 0x0360) >> choices * 4 & 15
    texels, start, end = Ints(0), from_565(first), from_565(second)
    for shift in (0, 8, 16):
        sixths = share * ((end >> shift & 255) - (start >> shift & 255)) + (6 * (start >> shift & 255) + 3)
        texels |= sixths * 10923 >> 16 << shift
    if kind == TextureFormat.DXT3:
        alphas = reinterpret(block, u32)
        nibbles = select(lane_numbers() < 8, Ints(alphas[0]), alphas[1]) >> (lane_numbers() & 7) * 4 & 15
        return texels | nibbles * 17 << 24
    return texels | OPAQUE if four_colors else select(choices == 3, 0, texels | OPAQUE)


@kernel
def decode_blocks(kind: int, data: Span[u8], rows: Span[i32], pitch: int, width: int) -> None:
    """One row of DXT blocks, into four rows of texels."""
    texels = scratch(i32, 16)
    for x in range(0, width, 4):
        store(texels, 0, decode_block(kind, data[x * (4 if kind == TextureFormat.DXT3 else 2) :]))
        for y in range(4):
            copy(rows[y * pitch + x :], texels[4 * y : 4 * y + 4])
