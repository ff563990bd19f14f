"""WAV files. The `wave` module reads no floats, nor before Python 3.12 the header of most 24-bit files."""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.audio.errors import AudioError
from dreambox.audio.riff import Bytes, read_chunks
from dreambox.audio.samples import CAPACITY, as_integers

INTEGERS, FLOATS, EXTENSIBLE = 1, 3, 0xFFFE
SAMPLE_BITS = {INTEGERS: (8, 16, 24, 32), FLOATS: (32, 64)}


def read_wav(data: Bytes) -> tuple[NDArray[Any], int]:
    """The sound, in mono and of 8 or 16 bits, and its rate."""
    chunks = read_chunks(data, b"WAVE", "WAV file")
    header = chunks.get(b"fmt ", b"")
    if len(header) < 16 or b"data" not in chunks:
        raise AudioError("the WAV file is damaged: it lacks its format or its data")
    encoding, channels, rate, bits = struct.unpack_from("<HHI6xH", header)
    if encoding == EXTENSIBLE:
        encoding = int.from_bytes(header[24:26], "little")
    if bits not in SAMPLE_BITS.get(encoding, ()) or not channels:
        raise AudioError(f"the WAV file is not PCM: it has {channels} x {bits} bits in encoding {encoding}")

    width = bits // 8
    length = min(len(chunks[b"data"]) // (channels * width), CAPACITY + 1)  # any more is refused anyway
    octets = np.frombuffer(chunks[b"data"], np.uint8, length * channels * width).reshape(-1, width)
    if encoding == FLOATS:
        values = as_integers(octets.view(f"<f{width}")[:, 0])
    else:
        values = (octets ^ 0x80).view(np.int8) if width == 1 else octets[:, -2:].view("<i2")
    return (values.reshape(-1, channels).sum(axis=1) // channels).astype(values.dtype), rate
