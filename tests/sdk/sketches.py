"""Small pictures, and ways to see them."""

import io

import numpy as np

from dreambox import sdk

RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)


def noise(width, height, seed=0):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)
    pixels[..., 3] = 255
    return pixels


def quarters(width, height):
    """Red and green, over blue and white."""
    y, x = np.mgrid[:height, :width]
    return np.array([[RED, GREEN], [BLUE, WHITE]], np.uint8)[2 * y // height, 2 * x // width]


def encoded(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def as_sprite(console, image):
    console.machine.vdp.clear_color(BLACK)
    sdk.Canvas(console.machine).sprite(image, 0, 0)
    return console.screen[: image.height, : image.width]


def facing_scene(console, **options):
    """It shows x and y from -1 to 1, where z is 0, over the middle 480x480 of the screen."""
    scene = sdk.Scene(console.machine, sdk.Camera((0, 0, 1), fov=np.pi / 2), **options)
    scene.clear(BLACK)
    return scene


def wall(tiles=1):
    return sdk.plane(2, tiles=tiles).transformed(sdk.transform(pitch=np.pi / 2))


def colors_at(console, *points):
    screen = console.screen
    return [tuple(screen[int(240 - 240 * y), int(320 + 240 * x)].tolist()) for x, y in points]


def quarter_colors(console):
    return colors_at(console, (-0.5, 0.5), (0.5, 0.5), (-0.5, -0.5), (0.5, -0.5))
