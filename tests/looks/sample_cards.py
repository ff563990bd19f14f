"""Test cards. Run as a script, it prints a digest of every look of them."""

import hashlib

import numpy as np

from dreambox.looks import Look
from dreambox.looks.television import Television

LOOKS = ("vga+crt", "s-video+crt-trinitron", "composite+interlace+crt-curved")


def noise(scale=1, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (480 * scale, 640 * scale, 3), np.uint8)


def flat(color, scale=1):
    return np.full((480 * scale, 640 * scale, 3), color, np.uint8)


def enlarged(picture, scale):
    return picture.repeat(scale, 0).repeat(scale, 1)


def show(name, picture, frame=0):
    return Television(Look.parse(name)).show(picture, frame)


def digest(threads=None):
    total = hashlib.sha256()
    for scale in (1, 2, 3, 4):
        picture = noise(scale)
        for name in LOOKS:
            total.update(Television(Look.parse(name), threads).show(picture, scale))
    return total.hexdigest()


if __name__ == "__main__":
    print(digest())
