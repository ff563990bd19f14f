"""ISO 9660 images, with Rock Ridge, Joliet or plain names.

A directory is read when a path first enters it. The path tables are never used: the SDK's are wrong.
The image stays open, so a game goes on reading the old one after a rebuild has taken its name.
"""

import io
import re
import struct
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from dreambox.plumbing.atomic import open_shared
from dreambox.storage.errors import Errno, FileError, host_errors
from dreambox.storage.file import File
from dreambox.storage.volume import Entry, Node, Volume, unix_time

BLOCK = 2048
MAX_DIRECTORY_BYTES = 16 << 20  # in the whole disc
DESCRIPTOR_BLOCKS = range(16, 48)
PRIMARY, _SUPPLEMENTARY, TERMINATOR = 1, 2, 255
SIGNATURE = b"CD001"
_JOLIET_ESCAPES = (b"%/@", b"%/C", b"%/E")
_ESCAPES, _ROOT_RECORD = slice(88, 91), slice(156, 190)
DIRECTORY, _ASSOCIATED, _MORE_EXTENTS = 0x02, 0x04, 0x80
_MAX_CONTINUATIONS = 16
_SHORT_NAME = re.compile(r"[^.]{0,8}(\.[^.]{0,3})?")

# Numbers are stored in both byte orders; the padding here skips the big-endian copies.
_RECORD = struct.Struct("<xBI4xI4x6BbB6xB")
_CONTINUATION = struct.Struct("<I4xI4xI4x")


class _Record(NamedTuple):
    start: int  # in bytes
    size: int
    time: int
    flags: int
    name: bytes
    system_use: bytes


