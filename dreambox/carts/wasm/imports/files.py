"""`fs_*`. Every call writes the program's errno, and one that fails returns 0."""

import ctypes
import functools
import struct
from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Any, cast

from dreambox.carts.wasm.declarations import imported, native
from dreambox.carts.wasm.imports import Imports
from dreambox.carts.wasm.memory import Pointer
from dreambox.carts.wasm.native import devices as fast
from dreambox.carts.wasm.native.open_files import BUFFER_SIZE, HANDLES, OpenFile, OpenFiles
from dreambox.carts.wasm.program import Program
from dreambox.jit import address_of
from dreambox.machine import Machine
from dreambox.plumbing.saved import Saved, checked, within
from dreambox.storage import SECTOR, Entry, Errno, File, FileError, Icon
from dreambox.storage.files import DEVICES
from dreambox.storage.open_saves import SaveReader, SaveWriter

READ, WRITE = 0, 1
FURTHEST_ON_DISC = 2**31 - 1  # as on the original, a seek may pass the end of a disc's file
NAME_SIZE, RUST_NAME_SIZE = 128, 32
DETAILS = struct.Struct("<QQII")
ENTRY_SIZE, ENTRY_ALIGNMENT = NAME_SIZE + DETAILS.size, 8


@dataclass
class Directory:
    listing: bytes  # its entries, as the program reads them
    position: int = 0
    block: int = 0  # from the program's malloc, for the entry last read


def sets_errno[Method: Callable[..., Any]](method: Method) -> Method:
    @functools.wraps(method)
    def call(self: FileImports, *arguments: Any) -> Any:
        errno = self.errno()  # first, so that a program without one changes nothing
        try:
            result, code = method(self, *arguments), 0
        except FileError as error:
            result, code = 0, error.code
        errno.write(code.to_bytes(4, "little"))
        return result

    return cast(Method, call)


def _free_handle(taken: Container[int]) -> int:
    for handle in range(1, HANDLES + 1):
        if handle not in taken:
            return handle
    raise FileError(f"{HANDLES} are open already", Errno.ENFILE)


def _opened[Opened](table: dict[int, Opened], handle: int) -> Opened:
    if handle not in table:
        raise FileError(f"{handle} is not open", Errno.EBADF)
    return table[handle]


def _encode(entry: Entry) -> bytes:
    """The Rust SDK expects a shorter name field, so the details follow that too, where there is room."""
    name = entry.name.encode(errors="surrogateescape")[: NAME_SIZE - 1]
    details = DETAILS.pack(entry.created, entry.modified, min(entry.size, 0xFFFFFFFF), entry.is_dir)
    if len(name) < RUST_NAME_SIZE:
        name = name.ljust(RUST_NAME_SIZE, b"\0") + details
    return name.ljust(NAME_SIZE, b"\0") + details


