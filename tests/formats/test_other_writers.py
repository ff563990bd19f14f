"""Images and fonts as other programs write them."""

import io
import struct

import numpy as np
import pytest
from PIL import Image

from dreambox.formats import FormatError, read_picture
from dreambox.formats.fonts import Typeface, font_facts

RED, BLUE, CLEAR = [255, 0, 0, 255], [0, 0, 255, 255], 0
KEEP, ERASE, UNDO = 1, 2, 3
BDF = (
    b"STARTFONT 2.1\nFONT p\nSIZE 8 75 75\nFONTBOUNDINGBOX 8 8 0 0\nSTARTPROPERTIES 3\nPIXEL_SIZE 8\n"
    b"FONT_ASCENT 8\nFONT_DESCENT 0\nENDPROPERTIES\nCHARS 1\nSTARTCHAR A\nENCODING 65\nSWIDTH 1000 0\n"
    b"DWIDTH 8 0\nBBX 8 1 0 0\nBITMAP\nFF\nENDCHAR\nENDFONT\n"
)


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


@pytest.mark.parametrize(
    ("frames", "last"),
    [
        ([gif_frame(0)], [RED, CLEAR]),
        ([gif_frame(0, afterwards=ERASE), gif_frame(1, clear=True)], [CLEAR, CLEAR]),
        ([gif_frame(0, afterwards=ERASE), gif_frame(1, left=1)], [CLEAR, BLUE]),
        ([gif_frame(0), gif_frame(1, clear=True)], [RED, CLEAR]),
        ([gif_frame(0), gif_frame(1, afterwards=UNDO), gif_frame(1, left=1)], [RED, BLUE]),
        ([gif_frame(0, afterwards=UNDO), gif_frame(1, left=1)], [CLEAR, BLUE]),
        ([gif_frame(0, afterwards=ERASE), gif_frame(0, afterwards=0), gif_frame(1, left=1)], [RED, BLUE]),
        ([gif_frame(0), gif_frame(1, left=5)], [RED, CLEAR]),
    ],
    ids=[
        "uncovered",
        "clear later",
        "erased",
        "see-through",
        "undone",
        "first undone",
        "unspecified",
        "outside",
    ],
)
def test_gif_frames_join_as_in_a_browser(frames, last):
    assert [pixel if pixel[3] else CLEAR for pixel in read_picture(gif(*frames)).rgba(-1)[0].tolist()] == last


def test_a_frame_with_no_delay_does_not_cost_the_others_theirs():
    frames = (gif_frame(0, ticks=ticks) for ticks in (100, 0, 1, 50))
    assert read_picture(gif(*frames)).durations == (1, 0.1, 0.1, 0.5)

    first, *rest = (Image.new("L", (1, 1), shade) for shade in range(3))
    first.save(apng := io.BytesIO(), "PNG", save_all=True, append_images=rest, duration=[1000, 0, 500])
    assert read_picture(apng.getvalue()).durations == (1, 0.1, 0.5)


def bmp(bits, pixels, masks=(), size=40, method=3, height=2):
    info = struct.pack(f"<IiiHHI20x{len(masks)}I", size, 1, height, 1, bits, method if masks else 0, *masks)
    info = info.ljust(size, b"\0")
    return b"BM" + struct.pack("<III", 0, 0, 14 + len(info)) + info + struct.pack("<2I", *pixels)


