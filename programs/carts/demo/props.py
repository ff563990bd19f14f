"""The things that stand still: islands, arches, palms and buildings."""

import math
import random
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dreambox import sdk

from .models import GOLD, NAVY, RED, WHITE, Outline, spun

SAND, GRASS, MOSS = (255, 240, 180), (116, 214, 56), (52, 160, 62)
ROCK, PALE, DARK = (255, 146, 76), (255, 214, 146), (186, 100, 80)
WOOD, STRAW = (150, 100, 66), (236, 190, 100)
TILE = 21  # of the rock's texture, in the world


def swaying(mesh: sdk.Mesh, reach: ArrayLike = (0, 0, 0), phase: ArrayLike = 0) -> sdk.Mesh:
    """With the input that breeze.vu moves it by."""
    sway = np.zeros((len(mesh.vertices), 4))
    sway[:, :3], sway[:, 3] = reach, phase
    return mesh.with_inputs(sway=sway)


def _rock(points: NDArray[Any], colors: ArrayLike, girth: float) -> sdk.Mesh:
    """A surface whose last column is its first, with the texture at an even size."""
    points[:, -1] = points[:, 0]
    length = np.sqrt((np.diff(points, axis=0) ** 2).sum(axis=2)).mean(axis=1).cumsum()
    mesh = sdk.surface(points, colors=colors, tiles=(max(round(girth / TILE), 1), len(length)))
    v = mesh.vertices["uv"][:, 1]
    v[:] = np.append(0, length / TILE)[np.rint(v).astype(int)]
    return mesh


def _jitter(chance: random.Random, rows: int, columns: int) -> NDArray[Any]:
    return np.array([[2 * chance.random() - 1 for _ in range(columns)] for _ in range(rows)])


def crag(chance: random.Random, outline: Outline, radius: float, height: float, segments: int) -> sdk.Mesh:
    """A rough lathe of an outline that is one unit wide and high."""
    radii, heights = (np.array([point[axis] for point in outline])[:, None] for axis in (0, 1))
    lobes, bumps = _jitter(chance, 1, segments + 1), _jitter(chance, len(outline), segments + 1)
    radii = radius * radii * (1 + 0.17 * lobes + 0.075 * bumps)
    heights = height * heights * (1 + 0.05 * (radii > 0) * np.roll(lobes, 1))
    angles = np.linspace(-math.pi, math.pi, segments + 1)
    colors = np.array([[point[2]] for point in outline]) * (0.96 + 0.06 * bumps[..., None])
    colors[:, -1] = colors[:, 0]
    return _rock(np.dstack([radii * np.sin(angles), heights, radii * np.cos(angles)]), colors, 5.5 * radius)


def mesa(chance: random.Random, radius: float, height: float) -> sdk.Mesh:
    outline: Outline = [
        (0, 1.08, GRASS), (0.66, 1.02, GRASS), (0.86, 0.9, MOSS), (0.72, 0.86, DARK), (0.7, 0.68, ROCK),
        (0.86, 0.58, PALE), (0.8, 0.44, DARK), (0.88, 0.27, ROCK), (1.04, 0.2, PALE), (1.1, 0, DARK),
    ]  # fmt: skip
    return crag(chance, outline, radius, height, 11 if radius > 9 else 7)


def beach(chance: random.Random, radius: float) -> sdk.Mesh:
    outline: Outline = [
        (0, 1, (24, 110, 56)),
        (0.42, 0.92, MOSS),
        (0.6, 0.7, GRASS),
        (0.65, 0.5, SAND),
        (0.92, 0.17, SAND),
        (1, 0, STRAW),
    ]
    return swaying(crag(chance, outline, radius, 3.6, 14))


def arch(chance: random.Random, span: float, height: float) -> sdk.Mesh:
    """Across the course."""
    along, around = np.linspace(0, math.pi, 15)[:, None], np.linspace(0, math.tau, 9)
    girth = (4.2 + 4 * np.abs(np.cos(along)) ** 5) * (1 + 0.16 * _jitter(chance, 15, 9))
    out = girth * np.cos(around)
    x, y = (span + out) * np.cos(along), (height + out) * np.abs(np.sin(along)).round(9) ** 0.7
    colors = np.where((np.sin(y * 0.55) > 0.3)[..., None], PALE, ROCK)
    colors = np.where((np.cos(around) * np.sin(along) > 0.6)[..., None], GRASS, colors)
    return _rock(np.dstack([x, y, 1.3 * girth * np.sin(around)]), colors, 36)


def shoal(radius: float) -> sdk.Mesh:
    """Pale water and surf about an island."""
    outline: Outline = [
        (radius * 0.8, 0.06, (*WHITE, 255)),
        (radius * 1.1, 0.06, (235, 255, 250, 235)),
        (radius * 1.2, 0.06, (90, 255, 225, 150)),
        (radius * 1.6, 0.06, (30, 230, 215, 0)),
    ]
    return spun(outline, 9)


def shadow(width: float, depth: float) -> sdk.Mesh:
    """On the water."""
    disc = spun([(0, 0.08, (0, 20, 70, 130)), (0.75, 0.08, (0, 20, 70, 120)), (1, 0.08, (0, 20, 70, 0))], 9)
    return disc.transformed(sdk.transform(scale=(width / 2, 1, depth / 2)))


