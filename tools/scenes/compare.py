"""How near to Mesa's picture of a scene ours must be."""

import numpy as np

from tools.scenes.portable import Array

STEP = 6  # a pixel is wrong when a channel is further off than this, out of 255

# The share of pixels that may be wrong. Mesa's own two rasterizers differ by up to 0.8% on the scenes that
# choose mip levels.
ALLOWED_ELSEWHERE = 0.002
ALLOWED = {
    "fill_rule": 0,
    "depth_tests": 0,
    "mipmaps": 0,
    "mip_slopes": 0.05,
    "budget": 0.01,
    "split_screen": 0.01,
    "ocean": 0.015,
    "lightmapped": 0.025,
}


def allowed_share(name: str) -> float:
    return ALLOWED.get(name, ALLOWED_ELSEWHERE)


def _differs(a: Array, b: Array) -> Array:
    return np.asarray(np.abs(a.astype(np.int16) - b).max(-1) > STEP)


def _unmatched_nearby(a: Array, b: Array) -> Array:
    return np.asarray(
        np.all([_differs(a, np.roll(b, (y - 1, x - 1), (0, 1))) for y, x in np.ndindex(3, 3)], 0)
    )


def wrong_pixels(name: str, ours: Array, theirs: Array) -> Array:
    if name == "lines":  # a line may sit one pixel to the side, but may not be thicker or have gaps
        background = np.median(theirs, (0, 1))
        our_length, their_length = (_differs(picture, background).sum() for picture in (ours, theirs))
        if abs(our_length - their_length) <= 0.05 * their_length:
            return np.asarray(_unmatched_nearby(ours, theirs) | _unmatched_nearby(theirs, ours))
    return _differs(ours, theirs)
