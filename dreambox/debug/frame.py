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

from dreambox import vu
from dreambox.debug.calls import describe
from dreambox.debug.replay.draw import check_size, draws_of
from dreambox.debug.replay.replayer import ALL_SETTINGS, Replayer
from dreambox.vdp import HEIGHT, WIDTH, TextureFormat
from dreambox.vdp.capture import (
    MAX_BYTES,
    SCREEN,
    TEXTURE_ARGUMENT,
    Capture,
    CaptureError,
    Event,
    Note,
    Place,
    Shape,
    Stack,
    check_limits,
)
from dreambox.vdp.constants import TEXTURE_MEMORY, TEXTURE_UNITS
from dreambox.vdp.front.commands import Call, Command
from dreambox.vdp.memory.textures import Texture, check_shape, level_sizes
from dreambox.vdp.readback import Texels, read_depths
from dreambox.vdp.saving import Tree

VERSION = 1
MAX_SOURCE_SIZE, MAX_SOURCES = 1 << 16, 500  # of VU programs
MAX_PAGE_BYTES = 256 << 20  # up to the end of its frame
OPENING, CLOSING = '<script type="application/json" id="{}">', "</script>"

# What JSON of the wrong form can lead to.
_DAMAGE = ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError, zlib.error

Extent = tuple[int, int]  # an offset and a size, in bytes


class Frame(NamedTuple):
    capture: Capture
    title: str
    number: int
    log: list[str]
    crash: str
    sources: tuple[vu.Program, ...] = ()
    """Those of its VU programs whose source is known."""

    def with_source(self, program: vu.Program) -> vu.Program:
        return next((known for known in self.sources if known == program), program)


class Pack:
    """Arrays in one compressed stream, which a browser inflates in one go. Equal ones are kept once."""

    def __init__(self) -> None:
        self.size = 0
        self._places: dict[bytes, Extent] = {}
        self._deflater = zlib.compressobj(1)
        self._deflated = bytearray()

    def add(self, items: bytes | NDArray[Any]) -> Extent:
        data = items if isinstance(items, bytes) else items.tobytes()
        digest = hashlib.sha256(data).digest()
        if digest not in self._places:
            self._places[digest] = self.size, len(data)
            data += bytes(-len(data) % 4)  # typed arrays must be aligned
            self._deflated += self._deflater.compress(data)
            self.size += len(data)
        return self._places[digest]

    def as_json(self, contents: dict[str, Any]) -> bytes:
        """With every < escaped, no text in it can end an element."""
        text = json.dumps(contents, separators=(",", ":")).replace("<", "\\u003c")
        packed = base64.b64encode(self._deflated + self._deflater.flush())
        return b'%b,"pack":"%b"}' % (text[:-1].encode(), packed)


def write_element(file: BinaryIO, name: str, contents: bytes) -> None:
    """One line of HTML."""
    file.writelines([OPENING.format(name).encode(), contents, CLOSING.encode(), b"\n"])


def write_frame(file: BinaryIO, frame: Frame) -> None:
    pack = Pack()

    def events(given: list[Event]) -> list[Any]:
        return [(event.call.name, event.arguments, pack.add(event.data)) for event in given]

    with closing(Replayer(frame.capture)) as replayer:
        textures = [
            {**shape._asdict(), **_contents(replayer, number, pack)}
            for number, shape in enumerate(frame.capture.textures)
        ]
    capture = {
        "textures": textures,
        "settings": events(frame.capture.settings),
        "events": events(frame.capture.events),
    }
    stacks: dict[Stack, int] = {}
    code = {
        "stack_of_event": [stacks.setdefault(event.stack, len(stacks)) for event in frame.capture.events],
        "stacks": [*stacks],
        "sources": [(program.source, program.name) for program in frame.sources],
    }
    contents = {"version": VERSION, **frame._asdict(), "capture": capture, **code}
    write_element(file, "frame", pack.as_json(contents))


def _contents(replayer: Replayer, number: int, pack: Pack) -> dict[str, Any]:
    """A texture as the frame found it: decoded and at the console's own size, as the page shows it."""
    texture = replayer.textures[number]
    has_picture = texture.is_target and number < len(replayer.capture.start["textures"])
    written = [level for level in range(texture.levels) if has_picture or texture.image.uploaded >> level & 1]
    return {
        "levels": {level: pack.add(replayer.texels(texture, level)) for level in written},
        "depths": pack.add(read_depths(replayer.vdp.core, texture)) if has_picture else None,
    }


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
            if "stacks" in saved:  # the first release's pages have neither these nor sources
                _add_stacks(capture, saved["stacks"], saved["stack_of_event"])
            _rehearse(capture)
            title, log, crash = str(saved["title"]), [*map(str, saved["log"])], str(saved["crash"])
            sources = tuple(
                vu.assemble(source[:MAX_SOURCE_SIZE], str(name))
                for source, name in saved.get("sources", [])[:MAX_SOURCES]
            )
            return Frame(capture, title, int(saved["number"]), log, crash, sources)
    except _DAMAGE as error:
        raise CaptureError(f"{path} is damaged: {error}") from None
    raise CaptureError(f"{path} was written by another version of dreambox; inspect the cart again")


