import json
import math

import numpy as np
import pytest

from dreambox.formats import FormatError
from dreambox.formats.models import describe_model, read_model
from dreambox.formats.models.colors import to_bytes
from tools.gltf_maker import Gltf, creature

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
BROWN = 0.258183, 0.102242, 0.024158


def read(file):
    return read_model(file.binary(), "a.glb", {}.__getitem__)


def primitives(file, attributes=(), material=None, **fields):
    file.add("nodes", mesh=file.mesh({"POSITION": TRIANGLE, **dict(attributes)}, material, **fields))
    return read(file).nodes[0].primitives


def base(**settings):
    return {"pbrMetallicRoughness": {f"baseColor{name.title()}": value for name, value in settings.items()}}


def test_every_linear_value_becomes_the_nearest_srgb_byte():
    linear = np.linspace(0, 1, 30_000).reshape(-1, 3)
    exact = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    assert (to_bytes(linear, linear=True) == np.rint(255 * exact)).all()


@pytest.mark.parametrize(
    ("generator", "factor", "vertex", "color"),
    [
        ("", [*BROWN, 1], None, (139, 90, 43)),
        ("", [1, 1, 1, 1], BROWN, (139, 90, 43)),
        ("", [0.8, 0.8, 0.8, 1], BROWN, (125, 81, 38)),
        ("Khronos glTF Blender I/O v3.4.50", [0.8, 0.8, 0.8, 1], BROWN, (139, 90, 43)),
    ],
)
def test_colours_are_linear(generator, factor, vertex, color):
    file = Gltf(asset={"version": "2.0", "generator": generator})
    (primitive,) = primitives(file, {"COLOR_0": [vertex] * 3} if vertex else {}, base(factor=factor))
    assert primitive.colors.tolist() == [[*color, 255]] * 3


@pytest.mark.parametrize(
    ("kind", "stored", "value"),
    [("uint8", 51, 0.2), ("uint16", 13107, 0.2), ("int8", -128, -1), ("int16", 32767, 1)],
)
def test_normalised_integers(kind, stored, value):
    file = Gltf()
    (primitive,) = primitives(file, {"TEXCOORD_0": file.accessor([(stored, 0)] * 3, kind, normalized=True)})
    assert primitive.uvs[0] == pytest.approx((value, 0))


def test_interleaved_and_sparse_accessors():
    file = Gltf()
    view = file.view(np.int16([(9, *point) for point in TRIANGLE]).tobytes(), byteStride=8)
    positions = file.add("accessors", bufferView=view, byteOffset=2, componentType=5122, count=3, type="VEC3")
    indices = {"bufferView": file.view(b"\2"), "componentType": 5121}
    sparse = {
        "count": 1,
        "indices": indices,
        "values": {"bufferView": file.view(np.float32([3, 4]).tobytes())},
    }
    uvs = file.add("accessors", componentType=5126, count=3, type="VEC2", sparse=sparse)
    (primitive,) = primitives(file, {"POSITION": positions, "TEXCOORD_0": uvs})
    assert np.array_equal(primitive.positions, TRIANGLE)
    assert primitive.uvs.tolist() == [[0, 0], [0, 0], [3, 4]]


@pytest.mark.parametrize(
    ("mode", "indices"),
    [
        (1, [0, 1, 2, 3]),
        (2, [0, 1, 1, 2, 2, 3, 3, 0]),
        (3, [0, 1, 1, 2, 2, 3]),
        (4, [0, 1, 2]),
        (5, [0, 1, 2, 3, 2, 1]),
        (6, [0, 1, 2, 0, 2, 3]),
    ],
)
def test_each_mode_becomes_a_list(mode, indices):
    (primitive,) = primitives(Gltf(), {"POSITION": [*TRIANGLE, (1, 1, 0)]}, mode=mode)
    assert (primitive.indices.tolist(), primitive.lines, primitive.lit) == (indices, mode < 4, mode >= 4)


def test_points_become_specks():
    (primitive,) = primitives(Gltf(), mode=0)
    assert np.allclose(primitive.positions[primitive.indices].reshape(3, 12, 3).mean(axis=1), TRIANGLE)


@pytest.mark.parametrize(
    ("use", "uv"),
    [
        ({"texCoord": 1}, (1, 0)),
        ({"extensions": {"KHR_texture_transform": {"offset": [0.5, 0], "scale": [1, 2]}}}, (0.75, 0.5)),
        ({"extensions": {"KHR_texture_transform": {"texCoord": 1, "rotation": math.pi / 2}}}, (0, -1)),
    ],
)
def test_a_texture_chooses_and_transforms_its_coordinates(use, uv):
    file = Gltf()
    sets = {"TEXCOORD_0": [(0.25, 0.25)] * 3, "TEXCOORD_1": [(1, 0)] * 3}
    (primitive,) = primitives(file, sets, base(texture={"index": file.texture([[0]]), **use}))
    assert primitive.uvs[0] == pytest.approx(uv, abs=1e-6)


