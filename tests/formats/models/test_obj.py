import numpy as np
import pytest
from PIL import Image
from sdk.sketches import encoded

from dreambox import DreamboxError
from dreambox.formats import FormatError, Picture, write_ktx
from dreambox.formats.models import read_model

POINTS = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\n"
FACE = f"{POINTS}usemtl a\nf 1/1 2/2 3/3\n"
PNG = encoded(Image.new("RGB", (2, 2), (0, 255, 0)))
U = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]


def read(text, files=()):
    def beside(path):
        if path not in dict(files):
            raise DreamboxError(f"there is no {path}")
        return files[path].encode() if isinstance(files[path], str) else files[path]

    return read_model(text.encode(), "a.obj", beside)


def only(text, files=()):
    (node,) = read(text, files).nodes
    (primitive,) = node.primitives
    return primitive


def dressed(material, **files):
    return read(f"mtllib a.mtl\n{FACE}", {"a.mtl": f"newmtl a\n{material}", **files}).nodes[0].primitives


@pytest.mark.parametrize("first", range(8))
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("axes", [(0, 1, 2), (2, 0, 1), (0, 2, 1)])
def test_a_concave_face_keeps_its_area_and_its_side(first, step, axes):
    points = np.array([(x, y, 5) for x, y in (U[first:] + U[:first])[::step]])[:, axes]
    primitive = only("".join(f"v {x} {y} {z}\n" for x, y, z in points) + "f 1 2 3 4 5 6 7 8")
    a, b, c = primitive.positions[primitive.indices].reshape(-1, 3, 3).swapaxes(0, 1)
    areas = np.cross(b - a, c - a) / 2
    assert np.abs(areas).sum() == 7
    assert (areas.sum(axis=0) == np.cross(points, np.roll(points, -1, axis=0)).sum(axis=0) / 2).all()


@pytest.mark.parametrize(
    "text",
    [
        FACE.replace(" ", "\t"),
        FACE.replace("\n", "\r"),
        FACE.replace("\n", "  # a remark\r\n"),
        FACE.replace("1/1 2/2 3/3", "-3/-3 \\\n -2/-2/ -1/-1"),
        FACE.replace("v 1 0 0", "  v 1,0 0 0 1"),
        f"f 1/1 2/2 3/3\n{POINTS}",
        FACE.replace("2/2 3/3\n", "\\ \n2/2 3/3 \\"),
        f"  # from C:\\art\\\n{FACE}",
    ],
)
def test_ways_of_writing_one_face(text):
    primitive = only(text)
    assert primitive.positions.tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
    assert primitive.uvs.tolist() == [[0, 1], [1, 1], [0, 0]]


@pytest.mark.parametrize("color", ["1 0.2 0", "255 51 0"])
def test_vertex_colours_go_with_uvs_and_a_bare_face_spoils_neither(color):
    primitive = only(FACE.replace("v 0 0 0", f"v 0 0 0 {color}") + "f 1 2 3")
    assert primitive.colors[:2].tolist() == [[255, 51, 0, 255], [255] * 4]
    assert primitive.uvs[:, 0].tolist() == [0, 1, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("groups", "normal"),
    [
        ((1, 1), (0, 1, 1)),
        ((1, 2), (0, 0, 1)),
        *(((off, off), (0, 0, 1)) for off in ("off", "OFF", "0 # flat")),
    ],
)
def test_faces_are_smooth_within_a_group(groups, normal):
    primitive = only(f"{POINTS}v 0 0 1\ns {groups[0]}\nf 1 2 3\ns {groups[1]}\nf 1 4 2")
    assert primitive.normals[0].tolist() == list(normal)


def test_objects_are_nodes_and_lines_are_kept():
    nodes = read(f"{POINTS}o Big door\ng part\nf 1 2 3\no Rope\nl 1 2 3").nodes
    assert [node.name for node in nodes] == ["Big door", "Rope"]
    assert nodes[1].primitives[0].lines and len(nodes[1].primitives[0].indices) == 4


