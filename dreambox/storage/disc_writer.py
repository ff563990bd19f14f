"""Makes ISO 9660 images with Rock Ridge names, the kind that the original console's SDK makes.

The original ignores Joliet, and reads long names only if the root announces Rock Ridge. The plain 8.3 names
are there because the standard needs them. Nothing of the host goes in, so the same files give the same bytes.
"""

import itertools
import re
import shutil
import stat
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import BinaryIO

from dreambox.plumbing.file_kinds import DISC_MAKER
from dreambox.storage.disc import BLOCK, DESCRIPTOR_BLOCKS, DIRECTORY, PRIMARY, SIGNATURE, TERMINATOR
from dreambox.storage.errors import Errno, FileError
from dreambox.storage.volume import Entry, Volume

MAX_NAME = 160  # bytes: a longer one would not fit in its directory record
_RECORD_DATE = bytes([80, 1, 1, 0, 0, 0, 0])  # 1980, as in a zip
_VOLUME_DATE, _NO_DATE = b"1980010100000000\0", b"0" * 16 + b"\0"
_SELF, _PARENT = b"\0", b"\1"


@dataclass
class _Item:
    """A file or a directory, and where it lies."""

    path: str
    is_dir: bool
    size: int = 0
    block: int = 0
    number: int = 0  # of a directory in the path table, from 1
    plain_name: bytes = _SELF
    parent: _Item | None = None
    children: dict[bytes, _Item] = field(default_factory=dict)  # by plain name, without its version


def write_disc(file: BinaryIO, volume: Volume, contents: Iterable[tuple[str, Entry]], label: str) -> None:
    """`contents` is a walk of `volume`, or a part of one."""
    root = _tree(contents)
    directories = [root]
    files: list[_Item] = []
    for number, directory in enumerate(directories, 1):  # breadth first, as the path table must be
        directory.number, directory.size = number, len(_directory(directory))
        for child in _in_order(directory):
            (directories if child.is_dir else files).append(child)

    table_size = len(_path_table(directories, "<"))
    little_table = DESCRIPTOR_BLOCKS.start + 2
    big_table = little_table + _blocks(table_size)
    end = big_table + _blocks(table_size)
    for item in directories + files:
        item.block, end = end, end + _blocks(item.size)

    file.write(bytes(DESCRIPTOR_BLOCKS.start * BLOCK))
    file.write(_padded(_primary_descriptor(root, label, end, table_size, little_table, big_table)))
    file.write(_padded(bytes([TERMINATOR]) + SIGNATURE + b"\1"))
    file.writelines(_padded(_path_table(directories, order)) for order in "<>")
    file.writelines(map(_directory, directories))
    for item in files:
        with volume.open(item.path) as source:
            if source.size != item.size:
                raise FileError(f"{item.path!r} in {volume.name} changed while the disc was being made")
            shutil.copyfileobj(source, file)
        file.write(bytes(-item.size % BLOCK))


def _tree(contents: Iterable[tuple[str, Entry]]) -> _Item:
    items = {"": _Item("", is_dir=True)}
    serials = itertools.count(1)
    for path, entry in contents:
        if len(entry.name.encode()) > MAX_NAME:
            raise FileError(f"the name {path!r} is longer than a disc's {MAX_NAME} bytes", Errno.ENAMETOOLONG)
        parent = items[path.rpartition("/")[0]]
        name = next(name for name in _plain_names(entry, serials) if name not in parent.children)
        plain_name = name.removesuffix(b".") if entry.is_dir else name + b";1"
        item = _Item(path, entry.is_dir, entry.size, plain_name=plain_name, parent=parent)
        items[path] = parent.children[name] = item
    return items[""]


