"""Images that move: whole frames as VBM and GIF have them, or the changes that a GIDF bundle has."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Any, Unpack
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from dreambox.formats import DEFAULT_FPS, Bundle, Picture
from dreambox.formats.pictures.picture import Transparency
from dreambox.machine import Machine
from dreambox.sdk.errors import SdkError
from dreambox.sdk.images.image import Image, Options, Sheet, power_of_two
from dreambox.vdp import Texture

CELL = 16  # an upload costs about as much to start as to carry a few cells of this side
ROUNDING = 1e-6  # seconds: a frame that is due exactly now is shown now
Rect = tuple[int, int, int, int]


class Animation(Image):
    """An image that plays by the game's clock, at its file's rate unless given `fps`."""

    def __init__(
        self,
        machine: Machine,
        picture: Picture,
        *,
        fps: float | None = None,
        loop: bool = True,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(machine, picture, **options)
        if fps is not None and not fps > 0:
            raise SdkError(f"{self.name}: fps must be above 0, not {fps}")
        self.loop, self._clock = loop, machine.clock
        self._ends = list(accumulate(self._durations(fps)))
        self._showing: WeakKeyDictionary[Texture, int] = WeakKeyDictionary()
        self._moves = self.frame_count > 1
        if self._moves:
            self.content = object()  # another copy may be at another frame
        self.restart()

    def restart(self) -> None:
        self._start = self._clock.seconds

    @property
    def frame_count(self) -> int:
        return len(self._ends)

    @property
    def frame(self) -> int:
        """The one that is due, from 0."""
        elapsed = self._elapsed() % self._ends[-1] if self.loop else self._elapsed()
        return min(bisect_right(self._ends, elapsed), self.frame_count - 1)

    @property
    def finished(self) -> bool:
        return not self.loop and self._elapsed() >= self._ends[-1]

    def sheet(self, for_mesh: bool) -> Sheet:
        sheet = Image.sheet(self, for_mesh)
        if self._moves and self._showing.get(sheet.texture, 0) != (frame := self.frame):
            self._show(sheet.texture, for_mesh, frame)
            self._showing[sheet.texture] = frame
        return sheet

    def _elapsed(self) -> float:
        return self._clock.seconds - self._start + ROUNDING

    def _durations(self, fps: float | None) -> tuple[float, ...]:
        return (1 / fps,) * len(self._picture.frames) if fps else self._picture.durations

    def _show(self, texture: Texture, for_mesh: bool, frame: int) -> None:
        self._upload(texture, (self._pictures.get(for_mesh) or self._pictures[not for_mesh]).frames[frame])


class BundleAnimation(Animation):
    """One texture for meshes and sprites alike, of which a step uploads only the parts that changed."""

    def __init__(
        self,
        machine: Machine,
        bundle: Bundle,
        *,
        fps: float | None = None,
        loop: bool = True,
        **options: Unpack[Options],
    ) -> None:
        self._bundle = bundle
        self._regions: dict[int, list[Rect]] = {}
        super().__init__(
            machine, Picture.from_rgba([bundle.rgba(bundle.base)]), fps=fps, loop=loop, **options
        )

    @cached_property
    def transparency(self) -> Transparency:
        changes = (diff["value"] for diff in self._bundle.diffs)
        clear = any((self._bundle.rgba(each)[..., 3] < 255).any() for each in (self._bundle.base, *changes))
        return Transparency.CUT_OUT if clear else Transparency.OPAQUE

    def _durations(self, fps: float | None) -> tuple[float, ...]:
        return (1 / (fps or DEFAULT_FPS),) * len(self._bundle.diffs)

    def _make_form(self, for_mesh: bool) -> Sheet:
        other = self._forms.get(not for_mesh)
        if other and not other.texture.released:
            return other
        width, height = power_of_two(self.width), power_of_two(self.height)
        texture = self._allocate(width, height, "RGBA8888", mipmap=False)
        self._pool.add(texture)
        self._pixels = self._picture.rgba().copy()
        self._upload_region(texture, (0, 0, self.width, self.height))
        return self._sheet_on(texture, (self.width, self.height))

    def _show(self, texture: Texture, for_mesh: bool, frame: int) -> None:
        shown, regions = self._showing.get(texture, 0), set()
        for step in range(shown, shown + (frame - shown) % self.frame_count):
            index = step % self.frame_count
            diff = self._bundle.diffs[index]
            self._pixels[diff["y"], diff["x"]] = self._bundle.rgba(diff["value"])
            if index not in self._regions:
                self._regions[index] = changed_regions(diff["x"], diff["y"])
            regions.update(self._regions[index])
        if sum(width * height for _, _, width, height in regions) > self.width * self.height:
            regions = {(0, 0, self.width, self.height)}  # it has been out of sight for many steps
        for region in sorted(regions):
            self._upload_region(texture, region)

    def _upload_region(self, texture: Texture, region: Rect) -> None:
        x, y, width, height = region
        pixels = self._pixels[y : y + height, x : x + width]
        # The texels just past the picture repeat its edge, which the linear filter reads.
        right, below = x + width == self.width < texture.width, y + height == self.height < texture.height
        if right or below:
            pixels = np.pad(pixels, ((0, int(below)), (0, int(right)), (0, 0)), "edge")
        with self._pool.uploading():
            self._vdp.set_texture_data_region(texture, (x, y, width + right, height + below), pixels)


def changed_regions(x: NDArray[Any], y: NDArray[Any]) -> list[Rect]:
    """The box around the changed pixels in each run of neighbouring cells that have any."""
    if not len(x):
        return []
    cells = y.astype(int) // CELL * 256 + x // CELL
    order = np.argsort(cells, kind="stable")
    starts = np.flatnonzero(np.diff(cells[order], prepend=-2) > 1)
    points = np.column_stack([x, y]).astype(int)[order]
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    return [tuple(box) for box in np.hstack([low, high - low + 1]).tolist()]
