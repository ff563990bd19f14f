"""What every reader gives and every writer takes: frames, each with its mip levels, in one pixel format."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from dreambox.formats.errors import FormatError
from dreambox.formats.pictures import pixels
from dreambox.formats.pictures.layouts import RGBA5551, Rgba
from dreambox.formats.pictures.palette import index_colors, look_up
from dreambox.formats.pictures.pixels import PixelFormat

MAX_SIDE = 16_384
MAX_FRAMES = 4096
MAX_PIXELS = 1 << 25  # in the top levels of all frames
DEFAULT_FPS = 15
LATER_LEVELS = "the mip levels after the first"  # as a loss


class Transparency(StrEnum):
    OPAQUE = "opaque"
    CUT_OUT = "on or off"
    TRANSLUCENT = "translucent"


def check_size(width: int, height: int, frames: int = 1, levels: int = 1) -> None:
    """Readers call this with what a header claims, before they act on it."""
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise FormatError(f"it is {width}x{height}, and a side must be 1 to {MAX_SIDE:,}")
    if not 1 <= frames <= MAX_FRAMES:
        raise FormatError(f"it has {frames:,} frames, and must have 1 to {MAX_FRAMES:,}")
    if width * height * frames > MAX_PIXELS:
        raise FormatError(
            f"it has {width * height * frames:,} pixels in all, and the limit is {MAX_PIXELS:,}"
        )
    most = full_levels(width, height)
    if not 1 <= levels <= most:
        raise FormatError(f"it has {levels:,} mip levels, and {width}x{height} can have 1 to {most}")


def full_levels(width: int, height: int) -> int:
    return max(width, height).bit_length()


def level_size(width: int, height: int, level: int) -> tuple[int, int]:
    return max(1, width >> level), max(1, height >> level)


@dataclass(frozen=True)
class Picture:
    """A still image or an animation. `frames[frame][level]` is bytes in `format`: top row first, unpadded.

    >>> Picture.from_rgba([np.zeros((2, 4, 4), np.uint8)]).with_mipmaps().size_of(1)
    (2, 1)
    """

    width: int
    height: int
    format: PixelFormat
    frames: list[list[bytes]] = field(repr=False)
    fps: float | None = None  # the mean, if the file has a rate
    delays: tuple[float, ...] = ()  # seconds for each frame, only if they differ
    palette: bytes = field(default=b"", repr=False)  # RGBA5551 for INDEXED8; index 0 is transparent
    unread: tuple[str, ...] = ()  # what its file held that a picture cannot

    def __post_init__(self) -> None:
        check_size(self.width, self.height, len(self.frames), self.levels if self.frames else 1)
        sizes = [self.format.byte_count(*self.size_of(level)) for level in range(self.levels)]
        if any(list(map(len, frame)) != sizes for frame in self.frames):
            raise FormatError(f"its frames are not all {self.width}x{self.height} {self.format}")

    @classmethod
    def from_rgba(cls, frames: Iterable[Rgba], fps: float | None = None) -> Picture:
        """From (height, width, 4) arrays of uint8, or Pillow's RGBA images."""
        levels: list[list[bytes]] = []
        width = height = 0
        for frame in map(np.asarray, frames):
            if frame.dtype != np.uint8 or frame.shape[2:] != (4,):
                raise FormatError(
                    f"a frame must be (height, width, 4) uint8, not {frame.shape} {frame.dtype}"
                )
            if levels and frame.shape[:2] != (height, width):
                size = f"{frame.shape[1]}x{frame.shape[0]}"
                raise FormatError(f"frame {len(levels)} is {size}, and the first is {width}x{height}")
            height, width = frame.shape[:2]
            check_size(width, height, len(levels) + 1)
            levels.append([frame.tobytes()])
        return cls(width, height, PixelFormat.RGBA8888, levels, fps)

    @property
    def levels(self) -> int:
        return len(self.frames[0])

    @property
    def durations(self) -> tuple[float, ...]:
        """Seconds for each frame, at the default rate if it has none."""
        return self.delays or (1 / (self.fps or DEFAULT_FPS),) * len(self.frames)

    def size_of(self, level: int) -> tuple[int, int]:
        return level_size(self.width, self.height, level)

    def rgba(self, frame: int = 0, level: int = 0) -> Rgba:
        """(height, width, 4) uint8, not to be written to."""
        data = self.frames[frame][level]
        width, height = self.size_of(level)
        if self.format is PixelFormat.INDEXED8:
            indices = np.frombuffer(data, np.uint8).reshape(height, width)
            return look_up(RGBA5551.decode(self.palette), indices)
        return pixels.decode(data, self.format, width, height)

    def transparency(self) -> Transparency:
        found = Transparency.OPAQUE
        for frame in range(len(self.frames)):
            alpha = self.rgba(frame)[..., 3]
            if alpha.min() < 255:
                if ((alpha > 0) & (alpha < 255)).any():
                    return Transparency.TRANSLUCENT
                found = Transparency.CUT_OUT
        return found

    def to(self, format: PixelFormat) -> Picture:
        """The same picture, as nearly as another pixel format can hold it."""
        if format is self.format:
            return self
        levels = range(self.levels)
        if format is PixelFormat.INDEXED8:
            colors = self.to(PixelFormat.RGBA5551).frames
            images, palette = index_colors([image for frame in colors for image in frame])
            frames = [images[at : at + self.levels] for at in range(0, len(images), self.levels)]
            return replace(self, format=format, frames=frames, palette=palette)
        frames = [
            [pixels.encode(self.rgba(frame, level), format) for level in levels]
            for frame in range(len(self.frames))
        ]
        return replace(self, format=format, frames=frames, palette=b"")

    def for_vdp(self) -> Picture:
        """The same pixels in a format that the VDP has: its `TextureFormat[picture.format.name]`."""
        lacking = self.format in (PixelFormat.RGBA5551, PixelFormat.INDEXED8)
        return self.to(PixelFormat.RGBA8888) if lacking else self

    def without_mipmaps(self) -> Picture:
        return replace(self, frames=[frame[:1] for frame in self.frames])

    def with_mipmaps(self) -> Picture:
        """With every level down to 1x1. Those it lacks are averaged from the first."""
        from PIL import Image

        if self.format is PixelFormat.INDEXED8:
            return self.to(PixelFormat.RGBA5551).with_mipmaps()
        sizes = [self.size_of(level) for level in range(self.levels, full_levels(self.width, self.height))]
        frames = []
        for index, frame in enumerate(self.frames):
            image = Image.fromarray(self.rgba(index))
            smaller = (np.asarray(image.resize(size, Image.Resampling.BOX)) for size in sizes)
            frames.append(frame + [pixels.encode(level, self.format) for level in smaller])
        return replace(self, frames=frames)

    def require(self, file: str, formats: Iterable[PixelFormat], animated: bool = True) -> None:
        """For a writer: refuse what its kind of file cannot hold."""
        if self.format not in formats:
            raise FormatError(f"{file} holds {', '.join(formats)} pixels, not {self.format}")
        if len(self.frames) > 1 and not animated:
            raise FormatError(f"{file} holds one frame, not {len(self.frames)}")
