"""A console's place in time: the run that it is in, and the ways to another moment.

A WebAssembly cart's snapshot is loaded into the running machine, with a snapshot of that to fall back on.
A reset, or a Python cart's replay, happens in a new run, which replaces the old one only once it has arrived.
"""

import copy
import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from dreambox.carts.cart import Kind
from dreambox.carts.manifest import MAX_TEXT
from dreambox.carts.running import Run, Setup
from dreambox.clock import Clock
from dreambox.devices.screen import HEIGHT, WIDTH
from dreambox.plumbing.saved import Saved, checked
from dreambox.plumbing.terminal import one_line
from dreambox.settings import Preferences
from dreambox.states import copied, file, replayed
from dreambox.states.file import StateError, refusing_nonsense
from dreambox.states.replayed import Journal, Progress
from dreambox.storage import FileError
from dreambox.vdp import VdpError

REMEMBERED_STATES = 1000


class Snapshot(NamedTuple):
    saved: Saved
    step: int | None = None  # it is of the end of that step of this console, if that is known
    is_rough: bool = False  # its pictures are at 1x, and the console's were not


class Witness(Protocol):
    """Hears of all that happens to a console, to record it."""

    def before_frame(self, run: Run) -> None: ...
    def after_frame(self, run: Run) -> None: ...
    def rescaled(self, run: Run) -> None: ...
    def jumped(self, to: Snapshot | None) -> None:
        """None is a reset."""


