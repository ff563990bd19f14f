"""The triangles that things bump into."""

import ctypes
import math
import struct
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyglm import glm

from dreambox.jit import span_of
from dreambox.sdk.collision.checks import IN_RANGE, number, triple
from dreambox.sdk.collision.kernels import entries
from dreambox.sdk.collision.kernels.queries import NO_PIECE, Contact, Level, PieceTree
from dreambox.sdk.collision.kernels.trees import Box
from dreambox.sdk.errors import SdkError
from dreambox.sdk.space import IDENTITY, Vector, matrices_of

MAX_TRIANGLES = 1 << 23  # of one piece, which takes over a gigabyte to build
BOX = np.dtype((np.void, ctypes.sizeof(Box)))
RAY, CONTACT = struct.Struct("8d"), struct.Struct("q7d")  # `Ray` and `Contact`, several times quicker

Transforms = Any  # one glm.mat4, or many as `Scene.draw_many` takes them


class Shape(Protocol):
    def corners(self) -> NDArray[np.float32]: ...


class Hit(NamedTuple):
    """`point` is on the piece, and `normal` points from there towards what met it."""

    distance: float
    point: glm.vec3
    normal: glm.vec3
    piece: Piece


class Piece:
    """A shape in a solid, as `Solid.add` gives it. `tag` is the cart's own."""

    def __init__(self, solid: Solid, corners: NDArray[np.float32], tag: Any) -> None:
        self._solid, self._corners, self.tag = solid, corners, tag

    def __repr__(self) -> str:
        return f"<Piece of {len(self._corners)} triangles, tagged {self.tag!r}>"

    def move(self, transform: Transforms) -> None:
        """Put it where `Solid.add` would with this transform."""
        solid = self._solid
        if self not in solid._trees:
            raise SdkError(f"{self} has been removed, so it cannot move")
        solid._trees[self], solid._level = _build(self._corners, transform), None

    def remove(self) -> None:
        self._solid._trees.pop(self, None)
        self._solid._level = None


