"""DXT1 and DXT3: each block of 4x4 pixels picks its colours from a line between two RGB565 ends.

Pillow decodes them. Its encoder is not used: it stripes DXT3's alpha, and smears colours of like brightness.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.formats.pictures.layouts import RGB565, Rgba

# What Pillow decodes: its number for each, the mode that it gives, and the bytes in a block.
CODECS = {
    "DXT1": (1, "RGBA", 8),
    "DXT3": (2, "RGBA", 16),
    "DXT5": (3, "RGBA", 16),
    "BC4": (4, "L", 8),
    "BC5": (5, "RGB", 16),
    "BC7": (7, "RGBA", 16),
}
_STRIP = 64  # rows encoded at a time, to bound memory
_COLOR_BLOCK = np.dtype([("first", "<u2"), ("second", "<u2"), ("codes", "<u4")])
# The code for each step from the first end to the second.
_FOUR_COLORS, _THREE_COLORS, _CLEAR = np.array([0, 2, 3, 1]), np.array([0, 2, 1, 1]), 3


def byte_count(width: int, height: int, codec: str) -> int:
    return -(-width // 4) * -(-height // 4) * CODECS[codec][2]


def decode(data: bytes, width: int, height: int, codec: str) -> Rgba:
    """Any of `CODECS`."""
    from PIL import Image

    number, mode, _ = CODECS[codec]
    image = Image.frombytes(mode, (width, height), data, "bcn", number, codec)
    return np.asarray(image if mode == "RGBA" else image.convert("RGBA"))


def encode(rgba: Rgba, dxt3: bool) -> bytes:
    return b"".join(_encode_strip(rgba[top : top + _STRIP], dxt3) for top in range(0, len(rgba), _STRIP))


def _encode_strip(rgba: Rgba, dxt3: bool) -> bytes:
    rgba = np.pad(rgba, ((0, -rgba.shape[0] % 4), (0, -rgba.shape[1] % 4), (0, 0)), "edge")
    blocks = rgba.reshape(len(rgba) // 4, 4, -1, 4, 4).swapaxes(1, 2).reshape(-1, 16, 4)
    colors, alpha = blocks[..., :3].astype(np.float32), blocks[..., 3]
    if not dxt3:
        return _color_blocks(colors, alpha >= 128, cut_out=True).tobytes()
    nibbles = ((alpha.astype(np.uint16) + 8) // 17).astype(np.uint8)
    color_bytes = _color_blocks(colors, alpha > 0, cut_out=False).view(np.uint8).reshape(-1, 8)
    return np.hstack([nibbles[:, ::2] | nibbles[:, 1::2] << 4, color_bytes]).tobytes()


def _color_blocks(colors: NDArray[Any], seen: NDArray[Any], cut_out: bool) -> NDArray[Any]:
    """DXT1 gives up a colour for transparency in a block whose first end is not the greater."""
    holed = np.asarray(~seen.all(axis=1) & cut_out)
    low, high = np.sort([np.frombuffer(RGB565.encode(end), "<u2") for end in _ends(colors, seen)], axis=0)
    blocks = np.empty(len(colors), _COLOR_BLOCK)
    blocks["first"], blocks["second"] = np.where(holed, low, high), np.where(holed, high, low)
    first, second = (
        RGB565.decode(blocks[end].tobytes())[:, None, :3].astype(np.float32) for end in ("first", "second")
    )
    line = second - first
    along = (((colors - first) * line).sum(axis=2) / np.maximum(1, (line**2).sum(axis=2))).clip(0, 1)
    steps = np.rint(along * np.where(holed, 2, 3)[:, None]).astype(np.intp)
    codes = np.where(holed[:, None], np.where(seen, _THREE_COLORS[steps], _CLEAR), _FOUR_COLORS[steps])
    blocks["codes"] = (codes << 2 * np.arange(16)).sum(axis=1)
    return blocks


def _ends(colors: NDArray[Any], seen: NDArray[Any]) -> list[Rgba]:
    """The extremes of each block's visible colours, on the line along which they vary most."""
    weights = np.where(seen.any(axis=1, keepdims=True), seen, 1)[..., None].astype(np.float32)
    mean = (colors * weights).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
    spread = (colors - mean) * weights
    axis = np.take_along_axis(spread, (spread**2).sum(axis=2, keepdims=True).argmax(axis=1, keepdims=True), 1)
    covariance = spread.swapaxes(1, 2) @ spread
    for _ in range(3):  # power iteration, from the farthest colour
        axis = axis @ covariance
        axis /= np.maximum(1e-6, np.linalg.norm(axis, axis=2, keepdims=True))
    along = spread @ axis.swapaxes(1, 2)
    ends = (mean + axis * extreme for extreme in (along.min(1, keepdims=True), along.max(1, keepdims=True)))
    return [np.rint(end[:, 0]).clip(0, 255).astype(np.uint8) for end in ends]
