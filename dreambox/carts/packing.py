"""From a cart's folder to a .dbx, and from any volume back to a folder."""

import os
import shutil
import stat
import zipfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from pathlib import Path

from dreambox.carts import trust
from dreambox.carts.cart import Cart, Kind, open_cart
from dreambox.carts.errors import CartError
from dreambox.carts.manifest import FORMAT, MANIFEST
from dreambox.plumbing.atomic import replacing
from dreambox.plumbing.folders import CAPTURE_NAME
from dreambox.storage import Volume
from dreambox.storage.volume import is_clutter

SUFFIX = ".dbx"
SHEBANG = b"#!/usr/bin/env -S dreambox run --trust\n"  # to execute a file is to trust it
UNIX = 3


def is_packed(path: Path) -> bool:
    """By its name, or its first line: a launcher's game often has no suffix."""
    if path.suffix.lower() == SUFFIX:
        return True
    with path.open("rb") as file:
        return file.read(len(SHEBANG)) == SHEBANG


def pack(cart: Cart, output: Path) -> dict[str, str]:
    """Write a .dbx, the same bytes for the same files, and trust it. Returns what it left out, and why."""
    if cart.kind is not Kind.FOLDER:
        raise CartError(f"{cart.path} is a {cart.kind.value}, and only a cart's folder can be packed")
    if not cart.volume.is_file(MANIFEST):
        raise CartError(
            f'{cart.path} needs a {MANIFEST}, with the lines `format = {FORMAT}` and `title = "..."`'
        )
    if output.exists() and not (output.is_file() and is_packed(output)):
        raise CartError(f"{output} exists and is not a packed cart, so it was left as it is")

    contents = {
        path: entry for path, entry in cart.volume.walk() if not _reason_to_leave_out(cart.path, path, output)
    }
    parents = {path.rpartition("/")[0] for path in contents}
    left_out = {
        path: _reason_to_leave_out(cart.path, path, output) or "not an ordinary file or folder of the cart"
        for path in _others(cart.path, contents)
    }
    with replacing(output) as file:
        file.write(SHEBANG)
        with zipfile.ZipFile(file, "w") as archive:
            for path in sorted(contents.keys() - parents):
                _add(archive, cart.volume, path, contents[path].is_dir)
        draft = Path(file.name)
        mode = draft.stat().st_mode
        draft.chmod(mode | (mode & 0o444) >> 2)  # whoever may read it may run it
    with open_cart(output) as packed:
        if packed.is_python:
            trust.remember(packed)
    return left_out


def _reason_to_leave_out(folder: Path, path: str, output: Path) -> str | None:
    top, name = path.partition("/")[0], path.rpartition("/")[2]
    if is_clutter(name):
        return "hidden, or a cache"
    if CAPTURE_NAME.match(path):
        return "saved from the window"
    if (folder / top / "pyvenv.cfg").exists():
        return "a virtual environment"
    if name.lower().endswith(SUFFIX) or (folder / path).resolve() == output.resolve():
        return "a packed cart"
    return None


def _others(folder: Path, contents: Collection[str], prefix: str = "") -> Iterator[str]:
    """What is on the disk but not in `contents`."""
    for child in sorted((folder / prefix).iterdir()):
        path = prefix + child.name
        if path not in contents:
            yield path
        elif child.is_dir():
            yield from _others(folder, contents, f"{path}/")


def _add(archive: zipfile.ZipFile, volume: Volume, path: str, is_dir: bool) -> None:
    if os.fsencode(path).decode(errors="replace") != path:
        raise CartError(f"the name {path!r} is not UTF-8, which a {SUFFIX} needs")
    # Nothing of the host goes in: the date stays at its default, and the modes are fixed.
    info = zipfile.ZipInfo(path + "/" * is_dir)
    info.create_system = UNIX
    info.external_attr = (stat.S_IFDIR | 0o755 if is_dir else stat.S_IFREG | 0o644) << 16
    info.compress_type = zipfile.ZIP_STORED if is_dir else zipfile.ZIP_DEFLATED
    if is_dir:
        archive.writestr(info, b"")
        return
    with volume.open(path) as source:
        info.file_size = source.size
        with archive.open(info, "w") as member:
            shutil.copyfileobj(source, member)


def unpack(volume: Volume, folder: Path) -> int:
    """Copy every file into a new or empty folder, or none of them. Returns how many."""
    contents = volume.walk()
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise CartError(f"{folder} exists and is not an empty folder, so nothing was unpacked")
    with ExitStack() as undo:
        if not folder.exists():
            folder.mkdir(parents=True)
            undo.callback(folder.rmdir)
        root = folder.resolve()
        for path, entry in contents:
            target = root / path
            # On Windows, a name can be a drive, a stream or a device.
            if target.resolve() != target or not target.is_relative_to(root) or (root.drive and ":" in path):
                raise CartError(f"{volume.name} holds {path!r}, which would lead outside {folder}")
            if entry.is_dir:
                target.mkdir()
                undo.callback(target.rmdir)
                continue
            with volume.open(path) as source, target.open("xb") as file:
                undo.callback(target.unlink)
                shutil.copyfileobj(source, file)
        undo.pop_all()
    return sum(not entry.is_dir for _, entry in contents)
