"""A snapshot as bytes. docs/states.md has the layout.

It is JSON and raw arrays, so reading one runs nothing. It is not compressed: that would take ten times as
long as all the rest of saving, and memory that is all zeros is left out anyway.
"""

import json
import math
import os
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dreambox.carts.manifest import MAX_TEXT
from dreambox.devices.screen import HEIGHT, WIDTH
from dreambox.errors import DreamboxError
from dreambox.plumbing.file_kinds import STATE_SIGNATURE
from dreambox.plumbing.saved import Saved, checked, within
from dreambox.plumbing.terminal import one_line

VERSION = 1
MAX_STATE_BYTES = 512 << 20
MAX_TREE_BYTES = 16 << 20
DESCRIPTION_BYTES = 256 << 10
"""`describe` needs no more of a state's start than this."""

_PICTURE_SHAPE = (HEIGHT // 2, WIDTH // 2, 3)
_PICTURE_BYTES = math.prod(_PICTURE_SHAPE)
_HEADING = len(STATE_SIGNATURE) + 1  # bytes, with the version
_PART = struct.Struct("<II")  # length, CRC-32
_TREE = struct.Struct("<I")  # the length of its JSON
_BLOB = "$blob"
_SHARED_BYTES = 64 << 10  # a blob as large as this is stored once, however often the tree has it
_NUMBER_TYPES = re.compile(r"\|[biu]1|<[iuf][248]")


class StateError(DreamboxError):
    """A state cannot be made, or is refused."""


class Description(NamedTuple):
    title: str
    frame: int
    picture: NDArray[np.uint8]  # (240, 320, 3)


@contextmanager
def refusing_nonsense() -> Iterator[None]:
    """Around code that takes a state's values apart."""
    try:
        yield
    except StateError:
        raise
    except DreamboxError as error:
        raise StateError(f"the state cannot be loaded: {error}") from None
    except (
        ValueError,
        TypeError,
        LookupError,
        ArithmeticError,
        AttributeError,
        RecursionError,
        struct.error,
    ) as error:
        raise StateError(f"the state is damaged: {one_line(repr(error))[:300]}") from None


def encode(saved: Saved, title: str, frame: int, screen: NDArray[np.uint8]) -> bytes:
    blobs: list[Any] = []
    shared: dict[int, int] = {}

    def refer(leaf: bytes | NDArray[Any]) -> dict[str, Any]:
        if id(leaf) in shared:
            return {_BLOB: shared[id(leaf)]}
        blobs.append(
            leaf if isinstance(leaf, bytes) else np.ascontiguousarray(leaf).reshape(-1).view(np.uint8)
        )
        if len(blobs[-1]) >= _SHARED_BYTES:
            shared[id(leaf)] = len(blobs) - 1
        return {_BLOB: [len(leaf)] if isinstance(leaf, bytes) else [leaf.nbytes, leaf.dtype.str, *leaf.shape]}

    tree = json.dumps(saved, default=refer, separators=(",", ":")).encode()
    if len(tree) >= MAX_TREE_BYTES or len(tree) + sum(map(len, blobs)) > MAX_STATE_BYTES - DESCRIPTION_BYTES:
        raise StateError("the state would be too large to load again")
    summary = json.dumps({"title": title[:MAX_TEXT], "frame": frame}).encode()
    parts = _part(_shrunk(screen).tobytes(), summary) + _part(_TREE.pack(len(tree)), tree, *blobs)
    return b"".join([STATE_SIGNATURE, bytes([VERSION]), *parts])


def read_state(path: str | os.PathLike[str]) -> bytes:
    """A file's bytes. One that cannot be a state is refused unread."""
    with Path(path).open("rb") as file:
        if not file.peek(len(STATE_SIGNATURE)).startswith(STATE_SIGNATURE):
            raise StateError(f"{path} is not a save state")
        if os.fstat(file.fileno()).st_size > MAX_STATE_BYTES:
            raise StateError(f"{path} is larger than {MAX_STATE_BYTES >> 20:,} MiB, the limit for a state")
        return file.read()


def describe(state: bytes) -> Description:
    """Its cart's title, its frame and a small picture. Raises `StateError`."""
    summary = next(_parts(state))
    with refusing_nonsense():
        facts = json.loads(bytes(summary[_PICTURE_BYTES:]))
        picture = np.frombuffer(summary[:_PICTURE_BYTES], np.uint8).reshape(_PICTURE_SHAPE).copy()
        title = one_line(checked(facts["title"], str)[:MAX_TEXT])
        return Description(title, within(facts["frame"], range(1 << 31)), picture)


def decode(state: bytes) -> Saved:
    _, body = _parts(state)
    blobs: list[Any] = []
    at = 0

    def fetch(node: dict[str, Any]) -> Any:
        nonlocal at
        if _BLOB not in node:
            return node
        if isinstance(node[_BLOB], int):
            return blobs[node[_BLOB]]
        length, *layout = node[_BLOB]
        data = bytes(body[at : at + within(length, range(len(body) - at + 1))])
        at += length
        if layout and not _NUMBER_TYPES.fullmatch(layout[0]):
            raise TypeError("an array is not of plain numbers")
        blobs.append(np.frombuffer(data, layout[0]).reshape(layout[1:]) if layout else data)
        return blobs[-1]

    with refusing_nonsense():
        at = _TREE.size + within(_TREE.unpack_from(body)[0], range(MAX_TREE_BYTES))
        return checked(json.loads(bytes(body[_TREE.size : at]), object_hook=fetch), dict)


def checksum(state: bytes) -> bytes:
    """The lengths and CRCs of an undamaged state's two parts, which tell it from any other."""
    second = _HEADING + _PART.size + _PART.unpack_from(state, _HEADING)[0]
    return b"".join(state[at : at + _PART.size] for at in (_HEADING, second))


def _part(*pieces: Any) -> list[Any]:
    crc = 0
    for piece in pieces:
        crc = zlib.crc32(piece, crc)
    return [_PART.pack(sum(map(len, pieces)), crc), *pieces]


def _parts(state: bytes) -> Iterator[memoryview]:
    try:
        rest = memoryview(state)
    except TypeError:
        raise StateError(f"a state is bytes, not {type(state).__name__}") from None
    signature, version, rest = rest[: _HEADING - 1], rest[_HEADING - 1 : _HEADING], rest[_HEADING:]
    if signature != STATE_SIGNATURE:
        raise StateError("this is not a save state")
    if version and version[0] != VERSION:
        age = "a newer dreambox" if version[0] > VERSION else "no dreambox"
        raise StateError(
            f"the state is of version {version[0]}, from {age}; this one reads version {VERSION}"
        )
    if len(rest) > MAX_STATE_BYTES:
        raise StateError(f"the state is larger than the limit of {MAX_STATE_BYTES >> 20:,} MiB")
    for _ in range(2):
        length, crc = _PART.unpack_from(rest) if len(rest) >= _PART.size else (1, 0)
        part, rest = rest[_PART.size :][:length], rest[_PART.size + length :]
        if len(part) < length:
            raise StateError("the state is cut short")
        if zlib.crc32(part) != crc:
            raise StateError("the state is damaged: its checksum is wrong")
        yield part
    if rest:
        raise StateError("the state is damaged: something follows its end")


def _shrunk(screen: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Each pixel is the mean of four."""
    step = len(screen) // _PICTURE_SHAPE[0]
    places = step // 4, 3 * step // 4
    total = np.sum([screen[y::step, x::step] for y in places for x in places], axis=0, dtype=np.uint16)
    return np.asarray(total >> 2, np.uint8)
