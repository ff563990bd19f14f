"""Replays a capture on a VDP of its own, a call at a time."""

import ctypes
from collections.abc import Iterator

from dreambox.vdp import Texture, TextureFormat, Vdp
from dreambox.vdp.capture import DRAWS, Capture, Event, Note, Shape
from dreambox.vdp.constants import TEXTURE_UNITS
from dreambox.vdp.front import dispatch
from dreambox.vdp.front.commands import Call, Command
from dreambox.vdp.readback import WHOLE, Region, Texels, view_texels
from dreambox.vu.instructions import CONSTANT_SLOTS, INPUT_SLOTS

CLEARS = {Call.CLEAR_COLOR, Call.CLEAR_DEPTH}
WRITES = {Call.SET_TEXTURE_DATA, Call.SET_TEXTURE_DATA_YUV, Call.COPY_FB_TO_TEXTURE}
SETTINGS = set(Call) - DRAWS - CLEARS - WRITES - {Call.SUBMIT_DEPTH_QUERY}
SLOTS = {
    Call.BIND_TEXTURE: TEXTURE_UNITS,
    Call.SET_SAMPLE_PARAMS: TEXTURE_UNITS,
    Call.SET_VU_LAYOUT: INPUT_SLOTS,
    Call.SET_VU_CDATA: CONSTANT_SLOTS,
}
ALL_SETTINGS = {(call, None) for call in SETTINGS - SLOTS.keys()} | {
    (call, slot) for call, count in SLOTS.items() for slot in range(count)
}
CONSTANT_SIZE = 16

Setting = tuple[Call | Note, int | None]  # a call, and its unit or slot if it has one


def settings_of(event: Event) -> Iterator[tuple[Setting, Event]]:
    """Each setting that an event sets, with an event that sets it alone."""
    if event.call == Call.SET_VU_CDATA:
        slots = range(event.arguments[0], CONSTANT_SLOTS)[: len(event.data) // CONSTANT_SIZE]
        for i, slot in enumerate(slots):
            value = event.data[CONSTANT_SIZE * i :][:CONSTANT_SIZE]
            yield (event.call, slot), Event(event.call, (slot,), value)
    elif event.call in SETTINGS:
        yield (event.call, event.arguments[0] if event.call in SLOTS else None), event


def written_by(event: Event) -> tuple[int, int, Region]:
    """The texture, the level and the part of it that one of `WRITES` goes to."""
    arguments = event.arguments
    if event.call == Call.COPY_FB_TO_TEXTURE:
        return arguments[0], 0, _region_of(*arguments[5:9])
    if event.call == Call.SET_TEXTURE_DATA:
        return arguments[0], arguments[1], _region_of(*arguments[3:7]) if arguments[2] else WHOLE
    return arguments[0], 0, WHOLE


def _region_of(x: int, y: int, width: int, height: int) -> Region:
    return slice(max(y, 0), max(y + height, 0)), slice(max(x, 0), max(x + width, 0))


class Replayer:
    """A texture's handle on `vdp` is its number in the capture, and the screen has one too."""

    def __init__(self, capture: Capture) -> None:
        self.capture = capture
        self.vdp = Vdp(threads=1)  # nearly every call is waited for, which threads only slow down
        self.state: dict[Setting, Event] = {}
        self.vdp.load_state(capture.start)
        self.textures = self._renumbered()
        self.textures += map(self.add_texture, capture.textures[len(self.textures) :])
        self._scratches: dict[tuple[int, int], Texture] = {}
        for event in capture.settings:
            self.play(event)

    def scratch(self, size: tuple[int, int]) -> Texture:
        """A spare target of that size. A cache of a bound method would keep the whole VDP until collected."""
        if size not in self._scratches:
            self._scratches[size] = self.add_target(size)
        return self._scratches[size]

    def close(self) -> None:
        self.vdp.close()

    def _renumbered(self) -> list[Texture]:
        core = self.vdp.core
        textures = [core.screen, *core.memory.textures.values(), *core.retired]
        core.retired.clear()
        core.memory.replace_all([], 0)
        return [*map(self._enter, textures)]

    def add_texture(self, shape: Shape) -> Texture:
        """It is blank, and is never released."""
        return self._enter(Texture(*shape[1:]))

    def _enter(self, texture: Texture) -> Texture:
        core = self.vdp.core
        texture.cost = texture.host_bytes = 0  # the capture's limits apply, not the console's
        core.memory.add(texture)
        core.registers.handles_seen = core.memory.handles_seen
        return texture

    def play(self, event: Event) -> None:
        if isinstance(event.call, Call):
            self._send(event)
            self.state.update(settings_of(event))

    def restore(self) -> None:
        """Undo the settings that were made on `vdp` directly, which must not include constants."""
        self.vdp.end_frame()  # so that probes do not count against the limit on a frame's work
        for event in self.state.values():
            if event.call != Call.SET_VU_CDATA:
                self._send(event)

    def setting(self, call: Call, slot: int | None = None) -> tuple[int, ...]:
        """The arguments that it was last given, after the slot."""
        return self.state[call, slot].arguments[slot is not None :]

    @property
    def target(self) -> Texture:
        return self.textures[self.setting(Call.SET_RENDER_TARGET)[0]]

    def bound(self, unit: int) -> Texture | None:
        number = self.setting(Call.BIND_TEXTURE, unit)[0]
        return self.textures[number] if number >= 0 else None

    def texels(self, texture: Texture, level: int = 0) -> Texels:
        return view_texels(self.vdp.core, texture, level)

    def add_target(self, size: tuple[int, int]) -> Texture:
        return self.add_texture(Shape(-1, TextureFormat.RGBA8888, *size, mipmap=False, is_target=True))

    def _send(self, event: Event) -> None:
        call, core = Call.SUBMIT_VU if event.call in DRAWS else event.call, self.vdp.core
        command = Command(len(event.data), call, event.arguments)
        core.check(dispatch.execute.bare(ctypes.byref(core.registers), ctypes.byref(command), event.data))
