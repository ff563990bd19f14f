"""The keep, built from a plan, with its lamps and with empty nodes for where things start."""

import itertools
import math
from collections import defaultdict
from pathlib import Path

import numpy as np

from dreambox import sdk
from tools.dungeon import pictures
from tools.dungeon.figures import GOLD, LEATHER, put
from tools.dungeon.glb import Array, Glb

# North is up.  # wall   T torch   W window   b banner   ~ lava   1 to 4 steps   = carpet   P pillar
# o barrel   G gate   E exit   H hero   B brazier, and F one on the top step
# S skeleton, and s one for the higher difficulties
PLAN = """
#########################
###########SES###########
###########S=S###########
##W#T#W#b#T.G.T#b#W#T#W##
#4444321.s.===...~~~~~~~#
b4F44321.S.===.s.~~~..B.b
#4444321P..===..P~.~....#
T1111111...===...~~~.S.sT
#..S.s..P.s===S.P~~~~~~~#
W.s........===..s...~~..W
#oo...s.P..===..P..S...o#
#~~~..~~~~~===~~~~~~~.~~#
T~~~..~~~~~===~~~~~~~~~~T
#~~~..~~~~~===~~~~~~~.~~#
#o......P..===..P....S..#
W...S......===.....s.S.sW
#~~~.~~~P..===..P.......#
T~....s~...=H=...1111111T
#~.S...~P..===..P1234444#
b~.B...~...===...12344F4b
#~~~~~~~oo.===..o1234444#
##W#T#W#b#T#W#T#b#W#T#W##
""".strip().splitlines()
CELL, WALL_HEIGHT, PILLAR_HEIGHT, LAVA_HEIGHT, TEXTURE_SIZE = 2, 6, 4.2, -0.6, 4
WALLS = "#TWb"
HEIGHTS = {**dict.fromkeys(WALLS, WALL_HEIGHT), "~": LAVA_HEIGHT, "1": 0.4, "2": 0.8, "3": 1.2}
HEIGHTS |= {"4": 1.6, "F": 1.6}
SPAWNS = {"H": "Hero", "E": "Exit", "B": "Brazier", "F": "Brazier", "S": "Skeleton", "s": "Skeleton"}
WHITE, TRIM, IRON, SLATE = (255, 255, 255), (215, 205, 225), (84, 80, 104), (90, 110, 220)
FIRE, EMBER, MAGIC = (255, 160, 60), (190, 70, 10), (90, 220, 255)


def mark(column: int, row: int) -> str:
    return PLAN[row][column] if 0 <= row < len(PLAN) and 0 <= column < len(PLAN[0]) else "#"


def height(column: int, row: int) -> float:
    return HEIGHTS.get(mark(column, row), 0)


def quad(left: float, right: float, low: float, high: float, z: float, v: float = 1) -> sdk.Mesh:
    """Upright, facing +z."""
    corners = [(left, low, z), (right, low, z), (right, high, z), (left, high, z)]
    return sdk.Mesh.of(corners, [(0, 1, 2), (0, 2, 3)], uvs=[(0, v), (1, v), (1, 0), (0, 0)])


def projected(mesh: sdk.Mesh) -> sdk.Mesh:
    """With its texture laid on from the nearest axis, so that neighbours match."""
    flat = mesh.faceted().triangles()
    vertices = flat.vertices
    axes = np.array([(2, 1), (0, 2), (0, 1)])[np.abs(vertices["normal"] * (1, 1.1, 1.05)).argmax(axis=1)]
    vertices["uv"] = np.take_along_axis(vertices["position"], axes, axis=1) / -TEXTURE_SIZE
    return flat


def arch(half_span: float, top: float, depth: float) -> sdk.Mesh:
    """A wall along x, from a half circle about the origin up to `top`."""
    angles = np.linspace(0, math.pi, 9)
    x, y = half_span * np.cos(angles), half_span * np.sin(angles)
    outline = (top, depth / 2), (y, depth / 2), (y, -depth / 2), (top, -depth / 2), (top, depth / 2)
    rows: Array = np.array([np.column_stack(np.broadcast_arrays(x, up, z)) for up, z in outline])
    return sdk.surface(rows[:, ::-1])


