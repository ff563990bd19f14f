"""Writes down a run as it goes: only what changes, and of the world outside, only what the cart asked."""

import base64
import hashlib
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from dreambox.carts.cart import Cart
from dreambox.carts.manifest import MAX_TEXT
from dreambox.errors import DreamboxError
from dreambox.input import PORTS, Button, MouseButton, MouseState, PadState
from dreambox.input.pads import FULL_TILT
from dreambox.machine import Machine
from dreambox.scripts.lines import HOST_CLOCK
from dreambox.scripts.reading import (
    BLANK_CARD,
    MAGIC,
    MAX_ANSWER_BYTES,
    MAX_CHARACTERS,
    MAX_LINE,
    MAX_LINES,
    VERSION,
)
from dreambox.settings import Preferences
from dreambox.storage import CARD_FILES

_DATA_LINE = 2048  # whole groups of four characters
_PLAIN_ANSWER = re.compile(rb"[ -~]{0,200}")


def fingerprint(cart: Cart) -> str:
    return cart.code_hash[:16]


def valid_preferences(preferences: Preferences) -> dict[str, Any]:
    """As a table, without those that a Python cart has set to nonsense, which its replay will do again."""
    table: dict[str, Any] = {}
    for name in Preferences().as_table():
        with suppress(DreamboxError, ValueError, TypeError):
            chosen = {name: Preferences(**{name: getattr(preferences, name)}).as_table()[name]}
            Preferences.from_table(chosen)
            table |= chosen
    return table


class ScriptWriter:
    """Call `before_frame` and `after_frame` around each frame. A frame is written whole or not at all."""

    def __init__(self, machine: Machine, cart: Cart | None, write: Callable[[bytes], object]) -> None:
        self.frames = 0
        self.is_full = False
        self._write = write
        self._waiting: list[str] = []
        self._lines = self._size = self._answer_bytes = 0
        self._data_names: set[str] = set()
        self.forget()
        self._scale = _scale(machine)
        self._settings = _settings(machine)
        self._seen_settings: object = None
        self.add_lines(_heading(machine, cart, [*self._settings, self._scale]))
        self.flush()

    def forget(self) -> None:
        """After a jump in time, a replay starts from no input and no answers, and needs the settings."""
        self._pads: list[PadState | None] = [PadState(), *[None] * (PORTS - 1)]
        self._mouse = MouseState()
        self._answers: dict[str, bytes] = {}
        self._settings, self._seen_settings = [], None

    def add_lines(self, lines: Iterable[str]) -> None:
        self._waiting += lines

    def add_actions(self, actions: Iterable[str]) -> None:
        """For the next frame."""
        self.add_lines([f"{self.frames + 1} {action}" for action in actions])

    def add_data(self, data: bytes) -> str:
        """Returns its name."""
        name = hashlib.sha256(data).hexdigest()[:16]
        if name not in self._data_names:
            self._data_names.add(name)
            text = base64.b64encode(zlib.compress(data, 1)).decode()
            self.add_lines(
                f"data {name} {text[at : at + _DATA_LINE]}" for at in range(0, len(text), _DATA_LINE)
            )
        return name

    def note_scale(self, machine: Machine) -> None:
        if (scale := _scale(machine)) != self._scale:
            self._scale = scale
            self.add_actions([scale])

    def before_frame(self, machine: Machine) -> None:
        self.note_scale(machine)
        seen = machine.clock.start, machine.clock.zone, *vars(machine.preferences).values()
        if seen != self._seen_settings:
            settings = _settings(machine)
            self.add_actions(line for line in settings if line not in self._settings)
            self._settings, self._seen_settings = settings, seen
        if (pads := [pad.upcoming for pad in machine.pads]) != self._pads:
            for port, (old, new) in enumerate(zip(self._pads, pads, strict=True)):
                self.add_actions(f"pad {port} {each}" if port else each for each in _differences(old, new))
            self._pads = pads
        if (mouse := machine.mouse.upcoming) != self._mouse:
            scroll = f" scroll {mouse.scroll:.0f}" if mouse.scroll else ""
            push = f" push {mouse.dx:.0f} {mouse.dy:.0f}" if mouse.dx or mouse.dy else ""
            self.add_actions(
                [f"mouse {mouse.x:.0f} {mouse.y:.0f}{_names(MouseButton(mouse.buttons))}{scroll}{push}"]
            )
            self._mouse = MouseState(*mouse[:3])

    def after_frame(self, machine: Machine) -> None:
        for question, turn, value in machine.answers.heard:
            if self._answers.get(question) != value:
                self._answers[question] = value
                self.add_actions([f"answer {json.dumps(question)} {turn} {self._spell(value)}"])
        self.flush()
        self.frames += not self.is_full

    def flush(self) -> None:
        if self._waiting and not self.is_full:
            text = "".join(f"{line}\n" for line in self._waiting)
            self._lines, self._size = self._lines + len(self._waiting), self._size + len(text)
            self.is_full = (
                self._lines >= MAX_LINES
                or self._size >= MAX_CHARACTERS - MAX_LINE
                or self._answer_bytes > MAX_ANSWER_BYTES
            )
            if not self.is_full:
                self._write(text.encode())
        self._waiting = []

    def _spell(self, answer: bytes) -> str:
        if _PLAIN_ANSWER.fullmatch(answer):
            return json.dumps(answer.decode())
        known = len(self._data_names)
        name = self.add_data(answer)
        self._answer_bytes += len(answer) * (len(self._data_names) - known)
        return name


def _heading(machine: Machine, cart: Cart | None, settings: list[str]) -> Iterator[str]:
    game = machine.game
    yield f"{MAGIC} {VERSION}"
    if cart:
        yield f"cart {fingerprint(cart)} {json.dumps(cart.title[:MAX_TEXT])}"
    yield f"difficulty {game.difficulty}"
    if game.args_valid:
        yield f"launcher {game.width} {game.height}"
    yield from settings
    yield from (f"card {device} {BLANK_CARD}" for device in CARD_FILES)
    yield ""


def _settings(machine: Machine) -> list[str]:
    clock = machine.clock
    start = HOST_CLOCK if clock.start is None else datetime.fromtimestamp(clock.start, clock.zone).isoformat()
    table = valid_preferences(machine.preferences)
    return [f"clock {start}", *(f"preference {name} {json.dumps(value)}" for name, value in table.items())]


def _scale(machine: Machine) -> str:
    return f"scale {machine.vdp.scale}" + " antialias" * machine.vdp.antialias


def _differences(old: PadState | None, new: PadState | None) -> Iterator[str]:
    if new is None:
        yield from ["unplug"] if old else []
        return
    if old is None:
        yield "plug"
        old = PadState()
    for verb, buttons in (("release", old.buttons & ~new.buttons), ("press", new.buttons & ~old.buttons)):
        if buttons:
            yield verb + _names(Button(buttons))
    for stick, was, now in (("left", old[1:3], new[1:3]), ("right", old[3:], new[3:])):
        if was != now:
            # Five places tell every 16-bit position apart.
            yield f"tilt {stick} " + " ".join(f"{round(axis / FULL_TILT, 5):g}" for axis in now)


def _names(buttons: Button | MouseButton) -> str:
    return "".join(f" {button.name}".lower() for button in buttons)
