"""The window as `run` and `host` both use it: the newest picture, notices over it, and hotkeys."""

import sys
import time
from collections.abc import Callable

import numpy as np

from dreambox.devices.screen import SCREEN_SIZE
from dreambox.errors import DreamboxError
from dreambox.frontends.loop.main_loop import MainLoop
from dreambox.frontends.recording.pictures import Picture, capture_path, save_png
from dreambox.frontends.sdl.window import Window
from dreambox.input.controls import Event, KeyEvent
from dreambox.plumbing.terminal import one_line
from dreambox.settings import Settings

_NOTICE_SECONDS = 3


class Viewer:
    """`actions` are what the settings' hotkeys do. Every other event goes to `listener`."""

    def __init__(self, window: Window, loop: MainLoop, settings: Settings) -> None:
        self.window = window
        self.actions: dict[str, Callable[[], None]] = {
            "fullscreen": window.toggle_fullscreen,
            "screenshot": self._screenshot,
        }
        self.listener: Callable[[Event], None] = lambda event: None
        self.status: Callable[[], list[str]] = list
        """Lines to show over the picture."""
        self._loop = loop
        self._hotkeys = {key: action for action, keys in settings.hotkeys.items() for key in keys}
        self._picture: Picture = np.zeros((*SCREEN_SIZE[::-1], 3), np.uint8)
        self._drawn_picture, self._drawn_caption = self._picture, ""
        self._title = self._drawn_title = ""
        self._notice, self._notice_ends = "", 0.0
        loop.chores.append(self._update)
        if settings.fullscreen:
            window.toggle_fullscreen()

    def show(self, picture: Picture, title: str | None = None) -> None:
        """From any thread. A picture that has not been drawn yet is dropped."""
        self._picture, self._title = picture, title or self._title
        self._loop.wake()

    def notify(self, text: str) -> None:
        """From any thread: a line on the screen for a moment, and in the terminal."""
        self._notice, self._notice_ends = one_line(text), time.monotonic() + _NOTICE_SECONDS
        print(f"dreambox: {self._notice}", file=sys.stderr)

    def attempt(self, name: str, action: Callable[[], None]) -> bool:
        """Whether it worked. A full disk is worth a notice, but is no reason to lose the game."""
        try:
            action()
        except (DreamboxError, OSError) as error:
            self.notify(f"{name} failed: {error}")
            return False
        return True

    def _update(self) -> None:
        for event in self.window.poll():
            self._dispatch(event)
        if self.window.close_requested:
            self._loop.leave()
        if self._title != self._drawn_title:
            self._drawn_title = self._title
            self.window.set_title(f"{self._title} - dreambox")
        notices = [self._notice] if time.monotonic() < self._notice_ends else []
        picture, caption = self._picture, "\n".join([*self.status(), *notices])
        is_shown = picture is self._drawn_picture or np.array_equal(picture, self._drawn_picture)
        self._drawn_picture = picture
        if self.window.needs_redraw or not is_shown or caption != self._drawn_caption:
            self._drawn_caption = caption
            if caption:
                from dreambox.frontends.display.lettering import captioned

                picture = captioned(picture, caption)
            self.window.draw(picture)

    def _dispatch(self, event: Event) -> None:
        if not isinstance(event, KeyEvent) or self._hotkeys.get(event.name) not in self.actions:
            self.listener(event)
        elif event.down and not event.repeat:
            action = self._hotkeys[event.name]
            self.attempt(action, self.actions[action])

    def _screenshot(self) -> None:
        path = capture_path(".png")
        save_png(self._picture, path)
        self.notify(f"saved {path}")
