"""A program's memory, as Python imports see it: every range is checked."""

import ctypes
import re
from dataclasses import dataclass

import wasmtime

from dreambox.errors import DreamboxError
from dreambox.plumbing.saved import checked

PAGE = 65536
MAX_PAGES = 256
PIECE = 16384  # a saved state holds memory in pieces of this size
_ZEROS = bytes(PIECE)
_TERMINATOR = re.compile(b"\0")


class Memory:
    """Empty until `attach`."""

    def __init__(self, store: wasmtime.Store) -> None:
        self._store = store
        self.exported: wasmtime.Memory | None = None
        self.base = 0
        self.contents = memoryview(b"")
        self._pieces: list[bytes] = []  # as last saved or loaded

    def attach(self, exported: wasmtime.Memory) -> None:
        self.exported = exported
        self.base = ctypes.cast(exported.data_ptr(self._store), ctypes.c_void_p).value or 0
        self.refresh()

    def refresh(self) -> None:
        """Catch up with growth."""
        if self.exported and (size := self.exported.data_len(self._store)) != len(self.contents):
            array = (ctypes.c_uint8 * size).from_address(self.base)
            vars(array)["store"] = self._store  # a view that outlives the program stays safe to read
            self.contents = memoryview(array).cast("B")

    def grow_to(self, size: int) -> bool:
        self.refresh()
        missing = -(-(size - len(self.contents)) // PAGE)
        if missing > 0:
            if not self.exported:
                return False
            try:
                self.exported.grow(self._store, missing)
            except wasmtime.WasmtimeError:
                return False
        return True

    def save_state(self) -> list[bytes | None]:
        """None is a piece of zeros. One that has not changed is the same object as last time."""
        self.refresh()
        contents, pieces = self.contents, self._pieces
        pieces += [_ZEROS] * (len(contents) // PIECE - len(pieces))
        for index, piece in enumerate(pieces):
            now = contents[index * PIECE : (index + 1) * PIECE]
            if not piece.startswith(now):  # which is memcmp, where == goes byte by byte
                pieces[index] = _ZEROS if _ZEROS.startswith(now) else bytes(now)
        return [None if piece is _ZEROS else piece for piece in pieces]

    def has_outgrown(self, saved: list[bytes | None]) -> bool:
        """Memory cannot shrink."""
        self.refresh()
        return len(self.contents) > len(saved) * PIECE

    def load_state(self, saved: list[bytes | None]) -> None:
        self.grow_to(len(saved) * PIECE)
        self.refresh()
        if len(self.contents) != len(saved) * PIECE:
            raise ValueError(f"the program cannot have {len(saved) * PIECE:,} bytes of memory")
        pieces = [_ZEROS if piece is None else checked(piece, bytes) for piece in saved]
        for index, piece in enumerate(pieces):
            now = self.contents[index * PIECE : (index + 1) * PIECE]
            if piece is not _ZEROS or not _ZEROS.startswith(now):  # untouched pages cost the host nothing
                now[:] = piece
        self._pieces = pieces


@dataclass(frozen=True, slots=True)
class Pointer:
    """An address that a program passed as the argument `name`. A null one is false."""

    memory: Memory
    address: int
    name: str

    def __bool__(self) -> bool:
        return self.address != 0

    def view(self, length: int, offset: int = 0) -> memoryview:
        """The program's own bytes, writable. Keep a copy, not the view."""
        start = self.address + offset
        if start + length > len(self.memory.contents):
            self.memory.refresh()
        if min(start, length) < 0 or start + length > len(self.memory.contents):
            raise DreamboxError(
                f"`{self.name}`, {length} bytes at {start:#x}, is outside the program's memory "
                f"of {len(self.memory.contents):#x} bytes"
            )
        return self.memory.contents[start : start + length]

    def read(self, length: int) -> bytes:
        return bytes(self.view(length))

    def write(self, data: bytes) -> None:
        self.view(len(data))[:] = data

    def text(self) -> str:
        """The C string here."""
        end = _TERMINATOR.search(self.memory.contents, self.address)
        if not end:
            self.memory.refresh()
            end = _TERMINATOR.search(self.memory.contents, self.address)
        if not end:
            raise DreamboxError(
                f"`{self.name}`, a string at {self.address:#x}, ends outside the program's memory"
            )
        return str(self.memory.contents[self.address : end.start()], "utf-8", "surrogateescape")
