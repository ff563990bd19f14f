"""Where the sdk is drawing: the screen, or the innermost of some render textures."""

from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakSet

from dreambox.machine import Machine
from dreambox.sdk.covers import cover
from dreambox.vdp import HEIGHT, WIDTH, Factor, Texture


class Targets:
    def __init__(self, machine: Machine) -> None:
        self._vdp = machine.vdp
        self._stack: list[Texture | None] = [None]
        self._opaque: WeakSet[Texture] = WeakSet()

    @property
    def size(self) -> tuple[int, int]:
        return self._stack[-1].size if self._stack[-1] else (WIDTH, HEIGHT)

    @contextmanager
    def aimed_at(self, texture: Texture) -> Iterator[None]:
        self._vdp.set_render_target(texture)
        self._stack.append(texture)
        self._vdp.viewport(0, 0, *self.size)
        try:
            yield
        finally:
            self._stack.pop()
            self._vdp.set_render_target(self._stack[-1])
            self._vdp.viewport(0, 0, *self.size)

    @contextmanager
    def kept_opaque(self, texture: Texture) -> Iterator[None]:
        """The VDP blends alpha as it does colour, so glass thins what it is drawn on. This mends it after."""
        vdp = self._vdp
        outer, vdp.last_clear_alpha = vdp.last_clear_alpha, None
        try:
            yield
            if vdp.last_clear_alpha is not None:
                (self._opaque.add if vdp.last_clear_alpha == 255 else self._opaque.discard)(texture)
            if texture in self._opaque:
                vdp.viewport(0, 0, *texture.size)
                cover(vdp, (0, 0, 0, 255), (Factor.ONE, Factor.ONE))
        finally:
            vdp.last_clear_alpha = outer
