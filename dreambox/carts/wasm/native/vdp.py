"""The native `vdp_*` imports. Each checks its addresses and hands the front end a command.

The command is the one that `Vdp` sends for a Python cart, so values are checked in one place, the front end.
It is reached through an address, so that its code is compiled once and not again into this module. An entry
serves every import whose arguments have one shape, which keeps the first run's compile short.
"""

from dreambox.carts.wasm.native.calls import (
    DONE,
    CallContext,
    Value,
    ask_python,
    bytes_at,
    holds,
    host_of,
    pointer,
)
from dreambox.jit import (
    Address,
    Span,
    Struct,
    address_of,
    call_native,
    copy,
    entry,
    fill,
    i32,
    kernel,
    reinterpret,
    span_at,
    stage,
)
from dreambox.vdp.constants import PACKED_SIZE, WIDE_SIZE
from dreambox.vdp.front.commands import Call, Command

COLOR_SIZE, VECTOR_SIZE, RECT_SIZE = 4, 16, 16


class Link(Struct):
    """The imports' state. `call.detail` is the command to send."""

    execute: Address
    registers: Address
    fault: int  # the front end's last answer
    command: Command


@kernel
def link_of(call: CallContext) -> Link:
    return span_at(Link, call.state, 1)[0]


@kernel
def arguments(call: CallContext, values: Span[Value], first: int) -> Span[i32]:
    """The command's arguments, with the import's own copied in from `first` on."""
    filled = link_of(call).command.arguments
    fill(filled, 0)
    for i in range(len(values)):
        filled[first + i] = values[i].i32
    return filled


@stage
def send(call: CallContext, values: Span[Value], address: int, size: int) -> int:
    if not holds(call, address, size):
        return ask_python(call, values)
    link = link_of(call)
    link.command.call, link.command.size = call.detail, size
    data = address_of(bytes_at(call, address, size))
    link.fault = call_native(link.execute, link.registers, address_of(link.command), data)
    return ask_python(call, values) if link.fault else DONE


@kernel
def fetch(call: CallContext, address: int, size: int, to: Span[i32]) -> bool:
    if holds(call, address, size):
        copy(to, reinterpret(bytes_at(call, address, size), i32))
        return True
    return False


@entry
def plain(call: CallContext, caller: int, values: Span[Value]) -> int:
    arguments(call, values, 0)
    return send(call, values, 0, 0)


@entry
def for_first_unit(call: CallContext, caller: int, values: Span[Value]) -> int:
    arguments(call, values, 1)
    return send(call, values, 0, 0)


@entry
def texture_first(call: CallContext, caller: int, values: Span[Value]) -> int:
    arguments(call, values, 0)[2] = 1
    return send(call, values, 0, 0)


@entry
def with_color(call: CallContext, caller: int, values: Span[Value]) -> int:
    found = fetch(call, pointer(values, 0), COLOR_SIZE, arguments(call, values, 0))
    return send(call, values, 0, 0) if found else ask_python(call, values)


@entry
def with_vector(call: CallContext, caller: int, values: Span[Value]) -> int:
    arguments(call, values, 0)
    return send(call, values, pointer(values, 1), VECTOR_SIZE)


@entry
def with_data(call: CallContext, caller: int, values: Span[Value]) -> int:
    """The last two arguments are an address and a length."""
    arguments(call, values, 0)
    return send(call, values, pointer(values, len(values) - 2), pointer(values, len(values) - 1))


@entry
def with_vertices(call: CallContext, caller: int, values: Span[Value]) -> int:
    arguments(call, values, 0)
    size = WIDE_SIZE if call.detail == Call.DRAW_GEOMETRY else PACKED_SIZE
    return send(call, values, pointer(values, 3) + values[1].i32 * size, values[2].i32 * size)


@entry
def with_texels(call: CallContext, caller: int, values: Span[Value]) -> int:
    """Some SDKs pass a wrong length, so the front end gets all the memory from the data on."""
    filled, data = arguments(call, values[:2], 0), pointer(values, len(values) - 2)
    filled[2] = len(values) == 5 and pointer(values, 2) != 0
    if filled[2] and not fetch(call, pointer(values, 2), RECT_SIZE, filled[3:]):
        return ask_python(call, values)
    holds(call, data, 1 << 32)  # catches up with growth
    return send(call, values, data, host_of(call).size - data)


@entry
def with_rects(call: CallContext, caller: int, values: Span[Value]) -> int:
    filled = arguments(call, values[2:], 0)
    found = fetch(call, pointer(values, 0), RECT_SIZE, filled[1:]) and fetch(
        call, pointer(values, 1), RECT_SIZE, filled[5:]
    )
    return send(call, values, 0, 0) if found else ask_python(call, values)
