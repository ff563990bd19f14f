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
        self.drawn = False  # by the sdk, in the innermost block

    @property
    def size(self) -> tuple[int, int]:
        return self._stack[-1].size if self._stack[-1] else (WIDTH, HEIGHT)

    @contextmanager
    def aimed_at(self, texture: Texture) -> Iterator[None]:
        self._vdp.set_render_target(texture)
        self._stack.append(texture)
        self._vdp.viewport(0, 0, *self.size)
        outer = self._vdp.last_clear_alpha, self.drawn
        self._vdp.last_clear_alpha, self.drawn = None, False
        try:
            yield
        finally:
            self._vdp.last_clear_alpha, self.drawn = outer
            self._stack.pop()
            self._vdp.set_render_target(self._stack[-1])
            self._vdp.viewport(0, 0, *self.size)

    def keep_opaque(self, texture: Texture) -> None:
        """At the end of a block. The VDP blends alpha as it does colour, so glass thins what is under it."""
        alpha = self._vdp.last_clear_alpha
        if alpha is not None:
            (self._opaque.add if alpha == 255 else self._opaque.discard)(texture)
        if self.drawn and texture in self._opaque:  # a cart that makes only its own calls keeps its settings
            self._vdp.viewport(0, 0, *texture.size)
            cover(self._vdp, (0, 0, 0, 255), (Factor.ONE, Factor.ONE))
