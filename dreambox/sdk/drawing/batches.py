"""Sends a batch to the VDP's front end, by the same commands as any cart, or keeps it for later."""

import ctypes

from dreambox.jit import Span, address_of, call_native, copy, kernel, reinterpret, stage, u8
from dreambox.sdk.drawing.records import UNSET, Batch, Workbench
from dreambox.sdk.paint import Blend
from dreambox.vdp.constants import TEXTURE_UNITS, Equation
from dreambox.vdp.front.commands import Call
from dreambox.vu.instructions import INPUT_SLOTS

BATCH_SIZE = ctypes.sizeof(Batch)
SOURCE_FACTORS, DESTINATION_FACTORS, WRITES_DEPTH = zip(*(map(int, b.value) for b in Blend), strict=True)


@stage
def call_with(bench: Workbench, call: int, a: int, b: int, c: int, d: int, data: Span[u8]) -> None:
    command, arguments = bench.command, bench.command.arguments
    command.size, command.call = len(data), call
    arguments[0], arguments[1], arguments[2], arguments[3] = a, b, c, d
    if not bench.fault:
        bench.fault = call_native(bench.execute, bench.registers, address_of(command), address_of(data))


@kernel
def tell(bench: Workbench, call: int, a: int, b: int, c: int, d: int) -> None:
    call_with(bench, call, a, b, c, d, bench.room[:0])


@stage
def send_settings(bench: Workbench, batch: Batch) -> None:
    tell(bench, Call.DEPTH_FUNC, batch.depth_func, 0, 0, 0)
    tell(bench, Call.DEPTH_WRITE, WRITES_DEPTH[batch.blend], 0, 0, 0)
    tell(bench, Call.BLEND_EQUATION, Equation.ADD, 0, 0, 0)
    tell(bench, Call.BLEND_FUNC, SOURCE_FACTORS[batch.blend], DESTINATION_FACTORS[batch.blend], 0, 0)
    tell(bench, Call.SET_TEX_COMBINE, batch.combine[0], batch.combine[1], 0, 0)
    for number in range(TEXTURE_UNITS):
        unit = batch.units[number]
        tell(bench, Call.BIND_TEXTURE, number, unit.handle, 0, 0)
        if unit.handle != UNSET:
            tell(bench, Call.SET_SAMPLE_PARAMS, number, unit.filter, unit.wrap_u, unit.wrap_v)
    tell(bench, Call.SET_WINDING, batch.winding, 0, 0, 0)
    tell(bench, Call.SET_CULLING, batch.culling, 0, 0, 0)
    words = reinterpret(batch.code.words, u8)[: batch.code.size]
    call_with(bench, Call.UPLOAD_VU_PROGRAM, 0, 0, 0, 0, words)
    for slot in range(INPUT_SLOTS):
        if batch.formats[slot] != UNSET:
            tell(bench, Call.SET_VU_LAYOUT, slot, batch.offsets[slot], batch.formats[slot], 0)
    tell(bench, Call.SET_VU_STRIDE, batch.stride, 0, 0, 0)


@stage
def send_vertices(bench: Workbench, batch: Batch, data: Span[u8]) -> None:
    call_with(bench, Call.SET_VU_CDATA, 0, 0, 0, 0, reinterpret(batch.constants, u8))
    if batch.twice:
        tell(bench, Call.DEPTH_WRITE, 0, 0, 0, 0)
        call_with(bench, Call.SUBMIT_VU, batch.topology, 0, 0, 0, data)
        tell(bench, Call.DEPTH_WRITE, 1, 0, 0, 0)
    call_with(bench, Call.SUBMIT_VU, batch.topology, 0, 0, 0, data)


@kernel
def hold(bench: Workbench, data: Span[u8], distance: float) -> None:
    """Put the bench's batch on the tape, which must have room."""
    held, start = bench.held[bench.held_count], bench.tape_used
    held.start, held.distance, bench.batch.size = start, distance, len(data)
    reinterpret(bench.tape[start:], Batch)[0] = bench.batch
    copy(bench.tape[start + BATCH_SIZE :], data)
    bench.tape_used += BATCH_SIZE + len(data)
    bench.held_count += 1
