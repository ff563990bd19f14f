"""Pixel formats, and the way between each of them and 8-bit RGBA."""

from enum import StrEnum, auto

from dreambox.formats.pictures.files import dxt
from dreambox.formats.pictures.layouts import RGB565, RGBA4444, RGBA5551, RGBA8888, Layout, Rgba


class PixelFormat(StrEnum):
    """In memory, bits are in the order of the name, as the VDP takes them. Files have orders of their own."""

    RGBA8888 = auto()
    RGB565 = auto()
    RGBA4444 = auto()
    RGBA5551 = auto()
    INDEXED8 = auto()
    DXT1 = auto()
    DXT3 = auto()

    def byte_count(self, width: int, height: int) -> int:
        if self.name in dxt.CODECS:
            return dxt.byte_count(width, height, self.name)
        return width * height * (LAYOUTS[self].size if self in LAYOUTS else 1)


LAYOUTS = {
    PixelFormat.RGBA8888: RGBA8888,
    PixelFormat.RGB565: RGB565,
    PixelFormat.RGBA4444: RGBA4444,
    PixelFormat.RGBA5551: RGBA5551,
}


def format_for(layout: Layout) -> PixelFormat:
    """The format that holds a file's pixels as they are, whatever the order of their bits."""
    return next((f for f, own in LAYOUTS.items() if own.depths == layout.depths), PixelFormat.RGBA8888)


def decode(data: bytes, format: PixelFormat, width: int, height: int) -> Rgba:
    """Any format but INDEXED8, whose palette a `Picture` has."""
    if format in LAYOUTS:
        return LAYOUTS[format].decode(data).reshape(height, width, 4)
    return dxt.decode(data, width, height, format.name)


def encode(rgba: Rgba, format: PixelFormat) -> bytes:
    return LAYOUTS[format].encode(rgba) if format in LAYOUTS else dxt.encode(rgba, format is PixelFormat.DXT3)
