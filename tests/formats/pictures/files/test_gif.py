import io

import pytest
from formats.pictures.samples import (
    BLUE,
    CLEAR,
    ERASE,
    RED,
    UNDO,
    gif,
    gif_frame,
)
from PIL import Image

from dreambox.formats import (
    read_picture,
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