def fronds(count: int, length: float, droop: float) -> sdk.Mesh:
    along, across = np.linspace(0, 1, 4)[:, None], np.array([-1, 0, 1])
    leaves = []
    for number in range(count):
        rise = (0.45, 1.05, 0.75)[number % 3]
        y = length * (rise * along - droop * along**2 - 0.1 * np.abs(across))
        leaf = sdk.surface(np.dstack(np.broadcast_arrays(length * 0.23 * across, y, length * along)))
        leaves.append(leaf.transformed(sdk.transform(yaw=number * 2.4)))
    return sdk.Mesh.join(leaves)


def palm(height: float, lean: float) -> tuple[sdk.Mesh, sdk.Mesh]:
    """Its trunk, and its leaves."""
    trunk = spun([(0.3 + 0.06 * n, height * (1 - n / 4), (STRAW, WOOD)[n % 2]) for n in range(5)], 4)
    points = trunk.vertices["position"]
    bend = (points[:, 1:2] / height) ** 2
    points[:, :1] += lean * bend
    leaves = fronds(8, 6.2, 0.95)
    out = np.linalg.norm(leaves.vertices["position"][:, ::2], axis=1, keepdims=True) / 6
    leaves = leaves.transformed(sdk.transform((lean, height, 0)))
    return swaying(trunk, bend * (0.4, 0, 0)), swaying(leaves, (0.4, 0, 0) + out * (0, 0.55, 0), out[:, 0])


def hut() -> sdk.Mesh:
    outline: Outline = [
        (0, 8, WOOD), (1.6, 5.8, RED), (4.4, 3.6, RED), (4.4, 3.6, WOOD), (2.8, 3.7, WOOD),
        (2.8, 3.7, (170, 170, 200)), (2.8, 0, WHITE),
    ]  # fmt: skip
    door = sdk.box(1.5, 2.4, 5.3).colored(NAVY).transformed(sdk.transform((0, 1.6, 0), yaw=math.pi / 6))
    return swaying(spun(outline, 6) + door)


def buoy(color: sdk.Color) -> sdk.Mesh:
    outline: Outline = [(0, 2.1, WHITE), (0.3, 1.1, WHITE), (0.32, 1.05, color), (0.7, 0.15, color)]
    return swaying(spun(outline, 5), (0.1, 0.14, 0))


def balloon(*stripes: sdk.Color) -> sdk.Mesh:
    radii, heights = np.array([(0, 9), (3.6, 8), (6, 5.4), (6.6, 2), (5.2, -1.8), (1.4, -6.6)]).T[..., None]
    seams = np.array([0, math.tau / 12])
    gore = sdk.surface(np.dstack(np.broadcast_arrays(radii * np.sin(seams), heights, radii * np.cos(seams))))
    gores = (
        gore.colored(stripes[n % len(stripes)]).transformed(sdk.transform(yaw=n * seams[1]))
        for n in range(12)
    )
    basket = sdk.box(1.7).colored(WOOD).transformed(sdk.transform((0, -8.4, 0)))
    return swaying(sdk.Mesh.join([*gores, basket]), (0, 0.6, 0))


def tower(height: float, radius: float, bands: int) -> sdk.Mesh:
    """Striped, with a lamp on top."""
    lamp: Outline = [
        (0, 2.5, RED), (0.95, 1.45, RED), (0.6, 1.45, GOLD), (0.6, 0.4, (255, 255, 200)), (1.15, 0.4, NAVY),
        (1.15, 0.15, NAVY), (0.7, 0, NAVY),
    ]  # fmt: skip
    outline: Outline = [(radius * r, height + radius * y, color) for r, y, color in lamp]
    for band in range(bands):
        for down in (band / bands, (band + 1) / bands):
            outline.append((radius * (0.7 + 0.45 * down), height * (1 - down), (WHITE, RED)[band % 2]))
    return swaying(spun(outline, 10))


def banner(width: float, height: float) -> sdk.Mesh:
    across = np.linspace(-1, 1, 13)
    points = np.dstack(np.broadcast_arrays(width / 2 * across, np.array([[height], [0]]) + across**2, 0))
    cloth = sdk.surface(points)
    cloth.vertices["normal"] = 0.6, 0.7, 0.4  # to the light
    x = cloth.vertices["position"][:, :1] / width * 2
    return swaying(cloth, (1 - x * x) * (0, 0.3, 1.2), 5 * x[:, 0])


def slipway(length: float, rise: float) -> sdk.Mesh:
    """A pad, or with a `rise` a ramp, that ends at z = 0."""
    rows = np.linspace(0, 1, 4)[:, None]
    points = np.dstack(np.broadcast_arrays((-3.6, 3.6), 0.15 + rise * (1 - rows) ** 2, length * rows))
    return sdk.surface(points, tiles=(1, round(length / 9)))


def slipway_frame(length: float, rise: float) -> sdk.Mesh:
    """Floats along its sides."""
    rows, around = np.linspace(0, 1, 4)[:, None], np.linspace(0, math.tau, 5)
    top = 0.55 + rise * (1 - rows) ** 2
    x, y = 0.5 * np.sin(around), top * (np.cos(around) > -0.5) * (0.8 + 0.2 * np.cos(around))
    rail = sdk.surface(np.dstack(np.broadcast_arrays(x, y, length * rows)), colors=GOLD)
    return swaying(sdk.Mesh.join(rail.transformed(sdk.transform((side, 0, 0))) for side in (-4, 4)))
