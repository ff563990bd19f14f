"""Where in its own code a cart is. There is a reader for each kind of cart, and nothing runs without one."""

import linecache
import re
import sys
import threading
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from traceback import walk_stack
from typing import TYPE_CHECKING, cast

from dreambox.carts.python_modules import PREFIX
from dreambox.console import Console
from dreambox.vdp.capture import Place, Stack

if TYPE_CHECKING:
    from dreambox.carts.wasm.call_stack import CallStack
    from dreambox.carts.wasm.runner import WasmRunner

MAX_DEPTH, MAX_TEXT = 32, 200
# The Rust SDK and the standard library, as plain functions and as methods of their types.
_RUST_LIBRARY = re.compile(r"<*(dbsdk_\w+|core|alloc|std)::")

OnSample = Callable[[Stack, int], None]  # a stack, and how many samples found it


class CartCode:
    """Make it on the thread that runs the cart."""

    def __init__(self, console: Console) -> None:
        self._console, self._thread = console, threading.get_ident()
        self._short_name = cache(self._from_carts_folder)
        self._wasm_stack: CallStack | None = None
        self._sampled_stack: CallStack | None = None
        self._on_sample: OnSample = lambda stack, samples: None
        self._samples_due = 0

    def stack(self) -> Stack:
        """From inside one of the cart's calls to the console."""
        if runner := self._wasm_runner:
            return self._authors(self._stack_of(runner).read())
        return self._python_stack()

    def prepare_sampling(self, on_sample: OnSample) -> None:
        """Before each frame in which `sample` may be called, since the program may have been replaced."""
        self._on_sample = on_sample
        if self._samples_due:  # the last frame ended before the program answered
            self._answer(())
        if (runner := self._wasm_runner) and (stack := self._stack_of(runner)) is not self._sampled_stack:
            self._sampled_stack = stack
            stack.on_each_epoch(partial(self._hear_epoch, runner))

    def sample(self) -> None:
        """From another thread. WebAssembly answers at its next call or loop, and Python at once."""
        runner = self._wasm_runner
        if not runner:
            self._on_sample(self._python_stack(), 1)
        elif self._sampled_stack and self._sampled_stack.store is runner.program.store:
            self._samples_due += 1
            runner.program.store.engine.increment_epoch()

    def _hear_epoch(self, runner: WasmRunner) -> bool:
        self._answer(self.stack())
        return not runner.is_interrupted

    def _answer(self, stack: Stack) -> None:
        samples, self._samples_due = self._samples_due, 0
        if samples:
            self._on_sample(stack, samples)

    @property
    def _wasm_runner(self) -> WasmRunner | None:
        runner = self._console.runner  # `isinstance` would import wasmtime for Python carts too
        return cast("WasmRunner", runner) if hasattr(runner, "program") else None

    def _stack_of(self, runner: WasmRunner) -> CallStack:
        from dreambox.carts.wasm.call_stack import CallStack

        if not self._wasm_stack or self._wasm_stack.store is not runner.program.store:
            self._wasm_stack = CallStack(runner.program.store)
        return self._wasm_stack

    def _python_stack(self) -> Stack:
        lines = [
            (frame.f_code, line or 0)
            for frame, line in walk_stack(sys._current_frames()[self._thread])
            if str(frame.f_globals.get("__name__")).startswith(PREFIX)
        ]
        return self._authors(
            Place(code.co_qualname, code.co_filename, line, linecache.getline(code.co_filename, line))
            for code, line in lines
        )

    def _authors(self, places: Iterable[Place]) -> Stack:
        own = [place for place in places if not _RUST_LIBRARY.match(place.function)]
        return tuple(
            Place(function[:MAX_TEXT], self._short_name(file), line, code.strip()[:MAX_TEXT])
            for function, file, line, code in own[:MAX_DEPTH]
        )

    def _from_carts_folder(self, file: str) -> str:
        if cart := self._console.cart:
            for folder in (cart.path.absolute(), cart.path.absolute().parent):
                if Path(file) != folder and Path(file).is_relative_to(folder):
                    return Path(file).relative_to(folder).as_posix()
        return file[-MAX_TEXT:]
