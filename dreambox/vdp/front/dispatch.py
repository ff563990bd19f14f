"""The front end: checks each call, and either changes a setting or appends to the stream.

Every call of either kind of cart is one `Command` to `execute`, so each rule is written once, and a
WebAssembly cart draws without entering Python. Whatever passes here can be drawn, so nothing behind it checks
or fails. A setting only marks its copy in the arena as out of date: the next draw makes a new one.
"""

from dreambox.jit import (
    Span,
    address_of,
    call_native,
    copy,
    entry,
    f32,
    i32,
    jobs,
    kernel,
    reinterpret,
    span_at,
    stage,
    u8,
    u32,
)
from dreambox.jit.jobs import Queue, Thread
from dreambox.vdp.constants import (
    TEXTURE_UNITS,
    Combiner,
    Compare,
    Equation,
    Factor,
    Filter,
    TextureFormat,
    Topology,
    Winding,
    Wrap,
)
from dreambox.vdp.front import image_calls, python_calls
from dreambox.vdp.front.commands import Call, Command, Fault
from dreambox.vdp.front.draws import submit, submit_wide
from dreambox.vdp.front.registers import Registers, record_fault
from dreambox.vdp.front.stream import close_pass, drain, open_account, start_all, start_jobs, swap_arenas
from dreambox.vdp.memory.surface import COLOR, DEPTH
from dreambox.vdp.passes import MAX_SCREENS, OVERWORKED
from dreambox.vdp.pixels.transfers import Transfer, band_count
from dreambox.vdp.state import image_at
from dreambox.vu.instructions import CONSTANT_SLOTS, INPUT_SLOTS, MAX_WORDS, VertexFormat
from dreambox.vu.planner import make_plan


@kernel
def is_compare(value: int) -> bool:
    return Compare.NEVER <= value <= Compare.ALWAYS


@kernel
def is_factor(value: int) -> bool:
    return Factor.ZERO <= value <= Factor.ONE or Factor.SRC_COLOR <= value <= Factor.ONE_MINUS_DST_COLOR


@kernel
def image_of_handle(registers: Registers, handle: int) -> int:
    return registers.handles[handle] if 0 <= handle < registers.handles_seen else 0


@kernel
def set_unit(registers: Registers, call: int, args: Span[i32]) -> int:
    if not 0 <= args[0] < TEXTURE_UNITS:
        return record_fault(registers, Fault.UNIT, args[0])
    unit = registers.settings.pixel.units[args[0]]
    if call == Call.BIND_TEXTURE:
        if not -1 <= args[1] < registers.handles_seen:
            return record_fault(registers, Fault.HANDLE, args[1])
        unit.image = image_of_handle(registers, args[1])
        return Fault.NONE
    if not Filter.NEAREST <= args[1] <= Filter.LINEAR:
        return record_fault(registers, Fault.FILTER, args[1])
    for i in range(2, 4):
        if args[i] not in (Wrap.CLAMP, Wrap.REPEAT, Wrap.MIRROR):
            return record_fault(registers, Fault.WRAP, args[i])
    unit.filter, unit.wraps[0], unit.wraps[1] = args[1], args[2], args[3]
    return Fault.NONE


@kernel
def set_pixel_state(registers: Registers, call: int, args: Span[i32]) -> int:
    state, registers.copies.pixel = registers.settings.pixel, 0
    if call == Call.DEPTH_WRITE:
        state.depth_write = args[0] != 0
    elif call == Call.DEPTH_FUNC:
        if not is_compare(args[0]):
            return record_fault(registers, Fault.COMPARE, args[0])
        state.depth_func = args[0]
    elif call == Call.BLEND_EQUATION:
        if args[0] not in (Equation.ADD, Equation.SUBTRACT, Equation.REVERSE_SUBTRACT):
            return record_fault(registers, Fault.EQUATION, args[0])
        state.equation = args[0]
    elif call == Call.BLEND_FUNC:
        for i in range(2):
            if not is_factor(args[i]):
                return record_fault(registers, Fault.FACTOR, args[i])
        state.source_factor, state.destination_factor = args[0], args[1]
    elif call == Call.SET_TEX_COMBINE:
        for i in range(2):
            if not Combiner.NONE <= args[i] <= Combiner.DOT3:
                return record_fault(registers, Fault.COMBINER, args[i])
        state.texture_op, state.vertex_op, state.texture_first = args[0], args[1], args[2] != 0
    else:
        return set_unit(registers, call, args)
    return Fault.NONE


