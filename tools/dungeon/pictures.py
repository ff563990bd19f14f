"""The level's textures, and the pictures of the fire, the title and the HUD."""

import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from tools.demo_art import Field, cells, grid, lettering, noise, pixels, ramp, rough, save, stacked, step

INK = np.array([0.1, 0.04, 0.16])
WHITE = np.ones(3)


def paletted(color: Field, colors: int = 48) -> Image.Image:
    """Which makes a PNG a third of the size."""
    return Image.fromarray(pixels(color)[..., :3]).quantize(colors)


def masonry(edge: Field, stone: Field, *tones: tuple[int, int, int]) -> Image.Image:
    """From each pixel's distance to the mortar, and its stone's number."""
    height = step(0, 0.055, edge + 0.005 * rough(256, 256, 14, 3)) + 0.07 * rough(256, 256, 7, 8)
    relief = height - np.roll(height, (2, 1), (0, 1))
    tone = ramp(np.random.default_rng(5).random(99)[stone], *enumerate(tones))
    return paletted(tone * (0.45 + 0.5 * height + 0.4 * relief)[..., None])


def flagstones() -> Image.Image:
    middles = np.mgrid[:4, :4].reshape(2, -1).T / 2 - 1 + 0.33 * np.random.default_rng(2).random((16, 2))
    return masonry(*cells(*grid(256, 256), middles), (140, 144, 160), (200, 184, 160))


def bricks() -> Image.Image:
    x, y = grid(256, 256)
    row, down = np.divmod(3 * y + 3, 1)
    column, across = np.divmod((1.5 * x + row % 2 / 2 + 0.1 * np.sin(5 * row)) % 3, 1)
    edge = np.minimum(np.minimum(down, 1 - down) / 3, np.minimum(across, 1 - across) / 1.5)
    return masonry(2 * edge, (3 * row + column).astype(int), (140, 140, 164), (214, 186, 156))


def lava() -> Image.Image:
    x, y = grid(256, 256)
    bent = x + 0.025 * noise(256, 256, 5, 1), y + 0.025 * noise(256, 256, 5, 2)
    edge, _ = cells(*bent, np.random.default_rng(4).uniform(-1, 1, (40, 2)))
    heat = np.exp(-11 * edge) * 0.75 + 0.2 + 0.11 * rough(256, 256, 3, 6)
    hues = (110, 14, 16), (225, 50, 10), (255, 140, 20), (255, 240, 130)
    return paletted(ramp(heat, *zip((0.1, 0.35, 0.62, 1), hues, strict=True)))


def cloth() -> Image.Image:
    x, y = grid(64, 64)
    diamond = np.abs(x) + np.abs(y) * 0.7
    gold = step(0.07, 0.04, np.abs(np.abs(x) - 0.8)) + step(0.07, 0.03, np.abs(diamond - 0.45))
    color = ramp(gold + step(0.2, 0.16, diamond), (0, (205, 30, 56)), (1, (255, 205, 90)))
    return paletted(color * (0.95 + 0.03 * noise(64, 64, 20, 1))[..., None])


def portal() -> Image.Image:
    x, y = grid(128, 128)
    radius = np.hypot(x, y)
    swirl = 1.15 - radius + 0.25 * radius * np.sin(3 * np.arctan2(y, x) + 11 * radius)
    return paletted(ramp(swirl, (-0.1, (30, 20, 120)), (0.4, (30, 130, 245)), (1, (230, 255, 255))))


def sky() -> Image.Image:
    """Half of the way round, from high up to the horizon."""
    _, y = grid(1024, 256)
    color = ramp(y, (-1, (8, 10, 44)), (-0.1, (30, 30, 104)), (0.55, (104, 52, 140)), (1, (235, 110, 120)))
    color += (np.random.default_rng(3).random(y.shape) ** 900 * step(0.7, -0.2, y) * step(-1, -0.8, y))[
        ..., None
    ]
    vapour = rough(1024, 256, 14, 5, stretch=3.5)
    cloud = (step(0.3, 1.8, vapour) * step(-0.7, 0.2, y))[..., None]
    lining = ramp(vapour - np.roll(vapour, -4, 0) + y / 2, (-0.4, (50, 44, 116)), (1, (215, 130, 170)))
    return paletted(color + 0.8 * cloud * (lining - color), 200)


