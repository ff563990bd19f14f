"""From a cart's folder to a .dbx or a disc, and from any volume back to a folder."""

import os
import shutil
import stat
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from dreambox.carts import trust
from dreambox.carts.cart import Cart, Kind, open_cart
from dreambox.carts.errors import CartError
from dreambox.carts.leftovers import reason_to_leave_out
from dreambox.carts.manifest import FORMAT, MANIFEST
from dreambox.errors import DreamboxError
from dreambox.plumbing.atomic import replacing
from dreambox.plumbing.file_kinds import DISC, PACKED, SHEBANG, FileKind
from dreambox.plumbing.outputs import Output, check_outputs
from dreambox.storage import Entry, Volume
from dreambox.storage.disc_writer import write_disc

SUFFIX, DISC_SUFFIX = ".dbx", ".iso"
UNIX = 3
_PACKED_EITHER_WAY = FileKind(
    "a cart that `pack` made", lambda path: PACKED.matches(path) or DISC.matches(path)
)


def is_packed(path: Path) -> bool:
    """By its name, or its first line: a launcher's game often has no suffix."""
    return path.suffix.lower() == SUFFIX or bool(PACKED.matches(path))


def pack(cart: Cart, output: Path) -> dict[str, str]:
    """Write a .dbx, or a disc if `output` ends in .iso. Returns what it left out, and why."""
    as_disc = output.suffix.lower() == DISC_SUFFIX
    if cart.kind is not Kind.FOLDER:
        raise CartError(f"{cart.path} is a {cart.kind.value}, and only a cart's folder can be packed")
    if not (as_disc or cart.volume.is_file(MANIFEST)):
        raise CartError(
            f'{cart.path} needs a {MANIFEST}, with the lines `format = {FORMAT}` and `title = "..."`'
        )
    if output.suffix.lower() in (".py", ".wasm"):
        raise CartError(
            f"{output} would be taken for a single program; end its name in {SUFFIX} or {DISC_SUFFIX}"
        )
    check_outputs([Output("pack", output, _PACKED_EITHER_WAY)])

    contents, left_out = dict(cart.contents()), left_out_of(cart)
    for path in contents:
        if os.fsencode(path).decode(errors="replace") != path:
            raise CartError(f"the name {path!r} is not UTF-8, so it cannot be packed")
    with replacing(output) as file:
        if as_disc:
            write_disc(file, cart.volume, contents.items(), cart.title)
        else:
            _write_archive(file, cart.volume, contents)
        file.flush()
        with _open_draft(Path(file.name), output) as packed:
            if packed.is_python and trust.is_trusted(cart):
                trust.remember(packed)
    return left_out


def left_out_of(cart: Cart) -> dict[str, str]:
    """What lies in its folder and is no part of it, and why."""
    folder = cart.path.resolve()
    return {
        path: reason_to_leave_out(folder, path) or "not an ordinary file or folder of the cart"
        for path in _others(folder, dict(cart.contents()))
    }


def _open_draft(draft: Path, output: Path) -> Cart:
    """A result that dreambox would refuse to run must not take the place of a good one."""
    try:
        return open_cart(draft)
    except DreamboxError as error:
        cause = str(error).replace(str(draft), "the result")
        raise CartError(f"{output} was not written, since it would not run: {cause}") from None


def _write_archive(file: BinaryIO, volume: Volume, contents: Mapping[str, Entry]) -> None:
    parents = {path.rpartition("/")[0] for path in contents}
    file.write(SHEBANG)
    with zipfile.ZipFile(file, "w") as archive:
        for path in sorted(contents.keys() - parents):
            _add(archive, volume, path, contents[path].is_dir)
    draft = Path(file.name)
    mode = draft.stat().st_mode
    draft.chmod(mode | (mode & 0o444) >> 2)  # whoever may read it may run it


def _others(folder: Path, contents: Collection[str], prefix: str = "") -> Iterator[str]:
    """What is on the disk but not in `contents`."""
    for child in sorted((folder / prefix).iterdir()):
        path = prefix + child.name
        if path not in contents:
            yield path
        elif child.is_dir():
            yield from _others(folder, contents, f"{path}/")


def _add(archive: zipfile.ZipFile, volume: Volume, path: str, is_dir: bool) -> None:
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