class Timeline:
    """With `has_own_preferences` they are the player's, and no state changes them."""

    def __init__(self, setup: Setup, has_own_preferences: bool) -> None:
        self.steps = 0
        """Frames begun since the console was made. Nothing takes it back."""
        self.jumps = 0
        """Loads, rewinds and resets so far."""
        self.is_scale_locked = False
        """Set by a replay that needs its own scales."""
        self.witnesses: list[Witness] = []
        self._setup, self._has_own_preferences = setup, has_own_preferences
        self._boot_clock = copy.copy(setup.clock)
        self._boot_preferences = setup.preferences.as_table()
        self._programs = copied.Programs(setup.cart)
        self._present: int | None = None  # as `Snapshot.step`
        self._steps_of_states: dict[bytes, int] = {}
        self._candidate: Run | None = None
        self.run = Run(setup)
        self._journal = Journal(self.run) if self.run.is_python else None

    @property
    def runs(self) -> list[Run]:
        """The console's, and one that is on its way to a state."""
        return [run for run in (self.run, self._candidate) if run]

    def step(self, frames: int, draw: bool) -> None:
        run = self.run
        run.claim()
        if run.crash:
            raise run.crash
        run.machine.vdp.defer_drawing(not draw)
        for _ in range(frames):
            if run.machine.game.outcome:
                break
            journal = self._journal if run.is_python else None
            if journal:
                journal.before_frame(run.machine)
            for witness in self.witnesses:
                witness.before_frame(run)
            self._present = self.steps = self.steps + 1
            try:
                run.run_frame()
            finally:
                if journal:
                    journal.after_frame(run.machine)
                for witness in self.witnesses:
                    witness.after_frame(run)

    def set_scale(self, scale: int, antialias: bool) -> None:
        self.run.claim()
        vdp = self.run.machine.vdp
        if (scale, antialias) != (vdp.scale, vdp.antialias):
            vdp.set_scale(scale, antialias)
            self._present = None
            if self._journal:
                self._journal.note_scale(self.run.machine)
            for witness in self.witnesses:
                witness.rescaled(self.run)

    def snapshot(self, sharp: bool = True) -> Snapshot:
        run, vdp = self.run, self.run.machine.vdp
        run.claim()
        if run.is_python and self._journal:
            return Snapshot(
                replayed.save(run, self._journal), self._present if run.is_between_frames else None
            )
        if not run.is_between_frames:
            raise StateError("the game stopped in the middle of a frame, so there is no state to save")
        is_rough = not sharp and (vdp.scale > 1 or vdp.antialias)
        return Snapshot(copied.save(run, self._programs, not is_rough), self._present, is_rough)

    def restore(self, snapshot: Snapshot, progress: Progress | None = None, strict: bool = True) -> None:
        """One that fails leaves the game as it was."""
        self.run.claim()
        saved = snapshot.saved
        with refusing_nonsense():
            preferences = Preferences.from_table(saved["preferences"])
        if "script" in saved:
            self._replay(saved, progress or (lambda done, total: None), strict)
            snapshot = snapshot if strict else self.snapshot()._replace(step=None)
        elif self.run.is_python:
            with self._new_run() as run, refusing_nonsense():
                copied.load(run, saved, self._programs)
        else:
            self._load_in_place(saved, sharp=not snapshot.is_rough)
        if not self._has_own_preferences:
            _copy_preferences(preferences, self.run.machine.preferences)
        self._arrive(snapshot)

    def reset(self) -> None:
        self.run.claim()
        with self._new_run() as run:
            pass
        if not self._has_own_preferences:
            _copy_preferences(Preferences.from_table(self._boot_preferences), run.machine.preferences)
        self._journal = Journal(run) if run.is_python else None
        self._arrive(None)

    def save_state(self) -> bytes:
        snapshot = self.snapshot()
        state = self.encode(snapshot)
        if snapshot.step:
            self._steps_of_states[file.checksum(state)] = snapshot.step
            if len(self._steps_of_states) > REMEMBERED_STATES:
                del self._steps_of_states[next(iter(self._steps_of_states))]
        return state

    def encode(self, snapshot: Snapshot) -> bytes:
        """Its description is of the present."""
        saved = snapshot.saved | {"cart": self._identity}
        picture = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
        with suppress(VdpError):  # the game crashed by drawing too much
            picture = self.run.picture
        return file.encode(saved, self._identity["title"], self.run.machine.clock.frame, picture)

    def load_state(self, state: bytes, progress: Progress | None, strict: bool) -> None:
        saved = file.decode(state)
        with refusing_nonsense():
            self._check_cart(saved["cart"], may_be_edited=not strict and "script" in saved)
        self.restore(Snapshot(saved, self._steps_of_states.get(file.checksum(state))), progress, strict)

    @cached_property
    def _identity(self) -> Saved:
        """A folder gathers screenshots and states, so only a disc or a packed cart answers for its files."""
        cart = self._setup.cart
        if not cart:
            return {"title": "dreambox", "code": None, "files": None}
        files = None
        if cart.kind in (Kind.DISC, Kind.PACKED):
            sizes = sorted(entry.size for _, entry in cart.volume.walk() if not entry.is_dir)
            files = hashlib.sha256(repr(sizes).encode()).hexdigest()
        return {"title": cart.title, "code": cart.code_hash, "files": files and {cart.kind.value: files}}

    def _check_cart(self, theirs: Saved, may_be_edited: bool) -> None:
        ours, title = self._identity, one_line(checked(theirs["title"], str)[:MAX_TEXT])
        our_files, their_files = ours["files"] or {}, theirs["files"] or {}
        same_files = all(their_files.get(kind, files) == files for kind, files in our_files.items())
        if theirs["code"] == ours["code"] and same_files:
            return
        if title != one_line(ours["title"][:MAX_TEXT]):
            raise StateError(f"the state is from another cart, {title!r}, not {ours['title']!r}")
        if not may_be_edited:
            raise StateError(f"the state is from another version of {title!r}")

    def _load_in_place(self, saved: Saved, sharp: bool) -> None:
        run = self.run
        before = copied.save(run, self._programs, sharp)
        was = run.machine.game.outcome
        try:
            with refusing_nonsense():
                copied.load(run, saved, self._programs)
        except BaseException:
            copied.load(run, before, self._programs)
            run.machine.game.outcome = was
            raise
        run.crash, run.is_between_frames, run.is_interrupted = None, True, False

    def _replay(self, saved: Saved, progress: Progress, strict: bool) -> None:
        with refusing_nonsense():
            script = replayed.read_script(saved)
            if not (self._setup.cart and self._setup.cart.is_python and script.difficulty and script.scale):
                raise ValueError("it is not the replay of this Python cart")
            clock = copy.copy(self.run.machine.clock)
            clock.load_state(saved["clock"])
        start = {
            "difficulty": script.difficulty,
            "launcher_size": script.launcher_size,
            **script.scale._asdict(),
        }
        vdp = self.run.machine.vdp
        with self._new_run(clock=Clock(*script.clock), **start) as run:
            with _borrowing(run.machine.preferences, Preferences.from_table(script.preferences)):
                journal = Journal(run)
                straying = replayed.replay(run, journal, saved, script, progress)
            if straying and strict:
                raise StateError(f"{straying}. {replayed.reasons_to_stray()}")
            run.machine.clock.set(clock.start, clock.utc_offset)
            run.machine.vdp.set_scale(vdp.scale, vdp.antialias)
            journal.note_scale(run.machine)
        self._journal = journal
        if straying:
            run.machine.log.warn(straying)

    @contextmanager
    def _new_run(self, **changes: object) -> Iterator[Run]:
        """It has throwaway cards. If the block ends well, it takes the place and the cards of the old run."""
        old, vdp = self.run, self.run.machine.vdp
        usual = {"clock": copy.copy(self._boot_clock), "scale": vdp.scale, "antialias": vdp.antialias}
        with ExitStack() as failing:
            failing.callback(setattr, self, "_candidate", None)
            run = self._candidate = Run(replace(self._setup, data_dir=None, **usual | changes), old)  # type: ignore[arg-type]
            failing.callback(run.close)
            yield run
            failing.pop_all()
        self.run, self._candidate = run, None
        old.machine.files.abandon_half_saves()
        with suppress(FileError):  # the log has heard of it
            old.close()
        run.machine.files.take_cards_of(old.machine.files)

    def _arrive(self, snapshot: Snapshot | None) -> None:
        self.jumps += 1
        self._present = snapshot.step if snapshot and not snapshot.is_rough else None
        for witness in self.witnesses:
            witness.jumped(snapshot)


def _copy_preferences(source: Preferences, target: Preferences) -> None:
    for name in source.as_table():
        setattr(target, name, getattr(source, name))


@contextmanager
def _borrowing(preferences: Preferences, values: Preferences) -> Iterator[None]:
    """A cart may keep the object, so a replay uses the host's own, with other values and no file."""
    kept = dict(vars(preferences))
    _copy_preferences(values, preferences)
    preferences.path = None
    try:
        yield
    finally:
        vars(preferences).update(kept)