def moon() -> Image.Image:
    radius = np.hypot(*grid(128, 128))
    disc, seas = step(0.46, 0.44, radius), step(0, 1.2, rough(128, 128, 7, 9))
    face = ramp(disc * (1 - 0.55 * seas), (0, (150, 160, 255)), (1, (255, 252, 235)))
    return Image.fromarray(pixels(face, disc + 0.55 * step(1, 0.3, radius) ** 2))


def flame(phase: float) -> Image.Image:
    """Grey on black, to be tinted and added."""
    x, y = grid(64, 64)
    lick, wisps = (np.roll(noise(64, 64, 3.5, seed), -round(64 * phase), 0) for seed in (1, 2))
    rise = (0.7 - y).clip(0) / 1.6
    body = 1 - np.hypot((x + 0.17 * rise * lick) * (2 + 2 * rise), (y - 0.4) * np.where(y > 0.4, 2, 0.75))
    heat = step(0, 0.7, body + 0.16 * rise * wisps) * step(-1, -0.8, y)
    return Image.fromarray(pixels(WHITE * heat[..., None])[..., :3] & 0xF8)


def icon(x: Field, y: Field, color: tuple[int, int, int], shine: tuple[int, ...]) -> Image.Image:
    """From an outline on a square of 160, which is four times its size."""
    picture = Image.new("RGBA", (160, 160), (26, 10, 40, 0))
    pen, outline = ImageDraw.Draw(picture), np.column_stack([x, y]).ravel().tolist()
    pen.polygon(outline, color)
    pen.line(outline + outline[:4], (26, 10, 40), 12, "curve")
    pen.ellipse(shine, (255, 240, 200))
    return picture.resize((40, 40), Image.Resampling.BOX)


def logo() -> Image.Image:
    y, layers = np.mgrid[:200, :400][0], []
    fire = (255, 250, 200), (255, 205, 50), (255, 120, 20), (205, 30, 40)
    steel = (255, 255, 255), (200, 215, 255), (110, 120, 200), (210, 200, 255)
    for text, size, shift, colors in ("KEEP", 92, 42, steel), ("EMBER", 108, -38, fire):
        fill, cover = (np.roll(layer, shift, 0) for layer in lettering(text, size, 7, 400, 200))
        rim = np.roll(lettering(text, size, 9, 400, 200)[1], shift, 0)
        face = ramp((y - 100 - shift) / size, *zip((-0.38, -0.02, 0.04, 0.38), colors, strict=True))
        bevel = (fill - np.roll(fill, (2, 1), (0, 1))).clip(0)[..., None]
        layers += [pixels(INK, 0.6 * np.roll(rim, (5, 3), (0, 1))), pixels(np.array([1, 0.7, 0.3]), rim)]
        layers += [pixels(INK, cover), pixels(face + 0.7 * bevel, fill)]
    return stacked(*layers)


def write(folder: Path) -> None:
    turn = np.linspace(0, math.tau, 80)
    sine, cosine = np.sin(turn), np.cos(turn)
    lobes = 52 * cosine - 20 * np.cos(2 * turn) - 8 * np.cos(3 * turn) - 4 * np.cos(4 * turn)
    save("heart", icon(80 + 68 * sine**3, 72 - 1.1 * lobes, (255, 60, 90), (34, 38, 62, 62)), folder)
    drop = 80 + 66 * sine * np.sin(turn / 2) ** 1.3 + 14 * np.sin(3 * cosine) * (cosine > 0)
    save("ember", icon(drop, 80 - 70 * cosine, (255, 150, 30), (60, 84, 100, 134)), folder)
    save("glow", pixels(WHITE, (1 - np.hypot(*grid(64, 64))).clip(0) ** 2), folder)
    save("logo", logo(), folder)
    first, *rest = (flame(frame / 16) for frame in range(16))
    first.save(folder / "flame.gif", save_all=True, append_images=rest, duration=40, loop=0)
