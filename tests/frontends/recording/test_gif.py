import threading
from contextlib import closing

import numpy as np
import pytest
from PIL import Image, ImageSequence

from dreambox.frontends.recording import gif
from dreambox.frontends.recording.gif import GifRecorder


def record(path, pictures, live=False):
    with closing(GifRecorder(path, live)) as recorder:
        for picture in pictures:
            recorder.add(picture)
    with Image.open(path) as image:
        assert image.info["loop"] == 0
        return [
            (np.asarray(frame.convert("RGB")), frame.info["duration"])
            for frame in ImageSequence.Iterator(image)
        ]


def moving_square(frames):
    colours = np.random.default_rng(1).integers(0, 256, (200, 3), np.uint8)
    for frame in range(frames):
        picture = colours[np.arange(48 * 80).reshape(48, 80) % 200]
        picture[10:20, frame : frame + 10] = 255, frame, 0
        yield picture


def test_a_second_is_thirty_pictures_and_few_colours_stay_exact(tmp_path):
    pictures = list(moving_square(60))
    frames = record(tmp_path / "a.gif", pictures)
    assert np.array_equal([picture for picture, _ in frames], pictures[::2])
    assert sum(duration for _, duration in frames) == 1000


def test_many_colours_stay_close(tmp_path):
    y, x = np.mgrid[:128, :128]
    picture = np.dstack([x * 2, y * 2, x + y]).astype(np.uint8)
    ((shown, _),) = record(tmp_path / "a.gif", [picture])
    assert np.abs(shown.astype(int) - picture).mean() < 5


def test_a_still_picture_is_written_once_for_each_longest_delay(tmp_path):
    frames = record(tmp_path / "a.gif", [np.zeros((1, 1, 3), np.uint8)] * 60 * 700)
    assert [duration for _, duration in frames] == [655_350, 44_650]


def test_a_live_recording_that_falls_behind_drops_pictures_but_not_time(tmp_path, monkeypatch):
    all_added, write = threading.Event(), gif._write_picture
    monkeypatch.setattr(gif, "_write_picture", lambda *arguments: all_added.wait() and write(*arguments))

    def pictures():
        yield from moving_square(60)
        all_added.set()

    frames = record(tmp_path / "a.gif", pictures(), live=True)
    assert len(frames) <= 10 and sum(duration for _, duration in frames) == 1000


def test_a_failure_to_write_is_raised_and_blocks_nothing(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"a\.gif"):
        record(tmp_path / "gone/a.gif", moving_square(60))
