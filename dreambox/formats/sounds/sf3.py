"""SF3: a SoundFont 2 in which each sample is an Ogg file."""

import numpy as np

from dreambox.formats.errors import FormatError, naming
from dreambox.formats.sounds.decoder import Decoder
from dreambox.plumbing.riff import Bytes, read_chunks, write_chunk

_PLACES = ("start", "end", "loop_start", "loop_end")
_HEADER = np.dtype(
    [("name", "V20"), *((place, "<u4") for place in _PLACES), ("tuning", "V8"), ("kind", "<u2")]
)
_COMPRESSED = 0x10


def expand_soundfont(data: bytes, limit: int) -> bytes:
    """The same font as a SoundFont 2, whose samples may take `limit` bytes."""
    chunks = read_chunks(data)
    table, stored = chunks.get(b"shdr"), chunks.get(b"smpl", b"")
    if table is None or len(table) % _HEADER.itemsize:
        raise FormatError("its table of samples is missing or cut short")
    headers = np.frombuffer(table, _HEADER).copy()
    sound = bytearray()
    for number, header in enumerate(headers[:-1]):  # the last only ends the table
        start, end, loop_start, loop_end = (int(header[place]) for place in _PLACES)
        at = len(sound) // 2
        if header["kind"] & _COMPRESSED:  # its ends count bytes, and its loop counts from its own start
            with naming(f"sample {number}"):
                sound += Decoder(bytes(stored[start:end])).read_mono(limit // 2 - at).tobytes()
        else:
            sound += stored[2 * start : 2 * end]
            loop_start, loop_end = loop_start - start, loop_end - start
        if len(sound) > limit:
            raise FormatError(f"its samples expand to more than the limit of {limit >> 20} MiB")
        for place, value in zip(_PLACES, (at, len(sound) // 2, at + loop_start, at + loop_end), strict=True):
            header[place] = value % (1 << 32)
    headers["kind"] &= 0xFFFF ^ _COMPRESSED
    changed: dict[bytes, Bytes] = {b"ifil": b"\2\0\1\0", b"shdr": headers.tobytes(), b"smpl": sound}
    return write_chunk(
        b"RIFF", b"sfbk", *(write_chunk(name, body) for name, body in (chunks | changed).items())
    )
