"""Where a running program is, for the inspector and the profiler. Nothing else pays for it.

wasmtime's C API gives a backtrace only with a trap. So a second, tiny module in the program's store traps
for it: that backtrace has the program's frames under its own, and the program goes on.
"""

import ctypes
import re
from collections.abc import Callable
from typing import Any

import wasmtime
from wasmtime import _bindings as c_api

from dreambox.carts.wasm.unchecked import Export
from dreambox.vdp.capture import Place

_TRAPPER = '(module (func (export "trap") unreachable))'
# A function's line, and then its source's if the module has that. An inlined function gets lines of its own.
_FRAME = re.compile(r"^ +(?:\d+:)? +(?:0x[0-9a-f]+)? +- (.*)(?:\n +at (.*?):(\d+)(?::\d+)?$)?", re.MULTILINE)
_MODULE_OR_HASH = re.compile(r"^[^!]*!|::h[0-9a-f]{16}$")
_, _OnEpoch, _, _Finalizer = c_api._wasmtime_store_epoch_deadline_callback.argtypes


class CallStack:
    def __init__(self, store: wasmtime.Store) -> None:
        self.store = store
        trap = wasmtime.Instance(store, wasmtime.Module(store.engine, _TRAPPER), []).exports(store)["trap"]
        assert isinstance(trap, wasmtime.Func)
        self._trap = Export(store, trap)

    def read(self) -> list[Place]:
        """The innermost call comes first. Only the thread that is in the program may ask."""
        report = ""
        try:
            self._trap.run()
        except (wasmtime.Trap, wasmtime.WasmtimeError) as trap:
            report = str(trap)
        frames = _FRAME.findall(report)[1:]
        return [Place(_MODULE_OR_HASH.sub("", name), file, int(line or 0)) for name, file, line in frames]

    def on_each_epoch(self, go_on: Callable[[], bool]) -> None:
        """From now on a new epoch leads here, at the next call or loop. False stops the program."""

        def callback(context: object, data: object, epochs_to_next: Any, kind: object) -> int:
            epochs_to_next[0] = 1
            return 0 if go_on() else ctypes.addressof(c_api.wasmtime_error_new(b"interrupt").contents)

        vars(self.store)["on_epoch"] = kept = _OnEpoch(callback)  # it must last as long as the store
        c_api.wasmtime_store_epoch_deadline_callback(self.store.ptr(), kept, None, _Finalizer(0))
