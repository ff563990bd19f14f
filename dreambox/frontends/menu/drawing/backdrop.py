"""What lies behind the menu: a sea at dusk, or the game, out of focus."""

import math

import numpy as np
from numpy.typing import NDArray

from dreambox import sdk
from dreambox.devices.screen import HEIGHT, WIDTH
from dreambox.frontends.recording.pictures import Picture
from dreambox.machine import Machine

_HORIZON = 300
_SUN = 452, 268
_HAZE = (255, 150, 120)
_SKY = {0: (10, 14, 60), 0.45: (52, 36, 130), 0.75: (190, 66, 150), 0.92: (255, 130, 120), 1: (255, 190, 130)}


class Backdrop:
    def __init__(self, machine: Machine, canvas: sdk.Canvas) -> None:
        self._machine, self._canvas = machine, canvas
        camera = sdk.Camera(position=(0, 3.2, 0), target=(0, 4.4, -10), far=200)
        light = sdk.Light(direction=(-0.3, -0.3, 1), color=(255, 150, 120), ambient=(90, 110, 190))
        self._scene = sdk.Scene(machine, camera, light, sdk.Fog(_HAZE, 14, 110))
        self._sky = sdk.Image(machine, _gradient(_SKY))
        self._glow = sdk.Image(machine, _white(_falloff(64) ** 2))
        self._sun = sdk.Image(machine, _sun(256))
        self._sea = _sea(0).morphing_to(_sea(math.pi))
        chance = np.random.default_rng(1)
        self._stars, self._twinkles = chance.random((70, 2)) * (WIDTH, 190), chance.random(70) * 7
        self._game: sdk.Image | None = None

    def show_game(self, picture: Picture | None) -> None:
        from PIL import Image, ImageFilter

        if self._game:
            self._game.release()
        self._game = None
        if picture is not None:
            small = Image.fromarray(picture).resize((128, 96), Image.Resampling.BOX)
            self._game = sdk.Image(self._machine, small.filter(ImageFilter.GaussianBlur(2.5)))

    def draw(self, seconds: float) -> None:
        self._scene.clear(_HAZE)
        if self._game:
            self._canvas.sprite(self._game, 0, 0, scale=WIDTH / self._game.width, color=(120, 130, 190))
            self._canvas.sprite(
                self._sky, 0, 0, scale=(WIDTH, HEIGHT / self._sky.height), color=(*(90,) * 3, 90)
            )
        else:
            self._draw_dusk(seconds)

    def _draw_dusk(self, seconds: float) -> None:
        canvas, middle = self._canvas, (0.5, 0.5)
        canvas.sprite(self._sky, 0, 0, scale=(WIDTH, (_HORIZON + 6) / self._sky.height))
        sizes = 0.07 + 0.05 * np.sin(1.5 * seconds + self._twinkles)
        canvas.sprites(self._glow, self._stars, scale=sizes, anchor=middle, blend=sdk.Blend.ADD)
        canvas.sprite(
            self._glow, *_SUN, scale=(10, 7), color=(255, 120, 70), anchor=middle, blend=sdk.Blend.ADD
        )
        canvas.sprite(self._sun, *_SUN, scale=0.66, anchor=middle)
        self._scene.draw(self._sea, morph=0.5 + 0.5 * math.sin(0.9 * seconds))
        canvas.sprite(
            self._glow, _SUN[0], 370, scale=(4, 3), color=(255, 150, 60), anchor=middle, blend=sdk.Blend.ADD
        )


def _sea(phase: float) -> sdk.Mesh:
    """Facets that grow with distance, so that all are of a size on the screen."""
    distance, across = np.meshgrid(np.geomspace(130, 4, 30), np.linspace(-1, 1, 36), indexing="ij")
    x, z = across * (distance + 2), -distance
    ripple = np.random.default_rng(2).random(x.shape) * 2 * math.pi
    y = 0.2 * np.sin(0.5 * x + 0.9 * z + phase) + 0.14 * np.sin(ripple + phase)
    return sdk.surface(np.dstack([x, y, z]), colors=(50, 130, 235)).faceted()


def _gradient(stops: dict[float, tuple[int, int, int]]) -> Picture:
    heights = np.linspace(0, 1, 256)
    channels = [np.interp(heights, list(stops), channel) for channel in zip(*stops.values(), strict=True)]
    return np.stack(channels, -1)[:, None].astype(np.uint8)


def _falloff(side: int) -> NDArray[np.float64]:
    """1 in the middle, and 0 from the edge of a circle."""
    across = np.linspace(-1, 1, side)
    return np.asarray((1 - np.hypot(across[:, None], across)).clip(0))


def _white(cover: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.dstack([np.ones((*cover.shape, 3)), cover])


def _sun(side: int) -> NDArray[np.float64]:
    colors = _gradient({0: (255, 246, 170), 0.4: (255, 205, 90), 0.75: (255, 110, 110)}).repeat(side, 1) / 255
    return np.dstack([colors, (_falloff(side) * side / 3).clip(0, 1)])
