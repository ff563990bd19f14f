"""The Vorbis decoder ignores Ogg's checksums, and a damaged header can crash it. So they are checked here."""

import struct
import zlib

from dreambox.formats.cursor import Cursor
from dreambox.formats.errors import FormatError

_PAGE = struct.Struct("<22sIB")  # what comes before the checksum, the checksum, and how many segments follow
_HEADER_PACKETS = 3
_FULL_SEGMENT = 255  # any shorter one ends a packet
_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def check_vorbis_headers(data: bytes) -> None:
    file, packets = Cursor(data), 0
    while packets < _HEADER_PACKETS:
        start, checksum, count = file.unpack(_PAGE, "its Ogg Vorbis header")
        sizes = file.take(count, "its Ogg Vorbis header")
        body = file.take(sum(sizes), "its Ogg Vorbis header")
        if _checksum(_PAGE.pack(start, 0, count) + sizes + body) != checksum:
            raise FormatError("its Ogg Vorbis header is damaged: a checksum is wrong")
        packets += count - sizes.count(_FULL_SEGMENT)


def _checksum(page: bytes) -> int:
    """Ogg's is zlib's with the bits in the other order, and without its two inversions."""
    mirrored = zlib.crc32(page.translate(_MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
    return int.from_bytes(mirrored.to_bytes(4, "little").translate(_MIRRORED), "big")
