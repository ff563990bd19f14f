"""The sky, from afternoon to sunset, and the light that it gives. The sun is the race's clock."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from pyglm import glm

from dreambox import sdk

RADIUS = 900
SIGHT = 430  # where the fog is whole
SUN_BEARING = 0.13  # radians to the right of the course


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
    Palette((168, 218, 252), (104, 184, 252), (28, 112, 238), (10, 56, 190), (255, 255, 255),
            (255, 244, 205), (165, 145, 100), (132, 148, 186), (0, 214, 208), (0, 104, 214)),
    Palette((196, 220, 240), (128, 190, 242), (40, 112, 226), (18, 50, 170), (255, 246, 228),
            (255, 226, 160), (180, 148, 90), (128, 138, 180), (0, 200, 200), (0, 98, 200)),
    Palette((255, 184, 130), (244, 150, 146), (104, 92, 196), (34, 40, 140), (255, 200, 170),
            (255, 180, 90), (225, 145, 70), (124, 112, 170), (10, 156, 180), (40, 70, 170)),
    Palette((250, 120, 84), (196, 70, 126), (66, 40, 134), (18, 16, 76), (236, 126, 136),
            (255, 110, 50), (190, 84, 52), (98, 80, 146), (24, 84, 140), (40, 34, 112)),
])  # fmt: skip
DOME = (1.5, 3), (0.6, 3), (0.3, 2), (0.1, 1), (0.005, 0), (-0.08, 0)  # elevations, and colours of a palette
FLARES = np.array([
    # How far from the sun to the middle of the screen, scale, and colour
    (0.35, 0.35, 255, 220, 120), (0.6, 0.8, 120, 255, 170), (0.82, 0.22, 255, 255, 255),
    (1.25, 0.55, 255, 150, 90), (1.55, 1.3, 110, 130, 255), (1.9, 0.7, 255, 110, 200),
])  # fmt: skip


class Sky:
    def __init__(self, art: sdk.Assets, scene: sdk.Scene, glow: sdk.Image) -> None:
        self._scene, self._glow, self._disc = scene, glow, art.image("disc.png")
        self._clouds = art.image("clouds.png", mipmap=False)
        self._dome = _band([elevation for elevation, _ in DOME], (0, len(DOME) - 1))
        rows = np.rint(self._dome.vertices["uv"][:, 1]).astype(int)
        self._dome_colors = np.array([color for _, color in DOME])[rows]
        self._cloud_band = _band([0.4, 0.2, 0], (3, 0.985))
        self._cloud_band.vertices["uv"][:, 1] += 0.01
        self.set_hour(0)

    def set_hour(self, hour: float) -> None:
        """From 0, the afternoon, to 1, when the sun has set."""
        at = hour * (len(HOURS) - 1)
        first = min(int(at), len(HOURS) - 2)
        mixed = HOURS[first] + (HOURS[first + 1] - HOURS[first]) * (at - first)
        self._dome.vertices["color"][:, :3] = mixed[self._dome_colors]
        self.palette = palette = Palette(*mixed.tolist())
        self.sun = _direction(SUN_BEARING, 0.36 * (1 - hour) - 0.012, -1)
        # The sun is ahead, but things are lit from the side, or all that the player saw would be in shade.
        self.to_light = _direction(0.8, 0.75 - 0.4 * hour, 0.35 - 0.2 * hour)
        self._scene.light = sdk.Light(-self.to_light, palette.light, palette.ambient)
        self._scene.fog = sdk.Fog(palette.horizon, 130, SIGHT)

    def draw(self, side: int, seconds: float) -> None:
        """Upside down if `side` is -1."""
        scene, palette = self._scene, self.palette
        x, _, z = scene.camera.position
        around = sdk.transform((x, 0, z), scale=(1, side, 1))
        scene.draw(self._dome, around, program=sdk.UNLIT)
        scene.draw(
            self._cloud_band,
            glm.scale(around, glm.vec3(0.97)),
            texture=self._clouds,
            color=palette.clouds,
            program=sdk.UNLIT,
            blend=sdk.Blend.ALPHA,
            scroll=(0.15 + seconds / 400, 0),
        )
        if side > 0:
            sun = [tuple(sdk.locate(around, self.sun * RADIUS * 0.8))]
            scene.billboards(self._glow, sun, size=360, color=palette.sun, blend=sdk.Blend.ADD, fog=False)
            scene.billboards(self._disc, sun, size=58, color=(255, 250, 215), blend=sdk.Blend.ADD, fog=False)

    def draw_flare(self, canvas: sdk.Canvas, strength: float) -> None:
        camera = self._scene.camera
        sun = camera.to_screen(glm.vec3(*camera.position) + self.sun * RADIUS)
        if sun is None or strength <= 0:
            return
        away = np.subtract((320, 240), sun)
        alpha = 30 * strength * min(max(2.5 - math.hypot(*away) / 150, 0), 1)
        if not alpha:
            return
        canvas.sprites(
            self._disc,
            sun + FLARES[:, :1] * away,
            scale=FLARES[:, 1],
            color=np.column_stack([FLARES[:, 2:], np.full(len(FLARES), alpha)]),
            anchor=(0.5, 0.5),
            blend=sdk.Blend.ADD,
        )


def _direction(x: float, y: float, z: float) -> glm.vec3:
    """Not by `glm.normalize`, which rounds differently on ARM."""
    return glm.vec3(x, y, z) / math.sqrt(x * x + y * y + z * z)


def _band(elevations: list[float], tiles: tuple[float, float]) -> sdk.Mesh:
    outline = [(RADIUS * math.cos(angle), RADIUS * math.sin(angle)) for angle in elevations]
    return replace(sdk.lathe(outline, 18, tiles=tiles), two_sided=True)
