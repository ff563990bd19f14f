"""Files that are either whole or not there.

A file is written as a hidden draft beside its place, and renamed. A kill leaves the draft, so each write
first removes the folder's drafts that no living process holds. On POSIX a writer holds its draft by a lock,
and on Windows by having it open.
"""

import os
import re
import secrets
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_DRAFT_NAME = re.compile(r"\.[0-9a-f]{12}\.part")


@contextmanager
def replacing(path: Path, *, fixed_size: bool = False) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` only once the block has ended without an error.

    It has the old file's mode, so a private file stays private. Windows replaces no file that is open. There,
    one of `fixed_size` is then overwritten in a single write, and any other is moved aside if it can be.
    """
    path = path.resolve()  # a link keeps pointing at the file
    _remove_dead_drafts(path.parent)
    draft = _draft_beside(path)
    try:
        with _create_held(draft) as file:
            with suppress(OSError):  # it is new, or its file system has no modes
                draft.chmod(stat.S_IMODE(path.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
            _put_in_place(file, draft, path, fixed_size)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def _draft_beside(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(6)}.part")


def _remove_dead_drafts(folder: Path) -> None:
    with suppress(OSError):
        for name in filter(_DRAFT_NAME.fullmatch, os.listdir(folder)):  # noqa: PTH208 (a Path each is slow)
            with suppress(OSError):
                _remove_unless_held(folder / name)


if sys.platform == "win32":
    import _winapi
    import msvcrt

    _SHARE_ALL = 0x7  # reading, writing and deleting
    _PATIENCE_SECONDS = 2  # with a reader, such as a virus scanner, that allows nothing

    def open_shared(path: Path, buffering: int = -1) -> BinaryIO:
        """Open for reading, without stopping anyone from replacing the file."""
        handle = _winapi.CreateFile(
            str(path), _winapi.GENERIC_READ, _SHARE_ALL, 0, _winapi.OPEN_EXISTING, 0, 0
        )
        return os.fdopen(msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT), "rb", buffering)

    def _create_held(draft: Path) -> BinaryIO:
        return draft.open("xb")

    def _remove_unless_held(draft: Path) -> None:
        # A draft is closed for a moment before it is renamed.
        if time.time() - draft.stat().st_mtime > 2 * _PATIENCE_SECONDS:
            draft.unlink()

    def _put_in_place(file: BinaryIO, draft: Path, path: Path, fixed_size: bool) -> None:
        os.utime(draft)
        file.close()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            with suppress(PermissionError):
                draft.replace(path)
                return
            try:
                return _overwrite(draft, path) if fixed_size else _move_aside(draft, path)
            except PermissionError, FileNotFoundError:  # the second, if it is the draft that is being read
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.02)

    def _overwrite(draft: Path, path: Path) -> None:
        with path.open("r+b", buffering=0) as file:
            file.write(draft.read_bytes())
            os.fsync(file.fileno())

    def _move_aside(draft: Path, path: Path) -> None:
        aside = path.rename(_draft_beside(path))
        try:
            draft.replace(path)
        except OSError:
            aside.rename(path)
            raise
        with suppress(OSError):  # a later write removes it
            aside.unlink()

else:
    import fcntl

    def open_shared(path: Path, buffering: int = -1) -> BinaryIO:
        """Open for reading, without stopping anyone from replacing the file."""
        return path.open("rb", buffering)

    def _create_held(draft: Path) -> BinaryIO:
        while True:
            file = draft.open("xb")
            with suppress(OSError):  # where there are no locks, no draft is ever taken for dead
                fcntl.flock(file, fcntl.LOCK_EX)
            if draft.exists():
                return file
            file.close()  # another writer removed it before we had the lock

    def _remove_unless_held(draft: Path) -> None:
        if draft.is_file():
            with draft.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                draft.unlink()

    def _put_in_place(file: BinaryIO, draft: Path, path: Path, fixed_size: bool) -> None:
        draft.replace(path)
