"""The sampler, the combiners and the blender against NumPy."""

import itertools

import numpy as np
import pytest
from vdp.drawing import CORNERS, at_pixels, rectangle, screen_rgba, texels, texture_of

from dreambox.vdp import Combiner, Equation, Factor, Filter, Topology, Wrap

SIDE = 32
NEAREST = 0.75  # of a step: half for rounding, and the rest for the 12-bit arithmetic before it


def combine(op, a, b):
    dot = ((a[..., :3] * 2 - 1) * (b[..., :3] * 2 - 1)).sum(-1, keepdims=True)
    return (a, a * b, a + b, a - b, a + (b - a) * b[..., 3:], dot.repeat(4, -1))[op]


def draw_pixels(vdp, col, ocol):
    """One quad for each pixel of the corner, so that each has colours of its own."""
    places = np.stack(np.meshgrid(range(SIDE), range(SIDE)), -1).reshape(-1, 1, 2)
    points = (places + CORNERS).reshape(-1, 2)
    col, ocol = (color.reshape(-1, 4).repeat(6, 0) for color in (col, ocol))
    vdp.submit_vu(Topology.TRIANGLES, at_pixels(points, uv=points / SIDE, col=col, ocol=ocol))


@pytest.mark.parametrize("texture_first", [False, True])
@pytest.mark.parametrize("texture_op", Combiner)
def test_every_pair_of_combiners(vdp, texture_op, texture_first):
    rng = np.random.default_rng(texture_op)
    first, second, color, offset = rng.integers(0, 256, (4, SIDE, SIDE, 4))
    offset[::2] = 0
    units = texture_of(vdp, first), texture_of(vdp, second)
    for vertex_op in Combiner:
        for unit in (0, 1):
            vdp.bind_texture_slot(unit, units[unit])
        vdp.set_tex_combine(texture_op, vertex_op, **({"texture_first": True} if texture_first else {}))
        draw_pixels(vdp, color, offset)
        operands = color / 255, combine(texture_op, first / 255, second / 255)
        expected = (combine(vertex_op, *operands[:: -1 if texture_first else 1]) + offset / 255).clip(
            0, 1
        ) * 255
        assert abs(screen_rgba(vdp)[:SIDE, :SIDE] - expected).max() < NEAREST, vertex_op


@pytest.mark.parametrize("equation", Equation)
def test_every_blend(vdp, equation):
    new, old = np.random.default_rng(equation).integers(0, 256, (2, SIDE, SIDE, 4))
    textures = texture_of(vdp, new), texture_of(vdp, old)
    settings = list(itertools.product(Factor, Factor))
    for i, factors in enumerate(settings):
        for texture, blend in ((1, (Equation.ADD, Factor.ONE, Factor.ZERO)), (0, (equation, *factors))):
            vdp.bind_texture(textures[texture])
            vdp.blend_equation(blend[0])
            vdp.blend_func(*blend[1:])
            rectangle(vdp, i % 10 * SIDE, i // 10 * SIDE, SIDE, SIDE)
    picture = screen_rgba(vdp)
    plain = (new / 255, new[..., 3:] / 255, old[..., 3:] / 255, old / 255)
    weights = dict(zip(Factor, [0, 1, *(w for value in plain for w in (value, 1 - value))], strict=True))
    signs = {Equation.ADD: (1, 1), Equation.SUBTRACT: (1, -1), Equation.REVERSE_SUBTRACT: (-1, 1)}[equation]
    for i, (source, destination) in enumerate(settings):
        expected = (signs[0] * new * weights[source] + signs[1] * old * weights[destination]).clip(0, 255)
        actual = picture[i // 10 * SIDE :, i % 10 * SIDE :][:SIDE, :SIDE]
        assert abs(actual - expected).max() < NEAREST, (source, destination)


def test_bytes_pass_through_unchanged(vdp):
    every = np.arange(SIDE * SIDE * 4).reshape(SIDE, SIDE, 4) * 7 % 256
    assert (texels(vdp, texture_of(vdp, every)) == every).all()
    draw_pixels(vdp, every, every * 0)
    assert (screen_rgba(vdp)[:SIDE, :SIDE] == every).all()


def wrapped(index, size, wrap):
    mirrored = np.where(index // size % 2, size - 1 - index % size, index % size)
    return {Wrap.CLAMP: index.clip(0, size - 1), Wrap.REPEAT: index % size, Wrap.MIRROR: mirrored}[wrap]


@pytest.mark.parametrize("wrap", Wrap)
@pytest.mark.parametrize("kind", Filter)
def test_filters_and_wraps(vdp, kind, wrap):
    image = np.random.default_rng(1).integers(0, 256, (4, 8, 4))
    vdp.bind_texture(texture_of(vdp, image))
    vdp.set_sample_params(kind, wrap, wrap)
    rectangle(vdp, 0, 0, 8 * 32, 4 * 32, uv=CORNERS * 4 - 2)
    expected = image.astype(float)
    for axis, size in enumerate(image.shape[:2]):
        place = (np.arange(size * 32) + 0.5) / 8 - 2 * size - (0.5 if kind == Filter.LINEAR else 0)
        below = np.floor(place).astype(int)
        share = ((place - below) * (kind == Filter.LINEAR)).reshape((-1, 1, 1)[: 3 - axis])
        low, high = (expected.take(wrapped(below + step, size, wrap), axis) for step in (0, 1))
        expected = low + (high - low) * share
    assert abs(screen_rgba(vdp)[:128, :256] - expected).max() < NEAREST


def test_colours_are_perspective_correct(vdp):
    quad = at_pixels(CORNERS * (640, 480), col=CORNERS[:, :1] * 255)
    quad["pos"] *= 1 + 9 * CORNERS[:, :1]
    vdp.submit_vu(Topology.TRIANGLES, quad)
    across = (np.arange(640) + 0.5) / 640
    assert abs(vdp.screen[..., 0] - 255 * (across / 10) / (1 - across + across / 10)).max() < NEAREST
