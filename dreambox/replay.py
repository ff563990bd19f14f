"""Input scripts: a play session as text, recorded or written by hand. docs/replays.md has the format.

replay = Replay.load("win.txt")
with replay.boot("cart.dbx") as console:
    replay.play(console)
    console.outcome
"""

import base64
import json
import os
import re
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

from dreambox.carts.cart import Cart
from dreambox.clock import EARLIEST, LATEST, Clock
from dreambox.console import Console
from dreambox.devices.game import DIFFICULTIES
from dreambox.errors import DreamboxError
from dreambox.input import PORTS, Button, Mouse, MouseButton, MouseState, Pad, PadState
from dreambox.plumbing.terminal import one_line
from dreambox.settings import Preferences
from dreambox.storage import CARD_FILES
from dreambox.storage.card_image import CARD_BYTES

MAGIC, VERSION = "dreambox-input", 1
MAX_LINE = 4096
MAX_TITLE = 200
MAX_LINES = 1_000_000
MAX_CHARACTERS = 64 << 20

_WORD = re.compile(r'"(?:\\.|[^"\\])*"|#.*|[^\s#]+')
_COUNTS = range(1, 1 << 31)
SHORTS = range(-(1 << 15), 1 << 15)
BLANK_CARD = "blank"


class ReplayError(DreamboxError):
    """An input script that cannot be read, or that belongs to another cart."""


class _Action(NamedTuple):
    port: int | None  # None is the mouse
    method: Callable[..., None]
    arguments: tuple[Any, ...]


class Replay:
    """Frames count from 1. `end` is the last one, if the script says so."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.end: int | None = None
        self.last_change = 0
        self.difficulty: int | None = None
        self._cart: tuple[str, str] | None = None
        self._launcher_size: tuple[int, int] | None = None
        self._clock: tuple[int, int] | tuple[()] = ()
        self._preferences: dict[str, Any] = {}
        self._packed_cards: dict[str, bytearray] = {}
        self._cards: dict[str, bytes] = {}
        self._actions: dict[int, list[_Action]] = {}

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        replay, number, size, greeted = cls(one_line(os.fspath(path))), 0, 0, False
        try:
            with Path(path).open(encoding="utf-8-sig") as file:
                for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
                    size += len(line)
                    if len(line) > MAX_LINE:
                        raise ValueError(f"a line has at most {MAX_LINE:,} characters")
                    if number > MAX_LINES or size > MAX_CHARACTERS:
                        raise ValueError(
                            f"a script has at most {MAX_LINES:,} lines and {MAX_CHARACTERS >> 20} MiB"
                        )
                    if words := [word for word in _WORD.findall(line) if word[0] != "#"]:
                        (replay._read if greeted else _check_version)(words)
                        greeted = True
        except UnicodeDecodeError:
            raise ReplayError(f"{replay.name} is not UTF-8 text") from None
        except (ValueError, DreamboxError) as error:
            raise ReplayError(f"{replay.name}, line {number}: {one_line(error)}") from None
        if not greeted:
            raise ReplayError(f"{replay.name} is empty; a script starts with `{MAGIC} {VERSION}`")
        replay._unpack_cards()
        return replay

    def boot(self, cart: Cart | str | os.PathLike[str], **options: Any) -> Console:
        """A `Console` that starts as the script's did. What the script states overrides `options`."""
        stated = {"difficulty": self.difficulty, "launcher_size": self._launcher_size}
        options |= {name: value for name, value in stated.items() if value}
        options |= {"clock": Clock(*self._clock), "preferences": Preferences.from_table(self._preferences)}
        if self._packed_cards:
            options["data_dir"] = None
        with ExitStack() as opened:
            console = opened.enter_context(Console(cart, **options))
            self._check_cart(console)
            if self._packed_cards:
                console.machine.files.restore_cards(self._cards)
            opened.pop_all()
        return console

    def apply(self, console: Console) -> None:
        """Give the console its next frame's input."""
        machine = console.machine
        for port, method, arguments in self._actions.get(console.frame + 1, ()):
            method(machine.mouse if port is None else machine.pads[port], *arguments)

    def play(self, console: Console, frames: int | None = None) -> None:
        """Step so many frames, or else to the script's last line. It stops early if the game ends."""
        for _ in range((self.end or self.last_change) - console.frame if frames is None else frames):
            if console.outcome:
                break
            self.apply(console)
            console.step()

    def _check_cart(self, console: Console) -> None:
        if self._cart and console.cart and self._cart[0] != fingerprint(console.cart):
            if self._cart[1] != console.title[:MAX_TITLE]:
                raise ReplayError(
                    f"{self.name} was made with another cart, {self._cart[1]!r}, not {console.title!r}. "
                    "To use it anyway, delete its `cart` line."
                )
            console.machine.log.warn(
                f"{self.name} was made with another cart of this title, and may play differently"
            )

    def _read(self, words: list[str]) -> None:
        keyword, *rest = words
        if keyword[0] in "+-0123456789":
            return self._read_action(_number(keyword, "a frame", _COUNTS), [word.lower() for word in rest])
        match keyword.lower(), *rest:
            case "cart", digest, title:
                self._cart = digest.lower(), str(_value(title))
            case "difficulty", level:
                self.difficulty = _number(level, "the difficulty", DIFFICULTIES)
            case "launcher", width, height:
                self._launcher_size = _number(width, "a width", _COUNTS), _number(height, "a height", _COUNTS)
            case "clock", *moment:
                self._clock = _clock(" ".join(moment))
            case "preference", name, value:
                self._preferences[name.lower()] = _value(value)
                Preferences.from_table(self._preferences)
            case "card", device, text if device in CARD_FILES:
                packed = self._packed_cards.setdefault(device, bytearray())
                packed += b"" if text == BLANK_CARD else base64.b64decode(text, validate=True)
            case _:
                raise ValueError(
                    f"cannot read {' '.join(words)[:60]!r}; a line starts with a frame number, or is one of: "
                    'cart HASH "TITLE", difficulty N, launcher W H, clock TIME, preference NAME VALUE, '
                    "card ma|mb DATA"
                )

    def _read_action(self, frame: int, words: list[str]) -> None:
        port = 0
        if words[:1] == ["pad"] and len(words) > 1:
            port, words = _number(words[1], "a pad", range(PORTS)), words[2:]
        match words:
            case ["press" | "release" as verb, *names] if names:
                action = _Action(port, getattr(Pad, verb), (Button.named(*names),))
            case ["tap", *names] if names:
                self._read_action(frame, ["pad", str(port), "press", *names])
                action = _Action(port, Pad.release, (Button.named(*names),))
            case ["tilt", stick, x, y]:
                action = _Action(port, Pad.tilt, (stick, _value(x, float), _value(y, float)))
                PadState().tilted(*action.arguments)
            case ["plug" | "unplug" as verb]:
                action = _Action(port, Pad.hold, (PadState() if verb == "plug" else None,))
            case ["mouse", x, y, *rest]:
                action = _Action(None, Mouse.move, _mouse(x, y, rest))
            case ["end"]:
                self.end = frame
                return
            case _:
                raise ValueError(
                    f"cannot read {' '.join(words)[:60]!r}; after the frame comes one of: press BUTTON..., "
                    "release BUTTON..., tap BUTTON..., tilt left|right X Y, plug, unplug, mouse X Y, end"
                )
        self._actions.setdefault(frame, []).append(action)
        self.last_change = max(self.last_change, frame)

    def _unpack_cards(self) -> None:
        for device, packed in self._packed_cards.items():
            if packed:
                inflater = zlib.decompressobj()
                try:
                    self._cards[device] = inflater.decompress(packed, CARD_BYTES + 2)
                    if not inflater.eof:
                        raise zlib.error("they are cut short, or hold more than a card")
                except zlib.error as error:
                    raise ReplayError(
                        f"{self.name}: its `card {device}` lines are damaged: {error}"
                    ) from None


