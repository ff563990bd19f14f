"""The highest scale that the machine holds at 60 Hz, with half its time to spare.

It starts at the top and steps down. It steps up again only after some seconds in which even a cost that
grew with every pixel would have fitted easily, so it cannot hunt between two scales.
"""

import statistics

from dreambox.clock import FRAME_RATE
from dreambox.devices.screen import MAX_SCALE

BUDGET = 1000 / FRAME_RATE / 2  # milliseconds
_SPAN = 500  # milliseconds of play that are judged together
_FEWEST_FRAMES = 5  # so that loading a level is not taken for slowness
_EASY_SHARE, _EASY_SPANS = 0.8, 10


class AutoScale:
    def __init__(self) -> None:
        self._ceiling = MAX_SCALE
        self._times: list[float] = []
        self._elapsed = 0.0
        self._easy_spans = 0

    def choose(self, magnification: float) -> int:
        """For a window that shows the screen so many times over."""
        return max(min(int(magnification + 0.05), self._ceiling), 1)

    def note(self, scale: int, milliseconds: float) -> None:
        """What a frame cost."""
        self._times.append(milliseconds)
        self._elapsed += max(milliseconds, 2 * BUDGET)
        if self._elapsed < _SPAN or len(self._times) < _FEWEST_FRAMES:
            return
        usual, self._times, self._elapsed = statistics.median(self._times), [], 0
        is_easy = usual * ((scale + 1) / scale) ** 2 < BUDGET * _EASY_SHARE
        self._easy_spans = self._easy_spans + 1 if is_easy else 0
        if usual > BUDGET:
            self._ceiling = max(scale - 1, 1)
        elif self._easy_spans == _EASY_SPANS:
            self._ceiling, self._easy_spans = min(max(self._ceiling, scale + 1), MAX_SCALE), 0
