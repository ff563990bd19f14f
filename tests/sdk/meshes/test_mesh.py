import math
from dataclasses import replace

import pytest
from sdk.sketches import BLACK, GREEN, RED, colors_at, facing_scene, wall

from dreambox import sdk


def test_a_morph_goes_part_of_the_way_even_when_transformed(console):
    mesh = wall().morphing_to(wall().transformed(sdk.transform((0, -4, 0))))
    facing_scene(console).draw(mesh.transformed(sdk.transform(roll=math.pi / 2)), morph=0.25)
    assert [color != BLACK for color in colors_at(console, (-0.05, 0), (0.05, 0))] == [False, True]


def test_joining_keeps_textures_or_says_that_it_cannot(console):
    def painted(color, x):
        return replace(
            wall().transformed(sdk.transform((x, 0, 0))), texture=sdk.Image(console.machine, [[color]])
        )

    for other in painted(GREEN, 1), wall():
        with pytest.raises(sdk.SdkError, match=r"differ in their texture.*Model\.join"):
            painted(RED, -1) + other
    both = sdk.Model.join([painted(RED, -1) + painted(RED, -2), painted(GREEN, 1)])
    facing_scene(console).draw(both, program=sdk.UNLIT)
    assert colors_at(console, (-0.5, 0), (0.5, 0)) == [RED, GREEN]


def test_a_mesh_that_is_not_lit_stays_bright_as_it_morphs(console):
    mesh = replace(wall().morphing_to(wall().transformed(sdk.transform((4, 0, 0)))), lit=False)
    facing_scene(console, light=sdk.Light(color=BLACK, ambient=BLACK)).draw(mesh, morph=0.25, color=RED)
    assert colors_at(console, (-0.05, 0), (0.05, 0)) == [BLACK, RED]
