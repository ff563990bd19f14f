"""Writes down a play session as the script that `dreambox.replay` reads."""

import base64
import json
import zlib
from collections.abc import Iterator
from datetime import datetime
from typing import BinaryIO

from dreambox.console import Console
from dreambox.input import PORTS, Button, MouseButton, MouseState, PadState
from dreambox.input.pads import FULL_TILT
from dreambox.replay import (
    BLANK_CARD,
    MAGIC,
    MAX_CHARACTERS,
    MAX_LINE,
    MAX_LINES,
    MAX_TITLE,
    SHORTS,
    VERSION,
    fingerprint,
)
from dreambox.storage import CARD_FILES
from dreambox.storage.card_image import CARD_BYTES

_CARD_LINE = 96  # whole groups of four characters


class InputRecorder:
    """The console's clock must be a fixed one. Call `add` just before each step."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._frame = self._lines = self._size = 0
        self._full = False
        self._console: Console | None = None
        self._pads: list[PadState | None] = [PadState(), *[None] * (PORTS - 1)]
        self._mouse = MouseState()

    def add(self, console: Console) -> None:
        if self._full:
            return
        self._console, machine = console, console.machine
        changes = [
            *self._pad_changes([pad.upcoming for pad in machine.pads]),
            *self._mouse_changes(machine.mouse.upcoming),
        ]
        lines = [] if self._frame else list(_heading(console))
        lines += [f"{console.frame + 1} {change}" for change in changes]
        text = "".join(f"{line}\n" for line in lines)
        self._lines, self._size = self._lines + len(lines), self._size + len(text)
        self._full = self._lines >= MAX_LINES or self._size >= MAX_CHARACTERS - MAX_LINE
        if self._full:
            machine.log.warn(f"the input recording is full, and ends at frame {self._frame}")
        else:
            self._file.write(text.encode())
            self._frame = console.frame + 1

    def close(self) -> None:
        # The last frame that we heard of may have been called off, or have crashed.
        run = self._console.frame + bool(self._console.crash) if self._console else 0
        self._file.write(f"{max(1, min(self._frame, run))} end\n".encode())

    def _pad_changes(self, pads: list[PadState | None]) -> Iterator[str]:
        for port, (old, new) in enumerate(zip(self._pads, pads, strict=True)):
            if old != new:
                yield from (f"pad {port} {change}" if port else change for change in _differences(old, new))
        self._pads = pads

    def _mouse_changes(self, mouse: MouseState) -> Iterator[str]:
        if mouse != self._mouse:
            scroll = f" scroll {max(SHORTS[0], min(mouse.scroll, SHORTS[-1]))}" if mouse.scroll else ""
            yield f"mouse {mouse.x} {mouse.y}{_names(MouseButton(mouse.buttons))}{scroll}"
        self._mouse = mouse._replace(scroll=0)


def _heading(console: Console) -> Iterator[str]:
    machine, game = console.machine, console.machine.game
    yield f"{MAGIC} {VERSION}"
    if console.cart:
        yield f"cart {fingerprint(console.cart)} {json.dumps(console.title[:MAX_TITLE])}"
    yield f"difficulty {game.difficulty}"
    if game.args_valid:
        yield f"launcher {game.width} {game.height}"
    yield f"clock {datetime.fromtimestamp(machine.clock.timestamp, machine.clock.zone).isoformat()}"
    for name, value in machine.preferences.as_table().items():
        yield f"preference {name} {json.dumps(value)}"
    cards = machine.files.snapshot_cards()
    for device in CARD_FILES:
        packed = zlib.compress(cards[device][: CARD_BYTES + 1]) if device in cards else b""
        text = base64.b64encode(packed).decode() or BLANK_CARD
        for start in range(0, len(text), _CARD_LINE):
            yield f"card {device} {text[start : start + _CARD_LINE]}"
    yield ""


def _differences(old: PadState | None, new: PadState | None) -> Iterator[str]:
    if new is None:
        yield "unplug"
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
