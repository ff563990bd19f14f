"""The six texture formats to RGBA8, sixteen texels at a time.

A texture is sampled far more often than it is uploaded, so it is decoded once, at the upload. The sampler
then has one format to read. That costs memory: DXT1 grows eightfold.
"""

from typing import Any

from dreambox.jit import Span, i32, kernel, scratch, u8
from dreambox.jit.lanes import (
    LANES,
    Ints,
    Shorts,
    clamp,
    gather,
    interleave,
    lane_numbers,
    load,
    select,
    shift_unsigned,
    store,
    store_interleaved,
)
from dreambox.vdp.constants import BITS_PER_TEXEL, TextureFormat

OPAQUE = -(1 << 24)
OVERREAD = 256  # bytes that must follow the data, since whole lanes are loaded


@kernel
def upload_size(kind: int, width: int, height: int) -> int:
    if kind in (TextureFormat.DXT1, TextureFormat.DXT3):
        width, height = width + 3 & -4, height + 3 & -4
    return width * height * BITS_PER_TEXEL[kind] >> 3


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
def mix(first: Ints, second: Ints, sixths: Ints) -> Ints:
    """Rounded to nearest."""
    texel = Ints(OPAQUE)
    for shift in (0, 8, 16):
        start, end = first >> shift & 255, second >> shift & 255
        texel |= (start * 6 + (end - start) * sixths + 3) * 10923 >> 16 << shift
    return texel


@kernel
def decode_blocks(kind: int, data: Span[u8], rows: Span[i32], pitch: int, width: int) -> None:
    """One row of DXT blocks, each in a lane, into four rows of texels."""
    has_alphas, starts, texels = kind == TextureFormat.DXT3, scratch(i32, 16), scratch(Ints, 4)
    for x in range(0, width, 4 * LANES):
        store(starts, 0, lane_numbers() + x // 4 << 3 + has_alphas)
        alphas = gather(Ints, 2, data, starts)
        ends, choices = gather(Ints, 2, data[8 * has_alphas :], starts)
        first, second = from_565(ends), from_565(ends >> 16)
        four_colors = (ends & 0xFFFF) + (has_alphas << 16) > shift_unsigned(ends, 16)
        third = mix(first, second, select(four_colors, Ints(2), 3))
        fourth = select(four_colors, mix(first, second, Ints(4)), 0)
        for y in range(4):
            nibbles = (alphas[0] if y < 2 else alphas[1]) >> 16 * (y & 1)
            for i in range(4):
                odd, late = choices << 31 - 8 * y - 2 * i < 0, choices << 30 - 8 * y - 2 * i < 0
                texels[i] = select(late, select(odd, fourth, third), select(odd, second, first))
                if has_alphas:
                    texels[i] = texels[i] & ~OPAQUE | (nibbles >> 4 * i & 15) * (17 << 24)
            store_interleaved(rows[y * pitch + x :], texels)
