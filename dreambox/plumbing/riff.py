"""RIFF, the container of WAV files, SoundFonts and some MIDI files.

Writers get its sizes and padding wrong often enough that this reader refuses nothing: a chunk ends with the
file.
"""

import struct

Bytes = bytes | bytearray | memoryview

MAX_CHUNKS = 256  # in one list; later ones are not looked at


def is_riff(data: Bytes, form: bytes) -> bool:
    return data[:4] == b"RIFF" and data[8:12] == form


def missing_bytes(data: Bytes) -> int:
    """How much shorter the file is than its header says."""
    return max(8 + int.from_bytes(data[4:8], "little") - len(data), 0)


def read_chunks(data: bytes) -> dict[bytes, memoryview]:
    """The chunks of a file by name, with those in its lists. The first of a name counts."""
    chunks: dict[bytes, memoryview] = {}
    for name, body in _split(memoryview(data)[12:]):
        chunks = dict(_split(body[4:]) if name == b"LIST" else [(name, body)]) | chunks
    return chunks


def write_chunk(name: bytes, *parts: Bytes) -> bytes:
    size = sum(map(len, parts))
    return b"".join([name, struct.pack("<I", size), *parts, bytes(size % 2)])


def _split(data: memoryview) -> list[tuple[bytes, memoryview]]:
    chunks: list[tuple[bytes, memoryview]] = []
    while len(data) >= 8 and len(chunks) < MAX_CHUNKS:
        name, size = struct.unpack_from("<4sI", data)
        chunks.append((name, data[8 : 8 + size]))
        data = data[8 + size :]
        # A letter is the start of the next name: the padding was left out.
        if size % 2 and not bytes(data[:1]).isalpha():
            data = data[1:]
    return chunks
