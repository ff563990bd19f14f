"""Sun Skimmer: its rules by themselves, and whole games through the pad."""

import random
import sys

import numpy as np
import pytest
from dreambox.programs.carts.demo.course import Kind
from dreambox.programs.carts.demo.main import RESULT_FRAMES, SAVE
from dreambox.programs.carts.demo.pilot import choose_move
from dreambox.programs.carts.demo.race import FPS, Ending, Move, Race

from dreambox import Outcome, sdk

LEVELS = range(1, 11)
LAUNCHED = {"launcher_size": (640, 480)}


def drive(difficulty, lapses=0, seed=0):
    """The finished race, and its moves. Each lapse holds the steering for up to half a second."""
    race, moves, chance = Race(difficulty), [], random.Random(seed)
    while not race.ending:
        move = choose_move(race)
        move = Move(move.steer, move.jump and not race.flight)
        for repeat in range(1 + (chance.random() < lapses) * chance.randrange(30)):
            if not race.ending:
                moves.append(Move(move.steer) if repeat else move)
                race.step(moves[-1])
    return race, moves


@pytest.mark.parametrize("difficulty", LEVELS)
def test_every_level_is_won_by_driving_well_and_lost_by_doing_nothing(difficulty):
    race, _ = drive(difficulty)
    assert race.ending is Ending.GOAL and 45 < race.frame / FPS < 60
    idle = Race(difficulty)
    while not idle.ending:
        idle.step(Move())
    assert idle.ending is not Ending.GOAL


def test_each_level_has_less_time_and_smaller_rings_and_most_have_more_mines():
    races = [Race(difficulty) for difficulty in LEVELS]
    assert (np.diff([race.time_limit for race in races]) < 0).all()
    assert (np.diff([race.ring_reach for race in races]) < 0).all()
    mines = [sum(item.kind is Kind.MINE for item in race.items) for race in races]
    assert (np.diff(mines) >= 0).all() and mines[-1] > 2 * mines[0]


def test_a_careless_driver_wins_less_often_as_the_level_rises():
    easy, middling, hard = (
        sum(drive(difficulty, 0.5, seed)[0].ending is Ending.GOAL for seed in range(10))
        for difficulty in (1, 6, 10)
    )
    assert easy >= 9 and easy > middling > hard and hard <= 2


def test_the_sun_sets_on_a_driver_who_gets_no_rings():
    race = Race(1)
    race.items.clear()
    while not race.ending:
        race.step(Move())
    assert (race.ending, race.frame, race.bonus) == (Ending.SUNSET, 75 * FPS, 0)


def test_scripted_input_wins_and_keeps_the_score(boot, assert_picture):
    race, moves = drive(3)
    console = boot("demo", difficulty=3, **LAUNCHED)
    loudness = []
    for move in moves:
        console.release("left", "right", "a")
        console.press(*["left"] * (move.steer < 0), *["right"] * (move.steer > 0), *["a"] * move.jump)
        console.step(draw=False)
        loudness.append(np.abs(console.sound.astype(int)).max())
    console.step(100)
    assert_picture(console, "pictures/demo-goal.png")
    console.step(RESULT_FRAMES)
    assert console.outcome is Outcome.WIN
    assert sdk.load(console.machine, SAVE) == race.score
    assert np.median(loudness) > 4000 and max(loudness) < 32767


def test_doing_nothing_loses_and_leaves_a_better_score_alone(boot):
    console = boot("demo", difficulty=10, **LAUNCHED)
    sdk.save(console.machine, SAVE, 99_999)
    console.step(20 * FPS, draw=False)
    assert console.outcome is Outcome.LOSS
    assert sdk.load(console.machine, SAVE) == 99_999


def test_playing_holds_on_to_no_memory(boot):
    console = boot("demo")
    console.step(300)
    before = sys.getallocatedblocks()
    console.step(600)
    assert sys.getallocatedblocks() - before < 3000  # one leak in each draw would be 15,000
