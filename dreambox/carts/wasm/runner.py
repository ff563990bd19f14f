"""Runs a WebAssembly cart, a frame at a time."""

import weakref
from typing import NamedTuple

import wasmtime

from dreambox.carts.errors import CartError
from dreambox.carts.wasm import linking
from dreambox.carts.wasm.compiling import MAGIC, compile_module
from dreambox.carts.wasm.declarations import Offer
from dreambox.carts.wasm.engine import new_engine
from dreambox.carts.wasm.exposing import Exposed, Unreadable, expose
from dreambox.carts.wasm.imports import Imports
from dreambox.carts.wasm.imports.audio import AudioImports
from dreambox.carts.wasm.imports.bios import BiosImports
from dreambox.carts.wasm.imports.files import FileImports
from dreambox.carts.wasm.imports.matrix import MatrixImports
from dreambox.carts.wasm.imports.pads import PadImports
from dreambox.carts.wasm.imports.system import SystemImports
from dreambox.carts.wasm.imports.vdp import VdpImports
from dreambox.carts.wasm.native import devices as fast
from dreambox.carts.wasm.program import Program
from dreambox.carts.wasm.watchdog import Watchdog
from dreambox.machine import Machine
from dreambox.plumbing.saved import Saved

DEVICES: list[type[Imports]] = [
    SystemImports,
    VdpImports,
    MatrixImports,
    AudioImports,
    PadImports,
    FileImports,
    BiosImports,
]
DECLARATIONS = {each.name: each for device in DEVICES for each in device.declarations()}
ENTRIES = (fast.in_python, *(each.entry for each in DECLARATIONS.values() if each.entry))


class _Compiled(NamedTuple):
    code: bytes
    module: wasmtime.Module
    exposed: Exposed


def _close(devices: list[Imports], watchdog: Watchdog) -> None:
    watchdog.close()
    devices[0].program.close()
    for device in devices:
        device.close()


class WasmRunner:
    """With `debug`, GDB and LLDB can step through the program, and a frame may take any time."""

    def __init__(self, machine: Machine, code: bytes, name: str, debug: bool = False) -> None:
        self.machine, self._debug = machine, debug
        self._engine = new_engine(debug)
        self._devices = [device(machine) for device in DEVICES]
        self._link(self._compile(code, name))
        self._watchdog = Watchdog(self._stop)
        # A program and its imports form a cycle, which the collector is in no hurry to free.
        self._closer = weakref.finalize(self, _close, self._devices, self._watchdog)
        self._closer.atexit = False

    @property
    def code(self) -> bytes:
        return self._compiled.code

    def _compile(self, code: bytes, name: str) -> _Compiled:
        engine = new_engine() if self._debug else self._engine
        try:
            if not code.startswith(MAGIC):
                raise Unreadable("it does not start as one")
            exposed = expose(code)
        except Unreadable as error:
            compile_module(engine, code, name)  # wasmtime has the better words for what it refuses too
            raise CartError(f"{name} is not a program for this console: {error}") from None
        try:
            module = compile_module(engine, exposed.code, name)
        except CartError as error:
            if "offset" in str(error):  # let it be one in the user's file
                linking.check(compile_module(engine, code, name), DECLARATIONS, name)
            raise
        if self._debug:  # it has proved valid, and within the compiler's limits
            module = wasmtime.Module(self._engine, exposed.code)
        linking.check(module, DECLARATIONS, name)
        return _Compiled(code, module, exposed)

    def _link(self, compiled: _Compiled) -> None:
        offers = {
            each.name: Offer(each, device, device.state())
            for device in self._devices
            for each in device.declarations()
        }
        self.program = Program(self._engine, compiled.module, compiled.exposed, offers, self.machine.log.warn)
        self._compiled = compiled
        self.is_interrupted = False  # a profiler starts epochs too
        self._stopped_for: str | None = None
        for device in self._devices:
            device.serve(self.program)

    def replace_program(self, code: bytes, name: str) -> None:
        replaced = self.program
        self._link(self._compiled if code == self.code else self._compile(code, name))
        replaced.close()

    def run_frame(self) -> None:
        program = self.program
        program.panic = None
        try:
            if not self._debug:
                self._watchdog.start_frame()
            if not program.started:
                program.start()
            if handler := program.on_vsync:
                handler.run()
        except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
            if not self.machine.game.outcome:  # or else the trap only unwinds a game that is over
                program.explain(error, self._stopped_for)
        finally:
            self._watchdog.end_frame()

    def save_state(self) -> Saved:
        imports = [device.save_state() for device in self._devices]
        return {"instance": self.program.save_state(), "imports": imports}

    def load_state(self, saved: Saved, code: bytes, name: str) -> None:
        """`code` is the program that was running."""
        if code != self.code or not self.program.can_load(saved["instance"]):
            self.replace_program(code, name)
        try:
            self.program.load_state(saved["instance"])
        except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
            raise ValueError(f"the program cannot start: {error}") from None
        for device, kept in zip(self._devices, saved["imports"], strict=True):
            device.load_state(kept)

    def interrupt(self) -> None:
        """From any thread: stop the program at its next call, import or loop."""
        self.is_interrupted = True
        self.program.stop()
        self._engine.increment_epoch()

    def _stop(self, cause: str) -> None:
        self._stopped_for = cause
        self.interrupt()
        self.machine.vdp.cancel()  # an epoch does not reach into native code

    def close(self) -> None:
        if self._closer.alive:
            self._closer()
            del self.program