@pytest.mark.parametrize(
    ("data", "top"),
    [
        (bmp(32, (0, 0x80FF0000)), [255, 0, 0, 128]),
        (bmp(32, (0x80FF0000, 0), height=-2, size=124), [255, 0, 0, 128]),
        (bmp(32, (0, 0xFF0000)), RED),
        (bmp(16, (0, 0x7C00)), RED),
        (bmp(16, (0, 0x8F00), (0xF00, 0xF0, 0xF, 0xF000), size=56), [255, 0, 0, 136]),
        (bmp(16, (0, 0xF008), (0xF000, 0xF00, 0xF0, 0xF), method=6), [255, 0, 0, 136]),
        (bmp(16, (0x8000, 0x7C00), (0x7C00, 0x3E0, 0x1F, 0x8000), size=108), [255, 0, 0, 0]),
        (bmp(16, (0xFFFF, 0x1F), (0xF800, 0x7E0, 0x1F))[:-2], BLUE),
        (bmp(32, (0, 0x3FF), (0x3FF << 20, 0x3FF << 10, 0x3FF)), BLUE),
    ],
    ids=["alpha", "top down", "padding", "555", "4444", "alpha masks", "1555", "565", "ten bits"],
)
def test_bmp(data, top):
    assert read_picture(data).rgba()[0, 0].tolist() == top


def ktx(internal, *levels, kind=0, channels=0):
    header = struct.pack("<13I", 0x04030201, kind, 1, channels, internal, 0, 2, 1, 0, 0, 1, len(levels), 0)
    return (
        b"\xabKTX 11\xbb\r\n\x1a\n"
        + header
        + b"".join(struct.pack("<I", len(each)) + each for each in levels)
    )


def dds(number, pixel):
    header = struct.pack("<7I44x2I4s20x2I12x", 124, 0x1007, 1, 1, 4, 0, 1, 32, 4, b"DX10", 0x1000, 0)
    return b"DDS " + header + struct.pack("<5I", number, 3, 0, 1, 0) + pixel


HALF_BLOCK, RED_BLOCK = b"\x80\x80" + bytes(6), b"\0\xf8\0\xf8" + bytes(4)


@pytest.mark.parametrize(
    ("data", "pixel"),
    [
        (ktx(0x83F3, bytes(16), HALF_BLOCK + RED_BLOCK), [255, 0, 0, 128]),
        (ktx(0x8C4D, RED_BLOCK), RED),
        (ktx(0x8DBB, HALF_BLOCK), [128, 128, 128, 255]),
        (ktx(0x8DBD, HALF_BLOCK * 2), [128, 128, 0, 255]),
        (ktx(0x8E8C, b"\xc0" + b"\xff" * 15), [255] * 4),
        (ktx(0x8058, bytes([1, 2, 3, 4] * 2), kind=0x8367, channels=0x80E1), [3, 2, 1, 4]),
        (dds(88, bytes([1, 2, 3, 0])), [3, 2, 1, 255]),
        (dds(65, b"\7"), [0, 0, 0, 7]),
    ],
    ids=["DXT5", "sRGB DXT1", "BC4", "BC5", "BC7", "packed BGRA", "BGRX", "alpha"],
)
def test_textures(data, pixel):
    picture = read_picture(data)
    assert picture.rgba(0, picture.levels - 1)[0, 0].tolist() == pixel


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (dds(66, bytes(8)), "pixels or compression is not supported"),
        (bmp(32, (0, 0), (1, 2, 4), method=5), "pixels or compression is not supported"),
        (bmp(32, (0, 0))[:-1], "cut short"),
        (b"\x89PNG\r\n\x1a\n\0\0", "PNG header is damaged or cut short"),
        (gif(gif_frame(0), gif_frame(1))[:-3], "cut short"),
        (b"", "it is empty"),
    ],
    ids=range(6),
)
def test_a_refusal_names_the_true_cause(data, message):
    with pytest.raises(FormatError, match=message):
        read_picture(data)


def test_a_bitmap_font_says_what_size_it_has():
    with pytest.raises(FormatError, match="a bitmap font with only size 8, not 20"):
        Typeface(BDF, 20, 0, "a.bdf")
    assert font_facts(BDF, "a.bdf")["Format"] == "bitmap font, of size 8"


def test_a_bitmap_font_takes_an_outline():
    fill, cover, *_ = Typeface(BDF, 8, 1, "a.bdf").ink("A")
    assert (fill.sum(), cover.sum(), cover[1:-1, 1:-1].sum()) == (8, 30, 30)
    assert np.all(cover >= fill)
