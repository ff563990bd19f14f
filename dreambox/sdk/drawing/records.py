"""What Python and the scene's kernels share. A matrix is sixteen floats, column by column."""

import ctypes
from enum import IntEnum
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from dreambox.jit import Address, Span, Struct, f32, i32, i64, u8, u32
from dreambox.vdp.front.commands import Command
from dreambox.vu.instructions import CONSTANT_SLOTS, INPUT_SLOTS, MAX_WORDS

Matrix = Annotated[Span[f32], 16]
Triple = Annotated[Span[f32], 3]
Quad = Annotated[Span[f32], 4]

MAX_LAMPS = 256
UNSET = -1  # of a blend, a node or an offset
LAMP_SLOT = INPUT_SLOTS - 1  # the input that brings a vertex its baked light and that of the lamps


def rows_of(array: NDArray[Any]) -> Span[Any]:
    """A span with one struct for each row."""
    array = np.ascontiguousarray(array)
    return Span(array.ctypes.data, len(array), ctypes.py_object(array))


class Lighting(IntEnum):
    """Which light reaches a mesh. The lamps are the scene's point lights."""

    NONE = 0
    ALL = 1
    BAKED = 2  # what its vertices hold, and the lamps that were not baked
    NEW_LAMPS = 3  # only those, added over a lightmap


class Alpha(IntEnum):
    OPAQUE = 0
    ON_OR_OFF = 1
    GRADED = 2


class Code(Struct):
    size: i64
    words: Annotated[Span[u32], MAX_WORDS]


class Shading(Struct):
    """A VU program, and what may be assumed of it."""

    plain: Code
    lamplit: Code  # the same, but that it reads LAMP_SLOT
    lighting: i32
    fogged: i32
    predictable: i32  # it puts a vertex where the matrix and the morph say, so it can be culled and cut
    morphs: i32


class Binding(Struct):
    """A texture unit's settings."""

    handle: i32
    filter: i32
    wrap_u: i32
    wrap_v: i32
    u: f32  # the part of the texture that the picture covers
    v: f32
    alpha: i32


class Lamp(Struct):
    position: Triple  # in a View, in the camera's space
    reach: f32
    color: Triple
    baked: f32


class View(Struct):
    """A scene's camera, light and fog."""

    from_world: Matrix
    projection: Matrix
    light: Annotated[Span[f32], 12]  # constants 8 to 10
    fog_color: Triple
    fog_near: f32
    fog_far: f32  # equal to `fog_near` if there is no fog
    far: f32
    lamps: Span[Lamp]


class Look(Struct):
    """The keywords of one draw."""

    copies: i64
    pose: Address  # a matrix for each node, and then the morph weights
    tint: Quad
    params: Quad
    scroll: Annotated[Span[f32], 2]
    seconds: f32
    morph: f32
    combine: Annotated[Span[i32], 2]
    blend: i32
    fogged: i32


class Box(Struct):
    low: Triple
    high: Triple


class Part(Struct):
    """A mesh's vertices, and how to read them."""

    data: Span[u8]
    stride: i32
    topology: i32
    inputs: i32
    offsets: Annotated[Span[i32], INPUT_SLOTS]
    formats: Annotated[Span[i32], INPUT_SLOTS]
    placed: i32  # a vertex starts with its position
    standard: i32  # and goes on as `VERTEX` does
    light_offset: i32
    two_sided: i32
    backlit: i32
    blend: i32
    sealed: i32  # nothing can write to its vertices, so they need measuring only once
    measured: i32
    box: Box
    drift: Triple  # the farthest that a whole morph moves any vertex
    # The rest is for a part of a model in a pose.
    node: i32
    root: Matrix
    deformer: Address


class Batch(Struct):
    """All that the VDP is told for one draw, but for the vertices."""

    size: i64  # of the vertices
    code: Code
    constants: Annotated[Span[f32], 4 * CONSTANT_SLOTS]
    offsets: Annotated[Span[i32], INPUT_SLOTS]
    formats: Annotated[Span[i32], INPUT_SLOTS]  # UNSET where the mesh has no such input
    units: Annotated[Span[Binding], 2]
    combine: Annotated[Span[i32], 2]
    stride: i32
    topology: i32
    blend: i32
    depth_func: i32
    winding: i32
    culling: i32
    twice: i32  # first without depth, so that its own clear texels leave no holes in it


class Held(Struct):
    """A batch on the tape, which its vertices follow."""

    start: i32
    distance: f32


class Workbench(Struct):
    """The kernels' own memory, one for each console."""

    execute: Address
    registers: Address
    command: Command
    fault: i64
    batch: Batch
    room: Span[u8]  # for changed copies of a mesh
    tape: Span[u8]
    tape_used: i64
    held: Span[Held]
    held_count: i64
    nearest_in_order: f32  # of the held batches that keep the order they came in
    next_copy: i64  # where a draw that ran out of memory goes on from
    room_wanted: i64
    tape_wanted: i64
