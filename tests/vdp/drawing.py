"""Shapes in screen pixels, and ways to read back what a screenshot leaves out."""

import numpy as np

from dreambox.vdp import PACKED_VERTEX, Factor, Topology

CORNERS = np.array([(0, 0), (0, 1), (1, 0), (1, 0), (0, 1), (1, 1)], float)


def vertices(pos, uv=0, col=255, ocol=0):
    packed = np.zeros(len(pos), PACKED_VERTEX)
    packed["pos"], packed["uv"], packed["col"], packed["ocol"] = pos, uv, col, ocol
    return packed


def at_pixels(points, z=0.5, **attributes):
    pos = np.ones((len(points), 4))
    pos[:, :2], pos[:, 2] = np.array(points) / (320, -240) + (-1, 1), z
    return vertices(pos, **attributes)


def rectangle(vdp, x=0, y=0, width=640, height=480, uv=CORNERS, **attributes):
    vdp.submit_vu(Topology.TRIANGLES, at_pixels(CORNERS * (width, height) + (x, y), uv=uv, **attributes))


def texture_of(vdp, rgba):
    texture = vdp.alloc_texture(rgba.shape[1], rgba.shape[0])
    vdp.set_texture_data(texture, rgba.astype("u1"))
    return texture


def plain(vdp, *rgba):
    return texture_of(vdp, np.array([[rgba]]))


def screen_rgba(vdp):
    """Spoils the screen and the settings."""
    rgb = vdp.screen
    vdp.reset()
    vdp.blend_func(Factor.DST_ALPHA, Factor.ZERO)
    rectangle(vdp)
    rgba = np.dstack([rgb, vdp.screen[..., 0]]).astype(int)
    vdp.reset()
    return rgba


def texels(vdp, texture):
    vdp.reset()
    vdp.bind_texture(texture)
    rectangle(vdp, 0, 0, *texture.size)
    return screen_rgba(vdp)[: texture.height, : texture.width]


def count_hits(vdp):
    """From here on, the screen holds how often each pixel was drawn in colour 1."""
    vdp.clear_color((0, 0, 0))
    vdp.blend_func(Factor.ONE, Factor.ONE)