@pytest.mark.parametrize("libraries", ["mtllib b.mtl\nmtllib my a.mtl", "mtllib b.mtl my a.mtl"])
@pytest.mark.parametrize(
    ("header", "color"), [("", [66, 26, 6]), ("# Blender 3.4.1 MTL File", [139, 90, 43])]
)
def test_colours_come_from_any_library(libraries, header, color):
    files = {"my a.mtl": f"{header}\nnewmtl a\nKd 0.258183 0.102242 0.024158", "b.mtl": "newmtl b\nKd 0 0 1"}
    assert only(f"{libraries}\n{FACE}", files).colors[0].tolist() == [*color, 255]


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("2 t.png", "mats/2 t.png"),
        ("t.png", "t.png"),
        ("C:\\art\\t.png", "mats/t.png"),
        ("/home/artist/maps/t.png", "maps/t.png"),
        ('-bm 1 -blendu on "t.png"', "textures/t.png"),
    ],
)
def test_a_picture_is_found(name, path):
    files = {"mats/a.mtl": f"newmtl a\nmap_Kd {name}", path: PNG}
    assert only(f"mtllib mats\\a.mtl\n{FACE}", files).texture.picture.width == 2


def test_a_map_has_options_and_any_format():
    ktx = write_ktx(Picture.from_rgba([np.zeros((4, 4, 4), np.uint8)]))
    (primitive,) = dressed("map_Kd -s 4 2 1 -o 0.5 -clamp on t", t=ktx)
    assert primitive.uvs.tolist() == [[0.5, 1], [4.5, 1], [0.5, -1]]
    assert (primitive.texture.picture.width, primitive.texture.wraps) == (4, ("CLAMP", "CLAMP"))


@pytest.mark.parametrize(
    ("material", "alpha"), [("d 0.2", 51), ("Tr 0.2", 204), ("Tr 1", 255), ("d 1\nTr 0.5", 255)]
)
def test_opacity(material, alpha):
    assert dressed(material)[0].colors[0, 3] == alpha


def test_an_opacity_map_and_emission():
    stencil = encoded(Image.fromarray(np.uint8([[0, 200]])))
    base, glow = dressed("map_Kd t\nmap_d s\nKe 1 0 0", t=PNG, s=stencil)
    assert base.texture.picture.rgba().tolist() == [[[0, 255, 0, 0], [0, 255, 0, 200]]] * 2
    assert glow.glow and glow.colors[0].tolist() == [255, 0, 0, 255]


def test_a_picture_without_alpha_is_not_its_own_opacity_map():
    (primitive,) = dressed("map_Kd t\nmap_d t", t=encoded(Image.new("RGB", (1, 1), (90, 40, 0))))
    assert primitive.texture.picture.rgba().tolist() == [[[90, 40, 0, 255]]]


@pytest.mark.parametrize(
    ("old", "new"), [("", ""), (".", ","), ("\n", " # a remark, 2 words\n"), ("\n", " #\n")]
)
def test_ways_of_writing_one_material(old, new):
    material = "Kd 0.8 0.2 0.4\nd 0.6\nKe 0.2 0 0\nmap_Ke -s 2.5 1.5 1 t\n"
    base, glow = dressed(material.replace(old, new), t=PNG)
    assert base.colors[0].tolist() == [204, 51, 102, 153] and glow.colors[0, 0] == 51
    assert glow.uvs.tolist() == [[0, 1], [2.5, 1], [0, -0.5]]


def test_a_name_keeps_its_number_but_not_a_remark():
    nodes = read(
        POINTS + "".join(f"o {name}\nf 1 2 3\n" for name in ("Box #25", "Box # 3", "Door # of oak"))
    ).nodes
    assert [node.name for node in nodes] == ["Box #25", "Box # 3", "Door"]


def test_what_is_missing_or_cannot_be_shown_is_noted():
    model = read(f"mtllib no.mtl a.mtl\ncurv 0 1\n{FACE}", {"a.mtl": "newmtl a\nbump b.png"})
    assert model.notes == ["the materials of no.mtl, which is missing", "its curv lines", "bump maps"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("f 1 2 4", "index 4 is out of range: it has 3 vertices"),
        ("f 0 1 2", "index 0 is out of range"),
        ("f 1 2 -4", "index -4 is out of range"),
        ("f 1/9 2/1 3/1", "index 9 .* texture coordinates"),
        ("f 1 2 x", "line 7 has"),
        ("v 1 2 1e99\nf 1 2 3", "too large"),
        ("f" + " 1" * 5000, "5,000 corners"),
        (("f" + " 1" * 4000 + "\n") * 51, "the limit is 200,000"),
    ],
    ids=lambda text: text[:12],
)
def test_damage_is_named(lines, cause):
    with pytest.raises(FormatError, match=rf"^a\.obj: .*{cause}"):
        read(POINTS + lines)


def test_a_group_for_each_face_still_makes_one_mesh():
    assert len(only(POINTS + "".join(f"g {number}\nf 1 2 3\n" for number in range(11_000))).indices) == 33_000
