"""What the decoder does not do for WAV files: name their encoding, and forgive their layout."""

import re

from dreambox.formats.errors import FormatError
from dreambox.plumbing.riff import is_riff, read_chunks, write_chunk

_EXTENSIBLE = 0xFFFE
INTEGERS, FLOATS = "PCM", "float"
_WAV_ENCODINGS = {
    1: INTEGERS,
    2: "Microsoft ADPCM",
    3: FLOATS,
    6: "A-law",
    7: "mu-law",
    0x11: "IMA ADPCM",
    0x55: "MP3",
}


def wav_encoding(data: bytes) -> tuple[str | None, int]:
    """How a WAV file stores its samples, and in how many bits, if it has the usual header."""
    header = read_chunks(data).get(b"fmt ", b"") if data.startswith((b"RIFF", b"RF64")) else b""
    if len(header) < 16:
        return None, 0
    number = int.from_bytes(header[:2], "little")
    if number == _EXTENSIBLE:
        number = int.from_bytes(header[24:26], "little")
    if number not in _WAV_ENCODINGS:
        raise FormatError(f"its WAV encoding, {number:#x}, is none of {', '.join(_WAV_ENCODINGS.values())}")
    return _WAV_ENCODINGS[number], int.from_bytes(header[14:16], "little")


def tidy_wav(data: bytes) -> bytes:
    """The format and then the samples, with true sizes and padding."""
    chunks = read_chunks(data) if is_riff(data, b"WAVE") else {}
    if not {b"fmt ", b"data"} <= chunks.keys():
        return data
    if not chunks[b"data"]:  # a recorder that was interrupted never went back to fill in the size
        rest = data.partition(b"data" + bytes(4))[2]
        is_chunk = re.match(rb"[\w ]{4}", rest) and 8 + int.from_bytes(rest[4:8], "little") <= len(rest)
        chunks[b"data"] = memoryview(b"" if is_chunk else rest)
    kept = (write_chunk(name, chunks[name]) for name in (b"fmt ", b"fact", b"data") if name in chunks)
    return write_chunk(b"RIFF", b"WAVE", *kept)
