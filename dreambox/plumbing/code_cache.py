"""Compiled code, kept on disk from one run to the next.

A file starts with a checksum of the rest, since damaged machine code would otherwise be run. Each folder
has its own limits, so a day of rebuilding a cart does not push the kernels out. Nothing here raises: a full
or read-only disk only means compiling again.
"""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from dreambox.plumbing.atomic import replacing

CHECKSUM_SIZE = hashlib.sha256().digest_size
MAX_FILES = 256
MAX_BYTES = 256 << 20
# Names end in a hash. Nothing else is removed, in case the folder is also the user's.
OUR_NAMES = re.compile(r"([\w.]+-)?([0-9a-f]{16})+")


def read(path: Path) -> bytes | None:
    """What `write` kept, or None if that is gone or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, code = stored[:CHECKSUM_SIZE], stored[CHECKSUM_SIZE:]
    if hashlib.sha256(code).digest() != checksum:
        return None
    with suppress(OSError):
        os.utime(path)  # the time of a file is that of its last use
    return code


def write(path: Path, code: bytes) -> None:
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        _make_room(path, CHECKSUM_SIZE + len(code))
        with replacing(path) as file:
            file.write(hashlib.sha256(code).digest() + code)


def _make_room(new: Path, size: int) -> None:
    """Remove the files beside it that have gone unused for longest."""
    others = []
    for path in new.parent.iterdir():
        if path != new and OUR_NAMES.fullmatch(path.name):
            with suppress(OSError):  # another process removed it first
                status = path.stat()
                others.append((status.st_mtime_ns, status.st_size, path))
    for count, (_, other_size, path) in enumerate(sorted(others, reverse=True), start=2):
        size += other_size
        if count > MAX_FILES or size > MAX_BYTES:
            with suppress(OSError):
                path.unlink()
