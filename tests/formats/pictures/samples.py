"""Image files written out byte by byte, so that no test trusts our own writers."""

import struct

import numpy as np

from dreambox.formats import Picture

RED, GREEN, BLUE, CLEAR = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]
KEEP, ERASE, UNDO = 1, 2, 3


def words(*numbers):
    return struct.pack(f"<{len(numbers)}H", *numbers)


def noise(width, height, frames=1):
    return Picture.from_rgba(np.random.default_rng(0).integers(0, 256, (frames, height, width, 4), np.uint8))


def patched(data, at, new):
    return data[:at] + new + data[at + len(new) :]


def vbm(pixels, version=1, width=2, height=1, format=0, fps=15, frames=1, mips=0):
    return b".vbm" + struct.pack("<7i", version, width, height, format, fps, frames, mips) + pixels


def gidf(flags, width, base, diffs, palette=b""):
    data = b"GIDF" + struct.pack("<BBHHH", flags, len(diffs), width, 1, 0)
    data += b"IMG " + struct.pack("<HHI", width, 1, len(base)) + base
    data += palette and b"PAL " + struct.pack("<I", len(palette)) + palette
    for diff in diffs:
        data += b"DIFF" + struct.pack("<I", len(diff)) + b"".join(struct.pack("<HBB", *r) for r in diff)
    return data


BUNDLE_16 = gidf(0x0C, 2, words(0x801F, 0), [[(0xFC00, 1, 0)], [], [(0, 1, 0)]])
BUNDLE_8 = gidf(0x03, 4, b"\1\2\0\0", [[(2, 0, 0)], [(1, 0, 0)]], words(0, 0x001F, 0x03E0, 0))


def ktx_file(kind, channels, internal, width, height, levels, order="<", faces=1):
    header = (0x04030201, kind, 1, channels, internal, channels, width, height, 0, 0, faces, len(levels), 8)
    data = b"\xabKTX 11\xbb\r\n\x1a\n" + struct.pack(f"{order}13I", *header) + b"metadata"
    return data + b"".join(struct.pack(f"{order}I", len(x)) + x + bytes(-len(x) % 4) for x in levels)


def dx10_dds(number, pixel):
    header = struct.pack("<7I44x2I4s20x2I12x", 124, 0x1007, 1, 1, 4, 0, 1, 32, 4, b"DX10", 0x1000, 0)
    return b"DDS " + header + struct.pack("<5I", number, 3, 0, 1, 0) + pixel


def gif_frame(index, left=0, afterwards=KEEP, ticks=10, clear=False):
    """One pixel: 0 is red, and 1 is blue or clear."""
    control = struct.pack("<4BHBB", 0x21, 0xF9, 4, afterwards << 2 | clear, ticks, 1, 0)
    return control + b"," + struct.pack("<4H3BHB", left, 0, 1, 1, 0, 2, 2, 4 | index << 3 | 5 << 6, 0)


def gif(*frames):
    return (
        b"GIF89a"
        + struct.pack("<HH3B", 2, 1, 0x80, 0, 0)
        + bytes(RED[:3] + BLUE[:3])
        + b"".join(frames)
        + b";"
    )


def bmp(bits, pixels, masks=(), size=40, method=3, height=2):
    info = struct.pack(f"<IiiHHI20x{len(masks)}I", size, 1, height, 1, bits, method if masks else 0, *masks)
    info = info.ljust(size, b"\0")
    return b"BM" + struct.pack("<III", 0, 0, 14 + len(info)) + info + struct.pack("<2I", *pixels)