@stage
def set_target(registers: Registers, image: int) -> None:
    if image != registers.settings.target:
        close_pass(registers.stream)
        registers.settings.target, registers.copies.vertex = image, 0


@kernel
def load_program(registers: Registers, words: Span[u32]) -> None:
    """Carts often send the program that is loaded already, which then keeps its plan."""
    settings = registers.settings
    difference = settings.word_count ^ len(words)
    for i in range(len(words)):
        difference |= settings.words[i] ^ words[i]
    if difference:
        settings.word_count, registers.copies.plan = len(words), 0
        copy(settings.words, words)
        make_plan(settings.plan, words)


@kernel
def set_vu_state(registers: Registers, call: int, args: Span[i32], data: Span[u8]) -> int:
    bindings = registers.settings.vertex.bindings
    if call == Call.SET_VU_CDATA:
        if not 0 <= args[0] <= CONSTANT_SLOTS - len(data) // 16:
            return record_fault(
                registers, Fault.CONSTANT_SLOT, args[0] if args[0] < 0 else max(args[0], CONSTANT_SLOTS)
            )
        copy(bindings.constants[4 * args[0] :], reinterpret(data[: len(data) & -16], f32))
    elif call == Call.SET_VU_LAYOUT:
        if not 0 <= args[0] < INPUT_SLOTS:
            return record_fault(registers, Fault.INPUT_SLOT, args[0])
        if not VertexFormat.FLOAT1 <= args[2] <= VertexFormat.SNORM4:
            return record_fault(registers, Fault.VERTEX_FORMAT, args[2])
        if args[1] < 0:
            return record_fault(registers, Fault.OFFSET, args[1])
        bindings.offsets[args[0]], bindings.formats[args[0]] = args[1], args[2]
    elif call == Call.SET_VU_STRIDE:
        if args[0] < 1:
            return record_fault(registers, Fault.STRIDE, args[0])
        bindings.stride = args[0]
    else:
        if len(data) // 4 > MAX_WORDS:
            return record_fault(registers, Fault.PROGRAM_SIZE, len(data))
        load_program(registers, reinterpret(data, u32))
    return Fault.NONE


@kernel
def set_vertex_state(registers: Registers, call: int, args: Span[i32], data: Span[u8]) -> int:
    state, registers.copies.vertex = registers.settings.vertex, 0
    if call == Call.SET_WINDING:
        if not Winding.CW <= args[0] <= Winding.CCW:
            return record_fault(registers, Fault.WINDING, args[0])
        state.winding = args[0]
    elif call == Call.SET_CULLING:
        state.culling = args[0] != 0
    elif call == Call.VIEWPORT:
        if args[2] < 0 or args[3] < 0:
            return Fault.RECT
        copy(state.viewport, args[:4])
    else:
        return set_vu_state(registers, call, args, data)
    return Fault.NONE


@kernel
def use_texture(registers: Registers, call: int, args: Span[i32], data: Span[u8]) -> int:
    address = (
        registers.screen
        if call == Call.SET_RENDER_TARGET and args[0] == -1
        else image_of_handle(registers, args[0])
    )
    if not address:
        return record_fault(registers, Fault.HANDLE, args[0])
    image = image_at(address)
    if call == Call.SET_RENDER_TARGET:
        if not len(image.surface.tiles):
            return record_fault(registers, Fault.NOT_A_TARGET, args[0])
        set_target(registers, address)
        return Fault.NONE
    if call == Call.COPY_FB_TO_TEXTURE:
        if image.format != TextureFormat.RGBA8888:
            return record_fault(registers, Fault.NOT_RGBA8888, args[0])
        return image_calls.copy_target(registers, image, args[1:5], args[5:9])
    planar = call == Call.SET_TEXTURE_DATA_YUV
    if planar != (image.format == TextureFormat.YUV420):
        return record_fault(registers, Fault.NOT_YUV if planar else Fault.IS_YUV, args[0])
    if planar:
        return image_calls.upload(registers, image, 0, args[:0], data)
    return image_calls.upload(registers, image, args[1], args[3 : 7 if args[2] else 3], data)


