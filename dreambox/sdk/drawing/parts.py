"""A mesh as the scene kernel takes it."""

import ctypes
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dreambox.jit import Span
from dreambox.sdk.drawing.records import UNSET, Part
from dreambox.sdk.images.image import Paintable
from dreambox.sdk.meshes.vertices import VERTEX, layout_of
from dreambox.vdp import VertexFormat


class Pass(NamedTuple):
    """One native call. Most meshes take one, and a lightmapped one has a second for lamps."""

    reference: Any  # to `part`, as ctypes passes it
    texture: Paintable
    lightmap: Paintable
    shadings: tuple[bytes, bytes]  # without fog, and with
    is_extra: bool  # a program that the cart names replaces it
    part: Part


@cache
def _template(vertex: np.dtype[Any]) -> Part:
    layout = layout_of(vertex)
    _, offsets, formats = zip(*layout, strict=True)
    light = vertex.fields.get("light") if vertex.fields else None
    return Part(
        stride=vertex.itemsize,
        inputs=len(layout),
        offsets=offsets,
        formats=formats,
        placed=layout[0][1:] in ((0, VertexFormat.FLOAT3), (0, VertexFormat.FLOAT4)),
        standard=layout[:4] == layout_of(VERTEX) and vertex.itemsize % 4 == 0,
        light_offset=light[1] if light and light[0] == VERTEX["normal"] and light[1] >= 4 else UNSET,
        node=UNSET,
    )


def make_part(vertices: NDArray[Any], topology: int, two_sided: bool, blend: int, sealed: bool) -> Part:
    """It reads the array, which is contiguous, as that is at each draw."""
    part = Part.from_buffer_copy(_template(vertices.dtype))
    part.data = Span(vertices.ctypes.data, vertices.nbytes, ctypes.py_object(vertices))
    part.topology, part.two_sided, part.blend, part.sealed = topology, two_sided, blend, sealed
    return part
