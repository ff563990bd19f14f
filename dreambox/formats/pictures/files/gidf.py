"""GIDF, libgrape's bundle: a base image, and the pixels that change from each frame to the next."""

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.formats.cursor import Cursor
from dreambox.formats.errors import FormatError
from dreambox.formats.pictures.files import lz77
from dreambox.formats.pictures.layouts import ABGR1555, RGBA5551, Rgba
from dreambox.formats.pictures.palette import look_up
from dreambox.formats.pictures.picture import Picture
from dreambox.formats.pictures.pixels import PixelFormat

SIGNATURE = b"GIDF"
FORMATS = (PixelFormat.RGBA5551, PixelFormat.INDEXED8)
MAX_SIDE = 256
FRAME_COUNTS = range(2, 256)
RECORD = np.dtype([("value", "<u2"), ("x", "u1"), ("y", "u1")])

_HEADER = struct.Struct("<BBHH2x")  # flags, diffs, width, height
_IMAGE = struct.Struct("<HHI")  # width, height, stored bytes
_COUNT = struct.Struct("<I")
_EIGHT_BIT, _SIXTEEN_BIT, _COMPRESSED = 0x03, 0x0C, 0x10


@dataclass(frozen=True, eq=False)
class Bundle:
    """An animation as its file has it. A value is a DS colour, or an index if there is a palette.

    `diffs[n]` leads from frame n to the next, and the last leads back to frame 0. Each is an array of
    records with the fields `x`, `y` and `value`, in row order.
    """

    base: NDArray[Any]  # (height, width) values of frame 0
    diffs: list[NDArray[Any]]
    palette: NDArray[np.uint16] | None = None

    @property
    def width(self) -> int:
        return int(self.base.shape[1])

    @property
    def height(self) -> int:
        return int(self.base.shape[0])

    @classmethod
    def from_frames(cls, frames: NDArray[Any], palette: NDArray[np.uint16] | None = None) -> Bundle:
        """From (frames, height, width) values. Rows are padded with transparent pixels to whole words."""
        count, height, width = frames.shape
        _check_size(width, height, count)
        frames = frames.astype("<u2" if palette is None else "u1", copy=False)
        frames = np.pad(frames, ((0, 0), (0, 0), (0, -width % (4 // frames.itemsize))))
        y, x = np.indices(frames.shape[1:], np.uint32)
        places = x << 16 | y << 24
        diffs = [
            (places | after)[before != after].astype("<u4", copy=False).view(RECORD)
            for before, after in zip(frames, [*frames[1:], frames[0]], strict=True)
        ]
        return cls(frames[0].copy(), diffs, palette)

    @classmethod
    def from_picture(cls, picture: Picture) -> Bundle:
        """From the top level of a picture in RGBA5551 or INDEXED8."""
        picture.require("GIDF", FORMATS)
        shape = (-1, picture.height, picture.width)
        if picture.format is PixelFormat.INDEXED8:
            indices = np.frombuffer(b"".join(frame[0] for frame in picture.frames), np.uint8)
            palette = np.frombuffer(RGBA5551.repack(picture.palette, ABGR1555), "<u2")
            return cls.from_frames(indices.reshape(shape), palette)
        colors = b"".join(RGBA5551.repack(frame[0], ABGR1555) for frame in picture.frames)
        return cls.from_frames(np.frombuffer(colors, "<u2").reshape(shape))

    def frames(self) -> NDArray[Any]:
        """(frames, height, width) values."""
        frames = np.empty((len(self.diffs), *self.base.shape), self.base.dtype)
        image = self.base.copy()
        for frame, diff in zip(frames, self.diffs, strict=True):
            frame[:] = image
            image[diff["y"], diff["x"]] = diff["value"]
        return frames

    def rgba(self, values: NDArray[Any]) -> Rgba:
        """The colours of `base`, or of a diff's `value`, with one more axis."""
        if self.palette is not None:
            return look_up(ABGR1555.decode(self.palette.tobytes()), values)
        return ABGR1555.decode(values.tobytes()).reshape(*values.shape, 4)

    def to_picture(self) -> Picture:
        if self.palette is None:
            frames = [[ABGR1555.repack(frame.tobytes(), RGBA5551)] for frame in self.frames()]
            return Picture(self.width, self.height, PixelFormat.RGBA5551, frames)
        palette = ABGR1555.repack(self.palette.tobytes(), RGBA5551)
        frames = [[frame.tobytes()] for frame in self.frames()]
        return Picture(self.width, self.height, PixelFormat.INDEXED8, frames, palette=palette)


def read_gidf(data: bytes) -> Bundle:
    file = Cursor(data)
    file.expect(SIGNATURE, "the header")
    flags, count, _, _ = file.unpack(_HEADER, "the header")
    depth = flags & ~_COMPRESSED
    if depth not in (_EIGHT_BIT, _SIXTEEN_BIT):
        raise FormatError(f"its flags are {flags:#04x}, which is neither 8-bit nor 16-bit")
    base = _read_base(file, count, np.dtype("u1" if depth == _EIGHT_BIT else "<u2"), is_compressed(data))
    palette = _read_palette(file) if depth == _EIGHT_BIT else None
    bundle = Bundle(base, [_read_diff(file, f"diff {index}") for index in range(count)], palette)
    _check(bundle)
    return bundle


def write_gidf(bundle: Bundle, compress: bool = False) -> bytes:
    flags = (_SIXTEEN_BIT if bundle.palette is None else _EIGHT_BIT) | (_COMPRESSED if compress else 0)
    _check_size(bundle.width, bundle.height, len(bundle.diffs))
    base = _padded(lz77.compress(bundle.base.tobytes()) if compress else bundle.base.tobytes())
    parts: list[Any] = [SIGNATURE, _HEADER.pack(flags, len(bundle.diffs), bundle.width, bundle.height)]
    parts += [b"IMG ", _IMAGE.pack(bundle.width, bundle.height, len(base)), base]
    if bundle.palette is not None:
        palette = _padded(bundle.palette.astype("<u2").tobytes())
        parts += [b"PAL ", _COUNT.pack(len(palette)), palette]
    for diff in bundle.diffs:
        parts += [b"DIFF", _COUNT.pack(len(diff)), diff]
    return b"".join(parts)


def is_compressed(data: bytes) -> bool:
    return bool(data[len(SIGNATURE)] & _COMPRESSED)


def _read_base(file: Cursor, frames: int, value: np.dtype[Any], compressed: bool) -> NDArray[Any]:
    file.expect(b"IMG ", "the base image")
    width, height, stored_size = file.unpack(_IMAGE, "the base image")
    _check_size(width, height, frames)
    size = width * height * value.itemsize
    stored = file.take(stored_size, "the base image")
    if compressed:
        stored = lz77.decompress(stored, size)
    elif not size <= stored_size < size + 4:
        raise FormatError(f"its base image has {stored_size:,} bytes, and {width}x{height} needs {size:,}")
    return np.frombuffer(stored[:size], value).reshape(height, width)


def _read_palette(file: Cursor) -> NDArray[np.uint16]:
    file.expect(b"PAL ", "the palette")
    (size,) = file.unpack(_COUNT, "the palette")
    if size not in range(2, 513, 2):
        raise FormatError(f"its palette has {size:,} bytes, which is not 1 to 256 colours")
    return np.frombuffer(file.take(size, "the palette"), "<u2")


def _read_diff(file: Cursor, what: str) -> NDArray[Any]:
    file.expect(b"DIFF", what)
    (count,) = file.unpack(_COUNT, what)
    return np.frombuffer(file.take(count * RECORD.itemsize, what), RECORD)


def _check_size(width: int, height: int, frames: int) -> None:
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise FormatError(f"a bundle has 1 to {MAX_SIDE} pixels a side, not {width}x{height}")
    if frames not in FRAME_COUNTS:
        raise FormatError(f"a bundle has {FRAME_COUNTS[0]} to {FRAME_COUNTS[-1]} frames, not {frames}")


def _check(bundle: Bundle) -> None:
    """So that a player can apply the diffs, round and round, with no checks of its own."""
    image = bundle.base.copy()
    highest = int(image.max())
    for index, diff in enumerate(bundle.diffs):
        if len(diff) and (int(diff["x"].max()) >= bundle.width or int(diff["y"].max()) >= bundle.height):
            raise FormatError(f"diff {index} changes a pixel outside {bundle.width}x{bundle.height}")
        highest = max(highest, int(diff["value"].max(initial=0)))
        image[diff["y"], diff["x"]] = diff["value"]
    if bundle.palette is not None and highest >= len(bundle.palette):
        raise FormatError(f"it uses index {highest}, and its palette has {len(bundle.palette)} colours")
    if not np.array_equal(image, bundle.base):
        raise FormatError("its last diff does not lead back to its first frame")


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4)
