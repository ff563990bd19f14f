"""The menu as the window sees it: something that covers the game, and takes its input."""

import time
from pathlib import Path

from dreambox.devices.screen import HEIGHT
from dreambox.frontends.loop.pacer import PERIOD
from dreambox.frontends.menu.drawing.painter import Painter
from dreambox.frontends.menu.navigation import Navigation
from dreambox.frontends.menu.pages import Context, Desktop, carts, home
from dreambox.frontends.recording.pictures import Picture
from dreambox.input import MouseState
from dreambox.input.controls import Event, KeyEvent

_MAX_SCALE = 2
_ANIMATED_SECONDS = 10  # after the last input; a menu that is left alone costs nothing
_UNCOVERED_HOTKEYS = ("fullscreen", "quit")


class Menu:
    def __init__(self, desktop: Desktop) -> None:
        self._desktop, self._viewer = desktop, desktop.viewer
        self._navigation = Navigation(self._viewer.attempt, self._go_back)
        self._context = Context(desktop, self._navigation, self.dismiss)
        self._painter: Painter | None = None
        self._picture: Picture | None = None
        self._game_picture: Picture | None = None
        self._painted_at = self._touched_at = 0.0

    def close(self) -> None:
        if self._painter:
            self._painter.close()

    def open(self) -> None:
        self._navigation.clear()
        self._navigation.open(lambda: home.page(self._context))
        self._desktop.controls.let_go()
        self._viewer.hotkeys.let_go()
        self._cover(True)

    def dismiss(self) -> None:
        self._navigation.clear()
        self._cover(False)

    def offer(self, path: Path) -> None:
        """Play a file that was dropped on the window, after any question that it raises."""
        self.open()
        carts.play(self._context, path)

    def show_failure(self, error: BaseException) -> None:
        self._navigation.open(lambda: carts.failure(self._context, error))

    def handle(self, event: Event) -> None:
        self._touched_at = time.monotonic()
        if isinstance(event, MouseState):
            scale = 1 if self._picture is None else len(self._picture) // HEIGHT
            event = event._replace(x=event.x // scale, y=event.y // scale)
        hotkeys = self._viewer.hotkeys
        is_hotkey = isinstance(event, KeyEvent) and hotkeys.action_of(event.name) in _UNCOVERED_HOTKEYS
        (hotkeys if is_hotkey and not self._navigation.prompt else self._navigation).handle(event)

    def picture(self) -> Picture:
        now, painter = time.monotonic(), self._suitable_painter()
        self._navigation.tick()
        shown = self._viewer.picture if self._desktop.play else None
        if shown is not self._game_picture:  # a setting has changed its look, or a last frame has come
            self._game_picture, self._touched_at = shown, now
            painter.show_game(shown)
            self._navigation.refresh()
        is_due = now - self._painted_at > PERIOD and now - self._touched_at < _ANIMATED_SECONDS
        if self._picture is None or is_due:
            self._picture, self._painted_at = painter.paint(self._navigation), now
        return self._picture

    def _suitable_painter(self) -> Painter:
        scale = 1 if self._viewer.window.magnification < 1.1 else _MAX_SCALE
        if not self._painter or self._painter.scale != scale:
            self.close()
            self._painter, self._picture, self._game_picture = Painter(scale), None, None
        return self._painter

    def _go_back(self) -> None:
        if self._desktop.play:
            self.dismiss()

    def _cover(self, is_open: bool) -> None:
        self._viewer.cover = self if is_open else None
        self._picture, self._touched_at = None, time.monotonic()
        if play := self._desktop.play:
            play.session.is_in_menu = is_open
            play.session.wake()
