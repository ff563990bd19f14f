"""The player's craft, and all that it throws up."""

import math

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from dreambox import sdk

from . import course, models
from .particles import Particles
from .race import CRUISE, TURBO, Ending, Event, Race
from .sky import Sky

CONFETTI = [(255, 80, 80, 255), (255, 220, 60, 255), (80, 240, 160, 255), (90, 180, 255, 255)]


class Craft:
    def __init__(self, assets: sdk.Assets, scene: sdk.Scene, glow: sdk.Image) -> None:
        self._scene, self._glow, self._gloss = scene, glow, assets.program("vu/gloss.vu")
        self._hull, self._flames, self._wake = models.craft(), models.flames(), models.wake()
        self._shadow = sdk.plane(13, 12)
        self._sheen, self._foam = assets.image("art/sheen.png"), assets.image("art/foam.png")
        self._blast = assets.animation("art/blast.vbm", loop=False)
        self._spray = Particles(assets.image("art/spray.png"), sdk.Blend.ALPHA, 48, gravity=30, growth=1.6)
        self._sparks = Particles(assets.image("art/star.png"), sdk.Blend.ALPHA, 100, gravity=6, growth=-0.5)
        self._confetti = Particles(None, sdk.Blend.ALPHA, 240, gravity=5, growth=0)
        self._exploded = False

    def follow(self, race: Race) -> None:
        self._race, slope = race, course.slope(race.distance)
        self._thrust = 0 if race.ending else (race.speed - CRUISE * 0.6) / (TURBO - CRUISE * 0.6)
        flown = (race.distance - race.take_off) / race.flight[0] if race.flight else 0.5
        roll = -race.sideways / 36 - course.bend(race.distance) * race.speed * 0.9
        if race.flight == course.LEAP:
            turned = min(max(flown * 1.7 - 0.35, 0), 1)
            roll -= math.tau * turned * turned * (3 - 2 * turned)
        sunk = 0.8 * (race.ending is Ending.WRECK) * (1 - min(race.speed / 15, 1))
        lift = course.RIDE_HEIGHT + race.height + 0.09 * math.sin(race.frame / 9) - sunk
        self.position = glm.vec3(course.place(race.distance, race.lane, lift))
        yaw = -math.atan(slope + race.sideways / 110)
        self._below = sdk.transform(course.place(race.distance, race.lane, 0.1), yaw=yaw)
        wobble = math.sin(race.dazed / 3) * race.dazed / 200
        self._pose = sdk.transform(
            self.position,
            yaw=yaw + wobble,
            pitch=0.05 + 0.55 * (0.5 - flown) - sunk / 3,
            roll=roll + sunk / 2,
        )
        self._emit(np.array([slope * race.speed + race.sideways, 0, -race.speed]))
        for particles in (self._spray, self._sparks, self._confetti):
            particles.step()

    def _emit(self, velocity: NDArray[np.float64]) -> None:
        race, (x, y, z) = self._race, self.position
        if not race.flight and race.speed > 12:
            sides = np.array([(-1.0, 0, 0), (1, 0, 0)])
            start, fan = (x, 0.1, z + 0.6) + 1.5 * sides, 0.76 * velocity + 5.5 * sides + (0, 5, 0)
            side = race.frame % 2
            self._spray.emit(1, start[side], fan[side], (2, 2, 3), size=0.65, seconds=0.36)
        if Event.SPLASH in race.events:
            self._spray.emit(14, (x, 0.2, z), 0.85 * velocity + (0, 8, 0), (15, 3, 9), size=0.9, seconds=0.5)
        if Event.RING in race.events:
            self._sparks.emit(
                9, (x, y + 0.8, z - 2), 0.93 * velocity, 9, size=1.3, seconds=0.4, color=(255, 236, 110, 255)
            )
        if Event.BLAST in race.events:
            self._exploded = True
            self._blast.restart()
            self._sparks.emit(
                40,
                (x, y, z - 2),
                np.add(velocity, (0, 6, 0)),
                17,
                size=2,
                seconds=0.8,
                color=(255, 130, 40, 255),
            )
        if race.ending is Ending.WRECK and race.frame % 3 == 0:
            self._confetti.emit(1, (x, y, z), (0, 7, 0), 2, size=0.2, seconds=1, color=(255, 150, 40, 255))
        if race.ending is Ending.GOAL and race.frame % 2:
            self._confetti.emit(4, (x, 7, z), velocity, (9, 4, 9), size=0.22, seconds=2, color=CONFETTI)

    def draw_hull(self, side: int, shade: float) -> None:
        color = (255, 110, 110) if self._race.dazed % 10 > 5 else (228 - 100 * shade,) * 3
        pose = sdk.compose(sdk.transform(scale=(1, side, 1)), self._pose)
        self._scene.draw(self._hull, pose, texture=self._sheen, program=self._gloss, color=color)

    def draw_shadow(self) -> None:
        color = 0, 20, 70, 255 / (1 + self._race.height / 9)
        self._scene.draw(
            self._shadow,
            self._below,
            texture=self._glow,
            color=color,
            program=sdk.UNLIT,
            blend=sdk.Blend.ALPHA,
        )

    def draw_wake(self, sky: Sky) -> None:
        race = self._race
        foam = 255 * min(race.speed / CRUISE, 1) * max(1 - race.height / 2, 0)
        self._scene.draw(
            self._wake,
            self._below,
            texture=self._foam,
            color=(*sky.palette.clouds, foam),
            program=sdk.UNLIT,
            blend=sdk.Blend.ALPHA,
            scroll=(0, -race.distance / 60),
        )

    def draw_effects(self) -> None:
        scene = self._scene
        if not self._race.ending:
            flicker = 1 + 0.14 * math.sin(self._race.frame * 2.1)
            jets = sdk.transform((0, 0, models.ENGINES[0][2]), scale=(1, 1, (1 + 3 * self._thrust) * flicker))
            scene.draw(self._flames, sdk.compose(self._pose, jets), program=sdk.UNLIT, blend=sdk.Blend.ADD)
            nozzles = [tuple(sdk.locate(self._pose, (x, y, z + 0.5))) for x, y, z in models.ENGINES]
            size = (1.5 + 1.5 * self._thrust) * flicker
            scene.billboards(self._glow, nozzles, size=size, color=(40, 150, 255), blend=sdk.Blend.ADD)
        for particles in (self._spray, self._sparks, self._confetti):
            particles.draw(scene)
        if self._exploded and not self._blast.finished:
            places = np.add(tuple(self.position), [(-1.8, 1, -3), (2, 1.4, -2.5), (0, 2.2, -2)])
            scene.billboards(self._blast, places, size=(6, 7, 9), angle=(1, 3, 0))
