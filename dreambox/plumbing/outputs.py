"""The one guard on the files that commands write: `check_outputs` before the work, `writing_output` after.

An output replaces only a file of its own kind. Content cannot tell a cart's title picture from a screenshot
saved beside it, so the cache keeps the hash of what was last written at each path. A mark in the file would
not do: it would survive the screenshot's being copied or painted into art, and some formats have no room.
"""

import errno
import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from dreambox.errors import DreamboxError
from dreambox.plumbing.atomic import replacing
from dreambox.plumbing.file_kinds import FileKind, Protect, identify, is_card_name
from dreambox.plumbing.folders import cache_folder

_CART_MARKERS = ("cart.toml", "main.py", "main.wasm")


class Output(NamedTuple):
    """`option` is how the user asked for it. With no path, they did not."""

    option: str
    path: Path | None
    kind: FileKind


def check_outputs(outputs: Iterable[Output], inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before the work, a file that we could not or should not write. A cart counts as an input."""
    sources = [path.resolve() for path in inputs if path and os.path.exists(path)]  # noqa: PTH110 (never raises)
    lone_carts = {path.parent for path in sources if path.suffix.lower() == ".py"}
    options: dict[Path, str] = {}
    for option, path, kind in outputs:
        if path is None:
            continue
        place = path.resolve()
        if place.exists() and not place.is_file():
            raise DreamboxError(f"{option}: {path} is not a file")
        if not place.parent.is_dir():
            raise DreamboxError(f"{option}: there is no folder {path.parent}")
        if is_card_name(path) or is_card_name(place):
            raise DreamboxError(f"{option}: {path} would take the place of a memory card")
        if place in options:
            raise DreamboxError(f"{option} would overwrite {path}, which is also given to {options[place]}")
        if place.exists():
            if any(map(place.samefile, sources)):
                raise DreamboxError(f"{option} would overwrite {path}, which is an input")
            in_cart = lies_in_cart(place) or not lone_carts.isdisjoint(place.parents)
            if reason := _reason_to_keep(place, kind, in_cart):
                raise DreamboxError(
                    f"{option} would overwrite {path}, which {reason}. Give another name, or delete it first"
                )
        if not os.access(place.parent, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
        options[place] = option


@contextmanager
def writing_output(path: Path) -> Iterator[BinaryIO]:
    """As `replacing`, and `check_outputs` will know the file for ours for as long as nobody changes it."""
    with replacing(path) as file:
        yield file
    with suppress(OSError):  # the cost is a refusal to replace it
        record = _record(path)
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_bytes(_digest(path))


def lies_in_cart(place: Path) -> bool:
    """Whether a resolved path is in a cart's folder, at any depth."""
    markers = (folder / name for folder in place.parents for name in _CART_MARKERS)
    return any(map(os.path.exists, markers))  # which never raises


def _reason_to_keep(path: Path, kind: FileKind, in_cart: bool) -> str | None:
    if not in_cart and not path.stat().st_size:  # as mktemp leaves it
        return None
    if not kind.matches(path):
        found = identify(path)
        return f"is {found.name}" if found else f"is not {kind.name}"
    if kind.protect is Protect.NEVER:
        return None
    written = None
    with suppress(OSError):
        written = _record(path).read_bytes()
    if written == _digest(path):
        return None
    if kind.protect is Protect.IF_EDITED:
        return "was edited after dreambox wrote it" if written else None
    if in_cart:
        return "is one of a cart's own files"
    return "is not known to be dreambox's own output" if kind.protect is Protect.ALWAYS else None


def _record(path: Path) -> Path:
    return cache_folder() / "outputs" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
