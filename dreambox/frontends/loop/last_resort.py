"""Ends the process on a signal that Python never gets round to.

A Python cart inside one endless C call, such as `sum(range(10**18))`, holds the interpreter's lock, so no
handler can run. Python's C-level handler still writes the signal's number to a pipe, and a native thread
waits on that, and from then on feels for Python's pulse. Windows goes without: it has Ctrl-Break.

The standard library's native watchdog, `faulthandler.dump_traceback_later`, cannot wait for a signal first,
so it would also end a healthy cart in a long call, and always with status 1.
"""

import contextlib
import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator

from dreambox.jit import Struct, address_of, call_native, entry, scratch, u8

PATIENCE_SECONDS = 3
_PULSE_SECONDS = 0.5


class _Watch(Struct):
    pipe: int
    pulse: int  # Python keeps setting this
    ended: int
    read: int
    sleep: int
    exit: int


@entry
def _wait_for_signal(watch: _Watch) -> None:
    number = scratch(u8, 1)
    if call_native(watch.read, watch.pipe, address_of(number), 1) == 1:
        while not watch.ended:
            watch.pulse = 0
            for _ in range(PATIENCE_SECONDS):  # a further signal cuts short only one of these
                call_native(watch.sleep, 1)
            if not watch.pulse and not watch.ended:
                call_native(watch.exit, 128 + number[0])


ENTRIES = (_wait_for_signal,)


@contextlib.contextmanager
def last_resort() -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    watch, libc = _Watch(), ctypes.CDLL(None)
    functions = libc.read, libc.sleep, libc._exit
    watch.read, watch.sleep, watch.exit = (ctypes.cast(f, ctypes.c_void_p).value or 0 for f in functions)
    watch.pipe, wakeup = os.pipe()

    def wait() -> None:
        _wait_for_signal(watch)
        os.close(watch.pipe)

    def beat() -> None:
        while not watch.ended:
            watch.pulse = True
            time.sleep(_PULSE_SECONDS)

    os.set_blocking(wakeup, False)
    previous = signal.set_wakeup_fd(wakeup)
    for job in (wait, beat):
        threading.Thread(target=job, name="last resort", daemon=True).start()
    try:
        yield
    finally:
        watch.ended = True
        signal.set_wakeup_fd(previous)
        os.close(wakeup)
