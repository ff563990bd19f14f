"""Saving, loading and resetting in the window. Each is a job for the console's thread."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from dreambox.console import Console
from dreambox.frontends.display.viewer import Viewer
from dreambox.frontends.library.state_slots import BEFORE_LOAD, LAST_QUIT, NAMES, NUMBERED, Slots
from dreambox.frontends.loop.session import Hook, Session
from dreambox.input.controls import Controls
from dreambox.states import StateError, read_state


class StateKeys:
    def __init__(self, viewer: Viewer, session: Session, slots: Slots, controls: Controls) -> None:
        self.slots, self.slot = slots, NUMBERED[0]
        self.has_loaded = False
        self._viewer, self._session, self._controls = viewer, session, controls
        self._touches_at_load: int | None = None
        viewer.actions |= {
            "save_state": lambda: self.save(self.slot),
            "load_state": lambda: self.load(self.slot),
            "undo_load": lambda: self.load(BEFORE_LOAD),
            "next_slot": self._next_slot,
        }

    def save(self, slot: str) -> None:
        def save(console: Console) -> None:
            self.slots.write(slot, console.save_state())
            self._viewer.notify(f"saved in slot {slot}")

        self.slot = slot
        self._ask("saving", save)

    def load(self, slot: str) -> None:
        if not self.slots.path(slot).exists():
            self._viewer.notify(f"{NAMES[slot].lower()}: there is no state")
            return
        state = read_state(self.slots.path(slot))
        self.slot = slot if slot in NUMBERED else self.slot
        if slot == BEFORE_LOAD:
            self._touches_at_load = None  # an undo can itself be undone
        self.replace_play("loading", f"loaded: {NAMES[slot].lower()}", partial(self._load, state))

    def reset(self) -> None:
        self.replace_play("resetting", "reset", Console.reset)

    def replace_play(self, doing: str, done: str, replace: Hook) -> None:
        """The play is kept, so that this can be undone, unless it was only a look at the last load."""

        def job(console: Console) -> None:
            before = None
            if console.frame and not console.crash and self._controls.touches != self._touches_at_load:
                with suppress(StateError):  # it has run too long to be saved
                    before = console.save_state()
            replace(console)
            self.has_loaded, self._touches_at_load = True, self._controls.touches
            self._viewer.notify(done)
            if before:
                self._viewer.attempt(
                    "keeping the play before", partial(self.slots.write, BEFORE_LOAD, before)
                )

        self._ask(doing, job)

    def keep_for_next_time(self, console: Console) -> None:
        self._viewer.attempt("keeping a state", lambda: self.slots.write(LAST_QUIT, console.save_state()))

    def _load(self, state: bytes, console: Console) -> None:
        console.load_state(state, self._session.report_progress)

    def _ask(self, doing: str, job: Callable[[Console], None]) -> None:
        def attempt(console: Console) -> None:
            self._viewer.attempt(doing, partial(job, console))

        self._session.ask(attempt)

    def _next_slot(self) -> None:
        self.slot = NUMBERED[(NUMBERED.index(self.slot) + 1) % len(NUMBERED)]
        self._viewer.notify(f"slot {self.slot}" + ("" if self.slots.path(self.slot).exists() else " (empty)"))
