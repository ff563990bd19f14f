import json
from urllib.parse import quote

import numpy as np
import pytest
from PIL import Image
from sdk.sketches import (
    BLACK,
    BLUE,
    GREEN,
    RED,
    WHITE,
    colors_at,
    encoded,
    facing_scene,
    quarter_colors,
    quarters,
    wall,
)

from dreambox import sdk
from tools.gltf_maker import Gltf, turn

CORNERS = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
UVS = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
OBJ = f"mtllib wall.mtl\n{CORNERS}{UVS}usemtl paint\nf 1/1 2/2 3/3 4/4\n"
MTL = "newmtl paint\nKd 0.8 0.8 0.8\nmap_Kd maps\\four colours.png\n"
PNG = encoded(Image.fromarray(quarters(50, 30)))


def show(disc, files, name):
    console, assets = disc(files)
    model = assets.model(name)
    facing_scene(console).draw(model, program=sdk.UNLIT)
    return console, model


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_an_obj_shows_its_texture_upright(disc, encoding, newline):
    obj, mtl = (text.replace("\n", newline).encode(encoding) for text in (OBJ, MTL))
    files = {"art/WALL.OBJ": obj, "art/wall.mtl": mtl, "art/maps/four colours.png": PNG}
    assert quarter_colors(show(disc, files, "art/WALL.OBJ")[0]) == [RED, GREEN, BLUE, WHITE]


def test_an_obj_has_a_colour_for_each_material(disc):
    obj = f"mtllib a.mtl\n{CORNERS}usemtl red\nf 1 2 3\nusemtl blue\nf 1 3 4\n"
    files = {"a.obj": obj.encode(), "a.mtl": b"newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n"}
    assert colors_at(show(disc, files, "a.obj")[0], (0.5, -0.5), (-0.5, 0.5)) == [RED, BLUE]


@pytest.mark.parametrize("faces", ["f 1 2 3 4", f"{UVS}f 1/1 2/2 3/3 4/4"])
def test_an_obj_with_no_material_is_white_and_flat(disc, faces):
    console, model = show(disc, {"a.obj": (CORNERS + faces).encode()}, "a.obj")
    assert quarter_colors(console) == [WHITE] * 4
    assert (model.meshes[0].vertices["normal"] == (0, 0, 1)).all()


def test_a_files_normals_are_kept(disc):
    _, model = show(disc, {"a.obj": f"{CORNERS}vn 0 0.6 0.8\nf 1//1 2//1 3//1".encode()}, "a.obj")
    assert np.allclose(model.meshes[0].vertices["normal"], (0, 0.6, 0.8))


@pytest.mark.parametrize(
    ("files", "culprit"),
    [
        ({"wall.mtl": MTL.encode()}, "four colours.png"),
        ({"wall.mtl": MTL.encode(), "maps/four colours.png": PNG[:60]}, "four colours.png"),
    ],
)
def test_a_missing_or_damaged_part_is_named(disc, files, culprit):
    with pytest.raises(sdk.SdkError, match=rf"^a\.obj: .*{culprit}"):
        show(disc, {"a.obj": OBJ.encode(), **files}, "a.obj")


def gltf(node, material, embedded):
    """A square from 0 to 1, under a parent that doubles it."""
    positions = np.float32([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 0, 0), (1, 1, 0), (0, 1, 0)])
    uvs = np.float32(positions[:, :2] * (1, -1) + (0, 1))
    data = positions.tobytes() + uvs.tobytes() + PNG + bytes(-len(PNG) % 4)
    views = (0, 72), (72, 48), (120, len(PNG))
    tree = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"scale": [2, 2, 2], "children": [1]}, {"mesh": 0, **node}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "accessors": [
            {"bufferView": n, "componentType": 5126, "count": 6, "type": f"VEC{3 - n}"} for n in (0, 1)
        ],
        "bufferViews": [{"buffer": 0, "byteOffset": start, "byteLength": size} for start, size in views],
        "buffers": [{"byteLength": len(data), **({} if embedded else {"uri": "a.bin"})}],
        "images": [{"bufferView": 2, "mimeType": "image/png"} if embedded else {"uri": quote("my map.png")}],
        "textures": [{"source": 0}],
        "materials": [material],
    }
    text = json.dumps(tree).encode()
    if not embedded:
        return {"a.gltf": text, "a.bin": data, "my map.png": PNG}
    text += b" " * (-len(text) % 4)
    chunks = b"".join(
        len(body).to_bytes(4, "little") + tag + body for tag, body in ((b"JSON", text), (b"BIN\0", data))
    )
    return {"a.glb": b"glTF\2\0\0\0" + (12 + len(chunks)).to_bytes(4, "little") + chunks}


@pytest.mark.parametrize("embedded", [False, True])
def test_a_gltf_shows_its_nodes_and_its_texture(disc, embedded):
    material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    files = gltf({"translation": [-0.5, -0.5, 0]}, material, embedded)
    assert quarter_colors(show(disc, files, next(iter(files)))[0]) == [RED, GREEN, BLUE, WHITE]


