import doctest
import random

import numpy as np
import pytest
from quilt import by_the_book as book

from dreambox.quilt import packets
from dreambox.quilt.packets import InputPacket, PacketError
from dreambox.quilt.pipes import split_lines

# How each format stores a pixel whose channels' top bits are r, g and b.
TWO_BYTES = {
    1: lambda r, g, b: (r << 11 | g << 5 | b).to_bytes(2, "little"),
    5: lambda r, g, b: (b << 11 | g << 5 | r).to_bytes(2, "little"),
    14: lambda r, g, b: (r << 11 | g << 5 | b).to_bytes(2, "big"),
    15: lambda r, g, b: (b << 11 | g << 5 | r).to_bytes(2, "big"),
    8: lambda r, g, b: (r << 10 | g << 5 | b).to_bytes(2, "little"),
    9: lambda r, g, b: (r << 11 | g << 6 | b << 1).to_bytes(2, "little"),
    10: lambda r, g, b: (b << 10 | g << 5 | r).to_bytes(2, "little"),
    11: lambda r, g, b: (b << 11 | g << 6 | r << 1).to_bytes(2, "little"),
}
BYTE_ORDERS = {2: "RGB", 6: "BGR", 3: "RGBX", 7: "BGRX", 12: "XRGB", 13: "XBGR"}
SIZES = [(1, 1), (1, 16), (3, 11), (7, 10)]


def noise(*shape):
    return np.random.default_rng(1).integers(0, 256, shape, np.uint8)


def check_both_ways(number, body, shown, *given):
    height, width, _ = shown.shape
    line = book.frame(width, height, number, body)
    assert packets.encode_frame(given[0], number, *given[1:]) == line + b"\n"
    assert np.array_equal(packets.decode_frame(line + b"\r\n"), shown)


def test_every_length_is_spelled_as_the_protocol_says():
    for length in range(160):
        data = noise(length).tobytes()
        assert packets.encode(data) == book.spell(data) + b"\n"
        assert packets.decode(book.spell(data)).tobytes() == data + bytes(-length % 3)


@pytest.mark.parametrize("number", BYTE_ORDERS)
def test_formats_of_whole_bytes(number):
    for size in SIZES:
        picture = noise(*size, 3)
        order = ["RGBX".index(channel) for channel in BYTE_ORDERS[number]]
        check_both_ways(
            number, np.pad(picture, ((0, 0), (0, 0), (0, 1)))[..., order].tobytes(), picture, picture
        )


@pytest.mark.parametrize("number", TWO_BYTES)
def test_formats_of_two_bytes(number):
    bits = np.array([5, 6 if number in (1, 5, 14, 15) else 5, 5])
    for size in SIZES:
        picture = noise(*size, 3)
        top = picture >> (8 - bits)
        body = b"".join(TWO_BYTES[number](*pixel) for pixel in top.reshape(-1, 3).tolist())
        check_both_ways(number, body, top << (8 - bits) | top >> (2 * bits - 8), picture)


@pytest.mark.parametrize(("number", "step"), [(0, 1), (4, -1)])
def test_formats_with_a_palette(number, step):
    for size in SIZES:
        palette, indices = noise(256, 3), noise(*size)
        check_both_ways(
            number, palette[:, ::step].tobytes() + indices.tobytes(), palette[indices], indices, palette
        )


@pytest.mark.parametrize(("number", "pixel"), [(12, b"\xff\0\0\0"), (8, b"\0\x80"), (9, b"\1\0")])
def test_alpha_is_ignored(number, pixel):
    assert packets.decode_frame(book.frame(1, 1, number, pixel)).tolist() == [[[0, 0, 0]]]


def test_input_packets():
    packet = InputPacket(0x41, 0x1F600, True, -3, 400, -2, 5)
    line = book.event(0x41, True, 0x1F600, -3, 400, -2, 5)
    assert packets.encode_input(packet) == line + b"\n"
    assert packets.decode_input(line) == packet


def test_every_character_outside_the_alphabet_is_refused_at_every_place():
    for character in [*range(33), *range(97, 256)]:
        for place in (0, 1, 2, 3, 70, 130):
            line = bytearray(b"!`" * 66)
            line[place] = character
            with pytest.raises(PacketError, match="not a packet"):
                packets.decode(line)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"!!!", "groups of four"),
        (b"", "too short"),
        (book.frame(1, 1, 16, b"abc"), "no pixel format 16"),
        (book.frame(2, 2, 2, b"abc"), "has 18 bytes, not 9"),
        (book.frame(1, 1, 2, b"abcdef"), "has 9 bytes, not 12"),
        (book.frame(0, 5, 2, b""), "not 0x5"),
        (book.frame(60000, 60000, 2, b""), "not 60000x60000"),
    ],
)
def test_a_bad_frame_is_explained(line, message):
    with pytest.raises(PacketError, match=message):
        packets.decode_frame(line)


def test_pixels_that_do_not_suit_the_format_are_explained():
    with pytest.raises(PacketError, match=r"takes \(height, width, 3\) uint8"):
        packets.encode_frame(np.zeros((2, 2, 3)))
    with pytest.raises(PacketError, match="needs a palette"):
        packets.encode_frame(noise(2, 2), 0)


def test_a_mutated_frame_gives_a_picture_or_a_packet_error():
    chance, outcomes = random.Random(1), set()
    for _ in range(1000):
        line = bytearray(packets.encode_frame(noise(3, 5, 3), chance.choice([*TWO_BYTES, *BYTE_ORDERS])))
        line[chance.randrange(12) : chance.randrange(14)] = bytes(chance.choices(range(30, 99), k=4))
        try:
            outcomes.add(packets.decode_frame(line).ndim)
        except PacketError:
            outcomes.add("refused")
    assert outcomes == {3, "refused"}


def test_an_overlong_line_is_reported_at_once_and_then_skipped():
    chunks = [b"ab", b"c\nlong", b"er", b" still", b"\nde\n\ncut"]
    assert list(split_lines(iter(chunks), 4)) == [b"abc", None, b"de", b""]
    assert next(split_lines(iter(lambda: b"endless", None), 100)) is None


def test_the_example_in_the_docstring():
    assert doctest.testmod(packets) == (0, 2)
