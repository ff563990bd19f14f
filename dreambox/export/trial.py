"""A cart's first frames, played in a child process with no saves. It shows what the cart really loads."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from dreambox.errors import DreamboxError
from dreambox.export.errors import ExportError
from dreambox.plumbing.children import run_module

FRAMES = 120
SECONDS = 120
_PICTURE, _MODULES = "trial.png", "trial.json"


class Trial(NamedTuple):
    picture: Path
    modules: set[str]


def own_folders(work: Path) -> dict[str, str]:
    """Variables that keep a trial away from the author's settings and saves."""
    return {"DREAMBOX_CONFIG": str(work / "config"), "DREAMBOX_DATA": str(work / "data")}


def try_cart(cart: Path, work: Path, variables: dict[str, str]) -> Trial:
    elsewhere = work / "elsewhere"  # a player's current folder is not the cart's
    elsewhere.mkdir()
    variables = variables | own_folders(work) | {"PYTHONHASHSEED": "0", "PYTHONIOENCODING": "utf-8"}
    try:
        child = run_module(
            __name__, str(cart), str(work), variables=variables, cwd=elsewhere, timeout=SECONDS
        )
    except subprocess.TimeoutExpired:
        raise ExportError(f"the cart does not start: {FRAMES} frames took over {SECONDS} s") from None
    if child.returncode or not (work / _MODULES).exists():
        said = child.stderr or b"it ended with status %d" % child.returncode
        raise ExportError.quoting("the cart does not start", said)
    return Trial(work / _PICTURE, set(json.loads((work / _MODULES).read_bytes())))


def _play(cart: str, work: Path) -> None:
    from PIL import Image

    from dreambox.carts.python_modules import PREFIX
    from dreambox.console import Console

    with Console(cart, trust=True) as console:
        before = set(sys.modules)
        console.step(FRAMES)
        loaded = [name for name in sys.modules.keys() - before if not name.startswith(PREFIX)]
        Image.fromarray(console.screen).save(work / _PICTURE)
    (work / _MODULES).write_text(json.dumps(loaded), "utf-8")


if __name__ == "__main__":
    try:
        _play(sys.argv[1], Path(sys.argv[2]))
    except DreamboxError as error:
        copy = Path(sys.argv[1])  # which will be gone by the time that anyone reads this
        sys.exit(str(error).replace(f"{copy if copy.is_dir() else copy.parent}{os.sep}", ""))
