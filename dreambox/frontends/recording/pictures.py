"""Pictures as the front ends pass them round, and as files."""

import errno
import itertools
import os
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dreambox.errors import DreamboxError
from dreambox.plumbing.outputs import writing_output

Picture = NDArray[np.uint8]  # (height, width, 3), contiguous, and never changed once it is passed on


def save_png(picture: Picture, path: Path) -> None:
    from PIL import Image

    with writing_output(path) as file:
        Image.fromarray(picture).save(file, "PNG")


def capture_path(suffix: str) -> Path:
    """A name in the current folder that nothing has yet, for what a key in the window saves."""
    stem = time.strftime("dreambox-%Y%m%d-%H%M%S")
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(path for name in names if not (path := Path(name + suffix)).exists())


def check_outputs(outputs: dict[str, Path | None], inputs: list[Path]) -> None:
    """Refuse, before the play rather than after it, a file that we could not or should not write."""
    taken = {path.resolve(): "an input" for path in inputs}
    for option, path in outputs.items():
        if path is None:
            continue
        place = path.resolve()
        if place in taken:
            raise DreamboxError(f"{option} would overwrite {path}, which is {taken[place]}")
        if place.exists() and not place.is_file():
            raise DreamboxError(f"{option}: {path} is not a file")
        if not place.parent.is_dir():
            raise DreamboxError(f"{option}: there is no folder {path.parent}")
        if not os.access(place.parent, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
        taken[place] = f"also given to {option}"
