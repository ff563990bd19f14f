"""Triangles, ready for the VU."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyglm import glm

from dreambox.sdk.errors import SdkError
from dreambox.sdk.image import Paintable
from dreambox.sdk.paint import WHITE
from dreambox.vdp import Vdp, VertexFormat

VERTEX = np.dtype([("position", "<f4", 3), ("normal", "<f4", 3), ("uv", "<f4", 2), ("color", "u1", 4)])
_FORMATS = {("<f4", count): VertexFormat(count - 1) for count in (1, 2, 3, 4)} | {
    ("|u1", 4): VertexFormat.UNORM4,
    ("|i1", 4): VertexFormat.SNORM4,
}


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles that run anticlockwise from outside. Each field of a vertex is one VU input.

    There are three vertices to a triangle, unless it is a `strip`, which costs the VU less than half as much.
    A strip has an even length and repeats its first and last vertices, so that strips join end to end.

    The methods give new meshes. To change one as it plays, write to its `vertices`.
    """

    vertices: NDArray[Any]
    texture: Paintable = None
    two_sided: bool = False
    strip: bool = False

    @classmethod
    def of(
        cls,
        positions: ArrayLike,
        faces: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike = (0, 0),
        colors: ArrayLike = WHITE,
    ) -> "Mesh":
        """From points, and rows of three indices into them. Without `normals`, each face is flat."""
        try:
            points = np.asarray(positions, np.float32).reshape(-1, 3)
            vertices = np.zeros(len(points), VERTEX)
            vertices["position"], vertices["uv"], vertices["color"] = points, uvs, colors_of(colors)
            vertices["normal"] = 0 if normals is None else normals
            vertices = vertices if faces is None else vertices[np.ravel(faces).astype(int)]
        except (IndexError, TypeError, ValueError) as error:
            raise SdkError(f"these arrays do not make a mesh: {error}") from None
        if len(vertices) % 3:
            raise SdkError(f"a mesh has three vertices to a triangle, but this has {len(vertices)}")
        return cls(vertices).faceted() if normals is None else cls(vertices)

    @classmethod
    def join(cls, meshes: Iterable["Mesh"]) -> "Mesh":
        """Many as one, which takes one draw. It has the texture of the first."""
        parts = list(meshes)
        if not parts:
            return cls(np.zeros(0, VERTEX))
        kind = parts[0].vertices.dtype
        if any(part.vertices.dtype != kind for part in parts):
            raise SdkError("only meshes with the same inputs can be joined")
        if not all(part.strip for part in parts):
            parts = [part.triangles() for part in parts]
        joined = np.frombuffer(bytearray().join(part.vertices.tobytes() for part in parts), kind)
        return replace(parts[0], vertices=joined)

    @property
    def inputs(self) -> tuple[str, ...]:
        """The names of the vertices' fields, by slot."""
        return self.vertices.dtype.names or ()

    def __add__(self, other: "Mesh") -> "Mesh":
        return Mesh.join((self, other))

    def transformed(self, matrix: glm.mat4) -> "Mesh":
        vertices, linear = _copy(self.vertices), glm.mat3(matrix)
        for name in {"position", "position_change"} & {*self.inputs}:
            vertices[name] = _product(linear, vertices[name])
        vertices["position"] += np.asarray(matrix)[:3, 3]
        turn, old_normals = normal_matrix(linear), self.vertices["normal"]
        vertices["normal"] = unit(_product(turn, old_normals))
        if "normal_change" in self.inputs:
            goal = unit(_product(turn, old_normals + vertices["normal_change"]))
            vertices["normal_change"] = goal - vertices["normal"]
        if glm.determinant(linear) < 0:  # a mirror image has its corners in the other order
            count = len(vertices)
            order = np.arange(-1, count + 1) if self.strip else np.arange(count).reshape(-1, 3)[:, ::-1]
            vertices = vertices.take(order.ravel(), mode="clip")
        return replace(self, vertices=vertices)

    def colored(self, colors: ArrayLike) -> "Mesh":
        """With one colour, or one for each vertex."""
        vertices = _copy(self.vertices)
        vertices["color"] = colors_of(colors)
        return replace(self, vertices=vertices)

    def faceted(self) -> "Mesh":
        """With flat faces."""
        vertices = _copy(self.triangles().vertices)
        a, b, c = (vertices["position"][corner::3] for corner in range(3))
        vertices["normal"] = unit(np.cross(b - a, c - a)).repeat(3, axis=0)
        return replace(self, vertices=vertices, strip=False)

    def triangles(self) -> "Mesh":
        """With three vertices to a triangle."""
        if not self.strip:
            return self
        faces = np.arange(len(self.vertices) - 2)[:, None] + np.arange(3)
        faces[1::2] = faces[1::2, ::-1]
        a, b, c = self.vertices["position"][faces.T]
        has_area = (a != b).any(axis=1) & (b != c).any(axis=1) & (c != a).any(axis=1)
        return replace(self, vertices=self.vertices.take(faces[has_area].ravel()), strip=False)

    def corners(self) -> NDArray[np.float32]:
        """The points of its triangles, as (triangles, 3, 3)."""
        return np.array(self.triangles().vertices["position"]).reshape(-1, 3, 3)

    def with_inputs(self, **inputs: ArrayLike) -> "Mesh":
        """With more VU inputs, in the next slots: each is 1 to 4 numbers, or such a row for each vertex."""
        arrays = {name: np.atleast_2d(np.asarray(rows, np.float32)) for name, rows in inputs.items()}
        fields = [(name, "<f4", (array.shape[1],)) for name, array in arrays.items()]
        vertices = np.zeros(len(self.vertices), self.vertices.dtype.descr + fields)
        layout_of(vertices.dtype)
        for name in self.inputs:
            vertices[name] = self.vertices[name]
        for name, array in arrays.items():
            if len(array) not in (1, len(vertices)):
                raise SdkError(f"input {name} has {len(array)} rows for {len(vertices)} vertices")
            vertices[name] = array
        return replace(self, vertices=vertices)

    def morphing_to(self, other: "Mesh") -> "Mesh":
        """A mesh that `Scene.draw` takes from this shape to the other, as `morph` goes from 0 to 1."""
        start, end = self.vertices, other.vertices
        if (len(start), self.strip) != (len(end), other.strip):
            raise SdkError(f"a mesh of {len(start)} vertices cannot morph to one of {len(end)}")
        return self.with_inputs(
            position_change=end["position"] - start["position"], normal_change=end["normal"] - start["normal"]
        )


