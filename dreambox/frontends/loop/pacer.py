"""Sixty frames a second, on a grid, so that one late frame does not move the rest."""

import time

from dreambox.clock import FRAME_RATE

PERIOD = 1 / FRAME_RATE
MAX_CATCH_UP = 6 * PERIOD


class Pacer:
    def __init__(self) -> None:
        self.speed = 1.0
        self.due = -float("inf")
        """When the current frame should have started, by `time.perf_counter`."""

    def restart(self) -> None:
        """Count from now: time spent loading is not time to catch up."""
        self.due = time.perf_counter()

    def wait(self) -> None:
        """Return when the next frame is due. After a pause or a long stall, the grid starts anew."""
        self.due += PERIOD / self.speed
        now = time.perf_counter()
        if now - self.due > MAX_CATCH_UP:
            self.due = now
        elif now < self.due:
            time.sleep(self.due - now)
