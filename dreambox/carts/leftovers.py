"""What lies in a cart's folder and is no part of the cart: it is neither packed, hashed nor counted."""

import os
import re
from pathlib import Path

from dreambox.plumbing import file_kinds as kinds
from dreambox.plumbing.exported import CONTENTS, RECORD
from dreambox.plumbing.folders import CAPTURE_NAME
from dreambox.storage.volume import is_clutter

# Each holds a player's saves, or is a whole cart.
_NEVER_PACKED = (
    kinds.CARD,
    kinds.EXPORTED_SAVE,
    kinds.STATE,
    kinds.RECORDING,
    kinds.EDITED_RECORDING,
    kinds.PACKED,
    kinds.DISC,
)
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta", "bin/activate_this.py", "Scripts/activate_this.py")
_PACKAGE_FOLDERS = re.compile(
    r"(^|/)(node_modules|__pypackages__|lib(64)?/(python[\d.]+t?/)?site-packages)$", re.I
)
# What `python -m venv .` or `conda create -p .` puts among the cart's own files.
_ENVIRONMENT_PARTS = re.compile(r"pyvenv\.cfg|conda-meta|share|etc|lib64|lib/python[\d.]+t?")


def reason_to_leave_out(folder: Path, path: str) -> str | None:
    """`folder` is the cart's, resolved. A link is left out if its target is, or lies in what is."""
    place = Path(os.path.realpath(folder / path))
    if not place.is_relative_to(folder):
        return "a link that leads outside the cart"
    if place == folder / path:
        return _reason(folder, path)
    target = place.relative_to(folder)
    paths = [path, *(each.as_posix() for each in (target, *target.parents) if each.name)]
    return next(filter(None, (_reason(folder, each) for each in paths)), None)


def _reason(folder: Path, path: str) -> str | None:
    place = folder / path
    if is_clutter(place.name) or os.path.exists(place / "CACHEDIR.TAG"):  # noqa: PTH110 (never raises)
        return "hidden, or a cache"
    if CAPTURE_NAME.match(place.name):
        return "saved from the window"
    if (
        _is_environment(place)
        or _PACKAGE_FOLDERS.search(path)
        or (_is_environment_part(place, path) and _is_environment(folder))
    ):
        return "an environment of installed packages"
    if os.path.exists(place / CONTENTS / RECORD):  # noqa: PTH110
        return "an exported program"
    if not place.is_file():
        return None
    if os.path.exists(kinds.raw_save_marker(place)):  # noqa: PTH110
        return "a raw save; rename it to pack it"
    if place.suffix.lower() == ".dbx":
        return kinds.PACKED.name
    return next((kind.name for kind in _NEVER_PACKED if kind.matches(place)), None)


def _is_environment_part(place: Path, path: str) -> bool:
    if path.lower() in ("bin", "scripts", "include"):  # a cart may well have its own
        return any(place.glob("activate*")) or any(place.glob("python*"))
    return bool(_ENVIRONMENT_PARTS.fullmatch(path))


def _is_environment(place: Path) -> bool:
    return place.is_dir() and any(os.path.exists(place / name) for name in _ENVIRONMENT_MARKERS)  # noqa: PTH110
