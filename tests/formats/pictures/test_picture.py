import numpy as np
from formats.pictures.samples import CLEAR, RED, vbm, words

from dreambox.formats import Picture, PixelFormat, read_picture


def test_the_vdp_gets_its_own_formats_and_bit_order():
    assert read_picture(vbm(words(0x1234, 0), format=1)).for_vdp().frames == [[words(0x2341, 0)]]
    assert read_picture(vbm(words(0x7C00, 0x8000))).for_vdp().frames == [[bytes(RED + CLEAR)]]


def test_a_palette_is_exact_up_to_255_colours_and_near_beyond():
    y, x = np.indices((32, 32))
    rgba = np.dstack([x * 8, y * 8, x * 0, x * 0 + 255]).astype(np.uint8)
    few, many = (Picture.from_rgba([part]).to(PixelFormat.RGBA5551) for part in (rgba[:15, :17], rgba))
    assert np.array_equal(few.to(PixelFormat.INDEXED8).rgba(), few.rgba())
    assert 0 < abs(many.to(PixelFormat.INDEXED8).rgba().astype(int) - many.rgba()).max() <= 17


def test_mipmaps_average_only_what_can_be_seen():
    picture = Picture.from_rgba([np.array([[RED, [0, 255, 0, 0]]], np.uint8)]).with_mipmaps()
    assert picture.rgba(0, 1).tolist() == [[[255, 0, 0, 128]]]
