"""Plays an input script, recorded or written by hand. docs/replays.md has the format, and an example."""

import io
import os
import zlib
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TextIO
from weakref import WeakKeyDictionary

from dreambox.carts.cart import Cart
from dreambox.carts.errors import CartCrash
from dreambox.carts.manifest import MAX_TEXT
from dreambox.clock import Clock
from dreambox.console import Console
from dreambox.plumbing.terminal import one_line
from dreambox.scripts.feeding import feed, start_feeding
from dreambox.scripts.lines import Back, Check, Load, Reset, Scale
from dreambox.scripts.reading import MAGIC, VERSION, ReplayError, Script
from dreambox.scripts.writing import fingerprint
from dreambox.settings import Preferences
from dreambox.states.file import MAX_STATE_BYTES, StateError
from dreambox.states.replayed import reasons_to_stray
from dreambox.states.timeline import Snapshot

__all__ = ["Replay", "ReplayError", "picture_check"]

NATIVE = Scale(1, False)


def picture_check(console: Console) -> str:
    return f"{zlib.crc32(console.screen.data):08x}"


@dataclass
class _Place:
    """How far one console has come."""

    settled: int = -1
    is_edited: bool = False
    is_comparable: bool = False  # its pictures should be those of the recording
    moments: dict[Back, Snapshot] = field(default_factory=dict)


class Replay:
    """Its frames are the console's steps, which count from 1 and go on through any jump in time.

    `end` is the last, if the script says so. With `keeps_scale`, only the script can set the scale.
    """

    def __init__(self, name: str, file: TextIO | None = None) -> None:
        """Without a file, it is a script with no input."""
        script = Script(name, file or io.StringIO(f"{MAGIC} {VERSION}"))
        self.name, self.difficulty = script.name, script.difficulty
        self.end, self.last_change = script.end, script.last_change
        self.keeps_scale = script.reads_back
        self._script = script
        self._places = WeakKeyDictionary[Console, _Place]()

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        with Path(path).open(encoding="utf-8-sig") as file:
            return cls(one_line(os.fspath(path)), file)

    def boot(self, cart: Cart | str | os.PathLike[str], **options: Any) -> Console:
        """A `Console` that starts as the script's did. What the script states overrides `options`."""
        script = self._script
        asked = Scale(options.get("scale", 1), options.get("antialias", False))
        if script.cart and not script.scale and asked != NATIVE:
            self.keeps_scale = self._reads_back(cart, options)
        scale = (script.scale or NATIVE) if self.keeps_scale else asked
        stated = {"difficulty": script.difficulty, "launcher_size": script.launcher_size}
        options |= {name: value for name, value in stated.items() if value} | scale._asdict()
        options |= {"clock": Clock(*script.clock), "preferences": Preferences.from_table(script.preferences)}
        if script.cards:
            options["data_dir"] = None
        with ExitStack() as opened:
            console = opened.enter_context(Console(cart, **options))
            console.timeline.is_scale_locked = self.keeps_scale
            is_edited = self._is_edited(console)
            same_scale = self.keeps_scale or (scale == script.scale and not script.changes_scale)
            self._places[console] = _Place(is_edited=is_edited, is_comparable=same_scale and not is_edited)
            if script.cards:
                console.machine.files.restore_cards(
                    {name: card for name, card in script.cards.items() if card is not None}
                )
            if scale != asked and asked != NATIVE:
                console.machine.log.warn(
                    f"{self.name} keeps its own scale, as the cart reads its picture back"
                )
            start_feeding(script, console.machine)
            opened.pop_all()
        return console

    def apply(self, console: Console) -> None:
        """Give the console its next frame's input."""
        self.settle(console)
        feed(self._script, console.timeline.steps + 1, console.machine)

    def settle(self, console: Console) -> None:
        """Do what the player did after the last frame: load, rewind, reset or change the scale.

        That may undo a crash or an outcome, so call it before taking either for the end.
        """
        script, done = self._script, console.timeline.steps
        place = self._places.setdefault(console, _Place())
        if place.settled == done:
            return
        place.settled = done
        if place.is_comparable:
            self._compare(console, place)
        try:
            for back in (Back(done, False), Back(done, True)):
                if back in script.returns:
                    place.moments[back] = console.timeline.snapshot(sharp=not back.is_rough)
            for action in script.actions(done + 1):
                if isinstance(action, Scale) and self.keeps_scale:
                    console.timeline.set_scale(*action)
                elif isinstance(action, Reset | Load | Back):
                    self._jump(console, action, place)
        except StateError as error:
            raise ReplayError(f"{self.name}, after frame {done:,}: {error}") from None
        place.moments = {
            back: each for back, each in place.moments.items() if script.returns[back] > done + 1
        }

    def play(self, console: Console, frames: int | None = None, *, draw: bool = True) -> None:
        """Step so many frames, or else to the script's last line. It stops early if the game ends."""
        self.settle(console)
        for _ in range((self.end or self.last_change) - console.timeline.steps if frames is None else frames):
            if console.outcome:
                break
            self.apply(console)
            with suppress(CartCrash):
                console.step(draw=draw)
            self.settle(console)
            if console.crash:
                raise console.crash

    def _jump(self, console: Console, jump: Reset | Load | Back, place: _Place) -> None:
        if isinstance(jump, Load):
            state = self._script.unpack(f"data {jump.data}", MAX_STATE_BYTES)
            console.load_state(state, strict=not place.is_edited)
        elif isinstance(jump, Back):
            if jump not in place.moments:
                raise StateError(
                    f"frame {jump.frame:,} was not played from the script, so there is no going back to it"
                )
            console.timeline.restore(place.moments[jump])
        else:
            console.reset()
        start_feeding(self._script, console.machine)

    def _compare(self, console: Console, place: _Place) -> None:
        done = console.timeline.steps
        if not self.keeps_scale and Scale(console.scale, console.antialias) != self._script.scale:
            place.is_comparable = False  # a window has changed it, and targets carry over
            return
        for action in self._script.actions(done):
            if isinstance(action, Check) and not console.crash and action.picture != picture_check(console):
                place.is_comparable = False
                console.machine.log.warn(
                    f"{self.name} has gone astray by frame {done:,}. {reasons_to_stray()}"
                )

    def _reads_back(self, cart: Cart | str | os.PathLike[str], options: dict[str, Any]) -> bool:
        """A recording from before there were scales does not say, so it is played once to see."""
        with (
            self.boot(cart, **options | NATIVE._asdict() | {"data_dir": None}) as console,
            suppress(CartCrash),
        ):
            console.machine.log.is_muted = True
            self.play(console, draw=False)
        return console.timeline.run.has_read_back

    def _is_edited(self, console: Console) -> bool:
        if not (self._script.cart and console.cart) or self._script.cart[0] == fingerprint(console.cart):
            return False
        if (title := self._script.cart[1]) != console.title[:MAX_TEXT]:
            raise ReplayError(
                f"{self.name} was made with another cart, {title!r}, not {console.title!r}. "
                "To use it anyway, delete its `cart` line."
            )
        console.machine.log.warn(
            f"{self.name} was made with another cart of this title, and may play differently"
        )
        return True
