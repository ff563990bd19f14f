"""The hotkeys that work on time: pause, one frame, slow motion, fast forward and rewind."""

from dreambox.console import Console
from dreambox.frontends.display.hotkeys import Hotkeys
from dreambox.frontends.loop.pacer import Pacer
from dreambox.frontends.loop.presenter import Presenter
from dreambox.frontends.loop.session import Session
from dreambox.states import Rewinder

FAST, SLOW = 4, 1 / 4


class TimeKeys:
    def __init__(self, hotkeys: Hotkeys, session: Session, pacer: Pacer, presenter: Presenter) -> None:
        self._hotkeys, self._session, self._pacer, self._presenter = hotkeys, session, pacer, presenter
        self._is_slow = self._is_at_start = False
        self._rewinder: Rewinder | None = None
        hotkeys.actions |= {"next_frame": session.advance, "slow_motion": self._toggle_slow_motion}
        hotkeys.actions["pause"] = session.toggle_pause
        hotkeys.holds["fast_forward"] = self._hurry
        session.after.append(self._remember)
        self._hurry(False)

    @property
    def status(self) -> list[str]:
        if self._session.step_back:
            return ["That is as far back as it goes" if self._is_at_start else "Rewinding"]
        return {FAST: ["Fast forward"], SLOW: ["Slow motion"]}.get(self._pacer.speed, [])

    def allow_rewinding(self, console: Console, is_allowed: bool) -> None:
        """Where there is none, its key is the game's."""
        if not (is_allowed and Rewinder.suits(console)):
            self._rewinder = None
            self._hotkeys.holds.pop("rewind", None)
        elif not self._rewinder:
            self._rewinder = Rewinder(console)
            self._hotkeys.holds["rewind"] = self._rewind

    def _toggle_slow_motion(self) -> None:
        self._is_slow = not self._is_slow
        self._hurry(False)

    def _hurry(self, is_held: bool) -> None:
        self._pacer.speed = FAST if is_held else SLOW if self._is_slow else 1
        self._presenter.is_hurried = is_held

    def _rewind(self, is_held: bool) -> None:
        self._session.step_back = self._step_back if is_held else None
        self._session.wake()

    def _step_back(self, console: Console) -> None:
        self._is_at_start = not (self._rewinder and self._rewinder.back())

    def _remember(self, console: Console) -> None:
        if self._rewinder:
            self._rewinder.remember()
