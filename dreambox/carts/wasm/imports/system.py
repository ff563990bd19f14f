"""The calls that belong to no device: the log, the program's own life, and the launcher's."""

import ctypes

from dreambox.carts.wasm.declarations import imported
from dreambox.carts.wasm.imports import Imports
from dreambox.carts.wasm.memory import Pointer
from dreambox.devices.log import LONGEST_LINE
from dreambox.errors import DreamboxError

LONGEST_LOG_TEXT = 16 * LONGEST_LINE
RUST_PANIC = "panicked at "  # the Rust SDK logs a panic, and then traps


class SystemImports(Imports):
    @imported
    def db_log(self, text: str) -> None:
        self.machine.log(text[:LONGEST_LOG_TEXT])
        if RUST_PANIC in text[:LONGEST_LINE]:
            self.program.panic = text[text.index(RUST_PANIC) : LONGEST_LINE]

    @imported
    def __assert_fail(self, expression: str, file: str, line: int, function: str) -> None:
        raise DreamboxError(f"{file}:{line}: in {function}: assertion failed: {expression}"[:LONGEST_LINE])

    @imported
    def emscripten_memcpy_big(self, target: Pointer, source: Pointer, length: int) -> None:
        target.view(length)
        source.view(length)
        base = self.program.memory.base
        ctypes.memmove(base + target.address, base + source.address, length)  # the watchdog may run meanwhile

    @imported
    def emscripten_resize_heap(self, size: int) -> bool:
        return self.program.memory.grow_to(size & 0xFFFFFFFF)

    @imported
    def vdp_setVsyncHandler(self, index: int) -> None:
        self.program.set_vsync_handler(index)

    @imported
    def bios_loadProgram(self, wasm: Pointer, length: int) -> None:
        self.machine.load_program(wasm.read(length))

    @imported
    def game_win(self) -> None:
        self.machine.game.win()

    @imported
    def game_lose(self) -> None:
        self.machine.game.lose()

    @imported
    def game_args_valid(self) -> bool:
        return self.machine.game.args_valid

    @imported
    def game_get_difficulty(self) -> int:
        return self.machine.game.difficulty

    @imported
    def game_get_width(self) -> int:
        return self.machine.game.width

    @imported
    def game_get_height(self) -> int:
        return self.machine.game.height
