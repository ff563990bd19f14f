"""The VDP on Mesa's llvmpipe: an independent source of pictures, and the speed to beat.

Mesa gets its best case. Each frame is translated once into OpenGL calls, with repeated state removed, shaders
specialised, vertices resident and textures decoded. Timing replays only those calls, on all cores, with two
frames in flight.

Nothing here takes a number or a meaning from dreambox, so that no mistake there can hide.
"""

import ctypes
import itertools
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tools.scenes.calls import Scene
from tools.scenes.mesa import gl
from tools.scenes.mesa.gl import MesaMissing, describe
from tools.scenes.mesa.translator import Operations, Translator

__all__ = ["Mesa", "MesaMissing", "describe"]


def _run(operations: Operations) -> None:
    for function, arguments in operations:
        function(*arguments)


class Mesa:
    """Starts by running each of the scene's frames once. Only one may be open at a time."""

    def __init__(self, scene: Scene, scale: int = 1) -> None:
        self._context = gl.Context()
        translator = Translator(scale)
        self._screen = translator.screen
        _run(translator.translate(scene.setup))
        self._frames = [translator.translate(frame) for frame in scene.frames]
        self.draw(len(self._frames))

    @property
    def screen(self) -> NDArray[np.uint8]:
        pixels = np.empty((self._screen.height, self._screen.width, 4), np.uint8)
        where = gl.Pointer(pixels.ctypes.data)
        gl.function("GetTextureImage")(self._screen.name, 0, gl.RGBA, gl.UNSIGNED_BYTE, pixels.nbytes, where)
        return pixels[..., :3]

    def draw(self, count: int) -> None:
        """Run frames, from the first, and wait for them."""
        previous = None
        for frame in itertools.islice(itertools.cycle(self._frames), count):
            _run(frame)
            fence = gl.Pointer(gl.function("FenceSync", gl.Pointer)(gl.SYNC_GPU_COMMANDS_COMPLETE, 0))
            gl.function("Flush")()
            if previous:
                gl.function("ClientWaitSync")(previous, 0, ctypes.c_uint64(10**10))
                gl.function("DeleteSync")(previous)
            previous = fence
        gl.function("Finish")()
        gl.function("DeleteSync")(previous)
        if error := gl.function("GetError", ctypes.c_uint)():
            raise RuntimeError(f"OpenGL error {error:#x}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._context.close()
