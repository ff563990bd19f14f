"""Where a pixel's channels lie among its bits."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.formats.errors import FormatError

Rgba = NDArray[np.uint8]  # its last axis is red, green, blue, alpha
DEEP_COLOR = "precision beyond 8 bits a channel"  # as a loss
_CHUNK = 1 << 16  # pixels repacked at a time, to bound memory


@dataclass(frozen=True)
class Layout:
    """A little-endian pixel of `size` bytes, and the bits of its red, green, blue and alpha."""

    size: int
    masks: tuple[int, int, int, int]

    @property
    def depths(self) -> tuple[int, ...]:
        return tuple(mask.bit_count() for mask in self.masks)

    @property
    def unread(self) -> tuple[str, ...]:
        """What a picture loses of it."""
        return (DEEP_COLOR,) if max(self.depths) > 8 else ()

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

    def repack(self, data: bytes, target: Layout) -> bytes:
        if self == target:
            return data
        step = _CHUNK * self.size
        return b"".join(target.encode(self.decode(data[at : at + step])) for at in range(0, len(data), step))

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


def checked_layout(bits: int, masks: tuple[int, int, int, int]) -> Layout:
    """From a file's header. Each channel must be one run of at most 16 bits, inside the pixel."""
    if bits not in (8, 16, 24, 32) or any(
        mask >> bits or mask.bit_count() > 16 or (mask + (mask & -mask)) & mask for mask in masks
    ):
        raise FormatError(f"its channel masks make no sense for {bits} bits a pixel")
    return Layout(bits // 8, masks)


RGBA8888 = Layout(4, (0xFF, 0xFF00, 0xFF0000, 0xFF000000))
BGRA8888 = Layout(4, (0xFF0000, 0xFF00, 0xFF, 0xFF000000))
RGB565 = Layout(2, (0xF800, 0x07E0, 0x001F, 0))
RGBA4444 = Layout(2, (0xF000, 0x0F00, 0x00F0, 0x000F))
RGBA5551 = Layout(2, (0xF800, 0x07C0, 0x003E, 0x0001))
ARGB4444 = Layout(2, (0x0F00, 0x00F0, 0x000F, 0xF000))
ARGB1555 = Layout(2, (0x7C00, 0x03E0, 0x001F, 0x8000))
ABGR1555 = Layout(2, (0x001F, 0x03E0, 0x7C00, 0x8000))
