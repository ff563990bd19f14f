"""Seeded frames that use every kind of call. They name textures by handle, so they go on after a load."""

import random
from contextlib import suppress

import numpy as np
from vdp.drawing import CORNERS, rectangle, vertices

from dreambox.vdp import AllocationError, Combiner, Compare, Factor, Filter, TextureFormat, VdpError, Wrap
from dreambox.vdp.memory.decoders import upload_size


def play_frame(vdp, seed, calls=40):
    """Returns what the cart was told. It leaves the frame open."""
    chance, rng, answers = random.Random(seed), np.random.default_rng(seed), []

    def texture():
        return chance.choice([None, *(texture for _, texture in sorted(vdp.core.memory.textures.items()))])

    def side():
        return 1 << chance.randrange(7)

    def member(enum):
        return chance.choice(list(enum))

    def upload():
        if chosen := texture():
            level = chance.randrange(chosen.levels)
            width, height = (max(side >> level, 1) for side in chosen.size)
            if chosen.format == TextureFormat.YUV420:
                area = width * height
                return vdp.set_texture_data_yuv(chosen, *map(rng.bytes, (area, area // 4, area // 4)))
            rect = chance.choice([(0, 0, width, height), (width // 2, height // 4, width // 2, height // 2)])
            vdp.set_texture_data_region(chosen, rect, rng.bytes(upload_size(chosen.format, *rect[2:])), level)

    def triangles():
        pos = rng.uniform((-1, -1, 0, 0.5), (1, 1, 1, 1.5), (6, 4))
        colors = rng.integers(99, 256, (6, 4))
        vdp.submit_vu(chance.randrange(4), vertices(pos, rng.uniform(-1, 2, (6, 2)), colors))

    choices = [
        lambda: vdp.alloc_texture(side(), side(), member(TextureFormat), mipmap=chance.random() < 0.5),
        lambda: vdp.alloc_texture(side(), side()),
        lambda: vdp.alloc_render_texture(side(), side()),
        *[lambda: vdp.release_texture(texture())] * 2,
        *[upload, triangles, lambda: vdp.bind_texture_slot(chance.randrange(2), texture())] * 3,
        *[lambda: vdp.set_render_target(texture())] * 3,
        lambda: vdp.set_render_target(None),
        lambda: rectangle(vdp, 3, 5, 32, 32, uv=CORNERS + chance.random(), z=chance.random()),
        lambda: vdp.copy_fb_to_texture((0, 0, 8 * side(), side()), (1, 0, side(), side()), texture()),
        lambda: vdp.clear_color(rng.integers(0, 256, 4).tolist()),
        lambda: vdp.clear_depth(chance.random()),
        lambda: (vdp.clear_depth(), vdp.clear_color((9, 9, 9))),
        lambda: vdp.viewport(*chance.choice([(0, 0, 640, 480), (0, 0, 64, 64), (-3, 2, 200, 100)])),
        lambda: vdp.depth_func(member(Compare)),
        lambda: vdp.depth_write(chance.random() < 0.7),
        lambda: vdp.blend_func(*chance.choice([(Factor.ONE, Factor.ZERO), (member(Factor), member(Factor))])),
        lambda: vdp.set_tex_combine(member(Combiner), member(Combiner), chance.random() < 0.5),
        lambda: vdp.set_sample_params_slot(chance.randrange(2), member(Filter), member(Wrap), member(Wrap)),
        lambda: vdp.set_vu_cdata(chance.randrange(16), rng.random(4)),
        lambda: vdp.submit_depth_query(0.5, member(Compare), 0, 0, 300, 300),
        lambda: chance.random() < 0.2 and answers.append(vdp.get_depth_query_result()),
    ]
    for _ in range(calls):
        with suppress(AllocationError, VdpError):
            chance.choice(choices)()
    return [*answers, vdp.get_usage(), vdp.stats]


def comparable(tree):
    """A saved state that `==` can compare."""
    if isinstance(tree, dict):
        return {key: comparable(value) for key, value in tree.items()}
    if isinstance(tree, list):
        return [comparable(value) for value in tree]
    assert type(tree) in (np.ndarray, int, str, bytes, type(None))
    return (tree.shape, tree.tobytes()) if isinstance(tree, np.ndarray) else tree
