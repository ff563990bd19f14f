"""The things that move: the craft, rings, mines, gulls and dolphins. All face along -z."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from dreambox import sdk

RED, WHITE, NAVY, GOLD = (250, 36, 30), (255, 255, 255), (30, 50, 130), (255, 206, 40)
ENGINES = (-1.05, 0.05, 1.75), (1.05, 0.05, 1.75)
Outline = list[tuple[float, float, sdk.Color]]


def spun(outline: Outline, segments: int = 10) -> sdk.Mesh:
    """A lathe of (radius, y, colour) points."""
    return sdk.lathe([point[:2] for point in outline], segments, colors=[point[2] for point in outline])


def body(outline: Outline, at: sdk.Vector = (0, 0, 0), width: float = 1, height: float = 1) -> sdk.Mesh:
    """The same laid on its side, nose first."""
    return spun(outline, 10).transformed(sdk.transform(at, pitch=-math.pi / 2, scale=(width, 1, height)))


def wing(ribs: list[tuple[float, float, float, float, sdk.Color]], thickness: float = 0.07) -> sdk.Mesh:
    """From its root out to the right. A rib is the x, y and z of its front, its length and its colour."""
    section = np.array([(0, -1, 0.3), (0, 0, 0), (0, 1, 0.3), (0, 0, 1), (0, -1, 0.3)])[::-1]
    points = [(x, y, z) + section * (0, thickness * chord, chord) for x, y, z, chord, _ in ribs]
    return sdk.surface(points, colors=[[rib[4]] for rib in ribs])


def pair(half: sdk.Mesh) -> sdk.Mesh:
    return half + half.transformed(sdk.transform(scale=(-1, 1, 1)))


def craft() -> sdk.Mesh:
    hull: Outline = [
        (0, 3, GOLD), (0.2, 2.6, GOLD), (0.22, 2.56, RED), (0.55, 1.4, RED), (0.72, 0.2, RED),
        (0.7, -0.5, RED), (0.69, -0.54, WHITE), (0.62, -0.95, WHITE), (0.61, -0.99, RED),
        (0.36, -1.8, RED), (0, -2, NAVY),
    ]  # fmt: skip
    canopy: Outline = [
        (0, 1.3, NAVY), (0.3, 0.8, (20, 110, 220)), (0.43, 0.1, (40, 170, 255)), (0.36, -0.5, (20, 90, 200)),
        (0.35, -0.54, WHITE), (0, -1.4, WHITE),
    ]  # fmt: skip
    engine: Outline = [
        (0, 0.9, NAVY), (0.3, 1.1, NAVY), (0.38, 1, GOLD), (0.4, 0.8, WHITE), (0.47, 0, WHITE),
        (0.46, -0.6, WHITE), (0.46, -0.63, RED), (0.43, -0.9, RED), (0.43, -0.93, (90, 96, 120)),
        (0.35, -1.25, (170, 176, 200)), (0.29, -1.25, NAVY), (0, -0.9, (60, 200, 255)),
    ]  # fmt: skip
    main_wing = wing([
        (0.4, 0, -1.3, 2.6, WHITE), (1.9, -0.08, 0.05, 1.45, WHITE), (1.93, -0.08, 0.07, 1.43, NAVY),
        (2.1, -0.1, 0.22, 1.32, NAVY), (2.13, -0.1, 0.25, 1.3, RED), (2.6, -0.12, 0.7, 1, RED),
        (2.95, 0.36, 1.5, 0.45, GOLD),
    ])  # fmt: skip
    fin = wing(
        [
            (0, 0, -0.7, 1.4, WHITE),
            (0.6, 0, 0, 0.95, WHITE),
            (0.63, 0, 0.03, 0.93, RED),
            (1.2, 0, 0.75, 0.45, RED),
        ]
    )
    canard = wing([(0.2, 0, -2.1, 0.8, WHITE), (1.15, 0.05, -1.4, 0.3, GOLD)])
    x, y, z = ENGINES[1]
    side = body(engine, (x, y, z - 1.2)) + main_wing + canard
    side += fin.transformed(sdk.transform((x, 0.35, 0.7), roll=1.15))
    return body(hull, height=0.66) + body(canopy, (0, 0.33, -0.3), height=0.95) + pair(side)


def flames() -> sdk.Mesh:
    """One unit long, from the engines at z = 0."""
    outline: Outline = [
        (0.3, 0, (120, 220, 255, 200)),
        (0.26, -0.3, (20, 110, 255, 150)),
        (0, -1, (90, 60, 255, 0)),
    ]
    both = pair(body(outline, (*ENGINES[1][:2], 0)))
    return replace(both, two_sided=True)


def wake() -> sdk.Mesh:
    """Foam that spreads behind the craft."""
    behind = np.array([-2.6, -0.5, 2, 4, 7, 11])[:, None]
    across = np.array([-1.25, -1, -0.6, -0.3, 0, 0.3, 0.6, 1, 1.25])
    alpha = np.array([0, 1, 1, 0.9, 0.6, 0])[:, None] * (0, 255, 110, 60, 10, 60, 110, 255, 0)
    points = np.dstack(np.broadcast_arrays((1.5 + 0.36 * behind) * across, 0.06, behind))
    return sdk.surface(points, colors=with_alpha(WHITE, alpha), tiles=(0.7, 0.5))


def with_alpha(color: sdk.Color, alpha: ArrayLike) -> ArrayLike:
    return np.stack(np.broadcast_arrays(*color, alpha), axis=-1)


def ring() -> sdk.Mesh:
    return sdk.torus(1.3, 0.27, 14, 5).transformed(sdk.transform(pitch=math.pi / 2))


def mine() -> sdk.Mesh:
    dark = (70, 40, 120)
    shell = spun(
        [
            (0, 1.25, RED),
            (0.5, 1.14, RED),
            (0.6, 1.1, dark),
            (1.1, 0.6, dark),
            (1.26, 0, RED),
            (0.9, -0.9, dark),
        ],
        8,
    )
    spike = spun([(0, 2.05, WHITE), (0.3, 1.1, GOLD)], 3)
    turns = [(n * math.tau / 8, 0.8 + n % 2 * 0.7) for n in range(8)]
    return sdk.Mesh.join(
        [shell, *(spike.transformed(sdk.transform(yaw=yaw, pitch=tilt)) for yaw, tilt in turns)]
    )


def gulls() -> sdk.Mesh:
    """A flock, whose wings beat as it morphs."""

    def gull(lift: float) -> sdk.Mesh:
        ribs = (
            (0, 0, -0.4, 0.8, WHITE),
            (0.9, 0.5 * lift, -0.6, 0.7, WHITE),
            (2.1, 0.9 * lift - 0.2, 0.1, 0.1, NAVY),
        )
        trunk = spun([(0, 1, GOLD), (0.22, 0.4, WHITE), (0, -1.1, WHITE)], 4)
        return trunk.transformed(sdk.transform(pitch=-math.pi / 2)) + pair(wing(list(ribs)))

    up, down = gull(1.2), gull(-0.7)
    beats = up.morphing_to(down), down.morphing_to(up)
    places = (0, 0, 0), (-4, 1, 4), (4.5, -0.6, 3), (-8, -0.5, 9), (9, 1.2, 8)
    return sdk.Mesh.join(beats[n % 3 % 2].transformed(sdk.transform(at)) for n, at in enumerate(places))


def dolphin() -> sdk.Mesh:
    """It arches its back as it morphs."""
    blue = (70, 130, 215)
    outline = (
        (0, 3),
        (0.16, 2.8),
        (0.22, 2.3),
        (0.56, 1.9),
        (0.76, 0.8),
        (0.66, -0.5),
        (0.36, -1.8),
        (0.1, -2.8),
    )
    trunk = body([(radius, y, blue) for radius, y in outline], width=0.9)
    trunk = trunk.colored(np.where(trunk.vertices["normal"][:, 1:2] < -0.3, WHITE, blue))
    fin = wing([(0, 0, -0.5, 1.1, blue), (1.1, 0, 0.6, 0.15, NAVY)])
    places = sdk.transform((0, 0, 2.7)), sdk.transform((0.4, -0.3, -0.9), roll=-0.6)
    straight = trunk + pair(sdk.Mesh.join(map(fin.transformed, places)))
    straight += fin.transformed(sdk.transform((0, 0.55, 0), roll=math.pi / 2))
    arched = replace(straight, vertices=straight.vertices.copy())
    arched.vertices["position"][:, 1] -= 0.13 * arched.vertices["position"][:, 2] ** 2
    return straight.morphing_to(arched)
