"""Arrays of vertices: their records, and arithmetic on them that is the same on every machine."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.sdk.errors import SdkError
from dreambox.sdk.space import cross
from dreambox.vdp import Vdp, VertexFormat

VERTEX = np.dtype([("position", "<f4", 3), ("normal", "<f4", 3), ("uv", "<f4", 2), ("color", "u1", 4)])
_FORMATS = {("<f4", count): VertexFormat(count - 1) for count in (1, 2, 3, 4)} | {
    ("|u1", 4): VertexFormat.UNORM4,
    ("|i1", 4): VertexFormat.SNORM4,
}


@cache
def layout_of(vertex: np.dtype[Any]) -> tuple[tuple[int, int, VertexFormat], ...]:
    """The slot, offset and format of each field."""
    layout = []
    for slot, (name, (field, offset, *_)) in enumerate((vertex.fields or {}).items()):
        format = _FORMATS.get((field.base.str, field.itemsize // field.base.itemsize))
        if format is None:
            raise SdkError(f"the VU cannot read {name}: an input is 1 to 4 float32, or 4 bytes")
        layout.append((slot, offset, format))
    if not 1 <= len(layout) <= 8:
        raise SdkError(f"a mesh's vertices are records of 1 to 8 fields, not {vertex}")
    return tuple(layout)


def set_layout(vdp: Vdp, vertex: np.dtype[Any]) -> None:
    for slot, offset, format in layout_of(vertex):
        vdp.set_vu_layout(slot, offset, format)
    vdp.set_vu_stride(vertex.itemsize)


def copy_of(vertices: NDArray[Any]) -> NDArray[Any]:
    """As bytes, which is many times faster than NumPy's copy field by field."""
    return np.frombuffer(bytearray(vertices.tobytes()), vertices.dtype)


def in_threes(array: NDArray[Any], what: str) -> NDArray[Any]:
    """As rows of three. A plain reshape would make nonsense of (x, y) points, or of faces of four corners."""
    if array.ndim > 1 and array.shape[-1] % 3:
        raise SdkError(f"{what} are rows of 3 numbers, not of {array.shape[-1]}")
    return array.reshape(-1, 3)


def dot(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    """Along the last axis, in a fixed order."""
    return np.asarray(a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2])


def unit(vectors: NDArray[Any]) -> NDArray[Any]:
    """Of length 1 along the last axis. Those of no length point up."""
    lengths = np.sqrt(dot(vectors, vectors))[..., None]
    return np.where(lengths > 0, vectors / np.where(lengths > 0, lengths, 1), (0, 1, 0))


def face_normals(corners: NDArray[Any]) -> NDArray[Any]:
    """Of (triangles, 3, 3) points."""
    return unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))


def along(axes: NDArray[Any], vectors: NDArray[Any]) -> NDArray[Any]:
    """Each vector's x, y and z times the rows of `axes`. Not by `@`, whose rounding depends on the CPU."""
    return np.asarray(vectors[:, :1] * axes[0] + vectors[:, 1:2] * axes[1] + vectors[:, 2:] * axes[2])


def normal_axes(axes: NDArray[Any]) -> tuple[NDArray[Any], bool]:
    """The inverse transpose but for its scale, so that a flattened mesh has one too; and if it mirrors."""
    x, y, z = map(tuple, axes)
    cofactors = np.array([cross(y, z), cross(z, x), cross(x, y)])
    mirrors = bool(dot(axes[0], cofactors[0]) < 0)
    return -cofactors if mirrors else cofactors, mirrors
