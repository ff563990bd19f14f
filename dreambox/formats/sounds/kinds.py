"""Telling sound files apart by their contents, so that one we cannot play is refused by name."""

import re

from dreambox.formats.errors import FormatError

WAV, VORBIS = "WAV", "Ogg Vorbis"
_OGG_PAGE = rb"OggS.{22}\x01."  # the first holds one packet, which names the codec
_PLAYED = {
    WAV: rb"(RIFF|RIFX|RF64)....WAVE|riff.{20}wave",
    "AIFF": rb"FORM....AIF[FC]",
    "FLAC": rb"fLaC|" + _OGG_PAGE + rb"\x7fFLAC",
    VORBIS: _OGG_PAGE + rb"\x01vorbis",
    "MP3": rb"\0{0,4096}\xff[\xe2-\xe7\xf2-\xf7\xfa-\xfd]",
}
_NOT_PLAYED = {
    "Ogg Opus": _OGG_PAGE + rb"OpusHead",
    "Ogg with neither Vorbis nor FLAC in it": rb"OggS",
    "AAC": rb"....ftyp(M4A|M4B|mp4|isom|dash)|\xff[\xf0\xf1\xf8\xf9]",
    "Windows Media": rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",
    "a tracker module": rb"Extended Module: |IMPM|.{44}SCRM|.{1080}M\.K\.",
}


def sound_kind(data: bytes) -> str | None:
    """The name of a sound's format, even one that cannot be played."""
    start = 0
    if data.startswith(b"ID3"):  # a tag, whose size is in four bytes of seven bits
        start = 10 + sum(byte << 7 * (3 - n) for n, byte in enumerate(data[6:10]))
    kinds = (_PLAYED | _NOT_PLAYED).items()
    found = next((kind for kind, pattern in kinds if re.compile(pattern, re.DOTALL).match(data, start)), None)
    return found or ("MP3" if start else None)


def playable_kind(data: bytes) -> str:
    kind = sound_kind(data)
    if kind not in _PLAYED:
        what = f"it is {kind}" if kind else "it is not a sound in any supported format"
        raise FormatError(f"{what}: {', '.join(_PLAYED)} can be played")
    return kind