class Builder:
    def __init__(self) -> None:
        self.glb = Glb()
        self.meshes: dict[str, list[sdk.Mesh]] = defaultdict(list)
        self.counts: dict[str, int] = defaultdict(int)
        self.place = sdk.transform()  # what is added is relative to this

    def add(self, material: str, *meshes: sdk.Mesh) -> None:
        self.meshes[material] += [mesh.transformed(self.place) for mesh in meshes]

    def name(self, kind: str) -> str:
        self.counts[kind] += 1
        return f"{kind}{self.counts[kind]}"

    def lamp(self, kind: str, color: tuple[int, int, int], reach: float, *at: float) -> None:
        self.glb.lamp(self.name(kind), sdk.locate(self.place, at), color, reach)

    def cell(self, column: int, row: int) -> None:
        here, top = mark(column, row), height(column, row)
        middle = CELL * (column - len(PLAN[0]) // 2), top, CELL * (row - len(PLAN) // 2)
        for turn, (right, down) in enumerate([(0, 1), (1, 0), (0, -1), (-1, 0)]):
            if (foot := height(column + right, row + down)) < top:
                self.place = sdk.transform((middle[0], 0, middle[2]), yaw=turn * math.pi / 2)
                self.face(here, foot, top)
        self.place = sdk.transform(middle)
        if here == "~":
            if (column + 2 * row) % 4 == 0:
                self.lamp("Glow", EMBER, 6, 0, 1.3, 0)
        elif here not in WALLS:
            self.add("floor", sdk.plane(CELL))
        if here in "=HG" and column == len(PLAN[0]) // 2:
            self.add("cloth", put(sdk.plane(CELL), WHITE, 0, 0.02, 0, scale=(1.4, 1, 1)))
        if here == "P":
            self.pillar(joined=mark(column, row + 2) == "P", inward=1 if middle[0] < 0 else -1)
        elif here == "o":
            staves = [(0, 1.25), (0.52, 1.3), (0.63, 1), (0.66, 0.9), (0.66, 0.4), (0.63, 0.3), (0.52, 0)]
            wood = 215, 140, 80
            self.add("plain", sdk.lathe(staves, 8, colors=[LEATHER, wood, IRON, wood, wood, IRON, wood]))
        elif here in "BF":
            bowl = [(0, 1), (0.62, 1.05), (0.75, 1.2), (0.6, 0.8), (0.2, 0.6), (0.25, 0.2), (0.55, 0)]
            self.add("plain", sdk.lathe(bowl, 8, colors=[IRON, IRON, GOLD, GOLD, IRON, IRON, GOLD]))
        elif here == "G":
            self.gatehouse()
        elif here == "E":
            self.add("portal", quad(-3, 3, 0, WALL_HEIGHT, -0.95))
            self.lamp("Portal", (30, 110, 200), 13, 0, 2.5, 1)
        if here in SPAWNS:
            name = SPAWNS[here] if here in "HE" else self.name(SPAWNS[here])
            self.glb.add("nodes", name=name, translation=middle)

    def face(self, here: str, foot: float, top: float) -> None:
        """The side of a cell, cut up so that a brazier's light has vertices to fall on."""
        cuts = [foot, *(y for y in (2, 4) if foot < y < top), top]
        self.add("bricks", *(quad(-1, 1, low, high, 1) for low, high in itertools.pairwise(cuts)))
        if here in WALLS:
            self.add("bricks", put(sdk.box(2, 0.4, 0.6), TRIM, 0, top, 1))
            self.add("bricks", put(sdk.box(1.1, 0.8, 0.5), WHITE, 0, top + 0.6, 1))
        if here == "T":
            self.torch(3.2, 1.35)
        elif here == "b":
            self.add("cloth", quad(-0.8, 0.8, 2.4, 5.6, 1.06, v=2))
        elif here == "W":
            glass = [(40, 70, 220)] * 2 + [MAGIC, MAGIC, WHITE, MAGIC, MAGIC]
            for material, colors, width, z in (
                ("plain", [IRON] * 7, 0.75, 1.03),
                ("bright", glass, 0.55, 1.06),
            ):
                outline = [(-1, 2.8), (1, 2.8), (1, 4.4), (0.6, 5), (0, 5.4), (-0.6, 5), (-1, 4.4)]
                points = [(x * width, 4 + (y - 4) * (0.45 + width * 0.8), z) for x, y in outline]
                self.add(material, sdk.Mesh.of(points, [(0, n, n + 1) for n in range(1, 6)], colors=colors))
            bars = quad(-0.05, 0.05, 2.8, 5.3, 1.1) + quad(-0.6, 0.6, 4.1, 4.2, 1.1)
            self.add("plain", bars.colored(IRON))
            self.lamp("Window", (40, 130, 190), 6, 0, 3.5, 2.2)

    def torch(self, y: float, z: float) -> None:
        holder = sdk.lathe([(0, 0), (0.22, 0), (0.07, -0.25), (0.04, -0.9)], 5)
        self.add("plain", put(holder, IRON, 0, y - 0.4, z, pitch=0.3))
        self.glb.add("nodes", name=self.name("Torch"), translation=[*sdk.locate(self.place, (0, y, z))])
        self.lamp("Torchlight", FIRE, 9, 0, y, z + 0.6)

    def pillar(self, joined: bool, inward: int) -> None:
        top = PILLAR_HEIGHT
        shaft = [
            (0, top),
            (0.85, top),
            (0.85, top - 0.3),
            (0.55, top - 0.6),
            (0.55, 0.6),
            (0.8, 0.4),
            (0.8, 0),
        ]
        self.add("bricks", put(sdk.lathe(shaft, 8), TRIM, yaw=math.pi / 8))
        self.add("bricks", put(sdk.box(1.1, 2.2, 1), TRIM, 0, top + 1.1, 0))
        self.add("plain", put(sdk.cone(0.8, 1, 4), SLATE, 0, top + 2.7, 0, yaw=math.pi / 4))
        if joined:
            self.add("bricks", put(arch(1.5, 2, 0.9), WHITE, 0, top, CELL, yaw=math.pi / 2))
        self.place = sdk.compose(self.place, sdk.transform(yaw=inward * math.pi / 2))
        if joined:
            self.torch(3, 0.85)

    def gatehouse(self) -> None:
        self.add("bricks", put(arch(3, 6, 2.6), TRIM, 0, 3, 0))
        self.add("bricks", *(put(sdk.box(1.1, 0.8, 0.5), WHITE, x, 9.4, 1) for x in (-2, 0, 2)))
        self.add("cloth", quad(-0.9, 0.9, 6.6, 8.4, 1.36))
        self.add("gate", *(put(sdk.box(0.16, 6, 0.16), IRON, x, 3, 0) for x in np.linspace(-2.7, 2.7, 10)))
        self.add("gate", *(put(sdk.box(6, 0.16, 0.22), IRON, 0, y, 0) for y in (0.7, 2, 3.3, 4.6)))

    def tower(self, x: float, z: float, radius: float, top: float) -> None:
        self.place = sdk.transform((x, top, z), yaw=math.pi / 8)
        wide = 1.25 * radius
        self.add("bricks", sdk.lathe([(wide, 0), (wide, -1.2), (radius, -2), (radius, WALL_HEIGHT - top)], 8))
        self.add(
            "plain",
            put(sdk.lathe([(0, 3 * radius), (0.6 * radius, radius), (1.2 * wide, 0), (0, 0)], 8), SLATE),
        )
        for side in range(8):
            slit = quad(-0.25, 0.25, -4.2, -2.8, 0.93 * radius)
            self.add("bright", put(slit, FIRE, yaw=(side + 0.5) * math.pi / 4))

    def joined(self, material: str) -> sdk.Mesh:
        return sdk.Mesh.join(self.meshes[material])


def sky_dome() -> sdk.Mesh:
    angles = np.linspace(1.3, -0.05, 8)
    dome = sdk.lathe(
        [(0, 150), *zip(150 * np.cos(angles), 150 * np.sin(angles), strict=True)], 16
    ).triangles()
    vertices = dome.vertices
    vertices["uv"][:, 0] *= 2
    vertices["uv"][:, 1] = (1 - np.arcsin((vertices["position"][:, 1] / 150).clip(0, 1)) / 0.9).clip(
        0.02, 0.98
    )
    return dome


def write(folder: Path) -> None:
    keep = Builder()
    # The spare skeletons come last, so that the game can take as many as it likes from the start.
    places = itertools.product(range(len(PLAN[0])), range(len(PLAN)))
    for column, row in sorted(places, key=lambda place: mark(*place) == "s"):
        keep.cell(column, row)
    for x in -1, 1:
        for tower in (
            (5.6 * x, -17.6, 2.2, 12),
            (25 * x, -17, 3, 13),
            (25 * x, 21, 3, 13),
            (14 * x, -30, 3, 17),
        ):
            keep.tower(*tower)
    keep.tower(0, -38, 4.5, 21)

    glb = keep.glb
    plain, bright, clear = glb.material(), glb.material(lit=False), glb.material(lit=False, clear=True)
    lava = projected(put(sdk.plane(48, 36, divisions=6), WHITE, 0, LAVA_HEIGHT, 2))
    moon = put(quad(-26, 26, -26, 26, 0), WHITE, -14, 62, -112, yaw=0.12, pitch=0.35)
    beam = sdk.lathe([(0.25, 16), (0.4, 4), (0.5, 1)], 8, colors=[(*MAGIC, 0), (*MAGIC, 50), (*MAGIC, 110)])
    for name, parts in {
        "Stone": [
            (projected(keep.joined("floor")), glb.material(pictures.flagstones())),
            (projected(keep.joined("bricks")), glb.material(pictures.bricks())),
            (keep.joined("cloth"), glb.material(pictures.cloth())),
            (keep.joined("plain"), plain),
            (keep.joined("bright"), bright),
            (keep.joined("portal"), glb.material(pictures.portal(), lit=False)),
        ],
        "Gate": [(keep.joined("gate"), plain)],
        "Lava": [(lava, glb.material(pictures.lava(), lit=False))],
        "Sky": [
            (sky_dome(), glb.material(pictures.sky(), lit=False)),
            (moon, glb.material(pictures.moon(), lit=False, clear=True)),
        ],
        "Beam": [(beam, clear)],
    }.items():
        glb.add("nodes", name=name, mesh=glb.flat_mesh(*parts))
    glb.save(folder / "keep.glb")
