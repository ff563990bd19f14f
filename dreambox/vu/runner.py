"""`vu.run`: a program on arrays, through the interpreter that draws."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dreambox.vu.instructions import (
    CONSTANT_SLOTS,
    INPUT_SLOTS,
    OUTPUTS,
    REGISTERS,
    Instruction,
    Opcode,
    VertexFormat,
)
from dreambox.vu.interpreter import BATCH, PADDING, Bindings
from dreambox.vu.program import Program, VuError
from dreambox.vu.standalone import Workspace, run_vertices
from dreambox.vu.values import Constant, constant_bytes, floats

MAX_VERTEX_BYTES = 1 << 29
Layout = Mapping[int, tuple[int, VertexFormat]]
Vectors = NDArray[np.float32]
BOOT_STRIDE = 32
BOOT_LAYOUT: Layout = {
    0: (0, VertexFormat.FLOAT4),
    1: (16, VertexFormat.FLOAT2),
    2: (24, VertexFormat.UNORM4),
    3: (28, VertexFormat.UNORM4),
}


@dataclass(frozen=True, eq=False)
class Outputs:
    """Each output is (vertices, 4) float32, the colours clamped to 0..1.

    With `trace=True`, `registers[i, vertex, r]` is register r after instruction i.
    """

    pos: Vectors
    tex: Vectors
    col: Vectors
    ocol: Vectors
    program: Program
    registers: Vectors | None = None


def run(
    program: Program | bytes,
    inputs: Mapping[int, ArrayLike] | None = None,
    constants: Mapping[int, Constant] | None = None,
    *,
    vertices: bytes | NDArray[Any] | None = None,
    layout: Layout = BOOT_LAYOUT,
    stride: int = BOOT_STRIDE,
    trace: bool = False,
) -> Outputs:
    """Run a program once for each vertex.

    `inputs` gives each slot a row of 1 to 4 numbers per vertex; a single row serves every vertex, and a slot
    that is left out reads (0, 0, 0, 1). Or give raw `vertices`, with a `stride` and a `layout` of
    `{slot: (offset, format)}`. `constants` gives each slot 4 numbers, or four slots a 4x4 matrix.
    """
    program, space = Program.of(program), Workspace()
    _bind_constants(space.bindings, constants or {})
    if vertices is None:
        data, count = _bind_inputs(space.bindings, inputs or {})
    elif inputs is None:
        data, count = _bind_vertices(space.bindings, vertices, layout, stride)
    else:
        raise VuError("give either inputs or vertices, not both")

    def outputs(words: tuple[int, ...], clamped: bool) -> Vectors:
        out = np.zeros((len(OUTPUTS), count + -count % BATCH, 4), np.float32)
        run_vertices(space, np.array(words, np.uint32), data, count, clamped, out)
        return out[:, :count]

    registers = None
    if trace:
        # Each prefix of the program, made to store four registers at a time.
        registers = np.empty((program.cycles, count, REGISTERS, 4), np.float32)
        for index, first in np.ndindex(program.cycles, REGISTERS // 4):
            prefix = [
                word for word in program.words[: index + 1] if Instruction.decode(word).opcode != Opcode.END
            ]
            stores = [Instruction(Opcode.ST, i, 4 * first + i).encode() for i in range(4)]
            registers[index, :, 4 * first : 4 * first + 4] = outputs((*prefix, *stores), False).swapaxes(0, 1)
    pos, tex, col, ocol = outputs(program.words, True)
    return Outputs(pos, tex, col, ocol, program, registers)


def _check_slots(given: Any, kind: str, count: int) -> None:
    if not isinstance(given, Mapping):
        raise VuError(f"give {kind}s as a dict by slot, such as {{0: ...}}, not as {type(given).__name__}")
    for slot in given:
        if not isinstance(slot, int | np.integer) or not 0 <= slot < count:
            raise VuError(f"there is no {kind} slot {slot!r}: they are 0 to {count - 1}")


def _bind_constants(bindings: Bindings, constants: Mapping[int, Constant]) -> None:
    _check_slots(constants, "constant", CONSTANT_SLOTS)
    memory = memoryview(bindings.constants).cast("B")
    for slot, value in constants.items():
        data = constant_bytes(value)
        if 16 * slot + len(data) > len(memory):
            raise VuError(f"a matrix takes four constant slots, so it cannot start at {slot}")
        memory[16 * slot : 16 * slot + len(data)] = data


def _padded(size: int) -> NDArray[np.uint8]:
    if size > MAX_VERTEX_BYTES:
        raise VuError(f"vu.run takes at most {MAX_VERTEX_BYTES:,} bytes of vertices, not {size:,}")
    return np.zeros(size + PADDING, np.uint8)


def _bind_inputs(bindings: Bindings, inputs: Mapping[int, ArrayLike]) -> tuple[NDArray[np.uint8], int]:
    _check_slots(inputs, "input", INPUT_SLOTS)
    arrays = {slot: np.atleast_2d(floats(rows, f"input {slot}")) for slot, rows in inputs.items()}
    for slot, array in arrays.items():
        if array.ndim != 2 or not 1 <= array.shape[1] <= 4:
            raise VuError(
                f"input {slot} needs a row of 1 to 4 numbers for each vertex, not shape {array.shape}"
            )
    counts = {len(array) for array in arrays.values()} - {1}
    if len(counts) > 1:
        lengths = ", ".join(f"input {slot} has {len(array)}" for slot, array in arrays.items())
        raise VuError(f"the inputs differ in their number of vertices: {lengths}")
    count = counts.pop() if counts else 1
    bindings.stride = 4 * sum(array.shape[1] for array in arrays.values())
    data, offset = _padded(count * bindings.stride), 0
    for slot in range(INPUT_SLOTS):
        bindings.offsets[slot] = MAX_VERTEX_BYTES  # past the end, where all is zero
    for slot, array in arrays.items():
        size = 4 * array.shape[1]
        # As one item a row, which NumPy copies several times faster than its numbers.
        column = np.ndarray((count,), f"V{size}", data, offset, (bindings.stride,))
        column[:] = np.ascontiguousarray(array).view(column.dtype)[:, 0]
        bindings.offsets[slot], bindings.formats[slot] = offset, array.shape[1] - 1
        offset += size
    return data, count


def _bind_vertices(
    bindings: Bindings, vertices: bytes | NDArray[Any], layout: Layout, stride: int
) -> tuple[NDArray[np.uint8], int]:
    _check_slots(layout, "input", INPUT_SLOTS)
    if not isinstance(vertices, bytes | bytearray | memoryview | np.ndarray):
        raise VuError(f"vertices are bytes or a NumPy array, not {type(vertices).__name__}; try inputs=")
    if not isinstance(stride, int | np.integer) or not 1 <= stride <= MAX_VERTEX_BYTES:
        raise VuError(f"the stride is a number of bytes from 1 to {MAX_VERTEX_BYTES:,}, not {stride!r}")
    bindings.stride = stride
    for slot, place in layout.items():
        match place:
            case (int() | np.integer() as offset, int() as kind) if offset >= 0 and kind in set(VertexFormat):
                bindings.offsets[slot], bindings.formats[slot] = min(int(offset), MAX_VERTEX_BYTES), kind
            case _:
                raise VuError(f"the layout of slot {slot} must be (byte offset, VertexFormat), not {place!r}")
    raw = np.frombuffer(vertices.tobytes() if isinstance(vertices, np.ndarray) else vertices, np.uint8)
    data = _padded(len(raw))
    data[: len(raw)] = raw
    return data, len(raw) // stride
