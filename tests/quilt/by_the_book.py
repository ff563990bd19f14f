"""The protocol's encoding, the slow and obvious way, to check ours against."""

import struct

GREETING = b"IQFRAMEBUFFER1\n\n"


def spell(packet):
    packet += bytes(-len(packet) % 3)
    numbers = (int.from_bytes(packet[i : i + 3], "little") for i in range(0, len(packet), 3))
    return bytes(33 + (number >> shift & 63) for number in numbers for shift in (0, 6, 12, 18))


def read(text):
    groups = (text[i : i + 4] for i in range(0, len(text), 4))
    return b"".join(
        sum(c - 33 << 6 * i for i, c in enumerate(group)).to_bytes(3, "little") for group in groups
    )


def frame(width, height, pixel_format, body):
    return spell(struct.pack("<HHBB", width, height, pixel_format, 0) + body)


def event(key=0, released=False, character=0, x=0, y=0, scroll=0, buttons=0):
    return spell(struct.pack("<HIhhbB", key, character | released << 31, x, y, scroll, buttons))
