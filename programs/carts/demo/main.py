"""Sun Skimmer: race through the islands to the lighthouse before the sun goes down."""

import itertools
import math
from collections.abc import Generator, Iterator

from dreambox import Machine, sdk

from .hud import Hud
from .pilot import choose_move
from .race import FPS, Ending, Move, Race
from .sounds import Sounds
from .world import World

SAVE = "sun-skimmer"
JUMP = "a", "up"
RESULT_FRAMES = 150  # before a button counts, and all that a launcher waits
RETRY_SECONDS = 9


class Game:
    def __init__(self, machine: Machine) -> None:
        canvas = sdk.Canvas(machine)
        self.machine, self.controls = machine, sdk.Controls(machine)
        self.world, self.hud, self.sounds = World(machine, canvas), Hud(machine, canvas), Sounds(machine)
        self.difficulty = machine.game.difficulty
        best = sdk.load(machine, SAVE)
        self.best = best if isinstance(best, int) else 0

    def show_title(self) -> Iterator[None]:
        self.sounds.start_music()
        race = Race(1)
        for frame in itertools.count():
            if self.controls.pressed("start", "a"):
                return
            if change := self.controls.pressed("right") - self.controls.pressed("left"):
                self.difficulty = min(max(self.difficulty + change, 1), 10)
                self.sounds.beep.play(volume=0.25, detune=100 * self.difficulty - 600)
            race = Race(1) if race.ending else race
            race.step(choose_move(race))
            self.world.draw(race, hour=1 - race.daylight, orbit=0.75 * math.cos(frame / 200))
            self.hud.draw_title(frame, self.difficulty, self.best)
            yield

    def play(self, race: Race) -> Iterator[None]:
        self.sounds.start_music()
        while not race.ending:
            steer = self.controls.pad.right - self.controls.pad.left or self.controls.direction[0]
            race.step(Move(steer, race.frame > 0 and self.controls.pressed(*JUMP)))
            self.sounds.follow(race)
            self.world.draw(race, hour=1 - race.daylight)
            self.hud.draw_race(race)
            yield
        self.sounds.finish(race.ending)

    def show_result(self, race: Race, may_retry: bool) -> Generator[None, None, bool]:
        """It returns whether the player wants another go."""
        best_before = self.best
        if race.score > self.best:
            self.best = race.score
            sdk.save(self.machine, SAVE, self.best)
        frames = RESULT_FRAMES + may_retry * RETRY_SECONDS * FPS
        for frame in range(frames):
            asking = frame >= RESULT_FRAMES
            if asking and self.controls.pressed("start", *JUMP):
                return self.controls.pressed(*JUMP)
            race.step(Move())
            self.sounds.follow(race)
            self.world.draw(race, hour=1 - race.daylight, orbit=0.8 * (1 - math.exp(-((frame / 90) ** 2))))
            self.hud.draw_result(
                race, frame, best_before, math.ceil((frames - frame) / FPS) if asking else None
            )
            yield
        return False


def main(machine: Machine) -> Iterator[None]:
    game, launched = Game(machine), machine.game.args_valid
    if not launched:
        yield from game.show_title()
    again = True
    while again:
        race = Race(game.difficulty)
        yield from game.play(race)
        again = yield from game.show_result(race, may_retry=not launched)
    if race.ending is Ending.GOAL:
        machine.game.win()
    machine.game.lose()