@dataclass(frozen=True, eq=False)
class Model:
    """The meshes of a model file: one for each part, with its texture."""

    meshes: tuple[Mesh, ...]

    @property
    def bounds(self) -> tuple[glm.vec3, glm.vec3]:
        """The lowest and highest corners of the box around it."""
        points = np.concatenate([mesh.vertices["position"] for mesh in self.meshes])
        return glm.vec3(*points.min(axis=0).tolist()), glm.vec3(*points.max(axis=0).tolist())

    def transformed(self, matrix: glm.mat4) -> "Model":
        return Model(tuple(mesh.transformed(matrix) for mesh in self.meshes))

    def corners(self) -> NDArray[np.float32]:
        return np.concatenate([mesh.corners() for mesh in self.meshes])

    def fitted(self, size: float = 1) -> "Model":
        """Centred, with its longest side this long, whatever the units of its file."""
        low, high = self.bounds
        scale = size / (max(high - low) or 1)
        return self.transformed(glm.translate(glm.scale(glm.vec3(scale)), -(low + high) / 2))


def colors_of(colors: ArrayLike) -> NDArray[np.uint8]:
    """RGBA bytes, from RGB or RGBA in the last axis."""
    array = np.asarray(colors)
    if array.shape[-1:] not in ((3,), (4,)) or array.dtype.kind not in "fiu":
        raise SdkError(f"colours are rows of 3 or 4 numbers from 0 to 255, not {colors!r}")
    result = np.full((*array.shape[:-1], 4), 255, np.uint8)
    result[..., : array.shape[-1]] = array if array.dtype == np.uint8 else np.rint(array).clip(0, 255)
    return result


def unit(vectors: NDArray[Any]) -> NDArray[Any]:
    """Of length 1 along the last axis. Those of no length point up."""
    lengths = np.sqrt(vectors[..., :1] ** 2 + vectors[..., 1:2] ** 2 + vectors[..., 2:] ** 2)
    return np.where(lengths > 0, vectors / np.where(lengths > 0, lengths, 1), (0, 1, 0))


def normal_matrix(linear: glm.mat3) -> glm.mat3:
    """The inverse transpose but for its scale, so that a flattened mesh has one too."""
    x, y, z = linear[0], linear[1], linear[2]
    cofactors = glm.mat3(*glm.cross(y, z), *glm.cross(z, x), *glm.cross(x, y))
    return -cofactors if glm.determinant(linear) < 0 else cofactors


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


def _copy(vertices: NDArray[Any]) -> NDArray[Any]:
    """As bytes, which is many times faster than NumPy's copy field by field."""
    return np.frombuffer(bytearray(vertices.tobytes()), vertices.dtype)


def _product(matrix: glm.mat3, vectors: NDArray[Any]) -> NDArray[Any]:
    """Not by `@`, whose rounding depends on the processor."""
    x, y, z = np.asarray(matrix).T
    return np.asarray(vectors[:, :1] * x + vectors[:, 1:2] * y + vectors[:, 2:] * z)
