"""A cart in a zip file, made by `dreambox pack` or by hand."""

import io
import mmap
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, cast

from dreambox.plumbing.atomic import open_shared
from dreambox.storage.errors import Errno, FileError, host_errors
from dreambox.storage.file import File
from dreambox.storage.volume import MAX_DEPTH, MAX_PATH, Entry, Node, Volume, is_clutter, split, unix_time

MAX_INDEX = 16 << 20
MAX_RATIO = 100  # of unpacked to packed size, once past ANY_RATIO_BYTES
ANY_RATIO_BYTES = 256 << 20
_IN_MEMORY = 4 << 20  # a larger file is unpacked, once, to the temporary folder
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


class _BoundedReader(io.BufferedReader):
    """zipfile reads an archive's whole index in one call, and has no limit of its own."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > MAX_INDEX:
            raise zipfile.BadZipFile(f"its index is over {MAX_INDEX >> 20} MiB")
        return super().read(size)


@dataclass
class _Branch:
    """A member of the archive, or a folder that the members' names imply."""

    info: zipfile.ZipInfo | None = None
    inside: dict[str, _Branch] = field(default_factory=dict)

    @property
    def is_dir(self) -> bool:
        return self.info is None or bool(self.inside) or self.info.filename.endswith(("/", "\\"))


class ZipVolume(Volume):
    def __init__(self, path: Path) -> None:
        super().__init__(str(path), _Branch())
        self._unpacked: dict[Node, IO[bytes]] = {}
        with ExitStack() as opened, self._zip_errors("as a zip file"):
            stream = opened.enter_context(_BoundedReader(cast(io.RawIOBase, open_shared(path, buffering=0))))
            self._zip = opened.enter_context(zipfile.ZipFile(stream))
            self._check_size(path.stat().st_size)
            self._index()
            self._opened = opened.pop_all()

    def close(self) -> None:
        self._opened.close()

    def _check_size(self, packed: int) -> None:
        size = sum(info.file_size for info in self._zip.infolist())
        self._check_totals(len(self._zip.infolist()), size)
        if size > max(ANY_RATIO_BYTES, MAX_RATIO * packed):
            raise FileError(
                f"{self.name} looks like a zip bomb: its {packed:,} bytes would unpack to {size:,}",
                Errno.EFBIG,
            )

    def _index(self) -> None:
        top = self._root.source
        count = 0
        for info in self._zip.infolist():
            name = _name_of(info)
            parts = split(name)
            if ".." in parts or name.startswith(("/", "\\")):
                raise FileError(f"{self.name} holds {name!r}, which leads outside it")
            if len(parts) > MAX_DEPTH:
                raise FileError(f"{self.name} has folders more than {MAX_DEPTH} deep", Errno.EFBIG)
            if parts and not any(map(is_clutter, parts)):
                branch = top
                for part in parts:
                    count += part not in branch.inside
                    branch = branch.inside.setdefault(part, _Branch())
                branch.info = info
                self._check_totals(count)
        # Zipping a cart's folder, and not its contents, puts everything one level down.
        while len(top.inside) == 1 and (only := next(iter(top.inside.values()))).is_dir:
            top = only
        self._root.source = top

    def _scan(self, folder: Node) -> Iterator[Node]:
        for name, branch in folder.source.inside.items():
            info = branch.info
            time = unix_time(*info.date_time) if info else 0
            if branch.is_dir:
                yield Node(Entry(name, 0, True, time, time), branch)
            elif stat.S_ISLNK(info.external_attr >> 16):
                with self._member(info) as member:
                    target = member.read(MAX_PATH + 1)
                yield Node(Entry(name), link=target.decode(errors="replace"))
            else:
                yield Node(Entry(name, info.file_size, False, time, time), info)

    def _open(self, node: Node, path: str) -> File:
        # Unpacked at once: that checks the CRC, and games seek back and forth.
        size = node.entry.size
        if size <= _IN_MEMORY:
            return File(path, self._unpack(node.source, io.BytesIO()), size)
        if node not in self._unpacked:
            with ExitStack() as opened:
                self._unpacked[node] = self._unpack(
                    node.source, opened.enter_context(tempfile.TemporaryFile())
                )
                self._opened.push(opened.pop_all())
        # A map has a position of its own, so all who open the file share one copy.
        return File(
            path, cast(IO[bytes], mmap.mmap(self._unpacked[node].fileno(), 0, access=mmap.ACCESS_READ)), size
        )

    def _unpack(self, info: zipfile.ZipInfo, target: IO[bytes]) -> IO[bytes]:
        with self._member(info) as member:
            shutil.copyfileobj(member, target)
            if target.tell() != info.file_size:
                raise zipfile.BadZipFile("it is shorter than the index says")
            target.flush()
        return target

    @contextmanager
    def _member(self, info: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
        with self._zip_errors(f"at {info.filename!r}"):
            if info.flag_bits & _ENCRYPTED:
                raise zipfile.BadZipFile("it needs a password")
            # zipfile puts no bound on what the other methods unpack to.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("it is compressed, but not with Deflate")
            with self._zip.open(info) as member:
                yield member

    @contextmanager
    def _zip_errors(self, where: str) -> Iterator[None]:
        context = f"cannot read {self.name} {where}"
        try:
            with host_errors(context):
                yield
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            NotImplementedError,
            ValueError,
            OverflowError,
        ) as e:
            raise FileError(f"{context}: {str(e) or 'it is cut short'}") from e


def _name_of(info: zipfile.ZipInfo) -> str:
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 and does not say so
            return info.filename.encode("cp437").decode()
    return info.filename
