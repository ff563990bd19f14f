"""One session in the window: its hotkeys, its states, and what the bar says of it."""

import time
from contextlib import ExitStack, closing
from functools import partial

from dreambox.console import Console
from dreambox.frontends.display.capture_keys import CaptureKeys
from dreambox.frontends.display.key_hints import game_hints, hotkey_hint
from dreambox.frontends.display.state_keys import StateKeys
from dreambox.frontends.display.time_keys import TimeKeys
from dreambox.frontends.display.viewer import Hint, Viewer
from dreambox.frontends.game import Game
from dreambox.frontends.library.recents import Recent, add_recent
from dreambox.frontends.library.state_slots import LAST_QUIT, Slots
from dreambox.frontends.live import LiveFrontend
from dreambox.frontends.loop.session import Session
from dreambox.frontends.loop.stats import Stats
from dreambox.plumbing import exported

_KEYS_SECONDS, _TIPS_SECONDS = 7, 4


class Play:
    """Under a launcher and in a replay there is no going back, so there are no states."""

    def __init__(
        self, game: Game, session: Session, frontend: LiveFrontend, viewer: Viewer, stack: ExitStack
    ) -> None:
        self.game, self.session = game, session
        self.title = game.path.name
        self.states: StateKeys | None = None
        self.stats = Stats(session)
        self._frontend, self._viewer = frontend, viewer
        self._touches = frontend.controls.touches
        self._shown_since: float | None = None
        self._can_continue = False
        stack.callback(self._unbind, list(viewer.actions))
        self._time_keys = TimeKeys(viewer.hotkeys, session, frontend.pacer, frontend.presenter)
        self._captures = stack.enter_context(
            closing(CaptureKeys(viewer, session, frontend.presenter, self.stats))
        )
        viewer.status = self._status
        session.ask(self._begin)
        session.ending.append(self._end)

    @property
    def was_played(self) -> bool:
        """A game that was only looked at must not replace the state that was kept of a real one."""
        return self._frontend.controls.touches > self._touches or bool(self.states and self.states.has_loaded)

    def follow_settings(self, console: Console) -> None:
        self._time_keys.allow_rewinding(
            console, bool(self.states) and self._frontend.settings["play", "rewind"]
        )

    def return_to(self, moment: bytes) -> None:
        """In a cart that has been edited since."""

        def load(console: Console) -> None:
            console.load_state(moment, self.session.report_progress, strict=False)

        if self.states:
            self.states.replace_play("going back", "back where you were", load)

    def _begin(self, console: Console) -> None:
        self.title = console.title
        if console.cart and not (self.game.options.launch or self.game.replay):
            slots = Slots.of(console.cart, self._frontend.data_dir)
            self.states = StateKeys(self._viewer, self.session, slots, self._frontend.controls)
            self._can_continue = slots.path(LAST_QUIT).exists() and not self.game.first_slot
            if self.game.first_slot and not slots.path(self.game.first_slot).exists():
                self._viewer.notify("the game has changed since you quit it, so it starts anew")
            elif self.game.first_slot:
                self._viewer.attempt("loading", partial(self.states.load, self.game.first_slot))
            if not exported.game():  # or the emulator would offer the cart inside it
                add_recent(Recent(str(self.game.path.resolve()), self.title, str(slots.folder.resolve())))
        self.follow_settings(console)

    def _end(self, console: Console) -> None:
        is_unfinished = not (console.outcome or self.session.reached_limit or self.game.options.watch)
        if self.states and is_unfinished and self.was_played:
            self.states.keep_for_next_time(console)

    def _unbind(self, lasting: list[str]) -> None:
        self._viewer.status = list
        self._viewer.hotkeys.holds.clear()
        for action in self._viewer.actions.keys() - lasting:
            del self._viewer.actions[action]

    def _status(self) -> list[Hint]:
        session, layout = self.session, self._viewer.hotkeys.layout
        if session.progress is not None:
            return [
                ("", f"Playing up to the state: {session.progress:.0%}"),
                *hotkey_hint(layout, "menu", "Cancel"),
            ]
        has_begun = session.console and session.console.frame
        if not (has_begun or session.error or self._shown_since):
            return [("", "Starting")]
        self._shown_since = self._shown_since or time.monotonic()
        hints = [("", words) for words in (*self._time_keys.status, *self._captures.status)]
        if session.is_paused:
            hints += [("", "Paused"), *hotkey_hint(layout, "pause", "Go on")]
            hints += hotkey_hint(layout, "next_frame", "One frame")
        return hints or self._introduction(time.monotonic() - self._shown_since)

    def _introduction(self, seconds: float) -> list[Hint]:
        if seconds > _KEYS_SECONDS + _TIPS_SECONDS or self.game.replay:
            return []
        hotkeys = self._viewer.hotkeys
        way_out = hotkey_hint(hotkeys.layout, "menu", "Quit" if self.game.options.launch else "Menu")
        if seconds < _KEYS_SECONDS or not self.states:
            return game_hints(hotkeys.layout) + way_out
        tips = {
            "menu": "Menu: continue where you quit" if self._can_continue else "Menu",
            "return_to_edit": "Back to where you were",
            "save_state": "Save",
            "load_state": "Load",
            "rewind": "Rewind",
            "fast_forward": "Fast forward",
        }
        bound = hotkeys.actions | hotkeys.holds
        return [
            hint
            for name, words in tips.items()
            if name in bound
            for hint in hotkey_hint(hotkeys.layout, name, words)
        ]
