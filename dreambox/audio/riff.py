"""The container of WAV files and SoundFonts."""

import struct

from dreambox.audio.errors import AudioError

Bytes = bytes | bytearray | memoryview

MAX_CHUNKS = 256  # in one list; later ones are not looked at


def read_chunks(data: Bytes, form: bytes, what: str) -> dict[bytes, memoryview]:
    """The chunks of a file by name, with those in its lists. `what` names the kind of file for errors."""
    if data[:4] != b"RIFF" or data[8:12] != form:
        raise AudioError(f"not a {what}: it does not start as a RIFF file of type {form.decode()}")
    whole = memoryview(bytes(data))
    chunks: dict[bytes, memoryview] = {}
    for name, body in _split(whole[12 : 8 + int.from_bytes(whole[4:8], "little")], what):
        chunks.update(_split(body[4:], what) if name == b"LIST" else [(name, body)])
    return chunks


def _split(data: memoryview, what: str) -> list[tuple[bytes, memoryview]]:
    chunks: list[tuple[bytes, memoryview]] = []
    while len(data) >= 8 and len(chunks) < MAX_CHUNKS:
        name, size = struct.unpack_from("<4sI", data)
        if 8 + size > len(data):
            raise AudioError(f"the {what} is cut short")
        chunks.append((name, data[8 : 8 + size]))
        data = data[8 + size + size % 2 :]
    return chunks
