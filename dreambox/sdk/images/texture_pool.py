"""The textures that the sdk can make again: each is kept until the VDP needs its memory for another.

Nothing depends on when Python collects an object, so a replay uses the same memory at every frame.
"""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

from dreambox.machine import Machine
from dreambox.vdp import Texture

BUSY_FRAMES = 30  # of making room in every one, before the log says so


class TexturePool:
    def __init__(self, machine: Machine) -> None:
        self._vdp, self._clock, self._log = machine.vdp, machine.clock, machine.log
        self._contents: OrderedDict[Texture, Hashable] = OrderedDict()  # the longest unused first
        self._textures: dict[Hashable, Texture] = {}
        self._busy_since = self._last_busy = -2
        self.before_release: list[Callable[[], None]] = []  # for those whose draws are still waiting
        self.touch = self._contents.move_to_end
        machine.vdp.make_room = self._release_oldest

    def find(self, content: Hashable) -> Texture | None:
        texture = self._textures.get(content)
        if texture and texture.released:
            self.withdraw(texture)
        return self._textures.get(content)

    def add(self, texture: Texture, content: Hashable = None) -> None:
        """Without a `content`, only its maker will use it. Users check `released`, and then `touch` it."""
        self._contents[texture], self._textures[content or texture] = content or texture, texture

    def withdraw(self, texture: Texture) -> None:
        """From now on it is neither shared nor released to make room."""
        if texture in self._contents:
            del self._textures[self._contents.pop(texture)]

    def release(self, texture: Texture) -> None:
        self.withdraw(texture)
        if not texture.released:
            self._vdp.release_texture(texture)

    @contextmanager
    def uploading(self) -> Iterator[None]:
        """Within the block, VDP calls go ahead of the see-through draws that a scene is holding back."""
        held, self._vdp.put_off = self._vdp.put_off, None
        try:
            yield
        finally:
            self._vdp.put_off = held

    def _release_oldest(self) -> bool:
        if not self._contents:
            return False
        for send_draws in self.before_release:
            send_draws()
        self.release(next(iter(self._contents)))
        frame = self._clock.frame
        if frame > self._last_busy + 1:
            self._busy_since = frame
        self._last_busy = frame
        if frame - self._busy_since == BUSY_FRAMES:
            self._log.warn("each frame draws more pictures than texture memory holds, which is slow")
        return True
