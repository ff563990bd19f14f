"""The cart's debug port."""

import contextlib
import sys
from collections import deque

from dreambox.clock import Clock
from dreambox.plumbing.terminal import printable

LONGEST_LINE = 4096
BURST_LINES = 5000
LINES_A_FRAME = 50
RECENT_LINES = 50
REMEMBERED_WARNINGS = 1000


class Log:
    """Call it with text, which goes to standard error at once: printable, and at a bounded rate."""

    def __init__(self, clock: Clock) -> None:
        self.recent: deque[str] = deque(maxlen=RECENT_LINES)
        self.is_muted = False
        """While a state's replay says again what was said before."""
        self._clock = clock
        self._allowance, self._allowance_frame = BURST_LINES, 0
        self._dropping = False
        self._warnings: set[str] = set()

    def __call__(self, text: object) -> None:
        earned = max(self._clock.frame - self._allowance_frame, 0) * LINES_A_FRAME
        self._allowance, self._allowance_frame = min(self._allowance + earned, BURST_LINES), self._clock.frame
        if self._allowance == BURST_LINES:
            self._dropping = False
        for line in printable(str(text)).removesuffix("\n").split("\n"):
            if self._allowance:
                self._allowance -= 1
                self._emit(self.remember(line))
            elif not self._dropping:
                self._dropping = True
                self._emit(f"dreambox: the cart logs over {LINES_A_FRAME} lines a frame; dropping the rest")

    def warn(self, text: str) -> None:
        """The console's own remark on a cart. A mistake that is made every frame is reported once."""
        if text not in self._warnings:
            if len(self._warnings) == REMEMBERED_WARNINGS:
                self._warnings.clear()
            self._warnings.add(text)
            self(f"dreambox: {text}")

    def remember(self, line: str) -> str:
        """Keep a printable line for the crash screen, and return it as kept."""
        self.recent.append(line if len(line) <= LONGEST_LINE else line[:LONGEST_LINE] + "...")
        return self.recent[-1]

    def _emit(self, line: str) -> None:
        if self.is_muted:
            return
        with contextlib.suppress(OSError):  # a closed or full log never stops a game
            print(line, file=sys.stderr, flush=True)
