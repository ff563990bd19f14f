"""What the sound device raises."""

from collections.abc import Iterator
from contextlib import contextmanager

from dreambox.errors import DreamboxError


class AudioError(DreamboxError):
    """A bad sample, SoundFont, MIDI file or call."""


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Make an AudioError of what a decoder finds wrong with a file."""
    from dreambox.formats.errors import FormatError

    try:
        yield
    except FormatError as error:
        raise AudioError(f"{what} cannot be read: {error}") from None
