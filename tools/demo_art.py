"""Paints the pictures of the bundled game and of the templates: python tools/demo_art.py"""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFilter

from dreambox.formats import Bundle, Picture, PixelFormat, strokes, write_gidf, write_ktx, write_vbm

PROGRAMS = Path(__file__).parents[1] / "programs"
ART = PROGRAMS / "carts" / "demo" / "art"
TEMPLATES = PROGRAMS / "templates"
NAVY = (14, 24, 84)
Field = NDArray[Any]


def grid(width: int, height: int) -> tuple[Field, Field]:
    """x and y of each pixel's centre, from -1 to 1."""
    y, x = np.mgrid[:height, :width] + 0.5
    return 2 * x / width - 1, 2 * y / height - 1


def step(low: ArrayLike, high: ArrayLike, value: Field) -> Field:
    t = ((value - low) / np.subtract(high, low)).clip(0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def ramp(value: Field, *stops: tuple[float, tuple[int, int, int]]) -> Field:
    places, colors = zip(*stops, strict=True)
    return np.dstack([np.interp(value, places, channel) / 255 for channel in zip(*colors, strict=True)])


def noise(width: int, height: int, waves: float, seed: int, stretch: float = 1, phase: float = 0) -> Field:
    """It tiles, with about `waves` across, and a deviation of 1. It loops as `phase` goes from 0 to 1."""
    fy, fx = np.meshgrid(np.fft.fftfreq(height), np.fft.fftfreq(width), indexing="ij")
    frequency = np.hypot(fx * stretch, fy) * width / waves
    angles = np.random.default_rng(seed).random((height, width)) + phase
    field = np.fft.ifft2(frequency**2 * np.exp(-(frequency**2) + math.tau * 1j * angles)).real
    return np.asarray(field / field.std())


def rough(width: int, height: int, waves: float, seed: int, stretch: float = 1) -> Field:
    return np.asarray(sum(noise(width, height, waves * 2**n, seed + n, stretch) / 2**n for n in range(4)))


def cells(x: Field, y: Field, points: Field) -> tuple[Field, Field]:
    """For tiling cells about points from -1 to 1: the distance from a cell's edge, and its number."""
    across, down = ((axis[..., None] - points[:, n] + 1) % 2 - 1 for n, axis in enumerate((x, y)))
    distances = np.hypot(across, down)
    nearest = np.sort(distances, axis=2)
    return nearest[..., 1] - nearest[..., 0], distances.argmin(axis=2)


def pixels(color: ArrayLike, alpha: ArrayLike = 1) -> Field:
    rgb, opacity = np.broadcast_arrays(color, np.asarray(alpha)[..., None] * np.ones(3))
    return np.asarray(np.rint(255 * np.dstack([rgb, opacity[..., :1]]).clip(0, 1)), np.uint8)


def save(name: str, picture: Field | Image.Image, folder: Path = ART) -> None:
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    opaque = np.asarray(image)[..., 3].min() == 255
    (image.convert("RGB") if opaque else image).save(folder / f"{name}.png", optimize=True)


def clouds() -> Field:
    """Heaps of soft balls, lit from the upper right, in a band that goes round the horizon."""
    width, height, random = 1024, 256, np.random.default_rng(5)
    y, x = np.mgrid[:height, :width].astype(float)
    x, y = x + 1.3 * rough(width, height, 50, 1), y + 1.1 * rough(width, height, 50, 9)
    wisps = step(0.5, 3.2, rough(width, height, 9, 20, stretch=5)) * step(0, 50, y) * step(190, 90, y)
    light, cover = np.ones((height, width)), 0.6 * wisps
    banks = [(at, 250, random.uniform(50, 90), random.uniform(14, 36)) for at in range(0, width, 70)]
    heaps = [(130, 240, 120, 125), (400, 236, 75, 62), (660, 242, 140, 98), (900, 232, 60, 44)]
    strays = [(330, 120, 52, 26), (540, 84, 62, 30), (850, 138, 70, 32), (985, 70, 40, 18)]
    for centre, base, spread, rise in banks + heaps + strays:
        floor = step(base + 3, base - 7, y)
        for level in np.linspace(1, 0, 24 + int(rise)):
            radius = random.uniform(0.5, 1) * (5 + rise * 0.17) * (1.1 - 0.4 * level)
            at = centre + spread * random.uniform(-1, 1) * (1.08 - level) ** 0.9
            near = np.s_[:, np.arange(int(at) - 48, int(at) + 48) % width]
            dx = ((x[near] - at + width / 2) % width - width / 2) / (1.2 * radius)
            dy = (y[near] - base + level**1.3 * rise * 0.85 + radius * 0.2) / radius
            ball = step(1, 0.78, np.hypot(dx, dy)) * floor[near]
            shade = 0.42 + 0.55 * ((base - y[near]) / rise).clip(0, 1) ** 0.7 + 0.16 * dx - 0.22 * dy
            blend = ball * np.maximum(step(0.9, -0.3, dy), 1 - cover[near])
            light[near] += (shade - light[near]) * blend
            cover[near] += (1 - cover[near]) * ball
    color = ramp(light, (0.2, (140, 165, 222)), (0.6, (205, 216, 245)), (0.95, (255, 255, 255)))
    return pixels(color, cover * step(256, 214, y)) & 0xFE | 1


def waves(seed: int) -> tuple[Field, Field]:
    """Their height, and their slope towards the viewer."""
    height = sum(
        noise(256, 256, count, seed + count, 1.8) * size for count, size in ((7, 1), (16, 0.45), (36, 0.16))
    )
    slope = np.roll(height, 1, axis=0) - np.roll(height, -1, axis=0)
    return np.asarray(height), slope / slope.std()


def swell() -> Field:
    """Its alpha says how much of the reflection each part of a wave hides."""
    height, slope = waves(1)
    color = ramp(
        0.6 * height + 0.5 * slope, (-2, (130, 180, 210)), (0, (205, 228, 238)), (2, (255, 255, 255))
    )
    return pixels(color, step(1.3, -0.7, slope))[::2, ::2]


def ripples() -> Field:
    """Faint crests and troughs, to mix over the water."""
    _, slope = waves(2)
    color = ramp(slope, (-0.1, (0, 30, 110)), (0.1, (230, 248, 255)))
    return pixels(color, 0.2 * step(0, -2, slope) + 0.26 * step(0.5, 2.4, slope))


def caustics() -> Picture:
    x, y = grid(64, 64)
    random = np.random.default_rng(3)
    points, angles = random.uniform(-1, 1, (16, 2)), random.uniform(0, math.tau, (16, 2))
    frames = []
    for phase in np.arange(16) / 16:
        dx, dy = (0.035 * noise(64, 64, 4, seed, phase=phase) for seed in (1, 2))
        edge, _ = cells(x + dx, y + dy, points + 0.09 * np.sin(angles + math.tau * phase))
        frames.append(pixels(np.exp(-edge * 17)[..., None] * (0.9, 0.3, 0.2)))
    return Picture.from_rgba(frames, 15).to(PixelFormat.RGB565)


def blast() -> Picture:
    x, y = grid(64, 64)
    frames = []
    for age in np.linspace(0.08, 1, 14):
        radius = np.hypot(x, y) / (0.35 + 0.5 * age**0.5) + 0.1 * noise(64, 64, 5, 4, phase=age / 3)
        heat = 1.5 - 0.8 * radius**2 - 1.1 * age + 0.14 * noise(64, 64, 8, 5, phase=age / 2)
        color = ramp(
            heat, (0, (60, 40, 60)), (0.35, (230, 60, 20)), (0.7, (255, 190, 40)), (1.1, (255, 255, 230))
        )
        frames.append(pixels(color, step(1, 0.75, radius) * step(1, 0.55, age - 0.15 * heat.clip(0))))
    return Picture.from_rgba(frames, 24).to(PixelFormat.RGBA4444)


def chevrons() -> Picture:
    """Lamps that light in turn, so that few pixels change in a step."""
    x, y = grid(64, 64)
    place = (y - 0.55 * np.abs(x) + 1) * 2
    lamp = (place % 1 < 0.55) & (np.abs(x) < 0.78)
    frames = []
    for frame in range(4):
        colors = np.array([(255, 255, 235), (255, 225, 50), (255, 130, 20), (235, 50, 70)]) / 255
        color = np.where(
            lamp[..., None], colors[(np.floor(place).astype(int) + frame) % 4], (0.1, 0.08, 0.36)
        )
        frames.append(pixels(np.where(np.abs(x)[..., None] > 0.88, (0.4, 1, 1), color)))
    return Picture.from_rgba(frames).to(PixelFormat.INDEXED8)


def rock_normals() -> Field:
    """For DOT3. A normal is shorter in a crack, which darkens it."""
    x, y = grid(256, 256)
    random = np.random.default_rng(8)
    x, y = x + 0.014 * rough(256, 256, 6, 1), y + 0.008 * rough(256, 256, 6, 7)
    rows = [
        (random.uniform(-0.13, 0.13) + n * 0.4 + row * 0.17, row * 0.2) for n in range(5) for row in range(10)
    ]
    edge, number = cells(x, y, np.array(rows) + random.uniform(-0.05, 0.05, (50, 2)))
    height = 5 * step(0, 0.09, edge) + 1.1 * rough(256, 256, 7, 3, stretch=2.5)
    dx, dy = ((np.roll(height, 1, axis) - np.roll(height, -1, axis)) / 2 for axis in (1, 0))
    normal = np.dstack([dx, -dy, np.full_like(dx, 1.25)])
    length = random.uniform(0.88, 1, 50)[number] * (0.76 + 0.24 * step(0, 0.035, edge))
    return pixels(0.5 + 0.5 * normal * (length / np.linalg.norm(normal, axis=2))[..., None]) & 0xFC | 3


def frond() -> Field:
    """Its stem runs down the middle."""
    x, y = grid(128, 256)
    along = (y + 1) / 2
    reach = np.abs(x) / (0.02 + 0.95 * np.sin(math.pi * along**0.75) ** 0.6)
    leaflet = np.abs((along - 0.13 * np.abs(x)) * 17 % 1 - 0.5) * 2
    alpha = step(-0.12, 0.12, 1.25 - 0.5 * reach - 0.8 * reach**4 - leaflet) * step(1, 0.96, reach)
    tone = 0.45 * reach + 0.4 * along - 0.25 * leaflet + 0.6 * step(0.08, 0.02, np.abs(x))
    color = ramp(tone, (-0.1, (24, 120, 52)), (0.4, (84, 196, 56)), (0.9, (200, 240, 84)))
    return np.asarray(Image.fromarray(pixels(color, alpha)).resize((64, 128), Image.Resampling.BOX))


def ball(*stops: tuple[float, tuple[int, int, int]], gloss: float = 1) -> Field:
    """A polished ball, for environment mapping: bands of colour from its top down, and two highlights."""
    x, y = grid(64, 64)
    glints = np.exp(-22 * ((x - 0.4) ** 2 + (y + 0.5) ** 2)) + 0.4 * np.exp(
        -30 * ((x + 0.6) ** 2 + (y + 0.1) ** 2)
    )
    return pixels(
        ramp(y + 0.25 * x * x - 0.15 * x, *stops) + 1.1 * (gloss * glints ** (1 / gloss))[..., None]
    )


def soft_shapes() -> dict[str, Field]:
    x, y = grid(64, 64)
    radius, white = np.hypot(x, y), np.ones(3)
    rays = np.exp(-60 * np.abs(x * y)) * step(1, 0, radius)
    drops = step(0, 1.7, noise(64, 64, 8, 2) * 0.42 + 1.45 - 1.6 * radius) * step(1, 0.7, radius)
    foam = step(-0.9, 1.3, rough(128, 128, 9, 4, stretch=0.35))
    return {
        "glow": pixels(white, (1 - radius).clip(0) ** 2.2),
        "disc": pixels(white, step(1, 0.86, radius)),
        "star": pixels(white, rays + step(0.42, 0, radius) ** 2),
        "spray": pixels(white, drops),
        "foam": pixels(white, foam) & 0xF8 | 7,
        "glitter": pixels(white, step(0, 1.3, noise(128, 128, 22, 6, stretch=2))) & 0xF0,
    }


def lettering(text: str, size: int, outline: int, width: int, height: int) -> tuple[Field, Field]:
    """The fill and the outline of a centred line in the built-in font."""
    inks = [strokes.ink(letter, size, outline, bold=True, italic=True) for letter in text]
    layers = np.zeros((2, height + 2 * size, width + 2 * size))
    tighter = outline / 2 + size / 50
    pen = size + (width - sum(ink.advance - tighter for ink in inks)) / 2
    for ink in inks:
        top, left = size + (height - size) // 2 + ink.top, round(pen) + ink.left
        window = layers[:, top : top + ink.fill.shape[0], left : left + ink.fill.shape[1]]
        window[:] = np.maximum(window, [ink.fill, ink.cover])
        pen += ink.advance - tighter
    fill, cover = layers[:, size:-size, size:-size]
    return fill, cover


def stacked(*layers: Field) -> Image.Image:
    result = Image.fromarray(layers[0])
    for layer in layers[1:]:
        result = Image.alpha_composite(result, Image.fromarray(layer))
    return result


def logo() -> Image.Image:
    width, height, navy = 512, 256, np.array(NAVY) / 255
    y, x = np.mgrid[:height, :width].astype(float)
    radius, angle = np.hypot(x - 256, y - 122), np.arctan2(y - 122, x - 256)
    spikes = (104 + 16 * np.abs(angle * 9 / math.pi % 1 * 2 - 1) - radius).clip(0, 1) * step(150, 148, y)
    sun = ramp(y, (20, (255, 110, 50)), (150, (225, 30, 110)))
    layers = [
        pixels(np.array([1, 0.85, 0.25]), spikes),
        pixels(navy, (99 - radius).clip(0, 1) * step(150, 148, y)),
    ]
    layers.append(pixels(sun, (94 - radius).clip(0, 1) * step(150, 148, y)))
    warm = (255, 255, 225), (255, 226, 60), (255, 150, 20), (255, 214, 90)
    cool = (255, 255, 255), (150, 236, 255), (20, 140, 245), (130, 250, 240)
    for text, size, shift, colors in (("SUN", 104, -44, warm), ("SKIMMER", 104, 38, cool)):
        fill, cover = (np.roll(layer, shift, 0) for layer in lettering(text, size, 7, width, height))
        rim = np.roll(lettering(text, size, 10, width, height)[1], shift, 0)
        level = (y - 128 - shift) / size + 0.02 * np.sin(x / 17)
        face = ramp(level, *zip((-0.38, 0.0, 0.03, 0.38), colors, strict=True))
        bevel = (fill - np.roll(fill, (2, 1), (0, 1))).clip(0)[..., None]
        layers += [pixels(navy, 0.5 * np.roll(rim, (6, 3), (0, 1))), pixels(np.ones(3), rim)]
        layers += [pixels(navy, cover), pixels(face + 0.7 * bevel, fill)]
    return stacked(*layers)


def banner() -> Image.Image:
    y, x = np.mgrid[:64, :256]
    checks = np.where(((x // 16 + y // 16) % 2)[..., None], (1, 1, 1), np.array(NAVY) / 255)
    cloth = np.where(
        np.abs(x - 127.5)[..., None] < 80, ramp(y, (0, (255, 70, 70)), (64, (200, 20, 90))), checks
    )
    fill, cover = lettering("GOAL", 54, 3, 256, 64)
    return stacked(pixels(cloth), pixels(np.array(NAVY) / 255, cover), pixels(np.array([1, 0.95, 0.5]), fill))


def icons() -> Image.Image:
    """The HUD's sheet, whose parts hud.py names. It is drawn at four times its size."""
    sheet = Image.new("RGBA", (1024, 1024), (*NAVY, 0))
    pen = ImageDraw.Draw(sheet)
    pen.ellipse((8, 8, 504, 504), (*NAVY, 170), "white", 12)
    pen.arc((44, 44, 468, 468), 135, 405, (0, 0, 30, 150), 56)
    pen.ellipse((524, 12, 628, 116), None, NAVY, 42)
    pen.ellipse((532, 20, 620, 108), None, (255, 214, 50), 25)
    pen.arc((536, 24, 616, 104), 190, 290, (255, 255, 230), 12)
    turn = np.linspace(0, math.tau, 80)
    dip = 13 * np.cos(turn) - 5 * np.cos(2 * turn) - 2 * np.cos(3 * turn) - np.cos(4 * turn)
    heart = np.column_stack([704 + 54 * np.sin(turn) ** 3, 56 - 3.5 * dip]).ravel().tolist()
    pen.polygon(heart, (255, 70, 110))
    pen.line(heart, NAVY, 9, "curve")
    pen.ellipse((668, 30, 692, 50), (255, 220, 230))
    turn, reach = np.linspace(0, math.tau, 25), np.resize([58, 42], 25)
    pen.polygon(
        np.column_stack([832 + reach * np.sin(turn), 64 + reach * np.cos(turn)]).ravel().tolist(), "orange"
    )
    pen.ellipse((796, 28, 868, 100), (255, 240, 110), (255, 110, 30), 6)
    pen.polygon([(912, 20), (1012, 64), (912, 108), (934, 64)], "white", NAVY, 9)
    pen.polygon([(560, 250), (592, 250), (602, 134), (550, 134)][::-1], "white")
    for row, column in np.ndindex(3, 4):
        corner = 664 + 24 * column, 144 + 24 * row
        pen.rectangle((*corner, corner[0] + 23, corner[1] + 23), "white" if (row + column) % 2 else NAVY)
    pen.rectangle((654, 140, 664, 250), "white")
    pen.polygon([(60, 520), (1016, 520), (964, 760), (8, 760)], (*NAVY, 175))
    pen.polygon([(11, 746), (967, 746), (964, 760), (8, 760)], (255, 190, 50))
    return sheet.resize((256, 256), Image.Resampling.BOX)


def crate() -> Image.Image:
    x, y = grid(128, 128)
    edge = np.maximum(np.abs(x), np.abs(y))
    frame = (edge > 0.76) | (np.abs(x - y) < 0.17)
    raised = (
        np.asarray(Image.fromarray(frame.astype(np.uint8) * 255).filter(ImageFilter.GaussianBlur(3))) / 255
    )
    tone = np.where(frame, 0.55 + 0.4 * raised, 0.62 - raised - 0.3 * (y * 2.6 % 1 < 0.07))
    grain = 0.05 * noise(128, 128, 30, 1, stretch=8)
    return Image.fromarray(pixels(ramp(tone + grain, (0, (90, 46, 22)), (1, (255, 200, 120)))) & 0xFC | 3)


def main() -> None:
    ART.mkdir(exist_ok=True)
    gold = (-1, (255, 250, 190)), (-0.1, (255, 205, 40)), (0.25, (205, 110, 0)), (0.9, (255, 225, 110))
    steel = (-1, (255, 255, 255)), (0.05, (205, 215, 240)), (0.3, (110, 110, 150)), (1, (150, 210, 235))
    sheen = (-1, (30, 50, 80)), (-0.7, (0, 0, 0)), (0.4, (0, 0, 0)), (1, (0, 60, 80))
    pictures: dict[str, Field | Image.Image] = {
        "clouds": clouds(),
        "swell": swell(),
        "ripples": ripples(),
        "rock": rock_normals(),
        "frond": frond(),
        "gold": ball(*gold),
        "steel": ball(*steel),
        "sheen": ball(*sheen, gloss=0.6),
        "logo": logo(),
        "banner": banner(),
        "icons": icons(),
        **soft_shapes(),
    }
    for name, picture in pictures.items():
        save(name, picture)
    (ART / "caustics.vbm").write_bytes(write_vbm(caustics()))
    (ART / "blast.vbm").write_bytes(write_vbm(blast()))
    (ART / "chevrons.gidf").write_bytes(write_gidf(Bundle.from_picture(chevrons()), compress=True))
    save("crate", crate(), TEMPLATES / "python")
    (TEMPLATES / "c" / "crate.ktx").write_bytes(
        write_ktx(Picture.from_rgba([np.asarray(crate())]).to(PixelFormat.RGB565))
    )


if __name__ == "__main__":
    main()
