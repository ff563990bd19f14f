"""Reading a file's parts in order, without ever running past its end."""

import struct
from typing import Any

from dreambox.formats.errors import FormatError


class Cursor:
    def __init__(self, data: bytes) -> None:
        self._rest = memoryview(data)

    @property
    def left(self) -> int:
        return len(self._rest)

    def take(self, size: int, what: str) -> bytes:
        if size > len(self._rest):
            raise FormatError(
                f"it is cut short: {what} needs {size:,} bytes, and {len(self._rest):,} are left"
            )
        taken, self._rest = self._rest[:size], self._rest[size:]
        return bytes(taken)

    def unpack(self, fields: struct.Struct, what: str) -> tuple[Any, ...]:
        return fields.unpack(self.take(fields.size, what))

    def expect(self, tag: bytes, what: str) -> None:
        if self.take(len(tag), what) != tag:
            raise FormatError(f"{what} does not start with {ascii(tag)[1:]}")
