"""OBJ, as tools really write it. Each object or group becomes a node, with a primitive for each material."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.formats.errors import FormatError
from dreambox.formats.models import contents
from dreambox.formats.models.colors import to_bytes
from dreambox.formats.models.contents import ModelFile, Node, Primitive, Reader, check_count, finite
from dreambox.formats.models.mtl import MAX_BYTES, Library, statements
from dreambox.formats.models.polygons import smooth_normals, triangulate

MAX_CORNERS = 4096  # of one face: cutting up a concave one takes time by their square
MAX_GROUPS = 1000  # some tools make one for each face, and each would be a draw
LISTS = {"v": "vertices", "vt": "texture coordinates", "vn": "normals"}
LEAST_CORNERS = {"f": 3, "l": 2, "p": 1}
ABSENT = -1


@dataclass
class Elements:
    """The faces, the lines or the points of one object and one material."""

    corners: list[int] = field(default_factory=list)  # a vertex, texture coordinates and a normal for each
    sizes: list[int] = field(default_factory=list)
    groups: list[int] = field(default_factory=list)  # for smoothing; 0 is none


class Parser:
    def __init__(self, data: bytes, read_beside: Reader) -> None:
        self.notes: dict[str, None] = {}
        self.library = Library(read_beside, self.notes, from_blender=b"Blender" in data[:200])
        self.lists: dict[str, list[list[float]]] = {keyword: [] for keyword in LISTS}
        self.elements: dict[tuple[str, str, str], Elements] = defaultdict(Elements)
        self._object, self._group, self._material = "", "", ""
        self._smoothing, self._smoothing_groups, self._triangles = 0, {"off": 0, "0": 0}, 0
        for number, keyword, rest in statements(data):
            try:
                self._take(keyword, rest)
            except ValueError:
                raise FormatError(f"line {number:,} has {rest!r:.60} where it needs numbers") from None

    def merge_objects(self) -> None:
        apart, self.elements = self.elements, defaultdict(Elements)
        for (_, material, kind), elements in apart.items():
            merged = self.elements["", material, kind]
            merged.corners += elements.corners
            merged.sizes += elements.sizes
            merged.groups += elements.groups
        self.notes[f"the names of its objects, of which there are over {MAX_GROUPS:,}"] = None

    def _take(self, keyword: str, rest: str) -> None:
        if keyword in LISTS:
            values = list(map(float, rest.partition("#")[0].replace(",", ".").split()))
            if len(values) < (1 if keyword == "vt" else 3):
                raise ValueError
            if keyword == "v":  # a fourth number alone is a weight, and three more are a colour
                values = values[:6] if len(values) >= 6 else [*values[:3], ABSENT, ABSENT, ABSENT]
            self.lists[keyword].append(values if keyword == "v" else [*values, 0, 0][:3])
        elif keyword in LEAST_CORNERS:
            self._add_element(keyword, rest.partition("#")[0].split())
        elif keyword == "o":
            self._object, self._group = rest, ""
        elif keyword == "g":
            self._group = rest
        elif keyword == "s":
            self._smoothing = self._smoothing_groups.setdefault(rest.lower(), len(self._smoothing_groups))
        elif keyword == "usemtl":
            self._material = rest
        elif keyword == "mtllib":
            self.library.add(rest)
        elif len(self.notes) < 10:
            self.notes[f"its {keyword:.20} lines"] = None

    def _add_element(self, kind: str, corners: list[str]) -> None:
        if len(corners) < LEAST_CORNERS[kind]:
            self.notes["faces or lines with too few corners"] = None
            return
        self._triangles += len(corners) - LEAST_CORNERS[kind] + 1
        check_count(self._triangles, contents.MAX_TRIANGLES, "triangles or more")
        check_count(len(corners) * (kind == "f"), MAX_CORNERS, "corners in one face")
        elements = self.elements[self._object or self._group, self._material, kind]
        for corner in corners:
            for text, known in zip([*corner.split("/"), "", ""], self.lists.values(), strict=False):
                index = int(text or 0)
                if not -len(known) <= index < 1 << 31:
                    raise FormatError(f"the index {index} is out of range")
                elements.corners.append(index + len(known) if index < 0 else index - 1)  # so 0 is ABSENT
        elements.sizes.append(len(corners))
        elements.groups.append(self._smoothing)


def _look_up(table: NDArray[Any], indices: NDArray[Any], keyword: str) -> NDArray[Any]:
    """The table ends with a row for what is absent, which a vertex may not be."""
    if indices.max() >= len(table) - 1 or (keyword == "v" and indices.min() < 0):
        worst = indices.max() + 1 if indices.max() >= len(table) - 1 else 0
        raise FormatError(f"the index {worst} is out of range: it has {len(table) - 1:,} {LISTS[keyword]}")
    return np.asarray(table[indices])


def _shape(kind: str, elements: Elements, tables: list[NDArray[Any]]) -> tuple[Primitive, NDArray[np.bool_]]:
    """With a point for each corner. Also says which of them have a colour."""
    corners, sizes = np.array(elements.corners).reshape(-1, 3), np.array(elements.sizes)
    vertices, uvs, normals = (_look_up(*each) for each in zip(tables, corners.T, LISTS, strict=True))
    order = np.arange(len(corners))
    if kind == "f":
        order = triangulate(vertices[:, :3], sizes).ravel()
    elif kind == "l":
        starts = np.delete(order, sizes.cumsum() - 1)
        order = np.column_stack([starts, starts + 1]).ravel()
    vertices, uvs, normals = vertices[order], uvs[order], normals[order]
    lacking = ~normals.any(axis=1)
    if kind == "f" and lacking.any():
        groups = np.repeat(elements.groups, sizes)[order]
        alone = -1 - np.arange(len(order))
        sharing = np.where(groups > 0, groups * len(tables[0]) + corners[order, 0], alone)
        normals[lacking] = smooth_normals(vertices[:, :3].reshape(-1, 3, 3), sharing)[lacking]
    colors = to_bytes(np.column_stack([vertices[:, 3:], np.ones(len(order))]), linear=False)
    shape = Primitive(vertices[:, :3], np.arange(len(order)), colors, uvs[:, :2], normals)
    return replace(shape, lines=kind == "l", lit=kind == "f"), vertices[:, 3] != ABSENT


def read_obj(data: bytes, read_beside: Reader) -> ModelFile:
    if len(data) > MAX_BYTES:
        raise FormatError(f"it is larger than the limit of {MAX_BYTES >> 20} MiB for OBJ")
    parser = Parser(data, read_beside)
    if not parser.elements and parser.lists["v"]:  # a cloud of points
        count = len(parser.lists["v"])
        corners = [index for vertex in range(count) for index in (vertex, ABSENT, ABSENT)]
        parser.elements["", "", "p"] = Elements(corners, [count], [0])
    if not parser.elements:
        raise FormatError("it has no faces, or is not OBJ in UTF-8")
    if len(parser.elements) > MAX_GROUPS:
        parser.merge_objects()
    check_count(len(parser.elements), contents.MAX_MESHES, "meshes")
    tables = [
        finite([*rows, [0] * (6 if keyword == "v" else 3)], f"one of its {LISTS[keyword]}")
        for keyword, rows in parser.lists.items()
        if keyword != "vn"
    ]
    normals = np.array([*parser.lists["vn"], [0, 0, 0]], np.float32)
    tables.append(np.where(np.abs(normals) < contents.LARGEST, normals, 0))  # tools write NaN for slivers
    colors = tables[0][:, 3:]
    if colors.max() > 2:  # from 0 to 255
        colors[colors != ABSENT] /= 255
    nodes: dict[str, Node] = {}
    for (name, material, kind), elements in parser.elements.items():
        shape, painted = _shape(kind, elements, tables)
        if len(shape.indices):
            node = nodes.setdefault(name or "node 0", Node(name or "node 0"))
            dressed = parser.library.dress(shape, material, painted)
            node.primitives += tuple(each.as_specks() if kind == "p" else each for each in dressed)
    return ModelFile("OBJ", list(nodes.values()), {}, list(parser.notes))
