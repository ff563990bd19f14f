"""Joins a machine to a cart, and steps it a frame at a time."""

import os
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NoReturn, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from dreambox import audio, jit, vdp
from dreambox.carts.cart import Cart, open_cart
from dreambox.carts.errors import CartCrash, CartError
from dreambox.carts.python_runner import PythonRunner
from dreambox.carts.trust import Trust, require
from dreambox.clock import Clock
from dreambox.devices.game import DEFAULT_DIFFICULTY, Game, GameOver, Outcome
from dreambox.devices.log import Log
from dreambox.devices.screen import SCREEN_SIZE
from dreambox.errors import DreamboxError
from dreambox.input import Button
from dreambox.jit.entries import Entry
from dreambox.machine import Machine
from dreambox.settings import Preferences
from dreambox.storage import FileError, Files

GRACE = 0.5  # seconds that an interrupted frame has to end by itself, as it may be half-way through a save


class Runner(Protocol):
    def run_frame(self) -> None: ...
    def interrupt(self) -> None: ...
    def close(self) -> None: ...


def kernel_entries(is_python: bool) -> list[Entry[Any]]:
    """The native code that a cart needs. Prepared together, it compiles side by side, and none in play."""
    entries: list[Entry[Any]] = [*vdp.ENTRIES, *audio.ENTRIES]
    if not is_python:
        from dreambox.carts.wasm.runner import ENTRIES

        entries += ENTRIES
    return entries


class Console:
    """A Dreambox with no window. Without a cart it is a bare machine, which the caller drives.

        with Console("cart.dbx") as console:
            console.press("start")
            console.step(60)
            picture = console.screen

    It has blank throwaway memory cards unless given `data_dir`, a fixed clock unless given `clock`, and
    default preferences unless given `preferences`. `launcher_size` is the window that a launcher asked for.
    """

    def __init__(
        self,
        cart: Cart | str | os.PathLike[str] | None = None,
        *,
        difficulty: int = DEFAULT_DIFFICULTY,
        data_dir: str | os.PathLike[str] | None = None,
        trust: Trust = False,
        threads: int | None = None,
        launcher_size: tuple[int, int] | None = None,
        clock: Clock | None = None,
        preferences: Preferences | None = None,
    ) -> None:
        game = Game(difficulty, *(launcher_size or SCREEN_SIZE), args_valid=launcher_size is not None)
        clock = clock or Clock()
        log = Log(clock)
        self.sound: NDArray[np.int16] = np.zeros((audio.FRAME_SAMPLES, 2), np.int16)
        """The last frame's 800 stereo samples."""
        self.crash: CartCrash | None = None
        self._runner: Runner | None = None
        self._closed = False

        with ExitStack() as opened:
            self.cart = (
                cart if cart is None or isinstance(cart, Cart) else opened.enter_context(open_cart(cart))
            )
            if self.cart:
                require(self.cart, trust)
            jit.prepare(*kernel_entries(not self.cart or self.cart.is_python))
            self.machine = Machine(
                vdp=vdp.Vdp(threads),
                audio=audio.Audio(),
                files=Files(
                    self.cart.volume if self.cart else None,
                    None if data_dir is None else Path(data_dir),
                    now=lambda: clock.timestamp,
                    warn=log.warn,
                ),
                clock=clock,
                game=game,
                log=log,
                preferences=preferences or Preferences(),
            )
            opened.callback(self.machine.vdp.close)
            opened.callback(self.machine.files.close)
            if self.cart and self.cart.is_python:
                self._runner = PythonRunner(self.machine, self.cart)
            elif self.cart:
                self._load_wasm(self.cart.read_program(), self.cart.program_name)
            self._opened = opened.pop_all()

    @property
    def screen(self) -> NDArray[np.uint8]:
        """(480, 640, 3) bytes. Reading it waits for the drawing to finish."""
        return self.machine.vdp.screen

    @property
    def outcome(self) -> Outcome | None:
        """None while the game runs."""
        return self.machine.game.outcome

    @property
    def frame(self) -> int:
        """How many frames have run."""
        return self.machine.clock.frame

    @property
    def title(self) -> str:
        return self.cart.title if self.cart else "dreambox"

    @property
    def log_lines(self) -> list[str]:
        """The last lines that the cart logged or printed."""
        return list(self.machine.log.recent)

    def press(self, *buttons: str | Button, port: int = 0) -> None:
        """Hold buttons from the next frame until they are released."""
        self.machine.pads[port].press(*buttons)

    def release(self, *buttons: str | Button, port: int = 0) -> None:
        self.machine.pads[port].release(*buttons)

    def step(self, frames: int = 1) -> None:
        """Run frames, or fewer if the game ends. After a crash, every call raises that `CartCrash`."""
        if self._closed:
            raise DreamboxError("the console is closed")
        if self.crash:
            raise self.crash
        machine = self.machine
        try:
            for _ in range(frames):
                if machine.game.outcome:
                    break
                machine.pads.latch()
                machine.mouse.latch()
                machine.keyboard.latch()
                self._run_cart()
                machine.vdp.end_frame()
                self.sound = machine.audio.mix_frame()
                machine.clock.frame += 1
        except (CartError, vdp.VdpError) as error:  # a bad next program, or a frame with too much to draw
            self._fail(CartCrash(str(error)))
        except CartCrash as crash:
            self._fail(crash)
        if machine.game.outcome:
            machine.files.flush()

    def interrupt(self) -> None:
        """Quit the game, from any thread. A `step` in progress returns, even if the cart is stuck."""
        game = self.machine.game
        game.outcome = game.outcome or Outcome.QUIT
        timer = threading.Timer(GRACE, self._break_frame)
        timer.daemon = True
        timer.start()

    def close(self) -> None:
        """Stop the cart, and put on the cards what it wrote to files that it left open."""
        if not self._closed:
            self._closed = True
            with self._opened:
                if self._runner:
                    self._runner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run_cart(self) -> None:
        machine = self.machine
        if machine.next_program is not None:
            code, machine.next_program = machine.next_program, None
            self._load_wasm(code, "the program given to bios_loadProgram")
        try:
            machine.game.in_cart = True
            if self._runner:
                self._runner.run_frame()
        except GameOver:
            pass
        finally:
            machine.game.in_cart = False

    def _fail(self, crash: CartCrash) -> NoReturn:
        self.crash = crash
        with suppress(FileError):  # the log has heard of it, and it must not hide the crash
            self.machine.files.flush()
        raise crash from crash.__cause__

    def _break_frame(self) -> None:
        if self._runner and self.machine.game.in_cart:
            self._runner.interrupt()
            self.machine.vdp.cancel()

    def _load_wasm(self, code: bytes, name: str) -> None:
        from dreambox.carts.wasm.runner import WasmRunner  # Python carts do without wasmtime

        if isinstance(self._runner, WasmRunner):
            self._runner.replace_program(code, name)
            return
        replaced, self._runner = self._runner, WasmRunner(self.machine, code, name)
        if replaced:
            replaced.close()