class Solid:
    """Shapes in their places. Both sides of each triangle are solid, and the space within a shape is not."""

    def __init__(self, shape: Shape | ArrayLike | None = None, transform: Transforms = IDENTITY) -> None:
        self._trees: dict[Piece, PieceTree | None] = {}
        self._level: Level | None = None
        self._numbered: list[Piece] = []  # as the level knows them
        self._contacts = (Contact * 1)()
        if shape is not None:
            self.add(shape, transform)

    def add(self, shape: Shape | ArrayLike, transform: Transforms = IDENTITY, *, tag: Any = None) -> Piece:
        """A mesh, a model or an (n, 3, 3) array of corners, at one transform or at each of many."""
        corners = _array(
            shape.corners() if hasattr(shape, "corners") else shape, np.float32, "a shape", (3, 3)
        )
        piece = Piece(self, corners.reshape(-1, 3, 3).copy(), tag)
        self._trees[piece], self._level = _build(piece._corners, transform), None
        return piece

    def ray(
        self, origin: Vector, direction: Vector, reach: float = math.inf, *, radius: float = 0
    ) -> Hit | None:
        """The first thing in the way of a point, or of a ball. The direction's length does not matter."""
        x, y, z = triple(direction, "a ray's direction")
        if not x * x + y * y + z * z:
            raise SdkError("a ray's direction cannot be (0, 0, 0)")
        reach, radius = number(reach, "a ray's reach", 0, math.inf), number(radius, "a radius", 0)
        ray = RAY.pack(*triple(origin, "a ray's origin"), x, y, z, reach, radius)
        entries.cast_one.bare(ctypes.byref(self._built()), ray, self._contacts)
        return self._hit(0)

    def rays(
        self, origins: ArrayLike, directions: ArrayLike, reach: ArrayLike = math.inf
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Many rays' distances and normals: infinity and zeros for a miss. The arguments broadcast."""
        return self._cast_many(origins, directions, reach, any_will_do=False)

    def blocked(
        self, origins: ArrayLike, directions: ArrayLike, reach: ArrayLike = math.inf
    ) -> NDArray[np.bool_]:
        """Whether each ray meets anything, which is quicker to find than what it meets first."""
        return self._cast_many(origins, directions, reach, any_will_do=True)[0] < math.inf

    def overlaps(self, center: Vector, radius: float, *, height: float = 0) -> list[Hit]:
        """The nearest point of each piece in a ball, nearest first. With a `height`, in a capsule."""
        (x, y, z), radius = triple(center, "a centre"), number(radius, "a radius", 0)
        rise = max(number(height, "a height", 0) - 2 * radius, 0)
        count = entries.overlap(self._built(), x, y - rise / 2, z, rise, radius, self._contacts)
        return sorted(filter(None, map(self._hit, range(count))), key=lambda hit: hit.distance)

    def _hit(self, index: int) -> Hit | None:
        piece, distance, x, y, z, *normal = CONTACT.unpack_from(self._contacts, index * CONTACT.size)
        if piece == NO_PIECE:
            return None
        return Hit(distance, glm.vec3(x, y, z), glm.vec3(*normal), self._numbered[piece])

    def _cast_many(
        self, origins: ArrayLike, directions: ArrayLike, reach: ArrayLike, any_will_do: bool
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        given = (
            _array(origins, np.float64, "an origin", (3,)),
            _array(directions, np.float64, "a direction", (3,)),
            _array(reach, np.float64, "a reach", ())[..., None],
        )
        try:
            starts, ways, reaches = np.broadcast_arrays(*given)
        except ValueError:
            counts = ", ".join(str(array.shape[:-1]) for array in given)
            raise SdkError(
                f"rays need as many origins, directions and reaches, or one, not {counts}"
            ) from None
        distances, normals = np.empty(starts.shape[:-1]), np.empty(starts.shape)
        rays = [np.ascontiguousarray(array) for array in (starts, ways, reaches[..., 0])]
        done = entries.cast_many(self._built(), *rays, any_will_do, distances, normals)
        if done < distances.size:
            start, way, far = (array.reshape(distances.size, -1)[done].tolist() for array in rays)
            raise SdkError(
                f"ray {done} goes from {start} along {way} for {far[0]}: "
                f"it needs a direction and a reach of 0 or more, {IN_RANGE}"
            )
        return distances, normals

    def _built(self) -> Level:
        """Pieces are gathered at the first query after a change, so that many changes cost one build."""
        if self._level is None:
            trees = {piece: tree for piece, tree in self._trees.items() if tree is not None}
            count, self._numbered, self._level = len(trees), list(trees), Level()
            if count:
                self._level.nodes, self._level.items = (span_of(np.empty(n, BOX)) for n in (2 * count, count))
                self._level.pieces = span_of((PieceTree * count).from_buffer_copy(b"".join(trees.values())))
                entries.build_level(self._level)
            if count > len(self._contacts):
                self._contacts = (Contact * (2 * count))()
        return self._level


def _array(value: Any, kind: type[np.generic], what: str, tail: tuple[int, ...]) -> NDArray[Any]:
    """An array of any number of items of the shape `tail`."""
    try:
        array = np.asarray(value, kind)
    except (TypeError, ValueError) as error:
        raise SdkError(f"{what} must be made of numbers: {error}") from None
    if array.shape == (0,) and tail:
        return array.reshape(0, *tail)
    if array.shape[array.ndim - len(tail) :] != tail:
        raise SdkError(f"{what} needs an array whose shape ends in {tail}, not {array.shape}")
    return array


def _build(corners: NDArray[np.float32], transform: Transforms) -> PieceTree | None:
    """None if no triangle has an area."""
    is_single = getattr(transform, "ndim", 0) == 2 or isinstance(transform, glm.mat4)
    matrices = np.frombuffer(matrices_of([transform] if is_single else transform), np.float32)
    total = len(corners) * (matrices.size // 16)
    if total > MAX_TRIANGLES:
        raise SdkError(f"a piece of a solid has at most {MAX_TRIANGLES:,} triangles, not {total:,}")
    placed, items = np.empty((total, 3, 3), np.float32), np.empty(total, BOX)
    count = entries.place(corners, matrices, placed, items)
    if count == entries.OUT_OF_RANGE:
        raise SdkError(f"a solid needs shapes and transforms {IN_RANGE}")
    if not count:
        return None
    nodes, triangles = np.empty(2 * count, BOX), np.empty((count, 3, 3), np.float32)
    used = entries.build_piece(placed, items[:count], nodes, triangles)
    return PieceTree(span_of(nodes[:used].copy()), span_of(triangles))
