"""The main thread: it does small chores and hears signals, while other threads do the playing."""

import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Self

FAILED = 1
TICK_SECONDS = 0.008
IDLE_TICK_SECONDS = 0.025


class MainLoop:
    def __init__(self) -> None:
        self.chores: list[Callable[[], None]] = []
        self.is_leaving = False
        self.signal: int | None = None
        self._woken = threading.Event()

    def __enter__(self) -> Self:
        heard = [signal.SIGINT, signal.SIGTERM]
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
            heard.append(signal.SIGHUP)
        self._handlers = {number: signal.signal(number, self._hear) for number in heard}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    @property
    def signal_status(self) -> int | None:
        """The exit status by which a shell reports the signal that we got, if any."""
        return self.signal and 128 + self.signal

    def wake(self) -> None:
        """From any thread: do the chores now."""
        self._woken.set()

    def leave(self) -> None:
        """From any thread: the user wants out."""
        self.is_leaving = True
        self.wake()

    def run_until(self, done: Callable[[], object]) -> None:
        """It also returns once the user wants out."""
        busy = False
        while not self.is_leaving and not done():
            # While frames arrive, input is fetched once more between two of them, to keep it fresh.
            busy = self._woken.wait(TICK_SECONDS if busy else IDLE_TICK_SECONDS)
            self._woken.clear()
            self.do_chores()

    def do_chores(self) -> None:
        for chore in self.chores:
            chore()

    def wait_until(self, done: Callable[[], object]) -> None:
        """From another thread, which does no chores."""
        while not self.is_leaving and not done():
            time.sleep(IDLE_TICK_SECONDS)

    def _hear(self, number: int, _: object) -> None:
        self.signal, self.is_leaving = number, True  # no lock: this may run inside any line of ours
