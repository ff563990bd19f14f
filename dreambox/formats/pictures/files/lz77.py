"""The LZ77 of the Game Boy Advance and the DS: groups of a flag byte and eight literals or matches."""

from dreambox.formats.errors import FormatError

_MARK = 0x10
_SHORTEST, _LONGEST, _WINDOW = 3, 18, 4096
_NEAREST = 2  # the DS unpacks into video memory two bytes at a time, so distance 1 would misread


def _header(size: int) -> bytes:
    return (size << 8 | _MARK).to_bytes(4, "little")


def decompress(stream: bytes, size: int) -> bytes:
    if not stream.startswith(_header(size)):
        raise FormatError(f"its compressed data does not start as LZ77 of {size:,} bytes does")
    source = iter(stream[4:])
    data = bytearray()
    try:
        while len(data) < size:
            flags = next(source)
            for bit in range(7, -1, -1):
                if len(data) >= size:
                    break
                if not flags >> bit & 1:
                    data.append(next(source))
                    continue
                match = next(source) << 8 | next(source)
                length, distance = (match >> 12) + _SHORTEST, (match & 0xFFF) + 1
                if distance > len(data):
                    raise FormatError("its compressed data refers to bytes before its start")
                start = len(data) - distance
                data += (data[start : start + length] * -(-length // distance))[:length]
    except StopIteration:
        raise FormatError("its compressed data is cut short") from None
    return bytes(data[:size])


def compress(data: bytes) -> bytes:
    stream = bytearray(_header(len(data)))
    at = 0
    while at < len(data):
        flags = len(stream)
        stream.append(0)
        for bit in range(7, -1, -1):
            length, distance = _longest_match(data, at)
            if length >= _SHORTEST:
                stream[flags] |= 1 << bit
                stream += ((length - _SHORTEST) << 12 | distance - 1).to_bytes(2, "big")
                at += length
            else:
                stream += data[at : at + 1]
                at += 1
    return bytes(stream)


def _longest_match(data: bytes, at: int) -> tuple[int, int]:
    """Its length and distance. Each search asks for a byte more than the last one found, further back."""
    longest = min(_LONGEST, len(data) - at)
    length, start = _SHORTEST - 1, at - _NEAREST + 1
    while length < longest and start > 0:
        found = data.rfind(data[at : at + length + 1], max(0, at - _WINDOW), start + length)
        if found < 0:
            break
        start, length = found, length + 1
        while length < longest and data[start + length] == data[at + length]:
            length += 1
    return length, at - start
