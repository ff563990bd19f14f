"""Linear light, as glTF and Blender keep colours, to the sRGB bytes of pictures and of the screen."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray


@cache
def _thresholds() -> NDArray[np.float64]:
    """The linear value half way between each byte and the next."""
    encoded = (np.arange(255) + 0.5) / 255
    base, root = (encoded + 0.055) / 1.055, np.ones(255)
    for _ in range(30):  # its fifth root by Newton's method, since `**` differs between machines
        root = (4 * root + base / (root * root * root * root)) / 5
    return np.where(encoded <= 0.04045, encoded / 12.92, base * base * root * root)


def to_bytes(colors: ArrayLike, linear: bool) -> NDArray[np.uint8]:
    """From RGB or RGBA in the last axis, from 0 to 1. Alpha is never curved."""
    given = np.asarray(colors, np.float64)
    result: NDArray[np.uint8] = np.rint(255 * given.clip(0, 1)).astype(np.uint8)
    if linear:
        result[..., :3] = np.searchsorted(_thresholds(), given[..., :3])
    return result
