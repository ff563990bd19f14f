"""A captured frame of a cart, and the form that it takes in a page, from which it can be inspected again."""

import base64
import hashlib
import json
import zlib
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dreambox.console import Console
from dreambox.debug.calls import describe
from dreambox.debug.draw import walk
from dreambox.debug.player import Player
from dreambox.vdp import HEIGHT, WIDTH, TextureFormat
from dreambox.vdp.capture import (
    MAX_BYTES,
    SCREEN,
    Capture,
    CaptureError,
    Event,
    Note,
    Stored,
    check_limits,
)
from dreambox.vdp.constants import TEXTURE_MEMORY
from dreambox.vdp.front.commands import Call, Command
from dreambox.vdp.memory.textures import Texture, check_shape

VERSION = 1
MAX_PAGE_BYTES = 256 << 20  # up to the end of its frame
OPENING, CLOSING = '<script type="application/json" id="{}">', "</script>"

# What JSON of the wrong form can lead to.
_DAMAGE = ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError, zlib.error

Place = tuple[int, int]  # an offset and a size, in bytes


class Frame(NamedTuple):
    capture: Capture
    title: str
    number: int
    log: list[str]
    crash: str

    @classmethod
    def of(cls, console: Console, capture: Capture) -> "Frame":
        """The frame that the console has just run, or has crashed in."""
        crash = str(console.crash or "")
        return cls(capture, console.title, console.frame + bool(crash), console.log_lines, crash)


class Pack:
    """Arrays in one compressed stream, which a browser inflates in one go. Equal ones are kept once."""

    def __init__(self) -> None:
        self.size = 0
        self._places: dict[bytes, Place] = {}
        self._deflater = zlib.compressobj(1)
        self._deflated = bytearray()

    def add(self, items: bytes | NDArray[Any]) -> Place:
        data = items if isinstance(items, bytes) else items.tobytes()
        digest = hashlib.sha256(data).digest()
        if digest not in self._places:
            self._places[digest] = self.size, len(data)
            data += bytes(-len(data) % 4)  # typed arrays must be aligned
            self._deflated += self._deflater.compress(data)
            self.size += len(data)
        return self._places[digest]

    def write(self, file: BinaryIO, name: str, contents: dict[str, Any]) -> None:
        """One line of HTML. With every < escaped, no text in it can end the element."""
        text = json.dumps(contents, separators=(",", ":")).replace("<", "\\u003c")
        file.write(f'{OPENING.format(name)}{text[:-1]},"pack":"'.encode())
        file.write(base64.b64encode(self._deflated + self._deflater.flush()))
        file.write(f'"}}{CLOSING}\n'.encode())


def write_frame(file: BinaryIO, frame: Frame) -> None:
    pack = Pack()

    def events(given: list[Event]) -> list[Any]:
        return [(call.name, arguments, pack.add(data)) for call, arguments, data in given]

    textures = [
        {
            **vars(stored),
            "levels": {level: pack.add(texels) for level, texels in stored.levels.items()},
            "depths": None if stored.depths is None else pack.add(stored.depths),
        }
        for stored in frame.capture.textures
    ]
    capture = {
        "textures": textures,
        "settings": events(frame.capture.settings),
        "events": events(frame.capture.events),
    }
    pack.write(file, "frame", {"version": VERSION, **frame._asdict(), "capture": capture})


def read_frame(path: Path) -> Frame:
    opening = OPENING.format("frame").encode()
    with path.open("rb") as file:
        lines = iter(lambda: file.readline(max(MAX_PAGE_BYTES - file.tell(), 0)), b"")
        line = next((line for line in lines if line.startswith(opening)), None)
    if not line:
        raise CaptureError(f"{path} is not a page that `dreambox inspect` wrote")
    try:
        saved = json.loads(line.strip()[len(opening) : -len(CLOSING)])
        if saved["version"] == VERSION:
            capture = _Unpacker(saved["pack"]).capture(**saved["capture"])
            _rehearse(capture)
            log = [*map(str, saved["log"])]
            return Frame(capture, str(saved["title"]), int(saved["number"]), log, str(saved["crash"]))
    except _DAMAGE as error:
        raise CaptureError(f"{path} is damaged: {error}") from None
    raise CaptureError(f"{path} was written by another version of dreambox; inspect the cart again")


class _Unpacker:
    """A page may come from anyone, so it gets no texture that a cart could not have had."""

    def __init__(self, pack: str) -> None:
        inflater = zlib.decompressobj()
        self._data = memoryview(inflater.decompress(base64.b64decode(pack), MAX_BYTES + (1 << 20)))
        _require(inflater.eof, "its data is cut short, or too long")
        self._pieces: dict[Place, bytes] = {}
        self._size = 0

    def capture(self, textures: list[Any], settings: list[Any], events: list[Any]) -> Capture:
        check_limits(max(len(events), len(settings)), len(textures), 0)
        return Capture(
            [self._texture(number, **fields) for number, fields in enumerate(textures)],
            [self._event(*fields) for fields in settings],
            [self._event(*fields) for fields in events],
        )

    def _spend(self, size: int) -> None:
        self._size += size
        check_limits(0, 0, self._size)

    def _texture(self, number: int, levels: dict[str, Place], depths: Place | None, **fields: Any) -> Stored:
        stored = Stored(
            **{**fields, "handle": int(fields["handle"]), "format": TextureFormat(fields["format"])}
        )
        shape = stored.format, stored.width, stored.height, stored.mipmap
        if number == SCREEN:
            _require(
                (stored.width, stored.height, stored.is_target) == (WIDTH, HEIGHT, True), "it has no screen"
            )
        else:
            check_shape(*shape)
        texture = Texture(*shape, stored.is_target)
        is_plain = stored.format == TextureFormat.RGBA8888 and not stored.mipmap
        possible = texture.cost < TEXTURE_MEMORY and (is_plain if stored.is_target else not depths)
        _require(possible, "a texture is not one that the console can have")
        self._spend(texture.host_bytes)
        stored.levels = {int(n): self._array(place, "<u4", stored, int(n)) for n, place in levels.items()}
        stored.depths = self._array(depths, "<f4", stored, 0) if depths else None
        return stored

    def _array(self, place: Place, kind: str, stored: Stored, level: int) -> NDArray[Any]:
        shape = max(stored.height >> level, 1), max(stored.width >> level, 1)
        return np.frombuffer(self._data, kind, place[1] // 4, place[0]).reshape(shape)

    def _event(self, name: str, given: list[int], place: list[int]) -> Event:
        call = Call[name] if name in Call.__members__ else Note[name]
        arguments = tuple(Command(arguments=tuple(given)).arguments)  # as the front end will see them
        _require(call != Call.SET_RENDER_TARGET or arguments[0] >= 0, "a render target is missing")
        offset, size = place
        if (offset, size) not in self._pieces:
            self._spend(len(piece := self._data[offset : offset + size]))
            self._pieces[offset, size] = bytes(piece)
        return Event(call, arguments, self._pieces[offset, size])


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _rehearse(capture: Capture) -> None:
    """The front end checks each call, so that nothing later has to."""
    with closing(Player(capture)) as player:
        for event in capture.settings:
            describe(capture, event)
        for event, _ in walk(player):
            player.play(event)
            describe(capture, event)
