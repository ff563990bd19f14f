"""SDL, started a subsystem at a time and without its chatter."""

import contextlib
import ctypes.util
import os
import warnings
from collections.abc import Iterator
from importlib import import_module
from typing import Any


@contextlib.contextmanager
def _quick_import() -> Iterator[None]:
    """PySDL2 searches the system even when it has its own library, which runs gcc and ld five times each."""
    search = ctypes.util.find_library
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # it announces where it found the library
        if os.environ.get("PYSDL2_DLL_PATH") is None:
            import_module("sdl2dll")  # which sets that variable, if it holds a library for this system
            if "PYSDL2_DLL_PATH" in os.environ:
                ctypes.util.find_library = lambda name: None
        try:
            yield
        finally:
            ctypes.util.find_library = search


with _quick_import():
    import sdl2

__all__ = ["events", "last_error", "quietly", "sdl2", "show_error", "start"]

_HINTS = {
    b"SDL_NO_SIGNAL_HANDLERS": b"1",
    b"SDL_GAMECONTROLLER_USE_BUTTON_LABELS": b"0",  # by position, as on the original: A is the lowest
    b"SDL_JOYSTICK_HIDAPI_PS4_RUMBLE": b"1",  # over Bluetooth; PS5 pads follow it
    b"SDL_WINDOWS_DPI_SCALING": b"1",  # or Windows stretches the window
}


def last_error() -> str:
    return str(sdl2.SDL_GetError().decode(errors="replace"))


def show_error(title: str, text: str) -> None:
    """In a box of the system's own, until it is dismissed. With no display, nothing happens."""
    words = (each.encode(errors="replace") for each in (title, text))
    sdl2.SDL_ShowSimpleMessageBox(sdl2.SDL_MESSAGEBOX_ERROR, *words, None)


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
    for hint, value in _HINTS.items():  # a variable of the same name overrides it
        sdl2.SDL_SetHint(hint, value)
    with quietly():
        return bool(sdl2.SDL_InitSubSystem(subsystem) == 0)


def events(first: int, last: int) -> Iterator[Any]:
    """Take the waiting events whose types are in a range."""
    event = sdl2.SDL_Event()
    while sdl2.SDL_PeepEvents(event, 1, sdl2.SDL_GETEVENT, first, last) > 0:
        yield event
