"""One frame, recorded so that it can be drawn again without its cart: the state at its start, and its calls.

A cart may release a handle and get it back within the frame, so a capture gives each texture a number of its
own, and its events use those. Nothing here runs unless a `Recorder` does.
"""

import ctypes
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from dreambox.errors import DreamboxError
from dreambox.jit import address_of
from dreambox.vdp.constants import PACKED_SIZE, WIDE_SIZE, TextureFormat
from dreambox.vdp.core import Core
from dreambox.vdp.front.commands import Call, Command
from dreambox.vdp.memory.textures import Texture
from dreambox.vdp.readback import Depths, Texels, read_depths, view_texels

MAX_EVENTS = 200_000
MAX_TEXTURES = 10_000
MAX_BYTES = 160 << 20  # of decoded textures, and of the calls' data
SCREEN, NO_TEXTURE = 0, -1
# Which argument names a texture.
TEXTURE_ARGUMENT = {
    Call.BIND_TEXTURE: 1,
    Call.SET_RENDER_TARGET: 0,
    Call.SET_TEXTURE_DATA: 0,
    Call.SET_TEXTURE_DATA_YUV: 0,
    Call.COPY_FB_TO_TEXTURE: 0,
}

_Listener = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)


class CaptureError(DreamboxError):
    """A frame cannot be inspected."""


class Note(IntEnum):
    """The calls that never reach the front end. Each has one argument."""

    ALLOC_TEXTURE = -1
    RELEASE_TEXTURE = -2
    GET_DEPTH_QUERY_RESULT = -3


class Event(NamedTuple):
    call: Call | Note
    arguments: tuple[int, ...] = ()
    data: bytes = b""
    """Of DRAW_GEOMETRY, the vertices once packed."""


@dataclass(eq=False)
class Stored:
    """A texture as the frame found it. One that the frame allocated has no contents."""

    handle: int
    format: TextureFormat
    width: int
    height: int
    mipmap: bool
    is_target: bool
    levels: dict[int, Texels] = field(default_factory=dict)  # those that have been written
    depths: Depths | None = None


@dataclass(eq=False)
class Capture:
    textures: list[Stored] = field(default_factory=list)
    settings: list[Event] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)


def check_limits(events: int, textures: int, size: int) -> None:
    for count, limit, what in (
        (events, MAX_EVENTS, "calls"),
        (textures, MAX_TEXTURES, "textures"),
        (size, MAX_BYTES, "bytes of decoded textures and vertices"),
    ):
        if count > limit:
            raise CaptureError(f"the frame is too large to inspect: it has over {limit:,} {what}")


class Recorder:
    """Make it between two frames, and `stop` it between two, on the thread that runs the cart."""

    def __init__(self, core: Core) -> None:
        self._core, self._capture = core, Capture()
        self._numbers: dict[int, int] = {}  # by handle
        self._data: dict[bytes, bytes] = {}  # a mesh that is drawn often is kept once
        self._size = 0
        self._refusal: CaptureError | None = None
        textures = [core.screen, *sorted(core.memory.textures.values(), key=lambda texture: texture.handle)]
        check_limits(0, len(textures), core.memory.host_bytes)
        for texture in textures:
            stored = self._add_texture(texture)
            for level in range(texture.levels):
                if texture.is_target or texture.image.uploaded >> level & 1:
                    stored.levels[level] = view_texels(core, texture, level).copy()
            stored.depths = read_depths(core, texture) if texture.is_target else None
        self._capture.settings = read_settings(core, {address_of(t.image): n for n, t in enumerate(textures)})
        self._listener = _Listener(self._hear)
        core.registers.listener, core.observer = ctypes.cast(self._listener, ctypes.c_void_p).value or 0, self

    def stop(self) -> Capture:
        self._detach()
        if self._refusal:
            raise self._refusal
        return self._capture

    def allocated(self, texture: Texture) -> None:
        self._add_texture(texture)
        self._add(Event(Note.ALLOC_TEXTURE, (self._numbers[texture.handle],)))

    def released(self, texture: Texture) -> None:
        self._add(Event(Note.RELEASE_TEXTURE, (self._numbers.pop(texture.handle),)))

    def answered(self, count: int) -> None:
        self._add(Event(Note.GET_DEPTH_QUERY_RESULT, (count,)))

    def _detach(self) -> None:
        self._core.registers.listener, self._core.observer = 0, None

    def _add(self, event: Event) -> None:
        self._capture.events.append(event)
        try:
            check_limits(len(self._capture.events), len(self._capture.textures), self._size)
        except CaptureError as refusal:  # it is not the cart's fault, so the cart goes on
            self._refusal = refusal
            self._detach()

    def _add_texture(self, texture: Texture) -> Stored:
        stored = Stored(texture.handle, texture.format, *texture.size, texture.levels > 1, texture.is_target)
        self._numbers[texture.handle] = len(self._capture.textures)
        self._capture.textures.append(stored)
        self._size += texture.host_bytes
        return stored

    def _hear(self, command_address: int, data_address: int, size: int) -> int:
        command = Command.from_address(command_address)
        call, arguments = Call(command.call), list(command.arguments)
        if call == Call.DRAW_GEOMETRY:
            data_address, size = address_of(self._core.registers.packed), size // WIDE_SIZE * PACKED_SIZE
        if (place := TEXTURE_ARGUMENT.get(call)) is not None:
            unbinds = call == Call.BIND_TEXTURE and arguments[place] < 0  # where -1 is not the screen
            arguments[place] = NO_TEXTURE if unbinds else self._numbers.get(arguments[place], NO_TEXTURE)
        data = ctypes.string_at(data_address, size)
        self._size += 0 if data in self._data else size
        self._add(Event(call, tuple(arguments), self._data.setdefault(data, data)))
        return 0


def read_settings(core: Core, numbers: dict[int, int]) -> list[Event]:
    """Calls that would set every setting as it is. `numbers` has each texture's, by its image's address."""
    settings = core.registers.settings
    pixel, vertex, bindings = settings.pixel, settings.vertex, settings.vertex.bindings
    events = [
        Event(Call.SET_RENDER_TARGET, (numbers.get(settings.target, SCREEN),)),
        Event(Call.VIEWPORT, tuple(vertex.viewport)),
        Event(Call.SET_CULLING, (vertex.culling,)),
        Event(Call.SET_WINDING, (vertex.winding,)),
        Event(Call.DEPTH_FUNC, (pixel.depth_func,)),
        Event(Call.DEPTH_WRITE, (pixel.depth_write,)),
        Event(Call.BLEND_EQUATION, (pixel.equation,)),
        Event(Call.BLEND_FUNC, (pixel.source_factor, pixel.destination_factor)),
        Event(Call.SET_TEX_COMBINE, (pixel.texture_op, pixel.vertex_op, pixel.texture_first)),
    ]
    for number, unit in enumerate(pixel.units):
        events.append(Event(Call.BIND_TEXTURE, (number, numbers.get(unit.image, NO_TEXTURE))))
        events.append(Event(Call.SET_SAMPLE_PARAMS, (number, unit.filter, *unit.wraps)))
    places = enumerate(zip(bindings.offsets, bindings.formats, strict=True))
    return [
        *events,
        Event(Call.UPLOAD_VU_PROGRAM, (), bytes(settings.words)[: 4 * settings.word_count]),
        Event(Call.SET_VU_STRIDE, (bindings.stride,)),
        *(Event(Call.SET_VU_LAYOUT, (slot, *place)) for slot, place in places),
        Event(Call.SET_VU_CDATA, (0,), bytes(bindings.constants)),
    ]
