"""Rectangles over the whole target, for effects."""

import struct
from collections.abc import Iterable, Sequence

from dreambox.sdk.meshes.vertices import set_layout
from dreambox.vdp import (
    PACKED_VERTEX,
    Combiner,
    Compare,
    Equation,
    Factor,
    Filter,
    Texture,
    Topology,
    Vdp,
    Wrap,
)
from dreambox.vdp.device import BOOT_PROGRAM

Factors = tuple[Factor, Factor]
Layer = tuple[Sequence[int], float, float]  # RGBA, and how far the texture is shifted in u and v
_CORNERS = (0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)
_pack_vertex = struct.Struct("<6f8B").pack


def cover(
    vdp: Vdp,
    color: Sequence[int],
    factors: Factors,
    texture: Texture | None = None,
    combiner: Combiner = Combiner.MUL,
    added_alpha: int = 0,
) -> None:
    """`combiner` takes the texture, and then the colour."""
    cover_in_layers(vdp, [(color, 0, 0)], factors, texture, combiner, added_alpha)


def cover_in_layers(
    vdp: Vdp,
    layers: Iterable[Layer],
    factors: Factors,
    texture: Texture | None,
    combiner: Combiner = Combiner.MUL,
    added_alpha: int = 0,
) -> None:
    vdp.depth_func(Compare.ALWAYS)
    vdp.depth_write(False)
    vdp.blend_equation(Equation.ADD)
    vdp.blend_func(*factors)
    vdp.set_culling(False)
    vdp.bind_texture(texture)
    vdp.bind_texture_slot(1, None)
    vdp.set_sample_params(Filter.LINEAR, Wrap.CLAMP, Wrap.CLAMP)
    vdp.set_tex_combine(Combiner.MUL, combiner, texture_first=True)
    vdp.upload_vu_program(BOOT_PROGRAM)
    set_layout(vdp, PACKED_VERTEX)
    vertices = (
        _pack_vertex(2 * x - 1, 1 - 2 * y, 0, 1, x + u, y + v, *color, 0, 0, 0, added_alpha)
        for color, u, v in layers
        for x, y in _CORNERS
    )
    vdp.submit_vu(Topology.TRIANGLES, b"".join(vertices))
