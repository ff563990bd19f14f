import numpy as np
import pytest
from formats.pictures.samples import BLUE, BUNDLE_8, BUNDLE_16, CLEAR, GREEN, RED, patched, words

from dreambox.formats import Bundle, FormatError, read_gidf, read_picture, write_gidf


def test_a_16_bit_bundle():
    bundle = read_gidf(BUNDLE_16)
    assert bundle.rgba(bundle.frames()).tolist() == [[[RED, CLEAR]], [[RED, BLUE]], [[RED, BLUE]]]
    assert bundle.rgba(bundle.diffs[0]["value"]).tolist() == [BLUE]
    assert bundle.rgba(bundle.diffs[1]["value"]).shape == (0, 4)
    assert write_gidf(Bundle.from_picture(bundle.to_picture())) == BUNDLE_16


def test_an_8_bit_bundle_is_padded_and_only_index_0_is_clear():
    frames, palette = np.array([[[1, 2]], [[2, 2]]]), np.array([0, 0x001F, 0x03E0], np.uint16)
    assert write_gidf(Bundle.from_frames(frames, palette)) == BUNDLE_8
    bundle, picture = read_gidf(BUNDLE_8), read_picture(BUNDLE_8)
    assert bundle.rgba(bundle.base).tolist() == picture.rgba().tolist() == [[RED, GREEN, CLEAR, CLEAR]]
    assert write_gidf(Bundle.from_picture(picture)) == BUNDLE_8


def test_the_base_images_size_overrides_the_headers():
    assert read_gidf(patched(BUNDLE_16, 6, words(99, 99))).base.shape == (1, 2)


@pytest.mark.parametrize("shape", [(255, 2, 2), (2, 256, 256)])
def test_the_largest_bundles_survive_compression(shape):
    frames = np.random.default_rng(0).integers(0, 3, shape)
    assert np.array_equal(read_gidf(write_gidf(Bundle.from_frames(frames), compress=True)).frames(), frames)


@pytest.mark.parametrize("shape", [(1, 2, 2), (256, 2, 2), (2, 257, 2), (2, 2, 257)])
def test_a_bundle_past_the_limits_is_refused(shape):
    with pytest.raises(FormatError, match="a bundle has"):
        Bundle.from_frames(np.zeros(shape))
