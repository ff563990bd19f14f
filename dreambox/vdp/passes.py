"""What the front end hands to the jobs. A pass is a series of draws on one target.

Its primitives come in chunks, each of which one thread turns into triangles. Then threads take a tile each,
and draw the triangles that reach it, in order. A line counts as the two triangles that draw it.
"""

import ctypes
from typing import Annotated, Any

from dreambox.devices.screen import HEIGHT, WIDTH
from dreambox.jit import Address, Span, Struct, atomics, f32, i32, i64, kernel, reinterpret, u8
from dreambox.jit.atomics import Counter
from dreambox.jit.lanes import LANES, Floats, Ints
from dreambox.vdp.state import PixelState

CHUNK_PRIMITIVES = 256
MAX_CHUNKS = 256
MAX_SHARES = 16  # that its tiles are cut into
CHUNK_TRIANGLES = 6 * CHUNK_PRIMITIVES  # five planes can clip a triangle into six

# A key is where the triangle's pixel state lies in the arena, with these bits around it. Each lets work be
# skipped; none changes a pixel.
TINTED, OFFSET, SMOOTH, PERSPECTIVE, SCISSORED = 1, 2, 4, 8, 16
# Only at a higher scale: its coordinates have limits; and for each of the four, two bits for a wider filter.
LIMITED, WIDE_SHIFT = 32, 23
WIDE = 255 << WIDE_SHIFT
UPRIGHT = 1 << 22  # it may suit `pixels/upright.py`
RECTANGLE = -1 << 31  # it stands for two triangles, and covers its whole box
FLAGS = 63 | UPRIGHT | WIDE | RECTANGLE

OVERWORKED, CANCELLED = 1, 2
MAX_SCREENS = 4000
MAX_WORK = MAX_SCREENS * WIDTH * HEIGHT // LANES  # in blocks of native pixels
ACCOUNTS = 4


class Triangle(Struct):
    key: i32
    box: Annotated[Span[i32], 2]  # as int16: left, top, right and bottom
    # For each edge, a function that is not negative on the triangle's side: its slopes in x and y, and its
    # value at pixel (0, 0). That may have wrapped; within the guard band the function fits 32 bits.
    edges: Annotated[Span[i32], 9]
    limits: i32  # if LIMITED, where they lie in the pass's lists
    # A plane is its slopes in x and y, and its value at the origin.
    depth: Annotated[Span[f32], 3]
    origin: Annotated[Span[f32], 2]  # corner 0, in pixels
    # The planes below are divided by w, and scaled so that w is 1 at the origin.
    inverse_w: Annotated[Span[f32], 2]
    coordinates: Annotated[Span[f32], 12]  # for each unit: u's slopes, v's slopes, then u and v
    weights: Annotated[Span[f32], 4]  # of corners 1 and 2
    # As int16, for each channel: its value at corner 0, then what it gains towards corners 1 and 2.
    colors: Annotated[Span[i32], 6]
    offset_colors: Annotated[Span[i32], 6]


TRIANGLE_SIZE = ctypes.sizeof(Triangle)
TRIANGLE_VECTORS = TRIANGLE_SIZE // (4 * LANES)


def in_lanes(struct: type[Struct]) -> Any:
    """A struct like the given one, with lanes in place of each 32-bit number."""

    def widen(kind: Any) -> Any:
        if issubclass(kind, ctypes.Array):
            return Annotated[Span[widen(kind._type_)], kind._length_]  # type: ignore[misc]
        return Floats if kind is ctypes.c_float else Ints

    fields = {field[0]: widen(field[1]) for field in struct._fields_}
    return type(f"{struct.__name__}Lanes", (Struct,), {"__annotations__": fields})


class Limits(Struct):
    units: Annotated[Span[f32], 8]  # for each: the lowest and highest u, then v


class TriangleList(Struct):
    """One chunk's triangles, and the tiles that each reaches."""

    count: i32
    has_flat: i32  # some have neither perspective nor smooth colours
    padding: Annotated[Span[i32], LANES - 2]
    reaches: Annotated[Span[i32], CHUNK_TRIANGLES + LANES]
    triangles: Annotated[Span[Triangle], CHUNK_TRIANGLES + 1]
    limits: Annotated[Span[Limits], CHUNK_TRIANGLES]


class Meter(Struct):
    """Bounds a frame's work, so that no cart can keep the threads for long.

    A frame's jobs may still run during the next two, so each frame has an account of its own.
    """

    accounts: Annotated[Span[Counter], ACCOUNTS]
    halted: Counter  # 0, or why nothing more is drawn


class Run(Struct):
    """Primitives that share a program and a vertex state."""

    following: Address
    plan: Address
    state: Address
    data: Span[u8]
    topology: i32
    count: i32
    extent: i64  # how many bytes of a vertex the program reads


class Chunk(Struct):
    owner: Address  # its pass
    first_run: Address
    count: i64
    keys: Annotated[Span[i32], CHUNK_PRIMITIVES + LANES]


class Pass(Struct):
    tiles_taken: Annotated[Span[Counter], MAX_SHARES]  # of each share
    share_count: i32
    is_backwards: i32
    target: Address
    meter: Address
    account: i64
    writes_depth: i32
    unread: i32  # nothing will read what it draws
    arena: Span[u8]
    lists: Span[TriangleList]
    chunk_count: i64
    reaches: Annotated[Span[i32], MAX_CHUNKS + LANES]  # of each chunk as a whole


# A reach is a range of tiles in four 7-bit fields: left, top, 127 - right and 127 - bottom. A tile is inside
# when none of its own four is less, which one subtraction tests.
NOWHERE = 0x7F7F7F7F
GUARD_BITS = 0x80808080


@kernel
def reach_of(left: Any, top: Any, right: Any, bottom: Any) -> Any:
    return left | top << 8 | (127 - right) << 16 | (127 - bottom) << 24


@kernel
def state_of(drawn: Pass, key: int) -> PixelState:
    return reinterpret(drawn.arena[key & ~FLAGS :], PixelState)[0]


@kernel
def charge(meter: Meter, account: int, work: int) -> bool:
    """Whether to go on."""
    if atomics.add(meter.accounts[account], work) > MAX_WORK:
        atomics.replace(meter.halted, 0, OVERWORKED)
    return not atomics.read(meter.halted)
