import os
import subprocess
import sys

import numpy as np
import pytest
from looks import sample_cards
from looks.sample_cards import enlarged, flat, noise, show

from dreambox.jit import target
from dreambox.looks import NAMES, TUBES, Look, LookError
from dreambox.looks.signals import shown_lines
from dreambox.looks.television import Television

every_scale = pytest.mark.parametrize("scale", [1, 2, 3, 4])


def colorfulness(picture):
    return np.ptp(picture[:, 16:-16], axis=2).mean()


@every_scale
@pytest.mark.parametrize("name", ["vga", "s-video", "composite", "interlace", "composite+interlace"])
def test_the_kernel_follows_the_model(name, scale):
    picture = noise(scale)
    picture[: 4 * scale] = (picture[: 4 * scale] > 127) * 255  # the greatest swings
    shown = show(name, picture, frame=7)
    for y in (*range(8 * scale), 480 * scale - 1):
        line = np.pad(picture[y].T.astype(float), ((0, 0), (8 * scale, 8 * scale)), "edge")
        model = shown_lines(Look.parse(name), line[:, None], scale, y // scale + 7)[
            :, 0, 8 * scale : -8 * scale
        ]
        assert np.abs(shown[y] - model.T.clip(0, 255)).max() < 1


@every_scale
@pytest.mark.parametrize("name", ["vga", "s-video", "composite"])
def test_greys_pass_unchanged_and_colours_nearly(name, scale):
    ramp = flat(0, scale) + (np.arange(480 * scale) % 256).astype(np.uint8)[:, None, None]
    assert np.array_equal(show(name, ramp), ramp)
    expected = (200, 100, 50) if name == "vga" else (208, 98, 43)  # a tenth further from its grey
    assert np.abs(show(name, flat((200, 100, 50), scale)) - np.array(expected)).max() <= 1


@every_scale
def test_only_composite_turns_stripes_to_rainbows(scale):
    stripes = flat(0)
    stripes[:, ::2] = 255
    stripes = enlarged(stripes, scale)
    assert colorfulness(show("vga", stripes)) == 0
    assert colorfulness(show("s-video", stripes)) < 0.5
    first, second = (show("composite", stripes, frame) for frame in (0, 1))
    assert colorfulness(first) > 60
    assert np.array_equal(first[scale:], second[:-scale])  # they crawl a line a frame


@pytest.mark.parametrize("scale", [2, 3, 4])
@pytest.mark.parametrize("name", ["vga", "s-video", "composite", "interlace"])
def test_a_look_keeps_its_character_at_any_scale(name, scale):
    picture = noise() // 8 + 112  # faint, so that nothing clips
    reduced = show(name, enlarged(picture, scale))[::scale].reshape(480, 640, scale, 3).mean(axis=2)
    assert np.abs(reduced - show(name, picture)).max() <= 1


def test_composite_fringes_the_smooth_edges_of_a_larger_picture():
    picture = flat(0, 4)
    picture[:] = (np.abs(np.arange(2560) % 16 - 8) * 31)[:, None]
    assert colorfulness(show("composite", picture)) > 30


@pytest.mark.parametrize("name", NAMES)
def test_a_look_says_whether_it_moves(name):
    television, picture = Television(Look.parse(name)), noise()
    assert television.look.moves != np.array_equal(television.show(picture, 0), television.show(picture, 1))


@every_scale
def test_interlace_weaves_the_last_two_frames(scale):
    television = Television(Look.parse("interlace"))

    def first_lines(level, frame):
        return television.show(flat(level, scale), frame)[: 2 * scale, 0, 0].tolist()

    assert first_lines(40, 10) == [50] * scale + [30] * scale
    assert first_lines(80, 11) == first_lines(80, 11) == [30] * scale + [100] * scale
    assert first_lines(120, 12) == [150] * scale + [60] * scale
    assert first_lines(160, 5) == [120] * scale + [200] * scale  # after a jump, no older frame shows


def test_the_look_and_the_scale_may_change_and_results_are_kept():
    television, results = Television(Look()), []
    steps = [("interlace+crt", 1), ("interlace+crt", 2), ("composite", 2), ("vga", 2), ("vga+crt", 3)]
    for frame, (name, scale) in enumerate(steps):
        television.look = Look.parse(name)
        results.append(television.show(noise(scale)[::-1], frame))
    for frame, (name, scale) in enumerate(steps):
        assert np.array_equal(results[frame], show(name, noise(scale)[::-1].copy(), frame))


@every_scale
@pytest.mark.parametrize("tube", TUBES)
def test_a_tube_has_round_corners_and_a_neutral_mask(tube, scale):
    shown, size = show(tube, flat(100, scale)), max(scale, 2)
    assert shown.shape == (480 * size, 640 * size, 3)
    assert not shown[[0, 0, -1, -1], [0, -1, 0, -1]].any()
    middle = shown[240:480, 240:480]
    assert (middle.min(), middle.max()) == (80, 120)
    assert np.ptp(middle.mean(axis=(0, 1))) < 0.5
    side_bows, top_bows = not shown[40 * size, 0].any(), not shown[0, 40 * size].any()
    assert (side_bows, top_bows) == (tube == "crt-curved", tube != "crt")


def test_a_tube_shows_1x_as_it_would_the_same_pixels_doubled():
    assert (
        np.abs(show("crt-curved", noise()) - show("crt-curved", enlarged(noise(), 2)).astype(int)).max() <= 4
    )


@pytest.mark.parametrize("scale", [1, 3])
@pytest.mark.parametrize("name", ["vga", *TUBES])
def test_the_mouse_points_at_what_is_shown(name, scale):
    television = Television(Look.parse(name))
    for x, y in ((20, 20), (620, 30), (320, 240), (100, 465)):
        picture = flat(0)
        picture[y - 2 : y + 2, x - 2 : x + 2] = 255
        shown = television.show(enlarged(picture, scale), 0)
        rows, columns = (np.array(np.nonzero(shown[..., 1] > 110)) + 0.5) * 480 / len(shown)
        assert television.to_screen(columns.mean(), rows.mean()) == pytest.approx((x, y), abs=0.35)


@pytest.mark.parametrize("picture", [np.zeros((480, 640, 4), np.uint8), np.zeros((480, 640, 3)), flat(0)[1:]])
def test_other_pictures_are_refused(picture):
    with pytest.raises(LookError, match="needs RGB bytes of 640x480"):
        show("vga", picture)


def test_the_same_on_any_threads_and_machine_code():
    expected = sample_cards.digest(threads=1)
    assert sample_cards.digest(threads=5) == expected
    builds = [{"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "DREAMBOX_CHECKED": "1"}]
    if target.has_feature("avx512f"):
        builds.append({"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2"})
    for build in builds:
        printed = subprocess.check_output(
            [sys.executable, sample_cards.__file__], env=os.environ | build, text=True
        )
        assert printed.strip() == expected
