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
