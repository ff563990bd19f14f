"""A texture as the pipeline holds it: RGBA8 rows, decoded when they were uploaded.

Above 1x, level 0 of a render texture, or of a texture that has been copied into, is stored at the VDP's
scale. Coordinates run from 0 to 1 over any size, so the sampler needs no other case. An upload to such an
image is decoded at the native size and then enlarged.
"""

from typing import Annotated

from dreambox.jit import Span, Struct, copy, f32, i32, i64, kernel, u8
from dreambox.vdp.constants import MAX_LEVELS
from dreambox.vdp.memory.surface import Surface

SUBTEXELS = 256
SLACK = 16  # texels after the last level, so that whole lanes can be loaded there
# Two more places among an image's levels: level 0 at its native size, and at the VDP's scale.
# `levels[0]` is a copy of the one in use.
NATIVE, SCALED = MAX_LEVELS, MAX_LEVELS + 1


class Level(Struct):
    """It has a border of the texels that REPEAT wraps to, so a filter always finds its pairs side by side."""

    start: i32  # of the border's first texel
    pitch: i32
    width: i32
    height: i32
    subtexels: Annotated[Span[f32], 2]  # its width and height in those
    scale: i32
    encoded_start: i32


class Image(Struct):
    texels: Span[i32]
    encoded: Span[u8]  # each level as it was last uploaded whole; empty for RGBA8888
    levels: Annotated[Span[Level], MAX_LEVELS + 2]
    surface: Surface  # only a render target's has tiles
    level_count: i32
    format: i32
    # The rest is the front end's, and tells how things will stand once the queued jobs have run.
    uploaded: i32  # a bit for each level
    intact: i32  # a bit for each level that `encoded` still holds
    undecoded: i32  # a bit for each of those that a state brought, and that nothing has needed yet
    released: i32
    surface_is_newer: i32
    texels_are_newer: i32
    last_sampled: i64  # the number of a pass
    changes: Annotated[Span[i64], 2]  # how often it has been written, by COLOR and DEPTH
    unread_planes: i64  # a bit for each, while the backlog is searched


@kernel
def is_enlarged(image: Image) -> bool:
    return image.levels[0].scale > 1


@kernel
def row_of(image: Image, level: Level, y: int) -> Span[i32]:
    start = level.start + (y + 1) * level.pitch + 1
    return image.texels[start : start + level.width]


@kernel
def wrap_border(image: Image, level: Level, top: int, bottom: int) -> None:
    """After these rows have changed."""
    texels, pitch, width, height = image.texels[level.start :], level.pitch, level.width, level.height
    for y in range(top + 1, bottom + 1):
        row = texels[y * pitch : (y + 1) * pitch]
        row[0], row[width + 1] = row[width], row[1]
        if y == 1:
            copy(texels[(height + 1) * pitch :], row)
        if y == height:
            copy(texels, row)
