"""One frame, recorded so that it can be drawn again without its cart: the state at its start, and its calls.

A cart may release a handle and get it back within the frame, so a capture gives each texture a number of its
own, and its events use those. Nothing here runs unless a `Recorder` does.
"""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from dreambox.errors import DreamboxError
from dreambox.jit import address_of
from dreambox.vdp.constants import PACKED_SIZE, WIDE_SIZE, TextureFormat
from dreambox.vdp.device import Vdp
from dreambox.vdp.front.commands import Call, Command
from dreambox.vdp.memory.textures import Texture
from dreambox.vdp.saving import Tree

MAX_EVENTS = 200_000
MAX_TEXTURES = 10_000
MAX_BYTES = 160 << 20  # of decoded textures, and of the calls' data
# Finding a call's place takes long enough to get a huge frame taken for a stuck one.
MAX_PLACED_CALLS, MAX_PLACED_DRAWS = 5000, 20_000
SCREEN, NO_TEXTURE = 0, -1
DRAWS = {Call.SUBMIT_VU, Call.DRAW_GEOMETRY}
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


class Place(NamedTuple):
    """In a cart's code. A WebAssembly module may not know its files, and only Python has the `code`."""

    function: str
    file: str = ""
    line: int = 0
    code: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line} in {self.function}" if self.file else self.function


Stack = tuple[Place, ...]  # the innermost call comes first


class Event(NamedTuple):
    call: Call | Note
    arguments: tuple[int, ...] = ()
    data: bytes = b""
    """Of DRAW_GEOMETRY, the vertices once packed."""
    stack: Stack = ()


class Shape(NamedTuple):
    """A texture, but for its contents. `handle` is the cart's."""

    handle: int
    format: TextureFormat
    width: int
    height: int
    mipmap: bool
    is_target: bool


@dataclass(eq=False)
class Capture:
    start: Tree
    """As `Vdp.save_state` gives it."""
    textures: list[Shape]
    """Those of `start` in its order, and then those that the frame allocates."""
    settings: list[Event]
    """Those of `start`, as the calls that would make them."""
    events: list[Event]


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

    def __init__(self, vdp: Vdp, find_stack: Callable[[], Stack] = tuple) -> None:
        self._core = core = vdp.core
        self.find_stack = find_stack
        self._stacks: dict[Stack, Stack] = {}
        self._draws = 0
        self._numbers: dict[int, int] = {}  # by handle
        self._data: dict[bytes, bytes] = {}  # a mesh that is drawn often is kept once
        self._size = 0
        self._refusal: CaptureError | None = None
        check_limits(0, 1 + len(core.memory.textures), core.memory.host_bytes)
        start = vdp.save_state(sharp=False)
        self._capture = Capture(start, [], _settings_of(start), [])
        for texture in (core.screen, *(texture for _, texture in sorted(core.memory.textures.items()))):
            self._add_texture(texture)
        self._capture.textures += map(_shape_of, core.released_but_bound())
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
        self._draws += (is_draw := event.call in DRAWS)
        if self._draws <= MAX_PLACED_DRAWS if is_draw else len(self._capture.events) < MAX_PLACED_CALLS:
            stack = self.find_stack()
            event = event._replace(stack=self._stacks.setdefault(stack, stack))
        self._capture.events.append(event)
        try:
            check_limits(len(self._capture.events), len(self._capture.textures), self._size)
        except CaptureError as refusal:  # it is not the cart's fault, so the cart goes on
            self._refusal = refusal
            self._detach()

    def _add_texture(self, texture: Texture) -> None:
        self._numbers[texture.handle] = len(self._capture.textures)
        self._capture.textures.append(_shape_of(texture))
        self._size += texture.host_bytes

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


class Credits:
    """For code that holds draws back, so that a capture gives each the place that asked for it."""

    def __init__(self, vdp: Vdp) -> None:
        self._core = vdp.core
        self.stacks: list[Stack] = []
        """Of the draws that are held. It stays empty unless a frame is being captured."""

    def note(self, held: int) -> None:
        """So many are held now, and the new ones come from here."""
        if self._core.observer and isinstance(recorder := self._core.observer, Recorder):
            self.stacks += [recorder.find_stack()] * (held - len(self.stacks))

    @contextmanager
    def sending(self, index: int) -> Iterator[None]:
        """The block's calls are those of this held draw."""
        recorder, stacks = self._core.observer, self.stacks[index : index + 1]
        if not (stacks and isinstance(recorder, Recorder)):
            yield
            return
        usual, recorder.find_stack = recorder.find_stack, lambda: stacks[0]
        try:
            yield
        finally:
            recorder.find_stack = usual


def _shape_of(texture: Texture) -> Shape:
    return Shape(texture.handle, texture.format, *texture.size, texture.levels > 1, texture.is_target)


def _settings_of(start: Tree) -> list[Event]:
    bound = (NO_TEXTURE if number is None else number for number in start["units"])
    return [
        Event(Call.SET_RENDER_TARGET, (start["target"],)),
        *(Event(Call.BIND_TEXTURE, binding) for binding in enumerate(bound)),
        *(Event(Call[name], tuple(arguments), data) for name, arguments, data in start["settings"]),
    ]
