"""The native imports, but for the VDP's. They are one module so that they compile as one.

Only the calls that programs make hundreds of times a frame are here: the matrix register, small reads of a
file, which come from a buffer that Python fills, and voice events, which go straight into the mixer's queue.
"""

from dreambox.audio.mixer import Mixer, queue_event, seconds_mixed
from dreambox.audio.voices import VOICE_COUNT
from dreambox.carts.wasm.native.calls import (
    DONE,
    CallContext,
    TaggedValue,
    Value,
    ask_python,
    bytes_at,
    double,
    holds,
    pointer,
    single,
)
from dreambox.carts.wasm.native.open_files import HANDLES, OpenFile, OpenFiles
from dreambox.devices.matrix import NAN_BITS, component
from dreambox.jit import (
    Span,
    address_of,
    call_native,
    copy,
    entry,
    f32,
    f64,
    fill,
    i64,
    kernel,
    reinterpret,
    scratch,
    span_at,
    u32,
)

VECTOR, MATRIX = 16, 64  # bytes


@entry
def in_python(call: CallContext, caller: int, values: Span[Value]) -> int:
    return ask_python(call, values)


@entry
def list_functions(get: int, context: int, table: int, addresses: Span[i64]) -> None:
    """Not an import, but the loop that reads a table for a saved state. `get` is `wasmtime_table_get`."""
    value = scratch(TaggedValue, 1)[0]
    for index in range(len(addresses)):
        call_native(get, context, table, index, address_of(value))
        addresses[index] = value.function if value.store else 0


@kernel
def floats_at(call: CallContext, address: int, size: int) -> Span[float]:
    return reinterpret(bytes_at(call, address, size), f32)


@kernel
def register(call: CallContext) -> Span[float]:
    return span_at(f32, call.state, 16)


@kernel
def multiply(vector: Span[float], matrix: Span[float], result: Span[float]) -> None:
    before = vector[0], vector[1], vector[2], vector[3]  # `result` may overlap it
    for i in range(4):
        value = component(before, matrix, i)
        result[i] = value
        if value != value:  # stored as an integer, since LLVM takes one NaN to be as good as another
            reinterpret(result, u32)[i] = NAN_BITS


@entry
def load_matrix(call: CallContext, caller: int, values: Span[Value]) -> int:
    if not holds(call, pointer(values, 0), MATRIX):
        return ask_python(call, values)
    copy(register(call), floats_at(call, pointer(values, 0), MATRIX))
    return DONE


@entry
def store_matrix(call: CallContext, caller: int, values: Span[Value]) -> int:
    if not holds(call, pointer(values, 0), MATRIX):
        return ask_python(call, values)
    copy(floats_at(call, pointer(values, 0), MATRIX), register(call))
    return DONE


@entry
def multiply_matrix(call: CallContext, caller: int, values: Span[Value]) -> int:
    if not holds(call, pointer(values, 0), MATRIX):
        return ask_python(call, values)
    matrix = scratch(f32, 16)
    copy(matrix, floats_at(call, pointer(values, 0), MATRIX))
    for start in range(0, 16, 4):
        multiply(register(call)[start:], matrix, register(call)[start:])
    return DONE


@entry
def transform_vectors(call: CallContext, caller: int, values: Span[Value]) -> int:
    source, target, count, stride = pointer(values, 0), pointer(values, 1), values[2].i32, values[3].i32
    stride = stride if stride else VECTOR
    size = (count - 1) * stride + VECTOR
    if count < 1 or (count > 1 and stride < 0) or not holds(call, max(source, target), size):
        return ask_python(call, values)
    matrix = scratch(f32, 16)
    copy(matrix, register(call))
    for i in range(count):
        offset = i * stride
        multiply(floats_at(call, source + offset, VECTOR), matrix, floats_at(call, target + offset, VECTOR))
    return DONE


@kernel
def file_of(call: CallContext, handle: int) -> OpenFile:
    """One that is not open, if the call needs Python."""
    table = span_at(OpenFiles, call.state, 1)[0]
    return table.files[handle if 0 < handle <= HANDLES and holds(call, table.errno, 4) else 0]


@kernel
def succeed(call: CallContext, values: Span[Value], result: int) -> int:
    fill(bytes_at(call, span_at(OpenFiles, call.state, 1)[0].errno, 4), 0)
    values[0].i32 = result
    return DONE


@entry
def read_file(call: CallContext, caller: int, values: Span[Value]) -> int:
    file, target, length = file_of(call, values[0].i32), pointer(values, 1), pointer(values, 2)
    start, end = file.position, min(file.position + length, file.size)
    if not (file.is_open and file.start <= start <= end <= file.end and holds(call, target, length)):
        return ask_python(call, values)
    copy(bytes_at(call, target, length), file.buffer[start - file.start : end - file.start])
    file.position = end
    return succeed(call, values, end - start)


@entry
def seek_file(call: CallContext, caller: int, values: Span[Value]) -> int:
    file, whence = file_of(call, values[0].i32), values[2].i32
    position = values[1].i32 + (0 if whence == 0 else file.position if whence == 1 else file.size)
    if not (file.is_open and 0 <= whence <= 2 and 0 <= position <= file.furthest):
        return ask_python(call, values)
    file.position = position
    return succeed(call, values, position)


@entry
def tell_file(call: CallContext, caller: int, values: Span[Value]) -> int:
    file = file_of(call, values[0].i32)
    return succeed(call, values, file.position) if file.is_open else ask_python(call, values)


@entry
def is_at_end(call: CallContext, caller: int, values: Span[Value]) -> int:
    file = file_of(call, values[0].i32)
    return succeed(call, values, file.position >= file.size) if file.is_open else ask_python(call, values)


@kernel
def mixer_of(call: CallContext) -> Mixer:
    return span_at(Mixer, call.state, 1)[0]


@kernel
def queue(call: CallContext, values: Span[Value], param: int, value: float, time: float) -> int:
    fault = queue_event(mixer_of(call), values[0].i32, param, value, time)
    return ask_python(call, values) if fault else DONE


@entry
def queue_integer(call: CallContext, caller: int, values: Span[Value]) -> int:
    return queue(call, values, values[1].i32, 1.0 * values[2].i32, double(values, 3))


@entry
def queue_float(call: CallContext, caller: int, values: Span[Value]) -> int:
    return queue(call, values, values[1].i32, 1.0 * single(values, 2), double(values, 3))


@entry
def queue_start_or_stop(call: CallContext, caller: int, values: Span[Value]) -> int:
    return queue(call, values, call.detail, 0.0, double(values, 1))


@entry
def audio_time(call: CallContext, caller: int, values: Span[Value]) -> int:
    reinterpret(values, f64)[0] = seconds_mixed(mixer_of(call))
    return DONE


@entry
def is_playing(call: CallContext, caller: int, values: Span[Value]) -> int:
    if not 0 <= values[0].i32 < VOICE_COUNT:
        return ask_python(call, values)
    values[0].i32 = mixer_of(call).voices[values[0].i32].cursor.playing
    return DONE