def is_disc(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(DESCRIPTOR_BLOCKS.start * BLOCK + 1)
        return file.read(len(SIGNATURE)) == SIGNATURE


class _Cursor(io.RawIOBase):
    """A position of its own in an image that others read too. Closing it leaves the image open."""

    def __init__(self, image: BinaryIO, lock: threading.Lock) -> None:
        self._image, self._lock, self._position = image, lock, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self._position = offset + (self._position if whence == io.SEEK_CUR else 0)
        return self._position

    def readinto(self, buffer: Any, /) -> int:
        with self._lock:
            self._image.seek(self._position)
            data = self._image.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


class DiscVolume(Volume):
    def __init__(self, path: Path) -> None:
        super().__init__(str(path))
        self._lock = threading.Lock()
        self._directory_bytes = 0
        self._owners: dict[int, Node] = {}  # of each directory that was read, by its start
        with ExitStack() as opened, host_errors(f"cannot read {path}"):
            self._image = opened.enter_context(open_shared(path, buffering=0))
            self._size = self._image.seek(0, io.SEEK_END)
            primary, joliet = self._root_records()
            self._rock_ridge = self._own_record(primary.start).system_use.startswith(b"SP")
            opened.pop_all()
        self._joliet = joliet is not None and not self._rock_ridge
        self._root.source = joliet if self._joliet else primary

    def close(self) -> None:
        self._image.close()

    def why_missing(self, name: str) -> str:
        names = self._children(self._root)
        if self._rock_ridge or self._joliet or _SHORT_NAME.fullmatch(name):
            return ""
        if not all(map(_SHORT_NAME.fullmatch, names)):  # some makers allow plain names to be longer
            return ""
        stem, dot, extension = name.upper().partition(".")
        return (
            f". The disc has only 8.3 names, which would cut {name} to {stem[:8]}{dot}{extension[:3]}. "
            "Make it again with Rock Ridge names: give mkisofs -R, or run `dreambox pack FOLDER -o game.iso`"
        )

    def _root_records(self) -> tuple[_Record, _Record | None]:
        primary = joliet = None
        for block in DESCRIPTOR_BLOCKS:
            descriptor = self._read(block * BLOCK, BLOCK)
            if descriptor[0] == TERMINATOR or not descriptor.startswith(SIGNATURE, 1):
                break
            if descriptor[0] == PRIMARY:
                primary = primary or self._parse(descriptor[_ROOT_RECORD])
            elif descriptor[0] == _SUPPLEMENTARY and descriptor[_ESCAPES] in _JOLIET_ESCAPES:
                joliet = self._parse(descriptor[_ROOT_RECORD])
        if primary is None:
            raise FileError(f"{self.name} is not an ISO 9660 disc image")
        return primary, joliet

    def _scan(self, folder: Node) -> Iterator[Node]:
        if self._owners.setdefault(folder.source.start, folder) is not folder:
            raise self._damaged(f"its folder {folder.entry.name!r} loops back to another")
        for record in self._records(folder.source):
            fields = self._rock_ridge_fields(record)
            # RE marks a directory that was moved for being too deep; a CL stands in its true place.
            if record.name in (b"\0", b"\1") or record.flags & _ASSOCIATED or b"RE" in fields:
                continue
            name = self._name_of(record, fields)
            if b"SL" in fields:
                yield Node(Entry(name), link=_link_target(fields[b"SL"]))
                continue
            if b"CL" in fields:
                record = self._own_record(int.from_bytes(fields[b"CL"][0][:4], "little") * BLOCK)
            if record.flags & _MORE_EXTENTS or b"ZF" in fields:
                raise FileError(
                    f"{self.name} stores {name!r} compressed or in pieces, which is not supported"
                )
            if record.size:
                self._require(record.start + record.size, repr(name))
            is_dir = bool(record.flags & DIRECTORY)
            if not (is_dir and self._holds_only_moved(name, record)):
                yield Node(
                    Entry(name, 0 if is_dir else record.size, is_dir, record.time, record.time), record
                )

    def _open(self, node: Node, path: str) -> File:
        return self._extent(path, node.source.start, node.source.size)

    def _extent(self, name: str, start: int, size: int) -> File:
        # By default Python would read 128 KiB after each seek, and games seek often.
        return File(name, io.BufferedReader(_Cursor(self._image, self._lock), 4 * BLOCK), size, start)

    def _name_of(self, record: _Record, fields: dict[bytes, list[bytes]]) -> str:
        if b"NM" in fields:
            return b"".join(part[1:] for part in fields[b"NM"]).decode(errors="replace")
        name = record.name.decode("utf-16-be" if self._joliet else "utf-8", errors="replace")
        return name.removesuffix(";1").removesuffix(".")

    def _holds_only_moved(self, name: str, directory: _Record) -> bool:
        if name.lstrip(".") != "rr_moved":
            return False
        return all(b"RE" in self._rock_ridge_fields(record) for record in list(self._records(directory))[2:])

    def _records(self, directory: _Record) -> Iterator[_Record]:
        data = self._read(directory.start, directory.size)
        at = 0
        while at < len(data):
            if length := data[at]:
                yield self._parse(data[at : at + length])
                at += length
            else:
                at += BLOCK - at % BLOCK

    def _own_record(self, start: int) -> _Record:
        """A directory's first record, which describes the directory itself."""
        return self._parse(self._read(start, self._read(start, 1)[0]))

    def _parse(self, data: bytes) -> _Record:
        if len(data) < _RECORD.size or len(data) < _RECORD.size + data[_RECORD.size - 1]:
            raise self._damaged("a directory record is too short")
        attribute_blocks, block, size, year, *date, quarter_hours, flags, length = _RECORD.unpack_from(data)
        time = max(0, unix_time(1900 + year, *date) - quarter_hours * 15 * 60)
        end = _RECORD.size + length
        start = (block + attribute_blocks) * BLOCK
        return _Record(start, size, time, flags, data[_RECORD.size : end], data[end + end % 2 :])

    def _rock_ridge_fields(self, record: _Record) -> dict[bytes, list[bytes]]:
        """The bodies of a record's extension fields, by tag."""
        fields: dict[bytes, list[bytes]] = defaultdict(list)
        area = record.system_use if self._rock_ridge else b""
        for _ in range(_MAX_CONTINUATIONS):
            at = 0
            while at + 4 <= len(area) and (length := area[at + 2]) >= 4:
                fields[area[at : at + 2]].append(area[at + 4 : at + length])
                at += length
            continuation = fields.pop(b"CE", [b""])[0]
            if len(continuation) != _CONTINUATION.size:
                return fields
            block, offset, size = _CONTINUATION.unpack(continuation)
            area = self._read(block * BLOCK + offset, size)
        raise self._damaged("a Rock Ridge record loops")

    def _read(self, start: int, size: int) -> bytes:
        self._require(start + size, "a directory")
        self._directory_bytes += size
        if self._directory_bytes > MAX_DIRECTORY_BYTES:
            raise FileError(
                f"{self.name} has over {MAX_DIRECTORY_BYTES >> 20} MiB of directories", Errno.EFBIG
            )
        with self._extent(self.name, start, size) as file:
            return file.read()

    def _require(self, end: int, what: str) -> None:
        if end > self._size:
            raise FileError(
                f"{self.name} is cut short: it has {self._size:,} bytes, and {what} needs {end:,}"
            )

    def _damaged(self, cause: str) -> FileError:
        return FileError(f"{self.name} is damaged: {cause}")


def _link_target(bodies: list[bytes]) -> str:
    """Join the components of SL fields. Each has flags, a length and its text."""
    continues, special = 0x01, {0x02: b".", 0x04: b"..", 0x08: b""}
    data = b"".join(body[1:] for body in bodies)
    target = b""
    while len(data) >= 2:
        flags, length = data[:2]
        target += special.get(flags, data[2 : 2 + length]) + (b"" if flags & continues else b"/")
        data = data[2 + length :]
    return target.decode(errors="replace")
