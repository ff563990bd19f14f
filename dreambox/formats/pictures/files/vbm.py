"""VBM, Volition's bitmap: 16-bit frames, each with its mip levels."""

import struct

import numpy as np

from dreambox.formats.cursor import Cursor
from dreambox.formats.errors import FormatError
from dreambox.formats.pictures.layouts import ARGB1555, ARGB4444, RGB565, Layout
from dreambox.formats.pictures.picture import DEFAULT_FPS, Picture, check_size, level_size
from dreambox.formats.pictures.pixels import LAYOUTS, format_for

SIGNATURE = b".vbm"
VERSIONS = (1, 2)
_HEADER = struct.Struct("<7i")  # version, width, height, format, rate, frames, levels beyond the first
_LAYOUTS = (ARGB1555, ARGB4444, RGB565)  # by their number in the header
FORMATS = tuple(map(format_for, _LAYOUTS))


def read_vbm(data: bytes) -> Picture:
    """Stray bytes after the last frame are ignored."""
    file = Cursor(data)
    file.expect(SIGNATURE, "the header")
    version, width, height, number, fps, frame_count, mips = file.unpack(_HEADER, "the header")
    _check_version(version)
    if number not in range(len(FORMATS)):
        raise FormatError(f"its pixel format is {number}, and VBM has only 0, 1 and 2")
    check_size(width, height, frame_count, 1 + mips)
    if fps < 0 and frame_count > 1:
        raise FormatError(f"its frame rate is {fps}")
    format, layout = FORMATS[number], _LAYOUTS[number]

    def read_level(frame: int, level: int) -> bytes:
        stored = file.take(format.byte_count(*level_size(width, height, level)), f"frame {frame}")
        return layout.repack(_flip_old_alpha(stored, layout, version), LAYOUTS[format])

    frames = [[read_level(frame, level) for level in range(1 + mips)] for frame in range(frame_count)]
    return Picture(width, height, format, frames, max(0, fps))


def write_vbm(picture: Picture, version: int = 1) -> bytes:
    _check_version(version)
    picture.require("VBM", FORMATS)
    number = FORMATS.index(picture.format)
    layout = _LAYOUTS[number]
    fps = DEFAULT_FPS if picture.fps is None else picture.fps and max(1, round(picture.fps))
    header = (
        version,
        picture.width,
        picture.height,
        number,
        int(fps),
        len(picture.frames),
        picture.levels - 1,
    )
    levels = (LAYOUTS[picture.format].repack(level, layout) for frame in picture.frames for level in frame)
    return b"".join(
        [SIGNATURE, _HEADER.pack(*header), *(_flip_old_alpha(x, layout, version) for x in levels)]
    )


def version_of(data: bytes) -> int:
    return int(_HEADER.unpack_from(data, len(SIGNATURE))[0])


def _check_version(version: int) -> None:
    if version not in VERSIONS:
        raise FormatError(f"its version is {version}, and VBM has only 1 and 2")


def _flip_old_alpha(data: bytes, layout: Layout, version: int) -> bytes:
    """In version 1, a one-bit alpha that is set means transparent."""
    if version == 1 and layout == ARGB1555:
        return bytes((np.frombuffer(data, "<u2") ^ layout.masks[3]).astype("<u2"))
    return data
