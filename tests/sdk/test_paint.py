import numpy as np
import pytest
from pyglm import glm
from sdk.sketches import BLACK, colors_at, facing_scene, wall

from dreambox import sdk

MIDDLE = (0, 0)


@pytest.mark.parametrize(
    "color", [(1.0, 0.2, 0.0), (1, 0.2, 0, 1), np.float32([1, 0.2, 0]), glm.vec3(1, 0.2, 0)]
)
def test_floats_up_to_1_are_a_colour_everywhere(console, color):
    scene, dark = facing_scene(console), sdk.Light(color=BLACK, ambient=color)
    for draw in (
        lambda: scene.clear(color),
        lambda: scene.draw(wall(), color=color, program=sdk.UNLIT),
        lambda: scene.draw(wall().colored(color), program=sdk.UNLIT),
        lambda: scene.billboards(None, [(0, 0, 0)], color=color),
        lambda: facing_scene(console, light=dark).draw(wall()),
        lambda: sdk.Canvas(console.machine).rect(0, 0, 640, 480, color),
    ):
        scene.clear()
        draw()
        assert colors_at(console, MIDDLE) == [(255, 51, 0)]


def test_whole_numbers_up_to_1_stay_dark_but_not_silently(console):
    with pytest.warns(UserWarning, match="nearly black"):
        facing_scene(console).clear((1, 0, 0))
    assert colors_at(console, MIDDLE) == [(1, 0, 0)]


@pytest.mark.parametrize(
    ("color", "left"),
    [
        ((0.0, 0.0, 0.0, 0.8), 51),
        ((0.0, 0.0, 0.0, 204), 51),
        (np.array([0, 0, 0, 0.8]), 51),
        (glm.vec4(0, 0, 0, 1), 0),
        ((0, 0, 0, 1.0), 254),  # the end of a fade from 255
    ],
)
def test_black_takes_its_alpha_by_the_same_rule(console, color, left):
    scene = facing_scene(console)
    for draw in (
        lambda: scene.draw(wall(), color=color, program=sdk.UNLIT),
        lambda: scene.billboards(None, [(0, 0, 0)], color=color),
        lambda: scene.billboards(None, [(0, 0, 0)], color=[color]),
        lambda: sdk.Canvas(console.machine).rect(0, 0, 640, 480, color),
    ):
        scene.clear((255, 255, 255))
        draw()
        assert colors_at(console, MIDDLE) == [(left,) * 3]


def test_a_list_of_particles_may_run_out(console):
    scene, image = facing_scene(console), sdk.Image(console.machine, [[255]])
    scene.billboards(image, [], color=[], size=[], angle=[])
    sdk.Canvas(console.machine).sprites(image, [], color=[], scale=[], angle=[], source=[])
    assert not console.screen.any()
