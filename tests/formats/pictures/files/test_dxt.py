import numpy as np
import pytest
from formats.pictures.samples import CLEAR, GREEN, RED

from dreambox.formats import Picture, PixelFormat


@pytest.mark.parametrize("format", [PixelFormat.DXT1, PixelFormat.DXT3])
def test_dxt_is_exact_for_two_colours_and_holes(format):
    choices = np.random.default_rng(0).integers(0, 3, (70, 9))
    choices[:8], choices[8:16], choices[16:24] = 0, 2, choices[16:24] % 2
    rgba = np.array([RED, GREEN, CLEAR], np.uint8)[choices]
    result = Picture.from_rgba([rgba]).to(format).rgba()
    assert np.array_equal(result[..., 3], rgba[..., 3])
    assert np.array_equal(result[choices < 2], rgba[choices < 2])


def test_dxt3_follows_a_gradient():
    y, x = np.indices((16, 16))
    rgba = np.dstack([x * 16, 255 - x * 16, x * 8, 17 + y // 2 * 34 % 238]).astype(np.uint8)
    error = abs(Picture.from_rgba([rgba]).to(PixelFormat.DXT3).rgba().astype(int) - rgba)
    assert error[..., :3].max() <= 5
    assert error[..., 3].max() == 0
