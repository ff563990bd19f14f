"""The VDP's enums, with the values that WebAssembly programs pass, and its sizes."""

from enum import IntEnum

import numpy as np

from dreambox.devices.screen import MAX_SCALE

TEXTURE_UNITS = 2
TEXTURE_MEMORY = 8 << 20  # an allocation fails when the total would reach it
MAX_SIDE = 4096
MAX_LEVELS = MAX_SIDE.bit_length()
MAX_HANDLES = 1 << 16

SUPERSAMPLING = 2  # an anti-aliased picture is drawn this much larger again, each way
MAX_DRAWN_SCALE = MAX_SCALE * SUPERSAMPLING
MAX_STORED_SIDE = 8192  # the 128 tiles that a reach can name

PACKED_VERTEX = np.dtype([("pos", "<f4", 4), ("uv", "<f4", 2), ("col", "u1", 4), ("ocol", "u1", 4)])
WIDE_VERTEX = np.dtype([("pos", "<f4", 4), ("col", "<f4", 4), ("ocol", "<f4", 4), ("uv", "<f4", 4)])
PACKED_SIZE, WIDE_SIZE = PACKED_VERTEX.itemsize, WIDE_VERTEX.itemsize


class Compare(IntEnum):
    NEVER = 0x200
    LESS = 0x201
    EQUAL = 0x202
    LEQUAL = 0x203
    GREATER = 0x204
    NOTEQUAL = 0x205
    GEQUAL = 0x206
    ALWAYS = 0x207


class Equation(IntEnum):
    ADD = 0x8006
    SUBTRACT = 0x800A
    REVERSE_SUBTRACT = 0x800B


class Factor(IntEnum):
    ZERO = 0
    ONE = 1
    SRC_COLOR = 0x300
    ONE_MINUS_SRC_COLOR = 0x301
    SRC_ALPHA = 0x302
    ONE_MINUS_SRC_ALPHA = 0x303
    DST_ALPHA = 0x304
    ONE_MINUS_DST_ALPHA = 0x305
    DST_COLOR = 0x306
    ONE_MINUS_DST_COLOR = 0x307


class Winding(IntEnum):
    CW = 0x900
    CCW = 0x901


class Topology(IntEnum):
    LINES = 0
    LINE_STRIP = 1
    TRIANGLES = 2
    TRIANGLE_STRIP = 3


class TextureFormat(IntEnum):
    RGB565 = 0
    RGBA4444 = 1
    RGBA8888 = 2
    DXT1 = 3
    DXT3 = 4
    YUV420 = 5


BITS_PER_TEXEL = (16, 16, 32, 4, 8, 12)  # by format


class Filter(IntEnum):
    NEAREST = 0x2600
    LINEAR = 0x2601


class Wrap(IntEnum):
    CLAMP = 0x812F
    REPEAT = 0x2901
    MIRROR = 0x8370


class Combiner(IntEnum):
    NONE = 0
    MUL = 1
    ADD = 2
    SUB = 3
    MIX = 4
    DOT3 = 5
