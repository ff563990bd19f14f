"""Comparing the screen with a stored picture."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from dreambox.console import Console
from dreambox.errors import DreamboxError
from dreambox.frontends.recording.pictures import Picture, save_png

UPDATE_HINT = "If the actual picture is right, store it with `pytest --update-pictures`."
MARK = (255, 0, 255)


@dataclass(frozen=True)
class Pictures:
    folder: Path
    failure_folder: Path
    updating: bool
    on_update: Callable[[Path], None]

    def __call__(
        self, screen: Console | Picture, name: str | os.PathLike[str], *, tolerance: int = 0, pixels: int = 0
    ) -> None:
        """Fail if more than `pixels` pixels differ by more than `tolerance` in some channel."""
        __tracebackhide__ = True
        actual, path = (
            np.asarray(screen.screen if isinstance(screen, Console) else screen),
            self.folder / name,
        )
        if actual.dtype != np.uint8 or actual.shape[2:] != (3,):
            given = f"{actual.shape} {actual.dtype}"
            raise DreamboxError(f"a picture is a Console or a (height, width, 3) uint8 array, not {given}")
        if path.suffix.lower() != ".png":
            raise DreamboxError(f"a stored picture's name ends in .png, unlike {path.name!r}")
        problem, difference = _compare(actual, path, tolerance, pixels)
        if problem and self.updating:
            path.parent.mkdir(parents=True, exist_ok=True)
            save_png(actual, path)
            self.on_update(path)
        elif problem:
            lines = [problem, f"  stored:     {path}"]
            for kind, picture in (("actual", actual), ("difference", difference)):
                if picture is not None:
                    left = self.failure_folder / f"{path.stem}-{kind}.png"
                    save_png(picture, left)
                    lines.append(f"  {kind + ':':11} {left}")
            pytest.fail("\n".join([*lines, UPDATE_HINT]))


def _compare(actual: Picture, path: Path, tolerance: int, pixels: int) -> tuple[str | None, Picture | None]:
    """What is wrong, if anything, and a picture of where."""
    height, width, _ = actual.shape
    try:
        with Image.open(path, formats=["PNG"]) as image:
            if image.size != (width, height):
                return f"{path.name} is {image.width}x{image.height}, and the screen {width}x{height}", None
            stored = np.asarray(image.convert("RGB"))
    except FileNotFoundError:
        return f"there is no stored picture {path.name}", None
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        return f"{path.name} cannot be read as a PNG: {error}", None
    distance = np.abs(actual.astype(np.int16) - stored).max(axis=2)
    wrong = distance > tolerance
    if wrong.sum() <= pixels:
        return None, None
    y, x = np.argwhere(wrong)[0]
    difference = (actual.mean(axis=2, keepdims=True) / 3).astype(np.uint8).repeat(3, axis=2)
    difference[wrong] = MARK
    return (
        f"{wrong.sum():,} of {wrong.size:,} pixels differ from {path.name}, by up to {distance.max()}. "
        f"The first is {x},{y}: {tuple(actual[y, x].tolist())}, not {tuple(stored[y, x].tolist())}"
    ), difference
