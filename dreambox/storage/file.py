"""An open file, whatever device it is on."""

import io
import os
from typing import IO, Any

from dreambox.storage.errors import Errno, FileError, host_errors

MAX_READ = 256 << 20


class File(io.BufferedIOBase):
    """A binary file of a fixed size. This base class reads `size` bytes of a stream, from `start`."""

    def __init__(self, name: str, stream: IO[bytes], size: int, start: int = 0) -> None:
        self.name = name
        self.size = size
        self._stream = stream
        self._start = start
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def read(self, size: int | None = -1, /) -> bytes:
        data = self.read_at(self._position, self.size if size is None or size < 0 else size)
        self._position += len(data)
        return data

    read1 = read

    def peek(self, size: int = 0, /) -> bytes:
        """Lets `readline` take more than a byte at a time."""
        return self.read_at(self._position, 256)

    def read_at(self, offset: int, size: int) -> bytes:
        """Up to `size` bytes from `offset`. The position stays where it is."""
        self._require(self.readable(), "reading")
        size = max(0, min(size, self.size - offset))
        if size > MAX_READ:
            raise FileError(
                f"{self.name!r} is too large to read at once: the limit is {MAX_READ >> 20} MiB", Errno.EFBIG
            )
        with host_errors(f"cannot read {self.name!r}"):
            self._stream.seek(self._start + offset)
            data = self._stream.read(size)
        if len(data) < size:
            raise FileError(f"{self.name!r} was cut short while it was open")
        return data

    def write(self, data: Any, /) -> int:
        raise FileError(f"{self.name!r} is not open for writing", Errno.EACCES)

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        origins = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self.size}
        if whence not in origins:
            raise FileError(f"cannot seek from origin {whence}: it must be 0, 1 or 2", Errno.EINVAL)
        position = origins[whence] + offset
        if not 0 <= position <= self.size:
            raise FileError(f"cannot seek to {position}: {self.name!r} has {self.size} bytes", Errno.ESPIPE)
        self._position = position
        return position

    def tell(self) -> int:
        return self._position

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._stream.close()

    def _require(self, allowed: bool, action: str) -> None:
        if self.closed:
            raise FileError(f"{self.name!r} is closed", Errno.EBADF)
        if not allowed:
            raise FileError(f"{self.name!r} is not open for {action}", Errno.EACCES)