class _Unpacker:
    """A page may come from anyone, so it gets no texture that a cart could not have had."""

    def __init__(self, pack: str) -> None:
        inflater = zlib.decompressobj()
        self._data = memoryview(inflater.decompress(base64.b64decode(pack), MAX_BYTES + (1 << 20)))
        _require(inflater.eof, "its data is cut short, or too long")
        self._pieces: dict[Extent, bytes] = {}
        self._size = 0

    def capture(self, textures: list[Any], settings: list[Any], events: list[Any]) -> Capture:
        check_limits(max(len(events), len(settings)), len(textures), 0)
        shapes = [self._shape(number, **fields) for number, fields in enumerate(textures)]
        first, later = ([self._event(*fields) for fields in given] for given in (settings, events))
        at_start = len(shapes) - sum(event.call == Note.ALLOC_TEXTURE for event in later)
        records = [self._record(n, shapes[n], **textures[n]) for n in range(at_start)]
        return Capture(_state_of(records, first), shapes, first, later)

    def _spend(self, size: int) -> None:
        self._size += size
        check_limits(0, 0, self._size)

    def _shape(self, number: int, handle: int, format: int, **fields: Any) -> Shape:
        shape = Shape(int(handle), TextureFormat(format), *(fields[name] for name in Shape._fields[2:]))
        if number == SCREEN:
            _require(
                (shape.width, shape.height, shape.is_target) == (WIDTH, HEIGHT, True), "it has no screen"
            )
        else:
            check_shape(shape.format, shape.width, shape.height, shape.mipmap)
        texture = Texture(*shape[1:])
        is_plain = shape.format == TextureFormat.RGBA8888 and not shape.mipmap
        possible = texture.cost < TEXTURE_MEMORY and (is_plain or not shape.is_target)
        _require(possible, "a texture is not one that the console can have")
        self._spend(texture.host_bytes)
        return shape

    def _record(
        self, number: int, shape: Shape, /, levels: dict[str, Extent], depths: Extent, **_: Any
    ) -> Tree:
        """A texture in a state of the VDP."""
        sizes = level_sizes(shape.width, shape.height, shape.mipmap)
        return {
            **shape._asdict(),
            "handle": None if number == SCREEN else number - 1,
            "levels": [
                self._array(levels[str(n)], size) if str(n) in levels else None
                for n, size in enumerate(sizes)
            ],
            **({"depths": [self._array(depths, sizes[0])]} if shape.is_target else {}),
        }

    def _array(self, extent: Extent, size: tuple[int, int]) -> Texels:
        words = np.frombuffer(self._data, np.uint32, extent[1] // 4, extent[0])
        return words.reshape(max(size[1], 1), max(size[0], 1))

    def _event(self, name: str, given: list[int], place: list[int]) -> Event:
        call = Call[name] if name in Call.__members__ else Note[name]
        arguments = tuple(Command(arguments=tuple(given)).arguments)  # as the front end will see them
        if call in TEXTURE_ARGUMENT:
            is_target, number = call == Call.SET_RENDER_TARGET, arguments[TEXTURE_ARGUMENT[Call(call)]]
            _require(number >= 0 if is_target else number != SCREEN, "a call names the wrong texture")
        offset, size = place
        if (offset, size) not in self._pieces:
            self._spend(len(piece := self._data[offset : offset + size]))
            self._pieces[offset, size] = bytes(piece)
        return Event(call, arguments, self._pieces[offset, size])


def _state_of(textures: list[Tree], settings: list[Event]) -> Tree:
    """What is bound is left to the settings, which a replay makes anyway."""
    unbound = [event for event in settings if event.call not in TEXTURE_ARGUMENT]
    return {
        "textures": textures,
        "handles_seen": len(textures),
        "target": SCREEN,
        "units": [None] * TEXTURE_UNITS,
        "settings": [[event.call.name, event.arguments, event.data] for event in unbound],
        "query_result": 0,
        "counts": [0, 0, 0],
        "last_counts": [0, 0, 0],
    }


def _add_stacks(capture: Capture, given: list[Any], numbers: list[int]) -> None:
    stacks = [
        tuple(Place(str(function), str(file), int(line), str(code)) for function, file, line, code in stack)
        for stack in given
    ]
    capture.events = [e._replace(stack=stacks[n]) for e, n in zip(capture.events, numbers, strict=True)]


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _rehearse(capture: Capture) -> None:
    """The front end checks each call, so that nothing later has to."""
    check_size(capture)
    with closing(Replayer(capture)) as replayer:
        _require(replayer.state.keys() >= ALL_SETTINGS, "a setting is missing")
        for event in capture.events:
            replayer.play(event)
    for event in (*capture.settings, *capture.events):
        describe(capture, event)
    draws_of(capture)
