"""The settings that a draw takes with it."""

import ctypes
from typing import Annotated

from dreambox.jit import Address, Span, Struct, f64, i32, kernel, span_at
from dreambox.jit.lanes import Ints, Mask
from dreambox.vdp.constants import TEXTURE_UNITS, Compare
from dreambox.vdp.memory.image import Image
from dreambox.vdp.memory.surface import Surface
from dreambox.vu.interpreter import Bindings


class Box(Struct):
    """Pixels from left and top up to, and with, right and bottom."""

    left: i32
    top: i32
    right: i32
    bottom: i32


class DepthTest(Struct):
    """Every comparison is a range of differences, which takes one addition and one test."""

    bias: i32
    limit: i32


class TextureUnit(Struct):
    image: Address  # 0 samples as white
    last_level: i32
    filter: i32
    wraps: Annotated[Span[i32], 2]


class PixelState(Struct):
    units: Annotated[Span[TextureUnit], TEXTURE_UNITS]
    depth_test: DepthTest
    depth_func: i32
    depth_write: i32
    uses_depth: i32
    equation: i32
    source_factor: i32
    destination_factor: i32
    opaque: i32  # the blend does not read the target
    texture_op: i32
    vertex_op: i32
    texture_first: i32


class VertexState(Struct):
    bindings: Bindings
    viewport: Annotated[Span[i32], 4]
    culling: i32
    winding: i32
    # The rest follows from the viewport and the target, and is in the target's stored pixels.
    scissor: Box
    scale: i32
    guard_band: i32
    subpixel_bits: i32
    middle: Annotated[Span[f64], 2]
    half_size: Annotated[Span[f64], 2]


PIXEL_STATE_SIZE, VERTEX_STATE_SIZE = ctypes.sizeof(PixelState), ctypes.sizeof(VertexState)


@kernel
def image_at(address: int) -> Image:
    return span_at(Image, address, 1)[0]


@kernel
def set_box(box: Box, left: int, top: int, width: int, height: int, scale: int) -> None:
    box.left, box.top = left * scale, top * scale
    box.right, box.bottom = (left + width) * scale - 1, (top + height) * scale - 1


@kernel
def cut_box(box: Box, rect: Span[i32], surface: Surface) -> None:
    """The stored pixels of a cart's x, y, width and height that lie on a surface. There may be none."""
    width, height = surface.width // surface.scale, surface.height // surface.scale
    left, top = min(max(rect[0], 0), width), min(max(rect[1], 0), height)
    right, bottom = min(max(rect[0] + rect[2], 0), width), min(max(rect[1] + rect[3], 0), height)
    set_box(box, left, top, right - left, bottom - top, surface.scale)


FAR = 1 << 30  # no two depths differ by more
# The lowest and highest difference that passes, by Compare. NOTEQUAL goes round through the wrap.
PASSING = (
    (FAR + 1, FAR + 1),
    (-FAR, -1),
    (0, 0),
    (-FAR, 0),
    (1, FAR),
    (1, (1 << 32) - 1),
    (0, FAR),
    (-FAR, FAR),
)


@kernel
def set_depth_test(test: DepthTest, compare: int) -> None:
    lowest, highest = PASSING[compare - Compare.NEVER]
    test.bias = -(1 << 31) - lowest
    test.limit = -(1 << 31) + highest - lowest


@kernel
def fails_depth_test(test: DepthTest, depth: Ints, stored: Ints) -> Mask:
    return depth - stored + test.bias > test.limit
