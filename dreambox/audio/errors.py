"""What the sound device raises."""

from dreambox.errors import DreamboxError


class AudioError(DreamboxError):
    """A bad sample, SoundFont, MIDI file or call."""
