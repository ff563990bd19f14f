"""That joining changes no pixel is in ../pixels/test_upright.py."""

import numpy as np
import pytest
from vdp.drawing import CORNERS, at_pixels, count_hits, texture_of

from dreambox.vdp import Compare, Topology
from dreambox.vdp.passes import TriangleList

SQUARE = CORNERS * 16 + (101, 50)
TRIANGLES, STRIP = Topology.TRIANGLES, Topology.TRIANGLE_STRIP


def shapes_set_up(vdp, topology, vertices):
    vdp.submit_vu(topology, vertices)
    vdp.finish()
    return TriangleList.from_address(vdp.core.registers.stream.lists.address).count


@pytest.mark.parametrize(
    ("topology", "vertices", "count"),
    [
        (TRIANGLES, at_pixels(SQUARE, uv=CORNERS), 1),
        (STRIP, at_pixels(SQUARE, uv=CORNERS)[[0, 1, 2, 5]], 1),
        (TRIANGLES, at_pixels(SQUARE, uv=CORNERS)[[0, 1, 2, 0, 1, 2, 3, 4, 5, 3, 4, 5]], 3),
        (TRIANGLES, at_pixels(SQUARE + CORNERS[:, ::-1], uv=CORNERS), 2),
        (TRIANGLES, at_pixels(SQUARE, uv=CORNERS, z=CORNERS[:, 0]), 2),
        (TRIANGLES, at_pixels(SQUARE, uv=CORNERS[[0, 1, 2, 0, 1, 2]]), 2),
    ],
    ids=["list", "strip", "among others", "sheared", "sloping", "two pictures"],
)
def test_which_quads_are_joined(vdp, topology, vertices, count):
    vdp.bind_texture(texture_of(vdp, np.zeros((16, 16, 4))))
    vdp.depth_func(Compare.LEQUAL)
    assert shapes_set_up(vdp, topology, vertices) == count


@pytest.mark.parametrize("second", [[0, 1, 2], [0, 1, 5], [0, 2, 5], [3, 4, 5]])
def test_halves_of_one_box_cover_what_they_do_apart(vdp, second):
    halves = at_pixels(SQUARE, col=1)[[[0, 1, 2], second]]
    count_hits(vdp)
    for half in halves:
        vdp.submit_vu(TRIANGLES, half)
        vdp.finish()
    apart = vdp.screen
    count_hits(vdp)
    vdp.submit_vu(TRIANGLES, halves.ravel())
    assert apart.any()
    assert (vdp.screen == apart).all()
