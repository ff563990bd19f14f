"""The system-exclusive messages that matter to a song, from General MIDI, Roland GS and Yamaha XG."""

import enum
import re


class Command(enum.IntEnum):
    RESET = 0  # to a Standard
    DRUMS_ON = 1  # for a channel
    DRUMS_OFF = 2
    MASTER_VOLUME = 3  # 0 to FULL_VOLUME


class Standard(enum.IntEnum):
    """GS, which includes General MIDI, is what a song gets unless it asks."""

    GS = 0
    GM2 = 1
    XG = 2


FULL_VOLUME = 127
# A dot is a device number, which we answer to whatever it is, or a value.
_RESETS = {
    rb"\x7e.\x09\x01": Standard.GS,
    rb"\x7e.\x09\x03": Standard.GM2,
    rb"\x41.\x42\x12[\x00\x40]\x00\x7f": Standard.GS,
    rb"\x43.\x4c\x00\x00[\x7e\x7f]\x00": Standard.XG,
}
_VOLUME = rb"(?:\x7f.\x04\x01.|\x41.\x42\x12\x40\x00\x04|\x43.\x4c\x00\x00\x04)([\x00-\x7f])"
_GS_PART_MODE = rb"\x41.\x42\x12\x40([\x10-\x1f])\x15(.)"
_XG_PART_MODE = rb"\x43.\x4c\x08([\x00-\x0f])\x07(.)"
_GS_CHANNELS = (9, *range(9), *range(10, 16))  # GS numbers the drum part first


def read_exclusive(message: bytes) -> tuple[Command, int] | None:
    """What a message asks, from its bytes after 0xF0."""
    for pattern, standard in _RESETS.items():
        if re.match(pattern, message, re.DOTALL):
            return Command.RESET, standard
    if found := re.match(_VOLUME, message, re.DOTALL):
        return Command.MASTER_VOLUME, ord(found[1])
    if found := re.match(_GS_PART_MODE, message, re.DOTALL):
        channel = _GS_CHANNELS[ord(found[1]) & 15]
    elif found := re.match(_XG_PART_MODE, message, re.DOTALL):
        channel = ord(found[1])
    else:
        return None
    return Command.DRUMS_ON if ord(found[2]) else Command.DRUMS_OFF, channel
