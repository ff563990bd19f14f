import math

import numpy as np
import pytest
from sdk.sketches import (
    BLACK,
    BLUE,
    GREEN,
    RED,
    WHITE,
    colors_at,
    facing_scene,
    quarter_colors,
    quarters,
    wall,
)

from dreambox import sdk
from dreambox.vdp import Combiner, Compare, Equation, Winding

MIDDLE = (0, 0)


@pytest.mark.parametrize("scale", [1, 0.2, (1, 1, 7), (-1, 1, 1)])
def test_light_falls_by_the_cosine_at_any_scale(console, scale):
    scene = facing_scene(console, light=sdk.Light((0, -4, -3), (200, 100, 0), (10, 20, 30)))
    scene.draw(wall(), sdk.transform(scale=scale))
    assert colors_at(console, MIDDLE) == [(130, 80, 30)]


@pytest.mark.parametrize(("depth", "color"), [(0.5, RED), (2, (191, 0, 64)), (9, BLUE)])
def test_fog_grows_with_distance(console, depth, color):
    scene = facing_scene(console, light=sdk.Light(ambient=WHITE, color=BLACK), fog=sdk.Fog(BLUE, 1, 5))
    scene.draw(wall(), sdk.transform((0, 0, 1 - depth)), color=RED)
    assert colors_at(console, MIDDLE) == [color]


def test_near_things_hide_far_ones_but_glass_does_not(console):
    scene, behind = facing_scene(console), sdk.transform((0, 0, -1), scale=2)
    scene.draw(wall(), sdk.transform((-1, 0, 0)), color=RED, program=sdk.UNLIT)
    scene.draw(wall(), sdk.transform((1, 0, 0)), color=(*RED, 51), program=sdk.UNLIT)
    assert colors_at(console, (0.5, 0)) == [(51, 0, 0)]
    scene.draw(wall(), behind, color=BLUE, program=sdk.UNLIT)
    assert colors_at(console, (-0.5, 0), (0.5, 0)) == [RED, BLUE]


def test_an_image_with_alpha_blends(console):
    scene = facing_scene(console)
    scene.clear(BLUE)
    scene.draw(wall(), texture=sdk.Image(console.machine, [[(*RED, 51)]]), program=sdk.UNLIT)
    assert colors_at(console, MIDDLE) == [(51, 0, 204)]


def test_two_textures_combine_and_scroll(console):
    first, second = sdk.Image(console.machine, quarters(64, 64)), sdk.Image(console.machine, [[BLUE]])
    combine = Combiner.SUB, Combiner.MUL
    scene = facing_scene(console)
    scene.draw(
        wall(), texture=first, second_texture=second, combine=combine, scroll=(0.5, 0), program=sdk.UNLIT
    )
    assert quarter_colors(console) == [GREEN, RED, (255, 255, 0), BLACK]


def test_billboards_face_the_camera_upright(console):
    scene = sdk.Scene(console.machine, sdk.Camera((1, 0, 0), fov=math.pi / 2))
    scene.clear()
    scene.billboards(sdk.Image(console.machine, quarters(64, 64)), [(0, 0, 0)], size=2)
    assert quarter_colors(console) == [RED, GREEN, BLUE, WHITE]


def test_onto_draws_into_a_texture_and_comes_back(console):
    scene, texture = facing_scene(console), console.machine.vdp.alloc_render_texture(32, 32)
    with scene.onto(texture):
        scene.clear(GREEN)
        sdk.Canvas(console.machine).rect(0, 0, 320, 240, RED)
    assert not console.screen.any()
    scene.draw(wall(), texture=texture, program=sdk.UNLIT)
    assert quarter_colors(console) == [RED, GREEN, GREEN, GREEN]


