from contextlib import closing

import numpy as np
import pytest
from vdp.drawing import CORNERS, at_pixels, texture_of

from dreambox.vdp import Combiner, Compare, Factor, Filter, Topology, Vdp, Wrap

FAN = np.array([(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)], float)  # its halves start at one corner
OPAQUE, TRANSLUCENT = (Factor.ONE, Factor.ZERO), (Factor.SRC_ALPHA, Factor.ONE_MINUS_SRC_ALPHA)
FLAWS = ("uv", 0, 0.01), ("uv", 1, 0.01), ("col", 1, 9), ("ocol", 2, 9), ("pos", 0, 0.002), ("pos", 2, -0.3)


def mipmapped(vdp, rng):
    texture = vdp.alloc_texture(128, 128, mipmap=True)
    for level in range(texture.levels):
        vdp.set_texture_data(texture, rng.integers(0, 256, (128 >> level, 128 >> level, 4), "u1"), level)
    return texture


def random_sprite(rng):
    shape = (CORNERS, FAN, CORNERS[::-1])[rng.integers(3)]
    corners = shape * rng.uniform(1, rng.choice([20, 200, 400]), 2) + rng.uniform(-50, (620, 460))
    uv = shape * rng.choice([-3, -1, 0.25, 1, 1, 5], 2) + rng.choice([0, 0.3, -7], 2)
    sprite = at_pixels(
        corners.round() if rng.random() < 0.3 else corners,
        z=rng.random(),
        uv=uv[:, ::-1] if rng.random() < 0.1 else uv,
        col=rng.integers(100, 256, 4) if rng.random() < 0.7 else 255,
        ocol=rng.integers(0, 2) * 20,
    )
    if rng.random() < 0.3:  # its halves no longer match
        field, channel, change = FLAWS[rng.integers(len(FLAWS))]
        sprite[field][3:, channel] += change
    return sprite


def choose_settings(vdp, rng, textures):
    for unit in range(2):
        vdp.bind_texture_slot(unit, textures[rng.integers(8)] if rng.random() < 0.8 - unit / 2 else None)
        vdp.set_sample_params_slot(unit, *(kind(rng.choice(list(kind))) for kind in (Filter, Wrap, Wrap)))
    vdp.set_tex_combine(*map(Combiner, rng.choice([Combiner.MUL] * 4 + list(Combiner), 2)))
    vdp.blend_func(*OPAQUE if rng.random() < 0.3 else TRANSLUCENT)
    vdp.depth_func(Compare(rng.choice([Compare.ALWAYS, Compare.LEQUAL, Compare.GREATER])))
    vdp.depth_write(rng.random() < 0.3)


def draw_sprites(vdp, seed, beside):
    """`beside` shares each sprite's batch, and so its flags."""
    rng = np.random.default_rng(seed)
    textures = [texture_of(vdp, rng.integers(0, 256, (*2 ** rng.integers(0, 7, 2), 4))) for _ in range(6)]
    textures += [mipmapped(vdp, rng), mipmapped(vdp, rng)]
    pictures = []
    for _ in range(6):
        vdp.clear_color((9, 40, 70, 255))
        vdp.clear_depth(1)
        for number in range(40):
            choose_settings(vdp, rng, textures)
            vdp.set_vu_cdata(0, (number, 0, 0, 0))  # ends the batch
            vdp.submit_vu(Topology.TRIANGLES, np.concatenate([random_sprite(rng), beside]))
        pictures.append(vdp.picture)
    return np.array(pictures)


@pytest.mark.parametrize(("seed", "scale"), [(1, 1), (2, 1), (3, 2), (4, 3)])
def test_the_pixels_are_those_of_the_general_way(seed, scale):
    # It is smooth, so no triangle beside it counts as upright, or as half of a rectangle.
    corner = at_pixels([(0, 0), (0, 9), (9, 0)], col=[(0, 0, 0, 0), (255, 0, 0, 0), (0, 0, 0, 0)])
    with closing(Vdp(2, scale)) as upright, closing(Vdp(2, scale)) as general:
        rest = np.s_[:, 9 * scale :]
        assert (
            draw_sprites(upright, seed, corner[:0])[rest] == draw_sprites(general, seed, corner)[rest]
        ).all()
