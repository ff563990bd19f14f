"""Lines over unbuffered pipes. Each end blocks on a thread of its own, which works on every system."""

import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from io import RawIOBase

_CHUNK = 1 << 16
_WIDE_PIPE = 1 << 20  # less than a frame, so a slow reader gets none that is stale
_RETRY_SECONDS = 0.001  # for a pipe that the other side made non-blocking


def read_chunks(pipe: RawIOBase) -> Iterator[bytes]:
    while (chunk := pipe.read(_CHUNK)) != b"":
        if chunk is None:
            time.sleep(_RETRY_SECONDS)
        else:
            yield chunk


def split_lines(chunks: Iterator[bytes], limit: int, ending: bytes = b"\n") -> Iterator[bytes | None]:
    """Each whole line, less its one-byte ending. None stands for a line over the limit, which is skipped."""
    parts: list[bytes] = []
    length = 0
    for chunk in chunks:
        while chunk:
            part, ended, chunk = chunk.partition(ending)
            if length <= limit:
                parts.append(part)
                length += len(part)
                if length > limit:
                    parts.clear()
                    yield None
                elif ended:
                    yield b"".join(parts)
            if ended:
                parts, length = [], 0


def widen(pipe: RawIOBase) -> None:
    """At Linux's usual 64 KiB, each frame puts the writer to sleep and wakes it twenty times."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # it is no pipe, or the user's pipes have all the memory that they may
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _WIDE_PIPE)


def write_all(pipe: RawIOBase, data: bytes | bytearray) -> None:
    rest = memoryview(data)
    while rest:
        if (written := pipe.write(rest)) is None:
            time.sleep(_RETRY_SECONDS)
        else:
            rest = rest[written:]
