"""One run of a cart, from boot: a machine, and the runner of its program."""

import os
import threading
import weakref
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from dreambox import audio, jit, vdp
from dreambox.answers import Answers
from dreambox.carts.cart import Cart
from dreambox.carts.errors import CartCrash, CartError
from dreambox.carts.python_runner import PythonRunner
from dreambox.clock import Clock
from dreambox.devices.game import Game, GameOver, Outcome
from dreambox.devices.log import Log
from dreambox.devices.screen import SCREEN_SIZE
from dreambox.errors import DreamboxError
from dreambox.input import Keyboard
from dreambox.jit.entries import Entry
from dreambox.machine import Machine
from dreambox.settings import Preferences
from dreambox.storage import FileError, Files

if TYPE_CHECKING:
    from dreambox.carts.wasm.runner import WasmRunner

LOADED_PROGRAM = "the program given to bios_loadProgram"


def run_entries(is_python: bool) -> list[Entry[Any]]:
    """The native code of the devices, and of the runner."""
    entries: list[Entry[Any]] = [*vdp.ENTRIES, *audio.ENTRIES]
    if not is_python:
        from dreambox.carts.wasm.runner import ENTRIES

        entries += ENTRIES
    return entries


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What a run starts from. See `Console`."""

    cart: Cart | None
    difficulty: int
    launcher_size: tuple[int, int] | None
    data_dir: Path | None
    threads: int | None
    clock: Clock
    preferences: Preferences
    scale: int
    antialias: bool
    wasm_debug: bool


class Run:
    """`follows` is the run that this one is to replace."""

    def __init__(self, setup: Setup, follows: Run | None = None) -> None:
        self.cart = cart = setup.cart
        self.runner: PythonRunner | WasmRunner | None = None
        self.sound: NDArray[np.int16] = np.zeros((audio.FRAME_SAMPLES, 2), np.int16)
        self.crash: CartCrash | None = None
        self.is_between_frames = True
        """False too after a frame that crashed, or was broken off."""
        self.is_interrupted = False
        self.has_read_back = False
        """Whether the cart has read pixels or depths, and so can tell one scale from another."""
        self._wasm_debug = setup.wasm_debug
        self._thread = threading.get_ident()
        self._is_lost_to_fork = self._is_broken_off = False

        size = setup.launcher_size
        game = Game(setup.difficulty, *(size or SCREEN_SIZE), args_valid=size is not None)
        clock, answers = setup.clock, Answers()
        clock.answers, log = answers, Log(clock)
        jit.prepare(*run_entries(not cart or cart.is_python))
        with ExitStack() as opened:
            video = vdp.Vdp(setup.threads, setup.scale, setup.antialias)
            opened.callback(video.close)
            files = Files(
                cart.volume if cart else None,
                setup.data_dir,
                now=lambda: clock.timestamp,
                warn=log.warn,
                answers=answers,
            )
            opened.callback(files.close)
            self.machine = Machine(
                vdp=video,
                audio=audio.Audio(),
                files=files,
                clock=clock,
                game=game,
                log=log,
                preferences=setup.preferences,
                keyboard=Keyboard(answers),
                answers=answers,
            )
            if cart and cart.is_python:
                earlier = follows.runner if follows else None
                self.runner = PythonRunner(
                    self.machine, cart, earlier if isinstance(earlier, PythonRunner) else None
                )
            elif cart:
                self.load_wasm(cart.read_program(), cart.program_name)
            self._opened = opened.pop_all()
        _runs.add(self)

    @property
    def is_python(self) -> bool:
        """Of the program now: a Python cart may load a WebAssembly one."""
        return isinstance(self.runner, PythonRunner)

    @property
    def whole_frames(self) -> int:
        """One that was broken off has ended all the same, but would be stuck again in a replay."""
        return self.machine.clock.frame - (self._is_broken_off and not self.crash)

    @property
    def picture(self) -> NDArray[np.uint8]:
        self.claim()
        return self.machine.vdp.picture

    def claim(self) -> None:
        """Note which thread has the machine, for `_abandon_other_threads_runs`. Call it before any use."""
        if self._is_lost_to_fork:
            raise DreamboxError("this console was another thread's when the process forked; make a new one")
        self._thread = threading.get_ident()

    def run_frame(self) -> None:
        machine = self.machine
        self.is_between_frames = False
        machine.pads.latch()
        machine.mouse.latch()
        machine.keyboard.latch()
        try:
            self._run_cart()
            machine.vdp.end_frame()
        except (CartError, vdp.VdpError) as error:  # a bad next program, or a frame with too much to draw
            self._fail(CartCrash(str(error)))
        except CartCrash as crash:
            self._fail(crash)
        self.sound = machine.audio.mix_frame()
        machine.clock.frame += 1
        self.is_between_frames = not self._is_broken_off
        if machine.game.outcome:
            machine.files.flush()

    def interrupt(self) -> None:
        """From any thread: let this frame be the last."""
        game = self.machine.game
        self.is_interrupted |= game.outcome is None
        game.outcome = game.outcome or Outcome.QUIT

    def break_frame(self) -> None:
        """From any thread: if the game is over and the cart runs on, stop it."""
        if self.runner and self.machine.game.in_cart and self.machine.game.outcome:
            self._is_broken_off = True
            self.runner.interrupt()
            self.machine.vdp.cancel()

    def load_wasm(self, code: bytes, name: str) -> None:
        from dreambox.carts.wasm.runner import WasmRunner  # Python carts do without wasmtime

        if isinstance(self.runner, WasmRunner):
            self.runner.replace_program(code, name)
            return
        replaced, self.runner = self.runner, WasmRunner(self.machine, code, name, self._wasm_debug)
        if replaced:
            replaced.close()

    def close(self) -> None:
        """Stop the cart, and put on the cards what it wrote to files that it left open."""
        if self in _runs:
            _runs.remove(self)
            with self._opened:
                if self.runner:
                    self.runner.close()

    def _run_cart(self) -> None:
        machine = self.machine
        self._is_broken_off = False
        if machine.next_program is not None:
            code, machine.next_program = machine.next_program, None
            self.load_wasm(code, LOADED_PROGRAM)
        readbacks = machine.vdp.readbacks
        try:
            machine.answers.start_frame()
            machine.game.in_cart = True
            if self.runner:
                self.runner.run_frame()
        except GameOver:
            pass
        finally:
            machine.game.in_cart = False
            machine.answers.end_frame()
            self.has_read_back |= machine.vdp.readbacks != readbacks

    def _fail(self, crash: CartCrash) -> NoReturn:
        self.crash = crash
        with suppress(FileError):  # the log has heard of it, and it must not hide the crash
            self.machine.files.flush()
        raise crash from crash.__cause__


_runs = weakref.WeakSet[Run]()  # those that are open


def _finish_drawing() -> None:
    """A forked child has no workers, so a job that one was in would never end."""
    for run in list(_runs):
        if run._thread == threading.get_ident():
            with suppress(vdp.VdpError):  # the frame's end reports it
                run.machine.vdp.finish()


def _abandon_other_threads_runs() -> None:
    """They may have been anywhere, so even closing them could hang."""
    for run in list(_runs):
        if run._thread != threading.get_ident():
            run._is_lost_to_fork = True
            _runs.remove(run)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_finish_drawing, after_in_child=_abandon_other_threads_runs)
