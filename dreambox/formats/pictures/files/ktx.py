"""KTX 1, which the SDK's games load their textures from. Rows stay as stored, as they do in those games."""

import struct

import numpy as np

from dreambox.formats.cursor import Cursor
from dreambox.formats.errors import FormatError
from dreambox.formats.pictures.files import dxt
from dreambox.formats.pictures.layouts import (
    ABGR1555,
    ARGB1555,
    ARGB4444,
    BGRA8888,
    RGB565,
    RGBA4444,
    RGBA5551,
    RGBA8888,
    Layout,
)
from dreambox.formats.pictures.picture import Picture, check_size, level_size
from dreambox.formats.pictures.pixels import LAYOUTS, PixelFormat, format_for

SIGNATURE = b"\xabKTX "
_IDENTIFIER = SIGNATURE + b"11\xbb\r\n\x1a\n"
_BYTE_ORDERS = {b"\1\2\3\4": "<", b"\4\3\2\1": ">"}

# OpenGL's names for a pixel's type and for its channels.
_BYTE, _SHORT_4444, _SHORT_5551, _SHORT_565 = 0x1401, 0x8033, 0x8034, 0x8363
_SHORT_4444_REVERSED, _SHORT_1555_REVERSED, _INT_8888_REVERSED = 0x8365, 0x8366, 0x8367
_RED, _ALPHA, _RG = 0x1903, 0x1906, 0x8227
_RGB, _RGBA, _LUMINANCE, _LUMINANCE_ALPHA, _BGR, _BGRA = 0x1907, 0x1908, 0x1909, 0x190A, 0x80E0, 0x80E1
_LAYOUTS = {
    (_BYTE, _RGBA): RGBA8888,
    (_SHORT_565, _RGB): RGB565,
    (_SHORT_4444, _RGBA): RGBA4444,
    (_SHORT_5551, _RGBA): RGBA5551,
    (_BYTE, _RGB): Layout(3, (0xFF, 0xFF00, 0xFF0000, 0)),
    (_BYTE, _BGR): Layout(3, (0xFF0000, 0xFF00, 0xFF, 0)),
    (_BYTE, _BGRA): BGRA8888,
    (_INT_8888_REVERSED, _RGBA): RGBA8888,
    (_INT_8888_REVERSED, _BGRA): BGRA8888,
    (_SHORT_4444_REVERSED, _BGRA): ARGB4444,
    (_SHORT_1555_REVERSED, _BGRA): ARGB1555,
    (_SHORT_1555_REVERSED, _RGBA): ABGR1555,
    (_BYTE, _RED): Layout(1, (0xFF, 0xFF, 0xFF, 0)),
    (_BYTE, _RG): Layout(2, (0xFF, 0xFF00, 0, 0)),
    (_BYTE, _ALPHA): Layout(1, (0, 0, 0, 0xFF)),
    (_BYTE, _LUMINANCE): Layout(1, (0xFF, 0xFF, 0xFF, 0)),
    (_BYTE, _LUMINANCE_ALPHA): Layout(2, (0xFF, 0xFF, 0xFF, 0xFF00)),
}
# Most have a second number for sRGB. What the VDP lacks is decoded as it is read.
_COMPRESSED = {
    **dict.fromkeys((0x83F0, 0x83F1, 0x8C4C, 0x8C4D), "DXT1"),
    **dict.fromkeys((0x83F2, 0x8C4E), "DXT3"),
    **dict.fromkeys((0x83F3, 0x8C4F), "DXT5"),
    **dict.fromkeys((0x8E8C, 0x8E8D), "BC7"),
    0x8DBB: "BC4",
    0x8DBD: "BC5",
}

# Only what the SDK's loader takes: type, type size, format, internal format, base internal format.
_WRITTEN = {
    PixelFormat.RGBA8888: (_BYTE, 1, _RGBA, 0x8058, _RGBA),
    PixelFormat.RGB565: (_SHORT_565, 2, _RGB, 0x8D62, _RGB),
    PixelFormat.RGBA4444: (_SHORT_4444, 2, _RGBA, 0x8056, _RGBA),
    PixelFormat.DXT1: (0, 1, 0, 0x83F1, _RGBA),
    PixelFormat.DXT3: (0, 1, 0, 0x83F2, _RGBA),
}
FORMATS = tuple(_WRITTEN)


def read_ktx(data: bytes) -> Picture:
    if data.startswith(SIGNATURE + b"20"):
        raise FormatError("it is KTX 2, and only KTX 1 is supported")
    file = Cursor(data)
    file.expect(_IDENTIFIER, "the header")
    order = _BYTE_ORDERS.get(file.take(4, "the header"))
    if order is None:
        raise FormatError("its header has no valid byte order")
    header = file.unpack(struct.Struct(f"{order}12I"), "the header")
    kind, _, channels, internal, _, width, height, depth, layers, faces, levels, metadata = header
    if max(depth, layers, faces) > 1:
        raise FormatError("it is a cube map, an array or a volume, and only flat textures are supported")
    height, levels = max(1, height), max(1, levels)  # 0 is a 1D texture, and a request for mipmaps
    check_size(width, height, levels=levels)
    layout, codec = _LAYOUTS.get((kind, channels)), _COMPRESSED.get(internal, "")
    format = format_for(layout) if layout else PixelFormat.__members__.get(codec, PixelFormat.RGBA8888)
    if not (layout or codec):
        raise FormatError(f"its pixel format ({internal:#06x}, of type {kind:#06x}) is not supported")
    file.take(metadata, "the metadata")
    images = []
    size = 0
    for level in range(levels):
        what = f"level {level}"
        file.take(-size % 4, what)
        (size,) = file.unpack(struct.Struct(f"{order}I"), what)
        image = file.take(size, what)
        if layout:
            image = _without_padding(image, layout.size, *level_size(width, height, level))
            if order == ">" and kind != _BYTE:
                image = np.frombuffer(image, f"u{layout.size}").byteswap().tobytes()
            image = layout.repack(image, LAYOUTS[format])
        elif size != dxt.byte_count(*level_size(width, height, level), codec):
            raise FormatError(f"{what} has {size:,} bytes, which does not fit its size")
        elif format is PixelFormat.RGBA8888:
            image = dxt.decode(image, *level_size(width, height, level), codec).tobytes()
        images.append(image)
    return Picture(width, height, format, [images])


def write_ktx(picture: Picture) -> bytes:
    picture.require("KTX", FORMATS, animated=False)
    header = (
        0x04030201,
        *_WRITTEN[picture.format],
        picture.width,
        picture.height,
        0,
        0,
        1,
        picture.levels,
        0,
    )
    parts = [_IDENTIFIER, struct.pack("<13I", *header)]
    for level, image in enumerate(picture.frames[0]):
        if picture.format in LAYOUTS:
            rows = np.frombuffer(image, np.uint8).reshape(picture.size_of(level)[1], -1)
            image = np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4))).tobytes()
        parts += [struct.pack("<I", len(image)), image]
    return b"".join(parts)


def _without_padding(image: bytes, pixel_size: int, width: int, height: int) -> bytes:
    """Rows should be padded to 4 bytes, but not every writer does it."""
    row = width * pixel_size
    if len(image) not in (row * height, (row + -row % 4) * height):
        raise FormatError(f"its {width}x{height} level has {len(image):,} bytes, which does not fit its size")
    return np.frombuffer(image, np.uint8).reshape(height, -1)[:, :row].tobytes()
