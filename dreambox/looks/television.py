"""Applies a look to one frame after another."""

import weakref
from functools import cache

import numpy as np
from numpy.typing import NDArray

from dreambox.devices.screen import HEIGHT, MAX_SCALE, WIDTH
from dreambox.jit import allocate, span_of
from dreambox.jit.jobs import Queue
from dreambox.jit.workers import Workers
from dreambox.looks import bands
from dreambox.looks.lines import LineSpace, line_filter
from dreambox.looks.look import Look, LookError
from dreambox.looks.signals import PHASES
from dreambox.looks.tubes import CURVATURE, bend, make_tube
from dreambox.plumbing.capacity import core_count

Picture = NDArray[np.uint8]

MAX_THREADS = 8  # more would take longer to wake than to help
SCALES = {(HEIGHT * scale, WIDTH * scale, 3): scale for scale in range(1, MAX_SCALE + 1)}


@cache
def _filter_pass(look: Look, scale: int) -> bands.Pass:
    return bands.Pass(job=bands.filter_band.address, filter=line_filter(look, scale))


@cache
def _tube_pass(name: str, scale: int) -> bands.Pass:
    return bands.Pass(job=bands.tube_band.address, tube=make_tube(name, scale))


def _blank(scale: int) -> Picture:
    return np.empty((HEIGHT * scale, WIDTH * scale, 3), np.uint8)


class Television:
    """For one thread at a time. Its `look`, and the pictures' scale, may change between frames."""

    def __init__(self, look: Look, threads: int | None = None) -> None:
        self.look = look
        self._threads = threads or min(core_count(), MAX_THREADS)
        self._queue: Queue | None = None
        self._woven = self._filtered = _blank(0)
        self._woven_frame = 0

    def show(self, picture: Picture, frame: int) -> Picture:
        """A new picture of the same size, but 2x for a tube at 1x. With a plain look, the same array."""
        look = self.look
        if look.is_plain:
            return picture
        scale = SCALES.get(picture.shape)
        if scale is None or picture.dtype != np.uint8:
            raise LookError(
                f"a look needs RGB bytes of {WIDTH}x{HEIGHT}, or up to {MAX_SCALE} times that, "
                f"not {picture.dtype} of shape {picture.shape}"
            )
        if look.interlace:
            picture = self._weave(picture, frame)
        if look.has_signal or look.interlace:
            # Fresh memory costs as much as a pass, so what only the tube will see is kept for the next frame.
            if look.tube and self._filtered.shape != picture.shape:
                self._filtered = _blank(scale)
            filtered = self._filtered if look.tube else _blank(scale)
            picture = self._run(_filter_pass(look, scale), picture, filtered, frame)
        if look.tube:
            work = _tube_pass(look.tube, scale)
            picture = self._run(work, picture, _blank(work.tube.scale), frame)
        return picture

    def to_screen(self, x: float, y: float) -> tuple[float, float]:
        """The place on the console's screen that is shown at a point. Both are in native pixels.

        Beside a curved tube's picture, the place is off the screen.
        """
        if not self.look.tube:
            return x, y
        across, down = 2 * x / WIDTH - 1, 2 * y / HEIGHT - 1
        bent_across, bent_down = bend(across, down, *CURVATURE[self.look.tube])
        # As a shift, so that whole numbers stay whole where the glass is flat.
        return x + (bent_across - across) * WIDTH / 2, y + (bent_down - down) * HEIGHT / 2

    def _weave(self, picture: Picture, frame: int) -> Picture:
        """This frame's field, between the lines of the frame before if that was shown."""
        if self._woven.shape == picture.shape and frame - self._woven_frame in (0, 1):
            fields = (HEIGHT // 2, 2, -1)
            self._woven.reshape(fields)[:, frame % 2] = picture.reshape(fields)[:, frame % 2]
        else:
            self._woven = picture.copy()
        self._woven_frame = frame
        return self._woven

    def _run(self, template: bands.Pass, picture: Picture, result: Picture, frame: int) -> Picture:
        if self._queue is None:
            self._queue = allocate(Queue, 1)[0]
            weakref.finalize(self, Workers(self._queue, self._threads, LineSpace, bands.serve).stop)
        work = bands.Pass.from_buffer_copy(template)
        work.source, work.target = span_of(np.ascontiguousarray(picture)), span_of(result)
        work.phase = frame % PHASES
        bands.run(self._queue, work)
        return result
