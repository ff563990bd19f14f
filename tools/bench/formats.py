"""Packing bundles and converting images, small and large."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from dreambox.formats import Bundle, Picture, PixelFormat, convert, read_gidf, write_gidf, write_vbm


def report(what: str, action: Callable[[], object], target: str = "") -> None:
    times = []
    for _ in range(3):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    print(f"{what}: {1000 * min(times):.1f} ms" + (target and f" ({target})"))


def gradient(side: int) -> Any:
    y, x = np.indices((side, side)) * 256 // side
    return np.dstack([x, y, x ^ y, np.full_like(x, 255)]).astype(np.uint8)


def moving_square(side: int, count: int) -> Picture:
    frames = np.repeat(gradient(side)[None], count, axis=0)
    for index, frame in enumerate(frames):
        frame[side // 2 :, index:][: side // 8, : side // 8] = 255
    return Picture.from_rgba(frames, 15)


def noise(side: int, count: int) -> Picture:
    return Picture.from_rgba(np.random.default_rng(0).integers(0, 256, (count, side, side, 4), np.uint8))


def pack(picture: Picture, format: PixelFormat) -> bytes:
    return write_gidf(Bundle.from_picture(picture.to(format)), compress=True)


def main() -> None:
    small, large = moving_square(32, 8), moving_square(256, 255)
    for name, picture, target in [
        ("8 frames of 32x32", small, ""),
        ("255 frames of 256x256", large, "under 1 s"),
        ("255 frames of 256x256 noise", noise(256, 255), "under 1 s"),
    ]:
        for format in (PixelFormat.RGBA5551, PixelFormat.INDEXED8):
            report(f"pack {name}, from RGBA to compressed {format}", partial(pack, picture, format), target)
        report(f"read {name}", partial(read_gidf, pack(picture, PixelFormat.RGBA5551)))

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for picture in (small, large):
            source = folder / "in.vbm"
            source.write_bytes(write_vbm(picture.to(PixelFormat.RGBA5551)))
            name = f"{len(picture.frames)} frames of {picture.width}x{picture.height}"
            report(f"convert {name}, VBM to GIDF", partial(convert, source, folder / "out.bundle"))
        for side in (64, 1024):
            Image.fromarray(gradient(side)).save(source := folder / "in.png")
            for format in (PixelFormat.RGB565, PixelFormat.DXT1):
                action = partial(convert, source, folder / "out.ktx", format=format, mipmaps=True)
                report(f"convert {side}x{side}, PNG to {format} KTX with mipmaps", action)


if __name__ == "__main__":
    main()
