"""Takes the console's picture, gives it its look, and hands it to whoever shows it."""

import math
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from dreambox.console import Console
from dreambox.devices.screen import HEIGHT, WIDTH
from dreambox.frontends.loop.pacer import PERIOD
from dreambox.frontends.recording.pictures import Picture
from dreambox.input import MouseState
from dreambox.looks import Look

if TYPE_CHECKING:
    from dreambox.looks.television import Television


class Presenter:
    """With no look, not even the video output that a game chooses changes the picture."""

    def __init__(self, look: Look | None) -> None:
        self.look = look
        self.viewers: list[Callable[[Picture], None]] = []
        """They hear only of a picture that may have changed."""
        self.is_hurried = False
        """Whether frames come faster than anyone could see them."""
        self._shown_look = Look()
        self._picture: Picture | None = None
        self._source: object = None
        self._shown_at = 0.0

    def picture(self, console: Console) -> Picture:
        look = self.look.preferring(console.machine.preferences.video_output) if self.look else Look()
        source = console.machine.vdp.picture_changes, look, look.moves and console.frame
        if self._picture is None or source != self._source:
            self._picture, self._shown_look, self._source = self._with_look(console, look), look, source
            for viewer in self.viewers:
                viewer(self._picture)
        return self._picture

    def after_frame(self, console: Console) -> None:
        now = time.perf_counter()
        if self.is_hurried and now - self._shown_at < PERIOD * 0.9:
            return
        if self.viewers or (self.look and self.look.interlace):  # which needs each frame before
            self._shown_at = now
            self.picture(console)

    def after_change(self, console: Console) -> None:
        self._source = None
        if self.viewers:
            self.picture(console)

    def on_screen(self, mouse: MouseState) -> MouseState:
        """From the pixels of the picture that was shown to the console's own."""
        zoom = 1 if self._picture is None else len(self._picture) / HEIGHT
        x, y = (mouse.x + 0.5) / zoom, (mouse.y + 0.5) / zoom
        if self._shown_look.tube:
            x, y = self._television.to_screen(x, y)
            x, y = max(0, min(x, WIDTH - 1)), max(0, min(y, HEIGHT - 1))  # its rim lies beyond the screen
        return mouse._replace(x=math.floor(x), y=math.floor(y))

    def _with_look(self, console: Console, look: Look) -> Picture:
        if look.is_plain:
            return console.screen
        self._television.look = look
        return self._television.show(console.screen, console.frame)

    @cached_property
    def _television(self) -> Television:
        from dreambox.looks.television import Television  # most runs have no look

        return Television(Look())