class FileImports(Imports):
    """A file's position is kept in `OpenFile`, where the native imports move it."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(machine)
        self._native = OpenFiles(errno=-1)
        self._files: dict[int, File] = {}
        self._directories: dict[int, Directory] = {}

    def state(self) -> int:
        return address_of(self._native)

    def serve(self, program: Program) -> None:
        super().serve(program)
        self._native.errno = -1
        for directory in self._directories.values():
            directory.block = 0

    def close(self) -> None:
        super().close()
        for file in self._files.values():
            if not file.writable():  # the machine saves and closes the others
                file.close()

    def save_state(self) -> Saved:
        files = self.machine.files
        return {
            "errno": self._native.errno,
            "files": [
                [handle, self._native.files[handle].position, files.save_file(file)]
                for handle, file in sorted(self._files.items())
            ],
            "directories": [
                [handle, each.position, each.block, each.listing]
                for handle, each in sorted(self._directories.items())
            ],
        }

    def load_state(self, saved: Saved) -> None:
        """After `Files.load_state`. A disc's file that is still open is kept, as it may be slow to open."""
        files, handles, addresses = self.machine.files, range(1, HANDLES + 1), range(1 << 32)
        last_word = max(len(self.program.memory.contents) - 4, -1)
        self._native.errno = within(saved["errno"], range(-1, last_word + 1))
        readers = {handle: file for handle, file in self._files.items() if not file.writable()}
        self._files = {}
        for shared in self._native.files:
            shared.is_open = False
        try:
            for handle, position, file in saved["files"]:
                is_kept = within(handle, handles) in readers and files.save_file(readers[handle]) == file
                shared = self._share(handle, readers.pop(handle) if is_kept else files.load_file(file))
                shared.position = within(position, range(shared.furthest + 1))
        finally:
            for reader in readers.values():
                reader.close()
        self._directories = {}
        for handle, position, block, listing in saved["directories"]:
            position = within(position, range(len(checked(listing, bytes)) // ENTRY_SIZE + 1))
            self._directories[within(handle, handles)] = Directory(
                listing, position, within(block, addresses)
            )

    def errno(self) -> Pointer:
        program = self.program
        address = self._native.errno if self._native.errno >= 0 else program.call("__errno_location")
        errno = Pointer(program.memory, address, "errno")
        errno.view(4)
        self._native.errno = address
        return errno

    def _adopt(self, opening: Callable[[], File]) -> int:
        handle = _free_handle(self._files)
        self._share(handle, opening())
        return handle

    def _share(self, handle: int, file: File) -> OpenFile:
        is_on_card = isinstance(file, SaveReader | SaveWriter)
        furthest = file.size if is_on_card else max(file.size, FURTHEST_ON_DISC)
        self._files[handle] = file
        self._native.files[handle] = OpenFile(is_open=True, size=file.size, furthest=furthest, end=-1)
        return self._native.files[handle]

    def _start_save(self, path: str, opening: Callable[[], File]) -> int:
        """Games tell the player that they saved without looking, so the log says when they did not."""
        try:
            return self._adopt(opening)
        except FileError as error:
            if error.code not in (Errno.ENOENT, Errno.EEXIST):  # these are how a game finds its save
                self.machine.log.warn(f"the game could not save to {path[:200]!r}: {str(error)[:400]}")
            raise

    def _file(self, handle: int) -> tuple[File, OpenFile]:
        file, shared = _opened(self._files, handle), self._native.files[handle]
        file.seek(min(shared.position, file.size))
        return file, shared

    @imported
    @sets_errno
    def fs_deviceExists(self, name: str) -> bool:
        if name not in DEVICES:
            raise FileError(f"there is no device {name!r}", Errno.ENODEV)
        return self.machine.files.has_device(name)

    @imported
    @sets_errno
    def fs_deviceEject(self, name: str) -> None:
        self.machine.files.eject(name)

    @imported
    @sets_errno
    def fs_fileExists(self, path: str) -> bool:
        return self.machine.files.exists(path)

    @imported
    @sets_errno
    def fs_open(self, path: str, mode: int) -> int:
        if mode not in (READ, WRITE):
            raise FileError(f"there is no mode {mode}", Errno.EINVAL)
        if mode == READ:
            return self._adopt(lambda: self.machine.files.open(path))
        return self._start_save(path, lambda: self.machine.files.open(path, "wb"))

    @imported
    @sets_errno
    def fs_allocMemoryCard(self, path: str, icon: Pointer, palette: Pointer, sectors: int) -> int:
        picture = Icon(icon.read(len(Icon.pixels)), palette.read(len(Icon.palette)))
        return self._start_save(path, lambda: self.machine.files.create(path, sectors * SECTOR, picture))

    @native(fast.read_file)
    @sets_errno
    def fs_read(self, handle: int, target: Pointer, length: int) -> int:
        file, shared = self._file(handle)
        view = target.view(length)
        data = file.read(max(length, BUFFER_SIZE))
        if len(data) <= BUFFER_SIZE:
            ctypes.memmove(cast(Any, shared.buffer), data, len(data))
            shared.start, shared.end = shared.position, shared.position + len(data)
        count = min(length, len(data))
        view[:count] = data[:count]
        shared.position += count
        return count

    @imported
    @sets_errno
    def fs_write(self, handle: int, source: Pointer, length: int) -> int:
        file, shared = self._file(handle)
        shared.position += file.write(source.view(length))
        return length

    @imported
    @sets_errno
    def fs_flush(self, handle: int) -> None:
        file = _opened(self._files, handle)
        if not file.writable():
            raise FileError(f"{file.name!r} is not open for writing", Errno.EACCES)
        file.flush()

    @imported
    @sets_errno
    def fs_close(self, handle: int) -> None:
        file = _opened(self._files, handle)
        del self._files[handle]
        self._native.files[handle].is_open = False
        file.close()

    @native(fast.seek_file)
    @sets_errno
    def fs_seek(self, handle: int, offset: int, whence: int) -> int:
        file, shared = self._file(handle)
        origins = 0, shared.position, file.size
        if whence not in range(len(origins)):
            raise FileError(f"there is no origin {whence}", Errno.EINVAL)
        if not 0 <= origins[whence] + offset <= shared.furthest:
            raise FileError("that is outside the file", Errno.ESPIPE)
        shared.position = origins[whence] + offset
        return shared.position

    @native(fast.tell_file)
    @sets_errno
    def fs_tell(self, handle: int) -> int:
        return self._file(handle)[1].position

    @native(fast.is_at_end)
    @sets_errno
    def fs_eof(self, handle: int) -> bool:
        file, _ = self._file(handle)
        return file.tell() >= file.size

    @imported
    @sets_errno
    def fs_openDir(self, path: str) -> int:
        handle = _free_handle(self._directories)
        self._directories[handle] = Directory(b"".join(map(_encode, self.machine.files.entries(path))))
        return handle

    @imported
    @sets_errno
    def fs_readDir(self, handle: int) -> int:
        directory, program = _opened(self._directories, handle), self.program
        entry = directory.listing[directory.position * ENTRY_SIZE : (directory.position + 1) * ENTRY_SIZE]
        if not entry:
            return 0
        directory.block = directory.block or program.call("malloc", ENTRY_SIZE + ENTRY_ALIGNMENT - 1)
        if not directory.block:
            raise FileError("the program's malloc has no room for an entry", Errno.EIO)
        address = directory.block + -directory.block % ENTRY_ALIGNMENT
        Pointer(program.memory, address, "malloc's result").write(entry)
        directory.position += 1
        return address

    @imported
    @sets_errno
    def fs_rewindDir(self, handle: int) -> None:
        _opened(self._directories, handle).position = 0

    @imported
    @sets_errno
    def fs_closeDir(self, handle: int) -> None:
        block = _opened(self._directories, handle).block
        del self._directories[handle]
        if block:
            self.program.call("free", block)
