import io
import struct

import numpy as np
import pytest
from formats.pictures.samples import (
    BLUE,
    RED,
    dx10_dds,
    ktx_file,
    noise,
    words,
)
from PIL import Image

from dreambox.formats import (
    Picture,
    PixelFormat,
    read_picture,
    write_dds,
    write_ktx,
)
from dreambox.formats.pictures.files import dds, ktx


@pytest.mark.parametrize(
    ("kind", "channels", "order", "level"),
    [
        (0x8363, 0x1907, "<", words(0xF800, 0, 0x001F, 0)),
        (0x8363, 0x1907, "<", words(0xF800, 0x001F)),
        (0x8363, 0x1907, ">", b"\xf8\0\0\0\0\x1f\0\0"),
        (0x8033, 0x1908, "<", words(0xF00F, 0, 0x00FF, 0)),
        (0x8034, 0x1908, "<", words(0xF801, 0, 0x003F, 0)),
        (0x1401, 0x1908, ">", bytes(RED + BLUE)),
        (0x1401, 0x1907, "<", b"\xff\0\0?\0\0\xff?"),
        (0x1401, 0x80E1, "<", bytes(BLUE + RED)),
    ],
)
def test_ktx_pixels_padding_and_byte_order(kind, channels, order, level):
    assert read_picture(ktx_file(kind, channels, 0, 1, 2, [level], order)).rgba().tolist() == [[RED], [BLUE]]


def test_a_written_ktx_has_what_the_sdks_loader_looks_for():
    picture = Picture(1, 2, PixelFormat.RGB565, [[words(1, 2), words(3)]])
    header = struct.pack("<13I", 0x04030201, 0x8363, 2, 0x1907, 0x8D62, 0x1907, 1, 2, 0, 0, 1, 2, 0)
    assert write_ktx(picture)[12:] == header + words(8, 0, 1, 0, 2, 0) + words(4, 0, 3, 0)


@pytest.mark.parametrize(
    ("write", "format"), [(write_ktx, f) for f in ktx.FORMATS] + [(write_dds, f) for f in dds.FORMATS]
)
def test_textures_keep_their_format_and_levels(write, format):
    picture = noise(13, 6).with_mipmaps().to(format)
    assert picture.levels == 4
    assert read_picture(write(picture)) == picture


@pytest.mark.parametrize("format", dds.FORMATS)
def test_pillow_reads_our_dds(format):
    picture = noise(13, 6).with_mipmaps().to(format)
    theirs = np.asarray(Image.open(io.BytesIO(write_dds(picture))).convert("RGBA"), int)
    assert abs(theirs - picture.rgba()).max() <= 1  # it rounds down


@pytest.mark.parametrize(
    ("mode", "pixel_format", "ours"),
    [
        ("RGB", None, "rgba8888"),
        ("RGBA", None, "rgba8888"),
        ("L", None, "rgba8888"),
        ("RGBA", "DXT1", "dxt1"),
        ("RGBA", "BC2", "dxt3"),
        ("RGBA", "DXT5", "rgba8888"),
    ],
)
def test_we_read_pillows_dds(mode, pixel_format, ours):
    file = io.BytesIO()
    Image.fromarray(noise(13, 6).rgba()).convert(mode).save(file, "DDS", pixel_format=pixel_format)
    picture = read_picture(file.getvalue())
    assert picture.format == ours
    assert np.array_equal(picture.rgba(), Image.open(file).convert("RGBA"))


def two_pixel_ktx(internal, *levels, kind=0, channels=0):
    header = struct.pack("<13I", 0x04030201, kind, 1, channels, internal, 0, 2, 1, 0, 0, 1, len(levels), 0)
    return (
        b"\xabKTX 11\xbb\r\n\x1a\n"
        + header
        + b"".join(struct.pack("<I", len(each)) + each for each in levels)
    )


HALF_BLOCK, RED_BLOCK = b"\x80\x80" + bytes(6), b"\0\xf8\0\xf8" + bytes(4)


@pytest.mark.parametrize(
    ("data", "pixel"),
    [
        (two_pixel_ktx(0x83F3, bytes(16), HALF_BLOCK + RED_BLOCK), [255, 0, 0, 128]),
        (two_pixel_ktx(0x8C4D, RED_BLOCK), RED),
        (two_pixel_ktx(0x8DBB, HALF_BLOCK), [128, 128, 128, 255]),
        (two_pixel_ktx(0x8DBD, HALF_BLOCK * 2), [128, 128, 0, 255]),
        (two_pixel_ktx(0x8E8C, b"\xc0" + b"\xff" * 15), [255] * 4),
        (two_pixel_ktx(0x8058, bytes([1, 2, 3, 4] * 2), kind=0x8367, channels=0x80E1), [3, 2, 1, 4]),
        (dx10_dds(88, bytes([1, 2, 3, 0])), [3, 2, 1, 255]),
        (dx10_dds(65, b"\7"), [0, 0, 0, 7]),
    ],
    ids=["DXT5", "sRGB DXT1", "BC4", "BC5", "BC7", "packed BGRA", "BGRX", "alpha"],
)
def test_textures_in_other_writers_formats(data, pixel):
    picture = read_picture(data)
    assert picture.rgba(0, picture.levels - 1)[0, 0].tolist() == pixel