@kernel
def work_limit_fault(registers: Registers) -> int:
    halted = registers.stream.meter.halted.value == OVERWORKED
    return record_fault(registers, Fault.OVERWORKED, MAX_SCREENS) if halted else Fault.NONE


@kernel
def dispatch(registers: Registers, call: int, args: Span[i32], data: Span[u8]) -> int:
    if call <= Call.SET_TEX_COMBINE:
        return set_pixel_state(registers, call, args)
    if call <= Call.UPLOAD_VU_PROGRAM:
        return set_vertex_state(registers, call, args, data)
    if registers.stream.meter.halted.value:
        return work_limit_fault(registers)
    if call <= Call.DRAW_GEOMETRY:
        if not Topology.LINES <= args[0] <= Topology.TRIANGLE_STRIP:
            return record_fault(registers, Fault.TOPOLOGY, args[0])
        return (
            submit(registers, args[0], data)
            if call == Call.SUBMIT_VU
            else submit_wide(registers, args[0], data)
        )
    if call <= Call.COPY_FB_TO_TEXTURE:
        return use_texture(registers, call, args, data)
    if call == Call.SUBMIT_DEPTH_QUERY:
        if not is_compare(args[1]):
            return record_fault(registers, Fault.COMPARE, args[1])
        return image_calls.query_depths(registers, args[0], args[1], args[2:6])
    if call == Call.CLEAR_COLOR:
        image_calls.clear(registers, COLOR, args[0])
    else:
        image_calls.clear(registers, DEPTH, image_calls.clamped_depth(args[0]))
    return Fault.NONE


@entry
def execute(registers: Registers, command: Command, data: int) -> int:
    """Returns a Fault. `data` is the address of `command.size` bytes."""
    fault = dispatch(registers, command.call, command.arguments, span_at(u8, data, command.size))
    if registers.listener and not fault and not registers.stream.meter.halted.value:
        uploaded = Call.SET_TEXTURE_DATA <= command.call <= Call.SET_TEXTURE_DATA_YUV
        call_native(
            registers.listener, address_of(command), data, registers.culprit if uploaded else command.size
        )
    return fault


@entry
def call_from_python(owner: int, arguments: int, count: int) -> int:
    return python_calls.answer(owner, arguments, count)


@entry
def end_frame(registers: Registers) -> int:
    """The frame goes on being drawn; this waits only for the one before. Returns a Fault."""
    settings = registers.settings
    for number in range(TEXTURE_UNITS):
        unit = settings.pixel.units[number]
        if unit.image and image_at(unit.image).released:
            unit.image = 0
    if image_at(settings.target).released:
        set_target(registers, registers.screen)
    swap_arenas(registers.stream)
    open_account(registers.stream)
    registers.last_counts = registers.counts
    registers.counts.draws = registers.counts.triangles = registers.counts.vu_cycles = 0
    return work_limit_fault(registers)


@entry
def finish(registers: Registers, image: int) -> int:
    """Waits for every job. With an image, its texels then show its surface. Returns a Fault."""
    if image:
        image_calls.update_texels(registers.stream, image_at(image))
    drain(registers.stream)
    return work_limit_fault(registers)


@entry
def transfer_now(registers: Registers, function: int, job: Transfer, height: int) -> None:
    """One of the console's own transfers, after all that was submitted. The cart is not billed."""
    stream = registers.stream
    image_calls.update_surface(stream, image_at(job.target))
    start_all(stream)
    start_jobs(stream, function, address_of(job), band_count(height))
    drain(stream)


@entry
def defer(registers: Registers, on: int) -> None:
    start_all(registers.stream)
    registers.stream.deferring = on


@entry
def serve(queue: Queue, thread: Thread) -> None:
    jobs.work(queue, thread)
