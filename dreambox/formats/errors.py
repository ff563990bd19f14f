"""What is wrong with an asset."""

from collections.abc import Iterator
from contextlib import contextmanager

from dreambox.errors import DreamboxError


class FormatError(DreamboxError):
    """A file is cut, oversized or inconsistent, or a picture does not fit a format."""


class UnknownImageError(FormatError):
    """No reader knows the file, which may be another kind of asset."""


@contextmanager
def naming(file: object) -> Iterator[None]:
    """Start the message of any FormatError with the file's name."""
    try:
        yield
    except FormatError as error:
        raise type(error)(f"{file}: {error}") from None
