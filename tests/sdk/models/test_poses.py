import math

import numpy as np
import pytest
from sdk.sketches import BLACK, RED, WHITE, colors_at, facing_scene, wall

from dreambox import sdk
from tools.gltf_maker import Gltf, creature, turn

SQUARE = wall().corners().reshape(-1, 3) / 10


@pytest.fixture
def load(disc):
    def load(file):
        console, assets = disc({"a.glb": file.binary()})
        return console, assets.model("a.glb")

    return load


def mover():
    """A small square with another above it."""
    file = Gltf()
    mesh = file.mesh({"POSITION": SQUARE})
    file.add("nodes", name="Body", mesh=mesh, children=[1])
    file.add("nodes", name="Hat", mesh=mesh, translation=[0, 0.5, 0])
    file.animation("Right", [0, 1], (0, "translation", [(0, 0, 0), (1, 0, 0)]))
    file.animation("Low", [0], (0, "translation", [(0, -1, 0)]))
    file.animation("Roll", [0, 1], (0, "rotation", [turn(0), np.negative(turn(3))]))
    return file


def place(pose, node="Body"):
    return pytest.approx(tuple(sdk.locate(pose[node])), abs=1e-5)


def shown(console, model, *points, **keywords):
    facing_scene(console).draw(model, program=sdk.UNLIT, **keywords)
    return [color != BLACK for color in colors_at(console, *points)]


@pytest.mark.parametrize(
    ("curve", "xs", "expected"),
    [
        ("STEP", [2, 6], [2, 2, 2, 6]),
        ("LINEAR", [2, 6], [2, 3, 4, 6]),
        ("CUBICSPLINE", [99, 2, 4, 8, 6, 99], [2, 3, 3, 6]),
    ],
)
def test_each_curve_holds_its_ends(load, curve, xs, expected):
    file = mover()
    file.animation("Test", [1, 3], (0, "translation", [(x, 0, 0) for x in xs]), curve=curve)
    _, model = load(file)
    assert [model.pose("Test", time, loop=False)["Body"][3].x for time in (0, 1.5, 2, 9)] == expected


@pytest.mark.parametrize("seconds", [0.1, 0.25, 0.7, 1.3, -0.2])
def test_a_rotation_takes_the_short_way_at_an_even_rate_and_loops(load, seconds):
    _, model = load(mover())
    angle = 3 * (seconds % 1)
    assert place(model.pose("Roll", seconds), "Hat") == (-math.sin(angle) / 2, math.cos(angle) / 2, 0)
    assert model.animations == {"Right": 1, "Low": 0, "Roll": 1}


def test_nodes_move_hide_and_carry(load):
    console, model = load(mover())
    pose, points = model.pose("Right", 0.5), [(0, 0), (0.5, 0), (0.5, 0.5)]
    assert shown(console, model, *points) == [True, False, False]
    assert shown(console, model, *points, pose=pose) == [False, True, True]
    assert shown(console, model.without("Hat"), *points, pose=pose) == [False, True, False]
    assert shown(console, model.only("Hat"), *points, pose=pose) == [False, False, True]
    assert shown(console, model.without("Body"), *points, pose=pose) == [False] * 3
    assert shown(console, model.transformed(sdk.transform(scale=(-1, 1, 1))), (-0.5, 0.5), pose=pose) == [
        True
    ]
    armed = model.attached(sdk.box(0.1).colored(RED).transformed(sdk.transform((0, 0.3, 0))), "Hat")
    shown(console, armed, pose=pose)
    assert colors_at(console, (0.5, 0.8), (0.5, 0.5)) == [RED, WHITE]
    assert shown(console, armed, (0, 0.8)) == [True]


def test_a_skin_matches_the_specifications_sum(load):
    """The same picture as that of its vertices, moved one by one."""
    console, model = load(creature(400, 4, ["Sway"]))
    pose, (mesh,) = model.pose("Sway", 0.3), model.meshes
    expected = mesh.transformed(sdk.transform())
    for vertex in expected.vertices:
        along, point = vertex["position"][1] * 1.5, np.zeros(3)
        for joint, name in enumerate(["Joint 0", "Joint 1", "Joint 2", "Hand"]):
            local = vertex["position"] - (0, joint / 1.5, 0)
            point += max(1 - abs(along - joint), 0) * np.array(sdk.locate(pose[name], local))
        vertex["position"] = point
    pictures = []
    for shape, keywords in (expected, {}), (model, {"pose": pose}), (model, {}):
        facing_scene(console).draw(shape, sdk.transform((0, -1, -1)), program=sdk.UNLIT, **keywords)
        pictures.append(console.screen.astype(int))
    assert (abs(pictures[0] - pictures[1]) > 8).sum() < 60
    assert (abs(pictures[0] - pictures[2]) > 8).sum() > 20_000


