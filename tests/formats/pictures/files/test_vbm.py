import pytest
from formats.pictures.samples import BLUE, GREEN, RED, vbm, words

from dreambox.formats import PixelFormat, read_picture, write_vbm


@pytest.mark.parametrize(
    ("version", "format", "pixels", "expected"),
    [
        (1, 0, (0x7C00, 0x801F), [RED, [0, 0, 255, 0]]),
        (2, 0, (0x7C00, 0x801F), [[255, 0, 0, 0], BLUE]),
        (1, 1, (0xF0F0, 0x1234), [GREEN, [0x22, 0x33, 0x44, 0x11]]),
        (2, 2, (0xF800, 0x0410), [RED, [0, 130, 132, 255]]),
    ],
)
def test_vbm_pixels(version, format, pixels, expected):
    data = vbm(words(*pixels), version, format=format)
    assert read_picture(data + b"\n").rgba().tolist() == [expected]
    assert write_vbm(read_picture(data), version) == data


@pytest.mark.parametrize("format", range(3))
def test_every_vbm_pixel_value_survives_rgba(format):
    data = vbm(words(*range(65536)), width=256, height=256, format=format)
    picture = read_picture(data)
    assert write_vbm(picture.to(PixelFormat.RGBA8888).to(picture.format)) == data


def test_each_vbm_frame_holds_all_its_levels():
    data = vbm(words(*range(2 * (15 + 2 + 1))), width=5, height=3, format=2, fps=12, frames=2, mips=2)
    picture = read_picture(data)
    assert picture.frames[1] == [words(*range(18, 33)), words(33, 34), words(35)]
    assert picture.durations == (1 / 12, 1 / 12)
    assert write_vbm(picture) == data
