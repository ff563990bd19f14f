"""Why a file call failed, in words for people and as a code for WebAssembly programs."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

from dreambox.errors import DreamboxError


class Errno(IntEnum):
    """The console's codes, which are not the host's."""

    EACCES = 2
    EBADF = 8
    EEXIST = 20
    EFBIG = 22
    EINVAL = 28
    EIO = 29
    ENAMETOOLONG = 37
    ENFILE = 41
    ENODEV = 43
    ENOENT = 44
    ENOSPC = 51
    ENOTTY = 59
    EROFS = 69
    ESPIPE = 70


class FileError(DreamboxError, OSError):
    """Also an OSError, which is what libraries expect of a file object."""

    def __init__(self, message: str, code: Errno = Errno.EIO) -> None:
        super().__init__(message)
        self.code = code


class NotFound(FileError, FileNotFoundError):
    def __init__(self, message: str) -> None:
        super().__init__(message, Errno.ENOENT)


@contextmanager
def host_errors(context: str, code: Errno = Errno.EIO) -> Iterator[None]:
    """Give the host's failures a console code."""
    try:
        yield
    except FileError:
        raise
    except OSError as error:
        raise FileError(f"{context}: {error.strerror or error}", code) from error