def test_eight_joints_count_and_a_skin_is_culled_where_its_pose_puts_it(load):
    file = Gltf()
    sets = {f"JOINTS_{n}": file.accessor([range(4 * n, 4 * n + 4)] * 6, "uint8") for n in (0, 1)}
    mesh = file.mesh({"POSITION": SQUARE, **sets, "WEIGHTS_0": np.ones((6, 4)), "WEIGHTS_1": np.ones((6, 4))})
    joints = [file.add("nodes") for _ in range(8)]
    file.add("nodes", mesh=mesh, skin=file.add("skins", joints=joints), translation=[0, 99, 0])
    file.animation("Leap", [0], (7, "translation", [(80, 0, 0)]))
    console, model = load(file)
    assert shown(console, model, (0, 0)) == [True]
    assert shown(console, model, (0, 0), pose=model.pose("Leap"), transform=sdk.transform((-10, 0, 0))) == [
        True
    ]


def test_morph_targets_have_weights_at_rest_by_animation_and_by_name(load):
    file = Gltf()
    targets = [{"POSITION": file.accessor([change] * 6)} for change in ((10, 0, 0), (0, 1, 0))]
    mesh = file.mesh({"POSITION": SQUARE - (10, 0, 0)}, targets=targets)
    file.json["meshes"][mesh] |= {"weights": [0, 0.5], "extras": {"targetNames": ["Across", "Up"]}}
    file.add("nodes", mesh=mesh)
    file.animation("Go", [0, 1], (0, "weights", [0, 0, 2, -1]))
    console, model = load(file)
    assert tuple(model.bounds[0]) == pytest.approx((-10.1, 0.4, 0), abs=1e-6)
    assert shown(console, model, (0, -0.5), pose=model.pose("Go", 0.5)) == [True]
    assert shown(console, model, (0, 0.5), pose=model.pose().morphed({"Across": 1})) == [True]


def test_an_animator_fades_and_never_jumps(load):
    console, model = load(mover())
    moves, path = sdk.Animator(console.machine, model, "Low"), []
    for frame in range(90):
        moves.play("Low" if frame == 6 else "Right", fade=0.2, loop=False)
        path.append(tuple(sdk.locate(moves.pose["Body"])))
        assert moves.finished == (frame == 6 or frame >= 67)  # Low takes no time
        console.step()
    assert path[0] == (0, -1, 0) and path[6] == pytest.approx((0.05, -0.5, 0)) and path[-1] == (1, 0, 0)
    assert np.abs(np.diff(path, axis=0)).max() < 0.09


def test_a_change_of_speed_goes_on_from_where_it_was(load):
    console, model = load(mover())
    moves = sdk.Animator(console.machine, model, "Right")
    console.step(15)
    moves.play("Right", speed=2)
    console.step(15)
    assert place(moves.pose) == (0.75, 0, 0)
    moves.play("Right", restart=True, fade=0)
    assert place(moves.pose) == (0, 0, 0)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda model, _: model.pose("right", 0), "a.glb: it has no animation named 'right'; it has Right, "),
        (lambda model, _: model.without("Cap"), "a.glb: it has no node named 'Cap'"),
        (lambda model, _: model.pose("Right", math.inf), "in seconds"),
        (lambda model, _: model.pose().morphed({"Smile": 1}), "no morph target named 'Smile'; it has none"),
        (lambda model, scene: scene.draw(sdk.Model.join([model]), pose=model.pose()), "does not fit"),
        (lambda model, scene: scene.draw(model, pose="Right"), "model.pose"),
        (lambda model, scene: scene.draw(wall(), pose=model.pose()), "only a model"),
    ],
)
def test_mistakes_are_explained(load, mistake, message):
    console, model = load(mover())
    with pytest.raises(sdk.SdkError, match=message):
        mistake(model, facing_scene(console))
