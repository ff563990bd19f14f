"""Pixel formats, and the way between each of them and 8-bit RGBA."""

import io
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rgba = NDArray[np.uint8]  # its last axis is red, green, blue, alpha


@dataclass(frozen=True)
class Layout:
    """A little-endian pixel of `size` bytes, and the bits of its red, green, blue and alpha."""

    size: int
    masks: tuple[int, int, int, int]

    @property
    def depths(self) -> tuple[int, ...]:
        return tuple(mask.bit_count() for mask in self.masks)

    def decode(self, data: bytes) -> Rgba:
        """One row a pixel. Channels expand to the full range, and a missing alpha is opaque."""
        if self == RGBA8888:
            return np.frombuffer(data, np.uint8).reshape(-1, 4)
        if self.size <= 2:
            colors: NDArray[np.uint32] = self._colors[np.frombuffer(data, f"<u{self.size}")]
            return colors.view(np.uint8).reshape(-1, 4)
        words = np.zeros((len(data) // self.size, 4), np.uint8)
        words[:, : self.size] = np.frombuffer(data, np.uint8).reshape(-1, self.size)
        return self._expand(words.view("<u4").ravel())

    def encode(self, rgba: Rgba) -> bytes:
        """Each channel rounds to nearest, so this undoes `decode` exactly. Not for 3-byte pixels."""
        if self == RGBA8888:
            return rgba.tobytes()
        words = np.zeros(rgba.shape[:-1], f"<u{self.size}")
        for channel, mask in enumerate(self.masks):
            if mask:
                step = mask & -mask
                table = (np.arange(256) * (mask // step) + 127) // 255 * step
                words |= table.astype(words.dtype)[rgba[..., channel]]
        return words.tobytes()

    def repack(self, data: bytes, target: "Layout") -> bytes:
        return data if self == target else target.encode(self.decode(data))

    @cached_property
    def _colors(self) -> NDArray[np.uint32]:
        return self._expand(np.arange(256**self.size, dtype=np.uint32)).view(np.uint32).ravel()

    def _expand(self, words: NDArray[Any]) -> Rgba:
        rgba = np.zeros((len(words), 4), np.uint8)
        rgba[:, 3] = 255
        for channel, mask in enumerate(self.masks):
            if mask:
                step = mask & -mask
                top = mask // step
                table = (np.arange(top + 1) * 255 + top // 2) // top
                rgba[:, channel] = table.astype(np.uint8)[(words & mask) // step]
        return rgba


RGBA8888 = Layout(4, (0xFF, 0xFF00, 0xFF0000, 0xFF000000))
RGB565 = Layout(2, (0xF800, 0x07E0, 0x001F, 0))
RGBA4444 = Layout(2, (0xF000, 0x0F00, 0x00F0, 0x000F))
RGBA5551 = Layout(2, (0xF800, 0x07C0, 0x003E, 0x0001))
ARGB4444 = Layout(2, (0x0F00, 0x00F0, 0x000F, 0xF000))
ARGB1555 = Layout(2, (0x7C00, 0x03E0, 0x001F, 0x8000))
ABGR1555 = Layout(2, (0x001F, 0x03E0, 0x7C00, 0x8000))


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
        if self in _BLOCK_BYTES:
            return -(-width // 4) * -(-height // 4) * _BLOCK_BYTES[self]
        return width * height * (LAYOUTS[self].size if self in LAYOUTS else 1)


LAYOUTS = {
    PixelFormat.RGBA8888: RGBA8888,
    PixelFormat.RGB565: RGB565,
    PixelFormat.RGBA4444: RGBA4444,
    PixelFormat.RGBA5551: RGBA5551,
}
_BLOCK_BYTES = {PixelFormat.DXT1: 8, PixelFormat.DXT3: 16}
_BC_NUMBERS = {PixelFormat.DXT1: 1, PixelFormat.DXT3: 2}


def format_for(layout: Layout) -> PixelFormat:
    """The format that holds a file's pixels as they are, whatever the order of their bits."""
    return next((f for f, own in LAYOUTS.items() if own.depths == layout.depths), PixelFormat.RGBA8888)


def decode(data: bytes, format: PixelFormat, width: int, height: int) -> Rgba:
    """Any format but INDEXED8, whose palette a `Picture` has."""
    if format in LAYOUTS:
        return LAYOUTS[format].decode(data).reshape(height, width, 4)
    from PIL import Image

    return np.asarray(Image.frombytes("RGBA", (width, height), data, "bcn", _BC_NUMBERS[format], format.name))


def encode(rgba: Rgba, format: PixelFormat) -> bytes:
    if format in LAYOUTS:
        return LAYOUTS[format].encode(rgba)
    from PIL import Image

    height, width = rgba.shape[:2]
    dds = io.BytesIO()
    Image.fromarray(rgba).save(dds, "DDS", pixel_format=format.name)
    return dds.getvalue()[-format.byte_count(width, height) :]
