"""The front end's draws: copy the vertices and the settings, and cut them into chunks.

A cart may reuse its memory as soon as a call returns, so a draw copies its vertices. It does no more than
that, since the cart's thread is the one part of the pipeline that cannot be shared out.

Draws that differ only in pixel state join one run, so that thousands of small ones still fill the lanes.
"""

import ctypes

from dreambox.jit import (
    Span,
    Struct,
    address_of,
    copy,
    fill,
    i32,
    kernel,
    reinterpret,
    scratch,
    span_at,
    stage,
    u8,
)
from dreambox.jit.lanes import LANES, Floats, Ints, clamp, load, lowest_bit, store
from dreambox.vdp.constants import (
    PACKED_SIZE,
    TEXTURE_UNITS,
    WIDE_SIZE,
    Combiner,
    Compare,
    Equation,
    Factor,
    Topology,
)
from dreambox.vdp.front.commands import Fault
from dreambox.vdp.front.image_calls import update_surface, update_texels
from dreambox.vdp.front.registers import Registers, record_fault
from dreambox.vdp.front.stream import MAX_DATA, Stream, arena_of, make_room, open_chunk, take_bytes, take_data
from dreambox.vdp.geometry.setup import aim_at
from dreambox.vdp.memory.surface import COLOR, DEPTH
from dreambox.vdp.passes import CHUNK_PRIMITIVES, Chunk, Pass, Run
from dreambox.vdp.state import (
    PIXEL_STATE_SIZE,
    VERTEX_STATE_SIZE,
    PixelState,
    image_at,
    set_depth_test,
)
from dreambox.vu.instructions import VertexFormat
from dreambox.vu.interpreter import PADDING
from dreambox.vu.planner import Plan, Step

RUN_SIZE, STEP_SIZE, PLAN_HEAD_SIZE = ctypes.sizeof(Run), ctypes.sizeof(Step), Plan.steps.offset


@kernel
def copy_to_arena(stream: Stream, original: Struct, size: int) -> int:
    kept = take_bytes(stream, size)
    copy(kept, span_at(u8, address_of(original), size))
    return address_of(kept)


@kernel
def keep_pixel_state(registers: Registers) -> None:
    registers.copies.pixel = copy_to_arena(registers.stream, registers.settings.pixel, PIXEL_STATE_SIZE)
    state = span_at(PixelState, registers.copies.pixel, 1)[0]
    set_depth_test(state.depth_test, state.depth_func)
    state.uses_depth = state.depth_write or state.depth_func != Compare.ALWAYS
    replaces = state.source_factor == Factor.ONE and state.destination_factor == Factor.ZERO
    state.opaque = replaces and state.equation != Equation.REVERSE_SUBTRACT
    if state.texture_op == Combiner.NONE:  # the same as multiplying by white, which costs nothing
        state.texture_op, state.units[1].image = Combiner.MUL, 0
    for number in range(TEXTURE_UNITS):
        unit = state.units[number]
        if unit.image:
            unit.last_level = max(lowest_bit(~image_at(unit.image).uploaded) - 1, 0)


@kernel
def vertex_extent(registers: Registers) -> int:
    """How many bytes of a vertex the program reads. That may be more than the stride."""
    bindings, slots, extent = registers.settings.vertex.bindings, registers.settings.plan.used_inputs, 0
    while slots:
        slot = lowest_bit(slots)
        slots &= slots - 1
        size = 4 * (bindings.formats[slot] + 1 if bindings.formats[slot] <= VertexFormat.FLOAT4 else 1)
        extent = max(extent, bindings.offsets[slot] + size)
    return extent


@kernel
def keep_settings(registers: Registers) -> None:
    stream, settings, copies = registers.stream, registers.settings, registers.copies
    if copies.turn != stream.turn:
        copies.turn, copies.pixel, copies.vertex, copies.plan = stream.turn, 0, 0, 0
    if not copies.pixel:
        keep_pixel_state(registers)
    if not copies.vertex:
        copies.vertex = copy_to_arena(stream, settings.vertex, VERTEX_STATE_SIZE)
    if not copies.plan:
        copies.plan = copy_to_arena(
            stream, settings.plan, PLAN_HEAD_SIZE + STEP_SIZE * settings.plan.step_count
        )
    for number in range(TEXTURE_UNITS):
        if settings.pixel.units[number].image:
            image_at(settings.pixel.units[number].image).last_sampled = stream.pass_number


@kernel
def vertices_before(topology: int, primitives: int) -> int:
    if topology == Topology.TRIANGLES:
        return 3 * primitives
    return primitives >> 1 if topology == Topology.LINE_STRIP else primitives


