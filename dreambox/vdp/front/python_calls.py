"""The short way from a Python cart to the front end: a built-in function whose body is a kernel.

Packing a command and calling through ctypes costs three times as much, and copies the data once more. This
reads its arguments with the interpreter's C API. It handles only a call that goes well: it hands any
other, unchanged, to a Python function, which converts what it can and explains the rest.
"""

import ctypes
from collections.abc import Callable
from typing import Annotated

from dreambox.jit import Address, Span, Struct, address_of, call_native, fill, i64, kernel, scratch, span_at
from dreambox.vdp.front.commands import Command

_FASTCALL = 0x80
_INT_BITS = 0xFFFFFFFF  # a C int fills only this much of its register
_BYTES_START = bytes.__basicsize__ - 1  # where a bytes object has its contents
_new_function = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)


class Api(Struct):
    """The interpreter's functions of these names."""

    PyLong_AsLongLong: Address
    PyObject_GetBuffer: Address
    PyBuffer_Release: Address
    PyErr_Occurred: Address
    PyErr_Clear: Address
    PyObject_Vectorcall: Address
    Py_NewRef: Address


class Buffer(Struct):
    """A Py_buffer."""

    data: Address
    owner: Address
    size: i64
    rest: Annotated[Span[i64], 7]


class Port(Struct):
    api: Api
    execute: Address
    registers: Address
    none: Address
    long_way: Address
    is_shut: i64  # so that every call goes the long way


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


@kernel
def went_well(port: Port, arguments: Span[i64]) -> bool:
    """The arguments are a Call, its data, and its integers."""
    api, command, buffer = port.api, scratch(Command, 1)[0], scratch(Buffer, 1)[0]
    command.call = call_native(api.PyLong_AsLongLong, arguments[0])
    fill(command.arguments, 0)
    for i in range(len(arguments) - 2):
        value = call_native(api.PyLong_AsLongLong, arguments[i + 2])
        command.arguments[i] = value
        if command.arguments[i] != value or (value == -1 and call_native(api.PyErr_Occurred)):
            return False
    if call_native(api.PyObject_GetBuffer, arguments[1], address_of(buffer), 0) & _INT_BITS:
        return False
    command.size = buffer.size
    fault = call_native(port.execute, port.registers, address_of(command), buffer.data)
    call_native(api.PyBuffer_Release, address_of(buffer))
    return fault == 0


@kernel
def answer(owner: int, arguments: int, count: int) -> int:
    port = span_at(Port, span_at(i64, owner + _BYTES_START, 1)[0], 1)[0]
    if not port.is_shut and went_well(port, span_at(i64, arguments, count)):
        return call_native(port.api.Py_NewRef, port.none)
    call_native(port.api.PyErr_Clear)
    return call_native(port.api.PyObject_Vectorcall, port.long_way, arguments, count, 0)


class _Owner(bytes):
    """The function's `self`. Its bytes are a Port's address, and it keeps alive all that the kernel uses."""

    kept: object


def short_way(entry: int, port: Port, long_way: Callable[..., None]) -> Callable[..., None]:
    """A function that takes what `long_way` does. `entry` is the address of an entry that calls `answer`."""
    for name in Api.__annotations__:
        setattr(port.api, name, ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value)
    port.none, port.long_way = id(None), id(long_way)
    definition = _MethodDefinition(b"call", entry, _FASTCALL)
    owner = _Owner(ctypes.c_int64(address_of(port)))
    owner.kept = port, definition, long_way
    function: Callable[..., None] = _new_function(ctypes.byref(definition), owner, None)
    return function
