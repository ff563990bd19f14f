"""What every model reader gives, and the limits on it. Indices are in range, and numbers are finite."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from dreambox.formats.errors import FormatError
from dreambox.formats.pictures.picture import Picture

MAX_TRIANGLES = 200_000  # with each use of a mesh counted
MAX_MESHES = 10_000
MAX_NODES = 20_000
MAX_NUMBERS = 1 << 25  # in all the arrays that a file unpacks to
MAX_PIXELS = 1 << 27
LARGEST = 1e18  # its square fits a float32
POINT_SIZE = 1 / 250  # of the spread of the points

Reader = Callable[[str], bytes]
Floats = NDArray[np.float32]
WrapName = Literal["REPEAT", "CLAMP", "MIRROR"]
# A node's state is a translation, a rotation as a quaternion (x, y, z, w), and a scale.
AT_REST = 0, 0, 0, 0, 0, 0, 1, 1, 1, 1
STATE_SIZE, ROTATION, SCALE = len(AT_REST), 3, 7


@dataclass(frozen=True, eq=False)
class Texture:
    picture: Picture
    smooth: bool = True
    mipmap: bool = True
    wraps: tuple[WrapName, WrapName] = "REPEAT", "REPEAT"


@dataclass(frozen=True, eq=False)
class Primitive:
    """Triangles or lines with one look. Its arrays have a row for each point, but for `indices`."""

    positions: Floats
    indices: NDArray[Any]
    colors: NDArray[np.uint8]  # RGBA, in sRGB
    uvs: Floats  # (0, 0) is the picture's top left
    normals: Floats | None = None  # without them, faces are flat
    texture: Texture | None = None
    lines: bool = False
    two_sided: bool = False
    lit: bool = True
    translucent: bool = False
    glow: bool = False  # it is added over the primitive before it, and has the same shape
    joints: NDArray[np.uint16] | None = None  # places in its node's skin, heaviest first
    weights: Floats | None = None  # each row adds up to 1
    targets: Floats | None = None  # (targets, points, 6): changes of position and normal

    def as_specks(self) -> Primitive:
        """From a list of points, which the console cannot draw, to a small tetrahedron at each."""
        rows, count = self.indices.repeat(4), len(self.indices)
        check_count(4 * count, MAX_TRIANGLES, "triangles, at four for each lone point")
        size = POINT_SIZE * (float(np.ptp(self.positions[rows], axis=0).max()) or 1)
        corners = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)], np.float32) * size
        return replace(
            self,
            positions=self.positions[rows] + np.tile(corners, (count, 1)),
            indices=(4 * np.arange(count)[:, None] + (0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2)).ravel(),
            colors=self.colors[rows],
            uvs=self.uvs[rows],
            normals=None if self.normals is None else self.normals[rows],
            joints=None if self.joints is None else self.joints[rows],
            weights=None if self.weights is None else self.weights[rows],
            targets=None if self.targets is None else self.targets[:, rows],
        )


@dataclass(frozen=True, eq=False)
class Skin:
    joints: NDArray[np.int32]  # nodes
    inverse_binds: Floats  # (joints, 16), column by column


@dataclass(frozen=True)
class Lens:
    """A camera, which looks along its node's -z."""

    fov: float | None
    height: float | None  # in place of `fov`, if it has no perspective
    near: float
    far: float | None


@dataclass(frozen=True)
class Lamp:
    """A point light, or without a `reach` a sun that shines along its node's -z."""

    color: tuple[int, ...]
    reach: float | None


@dataclass(eq=False)
class Node:
    """It lies at `matrix` times its state, within its parent, which comes before it."""

    name: str
    parent: int = -1
    state: tuple[float, ...] = AT_REST
    matrix: Floats = field(default_factory=lambda: np.eye(4, dtype=np.float32).ravel())
    primitives: tuple[Primitive, ...] = ()
    skin: Skin | None = None
    targets: dict[str, float] = field(default_factory=dict)  # its morph targets, and their weights at rest
    camera: Lens | None = None
    light: Lamp | None = None
    extras: dict[str, Any] = field(default_factory=dict)


class Curve(IntEnum):
    STEP = 0
    LINEAR = 1
    CUBICSPLINE = 2  # each key is a tangent in, a value and a tangent out


@dataclass(frozen=True, eq=False)
class Clip:
    """An animation. It sets numbers in a table of every node's state, followed by every morph weight."""

    seconds: float
    # A row is: where in that table, how many numbers, if a rotation, a Curve, keys, first time, first value.
    channels: NDArray[np.int32]
    times: Floats
    values: Floats


@dataclass(frozen=True, eq=False)
class ModelFile:
    format: str
    nodes: list[Node]
    clips: dict[str, Clip]
    notes: list[str]  # what the file holds that is not shown


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise FormatError(f"it has {count:,} {what}, and the limit is {limit:,}")


def finite(numbers: Any, what: str) -> Floats:
    array = np.asarray(numbers, np.float32)
    if not (np.abs(array) < LARGEST).all():
        raise FormatError(f"{what} has a value that is not a number, or is too large")
    return array


def check_indices(indices: NDArray[Any], count: int, what: str, among: str) -> None:
    if indices.size and not 0 <= indices.min() <= indices.max() < count:
        worst = indices.max() if indices.max() >= count else indices.min()
        raise FormatError(f"{what} {worst} is out of range: there are {count:,} {among}")


def unused_name(name: str, taken: Container[str], number: int) -> str:
    """Names need not differ in a file, so a repeat is followed by its number there."""
    while name in taken:
        name = f"{name}.{number}"
    return name