def test_a_carts_own_settings_do_not_change_a_draw(console):
    vdp, image = console.machine.vdp, sdk.Image(console.machine, quarters(8, 8))
    scene, canvas = facing_scene(console), sdk.Canvas(console.machine)
    draws = (
        lambda: scene.draw(wall(), texture=image),
        lambda: scene.billboards(image, [(0, 0, 0.1)]),
        lambda: canvas.text("text", 0, 0),
    )

    def picture(meddle):
        scene.clear()
        for draw in draws:
            meddle()
            draw()
        return console.screen

    def meddle():
        vdp.reset()
        vdp.depth_func(Compare.NEVER)
        vdp.blend_equation(Equation.REVERSE_SUBTRACT)
        vdp.set_tex_combine(Combiner.DOT3, Combiner.SUB)
        vdp.bind_texture_slot(1, image.texture)
        vdp.set_culling(True)
        vdp.set_winding(Winding.CW)

    assert (picture(lambda: None) == picture(meddle)).all()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda scene: scene.draw(wall(), (1, 2, 3)), "sdk.transform"),
        (lambda scene: scene.draw(wall(), texture="crate.png"), "Assets.image"),
        (lambda scene: scene.draw(wall(), color="red"), "a colour is"),
        (lambda scene: scene.draw(wall(), params=(1, 2)), "4 numbers"),
        (lambda scene: scene.billboards(None, [(0, 0, 0)], size=[1, 2]), "one for each"),
        (lambda scene: sdk.transform((1, 2)), "x, y, z"),
        (lambda scene: sdk.Camera(fov=60).projection, "radians"),
        (lambda scene: sdk.Camera((0, 0, 0)).view, "position and target"),
        (lambda scene: sdk.Mesh.of([(0, 0, 0)], [(0, 1, 2)]), "do not make a mesh"),
        (lambda scene: wall().morphing_to(sdk.box()), "cannot morph"),
        (lambda scene: wall().morphing_to(wall()).morphing_to(wall()), "already has"),
        (lambda scene: sdk.Mesh.of(np.eye(4, 3), [(0, 1, 2, 3)] * 3), "faces are rows of 3"),
        (lambda scene: sdk.Mesh.of(np.eye(9, 2)), "positions are rows of 3"),
        (lambda scene: scene.shadows(sdk.Solid(), np.eye(3, 2)), "positions are rows of 3"),
        (lambda scene: wall().colored([RED, BLUE]), "one for each point, not 2"),
        (lambda scene: sdk.lathe([(1, 1), (1, 0)], colors=[RED] * 3), "one for each point, not 3"),
        (lambda scene: wall() + sdk.Model(), "Model.join"),
        (lambda scene: sdk.Model([sdk.Model()]), "Model.join"),
        (lambda scene: scene.shadows(wall(), []), "a Solid, not a Mesh"),
        (lambda scene: sdk.Character(wall()), "a Solid, not a Mesh"),
        (lambda scene: sdk.FollowCamera(sdk.Model()), "a Solid, not a Model"),
        (
            lambda scene: (setattr(scene, "light", sdk.PointLight((0, 0, 0))), scene.draw(wall())),
            "scene.lights",
        ),
    ],
)
def test_mistakes_are_explained(console, mistake, message):
    with pytest.raises(sdk.SdkError, match=message):
        mistake(facing_scene(console))


@pytest.mark.parametrize(("backdrop", "outside"), [(BLUE, BLUE), ((0, 0, 0, 0), GREEN)])
def test_a_render_texture_stays_as_opaque_as_it_was_cleared(console, backdrop, outside):
    scene, canvas = facing_scene(console), sdk.Canvas(console.machine)
    texture = console.machine.vdp.alloc_render_texture(64, 64)
    with scene.onto(texture):
        scene.clear(backdrop)
        scene.bloom(0)
    with scene.onto(texture):
        canvas.rect(0, 0, 320, 480, (*RED, 51))
    scene.clear(GREEN)
    canvas.sprite(texture, 0, 0, scale=(10, 7.5))
    under, beside = colors_at(console, (-0.5, 0), (0.5, 0))
    assert beside == outside and (under == (51, 0, 204)) == (backdrop == BLUE)
