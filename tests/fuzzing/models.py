"""Damaged models. Whatever loads is then posed, lit, cut at the far plane and drawn, in checked kernels."""

import copy
import math
from functools import cache, partial

import numpy as np
from fuzzing.mutator import EXTREMES, mutate
from PIL import Image
from sdk.sketches import encoded

from dreambox import Console, DreamboxError, sdk
from dreambox.sdk.models.loading import load_model
from tools.gltf_maker import creature, turn

OBJ = b"""mtllib a.mtl
o Wall
v 0 0 0 1 0 0
v 3 0 0
v 3 3 0
v 1 1 0
v 0 3 1
vt 0 1
vn 0 0 1
usemtl a
s 1
f 1/1/1 2/1 3//1 4 -1
g Rope
l 1 2 3
p 4
"""
MTL = b"newmtl a\nKd 1 0.5 0\nKe 0 0 1\nd 0.5\nTr 0\nmap_Kd -s 2 2 1 -o 1 -clamp on a.png\nmap_d a.png\n"
PNG = encoded(Image.new("RGBA", (3, 2), (9, 9, 9, 99)))
VALUES = [
    *EXTREMES,
    *range(12),
    -1,
    0.5,
    1e17,
    1e30,
    2**63,
    math.nan,
    None,
    True,
    "",
    "VEC4",
    [],
    {},
    [0, 0],
    [[1]],
]


@cache
def rich_gltf():
    """With some of everything that is read."""
    file = creature(16, 3, ["Run"], side=2, keys=3)
    points, lights = np.eye(4, 3), [{"type": "point", "range": 3, "color": [1, 1, 0]}]
    change = file.accessor(points)
    indices = {"bufferView": file.view(b"\1"), "componentType": 5121}
    file.json["accessors"][change]["sparse"] = {"count": 1, "indices": indices, "values": {"bufferView": 1}}
    use = {
        "index": 0,
        "texCoord": 0,
        "extensions": {"KHR_texture_transform": {"rotation": 1, "scale": [1, 2]}},
    }
    material = {
        "alphaMode": "MASK",
        "emissiveFactor": [1, 0, 0],
        "pbrMetallicRoughness": {"baseColorTexture": use},
    }
    colors = file.accessor(np.full((4, 4), 200), "uint8", normalized=True)
    attributes = {"POSITION": points, "TEXCOORD_0": points[:, :2], "COLOR_0": colors}
    for mode in 0, 2, 5:
        mesh = file.mesh(attributes, material, mode=mode, targets=[{"POSITION": change}])
        node = file.add("nodes", mesh=mesh, weights=[0.5], matrix=np.eye(4).ravel().tolist())
    file.animation(
        "Morph", [0, 1], (node, "weights", range(6)), (0, "rotation", [turn(1)] * 6), curve="CUBICSPLINE"
    )
    camera = file.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0.1})
    file.add("nodes", camera=camera, extensions={"KHR_lights_punctual": {"light": 0}})
    file.json |= {
        "extensions": {"KHR_lights_punctual": {"lights": lights}},
        "scenes": [{"nodes": [0, 3, 4, 5, 6, 7]}],
    }
    return file


def places_in(tree):
    for key in tree if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else ():
        yield tree, key
        yield from places_in(tree[key])


def damaged_gltf(chance):
    """Random bytes seldom get past JSON, so most damage is to its values, or to the numbers behind it."""
    file, kind = copy.deepcopy(rich_gltf()), chance.random()
    if kind < 0.15:
        return {"a.glb": mutate(file.binary(), chance)}
    if kind < 0.4:
        file.data = bytearray(mutate(bytes(file.data), chance))
    for owner, key in chance.sample(list(places_in(file.json)), 0 if kind < 0.4 else 1):
        owner.pop(key) if chance.random() < 0.2 else owner.__setitem__(key, chance.choice(VALUES))
    return {"a.gltf": file.text()}


def damaged_obj(chance):
    files, name = {"a.obj": OBJ, "a.mtl": MTL, "a.png": PNG}, chance.choice(["a.obj", "a.obj", "a.mtl"])
    return files | {name: mutate(files[name], chance)}


def show(files):
    def beside(path):
        if path not in files:
            raise DreamboxError(f"there is no {path}")
        return files[path]

    name = next(iter(files))
    with Console(threads=1) as console:
        model = load_model(console.machine, files[name], name, beside)
        scene = sdk.Scene(console.machine, sdk.Camera(far=6.3), lights=[sdk.PointLight((0, 1, 1))])
        scene.draw(model)
        for animation in model.animations:
            scene.draw(
                model, pose=model.pose(animation, 0.3).mixed(model.pose(), 0.4), color=(255, 255, 255, 99)
            )
        return (
            repr((model.cameras, model.lights, len(model.nodes))).encode()
            + console.screen[::8, ::8].tobytes()
        )


def one_round(damage, chance, _folder):
    try:
        yield show(damage(chance))
    except DreamboxError as error:
        yield error


ROUNDS = {"model.gltf": partial(one_round, damaged_gltf), "model.obj": partial(one_round, damaged_obj)}
