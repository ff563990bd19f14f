from contextlib import closing

import numpy as np
import pytest
from vdp.drawing import CORNERS, at_pixels, texture_of

from dreambox.vdp import Combiner, Factor, Filter, Topology, Vdp, Wrap


def draw_sprites(vdp, seed, beside):
    """`beside` shares each sprite's batch, and so its flags."""
    rng = np.random.default_rng(seed)
    vdp.clear_color((9, 40, 70, 255))
    vdp.blend_func(Factor.SRC_ALPHA, Factor.ONE_MINUS_SRC_ALPHA)
    textures = [texture_of(vdp, rng.integers(0, 256, (*2 ** rng.integers(0, 7, 2), 4))) for _ in range(8)]
    for _ in range(60):
        for unit in range(2):
            vdp.bind_texture_slot(unit, textures[rng.integers(8)] if rng.random() < 0.8 - unit / 2 else None)
            vdp.set_sample_params_slot(unit, *(kind(rng.choice(list(kind))) for kind in (Filter, Wrap, Wrap)))
        vdp.set_tex_combine(Combiner.ADD, Combiner.MUL)
        corners = CORNERS * rng.uniform(12, 200, 2) + rng.uniform(-50, (620, 460))
        uv = CORNERS * rng.choice([-3, -1, 0.25, 1, 1, 5], 2) + rng.choice([0, 0.3, -7], 2)
        sprite = at_pixels(corners, uv=uv, col=rng.integers(100, 256, 4), ocol=rng.integers(0, 2) * 20)
        vdp.submit_vu(Topology.TRIANGLES, np.concatenate([sprite, beside]))
        vdp.clear_depth(1)  # ends the batch
    return vdp.picture


@pytest.mark.parametrize(("seed", "scale"), [(1, 1), (2, 1), (3, 2), (4, 3)])
def test_the_pixels_are_those_of_the_general_way(seed, scale):
    # It is smooth, so no triangle beside it counts as upright.
    corner = at_pixels([(0, 0), (0, 9), (9, 0)], col=[(0, 0, 0, 0), (255, 0, 0, 0), (0, 0, 0, 0)])
    with closing(Vdp(2, scale)) as upright, closing(Vdp(2, scale)) as general:
        rest = np.s_[9 * scale :]
        assert (
            draw_sprites(upright, seed, corner[:0])[rest] == draw_sprites(general, seed, corner)[rest]
        ).all()
