"""Runs a plan on a batch of 48 vertices: the three corners of sixteen triangles.

Games change programs from one draw to the next, and compiling one would take many frames, so they are
interpreted. A step works on one component of all 48 vertices, which spreads the cost of choosing its opcode
thinly, and needs no shuffle between lanes. Drawing and `vu.run` both come here.
"""

from typing import Annotated

from dreambox.jit import Span, Struct, f32, fill, i32, kernel, reinterpret, stage, u8
from dreambox.jit.lanes import (
    LANES,
    Floats,
    Ints,
    bit_cast,
    gather,
    lowest_bit,
    maximum,
    minimum,
    select,
    sqrt,
)
from dreambox.vu import functions
from dreambox.vu.instructions import CONSTANT_SLOTS, INPUT_SLOTS, Opcode, VertexFormat
from dreambox.vu.planner import FIRST_CONSTANT_ROW, FIRST_INPUT_ROW, ROWS, ZERO_ROW, Plan, Step

PARTS = 3
BATCH = PARTS * LANES
PADDING = 4 * LANES  # zero bytes that must follow vertex data


class Row(Struct):
    parts: Annotated[Span[Floats], PARTS]


class Batch(Struct):
    rows: Annotated[Span[Row], ROWS]
    starts: Annotated[Span[Ints], PARTS]  # of each vertex, in bytes; the caller sets them
    addresses: Annotated[Span[Ints], PARTS]


class Bindings(Struct):
    """What a program reads besides its vertices, and how it finds those."""

    constants: Annotated[Span[f32], 4 * CONSTANT_SLOTS]
    offsets: Annotated[Span[i32], INPUT_SLOTS]
    formats: Annotated[Span[i32], INPUT_SLOTS]
    stride: i32


@kernel
def load_constants(batch: Batch, plan: Plan, bindings: Bindings) -> None:
    fill(batch.rows[ZERO_ROW : ZERO_ROW + 1], 0)
    slots = plan.used_constants
    while slots:
        first = 4 * lowest_bit(slots)
        slots &= slots - 1
        for i in range(first, first + 4):
            parts = batch.rows[FIRST_CONSTANT_ROW + i].parts
            parts[0] = parts[1] = parts[2] = Floats(bindings.constants[i])


@kernel
def fetch(data: Span[u8], addresses: Span[i32], kind: int) -> tuple[Floats, Floats, Floats, Floats]:
    zero, one = Floats(0), Floats(1)
    if kind in (VertexFormat.FLOAT3, VertexFormat.FLOAT4):
        x, y, z, w = gather(Floats, 4, data, addresses)
        return x, y, z, w if kind == VertexFormat.FLOAT4 else one
    x, y = gather(Floats, 2, data, addresses)
    if kind <= VertexFormat.FLOAT2:
        return x, y if kind == VertexFormat.FLOAT2 else zero, zero, one
    word = bit_cast(Ints, x)
    if kind == VertexFormat.UNORM4:
        return unorm(word), unorm(word >> 8), unorm(word >> 16), unorm(word >> 24)
    return snorm(word << 24), snorm(word << 16), snorm(word << 8), snorm(word)


@kernel
def unorm(low_byte: Ints) -> Floats:
    """For every byte this rounds as dividing by 255 would, which one multiplication does not."""
    return Floats(low_byte & 255) * 3 * (1 / 765)


@kernel
def snorm(high_byte: Ints) -> Floats:
    return maximum(Floats(high_byte >> 24) / 127, -1.0)


@kernel
def load_inputs(batch: Batch, plan: Plan, bindings: Bindings, data: Span[u8]) -> None:
    size = len(data) - PADDING
    slots = plan.used_inputs
    while slots:
        slot = lowest_bit(slots)
        slots &= slots - 1
        offset, kind = min(bindings.offsets[slot], size), bindings.formats[slot]
        for part in range(PARTS):
            batch.addresses[part] = minimum(batch.starts[part] + offset, size)
        rows = batch.rows[FIRST_INPUT_ROW + 4 * slot :]
        for part in range(PARTS):
            x, y, z, w = fetch(data, reinterpret(batch.addresses[part:], i32), kind)
            rows[0].parts[part], rows[1].parts[part], rows[2].parts[part], rows[3].parts[part] = x, y, z, w


@kernel
def evaluate(opcode: int, d: Floats, s: Floats) -> Floats:
    if opcode == Opcode.SUB:
        return d - s
    if opcode == Opcode.DIV:
        return d / s
    if opcode == Opcode.ABS:
        return abs(s)
    if opcode == Opcode.SIGN:
        return functions.sign(s)
    if opcode == Opcode.SQRT:
        return sqrt(s)
    if opcode == Opcode.POW:
        return functions.power(d, s)
    if opcode == Opcode.EXP:
        return functions.exp(s)
    if opcode == Opcode.LOG:
        return functions.split_log(s)[0]
    if opcode == Opcode.MIN:
        return select(d != d, d, minimum(d, s))
    if opcode == Opcode.MAX:
        return select(d != d, d, maximum(d, s))
    if opcode in (Opcode.SIN, Opcode.COS):
        return functions.sin(s, opcode - Opcode.SIN)
    if opcode == Opcode.TAN:
        return functions.tan(s)
    if opcode == Opcode.ASIN:
        d, s = s, functions.other_side(s)
    elif opcode == Opcode.ACOS:
        d = functions.other_side(s)
    elif opcode == Opcode.ATAN:
        s = Floats(1)
    return functions.atan2(d, s)


@kernel
def product(rows: Span[Row], left: int, right: int, part: int) -> Floats:
    return rows[left].parts[part] * rows[right].parts[part]


@kernel
def run_step(rows: Span[Row], step: Step) -> None:
    # The commonest steps have loops of their own, free of the choice of opcode.
    opcode, result = step.opcode, rows[step.result].parts
    d, s = rows[step.left[0]].parts, rows[step.right[0]].parts
    if opcode == Opcode.DOT:
        d1, d2, d3 = step.left[1], step.left[2], step.left[3]
        s1, s2, s3 = step.right[1], step.right[2], step.right[3]
        for part in range(PARTS):
            total = d[part] * s[part] + product(rows, d1, s1, part)
            result[part] = total + product(rows, d2, s2, part) + product(rows, d3, s3, part)
    elif opcode == Opcode.MUL:
        for part in range(PARTS):
            result[part] = d[part] * s[part]
    elif opcode == Opcode.ADD:
        for part in range(PARTS):
            result[part] = d[part] + s[part]
    else:
        for part in range(PARTS):
            result[part] = evaluate(opcode, d[part], s[part])


@stage
def run_batch(batch: Batch, plan: Plan, bindings: Bindings, data: Span[u8]) -> None:
    """After `load_constants`. The results are in the rows that `plan.outputs` names, not yet clamped."""
    load_inputs(batch, plan, bindings, data)
    for index in range(plan.step_count):
        run_step(batch.rows, plan.steps[index])
