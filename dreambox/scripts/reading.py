"""A whole script, read and checked."""

import base64
import zlib
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, TextIO

import numpy as np

from dreambox.devices.game import DIFFICULTIES
from dreambox.errors import DreamboxError
from dreambox.plumbing.terminal import one_line
from dreambox.scripts import lines
from dreambox.scripts.lines import COUNTS, Action, Back, Given, Load, Scale, number
from dreambox.settings import Preferences
from dreambox.storage import CARD_FILES
from dreambox.storage.card_image import CARD_BYTES

MAGIC, VERSION = "dreambox-input", 1
MAX_LINE = 4096
MAX_LINES = 1_000_000
MAX_CHARACTERS = 64 << 20
MAX_ANSWER_BYTES = 256 << 20  # in all, unpacked
MAX_MOMENTS = 64  # that a replay must keep at once, to go back to
BLANK_CARD = "blank"


class ReplayError(DreamboxError):
    """An input script that cannot be read, or that belongs to another cart."""


class Script:
    """Frames count from 1, and on through any jump in time. `end` is the last, if the script says so.

    An action is kept as its text and parsed again when it is due, which takes a tenth of the memory.
    """

    def __init__(self, name: str, file: TextIO) -> None:
        self.name = name
        self.end: int | None = None
        self.cart: tuple[str, str] | None = None  # the hash of its code, and its title
        self.difficulty: int | None = None
        self.launcher_size: tuple[int, int] | None = None
        self.clock: tuple[int | None, int] | tuple[()] = ()
        self.preferences: dict[str, Any] = {}
        self.scale: Scale | None = None
        self.changes_scale = self.reads_back = False
        self.first_answers: dict[str, bytes] = {}
        self.returns: dict[Back, int] = {}
        """Each moment that it goes back to, and the last frame that does."""
        self._packed: dict[str, bytearray] = {}  # by name: `data`, and `card` under its device's
        self._wanted_data: set[str] = set()
        self._answer_data: dict[str, bytes] = {}
        self._first_given: dict[str, tuple[int, Given]] = {}
        self._frames, self._starts, self._text = array("I"), array("I"), bytearray()
        self._read_lines(file)
        self.cards = {
            device: self.unpack(f"card {device}", CARD_BYTES + 1) if self._packed[f"card {device}"] else None
            for device in CARD_FILES
            if f"card {device}" in self._packed
        }
        """Those that it names: an image, or None for a blank one."""
        self._unpack_answers()
        self._check_returns()
        order = np.argsort(self._frames, kind="stable")
        self._frames, self._starts = (
            array("I", np.take(each, order).tobytes()) for each in (self._frames, self._starts)
        )
        self.last_change = self._frames[-1] if self._frames else 0

    def actions(self, frame: int) -> Iterator[Action]:
        for start in self._starts[bisect_left(self._frames, frame) : bisect_right(self._frames, frame)]:
            yield lines.read_action(self._text[start : self._text.index(b"\n", start)].decode().split("\r"))

    def value_of(self, given: Given) -> bytes:
        return given.value if isinstance(given.value, bytes) else self._answer_data[given.value]

    def unpack(self, name: str, limit: int) -> bytes:
        inflater = zlib.decompressobj()
        try:
            data = inflater.decompress(self._packed[name], limit + 1)
            if not inflater.eof or len(data) > limit:
                most = "a card" if name.startswith("card") else "a script may"
                raise zlib.error(f"they are cut short, or hold more than {most}")
        except zlib.error as error:
            raise ReplayError(f"{self.name}: its `{one_line(name)}` lines are damaged: {error}") from None
        return data

    def _read_lines(self, file: TextIO) -> None:
        count, size, greeted = 0, 0, False
        try:
            for count, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
                size += len(line)
                if len(line) > MAX_LINE:
                    raise ValueError(f"a line has at most {MAX_LINE:,} characters")
                if count > MAX_LINES or size > MAX_CHARACTERS:
                    raise ValueError(
                        f"a script has at most {MAX_LINES:,} lines and {MAX_CHARACTERS >> 20} MiB"
                    )
                if words := lines.words_of(line):
                    (self._read if greeted else _check_version)(words)
                    greeted = True
        except UnicodeDecodeError:
            raise ReplayError(f"{self.name} is not UTF-8 text") from None
        except (ValueError, DreamboxError) as error:
            raise ReplayError(f"{self.name}, line {count}: {one_line(error)}") from None
        if not greeted:
            raise ReplayError(f"{self.name} is empty; a script starts with `{MAGIC} {VERSION}`")
        if missing := self._wanted_data - self._packed.keys():
            raise ReplayError(f"{self.name} has no `{one_line(min(missing))}` lines, but refers to them")

    def _read(self, words: list[str]) -> None:
        keyword, *rest = words
        if keyword[0] in "+-0123456789":
            return self._read_action(number(keyword, "a frame", COUNTS), rest)
        match keyword.lower(), *rest:
            case "cart", digest, title:
                self.cart = digest.lower(), str(lines.value(title))
            case "difficulty", level:
                self.difficulty = number(level, "the difficulty", DIFFICULTIES)
            case "launcher", width, height:
                self.launcher_size = number(width, "a width", COUNTS), number(height, "a height", COUNTS)
            case "clock", *moment:
                self.clock = lines.clock(moment)
            case "preference", name, value:
                self.preferences[name.lower()] = lines.value(value)
                Preferences.from_table(self.preferences)
            case "scale", *details:
                self.scale = lines.scale(details)
            case ("reads-back",):
                self.reads_back = True
            case "card", device, text if device in CARD_FILES:
                self._add_packed(f"card {device}", "" if text == BLANK_CARD else text)
            case "data", name, text:
                self._add_packed(f"data {name.lower()}", text)
            case _:
                raise ValueError(
                    f"cannot read {' '.join(words)[:60]!r}; a line starts with a frame number, or is one of: "
                    'cart HASH "TITLE", difficulty N, launcher W H, clock TIME, preference NAME VALUE, '
                    "card ma|mb DATA"
                )

    def _add_packed(self, name: str, text: str) -> None:
        self._packed.setdefault(name, bytearray()).extend(base64.b64decode(text, validate=True))

    def _read_action(self, frame: int, words: list[str]) -> None:
        if [word.lower() for word in words] == ["end"]:
            self.end = frame
            return
        match action := lines.read_action(words):
            case Given(question, _, value):
                if frame < self._first_given.get(question, (COUNTS.stop,))[0]:
                    self._first_given[question] = frame, action
                if isinstance(value, str):
                    self._wanted_data.add(f"data {value}")
                    self._answer_data[value] = b""
            case Load(name):
                self._wanted_data.add(f"data {name}")
            case Back():
                if action.frame >= frame:
                    raise ValueError("`back` goes to the end of an earlier frame")
                self.returns[action] = max(frame, self.returns.get(action, 0))
            case Scale():
                self.changes_scale = True
        self._frames.append(frame)
        self._starts.append(len(self._text))
        self._text += "\r".join(words).encode() + b"\n"

    def _unpack_answers(self) -> None:
        room = MAX_ANSWER_BYTES
        for name in self._answer_data:
            self._answer_data[name] = self.unpack(f"data {name}", room)
            room -= len(self._answer_data[name])
        self.first_answers = {
            question: self.value_of(given) for question, (_, given) in self._first_given.items()
        }
        self._first_given = {}

    def _check_returns(self) -> None:
        changes = [
            each for back, last in self.returns.items() for each in ((back.frame + 1, 1), (last + 1, -1))
        ]
        if max(accumulate(change for _, change in sorted(changes)), default=0) > MAX_MOMENTS:
            raise ReplayError(f"{self.name} has more than {MAX_MOMENTS} moments to go back to at one time")


def _check_version(words: list[str]) -> None:
    if words[0].lower() != MAGIC or len(words) != 2:
        raise ValueError(f"an input script starts with `{MAGIC} {VERSION}`")
    if words[1] != str(VERSION):
        raise ValueError(f"the script is of version {words[1]}, and this dreambox reads version {VERSION}")
