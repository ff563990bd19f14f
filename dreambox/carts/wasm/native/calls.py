"""What a native import works with.

It is an entry `(call: CallContext, caller: int, values: Span[Value]) -> int`, which wasmtime calls directly:
in a few nanoseconds, where a Python function takes thousands. It does the everyday case and returns `DONE`.
For any other, before it has changed anything, it returns `ask_python(call, values)`, and the method that
declares the import takes over. So every message, and every rare case, is written once, in Python.

wasmtime looks for a stop only at loops and at the program's own functions, and a row of imports has
neither. So `holds`, which all costly imports call first, fails once the program is stopped.
"""

from typing import Annotated

from dreambox.jit import (
    Address,
    Span,
    Struct,
    address_of,
    call_native,
    f32,
    f64,
    i32,
    kernel,
    reinterpret,
    span_at,
    stage,
    u8,
    u32,
)

DONE = 0


class Value(Struct):
    """One argument, as wasmtime lays it out. A result replaces the first."""

    i32: i32
    rest: Annotated[Span[u8], 12]


class TaggedValue(Struct):
    """A value in a table or a global, here a function. It is null if `store` is 0."""

    kind: int
    store: int
    function: Address
    rest: int


class Host(Struct):
    """What all the imports of a program share."""

    # The program's memory. It never moves or shrinks, so `size` needs a refresh only when a range misses.
    base: Address
    size: int
    measure: Address  # wasmtime's size of(context, memory); 0 until the program has a memory
    context: Address
    memory: Address

    python: Address  # (import's index, values): runs the method, and sets `answered` unless it failed
    answered: int
    new_trap: Address  # wasmtime's (message, length)
    stopped: int  # another thread may set it


class CallContext(Struct):
    """One import of one program."""

    host: Address
    index: int
    state: Address  # the `state` of the import's `Imports`
    detail: int  # whatever `@native` was given, for an entry that serves several imports


@kernel
def pointer(values: Span[Value], n: int) -> int:
    """Argument n as an address, or as a length: unsigned."""
    return reinterpret(values[n:], u32)[0]


@kernel
def single(values: Span[Value], n: int) -> float:
    return reinterpret(values[n:], f32)[0]


@kernel
def double(values: Span[Value], n: int) -> float:
    return reinterpret(values[n:], f64)[0]


@kernel
def host_of(call: CallContext) -> Host:
    return span_at(Host, call.host, 1)[0]


@kernel
def holds(call: CallContext, address: int, length: int) -> bool:
    """Whether these bytes are all the program's. Both numbers must be well under 2**63."""
    host = host_of(call)
    if address + length > host.size and host.measure:
        host.size = call_native(host.measure, host.context, host.memory)
    return min(address, length) >= 0 and address + length <= host.size and not host.stopped


@kernel
def bytes_at(call: CallContext, address: int, length: int) -> Span[u8]:
    """A range that `holds` has passed."""
    host = host_of(call)
    return span_at(u8, host.base, host.size)[address : address + length]


@stage
def ask_python(call: CallContext, values: Span[Value]) -> int:
    """The trap is made here because Python may fail before its first line, as on Ctrl-C."""
    host = host_of(call)
    if not host.stopped:
        call_native(host.python, call.index, address_of(values))
    answered = host.answered
    host.answered = 0
    return DONE if answered else call_native(host.new_trap, call.host, 0)
