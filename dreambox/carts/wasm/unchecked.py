"""The parts of wasmtime's C API that its Python package lacks. No other module uses its private names.

The package's own calls cost microseconds each way, and keep callbacks and exceptions in globals that
threads would mix up.
"""

import ctypes
from collections.abc import Callable
from functools import partial

import wasmtime
from wasmtime import _bindings as c_api
from wasmtime._ffi import dll

from dreambox.carts.wasm.native.calls import CallContext, Host, Value

_NO_FINALIZER = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(0)


def _address(function: object) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0  # type: ignore[arg-type]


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


class Export:
    """A program's function of up to two i32, whose signature the caller has checked."""

    def __init__(self, store: wasmtime.Store, function: wasmtime.Func) -> None:
        self._store = store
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
