"""The marks that make a function native, and the way into it from Python.

A mark only lists the function, so importing a kernel needs no numba. A call is a ctypes call to cached
machine code; where even converting the arguments costs too much, there is `Entry.bare`.
"""

import ctypes
import inspect
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, get_args

from dreambox.jit import libraries
from dreambox.jit.memory import Span, Struct, c_type, span_of

if TYPE_CHECKING or not libraries.FOLDER:
    from dreambox.jit import cache as loader
else:
    loader = libraries


# What the compiler may meet as a call, and whether to inline it.
KERNELS: dict[Callable[..., Any], bool] = {}


def _mark[Function: Callable[..., Any]](function: Function, inline: bool) -> Function:
    KERNELS[function] = inline
    if not libraries.FOLDER:  # as imported, in case it changes before it is needed
        loader.source_digest(function.__code__.co_filename)
    return function


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Native code that is inlined into each caller."""
    return _mark(function, inline=True)


def stage[Function: Callable[..., Any]](function: Function) -> Function:
    """Native code that stays a function: for a large body, or one with many callers."""
    return _mark(function, inline=False)


class Entry[Result]:
    """Native code with a C signature, in which a struct is a pointer and a span is a pointer and a length.

    A call takes arrays or bytes for spans, and releases the GIL.
    """

    def __init__(self, function: Callable[..., Result]) -> None:
        self.function = kernel(function)
        self.parameters = inspect.get_annotations(function)
        self.result = self.parameters.pop("return")

    @cached_property
    def address(self) -> int:
        """The C function, compiled first if the cache lacks it."""
        return loader.address(self.function.__module__, self.function.__name__)

    @cached_property
    def bare(self) -> Callable[..., Result]:
        """The cheapest call: it holds the GIL and converts nothing. Pass `byref(struct)` or bytes."""
        function = ctypes.PYFUNCTYPE(c_type(self.result))(self.address)
        function.argtypes = None  # type: ignore[assignment]
        return function

    @cached_property
    def _typed(self) -> Callable[..., Result]:
        kinds: list[Any] = []
        for kind in map(c_type, self.parameters.values()):
            if kind is Span:
                kinds += [ctypes.c_int64, ctypes.c_int64]
            else:
                kinds.append(ctypes.POINTER(kind) if issubclass(kind, Struct) else kind)
        return ctypes.CFUNCTYPE(c_type(self.result), *kinds)(self.address)

    @cached_property
    def _item_sizes(self) -> list[int]:
        """For each parameter: its items' size if it is a span, or else 0."""
        return [
            ctypes.sizeof(c_type(get_args(kind)[0])) if c_type(kind) is Span else 0
            for kind in self.parameters.values()
        ]

    def __call__(self, *arguments: Any) -> Result:
        flat = []
        for argument, item_size in zip(arguments, self._item_sizes, strict=True):
            if item_size:
                flat += [span_of(argument).address, memoryview(argument).nbytes // item_size]
            else:
                flat.append(argument)
        return self._typed(*flat)


def entry[Result](function: Callable[..., Result]) -> Entry[Result]:
    """A kernel that only Python or C calls. Annotate it with structs, spans, numbers or None."""
    return Entry(function)


def prepare(*entries: Entry[Any]) -> None:
    """Have these ready, compiling side by side what the cache lacks, so that none compiles in play."""
    loader.load(*dict.fromkeys(entry.function.__module__ for entry in entries))
