"""SDL, started a subsystem at a time and without its chatter."""

import contextlib
import os
import warnings
from collections.abc import Iterator
from typing import Any

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # the import announces where it found the library
    import sdl2

__all__ = ["events", "last_error", "quietly", "sdl2", "start"]


def last_error() -> str:
    return str(sdl2.SDL_GetError().decode(errors="replace"))


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """ALSA and Wayland write to standard error about each device that is not there."""
    with open(os.devnull, "wb") as nothing:  # noqa: PTH123
        kept = os.dup(2)
        os.dup2(nothing.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


def start(subsystem: int) -> bool:
    sdl2.SDL_SetHint(sdl2.SDL_HINT_NO_SIGNAL_HANDLERS, b"1")
    with quietly():
        return bool(sdl2.SDL_InitSubSystem(subsystem) == 0)


def events(first: int, last: int) -> Iterator[Any]:
    """Take the waiting events whose types are in a range."""
    event = sdl2.SDL_Event()
    while sdl2.SDL_PeepEvents(event, 1, sdl2.SDL_GETEVENT, first, last) > 0:
        yield event
