"""Reducing pictures to one palette, whose entry 0 is transparent."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.formats.pictures.layouts import RGBA5551, Rgba

_COLORS = 255
_SAMPLE = 1 << 16


def look_up(palette: Rgba, indices: NDArray[Any]) -> Rgba:
    """As on the DS, a palette's own alpha counts for nothing: only index 0 is transparent."""
    colors = palette.copy()
    colors[:, 3] = 255
    colors[0, 3] = 0
    found: NDArray[np.uint32] = colors.view(np.uint32).ravel()[indices.ravel()]
    return found.view(np.uint8).reshape(*indices.shape, 4)


def index_colors(images: Sequence[bytes]) -> tuple[list[bytes], bytes]:
    """RGBA5551 images as indices, and their RGBA5551 palette: exact, for up to 255 opaque colours."""
    words = [np.frombuffer(image, "<u2") for image in images]
    counts = np.zeros(1 << 16, np.int64)
    for image in words:
        np.add.at(counts, image, 1)
    counts[::2] = 0  # the transparent ones
    used = np.flatnonzero(counts).astype("<u2")
    palette, choices = used, np.arange(len(used))
    if len(used) > _COLORS:
        palette, choices = _reduce(used, counts[used])
    indices = np.zeros(1 << 16, np.uint8)
    indices[used] = 1 + choices
    return [indices[image].tobytes() for image in words], bytes(2) + palette.tobytes()


def _reduce(
    used: NDArray[np.uint16], counts: NDArray[np.int64]
) -> tuple[NDArray[np.uint16], NDArray[np.intp]]:
    """A palette for colours used so often, and the nearest entry to each."""
    from PIL import Image

    colors = RGBA5551.decode(used.tobytes())
    sample = np.repeat(colors, 1 + counts * _SAMPLE // counts.sum(), axis=0)
    image = Image.fromarray(sample[None]).convert("RGB")
    reduced = image.quantize(_COLORS, Image.Quantize.MEDIANCUT).convert("RGBA")
    palette = np.unique(np.frombuffer(RGBA5551.encode(np.asarray(reduced)), "<u2"))
    entries = RGBA5551.decode(palette.tobytes()).astype(np.int32)
    # The squared distance, less the colour's own square, which is the same for every entry.
    return palette, ((entries**2).sum(axis=1) - 2 * colors.astype(np.int32) @ entries.T).argmin(axis=1)
