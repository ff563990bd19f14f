"""Run these with `pytest`, after `python build.py`. The `boot` and `vu` fixtures come with dreambox."""

import numpy as np


def test_touring_the_crates_wins(boot):
    console = boot(".")
    for button, frames in [("up", 42), ("left", 50), ("up", 50), ("right", 100), ("down", 50)]:
        console.press(button)
        console.step(frames)
        console.release(button)
    assert list(console.log_lines) == ["You win!"]


def test_standing_still_loses(boot):
    console = boot("game.iso")
    console.step(20 * 60)
    assert list(console.log_lines) == ["Time is up."]


def test_a_face_that_turns_from_the_light_has_only_the_ambient(vu):
    inputs = {0: [0.5, 0.5, 0.5], 1: [[0, 1, 0], [0, -1, 0]]}
    constants = {0: np.eye(4), 4: [2, 2, 2, 1], 6: [0, 0.5, 0, 0], 7: [0.25, 0.25, 0.25, 1], 8: [1, 1, 0, 1]}
    out = vu.run("light.vu", inputs=inputs, constants=constants)
    out.expect(pos=[1, 1, 1, 1], col=[[0.75, 0.75, 0, 1], [0.25, 0.25, 0, 1]])
