import pytest
from formats.pictures.samples import BLUE, RED, bmp

from dreambox.formats import read_picture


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