@kernel
def append_run(registers: Registers, chunk: Chunk, topology: int, count: int, data: Span[u8]) -> None:
    stream, copies = registers.stream, registers.copies
    last = span_at(Run, stream.last_run, 1)[0]
    joinable = topology & 1 == 0 and copies.vertex_extent <= registers.settings.vertex.bindings.stride
    if (
        joinable
        and stream.last_run
        and (last.topology, last.plan, last.state) == (topology, copies.plan, copies.vertex)
        and address_of(last.data) + len(last.data) == address_of(arena_of(stream).data) + stream.data_used
    ):
        start = stream.data_used - len(last.data)
        stream.data_used += len(data)
        run = last
        run.data = arena_of(stream).data[start : stream.data_used]
        run.count += count
    else:
        run = reinterpret(take_bytes(stream, RUN_SIZE), Run)[0]
        run.following, run.plan, run.state, run.topology, run.count = (
            0,
            copies.plan,
            copies.vertex,
            topology,
            count,
        )
        run.data, run.extent = take_data(stream, len(data) + PADDING), copies.vertex_extent
        if stream.last_run:
            last.following = address_of(run)
        else:
            chunk.first_run = address_of(run)
        stream.last_run = address_of(run)
    end = len(run.data) - PADDING
    copy(run.data[end - len(data) :], data)
    fill(run.data[end : end + PADDING], 0)
    for first in range(0, count, LANES):
        store(chunk.keys, chunk.count + first, Ints(copies.pixel - address_of(arena_of(stream).records)))
    chunk.count += count


@kernel
def prepare_images(registers: Registers) -> None:
    settings, target = registers.settings, image_at(registers.settings.target)
    for number in range(TEXTURE_UNITS):
        image = settings.pixel.units[number].image
        if image and image_at(image).surface_is_newer | image_at(image).undecoded:
            update_texels(registers.stream, image_at(image))
    if target.texels_are_newer:
        update_surface(registers.stream, target)
    target.surface_is_newer = 1
    target.changes[COLOR] += 1
    target.changes[DEPTH] += settings.pixel.depth_write
    if not registers.copies.vertex:
        registers.copies.vertex_extent = vertex_extent(registers)
        aim_at(settings.vertex, target.surface)


@stage
def submit(registers: Registers, topology: int, data: Span[u8]) -> int:
    stream, settings, counts = registers.stream, registers.settings, registers.counts
    stride, strip = settings.vertex.bindings.stride, topology & 1
    vertices = len(data) // stride
    if topology <= Topology.LINE_STRIP:
        total, shared = 2 * (vertices - 1 if strip else vertices >> 1), strip
    else:
        total, shared = vertices - 2 if strip else vertices // 3, 2 * strip
        counts.triangles += max(total, 0)
    counts.draws += 1
    counts.vu_cycles += vertices * settings.plan.cycles
    if total <= 0 or not settings.vertex.viewport[2] or not settings.vertex.viewport[3]:
        return Fault.NONE
    prepare_images(registers)
    done = 0
    while done < total and not stream.meter.halted.value:
        used = span_at(Chunk, stream.open_chunk, 1)[0].count if stream.open_chunk else CHUNK_PRIMITIVES
        full = used > CHUNK_PRIMITIVES - 2
        # An even count keeps a line's halves together, and a strip's winding.
        count = min(total - done, CHUNK_PRIMITIVES if full else CHUNK_PRIMITIVES - used & ~1)
        start = vertices_before(topology, done) * stride
        size = (vertices_before(topology, count) + shared) * stride + max(
            registers.copies.vertex_extent - stride, 0
        )
        size = min(size, len(data) - start)
        if size > MAX_DATA:
            return record_fault(registers, Fault.DRAW_SIZE, MAX_DATA)
        make_room(stream, size)
        if full or not stream.open_chunk:
            open_chunk(stream, settings.target)
        span_at(Pass, stream.open_pass, 1)[0].writes_depth |= settings.pixel.depth_write
        keep_settings(registers)
        append_run(
            registers, span_at(Chunk, stream.open_chunk, 1)[0], topology, count, data[start : start + size]
        )
        stream.unbilled += count * (1 + (settings.plan.step_count >> 3)) + (size >> 8)
        done += count
    return Fault.NONE


@stage
def submit_wide(registers: Registers, topology: int, data: Span[u8]) -> int:
    count = len(data) // WIDE_SIZE
    if count * PACKED_SIZE > len(registers.packed):
        return record_fault(registers, Fault.DRAW_SIZE, len(registers.packed))
    channels = scratch(i32, 16)
    for index in range(count):
        wide, packed = data[index * WIDE_SIZE :], registers.packed[index * PACKED_SIZE :]
        store(channels, 0, Ints(clamp(load(Floats, wide, 0), 0.0, 1.0) * 255))
        copy(packed, wide[:16])
        copy(packed[16:], wide[48:56])
        for i in range(8):
            packed[24 + i] = channels[4 + i]
    return submit(registers, topology, registers.packed[: count * PACKED_SIZE])
