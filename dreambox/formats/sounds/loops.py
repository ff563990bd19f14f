"""The loop that a sound file marks: in a WAV's sampler chunk, or in tags, as RPG Maker reads them."""

import io
import re
import struct
from typing import NamedTuple

from dreambox.formats.sounds.kinds import WAV, sound_kind
from dreambox.plumbing.riff import read_chunks

_SAMPLER = struct.Struct("<28xI4x8xII")  # how many loops there are, then the first one's first and last frame
_BLOCKS = struct.Struct("<H10xH4xH")  # the encoding, then the bytes and the frames in a block
_ADPCM = (2, 0x11)
_MAX_FRAME = (1 << 31) - 1


class Loop(NamedTuple):
    """In frames. The frame at `end` is not played, and an end of 0 is the sound's end."""

    start: int = 0
    end: int = 0


def read_loop(data: bytes, rate: int) -> Loop:
    """All of the sound, unless it marks a loop that makes sense."""
    start, end = _from_sampler(data) if sound_kind(data) == WAV else _from_tags(data, rate)
    return Loop(start, min(end, _MAX_FRAME)) if start < min(end or _MAX_FRAME, _MAX_FRAME) else Loop()


def _from_sampler(data: bytes) -> Loop:
    chunks = read_chunks(data)
    chunk = chunks.get(b"smpl", b"")
    count, first, last = _SAMPLER.unpack_from(chunk) if len(chunk) >= _SAMPLER.size else (0, 0, 0)
    return Loop(first, last + 1) if count and last > first else Loop(0, _unpadded_length(chunks))


def _unpadded_length(chunks: dict[bytes, memoryview]) -> int:
    """ADPCM fills its last block with silence, which would be a gap in a loop. For anything else, 0."""
    header, length = chunks.get(b"fmt ", b""), int.from_bytes(chunks.get(b"fact", b"")[:4], "little")
    encoding, block_size, block_frames = (
        _BLOCKS.unpack_from(header) if len(header) >= _BLOCKS.size else (0, 0, 0)
    )
    if encoding not in _ADPCM or not block_size:
        return 0
    padded = len(chunks.get(b"data", b"")) // block_size * block_frames
    return length if padded - block_frames < length < padded else 0


def _from_tags(data: bytes, rate: int) -> Loop:
    from tinytag import TinyTag, TinyTagException

    try:
        tags = TinyTag.get(file_obj=io.BytesIO(data), duration=False).other
    except TinyTagException:  # the sound may still be good
        return Loop()
    marks = {re.sub("[-_ ]", "", name): _frames(values[0], rate) for name, values in tags.items() if values}
    start, length = marks.get("loopstart", 0), marks.get("looplength", 0)
    return Loop(start, start + length if length else marks.get("loopend", 0))


def _frames(text: str, rate: int) -> int:
    """A count of frames, or a time such as 12.5 or 1:02.5. Anything else is 0."""
    text = text.strip()  # of more kinds of space than `int` and `float` allow
    if re.fullmatch(r"[0-9]{1,12}", text):
        return int(text)
    if not re.fullmatch(r"([0-9]{1,6}:){0,2}[0-9]{1,6}(\.[0-9]*)?", text):
        return 0
    return round(rate * sum(float(part) * 60**n for n, part in enumerate(reversed(text.split(":")))))