def _plain_names(entry: Entry, serials: Iterator[int]) -> Iterator[bytes]:
    """The 8.3 names that could stand for it, best first."""
    stem, _, extension = (entry.name, "", "") if entry.is_dir else entry.name.partition(".")
    stem, extension = _plain(stem)[:8] or "_", _plain(extension.rpartition(".")[2])[:3]
    yield f"{stem}.{extension}".encode()
    for serial in map(str, serials):
        yield f"{stem[: 8 - len(serial)]}{serial}.{extension}".encode()


def _plain(text: str) -> str:
    return re.sub("[^A-Z0-9]", "_", text.upper())


def _in_order(directory: _Item) -> list[_Item]:
    return [directory.children[name] for name in sorted(directory.children)]


def _directory(directory: _Item) -> bytes:
    announcement = b"" if directory.parent else _field(b"SP", b"\xbe\xef\0") + _rock_ridge_reference()
    parent = directory.parent or directory
    records = [
        _record(directory, _SELF, announcement + _attributes(directory)),
        _record(parent, _PARENT, _attributes(parent)),
    ]
    for child in _in_order(directory):
        long_name = _field(b"NM", b"\0" + child.path.rpartition("/")[2].encode())
        records.append(_record(child, child.plain_name, _attributes(child) + long_name))
    data = bytearray()
    for record in records:
        if len(record) > -len(data) % BLOCK:  # no record may cross into the next block
            data += bytes(-len(data) % BLOCK)
        data += record
    return _padded(bytes(data))


def _record(item: _Item, name: bytes, fields: bytes = b"") -> bytes:
    place = _both("I", item.block) + _both("I", item.size)
    flags = bytes([DIRECTORY if item.is_dir else 0, 0, 0])
    body = b"\0" + place + _RECORD_DATE + flags + _both("H", 1) + _padded(bytes([len(name)]) + name, 2)
    body += _padded(fields, 2)
    return bytes([1 + len(body)]) + body


def _field(tag: bytes, body: bytes) -> bytes:
    return tag + bytes([4 + len(body), 1]) + body


def _rock_ridge_reference() -> bytes:
    texts = b"RRIP_1991A", b"ROCK RIDGE", b"IEEE"  # its identifier, description and source
    return _field(b"ER", bytes([*map(len, texts), 1]) + b"".join(texts))


def _attributes(item: _Item) -> bytes:
    """A mode, a count of links, an owner and a group."""
    mode = stat.S_IFDIR | 0o555 if item.is_dir else stat.S_IFREG | 0o444
    return _field(b"PX", b"".join(_both("I", number) for number in (mode, 1, 0, 0)))


def _path_table(directories: list[_Item], order: str) -> bytes:
    return b"".join(
        struct.pack(f"{order}BxIH", len(item.plain_name), item.block, (item.parent or item).number)
        + _padded(item.plain_name, 2)
        for item in directories
    )


def _primary_descriptor(
    root: _Item, label: str, blocks: int, table_size: int, little_table: int, big_table: int
) -> bytes:
    parts = [
        bytes([PRIMARY]) + SIGNATURE + b"\1\0",
        b" " * 32 + _plain(label)[:32].encode().ljust(32),  # the system's name, and the volume's
        bytes(8) + _both("I", blocks) + bytes(32),
        _both("H", 1) * 2 + _both("H", BLOCK),  # this is volume 1 of 1
        _both("I", table_size) + struct.pack("<I4x", little_table) + struct.pack(">I4x", big_table),
        _record(root, _SELF),
        b" " * 3 * 128 + DISC_MAKER.ljust(128),  # the set, the publisher, the preparer and the application
        b" " * 3 * 37,  # no copyright, abstract or bibliography
        _VOLUME_DATE * 2 + _NO_DATE * 2 + b"\1",  # made, changed, expires and takes effect
    ]
    return b"".join(parts)


def _both(code: str, number: int) -> bytes:
    return struct.pack(f"<{code}", number) + struct.pack(f">{code}", number)


def _padded(data: bytes, unit: int = BLOCK) -> bytes:
    return data + bytes(-len(data) % unit)


def _blocks(size: int) -> int:
    return -(-size // BLOCK)
