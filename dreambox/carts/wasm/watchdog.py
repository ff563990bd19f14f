"""Notices a frame that does not end."""

import threading
import weakref
from collections.abc import Callable

FRAME_LIMIT = 10.0  # seconds
TICKS = 40


class Watchdog:
    """Add one to `turns` as a frame starts, and again as it ends.

    It counts its own ticks and never reads a clock, so a suspended process or a sleeping laptop is not
    taken for a stuck cart. `bark` is a bound method, held weakly, and is called from another thread.
    """

    def __init__(self, bark: Callable[[str], None]) -> None:
        self.turns = 0
        self._bark = weakref.WeakMethod(bark)
        self._closed = threading.Event()
        threading.Thread(target=self._watch, name="dreambox watchdog", daemon=True).start()

    def _watch(self) -> None:
        watched = ticks = 0
        while not self._closed.wait(FRAME_LIMIT / TICKS) and self._bark():
            turns = self.turns
            watched, ticks = turns, ticks + 1 if turns == watched and turns % 2 else 0
            if ticks == TICKS:
                self._raise_alarm()

    def _raise_alarm(self) -> None:
        if bark := self._bark():
            bark(f"one frame ran for {FRAME_LIMIT:g} s, so the program is taken to be stuck")

    def close(self) -> None:
        self._closed.set()
