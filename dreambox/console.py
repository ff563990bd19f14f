"""Joins a machine to a cart, and steps it a frame at a time."""

import os
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from dreambox import jit
from dreambox.carts.cart import Cart, Kind, open_cart
from dreambox.carts.errors import CartCrash
from dreambox.carts.python_runner import PythonRunner
from dreambox.carts.running import Setup, run_entries
from dreambox.carts.trust import Trust, require
from dreambox.clock import Clock
from dreambox.devices.game import DEFAULT_DIFFICULTY, Outcome
from dreambox.errors import DreamboxError
from dreambox.input import Button
from dreambox.jit.entries import Entry
from dreambox.machine import Machine
from dreambox.plumbing.own_process import finish_starting
from dreambox.settings import Preferences
from dreambox.states.replayed import Progress
from dreambox.states.timeline import Timeline

if TYPE_CHECKING:
    from dreambox.carts.wasm.runner import WasmRunner

GRACE = 0.5  # seconds that an interrupted frame has to end by itself, as it may be half-way through a save


def kernel_entries(is_python: bool, uses_sdk: bool = False) -> list[Entry[Any]]:
    """The native code that a cart needs. Prepared together, it compiles side by side, and none in play."""
    entries = run_entries(is_python)
    if uses_sdk:
        from dreambox.sdk import scene

        return [*scene.ENTRIES, *entries]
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
        scale: int = 1,
        antialias: bool = False,
        wasm_debug: bool = False,
    ) -> None:
        self._closed = False
        with ExitStack() as opened:
            self.cart = (
                cart if cart is None or isinstance(cart, Cart) else opened.enter_context(open_cart(cart))
            )
            if self.cart:
                require(self.cart, trust)
                jit.prepare(*kernel_entries(self.cart.is_python, self.cart.mentions_sdk))
            setup = Setup(
                cart=self.cart,
                difficulty=difficulty,
                launcher_size=launcher_size,
                data_dir=None if data_dir is None else Path(data_dir),
                threads=threads,
                clock=clock or Clock(),
                preferences=preferences or Preferences(),
                scale=scale,
                antialias=antialias,
                wasm_debug=wasm_debug,
            )
            self.timeline = Timeline(setup, has_own_preferences=preferences is not None)
            self._opened = opened.pop_all()

    @property
    def machine(self) -> Machine:
        """The devices. After `reset`, or loading a Python cart's state, they are new ones."""
        return self.timeline.run.machine

    @property
    def runner(self) -> PythonRunner | WasmRunner | None:
        return self.timeline.run.runner

    @property
    def screen(self) -> NDArray[np.uint8]:
        """(480 * scale, 640 * scale, 3) bytes. Reading it waits for the drawing to finish."""
        return self.timeline.run.picture

    @property
    def sound(self) -> NDArray[np.int16]:
        """The last frame's 800 stereo samples."""
        return self.timeline.run.sound

    @property
    def memory(self) -> memoryview:
        """A WebAssembly cart's own bytes, writable. Ask again after a step, a load or a reset."""
        if not self.runner or isinstance(self.runner, PythonRunner):
            raise DreamboxError("only a WebAssembly cart has a memory to view")
        self._require_open()
        self.runner.program.memory.refresh()
        return self.runner.program.memory.contents[:]

    @property
    def outcome(self) -> Outcome | None:
        """None while the game runs."""
        return self.machine.game.outcome

    @property
    def crash(self) -> CartCrash | None:
        return self.timeline.run.crash

    @property
    def frame(self) -> int:
        """How many frames the game has run."""
        return self.machine.clock.frame

    @property
    def scale(self) -> int:
        return self.machine.vdp.scale

    @property
    def antialias(self) -> bool:
        return self.machine.vdp.antialias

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

    def step(self, frames: int = 1, *, draw: bool = True) -> None:
        """Run frames, or fewer if the game ends. After a crash, every call raises that `CartCrash`.

        Without `draw` the result is the same, but sooner: what nothing will look at is never drawn.
        """
        self._require_open()
        self.timeline.step(frames, draw)
        finish_starting()

    def set_scale(self, scale: int, antialias: bool = False) -> None:
        """Between frames: draw at another resolution from now on, unless a replay needs its own."""
        self._require_open()
        if not self.timeline.is_scale_locked:
            self.timeline.set_scale(scale, antialias)

    def save_state(self) -> bytes:
        """The whole machine, but for the memory cards."""
        if not (self.timeline.run.is_python and self.cart and self.cart.kind in (Kind.FOLDER, Kind.PROGRAM)):
            self._require_open()  # but a cart that is being edited can be asked how far it had come
        return self.timeline.save_state()

    def load_state(self, state: bytes, progress: Progress | None = None, *, strict: bool = True) -> None:
        """Go to a saved moment. Any failure, such as a `StateError`, leaves the game as it was.

        A Python cart gets there by replay: `progress(done, total)` hears of each frame, and may raise to
        call it off. Without `strict` the cart may have been edited, and may arrive somewhere else.
        """
        self._require_open()
        self.timeline.load_state(state, progress, strict)

    def reset(self) -> None:
        """Boot again. The memory cards keep their saves."""
        self._require_open()
        self.timeline.reset()

    def interrupt(self) -> None:
        """Quit the game, from any thread. A `step` in progress returns, even if the cart is stuck."""
        for run in self.timeline.runs:
            run.interrupt()
            timer = threading.Timer(GRACE, run.break_frame)
            timer.daemon = True
            timer.start()

    def close(self) -> None:
        """Stop the cart, and put on the cards what it wrote to files that it left open."""
        if not self._closed:
            self._closed = True
            with self._opened:
                self.timeline.run.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _require_open(self) -> None:
        if self._closed:
            raise DreamboxError("the console is closed")
