"""Records a GIF as the frames come, so that memory does not grow with its length."""

import math
import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image

from dreambox.clock import FRAME_RATE
from dreambox.console import Console
from dreambox.frontends.loop.session import Hook
from dreambox.frontends.recording.pictures import Picture
from dreambox.plumbing.outputs import writing_output

# Delays are in hundredths of a second, and viewers slow down any under two. So: 30 pictures a second.
FRAMES_PER_PICTURE = 2
_LONGEST_DELAY = 0xFFFF
_BACKLOG = 8
_PALETTE_SAMPLES = 6000
_TRAILER = b";"


@contextmanager
def animation(
    picture_of: Callable[[Console], Picture], live: bool, path: Path, size: tuple[int, int] | None = None
) -> Iterator[Hook]:
    with closing(GifRecorder(path, live, size)) as gif:
        yield lambda console: gif.add(picture_of(console))


class GifRecorder:
    """A `live` one drops pictures rather than hold up the game, and keeps the timing all the same.

    Every picture is brought to `size`, or else to that of the first.
    """

    def __init__(self, path: Path, live: bool, size: tuple[int, int] | None = None) -> None:
        self.path = path
        self._live, self._size = live, size
        self._frames = 0
        self._error: Exception | None = None
        self._backlog: queue.Queue[tuple[int, Picture | None]] = queue.Queue(_BACKLOG)
        self._thread = threading.Thread(target=self._record, name="GIF", daemon=True)
        self._thread.start()

    def add(self, picture: Picture) -> None:
        if self._error:
            raise self._error
        if self._frames % FRAMES_PER_PICTURE == 0 and not (self._live and self._backlog.full()):
            self._backlog.put((self._frames, picture))
        self._frames += 1

    def close(self) -> None:
        self._backlog.put((self._frames, None))
        self._thread.join()
        if self._error:
            raise self._error

    def _take(self) -> tuple[int, Picture | None]:
        frame, picture = self._backlog.get()
        if picture is not None:
            size = picture.shape[1], picture.shape[0]
            self._size = self._size or size
            if size != self._size:
                picture = np.asarray(Image.fromarray(picture).resize(self._size, Image.Resampling.BOX))
        return frame, picture

    def _record(self) -> None:
        start, picture = self._take()
        if picture is None:
            return
        following: Picture | None = picture
        shown = None
        try:
            with writing_output(self.path) as file:
                blank = Image.new("P", (picture.shape[1], picture.shape[0]))
                file.writelines(GifImagePlugin.getheader(blank, info={"loop": 0})[0])
                while picture is not None:
                    end, following = self._take()
                    if following is None or not np.array_equal(following, picture):
                        _write_picture(file, picture, shown, _hundredths(end) - _hundredths(start))
                        start, shown, picture = end, picture, following
                file.write(_TRAILER)
        except Exception as error:
            self._error = error
            while following is not None:
                _, following = self._backlog.get()


def _hundredths(frame: int) -> int:
    return round(frame * 100 / FRAME_RATE)


def _with_palette(picture: Picture) -> Image.Image:
    image = Image.fromarray(picture)
    if image.getcolors():
        return image.quantize(method=Image.Quantize.MEDIANCUT)  # exact, since there are few enough
    # Choosing colours from every pixel takes 0.1 s, and Pillow's quick octree shows bands in gradients.
    step = math.isqrt(image.width * image.height // _PALETTE_SAMPLES) + 1
    palette = Image.fromarray(picture[::step, ::step]).quantize(method=Image.Quantize.MAXCOVERAGE)
    return image.quantize(palette=palette, dither=Image.Dither.NONE)


def _write_picture(file: BinaryIO, picture: Picture, shown: Picture | None, delay: int) -> None:
    """Only the rectangle that differs from what is shown, with a palette of its own."""
    top, left, patch = 0, 0, picture
    if shown is not None:
        changed = (picture != shown).reshape(len(picture), -1)
        rows, columns = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0)) // 3
        top, left = int(rows[0]), int(columns[0])
        patch = picture[top : rows[-1] + 1, left : columns[-1] + 1]
    image = _with_palette(patch)
    for remaining in range(delay, 0, -_LONGEST_DELAY):
        milliseconds = max(2, min(remaining, _LONGEST_DELAY)) * 10
        options = {"duration": milliseconds, "disposal": 1, "include_color_table": True}
        file.writelines(GifImagePlugin.getdata(image, (left, top), **options))
