import math
from dataclasses import replace

import numpy as np
import pytest
from sdk.sketches import BLACK, BLUE, GREEN, RED, WHITE, colors_at, facing_scene, wall

from dreambox import sdk

DARK = sdk.Light(color=BLACK, ambient=BLACK)


def from_above(console, **options):
    scene = sdk.Scene(console.machine, sdk.Camera((0, 20, 0), height=12), **options)
    scene.clear(BLUE)
    return scene


def color_on_floor(console, scene, x, z=0):
    across, down = scene.camera.to_screen((x, 0, z))
    return console.screen[int(down), int(across)].tolist()


@pytest.mark.parametrize("kind", ["plain", "stretched", "morphing", "wider"])
def test_point_lights_fall_with_distance_and_angle_and_add_up(console, kind):
    lamps = [sdk.PointLight((0, 2, 0), RED, 5), *(sdk.PointLight((3, 1, 0), GREEN, 2, 0.1) for _ in range(9))]
    scene, floor = from_above(console, light=DARK, lights=lamps), sdk.plane(12, divisions=48)
    if kind == "stretched":
        scene.draw(sdk.plane(3, divisions=48), sdk.transform(scale=(-4, 9, 4)))
    elif kind == "morphing":
        scene.draw(floor.transformed(sdk.transform((0, -9, 0), roll=1)).morphing_to(floor), morph=1)
    else:
        scene.draw(floor.with_inputs(extra=(1, 2)) if kind == "wider" else floor)
    for x, green in (0, 0), (3, 0.9 * 0.75**2), (-5, 0):
        red = 2 / math.hypot(2, x) * max(1 - (4 + x * x) / 25, 0) ** 2
        assert color_on_floor(console, scene, x) == pytest.approx([255 * red, 255 * green, 0], abs=2)


def test_lights_can_be_added_moved_and_removed_between_draws(console):
    scene, floor, lamp = (
        from_above(console, light=DARK),
        sdk.plane(divisions=2),
        sdk.PointLight((0, 1, 0), reach=99),
    )
    changes = (lambda: 0), (lambda: scene.lights.append(lamp)), (lambda: setattr(lamp, "color", RED))
    for change, color in zip((*changes, scene.lights.clear), (BLACK, WHITE, RED, BLACK), strict=True):
        change()
        scene.draw(floor)
        assert color_on_floor(console, scene, 0) == pytest.approx(color, abs=2)


def test_a_light_that_moves_leaves_the_others_as_they_were_packed(console, monkeypatch):
    still, moving = sdk.PointLight((0, 1, 0), RED, 99), sdk.PointLight([0, 1, 0], GREEN, 99)
    scene, floor = from_above(console, light=DARK, lights=[still, moving]), sdk.plane(divisions=2)
    scene.draw(floor)
    assert color_on_floor(console, scene, 0) == pytest.approx([255, 255, 0], abs=2)
    packed, record = [], sdk.PointLight.record
    monkeypatch.setattr(sdk.PointLight, "record", lambda light: packed.append(light) or record(light))
    moving.position[1] = -1
    scene.draw(floor)
    assert color_on_floor(console, scene, 0) == pytest.approx(RED, abs=2)
    moving.position = np.array([0, 1, 0])
    scene.draw(floor)
    assert color_on_floor(console, scene, 0) == pytest.approx([255, 255, 0], abs=2)
    assert packed == [moving, moving]


def test_fog_reaches_everything_that_does_not_opt_out(console):
    scene = facing_scene(console, fog=sdk.Fog(BLUE, 0, 5))
    unlit = replace(wall(), lit=False)
    for draw, color in (
        (lambda: scene.billboards(None, [(0, 0, 0)], color=RED), (204, 0, 51)),
        (lambda: scene.billboards(None, [(0, 0, 0)], color=RED, blend=sdk.Blend.ADD), (204, 100, 0)),
        (lambda: scene.billboards(None, [(0, 0, 0)], color=RED, fog=False), RED),
        (lambda: scene.draw(unlit, color=RED), (204, 0, 51)),
        (lambda: scene.draw(unlit, color=BLACK, blend=sdk.Blend.MULTIPLY), (0, 20, 0)),
        (lambda: scene.draw(unlit, color=RED, fog=False), RED),
    ):
        scene.clear((0, 100, 0))
        draw()
        assert colors_at(console, (0, 0)) == [color]


@pytest.mark.parametrize("lightmap", [False, True])
def test_baked_light_is_the_scenes_but_for_shadows(console, lightmap):
    lamp = sdk.PointLight((0, 4, 0), GREEN, 9)
    scene = from_above(console, light=sdk.Light((1, -1, 0), RED, (0, 0, 40)), lights=[lamp])
    roof, spots = sdk.box(1, 0.1, 2).transformed(sdk.transform((1, 2, 0))), (-3, 1.8, 2.8, 4.5)
    scene.draw(sdk.plane(12, divisions=48))
    open_air, *shaded, far = (color_on_floor(console, scene, x) for x in spots)
    level = scene.bake(sdk.Model.join([sdk.plane(12), roof]), detail=0.12, lightmap=lightmap)
    assert (len(level.corners()) == 14) == lightmap
    scene.draw(level)
    expected = [open_air, [shaded[0][0], 0, 40], [0, 0, 40], far]
    assert np.allclose([color_on_floor(console, scene, x) for x in spots], expected, atol=3)
    assert min(shaded[1]) >= 40


@pytest.mark.parametrize("lightmap", [False, True])
def test_a_light_added_after_baking_reaches_the_level(console, lightmap):
    scene = from_above(console, light=DARK, lights=[sdk.PointLight((0, 1, 0), (100, 0, 0), 99)])
    level = scene.bake(sdk.plane(2, divisions=2), detail=0.2, lightmap=lightmap)
    scene.lights.append(sdk.PointLight((0, 1, 0), (0, 100, 0), 99))
    scene.draw(level)
    assert color_on_floor(console, scene, 0) == pytest.approx([100, 100, 0], abs=2)


def test_a_bake_that_is_too_fine_is_coarsened_or_refused(console):
    scene = from_above(console)
    scene.draw(scene.bake(sdk.plane(12), detail=0.001, lightmap=True))
    assert 0 < console.machine.vdp.get_usage() <= 2 << 20
    with pytest.raises(sdk.SdkError, match="larger detail"):
        scene.bake(sdk.plane(12), detail=0.001)


def test_a_blob_lies_on_the_ground_below_and_fades_with_height(console):
    scene = from_above(console, light=sdk.Light(color=BLACK, ambient=WHITE))
    slope = sdk.plane(10).transformed(sdk.transform(pitch=0.5))
    scene.draw(slope)
    scene.shadows(sdk.Solid(slope), [(-4, 0, 0), (-1, 6, 0), (2, 50, 0), (6.5, 0, 0)], radius=1, darkness=0.8)
    scene.shadows(sdk.Solid(slope), [])
    spots = (-4, 0), (-4, 0.4), (-4, -0.4), (-1, 0), (2, 0), (-2.5, 0)
    reds = [color_on_floor(console, scene, *spot)[0] for spot in spots]
    assert reds == pytest.approx([51, 65, 65, 153, 255, 255], abs=3)
    assert color_on_floor(console, scene, 6.5) == list(BLUE)
