"""Run these with `pytest`, after `python build.py`. The `boot` and `vu` fixtures come with dreambox."""

import numpy as np

from dreambox import Outcome


def test_touring_the_crates_wins(boot):
    console = boot(".")
    for button, frames in [("up", 42), ("left", 50), ("up", 50), ("right", 100), ("down", 50)]:
        console.press(button)
        console.step(frames)
        console.release(button)
    assert console.outcome is Outcome.WIN


def test_standing_still_loses(boot):
    console = boot(".", difficulty=10)
    console.step(15 * 60)
    assert console.outcome is Outcome.LOSS


def test_a_face_that_turns_from_the_light_has_only_the_ambient(vu):
    inputs = {0: [0.5, 0.5, 0.5], 1: [[0, 1, 0], [0, -1, 0]]}
    constants = {0: np.eye(4), 4: [2, 2, 2, 1], 6: [0, 0.5, 0, 0], 7: [0.25, 0.25, 0.25, 1], 8: [1, 1, 0, 1]}
    out = vu.run("light.vu", inputs=inputs, constants=constants)
    out.expect(pos=[1, 1, 1, 1], col=[[0.75, 0.75, 0, 1], [0.25, 0.25, 0, 1]])
