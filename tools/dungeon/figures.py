"""The knight and the skeleton: simple shapes skinned to the same joints, with the same named animations.

They face +z, with their right hands at -x.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pyglm import glm

from dreambox import sdk
from tools.dungeon.glb import Array, Glb, attributes_of

STEEL, DARK, GOLD, BLUE, RED = (210, 218, 240), (30, 22, 44), (255, 200, 70), (50, 110, 255), (240, 40, 60)
BONE, LEATHER, RUST, RAG = (226, 212, 180), (130, 80, 55), (190, 130, 100), (110, 200, 90)
SIDES = ("L", 1), ("R", -1)

# Each joint's parent, and where it is at rest.
JOINTS: dict[str, tuple[str | None, tuple[float, float, float]]] = {
    "Hips": (None, (0, 0.7, 0)),
    "Chest": ("Hips", (0, 0.85, 0)),
    "Head": ("Chest", (0, 1.28, 0)),
    "Cape": ("Chest", (0, 1.25, -0.22)),
    "Hem": ("Cape", (0, 0.85, -0.33)),
    "Trail": ("Hips", (0, 0.95, 0)),
}
for side, x in SIDES:
    JOINTS[f"Arm{side}"] = "Chest", (0.37 * x, 1.17, 0)
    JOINTS[f"Elbow{side}"] = f"Arm{side}", (0.39 * x, 0.94, 0)
    JOINTS[f"Hand{side}"] = f"Elbow{side}", (0.39 * x, 0.7, 0)
    JOINTS[f"Leg{side}"] = "Hips", (0.15 * x, 0.66, 0)
    JOINTS[f"Knee{side}"] = f"Leg{side}", (0.15 * x, 0.36, 0)
NUMBERS = {name: number for number, name in enumerate(JOINTS)}

# An animation has its seconds, and evenly spaced keys for each channel that it moves. x, y and z are degrees
# of pitch, yaw and roll. A limb's x is negative forwards.
Keys = dict[str, tuple[float, ...]]
GUARD: Keys = {"ArmL.z": (14,), "ArmR.z": (-16,), "ElbowL.x": (-55,), "ElbowR.x": (-50,), "Cape.x": (6,)}
MOVES: dict[str, tuple[float, Keys]] = {
    "Idle": (1.6, {
        "Hips.lift": (0, -0.03, 0), "Chest.x": (0, 5, 0), "Head.y": (0, 9, 0, -9, 0), "Hem.x": (4, 16, 4),
        "ElbowR.x": (-50, -42, -50), "LegL.z": (7,), "LegR.z": (-7,),
    }),
    "Run": (0.52, {
        "Hips.lift": (0.08, -0.03, 0.08, -0.03, 0.08), "Chest.x": (15,), "Head.x": (-10,),
        "Chest.y": (14, 0, -14, 0, 14), "Cape.x": (30, 42, 30, 42, 30), "Hem.x": (28, 0, 28, 0, 28),
        "LegL.x": (-55, -5, 45, -15, -55), "KneeL.x": (15, 15, 45, 105, 15),
        "LegR.x": (45, -15, -55, -5, 45), "KneeR.x": (45, 105, 15, 15, 45),
        "ArmL.x": (40, 0, -45, 0, 40), "ArmR.x": (-35, 0, 40, 0, -35), "ArmR.z": (-26,),
    }),
    "Jump": (0.4, {
        "LegL.x": (-65,), "KneeL.x": (85,), "LegR.x": (20,), "KneeR.x": (40,), "ArmL.z": (70,),
        "ArmR.z": (-70,), "Cape.x": (60, 72, 60), "Hem.x": (30, 5, 30),
    }),
    "Hit": (0.45, {
        "Hips.x": (-25, -35, -15, 0), "Head.x": (-30, -20, 10, 0), "ArmL.z": (80, 70, 14),
        "ArmR.z": (-80, -70, -16), "LegL.x": (-40, -20, 0),
    }),
    "Die": (0.7, {
        "Hips.x": (-20, -70, -92, -82, -88), "Hips.lift": (0, 0, -0.5, -0.4, -0.48), "Head.y": (0, 0, 50),
        "ArmL.z": (40, 100), "ArmR.z": (-40, -80), "ElbowL.x": (0,), "ElbowR.x": (0,), "HandR.x": (0, 85),
        "LegL.z": (0, 25), "LegR.z": (0, -20), "LegR.x": (0, -50, 0),
    }),
    "Cheer": (0.7, {
        "Hips.lift": (0, 0.3, 0.38, 0.25, 0), "ArmR.z": (-140, -160, -140), "ElbowR.x": (-10,),
        "HandR.x": (85,), "ArmL.z": (40, 80, 40), "Head.x": (-15,), "KneeL.x": (0, 70, 0),
    }),
}  # fmt: skip
# Each attack lasts a second, and its blow lands after 0.4.
SPIN: Keys = {
    "Hips.y": (-40, 50, 200, 320, 360, 360), "ArmR.z": (-70, -88, -88, -88, -70, -16), "ArmL.z": (40, 70, 14),
    "ElbowR.x": (-20, 0, 0, 0, -20, -50), "HandR.x": (60, 85, 85, 85, 60, 0), "Cape.x": (20, 75, 70, 10),
    "Hips.lift": (-0.08, 0.1, 0.1, -0.05, 0), "Trail.size": (0.5, 1, 1, 1, 1, 1, 1, 0, 0, 0),
}  # fmt: skip
CHOP: Keys = {
    "ArmR.x": (-60, -150, -175, -180, -60, -35, -35, -30, -20, -10, 0),
    "ElbowR.x": (-50, -30, 0, 0, -20, -50),
    "Chest.x": (0, -14, -22, -24, 25, 32, 30, 22, 14, 6, 0), "HandR.x": (0, 20, 50, 50, 20, 0),
    "LegL.x": (0, 0, -35, -35, -20, 0), "KneeL.x": (0, 0, 35, 35, 20, 0),
}  # fmt: skip


class Part(NamedTuple):
    mesh: sdk.Mesh
    joint: str
    lower_joint: str | None = None  # which takes over below its own height
    glows: bool = False


def put(mesh: sdk.Mesh, color: sdk.Color, *at: float, **turns: Any) -> sdk.Mesh:
    return mesh.transformed(sdk.transform(at or (0, 0, 0), **turns)).colored(color)


def ball(color: sdk.Color, size: float | sdk.Vector, *at: float) -> sdk.Mesh:
    return put(sdk.sphere(1, 8), color, *at, scale=size)


def limbs(color: sdk.Color, radius: float) -> Iterator[Part]:
    rings = [
        (radius * width, y) for width, y in ((1.1, 0.26), (1, 0.08), (1.15, 0), (1, -0.08), (0.9, -0.26))
    ]
    for side, _ in SIDES:
        for upper, lower in ("Arm", "Elbow"), ("Leg", "Knee"):
            yield Part(put(sdk.lathe(rings, 6), color, *JOINTS[lower + side][1]), upper + side, lower + side)


def sword(color: sdk.Color, length: float) -> Part:
    blade = sdk.lathe([(0, length), (0.1, length - 0.2), (0.075, 0.12)], 4).faceted()
    hilt = put(sdk.box(0.09, 0.06, 0.38), GOLD, 0, 0.12, 0) + ball(GOLD, 0.06, 0, -0.15, 0)
    whole = put(blade, color, scale=(0.4, 1, 1)) + hilt
    return Part(whole.transformed(sdk.transform(JOINTS["HandR"][1], pitch=math.pi / 2)), "HandR")


def cape(color: sdk.Color, length: float) -> Part:
    down, across = np.meshgrid(np.linspace(0, 1, 5), np.linspace(-1, 1, 7), indexing="ij")
    depth = -0.25 - 0.16 * down + 0.1 * across**2 + 0.035 * down * np.cos(3 * math.pi * across)
    sheet = np.dstack([across * (0.24 + 0.16 * down), 1.27 - length * down, depth])
    return Part((sdk.surface(sheet) + sdk.surface(sheet[:, ::-1])).colored(color), "Cape", "Hem")


def knight() -> Iterator[Part]:
    helm = [(0, 1.9), (0.17, 1.86), (0.29, 1.75), (0.33, 1.6), (0.33, 1.38), (0.27, 1.27), (0, 1.25)]
    visor = [
        [(0.338 * math.sin(turn), y, 0.338 * math.cos(turn)) for turn in np.linspace(-1, 1, 7)]
        for y in (1.61, 1.47)
    ]
    head = put(sdk.lathe(helm, 12), STEEL) + put(sdk.cylinder(0.342, 0.055, 12), GOLD, 0, 1.66, 0)
    head += sdk.surface(visor).colored(DARK) + put(sdk.box(0.06, 0.36, 0.05), GOLD, 0, 1.5, 0.35)
    for size, y, z in (0.11, 1.96, 0.05), (0.14, 2.02, -0.11), (0.13, 1.96, -0.29), (0.09, 1.82, -0.41):
        head += ball(RED, (0.7 * size, size, 1.2 * size), 0, y, z)
    yield Part(head, "Head")
    tunic = sdk.lathe([(0.12, 1.3), (0.29, 1.2), (0.32, 1.02), (0.25, 0.82), (0.34, 0.56), (0, 0.56)], 10)
    yield Part(put(tunic, BLUE, scale=(1, 1, 0.8)), "Chest", "Hips")
    yield Part(put(sdk.cylinder(0.28, 0.08, 10), GOLD, 0, 0.8, 0, scale=(1, 1, 0.82)), "Chest", "Hips")
    yield Part(ball(STEEL, (0.27, 0.2, 0.2), 0, 1.07, 0.1), "Chest")
    yield from limbs((150, 156, 190), 0.085)
    for side, x in SIDES:
        yield Part(ball((150, 240, 255), (0.04, 0.05, 0.02), 0.125 * x, 1.54, 0.32), "Head", glows=True)
        yield Part(ball(STEEL, (0.17, 0.14, 0.17), 0.37 * x, 1.19, 0), f"Arm{side}")
        yield Part(ball(LEATHER, 0.11, 0.39 * x, 0.7, 0), f"Hand{side}")
        yield Part(ball(STEEL, (0.125, 0.12, 0.2), 0.15 * x, 0.1, 0.05), f"Knee{side}")
    rings = [(0, 0.12), (0.08, 0.08), (0.09, 0.06), (0.26, 0.03), (0.27, 0.05), (0.32, 0), (0, 0)]
    shield = sdk.lathe(rings, 12, colors=[GOLD, GOLD, BLUE, BLUE, GOLD, GOLD, LEATHER])
    yield Part(shield.transformed(sdk.transform((0.5, 0.8, 0), roll=-math.pi / 2)), "ElbowL")
    yield sword(STEEL, 1.15)
    yield cape(RED, 0.85)


def skeleton() -> Iterator[Part]:
    skull = put(sdk.sphere(0.31, 10), BONE, 0, 1.62, 0) + ball(DARK, (0.035, 0.05, 0.03), 0, 1.48, 0.27)
    skull += ball(DARK, (0.17, 0.07, 0.17), 0, 1.35, 0.07) + ball(BONE, (0.19, 0.06, 0.2), 0, 1.28, 0.08)
    for x in -0.1, -0.035, 0.035, 0.1:
        skull += put(sdk.box(0.05, 0.09, 0.04), BONE, x, 1.38, 0.25 - abs(x) / 3)
    yield Part(skull, "Head")
    yield Part(put(sdk.cylinder(0.05, 0.7, 6), BONE, 0, 1, -0.06), "Chest", "Hips")
    for radius, y in (0.27, 1.16), (0.23, 1.04), (0.17, 0.92):
        yield Part(put(sdk.torus(radius, 0.04, 8, 4), BONE, 0, y, 0, scale=(1, 1, 0.7)), "Chest")
    yield Part(put(sdk.lathe([(0, 0.8), (0.19, 0.78), (0.28, 0.52), (0, 0.6)], 7), RAG), "Hips")
    yield from limbs(BONE, 0.048)
    for side, x in SIDES:
        yield Part(ball(DARK, (0.1, 0.1, 0.07), 0.125 * x, 1.6, 0.235), "Head")
        yield Part(ball((255, 70, 40), 0.045, 0.12 * x, 1.6, 0.29), "Head", glows=True)
        yield Part(put(sdk.cone(0.08, 0.34, 6), RUST, 0.28 * x, 1.9, 0, roll=-0.6 * x), "Head")
        yield Part(ball(BONE, 0.09, 0.35 * x, 1.18, 0), f"Arm{side}")
        yield Part(ball(BONE, 0.08, 0.39 * x, 0.7, 0), f"Hand{side}")
        yield Part(ball(BONE, (0.09, 0.07, 0.17), 0.15 * x, 0.06, 0.06), f"Knee{side}")
    yield sword(RUST, 1)


def trail() -> sdk.Mesh:
    """The arc that follows a spinning sword, and fades behind it."""
    across, behind = np.meshgrid(np.linspace(0, 1, 3), np.linspace(0, 1, 16), indexing="ij")
    radius, angle = 1 + 0.9 * behind + across * (1.2 - 0.9 * behind), -math.pi / 2 - 4 * behind
    points = np.dstack([radius * np.sin(angle), 0 * radius, radius * np.cos(angle)])
    colors = np.dstack([110 + 145 * across, 200 + 55 * across, 255 + 0 * across, 240 * across * (1 - behind)])
    return sdk.surface(points, colors=colors.astype(np.uint8))


def skinned(parts: list[Part]) -> dict[str, Array]:
    rows = []
    for mesh, joint, lower_joint, _ in parts:
        attributes, lower = attributes_of(mesh), lower_joint or joint
        del attributes["TEXCOORD_0"]
        below = JOINTS[lower][1][1] - attributes["POSITION"][:, 1]
        share = (0.5 + below / 0.2).clip(0, 1).round(2) * (lower != joint)
        weights = np.column_stack([1 - share, share, 0 * share, 0 * share])
        joints = np.where(weights > 0, [NUMBERS[joint], NUMBERS[lower], 0, 0], 0).astype(np.uint8)
        rows.append({**attributes, "JOINTS_0": joints, "WEIGHTS_0": weights})
    return {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}


def add_animation(glb: Glb, name: str, seconds: float, keys: Keys) -> None:
    moments = np.linspace(0, 1, 21)

    def curve(channel: str) -> Array:
        values = keys.get(channel, (0,))
        return np.asarray(np.interp(moments, np.linspace(0, 1, len(values)), values))

    tracks = {
        ("Hips", "translation"): JOINTS["Hips"][1] + np.outer(curve("Hips.lift"), (0, 1, 0)),
        ("Trail", "scale"): np.outer(curve("Trail.size"), (1, 1, 1)),
    }
    for joint in sorted({channel.partition(".")[0] for channel in keys}):
        angles = np.radians([curve(f"{joint}.{axis}") for axis in "xyz"]).T
        turns = (glm.quat_cast(sdk.transform(pitch=x, yaw=y, roll=z)) for x, y, z in angles)
        tracks[joint, "rotation"] = np.array([(turn.x, turn.y, turn.z, turn.w) for turn in turns])
    times = glb.bounded(seconds * moments)
    glb.add(
        "animations",
        name=name,
        samplers=[{"input": times, "output": glb.accessor(values)} for values in tracks.values()],
        channels=[
            {"sampler": number, "target": {"node": NUMBERS[joint], "path": path}}
            for number, (joint, path) in enumerate(tracks)
        ],
    )


def write_figure(path: Path, parts: list[Part], attack: Keys) -> None:
    glb = Glb()
    for name, (parent, at) in JOINTS.items():
        node: dict[str, Any] = {"translation": np.subtract(at, JOINTS[parent][1] if parent else 0).tolist()}
        if children := [NUMBERS[child] for child in JOINTS if JOINTS[child][0] == name]:
            node["children"] = children
        if name == "Trail" and "Trail.size" in attack:
            node |= {
                "mesh": glb.flat_mesh((trail(), glb.material(lit=False, clear=True))),
                "scale": [0, 0, 0],
            }
        glb.add("nodes", name=name, **node)
    unbind = np.array([sdk.transform(-glm.vec3(at)).to_list() for _, at in JOINTS.values()])
    skin = glb.add("skins", joints=[*NUMBERS.values()], inverseBindMatrices=glb.accessor(unbind))
    primitives = [
        glb.primitive(skinned([part for part in parts if part.glows == glows]), glb.material(lit=not glows))
        for glows in (False, True)
    ]
    glb.add("nodes", name="Body", skin=skin, mesh=glb.add("meshes", primitives=primitives))
    for name, (seconds, keys) in {**MOVES, "Attack": (1, attack)}.items():
        add_animation(glb, name, seconds, GUARD | keys)
    glb.save(path)


def write(folder: Path) -> None:
    write_figure(folder / "knight.glb", [*knight()], SPIN)
    write_figure(folder / "skeleton.glb", [*skeleton()], CHOP)