def fingerprint(cart: Cart) -> str:
    return cart.code_hash[:16]


def _check_version(words: list[str]) -> None:
    if words[0].lower() != MAGIC or len(words) != 2:
        raise ValueError(f"an input script starts with `{MAGIC} {VERSION}`")
    if words[1] != str(VERSION):
        raise ValueError(f"the script is of version {words[1]}, and this dreambox reads version {VERSION}")


def _number(word: str, what: str, allowed: range) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,12}", word) or int(word) not in allowed:
        raise ValueError(f"{what} is a whole number from {allowed[0]:,} to {allowed[-1]:,}, not {word!r}")
    return int(word)


def _value(word: str, read: Callable[[str], Any] = json.loads) -> Any:
    try:
        return read(word)
    except (ValueError, RecursionError):
        kinds = "a number" if read is float else "a number, true, false or text in double quotes"
        raise ValueError(f"{word[:60]!r} is not {kinds}") from None


def _clock(text: str) -> tuple[int, int]:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"the clock is a time such as 2001-03-31T18:30:00+09:00, not {text!r}") from None
    moment = moment.replace(tzinfo=moment.tzinfo or UTC)
    if not EARLIEST <= moment.timestamp() <= LATEST:
        raise ValueError("the clock must be in the years 1970 to 2999")
    offset = moment.utcoffset()
    return int(moment.timestamp()), int(offset.total_seconds()) if offset else 0


def _mouse(x: str, y: str, rest: list[str]) -> MouseState:
    scroll = 0
    if rest[-2:-1] == ["scroll"]:
        scroll, rest = _number(rest[-1], "a scroll", SHORTS), rest[:-2]
    if unknown := [name for name in rest if name.upper() not in MouseButton.__members__]:
        raise ValueError(f"the mouse has no button {unknown[0]!r}; it has left, middle and right")
    buttons = sum({MouseButton[name.upper()] for name in rest})
    return MouseState(_number(x, "x", SHORTS), _number(y, "y", SHORTS), buttons, scroll)
