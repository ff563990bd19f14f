"""What the words of one line mean. Each mistake is a ValueError that says what would be right."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from dreambox.clock import EARLIEST, LATEST
from dreambox.devices.screen import SCALES
from dreambox.input import PORTS, Button, MouseButton, MouseState, PadState
from dreambox.input.keyboard import keys_named
from dreambox.machine import Machine
from dreambox.settings import Preferences

COUNTS = range(1, 1 << 31)
INTEGERS = range(-(1 << 31), 1 << 31)
HOST_CLOCK = "host"

_WORD = re.compile(r'"(?:\\.|[^"\\])*"|#.*|[^\s#]+')

Input = Callable[[Machine], None]


class Given(NamedTuple):
    """An answer. Its value is bytes, or the name of the `data` that holds them."""

    question: str
    turn: int
    value: bytes | str


class Scale(NamedTuple):
    scale: int
    antialias: bool


class Check(NamedTuple):
    picture: str


class Reset(NamedTuple):
    pass


class Load(NamedTuple):
    data: str


class Back(NamedTuple):
    """To the end of an earlier frame. A rough one is a rewind above 1x, which keeps the pictures at 1x."""

    frame: int
    is_rough: bool


Jump = Reset | Load | Back
Action = Input | Given | Scale | Check | Jump


def words_of(line: str) -> list[str]:
    return [word for word in _WORD.findall(line) if word[0] != "#"]


def read_action(words: list[str]) -> Action:
    """From the words after the frame's number."""
    port = 0
    if len(words) > 1 and words[0].lower() == "pad":
        port, words = number(words[1], "a pad", range(PORTS)), words[2:]
    match [word if word[0] == '"' else word.lower() for word in words]:
        case ["press" | "release" as verb, *names] if names:
            buttons = Button.named(*names)
            return lambda machine: getattr(machine.pads[port], verb)(buttons)
        case ["tap", *names] if names:
            buttons = Button.named(*names)
            return lambda machine: _tap(machine.pads[port], buttons)
        case ["tilt", stick, x, y]:
            tilt = stick, value(x, float), value(y, float)
            PadState().tilted(*tilt)
            return lambda machine: machine.pads[port].tilt(*tilt)
        case ["plug" | "unplug" as verb]:
            return lambda machine: machine.pads[port].hold(PadState() if verb == "plug" else None)
        case ["mouse", x, y, *rest]:
            mouse = _mouse(x, y, rest)
            return lambda machine: machine.mouse.move(*mouse)
        case ["key", "press" | "release" | "tap" as verb, *names] if names:
            keys = keys_named(text(name) if name[0] == '"' else name for name in names)
            if verb == "tap":
                return lambda machine: _tap(machine.keyboard, *keys)
            return lambda machine: getattr(machine.keyboard, verb)(*keys)
        case ["type", word]:
            typed = text(word)
            return lambda machine: machine.keyboard.type(typed)
        case ["clock", *_]:
            start = clock(words[1:])
            return lambda machine: machine.clock.set(*start)
        case ["preference", name, word]:
            chosen = getattr(Preferences.from_table({name: value(word)}), name)
            return lambda machine: setattr(machine.preferences, name, chosen)
        case ["answer", question, turn, word]:
            given = text(word).encode(errors="replace") if word[0] == '"' else word
            return Given(text(question), number(turn, "a turn", range(1 << 31)), given)
        case ["scale", *rest]:
            return scale(rest)
        case ["check", picture]:
            return Check(picture)
        case ["reset"]:
            return Reset()
        case ["load", name]:
            return Load(name)
        case ["back", frame, *rest] if rest in ([], ["rough"]):
            return Back(number(frame, "a frame", COUNTS), bool(rest))
    raise ValueError(
        f"cannot read {' '.join(words)[:60]!r}; after the frame comes one of: press BUTTON..., "
        "release BUTTON..., tap BUTTON..., tilt left|right X Y, plug, unplug, mouse X Y, "
        'key press|release|tap KEY..., type "TEXT", reset, end'
    )


def number(word: str, what: str, allowed: range) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,12}", word) or int(word) not in allowed:
        raise ValueError(f"{what} is a whole number from {allowed[0]:,} to {allowed[-1]:,}, not {word!r}")
    return int(word)


def value(word: str, read: Callable[[str], Any] = json.loads) -> Any:
    try:
        return read(word)
    except ValueError, RecursionError:
        kinds = "a number" if read is float else "a number, true, false or text in double quotes"
        raise ValueError(f"{word[:60]!r} is not {kinds}") from None


def text(word: str) -> str:
    if word[0] != '"':
        raise ValueError(f"{word[:60]!r} is not text in double quotes")
    return str(value(word))


def clock(words: list[str]) -> tuple[int | None, int]:
    """The arguments of `Clock`."""
    written = " ".join(words)
    if written == HOST_CLOCK:
        return None, 0
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        raise ValueError(f"the clock is a time such as 2001-03-31T18:30:00+09:00, not {written!r}") from None
    moment = moment.replace(tzinfo=moment.tzinfo or UTC)
    if not EARLIEST <= moment.timestamp() <= LATEST:
        raise ValueError("the clock must be in the years 1970 to 2999")
    offset = moment.utcoffset()
    return int(moment.timestamp()), int(offset.total_seconds()) if offset else 0


def scale(words: list[str]) -> Scale:
    if not words or words[1:] not in ([], ["antialias"]):
        raise ValueError("a scale is written `scale N` or `scale N antialias`")
    return Scale(number(words[0], "a scale", range(SCALES[0], SCALES[-1] + 1)), len(words) > 1)


def _tap(device: Any, *names: str | Button) -> None:
    device.press(*names)
    device.release(*names)


def _mouse(x: str, y: str, rest: list[str]) -> MouseState:
    scroll = dx = dy = 0
    if rest[-3:-2] == ["push"]:
        dx, dy, rest = number(rest[-2], "a push", INTEGERS), number(rest[-1], "a push", INTEGERS), rest[:-3]
    if rest[-2:-1] == ["scroll"]:
        scroll, rest = number(rest[-1], "a scroll", INTEGERS), rest[:-2]
    if unknown := [name for name in rest if name.upper() not in MouseButton.__members__]:
        raise ValueError(f"the mouse has no button {unknown[0]!r}; it has left, middle and right")
    buttons = sum({MouseButton[name.upper()] for name in rest})
    return MouseState(number(x, "x", INTEGERS), number(y, "y", INTEGERS), buttons, scroll, dx, dy)
