"""The calls that both kinds of cart make to the front end, and what it can answer."""

from enum import IntEnum, auto
from typing import Annotated

from dreambox.errors import DreamboxError
from dreambox.jit import Span, Struct, i32, i64


class VdpError(DreamboxError, ValueError):
    """A bad call."""


class Call(IntEnum):
    """Beside each, its arguments; then, after a semicolon, its data. A float is passed as its bits."""

    # Pixel state. The front end tells these groups apart by their order.
    DEPTH_WRITE = auto()  # on
    DEPTH_FUNC = auto()  # compare
    BLEND_EQUATION = auto()  # equation
    BLEND_FUNC = auto()  # source factor, destination factor
    BIND_TEXTURE = auto()  # unit, handle
    SET_SAMPLE_PARAMS = auto()  # unit, filter, wrap u, wrap v
    SET_TEX_COMBINE = auto()  # texture op, vertex op, texture first
    # Vertex state
    SET_WINDING = auto()  # winding
    SET_CULLING = auto()  # on
    VIEWPORT = auto()  # x, y, width, height
    SET_VU_CDATA = auto()  # first slot; 16 bytes a slot
    SET_VU_LAYOUT = auto()  # slot, offset, format
    SET_VU_STRIDE = auto()  # bytes
    UPLOAD_VU_PROGRAM = auto()  # ; words
    # Draws
    SUBMIT_VU = auto()  # topology; vertices
    DRAW_GEOMETRY = auto()  # topology; wide vertices
    # Calls on a texture
    SET_RENDER_TARGET = auto()  # handle
    SET_TEXTURE_DATA = auto()  # handle, level, whether there is a rect, the rect; at least its texels
    SET_TEXTURE_DATA_YUV = auto()  # handle; at least the three planes
    COPY_FB_TO_TEXTURE = auto()  # handle, source rect, destination rect
    # Calls on the target
    SUBMIT_DEPTH_QUERY = auto()  # float, compare, rect
    CLEAR_COLOR = auto()  # RGBA, red in the low byte
    CLEAR_DEPTH = auto()  # float


ARGUMENTS = 9


class Command(Struct):
    size: i64  # of its data
    call: i32
    arguments: Annotated[Span[i32], ARGUMENTS]


class Fault(IntEnum):
    """From WebAssembly, those before FATAL are ignored with a log line, and the rest stop the cart."""

    NONE = 0
    HANDLE = auto()
    UNIT = auto()
    LEVEL = auto()
    RECT = auto()
    OFFSET = auto()
    NOT_A_TARGET = auto()
    NOT_RGBA8888 = auto()
    NOT_YUV = auto()
    IS_YUV = auto()
    FATAL = auto()
    COMPARE = auto()
    EQUATION = auto()
    FACTOR = auto()
    WINDING = auto()
    TOPOLOGY = auto()
    FILTER = auto()
    WRAP = auto()
    COMBINER = auto()
    VERTEX_FORMAT = auto()
    INPUT_SLOT = auto()
    CONSTANT_SLOT = auto()
    STRIDE = auto()
    PROGRAM_SIZE = auto()
    SHORT_DATA = auto()
    DRAW_SIZE = auto()
    OVERWORKED = auto()


_MESSAGES = {
    Fault.HANDLE: "handle {0} is not a texture",
    Fault.UNIT: "there is no texture unit {0}: they are 0 and 1",
    Fault.LEVEL: "the texture has no level {0}",
    Fault.RECT: "the rect has a negative side, or is an upload's and does not lie inside its level",
    Fault.OFFSET: "the offset {0} is negative",
    Fault.NOT_A_TARGET: "texture {0} is not a render texture",
    Fault.NOT_RGBA8888: "texture {0} is not RGBA8888",
    Fault.NOT_YUV: "texture {0} is not YUV420",
    Fault.IS_YUV: "texture {0} is YUV420, which takes three planes",
    Fault.INPUT_SLOT: "there is no input slot {0}: they are 0 to 7",
    Fault.CONSTANT_SLOT: "there is no constant slot {0}: they are 0 to 15",
    Fault.STRIDE: "the stride is {0}, and must be at least 1",
    Fault.PROGRAM_SIZE: "the program is {0} bytes, and the VU holds 64 words",
    Fault.SHORT_DATA: "the data ends before the {0} bytes that this upload takes",
    Fault.DRAW_SIZE: "256 primitives, or the packed form of one draw of wide vertices, may take {0} bytes",
    Fault.OVERWORKED: "this frame draws too much: the limit is the work of filling the screen {0} times",
}


def explain(fault: int, culprit: int) -> str:
    """`culprit` is the value that the front end kept with the fault."""
    unknown_value = "{0} ({0:#x}) is not a known " + Fault(fault).name.lower().replace("_", " ") + " value"
    return _MESSAGES.get(Fault(fault), unknown_value).format(culprit)
