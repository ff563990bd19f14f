"""The packets of the Indie Quilt framebuffer protocol, in both directions.

>>> line = encode_frame(np.full((1, 2, 3), 255, np.uint8), pixel_format=1)
>>> decode_frame(line).tolist()
[[[255, 255, 255], [255, 255, 255]]]
"""

import struct
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dreambox.errors import DreamboxError
from dreambox.quilt.repack import SCALE_BITS, Move, Recipe, Words, repack

ENTRIES = (repack,)
GREETING = b"IQFRAMEBUFFER1"
MAX_PIXELS = 4096 * 4096
MAX_FRAME_LINE = (MAX_PIXELS * 4 + 1024) * 4 // 3

Bytes = bytes | bytearray | memoryview
Pixels = NDArray[np.uint8]
Field = tuple[int, int]  # its lowest bit, and how many bits it has

_FRAME_HEADER = struct.Struct("<HHBx")
_INPUT = struct.Struct("<HIhhbB")
_RELEASED = 1 << 31
_PALETTE_BYTES = 256 * 3
_NO_PALETTE = np.empty(0, np.int32)


class PacketError(DreamboxError, ValueError):
    """A line that is not a packet, or values that fit in none."""


class PixelFormat(NamedTuple):
    """`channels` run from the highest bits down in a 2-byte pixel, and from the first byte in any other.

    For a 1-byte pixel they describe the palette's colours.
    """

    size: int
    channels: str
    bits: tuple[int, ...] = (8, 8, 8, 8)
    big_endian: bool = False

    def fields(self) -> list[Field]:
        """Where red, green and blue are."""
        places = [self.channels.index(channel) for channel in "RGB"]
        return [(sum(self.bits[i + 1 :] if self.size == 2 else self.bits[:i]), self.bits[i]) for i in places]


PIXEL_FORMATS = {
    0: PixelFormat(1, "RGB"),
    1: PixelFormat(2, "RGB", (5, 6, 5)),
    2: PixelFormat(3, "RGB"),
    3: PixelFormat(4, "RGBX"),
    4: PixelFormat(1, "BGR"),
    5: PixelFormat(2, "BGR", (5, 6, 5)),
    6: PixelFormat(3, "BGR"),
    7: PixelFormat(4, "BGRX"),
    8: PixelFormat(2, "XRGB", (1, 5, 5, 5)),
    9: PixelFormat(2, "RGBX", (5, 5, 5, 1)),
    10: PixelFormat(2, "XBGR", (1, 5, 5, 5)),
    11: PixelFormat(2, "BGRX", (5, 5, 5, 1)),
    12: PixelFormat(4, "XRGB"),
    13: PixelFormat(4, "XBGR"),
    14: PixelFormat(2, "RGB", (5, 6, 5), big_endian=True),
    15: PixelFormat(2, "BGR", (5, 6, 5), big_endian=True),
}
_RGB = PIXEL_FORMATS[2]


class InputPacket(NamedTuple):
    """A key that went down or up, if any, and the mouse. `key` is a Windows `VK_*` code."""

    key: int = 0
    character: int = 0
    released: bool = False
    x: int = 0
    y: int = 0
    scroll: int = 0
    buttons: int = 0


def _moves(source: Sequence[Field], target: Sequence[Field]) -> tuple[Move, ...]:
    # A field that grows repeats its top bits, so that white stays white.
    return tuple(
        Move(shift, (1 << bits) - 1, ((1 << bits) + 1) << (SCALE_BITS + new_bits - 2 * bits), new_shift)
        for (shift, bits), (new_shift, new_bits) in zip(source, target, strict=True)
    )


_TRIPLES, _TRIPLE_FIELDS = Words(3), [(6 * i, 6) for i in range(4)]
_CHARACTERS, _CHARACTER_FIELDS = Words(4, bias=0x21212121), [(8 * i, 6) for i in range(4)]
_SPELL = Recipe(_TRIPLES, _CHARACTERS, _moves(_TRIPLE_FIELDS, _CHARACTER_FIELDS))
_READ = Recipe(_CHARACTERS, _TRIPLES, _moves(_CHARACTER_FIELDS, _TRIPLE_FIELDS), forbidden=~0x3F3F3F3F)


