"""Many flat rectangles in one draw: what sprites, text and billboards are made of."""

import struct
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyglm import glm

from dreambox.sdk.errors import SdkError
from dreambox.sdk.meshes.vertices import set_layout
from dreambox.sdk.paint import Blend, colors_of
from dreambox.sdk.programs import SPRITE
from dreambox.sdk.space import Points
from dreambox.vdp import Combiner, Filter, Texture, Topology, Vdp, Wrap

# x, y, z, angle; left, top, right, bottom from there; the same four edges in the texture; colour.
QUAD = struct.Struct("<12f4s")
WORDS = QUAD.size // 4
VERTEX = np.dtype([("centre", "<f4", 3), ("angle", "<f4"), ("corner", "<f4", 4), ("color", "u1", 4)])
_CORNERS = (0, 1), (0, 3), (2, 3), (0, 1), (2, 3), (2, 1)
_WORDS_OF_VERTICES = np.array([(0, 1, 2, 3, 4 + x, 4 + y, 8 + x, 8 + y, 12) for x, y in _CORNERS]).ravel()
QUADS_A_DRAW = 1024  # their vertices stay in the processor's cache, and the VDP starts on them sooner


def make_quads(
    positions: Points, angle: ArrayLike, scale: ArrayLike, box: ArrayLike, uvs: ArrayLike, color: ArrayLike
) -> NDArray[np.float32]:
    """A row of `WORDS` for each position. Each other argument is one value, or one for each position."""
    colors = colors_of(color).view(np.uint32)[..., 0]
    try:
        points = np.asarray(positions, np.float32)
        if not points.size:
            return np.zeros((0, WORDS), np.float32)
        if points.ndim != 2 or points.shape[1] not in (2, 3):
            raise ValueError(f"the positions have shape {points.shape}")
        rows = np.zeros((len(points), WORDS), np.float32)
        rows[:, : points.shape[1]], rows[:, 3], rows[:, 4:8], rows[:, 8:12] = points, angle, box, uvs
        edges = rows.T[4:8]
        edges *= np.asarray(scale, np.float32)
        rows.view(np.uint32)[:, 12] = colors
    except (TypeError, ValueError) as error:
        raise SdkError(
            f"give a row for each position, and one of the rest or one for each: {error}"
        ) from None
    return rows


def words_of_corners(quads: NDArray[Any]) -> NDArray[np.uint32]:
    """A row of six `VERTEX` records for each quad."""
    return quads.view(np.uint32).take(_WORDS_OF_VERTICES, 1, mode="wrap")


def draw_quads(
    vdp: Vdp,
    quads: NDArray[Any],
    matrix: glm.mat4,
    scale: tuple[float, float],
    texture: Texture | None,
    filter: Filter,
    blend: Blend,
) -> None:
    """`matrix` takes centres to clip space, and `scale` corners. The caller sets the depth test."""
    blend.apply(vdp)
    vdp.set_culling(False)
    vdp.bind_texture(texture)
    vdp.bind_texture_slot(1, None)
    vdp.set_sample_params(filter, Wrap.CLAMP, Wrap.CLAMP)
    vdp.set_tex_combine(Combiner.MUL, Combiner.MUL)
    vdp.upload_vu_program(SPRITE)
    vdp.set_vu_cdata(0, matrix)
    vdp.set_vu_cdata(4, (*scale, 0, 0))
    set_layout(vdp, VERTEX)
    for first in range(0, len(quads), QUADS_A_DRAW):
        vdp.submit_vu(Topology.TRIANGLES, words_of_corners(quads[first : first + QUADS_A_DRAW]))
