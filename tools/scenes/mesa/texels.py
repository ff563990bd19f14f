"""Each texture format as RGBA8888, by NumPy and Pillow."""

import numpy as np
from PIL import Image

RGB565, RGBA4444, RGBA8888, DXT1, DXT3 = range(5)


def decode(kind: int, data: bytes, width: int, height: int) -> bytes:
    if kind == RGBA8888:
        return data
    if kind in (DXT1, DXT3):
        return Image.frombytes("RGBA", (width, height), data, "bcn", kind - DXT1 + 1).tobytes()
    words = np.frombuffer(data, "<u2")[:, None]
    if kind == RGBA4444:
        return bytes(((words >> (12, 8, 4, 0) & 15) * 17).astype("u1"))
    rgb = ((words >> (11, 5, 0) & (31, 63, 31)) * 255.0 / (31, 63, 31)).round()
    return bytes(np.pad(rgb, ((0, 0), (0, 1)), constant_values=255).astype("u1"))


def decode_yuv(luma: bytes, blue: bytes, red: bytes, width: int, height: int) -> bytes:
    y = np.frombuffer(luma, "u1").reshape(height, width).astype(float)
    u, v = (
        np.frombuffer(plane, "u1").reshape(height // 2, -1).repeat(2, 0).repeat(2, 1) - 128.0
        for plane in (blue, red)
    )
    rgba = np.stack([y + 45 * v / 32, y - (11 * u + 23 * v) / 32, y + 113 * u / 64, np.full_like(y, 255)], -1)
    return bytes(rgba.round().clip(0, 255).astype("u1"))