def encode(*parts: Bytes | Pixels) -> bytearray:
    """A packet's line, with its LF. Each part is padded to a multiple of three bytes."""
    lengths = [-(-np.frombuffer(part, np.uint8).size // 3) * 4 for part in parts]
    line = bytearray(sum(lengths) + 1)
    rest = memoryview(line)
    for part, length in zip(parts, lengths, strict=True):
        repack(_SPELL, _NO_PALETTE, part, rest[:length])
        rest = rest[length:]
    rest[0] = ord("\n")
    return line


def decode(line: Bytes) -> Pixels:
    """The bytes of a line, padding included. It may have its line ending."""
    text = memoryview(line)
    ending = bytes(text[-2:])
    text = text[: len(text) - len(ending) + len(ending.rstrip(b"\r\n"))]
    packet = np.empty(len(text) // 4 * 3, np.uint8)
    if len(text) % 4 or repack(_READ, _NO_PALETTE, text, packet):
        shown = repr(bytes(text[:40]))[1:] + ("..." if len(text) > 40 else "")
        raise PacketError(f"the line {shown} is not a packet, which is groups of four characters from ! to `")
    return packet


def encode_frame(pixels: Pixels, pixel_format: int = 2, palette: Pixels | None = None) -> bytearray:
    """The line for a (height, width, 3) RGB picture.

    Formats 0 and 4 take (height, width) indices instead, and a `palette` of up to 256 RGB colours.
    """
    layout, pixels = _pixel_format(pixel_format), np.ascontiguousarray(pixels)
    indexed = layout.size == 1
    if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] != (() if indexed else (3,)):
        wanted = "(height, width)" if indexed else "(height, width, 3)"
        raise PacketError(f"format {pixel_format} takes {wanted} uint8, not {pixels.shape} {pixels.dtype}")
    height, width = pixels.shape[:2]
    _check_size(width, height)
    header = _FRAME_HEADER.pack(width, height, pixel_format)
    if not indexed:
        return encode(header, _converted(pixels, _RGB, layout))
    if palette is None or np.shape(palette)[1:] != (3,) or len(palette) > 256:
        raise PacketError(f"format {pixel_format} needs a palette of up to 256 RGB colours")
    colours = np.zeros((256, 3), np.uint8)
    colours[: len(palette)] = palette
    return encode(header, _converted(colours, _RGB, layout._replace(size=3)), pixels)


def decode_frame(line: Bytes) -> Pixels:
    """The (height, width, 3) RGB picture in a line of any pixel format."""
    packet = decode(line)
    if len(packet) < _FRAME_HEADER.size:
        raise PacketError(f"a packet of {len(packet)} bytes is too short for a frame")
    width, height, pixel_format = _FRAME_HEADER.unpack_from(packet.data)
    layout = _pixel_format(pixel_format)
    _check_size(width, height)
    start = _FRAME_HEADER.size + (_PALETTE_BYTES if layout.size == 1 else 0)
    end = start + width * height * layout.size
    if not 0 <= len(packet) - end < 3:
        raise PacketError(
            f"a {width}x{height} frame in format {pixel_format} has {end} bytes, not {len(packet)}"
        )
    palette: NDArray[Any] = _NO_PALETTE
    if layout.size == 1:
        palette = np.pad(packet[_FRAME_HEADER.size : start].reshape(256, 3), ((0, 0), (0, 1)))
    return _converted(packet[start:end], layout, _RGB, palette).reshape(height, width, 3)


def encode_input(packet: InputPacket) -> bytearray:
    key, character, released, *mouse = packet
    try:
        return encode(_INPUT.pack(key, character | released * _RELEASED, *mouse))
    except struct.error as error:
        raise PacketError(f"{packet} does not fit a packet: {error}") from None


def decode_input(line: Bytes) -> InputPacket:
    packet = decode(line)
    if len(packet) != _INPUT.size:
        raise PacketError(f"an input packet has {_INPUT.size} bytes, not {len(packet)}")
    key, character, *mouse = _INPUT.unpack(packet.data)
    return InputPacket(key, character & ~_RELEASED, character >= _RELEASED, *mouse)


def _pixel_format(number: int) -> PixelFormat:
    if number not in PIXEL_FORMATS:
        raise PacketError(f"there is no pixel format {number}; they run from 0 to 15")
    return PIXEL_FORMATS[number]


def _check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS or max(width, height) > 0xFFFF:
        raise PacketError(
            f"a frame has 1 to {MAX_PIXELS:,} pixels, up to 65,535 a side, not {width}x{height}"
        )


@cache
def _conversion(source: PixelFormat, target: PixelFormat) -> Recipe:
    words = (Words(layout.size, layout.big_endian) for layout in (source, target))
    return Recipe(*words, _moves(source.fields(), target.fields()))


def _converted(
    pixels: Pixels, source: PixelFormat, target: PixelFormat, palette: NDArray[Any] = _NO_PALETTE
) -> Pixels:
    if source == target:
        return pixels
    result = np.empty(pixels.size // source.size * target.size, np.uint8)
    repack(_conversion(source, target), palette, pixels, result)
    return result
