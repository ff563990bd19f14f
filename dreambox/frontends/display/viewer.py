"""The window as `run` and `host` both use it: the newest picture, notices under it, and hotkeys."""

import sys
import time
from collections.abc import Callable
from typing import Protocol

import numpy as np

from dreambox.devices.screen import HEIGHT, WIDTH
from dreambox.errors import DreamboxError
from dreambox.frontends.display.hotkeys import Hotkeys
from dreambox.frontends.loop.main_loop import MainLoop
from dreambox.frontends.recording.pictures import Picture, capture_path, save_png
from dreambox.frontends.sdl.window import Window
from dreambox.input.controls import Event
from dreambox.plumbing import exported
from dreambox.plumbing.terminal import one_line
from dreambox.settings import Settings

Hint = tuple[str, str]  # a key, or "" for none, and words

_NOTICE_SECONDS = 3
_READING_SPEED = 15  # characters a second


class Cover(Protocol):
    """What takes the game's place in the window, and its input, for a while."""

    def handle(self, event: Event) -> None: ...
    def picture(self) -> Picture: ...


class Viewer:
    """Events that are not for `hotkeys` go to `listener`."""

    def __init__(self, window: Window, loop: MainLoop, settings: Settings) -> None:
        self.window = window
        self.hotkeys = Hotkeys(settings.layout(), self.attempt)
        self.actions = self.hotkeys.actions
        self.actions |= {"fullscreen": window.toggle_fullscreen, "screenshot": self._screenshot}
        self.shows_overlay = False
        self.listener: Callable[[Event], None] = lambda event: None
        self.cover: Cover | None = None
        self.overlay: Callable[[], list[str]] = list
        """Lines to show over the picture."""
        self.status: Callable[[], list[Hint]] = list
        """What the bar shows when there is no notice."""
        self.picture: Picture = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
        self.title = ""
        """Of the game, if there is one."""
        self._loop = loop
        self._drawn_picture = self.picture
        self._drawn_words: object = None
        self._drawn_title = ""
        self._notice, self._notice_ends = "", 0.0
        loop.chores.append(self._update)
        if settings["window", "fullscreen"]:
            window.toggle_fullscreen()

    def show(self, picture: Picture) -> None:
        """From any thread. A picture that has not been drawn yet is dropped."""
        self.picture = picture
        self._loop.wake()

    def notify(self, text: str) -> None:
        """From any thread: a line in the bar for a moment, and in the terminal."""
        self._notice = one_line(text)
        self._notice_ends = time.monotonic() + max(_NOTICE_SECONDS, len(text) / _READING_SPEED)
        print(f"dreambox: {self._notice}", file=sys.stderr)

    def attempt(self, name: str, action: Callable[[], None]) -> bool:
        """Whether it worked. A full disk is worth a notice, but is no reason to lose the game."""
        try:
            action()
        except (DreamboxError, OSError) as error:
            self.notify(f"{name} failed: {error}")
            return False
        return True

    def toggle_overlay(self) -> None:
        self.shows_overlay = not self.shows_overlay

    def dispatch(self, event: Event) -> None:
        if self.cover:
            self.cover.handle(event)
        elif not self.hotkeys.handle(event):
            self.listener(event)

    def _update(self) -> None:
        for event in self.window.poll():
            self.dispatch(event)
        if self.window.close_requested:
            self._loop.leave()
        if (title := self.title) != self._drawn_title:
            self._drawn_title = title
            is_named = title and not exported.game()  # an exported game's program has its name already
            self.window.set_title(f"{title} - dreambox" if is_named else exported.title())
        if self.cover:
            picture, overlay, hints = self.cover.picture(), "", []
        else:
            picture, hints = self.picture, self.status()
            overlay = "\n".join(self.overlay()) if self.shows_overlay else ""
        if time.monotonic() < self._notice_ends:
            hints = [("", self._notice[:1].upper() + self._notice[1:])]
        self._draw(picture, overlay, tuple(hints))

    def _draw(self, picture: Picture, overlay: str, hints: tuple[Hint, ...]) -> None:
        is_shown = picture is self._drawn_picture or np.array_equal(picture, self._drawn_picture)
        self._drawn_picture = picture
        if is_shown and (overlay, hints) == self._drawn_words and not self.window.needs_redraw:
            return
        self._drawn_words, bar = (overlay, hints), None
        if overlay or hints:
            from dreambox.frontends.display import lettering

            picture = lettering.captioned(picture, overlay) if overlay else picture
            bar = lettering.bar(hints, self.window.bar_size) if hints else None
        self.window.draw(picture, bar)

    def _screenshot(self) -> None:
        path = capture_path(".png")
        save_png(self.picture, path)
        self.notify(f"saved {path}")
