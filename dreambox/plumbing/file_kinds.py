"""The kinds of file that dreambox writes, told by their content, since a name can be anything."""

import enum
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

CARD_FILES = {"ma": "memcard_a.sav", "mb": "memcard_b.sav"}
CARD_SIGNATURE = b"DBMC"
EXPORT_SIGNATURE = b"DBSAVE1\n"
STATE_SIGNATURE = b"DBSTATE"
SHEBANG = b"#!/usr/bin/env -S dreambox run --trust\n"
DISC_MAKER, DISC_MAKER_AT = b"DREAMBOX PACK", 16 * 2048 + 574  # the primary descriptor's application field

_HEAD_BYTES = 64 << 10
_PAGE_BYTES = 1 << 20  # a page's own script comes before its frame
_SCRIPT_BYTES = 64 << 20


class Protect(enum.Enum):
    """When a file of the right kind may still be somebody's work, which no output must replace."""

    NEVER = enum.auto()  # only dreambox makes such files
    IF_EDITED = enum.auto()  # dreambox makes them, and people then change them
    IN_A_CART = enum.auto()  # a cart's art and sound, unless dreambox wrote it there
    ALWAYS = enum.auto()  # unless dreambox wrote it there


@dataclass(frozen=True)
class FileKind:
    """`name` has its article, as in "a PNG picture". `matches` is given an ordinary file."""

    name: str
    matches: Callable[[Path], object]
    protect: Protect = Protect.NEVER


def head(path: Path, size: int = _HEAD_BYTES) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def starting(pattern: bytes) -> Callable[[Path], object]:
    """A test for files whose first bytes match a regular expression."""
    return lambda path: re.match(pattern, head(path), re.DOTALL)


def is_card_name(path: Path) -> bool:
    return path.name.lower() in CARD_FILES.values()


def raw_save_marker(path: Path) -> Path:
    """A raw save has no content to tell it by, so in a cart's folder an empty hidden file names it."""
    return path.with_name(f".{path.name}.raw-save")


def _is_card(path: Path) -> bool:
    start = head(path, 16)
    return is_card_name(path) or (start.startswith(CARD_SIGNATURE) and b"\0" in start)  # text has no zeros


def _is_packed(path: Path) -> bool:
    start = head(path, len(SHEBANG))
    return start == SHEBANG or (path.suffix.lower() == ".dbx" and start.startswith(b"PK\3\4"))


_is_script = starting(rb"(?i)(\xef\xbb\xbf)?(\s|#[^\n]*\n)*+dreambox-input\s")
_RECORDED_HEADING = rb"(?ms)^cart [0-9a-f]{16} .*?^clock .*?^preference "
_PLAYERS_DATA = rb"(?im)^[ \t]*(card[ \t]+m[ab][ \t]+(?!blank\b)|data[ \t]+|\d+[ \t]+answer[ \t]+)\S"


def _script_text(path: Path) -> bytes:
    return head(path, _SCRIPT_BYTES) if _is_script(path) else b""


def _is_recording(path: Path) -> bool:
    """A script that the recorder began, or that holds saves or answers, whatever was done to it since."""
    text = _script_text(path)
    return bool(re.search(_RECORDED_HEADING, text[:_HEAD_BYTES]) or re.search(_PLAYERS_DATA, text))


def _is_plain_recording(path: Path) -> bool:
    """The recorder writes its heading, and never a comment or a tap."""
    text = _script_text(path)
    by_hand = re.search(rb'(?m)^[^"\n]*(#| tap )', text)
    return bool(re.search(_RECORDED_HEADING, text[:_HEAD_BYTES]) and not by_hand)


CARD = FileKind("a memory card", _is_card)
EXPORTED_SAVE = FileKind("an exported save", starting(EXPORT_SIGNATURE))
STATE = FileKind("a save state", starting(STATE_SIGNATURE))
PACKED = FileKind("a packed cart", _is_packed)
DISC = FileKind("a packed disc", lambda path: head(path).startswith(DISC_MAKER, DISC_MAKER_AT))
RECORDING = FileKind("a recording", _is_plain_recording, Protect.IF_EDITED)
EDITED_RECORDING = FileKind("an edited recording", _is_recording, Protect.ALWAYS)
SCRIPT = FileKind("a hand-written input script", _is_script, Protect.ALWAYS)
PNG = FileKind("a PNG picture", starting(rb"\x89PNG\r\n"), Protect.IN_A_CART)
GIF = FileKind("a GIF", starting(rb"GIF8[79]a"), Protect.IN_A_CART)
WAV = FileKind("a WAV sound", starting(rb"RIFF....WAVE"), Protect.IN_A_CART)
PAGE = FileKind(
    "an inspector page",
    lambda path: (
        starting(rb"(\xef\xbb\xbf)?<!doctype html>")(path)
        and b'<script type="application/json" id="frame">' in head(path, _PAGE_BYTES)
    ),
)

_KNOWN = (CARD, EXPORTED_SAVE, STATE, PACKED, DISC, RECORDING, EDITED_RECORDING, SCRIPT, PNG, GIF, WAV, PAGE)


def identify(path: Path) -> FileKind | None:
    return next((kind for kind in _KNOWN if kind.matches(path)), None)
