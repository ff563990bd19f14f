"""Finds a cart's program, manifest and files. Nothing here runs any of it."""

import enum
import hashlib
import os
import re
import unicodedata
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, Self

from dreambox.carts.bundled import bundled_carts
from dreambox.carts.errors import CartError
from dreambox.carts.leftovers import reason_to_leave_out
from dreambox.carts.manifest import MANIFEST, Manifest, read_manifest
from dreambox.errors import DreamboxError
from dreambox.plumbing.terminal import one_line
from dreambox.storage import DiscVolume, Entry, File, FolderVolume, Volume, open_volume

MAIN_PYTHON, MAIN_WASM = "main.py", "main.wasm"
MAX_PROGRAM_BYTES = 32 << 20


class Kind(enum.Enum):
    PACKED = "packed cart"
    DISC = "disc"
    FOLDER = "folder"
    PROGRAM = "single program"


@dataclass
class Cart:
    """`volume` is what the cart sees under /cd/, and `main` is its program's file name."""

    path: Path
    kind: Kind
    volume: Volume
    main: str
    manifest: Manifest

    @property
    def title(self) -> str:
        return self.manifest.title

    @property
    def is_python(self) -> bool:
        return self.main.lower().endswith(".py")

    @property
    def mentions_sdk(self) -> bool:
        """A hint, for compiling ahead what it will probably need."""
        try:
            return self.is_python and b"sdk" in self.read_program()
        except DreamboxError, OSError:
            return False  # running it will say why

    @property
    def program_name(self) -> str:
        return str(self.path) if self.kind is Kind.PROGRAM else f"{self.main} in {self.path}"

    def read_program(self) -> bytes:
        return read_code(self.path.open("rb") if self.kind is Kind.PROGRAM else self.volume.open(self.main))

    def contents(self, suffix: str = "") -> list[tuple[str, Entry]]:
        """Its folders, and its files that end in `suffix`. From a folder, only what `pack` would take."""
        folder = self.path.resolve() if self.kind is Kind.FOLDER else None

        def skip(path: str, entry: Entry) -> object:
            is_wanted = entry.is_dir or path.lower().endswith(suffix)
            return not is_wanted or (folder and reason_to_leave_out(folder, path))

        return self.volume.walk(skip)

    @cached_property
    def content_hash(self) -> str:
        """SHA-256 over the cart's files, so it is the same packed or not."""
        return self._hash("")

    @cached_property
    def code_hash(self) -> str:
        """The same over its code alone, which a screenshot saved in its folder does not change."""
        return self._hash(".py" if self.is_python else ".wasm")

    def _hash(self, suffix: str) -> str:
        if self.kind is Kind.PROGRAM:  # its folder may be anyone's, and of any size
            return hashlib.sha256(self.read_program()).hexdigest()
        total = hashlib.sha256()
        for path in sorted(path for path, entry in self.contents(suffix) if not entry.is_dir):
            with self.volume.open(path) as file:
                total.update(os.fsencode(path) + b"\0" + hashlib.file_digest(file, "sha256").digest())
        return total.hexdigest()

    def close(self) -> None:
        self.volume.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def read_code(file: File | BinaryIO) -> bytes:
    """All of a module, of either language. It closes the file."""
    with file:
        code = file.read(MAX_PROGRAM_BYTES + 1)
    if len(code) > MAX_PROGRAM_BYTES:
        raise CartError(f"{file.name} is larger than {MAX_PROGRAM_BYTES >> 20} MiB, the limit for a program")
    return code


def is_named_like_data(path: Path) -> bool:
    """Whether its name, such as game.iso or game.wasm.py, looks like that of a cart that is safe to open."""
    name = "".join(each for each in unicodedata.normalize("NFKC", path.name) if each.isprintable())
    return bool(re.search(r"\.(dbx|zip|iso|wasm)[ .]*(\.py|\.exe)?$", name, re.IGNORECASE))


def locate(name: str | os.PathLike[str]) -> Path:
    """A path that exists, or else the folder of the bundled cart of that name."""
    path = Path(name)
    if path.is_file() or path.is_dir():
        return path
    if path.exists():
        raise CartError(f"{path} is not a cart: it is neither an ordinary file nor a folder")
    bundled = bundled_carts()
    if os.fspath(name) not in bundled:
        raise CartError(f"{path}: no such file, folder or bundled cart (those are: {', '.join(bundled)})")
    return bundled[os.fspath(name)]


def open_cart(name: str | os.PathLike[str]) -> Cart:
    """A .dbx, a disc, a folder, a .py, a .wasm, or the name of a bundled cart."""
    path = locate(name)
    title = one_line(path.resolve().name if path.is_dir() else path.stem)
    if path.is_file() and path.suffix.lower() in (".py", ".wasm"):
        # A lone module is sandboxed, and the files beside it are not its business.
        volume = FolderVolume(path.resolve().parent) if path.suffix.lower() == ".py" else Volume(str(path))
        return Cart(path, Kind.PROGRAM, volume, path.name, Manifest(title))

    with ExitStack() as opened:
        volume = opened.enter_context(open_volume(path))
        kind = Kind.FOLDER if path.is_dir() else Kind.DISC if isinstance(volume, DiscVolume) else Kind.PACKED
        mains = [main for main in (MAIN_PYTHON, MAIN_WASM) if volume.is_file(main)]
        if not mains:
            raise CartError(
                f"{path} is not a cart: it has no {MAIN_PYTHON} or {MAIN_WASM} at its top"
                + volume.why_missing(MAIN_WASM)
            )
        if len(mains) > 1:
            raise CartError(f"{path} has both {MAIN_PYTHON} and {MAIN_WASM}, and a cart has one program")
        described = kind is Kind.PACKED or volume.is_file(MANIFEST)
        cart = Cart(
            path, kind, volume, mains[0], read_manifest(volume, title) if described else Manifest(title)
        )
        opened.pop_all()
    return cart
