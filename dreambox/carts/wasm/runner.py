"""Runs a WebAssembly cart, a frame at a time."""

import wasmtime

from dreambox.carts.wasm import linking
from dreambox.carts.wasm.compiling import compile_module
from dreambox.carts.wasm.declarations import Offer
from dreambox.carts.wasm.engine import new_engine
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


class WasmRunner:
    def __init__(self, machine: Machine, code: bytes, name: str) -> None:
        self.machine = machine
        self._engine = new_engine()
        self._devices = [device(machine) for device in DEVICES]
        self._link(code, name)
        self._stopped_for: str | None = None
        self._watchdog = Watchdog(self._stop)

    def _link(self, code: bytes, name: str) -> None:
        module = compile_module(self._engine, code, name)
        linking.check(module, DECLARATIONS, name)
        offers = {
            each.name: Offer(each, device, device.state())
            for device in self._devices
            for each in device.declarations()
        }
        self.program = Program(self._engine, module, offers, self.machine.log.warn)
        for device in self._devices:
            device.serve(self.program)

    def replace_program(self, code: bytes, name: str) -> None:
        replaced = self.program
        self._link(code, name)
        replaced.close()

    def run_frame(self) -> None:
        program = self.program
        try:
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

    def interrupt(self) -> None:
        """From any thread: stop the program at its next call or loop."""
        self._engine.increment_epoch()

    def _stop(self, cause: str) -> None:
        self._stopped_for = cause
        self.interrupt()
        self.machine.vdp.cancel()  # an epoch does not reach into native code

    def close(self) -> None:
        self._watchdog.close()
        self.program.close()
        for device in self._devices:
            device.close()
        del self.program
