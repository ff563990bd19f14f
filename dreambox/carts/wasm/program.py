"""One instance of a module, joined to the console's imports."""

import ctypes
import re
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import wasmtime

from dreambox.carts.errors import CartCrash
from dreambox.carts.wasm import linking, unchecked
from dreambox.carts.wasm.declarations import Offer
from dreambox.carts.wasm.memory import MAX_PAGES, PAGE, Memory
from dreambox.carts.wasm.native import devices as fast
from dreambox.carts.wasm.native.calls import CallContext, Host
from dreambox.errors import DreamboxError
from dreambox.jit import address_of

MAX_TABLES, MAX_TABLE_ENTRIES = 8, 1_000_000
Callback = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)


class Program:
    """Nothing of the module runs until `start`. Its functions raise wasmtime's errors: see `explain`."""

    def __init__(
        self,
        engine: wasmtime.Engine,
        module: wasmtime.Module,
        offers: Mapping[str, Offer],
        warn: Callable[[str], None],
    ) -> None:
        self._module, self._warn = module, warn
        self._store = wasmtime.Store(engine)
        self._store.set_limits(MAX_PAGES * PAGE, MAX_TABLE_ENTRIES, tables=MAX_TABLES, memories=1)
        self._store.set_epoch_deadline(1)
        self.memory = Memory(self._store)
        self.started = False
        self.on_vsync: unchecked.Export | None = None
        self._exports: Mapping[str, object] = {}
        self._table: wasmtime.Table | None = None
        self._failure: BaseException | None = None
        self._in_export = False

        self._offers = [offers[str(wanted.name)] for wanted in module.imports]
        self._callback: Any = Callback(self._answer)
        python = ctypes.c_void_p.from_buffer(self._callback).value  # `cast` would put it in a cycle
        self._host = Host(python=python, new_trap=unchecked.NEW_TRAP)
        self._calls = [
            CallContext(address_of(self._host), index, offer.state, offer.declaration.detail)
            for index, offer in enumerate(self._offers)
        ]

    def start(self) -> None:
        """Instantiate the module and run its `main`."""
        self.started = True
        functions = []
        for wanted, offer, call in zip(self._module.imports, self._offers, self._calls, strict=True):
            kind = wanted.type
            assert isinstance(kind, wasmtime.FuncType)
            code = (offer.declaration.entry or fast.in_python).address
            functions.append(unchecked.host_function(self._store, kind, code, call))
        self._exports = wasmtime.Instance(self._store, self._module, functions).exports(self._store)
        self._table = next(
            (each for each in self._exports.values() if isinstance(each, wasmtime.Table)), None
        )
        memory = self._exports["memory"]
        assert isinstance(memory, wasmtime.Memory)
        self.memory.attach(memory)
        self._host.base = self.memory.base
        unchecked.share_memory(self._host, self._store, memory)
        self._export("main")()

    def set_vsync_handler(self, index: int) -> None:
        if not index:
            self.on_vsync = None
            return
        if not self._table:
            raise DreamboxError("the program exports no function table (link it with --export-table)")
        function = self._table.get(self._store, index) if index > 0 else None
        if not isinstance(function, wasmtime.Func):
            raise DreamboxError(f"`index` is {index}, where the program's table has no function")
        if (found := linking.signature(function.type(self._store))) != "()":
            raise DreamboxError(
                f"the function at `index` {index} is {found}, but must take and return nothing"
            )
        self.on_vsync = unchecked.Export(self._store, function)

    def call(self, name: str, argument: int = 0) -> int:
        """From an import: call `malloc`, `free` or `__errno_location`."""
        if self._in_export:
            raise DreamboxError(
                f"it needs the program's `{name}`, but was itself called on the console's behalf"
            )
        export = self._export(name)
        self._in_export = True
        try:
            return export(argument)
        finally:
            self._in_export = False

    def _export(self, name: str) -> unchecked.Export:
        function, expected = self._exports.get(name), linking.EXPORTS[name]
        if isinstance(function, wasmtime.Func) and linking.signature(function.type(self._store)) == expected:
            return unchecked.Export(self._store, function)
        raise DreamboxError(f"a program that uses files must export `{name}{expected}`")

    def _answer(self, index: int, values: int) -> None:
        declaration, owner, _ = self._offers[index]
        try:
            declaration.answer(owner, self.memory, values, self._warn)
            self._host.answered = True
        except (DreamboxError, OSError) as error:
            self._failure = CartCrash(f"{declaration.name}: {error}")
        except BaseException as error:
            self._failure = self._failure or error

    def explain(self, error: wasmtime.Trap | wasmtime.WasmtimeError, cause: str | None) -> NoReturn:
        """Raise what lies behind an error from the program: `cause`, if the runner stopped it."""
        failure, self._failure = self._failure, None
        if isinstance(failure, wasmtime.Trap | wasmtime.WasmtimeError):
            error, failure = failure, None  # it came from an export that an import called
        if failure and not isinstance(failure, CartCrash):
            raise failure from None
        report = str(error).strip()
        if isinstance(failure, CartCrash):
            cause = cause or failure.cause
        elif report.endswith("Caused by:"):  # a trap without a word: Python was interrupted on its way in
            raise KeyboardInterrupt from None
        raise CartCrash(cause or report.splitlines()[-1].strip(), _backtrace(report)) from None

    def close(self) -> None:
        """Break the cycle through the callback, so that the memory is freed at once."""
        self._callback = self.on_vsync = None


def _backtrace(report: str) -> str:
    """The frames of wasmtime's report, with their source lines if the module has them."""
    frames = re.findall(r"^ +(?:\d+: +0x|at ).*", report, re.MULTILINE)
    heading = ["WebAssembly backtrace, most recent call first:"] if frames else []
    return "\n".join(heading + [frame.replace("<unknown>!", "") for frame in frames])
