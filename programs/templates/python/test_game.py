"""Run these with `pytest`. The `boot` and `vu` fixtures come with dreambox."""

import math

import numpy as np

from dreambox import Outcome


def tour(console):
    for button, frames in [("up", 42), ("left", 50), ("up", 50), ("right", 100), ("down", 50)]:
        console.press(button)
        console.step(frames)
        console.release(button)


def test_touring_the_crates_wins(boot):
    console = boot(".")
    tour(console)
    console.step(100)
    assert console.outcome is Outcome.WIN


def test_standing_still_loses(boot):
    console = boot(".", difficulty=10)
    console.step(15 * 60)
    assert console.outcome is Outcome.LOSS


def test_jelly_swells_along_the_normal(vu):
    inputs = {0: [1, math.pi / 2, 0], 1: [1, 0, 0]}
    constants = {0: np.eye(4), 15: [0.25, 1, 0, 0]}
    vu.run("jelly.vu", inputs=inputs, constants=constants).expect(pos=[1.25, math.pi / 2, 0, 1])
