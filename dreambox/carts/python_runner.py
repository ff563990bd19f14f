"""Runs a Python cart: its `main` is a generator, and each `yield` ends a frame."""

import ctypes
import importlib
import os
import sys
import threading
import traceback
import weakref
from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import Any

from dreambox.carts.cart import Cart
from dreambox.carts.errors import CartCrash
from dreambox.carts.python_chance import Chance
from dreambox.carts.python_modules import CartModules
from dreambox.devices.game import GameOver, Outcome
from dreambox.devices.log import Log
from dreambox.errors import DreamboxError
from dreambox.machine import Machine
from dreambox.plumbing.terminal import printable

# As tracebacks name it, which in an exported program is not as `__file__` does.
_PACKAGE = Path(printable.__code__.co_filename).parents[1]
OUR_CODE = (f"{_PACKAGE}{os.sep}", "<frozen importlib", importlib.import_module.__code__.co_filename)


class PythonRunner:
    """`follows` is the runner that this one is to replace, and whose package it shares until then."""

    def __init__(self, machine: Machine, cart: Cart, follows: PythonRunner | None = None) -> None:
        self._machine, self._main = machine, cart.main
        self._chance = Chance()
        own_builtins = {"print": partial(_print, machine.log)}
        self._modules: CartModules = CartModules(
            cart, own_builtins, self._chance.stand_in, follows._modules if follows else None
        )
        # sys.modules would keep a dropped console's cart, and so its machine, for good.
        self._close_modules = weakref.finalize(self, self._modules.close)
        self._close_modules.atexit = False
        self._frames: Generator[object, None, object] | None = None
        self._thread: int | None = None  # the one that is inside the cart
        self._thread_lock = threading.Lock()

    def run_frame(self) -> None:
        self._thread = threading.get_ident()
        try:
            self._modules.activate()
            if self._frames is None:
                self._chance.start_at(self._machine.clock.timestamp)
                self._frames = self._start()
            if next(self._frames, self) is self:
                self._machine.game.end(Outcome.QUIT)
        except SystemExit as exit:
            if (exit.code or 0) not in [outcome.value for outcome in Outcome]:
                raise self._crash(exit) from exit
            self._machine.game.end(Outcome(exit.code or 0))
        except CartCrash:
            raise
        except Exception as error:
            raise self._crash(error) from error
        finally:
            with self._thread_lock:
                self._thread = None

    def random_state(self) -> object:
        return self._chance.state()

    def interrupt(self) -> None:
        """From any thread: unwind the cart, as soon as it is running Python code."""
        with self._thread_lock:
            if self._thread is not None:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._thread), ctypes.py_object(GameOver)
                )

    def close(self) -> None:
        """Let the cart's `finally` and `with` blocks run."""
        try:
            if self._frames is not None and self._thread is None:
                self._modules.activate()
                self._frames.close()
        except GameOver, SystemExit:
            pass
        except Exception as error:
            self._machine.log(f"dreambox: as it closed, {self._crash(error)}")
        finally:
            self._close_modules()

    def _start(self) -> Generator[object, None, object]:
        main = getattr(self._modules.import_main(), "main", None)
        if not callable(main):
            raise CartCrash(f"{self._main} has no `def main(machine):`")
        frames = main(self._machine)
        if not isinstance(frames, Generator):
            raise CartCrash(f"`main` in {self._main} is not a generator: it must `yield` to end each frame")
        return frames

    def _crash(self, error: BaseException) -> CartCrash:
        report = traceback.TracebackException.from_exception(error)
        self._keep_cart_frames(report)
        cause = str(error) if isinstance(error, DreamboxError) else f"{type(error).__name__}: {error}"
        texts = cause, "".join(report.format())
        return CartCrash(*(text.replace(f"{self._modules.package}.", "") for text in texts))

    def _keep_cart_frames(self, report: traceback.TracebackException | None) -> None:
        while report:
            report.stack[:] = [
                frame
                for frame in report.stack
                if frame.filename in self._modules.filenames or not frame.filename.startswith(OUR_CODE)
            ]
            report = report.__cause__ or report.__context__


def _print(
    log: Log, *values: object, sep: str | None = " ", end: str | None = None, file: Any = None, **options: Any
) -> None:
    """Without control codes, and kept for the crash screen."""
    if file is not None and file not in (sys.stdout, sys.stderr):
        return print(*values, sep=sep, end=end, file=file, **options)
    text = printable((" " if sep is None else sep).join(map(str, values)))
    for line in text.split("\n"):
        log.remember(line)
    if log.is_muted:
        return None
    return print(text, end=end and printable(end), file=file, **options)