@pytest.mark.parametrize(("two_sided", "color"), [(True, GREEN), (False, BLACK)])
def test_a_gltf_says_whether_its_back_shows(disc, two_sided, color):
    material = {"pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0, 1]}, "doubleSided": two_sided}
    console, _ = show(disc, gltf({"rotation": [0, 1, 0, 0]}, material, True), "a.glb")
    assert colors_at(console, (-0.5, 0.5)) == [color]


def test_fitting_centres_and_scales(disc):
    _, model = show(disc, {"a.obj": b"v 10 10 5\nv 50 10 5\nv 10 30 5\nf 1 2 3"}, "a.obj")
    assert np.allclose(model.fitted(2).bounds, [(-1, -0.5, 0), (1, 0.5, 0)])


def test_a_model_past_the_limit_is_refused(disc):
    with pytest.raises(sdk.SdkError, match=r"a\.obj: .*limit of 16 MiB"):
        show(disc, {"a.obj": bytes(17 << 20)}, "a.obj")


def square(material=None, sampler=None, uv=(0, 0)):
    """A glTF over the middle of the screen, whose texture is red beside blue."""
    file = Gltf()
    texture = {"index": file.texture([[RED, BLUE]], **sampler or {})}
    material = material or {"pbrMetallicRoughness": {"baseColorTexture": texture}}
    points = wall().corners().reshape(-1, 3)
    file.add("nodes", mesh=file.mesh({"POSITION": points, "TEXCOORD_0": [uv] * 6}, material))
    return file


@pytest.mark.parametrize(
    ("sampler", "u", "color"),
    [
        ({}, 0.45, (153, 0, 102)),
        ({"magFilter": 9728}, 0.45, RED),
        ({"wrapT": 33071}, 1.25, RED),
        ({"wrapS": 33071}, 1.25, BLUE),
        ({"wrapS": 33648}, 1.25, BLUE),
    ],
)
def test_a_gltf_has_its_own_sampler(disc, sampler, u, color):
    console, _ = show(disc, {"a.glb": square(sampler=sampler, uv=(u, 0)).binary()}, "a.glb")
    assert colors_at(console, (0, 0)) == [color]


@pytest.mark.parametrize(
    ("material", "color"),
    [
        ({}, (25, 25, 125)),
        ({"extensions": {"KHR_materials_unlit": {}}}, (128, 128, 228)),
        ({"emissiveFactor": [0, 1, 0]}, (25, 153, 125)),
        ({"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}, (153, 25, 125)),
    ],
)
def test_unlit_and_emitting_materials_need_no_light_and_lie_in_the_fog(disc, material, color):
    console, assets = disc({"a.glb": square({"name": "", **material}, uv=(0.25, 0)).binary()})
    scene = facing_scene(
        console, light=sdk.Light(color=BLACK, ambient=(50,) * 3), fog=sdk.Fog((0, 0, 200), 0, 2)
    )
    scene.draw(model := assets.model("a.glb"))
    assert colors_at(console, (0, 0))[0] == pytest.approx(color, abs=1)
    assert len(model.corners()) == 2


def test_lines_are_drawn_and_a_missing_library_is_logged(disc):
    console, _ = show(disc, {"a.obj": f"mtllib no.mtl\n{CORNERS}l 1 3".encode()}, "a.obj")
    assert console.screen.any(axis=2).sum() == 480
    assert "a.obj: left out: the materials of no.mtl" in console.machine.log.recent[-1]


def test_a_level_has_its_cameras_lights_and_spawn_points(disc):
    lights = [{"type": "point", "color": [1, 0, 0], "range": 4}, {"type": "directional"}]
    file = Gltf(extensions={"KHR_lights_punctual": {"lights": lights}})
    file.add("cameras", type="perspective", perspective={"yfov": 0.5, "znear": 1, "zfar": 9})
    file.add("cameras", type="orthographic", orthographic={"xmag": 1, "ymag": 3, "znear": 0, "zfar": 9})
    file.add("nodes", name="Eye", camera=0, translation=[5, 0, 0], rotation=turn(np.pi / 2, 1), children=[1])
    file.add("nodes", name="Spawn", translation=[0, 0, -2], extras={"enemy": "bat"})
    file.add("nodes", name="Map", camera=1)
    for name, number in ("Lamp", 0), ("Sun", 1):
        light = {"KHR_lights_punctual": {"light": number}}
        file.add("nodes", name=name, translation=[0, 1, 0], rotation=turn(-np.pi / 2, 0), extensions=light)
    level = disc({"a.glb": file.binary()})[1].model("a.glb").transformed(sdk.transform(scale=2))
    assert tuple(sdk.locate(level.nodes["Spawn"])) == pytest.approx((6, 0, 0), abs=1e-5)
    assert level.extras == {"Spawn": {"enemy": "bat"}}
    eye, lamp = level.cameras["Eye"], level.lights["Lamp"]
    assert eye.to_screen((6, 0, 0)) == pytest.approx((320, 240), abs=1e-3)
    assert (eye.fov, eye.near, eye.far) == (0.5, 2, 18)
    assert level.cameras["Map"].to_screen((0, 3, -7)) == pytest.approx((320, 120))
    assert (tuple(lamp.position), lamp.color, lamp.reach) == ((0, 2, 0), RED, 8)
    assert level.lights["Sun"].direction == pytest.approx((0, -1, 0), abs=1e-6)


def test_the_back_of_a_two_sided_sheet_has_its_own_light(disc):
    console, assets = disc({"a.glb": square({"doubleSided": True}).binary()})
    model, scene = assets.model("a.glb"), facing_scene(console, light=sdk.Light((0, 0, -1), RED, BLUE))
    scene.draw_many(model, [sdk.transform((-1, 0, 0)), sdk.transform((1, 0, 0), yaw=np.pi)])
    assert colors_at(console, (-0.5, 0), (0.5, 0)) == [(255, 0, 255)] * 2
