"""Pictures as the front ends pass them round, and as files."""

import itertools
import sys
import time
from pathlib import Path

import numpy as np
import platformdirs
from numpy.typing import NDArray

from dreambox.plumbing.exported import IS_EXPORTED
from dreambox.plumbing.outputs import writing_output

Picture = NDArray[np.uint8]  # (height, width, 3), contiguous, and never changed once it is passed on


def save_png(picture: Picture, path: Path) -> None:
    from PIL import Image

    with writing_output(path) as file:
        Image.fromarray(picture).save(file, "PNG")


def capture_path(suffix: str) -> Path:
    """A name in the current folder that nothing has yet, for what a key in the window saves.

    An exported program's player chose no current folder, and it may be read-only: they go among the pictures.
    """
    folder = platformdirs.user_pictures_path() / Path(sys.executable).stem if IS_EXPORTED else Path()
    folder.mkdir(parents=True, exist_ok=True)
    stem = time.strftime("dreambox-%Y%m%d-%H%M%S")
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(path for name in names if not (path := folder / (name + suffix)).exists())
