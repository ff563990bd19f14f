"""Replays a capture on a VDP of its own, a call at a time."""

import ctypes
from collections.abc import Iterator
from functools import cache

from dreambox.vdp import Texture, TextureFormat, Vdp
from dreambox.vdp.capture import Capture, Event, Note, Stored, read_settings
from dreambox.vdp.front import dispatch
from dreambox.vdp.front.commands import Call, Command
from dreambox.vdp.readback import Texels, view_texels, write_depths
from dreambox.vu.instructions import CONSTANT_SLOTS

DRAWS = {Call.SUBMIT_VU, Call.DRAW_GEOMETRY}
CLEARS = {Call.CLEAR_COLOR, Call.CLEAR_DEPTH}
WRITES = {Call.SET_TEXTURE_DATA, Call.SET_TEXTURE_DATA_YUV, Call.COPY_FB_TO_TEXTURE}
SETTINGS = set(Call) - DRAWS - CLEARS - WRITES - {Call.SUBMIT_DEPTH_QUERY}
BY_SLOT = {Call.BIND_TEXTURE, Call.SET_SAMPLE_PARAMS, Call.SET_VU_LAYOUT}
CONSTANT_SIZE = 16
BAND = 512  # rows of the widest texture that one upload can hold

Setting = tuple[Call | Note, int | None]  # a call, and its unit or slot if it has one


def settings_of(event: Event) -> Iterator[tuple[Setting, Event]]:
    """Each setting that an event sets, with an event that sets it alone."""
    if event.call == Call.SET_VU_CDATA:
        for i, slot in enumerate(
            range(event.arguments[0], CONSTANT_SLOTS)[: len(event.data) // CONSTANT_SIZE]
        ):
            yield (
                (event.call, slot),
                Event(event.call, (slot,), event.data[CONSTANT_SIZE * i :][:CONSTANT_SIZE]),
            )
    elif event.call in SETTINGS:
        yield (event.call, event.arguments[0] if event.call in BY_SLOT else None), event


class Player:
    """A texture's handle on `vdp` is its number in the capture. The screen is one more render texture."""

    def __init__(self, capture: Capture) -> None:
        self.capture = capture
        self.vdp = Vdp(threads=1)  # nearly every call is waited for, which threads only slow down
        self.state: dict[Setting, Event] = {}
        self.textures = [self.add_texture(stored) for stored in capture.textures]
        self.scratch = cache(self._add_target)
        """A spare target, by its size."""
        for event in (*read_settings(self.vdp.core, {}), *capture.settings):
            self.play(event)

    def close(self) -> None:
        self.vdp.close()

    def add_texture(self, stored: Stored) -> Texture:
        texture = Texture(
            TextureFormat.RGBA8888, stored.width, stored.height, stored.mipmap, stored.is_target
        )
        texture.cost = texture.host_bytes = 0  # the capture's limits apply, not the console's
        core = self.vdp.core
        core.memory.add(texture)
        core.registers.handles_seen = core.memory.handles_seen
        for level, texels in stored.levels.items():
            for top in range(0, len(texels), BAND):
                band = texels[top : top + BAND]
                self.vdp.set_texture_data_region(texture, (0, top, *band.shape[::-1]), band, level)
        if stored.depths is not None:
            write_depths(core, texture, stored.depths)
        self.vdp.end_frame()
        self.vdp.finish()
        texture.format = texture.image.format = stored.format  # that of the frame's own uploads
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

    def _add_target(self, size: tuple[int, int]) -> Texture:
        return self.add_texture(Stored(-1, TextureFormat.RGBA8888, *size, mipmap=False, is_target=True))

    def _send(self, event: Event) -> None:
        call, core = Call.SUBMIT_VU if event.call in DRAWS else event.call, self.vdp.core
        command = Command(len(event.data), call, event.arguments)
        core.check(dispatch.execute.bare(ctypes.byref(core.registers), ctypes.byref(command), event.data))
