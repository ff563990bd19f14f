"""A cart's files as a read-only tree. Lookup, links and limits are here, so all kinds behave alike."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Self

from dreambox.storage.errors import Errno, FileError, NotFound, host_errors
from dreambox.storage.file import File

MAX_ENTRIES = 65_536
MAX_DEPTH = 64
MAX_BYTES = 2 << 30
MAX_PATH = 1024
MAX_LINKS = 8  # followed in one lookup


@dataclass(frozen=True)
class Entry:
    """A file or a folder, as a listing shows it. Times are Unix seconds."""

    name: str
    size: int = 0
    is_dir: bool = False
    created: int = 0
    modified: int = 0


@dataclass(eq=False)
class Node:
    entry: Entry
    source: Any = None  # where its volume finds its contents
    link: str | None = None  # a path from its parent, if it stands for another node
    parent: Node | None = None
    children: dict[str, Node] | None = None  # read on first use
    aliases: dict[str, Node] = field(default_factory=dict)  # the children by `loose` name


def split(path: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", path) if part not in ("", ".")]


def loose(name: str) -> str:
    """What is left of a name without its letter case, its disc version and its way of spelling accents."""
    return unicodedata.normalize("NFC", name.removesuffix(";1")).casefold()


def is_clutter(name: str) -> bool:
    """What tools leave in a project's folder, and private files such as `.env`."""
    return name.startswith(".") or name in ("__MACOSX", "__pycache__")


def unix_time(year: int, month: int, day: int, hour: int, minute: int, second: int) -> int:
    """Read as UTC, so that a cart sees the same times everywhere. An impossible date gives 0."""
    try:
        return max(0, int(datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()))
    except ValueError:
        return 0


class Volume:
    """Paths go from the root, as in "content/level.bin". This base class is an empty volume."""

    def __init__(self, name: str = "the cart", root: Any = None) -> None:
        self.name = name
        self._root = Node(Entry("", is_dir=True), root)
        self._entry_count = 0

    def is_file(self, path: str) -> bool:
        try:
            return not self._find(path).entry.is_dir
        except NotFound:
            return False

    def is_dir(self, path: str) -> bool:
        try:
            return self._find(path).entry.is_dir
        except NotFound:
            return False

    def entries(self, path: str = "") -> list[Entry]:
        """A folder's files, then its folders, each in alphabetical order."""
        folder = self._find(path)
        if not folder.entry.is_dir:
            raise NotFound(f"{path!r} in {self.name} is a file, not a folder")
        return [entry for entry, _ in self._listing(folder)]

    def walk(
        self, skip: Callable[[str, Entry], object] = lambda path, entry: False
    ) -> list[tuple[str, Entry]]:
        """Every file and folder with its path, folders before their contents.

        What `skip` picks is not entered, and does not count against the limits.
        """
        found = []
        size = 0
        for path, entry in self._walk("", (self._root,), skip):
            found.append((path, entry))
            size += entry.size
            self._check_totals(len(found), size)
        return found

    def open(self, path: str) -> File:
        node = self._find(path)
        if node.entry.is_dir:
            raise NotFound(f"{path!r} in {self.name} is a folder, not a file")
        with host_errors(f"cannot open {path!r} in {self.name}"):
            return self._open(node, path)

    def read_bytes(self, path: str) -> bytes:
        with self.open(path) as file:
            return file.read()

    def close(self) -> None:
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _scan(self, folder: Node) -> Iterable[Node]:
        """For each kind of volume to supply: what is in a folder."""
        return ()

    def _open(self, node: Node, path: str) -> File:
        """For each kind of volume to supply: a file's contents."""
        raise NotImplementedError

    def why_missing(self, name: str) -> str:
        """Words to end an error with, if the volume may hold this file under another name."""
        return ""

    def _find(self, path: str, start: Node | None = None) -> Node:
        if len(path) > MAX_PATH:
            raise NotFound(f"a path in {self.name} can have at most {MAX_PATH} characters")
        node = start or self._root
        ahead = split(path)[::-1]
        links = 0
        while ahead:
            name = ahead.pop()
            found = node.parent if name == ".." else self._child(node, name)
            if found is None:
                cause = "leads outside" if name == ".." else "is not in"
                raise NotFound(f"{path!r} {cause} {self.name}{self.why_missing(name)}")
            if found.link is None:
                node = found
                continue
            links += 1
            if found.link.startswith("/"):
                raise NotFound(f"{path!r} leads outside {self.name}")
            if links > MAX_LINKS or len(found.link) > MAX_PATH:
                raise NotFound(f"{path!r} in {self.name} is a link that leads nowhere")
            ahead += split(found.link)[::-1]
        return node

    def _child(self, folder: Node, name: str) -> Node | None:
        return self._children(folder).get(name) or folder.aliases.get(loose(name))

    def _children(self, folder: Node) -> dict[str, Node]:
        if folder.children is None:
            children: dict[str, Node] = {}
            with host_errors(f"cannot read {self.name}"):
                for node in self._scan(folder) if folder.entry.is_dir else ():
                    name = node.entry.name
                    if split(name) != [name] or name == ".." or "\0" in name:
                        raise FileError(f"{self.name} holds the name {name!r}, which no file can have")
                    node.parent = folder
                    children[name] = node
                    self._check_totals(self._entry_count + len(children))
            self._entry_count += len(children)
            folder.aliases = {loose(name): children[name] for name in sorted(children, reverse=True)}
            folder.children = children
        return folder.children

    def _listing(self, folder: Node) -> list[tuple[Entry, Node]]:
        listing = []
        for name, node in self._children(folder).items():
            if node.link is None:
                listing.append((node.entry, node))
                continue
            try:
                target = self._find(name, folder)
            except NotFound:
                continue
            listing.append((replace(target.entry, name=name), target))
        return sorted(listing, key=lambda item: (item[0].is_dir, loose(item[0].name), item[0].name))

    def _walk(
        self, prefix: str, trail: tuple[Node, ...], skip: Callable[[str, Entry], object]
    ) -> Iterator[tuple[str, Entry]]:
        if len(trail) > MAX_DEPTH:
            raise FileError(f"{self.name} has folders more than {MAX_DEPTH} deep", Errno.EFBIG)
        for entry, node in self._listing(trail[-1]):
            is_link_back_up = node in trail
            if not (is_link_back_up or skip(prefix + entry.name, entry)):
                yield prefix + entry.name, entry
                if entry.is_dir:
                    yield from self._walk(f"{prefix}{entry.name}/", (*trail, node), skip)

    def _check_totals(self, entries: int, size: int = 0) -> None:
        if entries > MAX_ENTRIES:
            raise FileError(f"{self.name} holds more than {MAX_ENTRIES:,} files and folders", Errno.EFBIG)
        if size > MAX_BYTES:
            raise FileError(f"{self.name} holds more than {MAX_BYTES >> 30} GiB of files", Errno.EFBIG)
