"""One instance of a module, joined to the console's imports.

Each import is given to wasmtime as a C function and a `CallContext`, with no wrapper between: the wrappers of
its Python package cost microseconds a call, and a game makes thousands a frame. Those that need Python share
one callback, `_answer`. An exception cannot cross WebAssembly, so it waits here while a trap unwinds the
program, and `explain` raises it.
"""

import ctypes
import re
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import wasmtime

from dreambox.carts.errors import CartCrash
from dreambox.carts.wasm import linking, unchecked
from dreambox.carts.wasm.declarations import Offer
from dreambox.carts.wasm.exposing import CATALOGUE, START, Exposed
from dreambox.carts.wasm.memory import MAX_PAGES, PAGE, Memory
from dreambox.carts.wasm.native import devices as fast
from dreambox.carts.wasm.native.calls import CallContext, Host
from dreambox.carts.wasm.variables import Variables
from dreambox.errors import DreamboxError
from dreambox.jit import address_of
from dreambox.plumbing.saved import Saved

MAX_TABLES, MAX_TABLE_ENTRIES = 8, 1_000_000
Callback = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)


class Program:
    """Nothing of the module runs until `start`. Its functions raise wasmtime's errors: see `explain`."""

    def __init__(
        self,
        engine: wasmtime.Engine,
        module: wasmtime.Module,
        exposed: Exposed,
        offers: Mapping[str, Offer],
        warn: Callable[[str], None],
    ) -> None:
        self._module, self._exposed, self._warn = module, exposed, warn
        self.store = wasmtime.Store(engine)
        self.store.set_limits(MAX_PAGES * PAGE, MAX_TABLE_ENTRIES, tables=MAX_TABLES + 1, memories=1)
        self.store.set_epoch_deadline(1)
        self.memory = Memory(self.store)
        self.started = False
        self.on_vsync: unchecked.Export | None = None
        self.panic: str | None = None
        """A Rust panic's message, if one was logged in this frame."""
        self._exports: Mapping[str, object] = {}
        self._variables: Variables | None = None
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
        self._instantiate()
        if isinstance(start := self._exports.get(START), wasmtime.Func):
            unchecked.Export(self.store, start).run()
        self._attach_memory()
        self._export("main")()

    def stop(self) -> None:
        """From any thread: fail its imports from now on."""
        self._host.stopped = True

    def save_state(self) -> Saved | None:
        """None until it has started."""
        if not self._variables:
            return None
        return self._variables.save_state() | {
            "memory": self.memory.save_state(),
            "vsync": self._variables.place_of(self.on_vsync.function if self.on_vsync else None),
        }

    def can_load(self, saved: Saved | None) -> bool:
        """If not, it takes a new instance."""
        if self._host.stopped:
            return False
        if not self.started:
            return True
        if not saved or not self._variables or self._exposed.can_drop:
            return False
        return not (self.memory.has_outgrown(saved["memory"]) or self._variables.has_outgrown(saved))

    def load_state(self, saved: Saved | None) -> None:
        if not saved:
            return
        if not self._variables:
            self._instantiate()
            self._attach_memory()
        assert self._variables
        self.memory.load_state(saved["memory"])
        self._variables.load_state(saved)
        handler = self._variables.function(saved["vsync"])
        self.on_vsync = self._as_handler(handler, "the vsync handler") if handler else None

    def _instantiate(self) -> None:
        self.started = True
        functions = []
        for wanted, offer, call in zip(self._module.imports, self._offers, self._calls, strict=True):
            kind = wanted.type
            assert isinstance(kind, wasmtime.FuncType)
            code = (offer.declaration.entry or fast.in_python).address
            functions.append(unchecked.host_function(self.store, kind, code, call))
        self._exports = wasmtime.Instance(self.store, self._module, functions).exports(self.store)
        own = (each for name, each in self._exports.items() if name not in (CATALOGUE, *self._exposed.tables))
        self._table = next((each for each in own if isinstance(each, wasmtime.Table)), None)

    def _attach_memory(self) -> None:
        memory = self._exports["memory"]
        assert isinstance(memory, wasmtime.Memory)
        self.memory.attach(memory)
        self._host.base = self.memory.base
        unchecked.share_memory(self._host, self.store, memory)
        self._variables = Variables(self.store, self._exports, self._exposed)

    def set_vsync_handler(self, index: int) -> None:
        if not index:
            self.on_vsync = None
            return
        if not self._table:
            raise DreamboxError("the program exports no function table (link it with --export-table)")
        function = self._table.get(self.store, index) if index > 0 else None
        if not isinstance(function, wasmtime.Func):
            raise DreamboxError(f"`index` is {index}, where the program's table has no function")
        self.on_vsync = self._as_handler(function, f"the function at `index` {index}")

    def _as_handler(self, function: wasmtime.Func, what: str) -> unchecked.Export:
        if (found := linking.signature(function.type(self.store))) != "()":
            raise DreamboxError(f"{what} is {found}, but must take and return nothing")
        return unchecked.Export(self.store, function)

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
        if isinstance(function, wasmtime.Func) and linking.signature(function.type(self.store)) == expected:
            return unchecked.Export(self.store, function)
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
        elif report.endswith("Caused by:") and not cause:
            raise KeyboardInterrupt from None  # a trap without a word: Python was interrupted on its way in
        trap = re.sub(r"^\d+: ", "", report.splitlines()[-1].strip())  # wasmtime numbers a chain of causes
        if self.panic and "unreachable" in trap:
            trap = self.panic
        raise CartCrash(cause or trap, _backtrace(report, self._exposed.shift)) from None

    def close(self) -> None:
        """Break the cycle through the callback, so that the memory is freed at once."""
        self._callback = self.on_vsync = None


def _backtrace(report: str, shift: int) -> str:
    """The frames of wasmtime's report, with their source lines if the module has them."""

    def in_original(found: re.Match[str]) -> str:
        return f"{found[1]} {int(found[2], 16) - shift:#8x}"

    frames = re.findall(r"^ +(?:\d+: +0x|at |- ).*", report, re.MULTILINE)
    frames = [re.sub(r"^( +\d+:) +(0x[0-9a-f]+)", in_original, frame) for frame in frames]
    heading = ["WebAssembly backtrace, most recent call first:"] if frames else []
    return "\n".join(heading + [frame.replace("<unknown>!", "") for frame in frames])