@pytest.mark.parametrize(
    ("settings", "texels", "alpha"),
    [
        ({}, [255, 255, 255], 255),
        ({"alphaMode": "MASK"}, [0, 0, 255], 255),
        ({"alphaMode": "MASK", "alphaCutoff": 0.4}, [0, 255, 255], 255),
        ({"alphaMode": "BLEND"}, [0, 140, 255], 204),
    ],
)
def test_alpha_modes(settings, texels, alpha):
    file = Gltf()
    texture = {"index": file.texture([[(9, 9, 9, level) for level in (0, 140, 255)]])}
    (primitive,) = primitives(file, {}, base(texture=texture, factor=[1, 1, 1, 0.8]) | settings)
    assert primitive.texture.picture.rgba()[0].tolist() == [[9, 9, 9, texel] for texel in texels]
    assert (primitive.colors[0, 3], primitive.translucent) == (alpha, alpha < 255)


def test_what_cannot_be_shown_is_noted():
    file = Gltf(extensionsUsed=["KHR_materials_sheen"], scenes=[{"nodes": [0]}])
    mesh = file.mesh({"POSITION": TRIANGLE}, {"normalTexture": {"index": 0}})
    file.add("nodes", mesh=mesh), file.add("nodes", mesh=mesh)
    model = read(file)
    assert model.notes == [
        "the extension KHR_materials_sheen",
        "normal maps",
        "meshes outside its default scene",
    ]
    assert [len(node.primitives) for node in model.nodes] == [1, 0]


def test_names_are_made_distinct_and_parents_come_first():
    nodes = read(Gltf(nodes=[{"name": "Door"}, {"name": "Door", "children": [0]}, {}])).nodes
    assert [(node.name, node.parent) for node in nodes] == [("Door", -1), ("Door.0", 0), ("node 2", -1)]


def test_text_with_a_byte_order_mark_is_the_same_as_binary():
    file = creature(50, 3, ["Run"])
    facts = describe_model(b"\xef\xbb\xbf" + file.text(), "a.gltf", {}.__getitem__)
    assert facts == describe_model(file.binary(), "a.glb", {}.__getitem__)
    assert (facts["joints"], facts["animations"], facts["pictures"]) == ("3", "Run (1.00 s)", "16x16")


def put(path, value):
    def damage(file):
        *steps, last = (int(step) if step.isdigit() else step for step in path.split())
        owner = file.json
        for step in steps:
            owner = owner[step]
        owner[last] = value(file) if callable(value) else value

    return damage


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (put("extensionsRequired", ["KHR_draco_mesh_compression"]), "requires KHR_draco_mesh_compression"),
        (put("asset version", "1.0"), "glTF 1.0"),
        (put("nodes 2 children", [0]), "cycle"),
        (put("nodes 2 children", [1]), "two parents"),
        (put("nodes 3 mesh", -1), "index -1 is out of range: it has 1 meshes"),
        (put("nodes 0 scale", [1, 2]), "must be 3 numbers"),
        (put("nodes 0 scale", [1, 2, math.nan]), "not a number"),
        (put("nodes", [{}] * 20_001), "20,001 nodes"),
        (put("nodes", [{"mesh": 0}] * 9000), "triangles or more, and the limit is 200,000"),
        (put("skins 0 joints", [0, 1]), "the joint 2 is out of range"),
        (put("skins 0 joints", [0, 1, 9]), "index 9 is out of range: it has 4 nodes"),
        (put("meshes 0 primitives 0 indices", lambda f: f.accessor([0, 1, 999], "uint16")), "the index 999"),
        (put("meshes 0 primitives 0 attributes NORMAL", lambda f: f.accessor(TRIANGLE)), "3 of NORMAL"),
        (put("accessors 0 count", 5000), "count of 5,000, which its buffer view cannot hold"),
        (put("accessors 0", {"componentType": 5121, "type": "VEC4", "count": 1 << 40}), "the limit is"),
        (put("bufferViews 0 byteLength", 1 << 30), "outside its buffer"),
        (
            put("animations 0 samplers 0 input", lambda f: f.accessor([0, 1])),
            "'Run', a rotation has 32 numbers",
        ),
        (put("animations 0 samplers 0 input", lambda f: f.accessor(range(8, 0, -1))), "go backwards"),
        (put("meshes 0", {}), "'primitives' is missing"),
        (put("materials", [7]), "wrong type"),
    ],
)
def test_damage_is_named(damage, cause):
    file = creature(50, 3, ["Run"])
    damage(file)
    with pytest.raises(FormatError, match=rf"^a\.glb: .*{cause}"):
        read(file)


@pytest.mark.parametrize(
    "data",
    [creature(50, 3, []).binary()[:-9], b"[" * 100_000, json.dumps({}).encode()],
    ids=["cut", "deep", "bare"],
)
def test_what_is_not_gltf_is_refused(data):
    with pytest.raises(FormatError, match=r"^a\.glb: it is (cut short|not)"):
        read_model(data, "a.glb", {}.__getitem__)


def test_primitives_that_share_a_large_buffer_keep_only_their_own_points():
    file = Gltf()
    shared = {"POSITION": file.accessor(np.arange(300_000).reshape(-1, 3))}
    for first in range(200):
        file.add("nodes", mesh=file.mesh(shared, indices=file.accessor([first + 7, first, 99_999], "uint32")))
    (last,) = read(file).nodes[-1].primitives
    assert (len(last.positions), last.positions[last.indices, 0].tolist()) == (3, [618, 597, 299_997])
