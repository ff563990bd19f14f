"""Triangles, ready for the VU."""

import ctypes
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyglm import glm

from dreambox.sdk.drawing import shadings
from dreambox.sdk.drawing.parts import Pass, make_part
from dreambox.sdk.drawing.records import UNSET
from dreambox.sdk.errors import SdkError, check_kind
from dreambox.sdk.images.image import Paintable, content_of
from dreambox.sdk.meshes.vertices import (
    VERTEX,
    along,
    copy_of,
    face_normals,
    in_threes,
    layout_of,
    normal_axes,
    unit,
)
from dreambox.sdk.paint import WHITE, Blend, colors_of, paint
from dreambox.vdp import Topology

_SETTINGS = "texture", "two_sided", "strip", "blend", "lit", "backlit", "lightmap", "lines"


class _Lent:
    """`Mesh.vertices`. Whoever has had the array may write to it, so each draw must then measure it."""

    def __get__(self, mesh: Mesh | None, owner: type) -> NDArray[Any]:
        if mesh is None:
            raise AttributeError("a mesh has no default vertices")
        vars(mesh)["sealed"] = False
        for each in vars(mesh).get("_passes", ()):
            each.part.sealed = each.part.measured = False
        return mesh.records

    def __set__(self, mesh: Mesh, vertices: NDArray[Any]) -> None:
        vars(mesh).update(records=vertices, sealed=False)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles that run anticlockwise from outside. Each field of a vertex is one VU input.

    There are three vertices to a triangle, unless it is a `strip`, which costs the VU less than half as much.
    A strip has an even length and repeats its first and last vertices, so that strips join end to end.

    The methods give new meshes. To change one as it plays, write to its `vertices`.
    """

    vertices: NDArray[Any] = _Lent()  # type: ignore[assignment]
    texture: Paintable = None
    two_sided: bool = False
    strip: bool = False
    _: KW_ONLY
    blend: Blend | None = None
    lit: bool = True
    backlit: bool = False  # the back of a two-sided face has its own light, and not the front's
    lightmap: Paintable = None
    lines: bool = False  # two vertices to a line, in place of triangles

    if TYPE_CHECKING:

        @property
        def records(self) -> NDArray[Any]:
            """The vertices, for code that neither writes to them nor hands them on."""

        @property
        def sealed(self) -> bool:
            """Whether only the sdk has had the vertices."""

    @classmethod
    def of(
        cls,
        positions: ArrayLike,
        faces: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike = (0, 0),
        colors: ArrayLike = WHITE,
    ) -> Mesh:
        """From points, and rows of three indices into them. Without `normals`, each face is flat."""
        try:
            points = in_threes(np.asarray(positions, np.float32), "positions")
            vertices = np.zeros(len(points), VERTEX)
            vertices["position"], vertices["uv"], vertices["color"] = points, uvs, colors_of(colors)
            vertices["normal"] = 0 if normals is None else normals
            if faces is not None:
                vertices = vertices[in_threes(np.asarray(faces, int), "faces").ravel()]
        except (IndexError, TypeError, ValueError) as error:
            raise SdkError(f"these arrays do not make a mesh: {error}") from None
        if len(vertices) % 3:
            raise SdkError(f"a mesh has three vertices to a triangle, but this has {len(vertices)}")
        return cls(vertices).faceted() if normals is None else EMPTY.remade(vertices)

    @classmethod
    def join(cls, meshes: Iterable[Mesh]) -> Mesh:
        """Many as one, which takes one draw. They must have the same texture."""
        given = list(meshes)
        for each in given:
            check_kind(each, Mesh, "Model.join takes models, but each part of a mesh")
        parts = [part for part in given if len(part.records)] or given[:1] or [EMPTY]
        for part in parts:
            _check_alike(parts[0], part)
        if not all(part.strip for part in parts):
            parts = [part.triangles() for part in parts]
        data = bytearray().join(part.records.tobytes() for part in parts)
        joined = np.frombuffer(data, parts[0].records.dtype)
        return parts[0].remade(joined, two_sided=any(part.two_sided for part in parts))

    @property
    def inputs(self) -> tuple[str, ...]:
        """The names of the vertices' fields, by slot."""
        return self.records.dtype.names or ()

    def __add__(self, other: Mesh) -> Mesh:
        return Mesh.join((self, other))

    def transformed(self, matrix: glm.mat4) -> Mesh:
        vertices, columns = copy_of(self.records), np.asarray(matrix).T
        axes = columns[:3, :3]
        for name in {"position", "position_change"} & {*self.inputs}:
            vertices[name] = along(axes, vertices[name])
        vertices["position"] += columns[3, :3]
        (turn, mirrors), old_normals = normal_axes(axes), self.records["normal"]
        vertices["normal"] = unit(along(turn, old_normals))
        if "normal_change" in self.inputs:
            goal = unit(along(turn, old_normals + vertices["normal_change"]))
            vertices["normal_change"] = goal - vertices["normal"]
        if mirrors and not self.lines:  # a mirror image has its corners in the other order
            count = len(vertices)
            order = np.arange(-1, count + 1) if self.strip else np.arange(count).reshape(-1, 3)[:, ::-1]
            vertices = vertices.take(order.ravel(), mode="clip")
        return self.remade(vertices)

    def colored(self, colors: ArrayLike) -> Mesh:
        """With one colour, or one for each vertex."""
        vertices = copy_of(self.records)
        paint(vertices, colors_of(colors))
        return self.remade(vertices)

    def faceted(self) -> Mesh:
        """With flat faces."""
        vertices = copy_of(self.triangles().records)
        if not self.lines:
            vertices["normal"] = face_normals(vertices["position"].reshape(-1, 3, 3)).repeat(3, axis=0)
        return self.remade(vertices, strip=False)

    def triangles(self) -> Mesh:
        """With three vertices to a triangle."""
        if not self.strip:
            return self
        faces = np.arange(len(self.records) - 2)[:, None] + np.arange(3)
        faces[1::2] = faces[1::2, ::-1]
        a, b, c = self.records["position"][faces.T]
        has_area = (a != b).any(axis=1) & (b != c).any(axis=1) & (c != a).any(axis=1)
        return self.remade(self.records.take(faces[has_area].ravel()), strip=False)

    def corners(self) -> NDArray[np.float32]:
        """The points of its triangles, as (triangles, 3, 3)."""
        points = self.triangles().records["position"]
        return np.array(points[:0] if self.lines else points).reshape(-1, 3, 3)

    def with_inputs(self, **inputs: ArrayLike) -> Mesh:
        """With more VU inputs, in the next slots: each is 1 to 4 numbers, or such a row for each vertex."""
        if repeated := inputs.keys() & self.inputs:
            raise SdkError(f"the mesh already has the input {min(repeated)}")
        arrays = {name: np.atleast_2d(np.asarray(rows, np.float32)) for name, rows in inputs.items()}
        fields = [(name, "<f4", (array.shape[1],)) for name, array in arrays.items()]
        vertices = np.zeros(len(self.records), self.records.dtype.descr + fields)
        layout_of(vertices.dtype)
        for name in self.inputs:
            vertices[name] = self.records[name]
        for name, array in arrays.items():
            if len(array) not in (1, len(vertices)):
                raise SdkError(f"input {name} has {len(array)} rows for {len(vertices)} vertices")
            vertices[name] = array
        return self.remade(vertices)

    def morphing_to(self, other: Mesh) -> Mesh:
        """A mesh that `Scene.draw` takes from this shape to the other, as `morph` goes from 0 to 1."""
        start, end = self.records, other.records
        if (len(start), self.strip) != (len(end), other.strip):
            raise SdkError(f"a mesh of {len(start)} vertices cannot morph to one of {len(end)}")
        return self.with_inputs(
            position_change=end["position"] - start["position"], normal_change=end["normal"] - start["normal"]
        )

    def remade(self, vertices: NDArray[Any], **changes: Any) -> Mesh:
        """For the sdk: the same settings on an array that nothing else refers to."""
        mesh = Mesh(vertices, **{name: getattr(self, name) for name in _SETTINGS} | changes)
        vars(mesh)["sealed"] = True
        return mesh

    def passes(self, pose: object = None) -> tuple[Pass, ...]:
        """For the scene: the native calls that draw it."""
        if pose is not None:
            raise SdkError("only a model has poses, and this is a mesh")
        passes: tuple[Pass, ...] | None = self.__dict__.get("_passes")
        if passes is None:
            passes = self.make_passes()
            if self.records.flags.c_contiguous:  # or else they read a copy
                vars(self)["_passes"] = passes
        return passes

    def make_passes(self) -> tuple[Pass, ...]:
        if not self.records.size:
            return ()
        vertices = np.ascontiguousarray(self.records)
        strip = Topology.TRIANGLE_STRIP if self.strip else Topology.TRIANGLES
        topology = Topology.LINES if self.lines else strip
        blend = UNSET if self.blend is None else self.blend.number
        part = make_part(vertices, topology, self.two_sided, blend, self.sealed)
        part.backlit = self.backlit and self.two_sided
        if "position_change" in self.inputs:
            usual = (shadings.MORPH if self.lit else shadings.BRIGHT_MORPH,) * 2
        elif not self.lit:
            usual = shadings.BRIGHT, shadings.BRIGHT
        elif part.light_offset == UNSET or not part.standard:
            usual = shadings.LIT, shadings.FOG
        else:
            usual = (shadings.LIGHTMAP if self.lightmap else shadings.BAKED,) * 2
        first = Pass(ctypes.byref(part), self.texture, self.lightmap, usual, False, part)
        if not self.lightmap:
            return (first,)
        part = make_part(vertices, topology, self.two_sided, Blend.ADD.number, self.sealed)
        part.light_offset = UNSET
        return first, Pass(ctypes.byref(part), self.texture, None, (shadings.NEW_LAMPS,) * 2, True, part)


EMPTY = Mesh(np.zeros(0, VERTEX))


def _check_alike(first: Mesh, other: Mesh) -> None:
    if other.records.dtype != first.records.dtype:
        raise SdkError("only meshes with the same inputs can be joined")
    for name in ("texture", "lightmap", "blend", "lit", "lines"):
        ours, theirs = getattr(first, name), getattr(other, name)
        if ours is not theirs and content_of(ours) != content_of(theirs):
            raise SdkError(
                f"meshes that differ in their {name} cannot be one mesh: keep them together with "
                "sdk.Model.join([a, b])"
            )
