"""Notices a frame that does not end, and a Ctrl-C that such a frame keeps Python from acting on."""

import os
import signal
import socket
import threading
import weakref
from collections.abc import Callable

FRAME_LIMIT = 10.0  # seconds
TICKS = 40
NO_WAKEUP = -1


class Watchdog:
    """`on_alarm` is a bound method, held weakly, and is called from another thread.

    It counts its own ticks and never reads a clock, so a suspended process or a sleeping laptop is not
    taken for a stuck cart.
    """

    def __init__(self, on_alarm: Callable[[str], None]) -> None:
        self._turns = 0  # odd during a frame
        self._on_alarm = weakref.WeakMethod(on_alarm)
        self._start()

    def _start(self) -> None:
        self._process = os.getpid()
        self._closed = threading.Event()
        self._signals, self._wakeup = socket.socketpair()  # Windows takes no pipe for this
        self._signals.setblocking(False)
        self._wakeup.setblocking(False)
        self._listening = False
        threading.Thread(target=self._watch, name="dreambox watchdog", daemon=True).start()

    def start_frame(self) -> None:
        if self._process != os.getpid():  # a forked child has no threads but one
            self._start()
        # Python runs handlers on the main thread alone, but writes a signal's number at once.
        if threading.current_thread() is threading.main_thread():
            others = signal.set_wakeup_fd(self._wakeup.fileno(), warn_on_full_buffer=False)
            self._listening = others == NO_WAKEUP
            if not self._listening:
                signal.set_wakeup_fd(others)  # an event loop's
        self._turns += 1

    def end_frame(self) -> None:
        self._turns += self._turns % 2
        if self._listening:
            self._listening = False
            signal.set_wakeup_fd(NO_WAKEUP)

    def _watch(self) -> None:
        watched = ticks = 0
        with self._signals, self._wakeup:
            while not self._closed.wait(FRAME_LIMIT / TICKS) and self._on_alarm():
                ctrl_c, turns = self._heard_ctrl_c(), self._turns
                watched, ticks = turns, ticks + 1 if turns == watched and turns % 2 else 0
                if ticks and ctrl_c:
                    self._raise_alarm("Ctrl-C stopped it in the middle of a frame")
                elif ticks == TICKS:
                    self._raise_alarm(
                        f"one frame ran for {FRAME_LIMIT:g} s, so the program is taken to be stuck"
                    )

    def _heard_ctrl_c(self) -> bool:
        try:
            heard = signal.SIGINT in self._signals.recv(4096)
        except BlockingIOError:
            return False
        return heard and signal.getsignal(signal.SIGINT) is signal.default_int_handler

    def _raise_alarm(self, cause: str) -> None:
        if on_alarm := self._on_alarm():
            on_alarm(cause)

    def close(self) -> None:
        self._closed.set()
