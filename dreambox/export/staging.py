"""The copy of a cart that goes into its program.

Files stay files, so that the cart finds them as it did for its author, and nothing is inflated at a start.
"""

import shutil
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from dreambox.carts.cart import Cart, Kind, open_cart
from dreambox.carts.leftovers import reason_to_leave_out
from dreambox.carts.packing import left_out_of, unpack
from dreambox.export.imports import Sources
from dreambox.plumbing.terminal import one_line


def stage(cart: Cart, folder: Path) -> tuple[Path, dict[str, str]]:
    """Make the folder. Returns the cart in it, and what was left out and why."""
    folder.mkdir()
    if cart.kind is Kind.FOLDER:
        copy = folder / _name(cart, cart.path.resolve().name)
        _copy(cart, (path for path, _ in cart.contents()), copy)
        return copy, left_out_of(cart)
    if cart.kind is Kind.PACKED:  # it may have been zipped by hand
        unpacked = folder / ".unpacked" / _name(cart, cart.path.stem)
        unpack(cart.volume, unpacked)
        with open_cart(unpacked) as whole:
            _copy(whole, (path for path, _ in whole.contents()), folder / unpacked.name)
            left_out = left_out_of(whole)
        shutil.rmtree(unpacked.parent)
        return folder / unpacked.name, left_out
    shutil.copyfile(cart.path, folder / cart.path.name)
    if cart.kind is Kind.PROGRAM and cart.is_python:
        _copy(cart, named_by(cart), folder)
    return folder / cart.path.name, {}


def _name(cart: Cart, original: str) -> str:
    """The author's name for it is kept only where that is its title."""
    return original if cart.title == one_line(original) else "cart"


def named_by(script: Cart) -> list[str]:
    """A lone script's folder may be anyone's: only its modules, and the files that they name, are its own."""
    sources, folder = Sources(script), script.path.resolve().parent
    named = {text.removeprefix("/cd/") for text in sources.strings() if "\0" not in text}
    files = {str(PurePosixPath(name)).lstrip("/") for name in named if ".." not in name}

    def is_wanted(path: str) -> bool:
        places = [str(place) for place in (PurePosixPath(path), *PurePosixPath(path).parents) if place.name]
        return script.volume.is_file(path) and not any(reason_to_leave_out(folder, each) for each in places)

    return sorted(filter(is_wanted, (files | sources.trees.keys()) - {script.main}))


def _copy(cart: Cart, paths: Iterable[str], folder: Path) -> None:
    """Links become files, and no owner, mode or date comes along."""
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        if cart.volume.is_dir(path):
            (folder / path).mkdir()
        else:
            with cart.volume.open(path) as source, (folder / path).open("wb") as file:
                shutil.copyfileobj(source, file)
