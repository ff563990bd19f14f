"""Ends the process on a signal that Python never gets round to.

A Python cart inside one endless C call, such as `sum(range(10**18))`, holds the interpreter's lock, so no
handler can run. Python's C-level handler still writes the signal's number to a pipe, and a native thread
waits on that. Windows goes without: Ctrl-Break does this there.
"""

import contextlib
import ctypes
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator

from dreambox.jit import Struct, address_of, call_native, entry, scratch, u8

PATIENCE_SECONDS = 3


class _Watch(Struct):
    pipe: int
    answered: int
    read: int
    sleep: int
    exit: int


@entry
def _wait_for_signal(watch: _Watch) -> None:
    number = scratch(u8, 1)
    if call_native(watch.read, watch.pipe, address_of(number), 1) == 1:
        call_native(watch.sleep, PATIENCE_SECONDS)
        if not watch.answered:
            call_native(watch.exit, 128 + number[0])


ENTRIES = (_wait_for_signal,)


@contextlib.contextmanager
def last_resort() -> Iterator[Callable[[], None]]:
    """It gives the function with which a signal handler shows that Python is alive."""
    watch = _Watch()

    def answer() -> None:
        watch.answered = True

    if sys.platform == "win32":
        yield answer
        return
    libc = ctypes.CDLL(None)
    functions = libc.read, libc.sleep, libc._exit
    watch.read, watch.sleep, watch.exit = (ctypes.cast(f, ctypes.c_void_p).value or 0 for f in functions)
    watch.pipe, wakeup = os.pipe()

    def wait() -> None:
        _wait_for_signal(watch)
        os.close(watch.pipe)

    os.set_blocking(wakeup, False)
    previous = signal.set_wakeup_fd(wakeup)
    threading.Thread(target=wait, name="last resort", daemon=True).start()
    try:
        yield answer
    finally:
        answer()
        signal.set_wakeup_fd(previous)
        os.close(wakeup)
