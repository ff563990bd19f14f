"""The sky, from afternoon to sunset, and the light that it gives. The sun is the race's clock."""

import math
from typing import NamedTuple

import numpy as np
from pyglm import glm

from dreambox import Machine, sdk
from dreambox.vdp import Wrap

RADIUS = 900
SIGHT = 430  # where the fog is whole
SUN_BEARING = 0.2  # radians to the right of the course


class Palette(NamedTuple):
    horizon: sdk.Color
    low: sdk.Color
    high: sdk.Color
    zenith: sdk.Color
    clouds: sdk.Color
    sun: sdk.Color
    light: sdk.Color
    ambient: sdk.Color
    shallows: sdk.Color
    deeps: sdk.Color


HOURS = np.array([
    Palette((190, 232, 250), (96, 186, 252), (28, 112, 238), (10, 56, 190), (255, 255, 255),
            (255, 244, 205), (185, 165, 120), (128, 146, 186), (0, 214, 208), (0, 104, 214)),
    Palette((232, 232, 220), (128, 196, 240), (40, 112, 226), (18, 50, 170), (255, 246, 228),
            (255, 226, 160), (200, 165, 105), (128, 138, 180), (0, 200, 200), (0, 98, 200)),
    Palette((255, 196, 128), (248, 150, 140), (104, 92, 196), (34, 40, 140), (255, 200, 170),
            (255, 180, 90), (225, 145, 70), (124, 112, 170), (10, 156, 180), (40, 70, 170)),
    Palette((250, 120, 84), (196, 70, 126), (66, 40, 134), (18, 16, 76), (236, 126, 136),
            (255, 110, 50), (190, 84, 52), (98, 80, 146), (24, 84, 140), (40, 34, 112)),
])  # fmt: skip
FLARES = np.array([
    # How far from the sun to the middle of the screen, scale, and colour
    (0.35, 0.35, 255, 220, 120), (0.6, 0.8, 120, 255, 170), (0.82, 0.22, 255, 255, 255),
    (1.25, 0.55, 255, 150, 90), (1.55, 1.3, 110, 130, 255), (1.9, 0.7, 255, 110, 200),
])  # fmt: skip


class Sky:
    def __init__(self, machine: Machine, art: sdk.Assets, scene: sdk.Scene, glow: sdk.Image) -> None:
        self._scene, self._glow, self._disc = scene, glow, art.image("disc.png")
        self._clouds = art.image("clouds.png", mipmap=False)
        # A column for each hour, and a row for each height.
        rows = np.linspace(0, 1, 64)
        columns = [[np.interp(rows, (0.01, 0.16, 0.5, 1), tint) for tint in hour[:4].T] for hour in HOURS]
        self._colors = sdk.Image(
            machine, np.transpose(columns, (2, 0, 1)) / 255, wrap=Wrap.CLAMP, mipmap=False
        )
        self._dome = _band([-0.08, 0, 0.12, 0.3, 0.6, 1.5], (0, 1))
        self._dome.vertices["uv"][:, 1] = self._dome.vertices["position"][:, 1] / RADIUS / 0.6
        self._cloud_band = _band([0.44, 0.22, 0], (3, 0.985))
        self._cloud_band.vertices["uv"][:, 1] += 0.01
        self.set_hour(0)

    def set_hour(self, hour: float) -> None:
        """From 0, the afternoon, to 1, when the sun has set."""
        self._column = hour * (len(HOURS) - 1)
        first = min(int(self._column), len(HOURS) - 2)
        mixed = HOURS[first] + (HOURS[first + 1] - HOURS[first]) * (self._column - first)
        self.palette = palette = Palette(*mixed.tolist())
        self.sun = glm.normalize(glm.vec3(SUN_BEARING, 0.36 * (1 - hour) - 0.012, -1))
        # The sun is ahead, but things are lit from the side, or all that the player saw would be in shade.
        self.to_light = glm.normalize(glm.vec3(0.8, 0.75 - 0.4 * hour, 0.35 - 0.2 * hour))
        self._scene.light = sdk.Light(-self.to_light, palette.light, palette.ambient)
        self._scene.fog = sdk.Fog(palette.horizon, 90, SIGHT)

    def draw(self, side: int, seconds: float) -> None:
        """Upside down if `side` is -1."""
        scene, palette = self._scene, self.palette
        x, _, z = scene.camera.position
        around = sdk.transform((x, 0, z), scale=(1, side, 1))
        column = ((self._column + 0.5) / len(HOURS), 0)
        scene.draw(self._dome, around, texture=self._colors, program=sdk.UNLIT, scroll=column)
        scene.draw(
            self._cloud_band,
            glm.scale(around, glm.vec3(0.97)),
            texture=self._clouds,
            color=palette.clouds,
            program=sdk.UNLIT,
            blend=sdk.Blend.ALPHA,
            scroll=(0.15 + seconds / 400, 0),
        )
        sun = tuple(around * (self.sun * RADIUS * 0.8))
        scene.billboards(self._glow, [sun, sun], size=(520, 170), color=palette.sun, blend=sdk.Blend.ADD)
        if side > 0:
            scene.billboards(self._disc, [sun], size=54, color=(255, 250, 215), blend=sdk.Blend.ADD)

    def draw_flare(self, canvas: sdk.Canvas, strength: float) -> None:
        camera = self._scene.camera
        sun = camera.to_screen(glm.vec3(*camera.position) + self.sun * RADIUS)
        if sun is None or strength <= 0:
            return
        away = np.subtract((320, 240), sun)
        alpha = 46 * strength * min(max(2.5 - math.hypot(*away) / 150, 0), 1)
        canvas.sprites(
            self._disc,
            sun + FLARES[:, :1] * away,
            scale=FLARES[:, 1],
            color=np.column_stack([FLARES[:, 2:], np.full(len(FLARES), alpha)]),
            anchor=(0.5, 0.5),
            blend=sdk.Blend.ADD,
        )


def _band(elevations: list[float], tiles: tuple[float, float]) -> sdk.Mesh:
    outline = [(RADIUS * math.cos(angle), RADIUS * math.sin(angle)) for angle in elevations]
    return sdk.Mesh(sdk.lathe(outline, 18, tiles=tiles).vertices, two_sided=True)
