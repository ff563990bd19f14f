"""The parts of wasmtime's C API that its Python package lacks.

The package's own calls cost microseconds each way, and keep callbacks and exceptions in globals that
threads would mix up. It also cannot read a v128, or tell one function from another.
"""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import wasmtime
from numpy.typing import NDArray
from wasmtime import _bindings as c_api
from wasmtime._ffi import WASMTIME_FUNCREF, dll

from dreambox.carts.wasm.native.calls import CallContext, Host, TaggedValue, Value
from dreambox.carts.wasm.native.devices import list_functions

_FUNCREF = WASMTIME_FUNCREF.value
_VALUE_SIZES = (4, 8, 4, 8, 16)  # by kind: i32, i64, f32, f64 and v128

_NO_FINALIZER = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(0)


def _address(function: object) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0  # type: ignore[arg-type]


def check_layouts() -> None:
    """Native code relies on these, and would corrupt memory with a wasmtime that had changed them."""
    theirs_tagged: Any = c_api.wasmtime_val_t
    tagged: Any = TaggedValue
    layouts = {
        "wasmtime_val_raw_t": (ctypes.sizeof(c_api.wasmtime_val_raw_t), ctypes.sizeof(Value)),
        "wasmtime_val_t": (ctypes.sizeof(theirs_tagged), ctypes.sizeof(tagged)),
        "wasmtime_val_t's tag": (theirs_tagged.of.offset, tagged.store.offset),
        "wasmtime_func_t": (ctypes.sizeof(c_api.wasmtime_func_t), tagged.rest.offset - tagged.store.offset),
    }
    for name, (theirs, ours) in layouts.items():
        if theirs != ours:
            raise ImportError(f"in this version of wasmtime, {name} takes {theirs} bytes and not {ours}")


check_layouts()
NEW_TRAP = _address(dll.wasmtime_trap_new)
_call_unchecked = ctypes.CFUNCTYPE(ctypes.c_void_p)(_address(dll.wasmtime_func_call_unchecked))
_call_unchecked.argtypes = None  # type: ignore[assignment]


def type_name(kind: wasmtime.ValType) -> str:
    """`str(kind)` aborts the process for a v128."""
    for name in ("i32", "i64", "f32", "f64"):
        number = getattr(wasmtime.ValType, name)()
        if c_api.wasmtime_wasm_valtype_equal(kind.ptr(), number.ptr()):
            return name
    return "v128 or reference"


def host_function(
    store: wasmtime.Store, kind: wasmtime.FuncType, code: int, call: CallContext
) -> wasmtime.Func:
    """The C function at `code` as an import. The caller keeps `call` alive."""
    function = c_api.wasmtime_func_t()
    c_api.wasmtime_func_new_unchecked(
        store._context(),
        kind.ptr(),
        c_api.wasmtime_func_unchecked_callback_t(code),
        ctypes.addressof(call),
        _NO_FINALIZER,
        ctypes.byref(function),
    )
    return wasmtime.Func._from_raw(function)


def share_memory(host: Host, store: wasmtime.Store, memory: wasmtime.Memory) -> None:
    """Let native imports measure the memory. The caller keeps `memory` alive."""
    host.measure = _address(dll.wasmtime_memory_data_size)
    host.context = _address(store._context())
    host.memory = ctypes.addressof(memory._memory)


def _tagged(function: wasmtime.Func | None) -> c_api.wasmtime_val_t:
    value = c_api.wasmtime_val_t(kind=_FUNCREF)
    if function:
        value.of.funcref = function._func
    return value


def _address_in(value: c_api.wasmtime_val_t) -> int:
    tagged = TaggedValue.from_buffer(value)
    return tagged.store and tagged.function


def _check(error: ctypes._Pointer[c_api.wasmtime_error_t]) -> None:
    if error:
        raise ValueError(str(wasmtime.WasmtimeError._from_ptr(error)))


def function_address(function: wasmtime.Func | None) -> int:
    """What tells it from the instance's other functions, or 0 for None."""
    return _address_in(_tagged(function))


def _get_global(store: wasmtime.Store, variable: wasmtime.Global) -> Any:
    value = c_api.wasmtime_val_t()
    c_api.wasmtime_global_get(store._context(), ctypes.byref(variable._global), ctypes.byref(value))
    return value


def read_global(store: wasmtime.Store, variable: wasmtime.Global) -> bytes | int:
    """A number's bits, or a function's address."""
    value = _get_global(store, variable)
    return _address_in(value) if value.kind == _FUNCREF else bytes(value.of)[: _VALUE_SIZES[value.kind]]


def write_global(store: wasmtime.Store, variable: wasmtime.Global, new: bytes | wasmtime.Func | None) -> None:
    value = _get_global(store, variable)
    if not isinstance(new, bytes):
        value = _tagged(new)
    elif value.kind != _FUNCREF and len(new) == _VALUE_SIZES[value.kind]:
        ctypes.memmove(ctypes.byref(value.of), new, len(new))
    else:
        raise ValueError("a global is of another type")
    _check(c_api.wasmtime_global_set(store._context(), ctypes.byref(variable._global), ctypes.byref(value)))


def read_table(store: wasmtime.Store, table: wasmtime.Table) -> NDArray[np.int64]:
    """Its functions' addresses."""
    addresses = np.zeros(table.size(store), np.int64)
    get, context = _address(dll.wasmtime_table_get), _address(store._context())
    list_functions(get, context, ctypes.addressof(table._table), addresses)
    return addresses


def write_table(
    store: wasmtime.Store, table: wasmtime.Table, entry: int, function: wasmtime.Func | None
) -> None:
    value = ctypes.byref(_tagged(function))
    _check(c_api.wasmtime_table_set(store._context(), ctypes.byref(table._table), entry, value))


def grow_table(store: wasmtime.Store, table: wasmtime.Table, entries: int) -> None:
    if entries:
        empty, old_size = ctypes.byref(_tagged(None)), ctypes.byref(ctypes.c_uint64())
        _check(
            c_api.wasmtime_table_grow(store._context(), ctypes.byref(table._table), entries, empty, old_size)
        )


class Export:
    """A program's function of up to two i32, whose signature the caller has checked."""

    def __init__(self, store: wasmtime.Store, function: wasmtime.Func) -> None:
        self._store, self.function = store, function
        self._values = (Value * 2)()
        self._trap = ctypes.POINTER(c_api.wasm_trap_t)()
        self._enter: Callable[[], int | None] = partial(
            _call_unchecked,
            store._context(),
            ctypes.byref(function._func),
            self._values,
            ctypes.c_size_t(2),
            ctypes.byref(self._trap),
        )

    def run(self) -> None:
        """Call it with the arguments last given. Raises `Trap` or `WasmtimeError`."""
        if error := self._enter():
            raise wasmtime.WasmtimeError._from_ptr(ctypes.cast(error, ctypes.POINTER(c_api.wasmtime_error_t)))
        if self._trap:
            trap = ctypes.pointer(self._trap.contents)
            ctypes.c_void_p.from_buffer(self._trap).value = None
            raise wasmtime.Trap._from_ptr(trap)

    def __call__(self, first: int = 0, second: int = 0) -> int:
        """Its result, unsigned."""
        self._values[0].i32, self._values[1].i32 = first, second
        self.run()
        return int(self._values[0].i32) & 0xFFFFFFFF
