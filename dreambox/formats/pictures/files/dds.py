"""DDS. Pillow knows neither its mip levels nor its 16-bit formats as they are, so it gets only the rest."""

import struct
from dataclasses import replace

from dreambox.formats.cursor import Cursor
from dreambox.formats.errors import FormatError
from dreambox.formats.pictures.files.pillow import read_image
from dreambox.formats.pictures.layouts import (
    ARGB1555,
    ARGB4444,
    BGRA8888,
    RGB565,
    RGBA8888,
    Layout,
    checked_layout,
)
from dreambox.formats.pictures.picture import LATER_LEVELS, Picture, check_size, level_size
from dreambox.formats.pictures.pixels import LAYOUTS, PixelFormat, format_for

SIGNATURE = b"DDS "
_HEADER = struct.Struct("<7I44x")  # size, flags, height, width, pitch, depth, levels
_PIXELS = struct.Struct("<II4s5I")  # size, flags, four-character code, bits, masks
_CAPS = struct.Struct("<II12x")
_DX10 = struct.Struct("<5I")  # format, dimension, flags, layers, more flags

_HAS_BASICS, _HAS_PITCH, _HAS_LEVELS, _HAS_LINEAR_SIZE = 0x1007, 0x8, 0x20000, 0x80000
_ALPHA, _FOUR_CC, _RGB = 0x1, 0x4, 0x40
_TEXTURE, _MIPMAPPED = 0x1000, 0x400008
_CUBE_OR_VOLUME, _DX10_CUBE = 0x200200, 0x4

_CODES = {b"DXT1": PixelFormat.DXT1, b"DXT3": PixelFormat.DXT3}
_DXGI: dict[int, Layout | PixelFormat] = {
    **dict.fromkeys((27, 28, 29), RGBA8888),
    **dict.fromkeys((70, 71, 72), PixelFormat.DXT1),
    **dict.fromkeys((73, 74, 75), PixelFormat.DXT3),
    **dict.fromkeys((87, 90, 91), BGRA8888),
    **dict.fromkeys((88, 92, 93), Layout(4, (*BGRA8888.masks[:3], 0))),
    **dict.fromkeys((23, 24), Layout(4, (0x3FF, 0x3FF << 10, 0x3FF << 20, 3 << 30))),
    **dict.fromkeys((48, 49), Layout(2, (0xFF, 0xFF00, 0, 0))),
    **dict.fromkeys((60, 61), Layout(1, (0xFF, 0xFF, 0xFF, 0))),
    65: Layout(1, (0, 0, 0, 0xFF)),
    85: RGB565,
    86: ARGB1555,
    115: ARGB4444,
}
_WRITTEN = {format_for(layout): layout for layout in (BGRA8888, RGB565, ARGB4444, ARGB1555)}
FORMATS = (*_WRITTEN, *_CODES.values())


def read_dds(data: bytes) -> Picture:
    file = Cursor(data)
    file.expect(SIGNATURE, "the header")
    _, _, height, width, _, _, levels = file.unpack(_HEADER, "the header")
    levels = max(1, levels)
    check_size(width, height, levels=levels)
    stored = _read_format(file)
    if stored is None:
        picture = read_image(data)
        return replace(picture, unread=(LATER_LEVELS,)) if levels > 1 else picture
    sizes = [level_size(width, height, level) for level in range(levels)]
    if isinstance(stored, PixelFormat):
        images = [file.take(stored.byte_count(w, h), f"the {w}x{h} level") for w, h in sizes]
        return Picture(width, height, stored, [images])
    format = format_for(stored)
    images = [
        stored.repack(file.take(w * h * stored.size, f"the {w}x{h} level"), LAYOUTS[format]) for w, h in sizes
    ]
    return Picture(width, height, format, [images], unread=stored.unread)


def write_dds(picture: Picture) -> bytes:
    picture.require("DDS", FORMATS, animated=False)
    images = picture.frames[0]
    if layout := _WRITTEN.get(picture.format):
        images = [LAYOUTS[picture.format].repack(image, layout) for image in images]
        flags, pitch = _HAS_BASICS | _HAS_PITCH, picture.width * layout.size
        kind = _RGB | (_ALPHA if layout.masks[3] else 0)
        pixels = _PIXELS.pack(_PIXELS.size, kind, b"", 8 * layout.size, *layout.masks)
    else:
        flags, pitch = _HAS_BASICS | _HAS_LINEAR_SIZE, len(images[0])
        pixels = _PIXELS.pack(_PIXELS.size, _FOUR_CC, picture.format.name.encode(), 0, 0, 0, 0, 0)
    caps = _TEXTURE
    if picture.levels > 1:
        flags, caps = flags | _HAS_LEVELS, caps | _MIPMAPPED
    size = _HEADER.size + _PIXELS.size + _CAPS.size
    header = _HEADER.pack(size, flags, picture.height, picture.width, pitch, 0, picture.levels)
    return b"".join([SIGNATURE, header, pixels, _CAPS.pack(caps, 0), *images])


def _read_format(file: Cursor) -> Layout | PixelFormat | None:
    """The rest of the header. None is a format to leave to Pillow."""
    _, flags, code, bits, red, green, blue, alpha = file.unpack(_PIXELS, "the header")
    flat = not file.unpack(_CAPS, "the header")[1] & _CUBE_OR_VOLUME
    stored: Layout | PixelFormat | None = None
    if flags & _RGB:
        stored = checked_layout(bits, (red, green, blue, alpha if flags & _ALPHA else 0))
    elif flags & _FOUR_CC and code == b"DX10":
        number, _, dx10_flags, layers, _ = file.unpack(_DX10, "the header")
        flat = flat and layers <= 1 and not dx10_flags & _DX10_CUBE
        stored = _DXGI.get(number)
    elif flags & _FOUR_CC:
        stored = _CODES.get(code)
    if not flat:
        raise FormatError("it is a cube map, an array or a volume, and only flat textures are supported")
    return stored
