"""Play in a window, with a menu between and over the games."""

import time
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from dreambox.carts.errors import CartCrash
from dreambox.errors import DreamboxError
from dreambox.frontends.display.picture_control import PictureControl
from dreambox.frontends.display.play import Play
from dreambox.frontends.display.viewer import Viewer
from dreambox.frontends.game import Game
from dreambox.frontends.live import LiveFrontend
from dreambox.frontends.loop.main_loop import MainLoop
from dreambox.frontends.loop.session import Session
from dreambox.frontends.options import RunOptions
from dreambox.frontends.sdl.display import suitable_size
from dreambox.frontends.sdl.window import Window
from dreambox.input.controls import ControllerEvent
from dreambox.plumbing import exported
from dreambox.plumbing.terminal import printable
from dreambox.settings import offer_template, settings_path
from dreambox.settings.schema import Table

if TYPE_CHECKING:
    from dreambox.frontends.menu.menu import Menu

LAUNCHER_CRASH_SECONDS = 5


class DesktopFrontend(LiveFrontend):
    """A game that was named in the command ends the run. One from the menu leads back to the menu."""

    def __init__(self, options: RunOptions, loop: MainLoop, stack: ExitStack) -> None:
        offer_template(settings_path())
        super().__init__(options, loop, stack)
        size = options.launch.size if options.launch else suitable_size()
        self.window = stack.enter_context(closing(Window(size, self.settings["window", "smooth"])))
        self.picture = PictureControl(options, self.settings, self.presenter)
        self.play: Play | None = None
        self.viewer = viewer = Viewer(self.window, loop, self.settings)
        viewer.listener, self.controllers.listener = self.hear, self._hear_controller
        viewer.actions |= {"menu": self._open_menu, "quit": loop.leave, "overlay": viewer.toggle_overlay}
        self.presenter.viewers.append(viewer.show)
        self._menu: Menu | None = None
        self._chosen: Game | None = None
        self._has_library = options.cart is None
        self._moment: bytes | None = None  # of the game that is being edited
        self._leave_at = float("inf")
        self._is_hearing_controller = False
        loop.chores.append(self._tend_window)
        self._tend_window()

    @property
    def must_stop(self) -> bool:
        return super().must_stop or bool(self._chosen)

    @property
    def menu(self) -> Menu:
        from dreambox.frontends.menu.menu import Menu  # a start need not wait for it

        self._menu = self._menu or self._stack.enter_context(closing(Menu(self)))
        return self._menu

    def surroundings(self, game: Game) -> dict[str, Any]:
        return super().surroundings(game) | {
            "scale": self.picture.scale,
            "antialias": self.picture["antialias"],
        }

    def new_session(self, game: Game, stack: ExitStack) -> Session:
        if self.play:  # --watch is starting it again
            self._keep_moment(self.play)
        session = super().new_session(game, stack)
        session.outlives_crash = not game.options.frames
        session.is_in_menu = bool(self.viewer.cover)
        self.viewer.hotkeys.layout = self.controls.layout
        self.play = play = Play(game, session, self, self.viewer, stack)
        self.picture.serve(session, play.stats)
        if game.options.watch and self._moment:
            self.viewer.actions["return_to_edit"] = partial(play.return_to, self._moment)
        return session

    def next_game(self) -> Game | None:
        session, self.play = self.session, None
        if self._has_library and not self.must_stop:
            self.menu.open()
            if session and session.error and session.error is not self.reported:
                self.menu.show_failure(session.error)
            self.loop.run_until(lambda: self._chosen)
        if self._has_library or self._chosen:
            self.session = None  # its outcome is not the run's
        if self.loop.is_leaving or not self._chosen:
            return None
        game, self._chosen, self._has_library = self._chosen, None, True
        return game

    def choose(self, game: Game) -> None:
        """End the game in hand, and play this one."""
        self._chosen = game

    def change_settings(self, section: str, changes: Table) -> None:
        """They take effect at once, and are saved."""
        try:
            self.settings.change(section, changes)
        finally:
            for key in changes if section == "picture" or "video_output" in changes else ():
                self.picture.follow_setting(key)
            layout = self.settings.layout(self.play.game.suggested_controls if self.play else None)
            self.controls.layout = self.viewer.hotkeys.layout = layout
            self.controllers.dead_zone = self.settings["sticks", "dead_zone"]
            self.window.smooth = self.settings["window", "smooth"]
            if section == "window" and changes.get("fullscreen") == (not self.window.is_fullscreen):
                self.window.toggle_fullscreen()
            if self.play:
                self.play.session.ask(self.play.follow_settings)

    def tell(self, text: str) -> None:
        self.viewer.notify(text)

    def report_error(self, session: Session) -> None:
        from dreambox.frontends.display.lettering import crash_screen

        error = session.error
        if error is None or error is self.reported:
            return
        super().report_error(session)
        cause, trace = (
            (error.cause, error.trace) if isinstance(error, CartCrash) else (printable(str(error)), "")
        )
        is_watched = self.play and self.play.game.options.watch
        advice = "Save a file to run it again." if is_watched else "Open the menu to load, reset or quit."
        if self.options.launch:
            advice, self._leave_at = "The launcher will go on.", time.monotonic() + LAUNCHER_CRASH_SECONDS
        self.viewer.show(
            crash_screen(cause, trace, session.console.log_lines if session.console else [], advice)
        )

    def _hear_controller(self, event: ControllerEvent) -> None:
        self._is_hearing_controller = True
        self.viewer.dispatch(event)
        self._is_hearing_controller = False

    def _open_menu(self) -> None:
        if self.session and self.session.progress is not None:
            self.session.call_off()
        elif self.options.launch and not self._is_hearing_controller:
            self.loop.leave()
        else:
            self.menu.open()

    def _keep_moment(self, play: Play) -> None:
        """Only a Python cart's state outlasts an edit, since it is the input that led there."""
        console = play.session.console
        is_python = console and console.cart and console.cart.is_python
        if console and is_python and console.frame and (play.was_played or not self._moment):
            with suppress(DreamboxError):  # it is packed, or has run too long
                self._moment = console.save_state()

    def _tend_window(self) -> None:
        window, session = self.window, self.session
        self.viewer.title = self.play.title if self.play else ""
        self.picture.magnification = window.magnification
        machine = session.console.machine if session and session.console and session.is_playing else None
        window.set_typing(bool(machine and machine.keyboard.wants_text))
        window.capture_mouse(
            bool(machine and machine.mouse.captured and self.play and not self.play.game.replay)
        )
        if session and session.is_running and isinstance(session.error, CartCrash):
            self.report_error(session)
        if time.monotonic() > self._leave_at:
            self.loop.leave()
        clicked, dropped, window.bar_clicked, window.dropped = window.bar_clicked, window.dropped, False, None
        if self.options.launch:
            return
        if dropped and not exported.game():
            self.menu.offer(dropped)
        elif clicked and not self.viewer.cover:
            self._open_menu()
