import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from pyglm import glm
from sdk.sketches import BLACK, BLUE, GREEN, RED, WHITE, colors_at, facing_scene, quarters, wall

from dreambox import sdk, vu
from dreambox.sdk.drawing import sender
from dreambox.vdp import Compare, VdpError

MIDDLE, LEFT, RIGHT = (0, 0), (-0.3, 0), (0.3, 0)
OWN_PROGRAM = vu.assemble(vu.disassemble(sdk.UNLIT) + "ld r0 0")


def at(z, x=0):
    return sdk.transform((x, 0, z), scale=1 - z)


def half_clear(console, color):
    """Clear on the left."""
    return sdk.Image(console.machine, [[(*color, 0), (*color, 255)]], smooth=False)


def triangles_sent(console):
    console.step()
    return console.machine.vdp.stats.triangles


@pytest.mark.parametrize("program", [None, sdk.UNLIT, OWN_PROGRAM])
@pytest.mark.parametrize("strip", [True, False])
def test_a_floor_ends_at_far(console, program, strip):
    scene = sdk.Scene(console.machine, sdk.Camera((0, 1, 0), (0, 1, -1), fov=math.pi / 2, near=1, far=4))
    floor = sdk.plane(100, divisions=3)
    scene.clear()
    scene.draw(floor if strip else floor.triangles(), program=program)
    scene.billboards(None, [(0, 1, -4.1)], size=3)
    assert (console.screen.any(axis=2) == (np.arange(480) >= 300)[:, None]).all()


def test_cutting_at_far_leaves_the_rest_as_it_was_and_lets_a_second_pass_through(console):
    scene, pictures = sdk.Scene(console.machine, sdk.Camera((0, 1, 0), (0, 1, -1), fov=math.pi / 2)), []
    floor, image = sdk.plane(20), sdk.Image(console.machine, quarters(64, 64))
    floor = floor.colored(np.random.default_rng(1).integers(0, 128, (len(floor.vertices), 3)))
    for scene.camera.far in 100, 4:
        scene.clear()
        for blend in None, sdk.Blend.ADD:
            scene.draw(floor, texture=image, blend=blend, program=sdk.UNLIT)
        pictures.append(console.screen[302:].astype(int))
    assert abs(pictures[0] - pictures[1]).max() <= 4 < pictures[0].mean()


@pytest.mark.parametrize("place", [(9, 0, 0), (-9, 0, 0), (0, 9, 0), (0, -9, 0), (0, 0, 9), (0, 0, -2000)])
def test_what_is_off_screen_is_not_sent(console, place):
    facing_scene(console).draw(sdk.box(), sdk.transform(place))
    assert triangles_sent(console) == 0


def test_culling_follows_writes_and_morphs(console):
    scene, away = facing_scene(console), sdk.transform((50, 0, 0))
    written = wall().transformed(away)
    model, gapped = (
        sdk.Model([written]),
        sdk.Mesh(wall().transformed(away).vertices.repeat(2)[::2], strip=True),
    )
    for shape, mesh in (model, written), (gapped, gapped):
        scene.clear()
        scene.draw(shape)
        mesh.vertices["position"][:, 0] -= 50
        scene.draw(shape, program=sdk.UNLIT)
        assert colors_at(console, MIDDLE) == [WHITE]
    scene.clear()
    scene.draw(wall().transformed(away).morphing_to(wall().transformed(sdk.transform((25, 0, 0)))), morph=2)
    assert colors_at(console, MIDDLE) != [BLACK]


@pytest.mark.parametrize("kind", [glm.vec3, list, np.array])
def test_a_camera_or_a_light_that_is_changed_in_place_is_noticed(console, kind):
    scene = facing_scene(console, light=sdk.Light((0, 0, -1), BLACK, BLACK))
    for x, red in (0, 50), (9, 0), (0, 200):
        if red == 50:
            scene.draw(wall())
            scene.camera.target, scene.light.ambient = kind([0, 0, 0]), kind([0, 0, 0])
            scene.draw(wall())
        scene.camera.target[0], scene.light.ambient[0] = x, red or 99
        scene.clear()
        scene.draw(wall(), sdk.transform(scale=0.5))
        assert colors_at(console, MIDDLE) == [(red, 0, 0)]


@pytest.mark.parametrize("form", [list, iter, np.array, glm.array])
@pytest.mark.parametrize("color", [WHITE, (*GREEN, 128)])
def test_draw_many_is_many_draws(console, form, color):
    rows = np.random.default_rng(1).uniform(-3, 3, (60, 5))
    places = [sdk.transform((x, y, z - 3), yaw=yaw, scale=(size / 3, 1, 1)) for x, y, z, yaw, size in rows]
    scene = facing_scene(console, fog=sdk.Fog(BLUE, 1, 9), lights=[sdk.PointLight((1, 1, 0), RED, 3)])
    scene.camera.far = 6
    for place in places:
        scene.draw(sdk.box(), place, color=color)
    expected = console.screen
    scene.clear(BLACK)
    scene.draw_many(sdk.box(), form(places), color=color)
    scene.draw_many(sdk.box(), [])
    assert expected.any(axis=2).mean() > 0.2 and (console.screen == expected).all()


@pytest.mark.parametrize("order", [*itertools.permutations(range(4))])
def test_see_through_things_look_the_same_in_any_order(console, order):
    scene = facing_scene(console)
    things = [
        (at(0), {"texture": half_clear(console, RED), "blend": sdk.Blend.CUTOUT}),
        (at(-1), {"color": (*GREEN, 51)}),
        (at(-2, -2), {"texture": half_clear(console, BLUE)}),
        (at(-3), {}),
    ]
    for place, keywords in (things[number] for number in order):
        scene.draw(wall(), place, program=sdk.UNLIT, **keywords)
    assert colors_at(console, (-0.9, 0), LEFT, RIGHT) == [(204, 255, 204), (0, 51, 204), RED]


def test_particles_show_through_a_cutout_and_text_stays_on_top(console):
    scene = facing_scene(console)
    scene.draw(wall(), texture=half_clear(console, RED), program=sdk.UNLIT)
    scene.billboards(None, [(0, 0, -1)], size=4, color=GREEN, blend=sdk.Blend.ADD)
    sdk.Canvas(console.machine).rect(0, 0, 640, 100, BLUE)
    assert colors_at(console, LEFT, RIGHT, (0.3, 0.9)) == [GREEN, RED, BLUE]


def test_a_mesh_leaves_no_holes_in_itself(console):
    scene, leaf = facing_scene(console), replace(wall(), two_sided=True)
    soft = sdk.Image(console.machine, [[(*WHITE, 51)]])
    scene.draw(
        wall().colored(RED) + wall().colored(BLUE).transformed(at(-1)), texture=soft, program=sdk.UNLIT
    )
    assert colors_at(console, MIDDLE) == [(51, 0, 41)]
    crossed = sdk.Mesh.join(
        leaf.transformed(sdk.transform(yaw=yaw, scale=0.5)) for yaw in (0.6, math.pi - 0.6)
    )
    for yaw in 0, math.pi:
        scene.clear()
        scene.draw(crossed, sdk.transform(yaw=yaw), texture=half_clear(console, GREEN), program=sdk.UNLIT)
        assert colors_at(console, (-0.1, 0.2), (0.1, 0.2), (-0.1, -0.2), (0.1, -0.2)) == [GREEN] * 4


def test_a_held_draw_keeps_its_vertices_and_a_full_tape_loses_nothing(console, monkeypatch):
    monkeypatch.setattr(sender, "MAX_TAPE", 5000)
    scene, mesh = facing_scene(console), wall()
    scene.draw_many(mesh, [at(0)] * 50, color=(*WHITE, 9))
    mesh.vertices["position"] = 0
    assert triangles_sent(console) == 50 * (len(mesh.vertices) - 2)
    assert colors_at(console, MIDDLE)[0][0] > 150


def test_a_sky_at_the_greatest_depth_still_shows(console):
    scene = facing_scene(console)
    scene.draw(wall(), program=vu.assemble(vu.disassemble(sdk.UNLIT) + "shf r0 r0 wwww 0b0100 st pos r0"))
    console.machine.vdp.submit_depth_query(1, Compare.EQUAL, 0, 0, 640, 480)
    assert (colors_at(console, MIDDLE), console.machine.vdp.get_depth_query_result()) == ([WHITE], 640 * 480)


def test_a_bad_call_is_raised_and_the_next_is_good(console):
    scene = facing_scene(console)
    with pytest.raises(VdpError, match="combiner"):
        scene.draw(wall(), combine=(9, 9))
    with pytest.raises(sdk.SdkError, match=r"\(n, 4, 4\)"):
        scene.draw_many(wall(), [(1, 2, 3)])
    scene.draw(wall(), program=sdk.UNLIT)
    assert colors_at(console, MIDDLE) == [WHITE]
