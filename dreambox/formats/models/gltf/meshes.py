"""A glTF mesh's primitives: their shapes, joints and morph targets."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.formats.errors import FormatError
from dreambox.formats.models.contents import MAX_TRIANGLES, Floats, Primitive, check_count, check_indices
from dreambox.formats.models.gltf.document import Document, Json
from dreambox.formats.models.gltf.materials import Materials

POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = range(7)


def _listed(indices: NDArray[Any], mode: int) -> NDArray[Any]:
    """Loops, strips and fans as plain lists."""
    if mode in (POINTS, LINES, TRIANGLES):
        return indices[: len(indices) - len(indices) % {POINTS: 1, LINES: 2, TRIANGLES: 3}[mode]]
    if mode in (LINE_LOOP, LINE_STRIP):
        return np.column_stack([indices, np.roll(indices, -1)])[: -1 if mode == LINE_STRIP else None].ravel()
    if mode not in (TRIANGLE_STRIP, TRIANGLE_FAN):
        raise FormatError(f"{mode!r:.20} is not a mode of a primitive")
    corners = np.arange(len(indices) - 2)[:, None] + np.arange(3)
    if mode == TRIANGLE_FAN:
        corners[:, 0] = 0
    else:
        corners[1::2] = corners[1::2, ::-1]
    return indices[corners.ravel()]


def _checked(rows: NDArray[Any], count: int, name: str) -> NDArray[Any]:
    if len(rows) != count:
        raise FormatError(f"a mesh has {len(rows):,} of {name} for {count:,} positions")
    return rows


def _influences(document: Document, attributes: Json, count: int) -> tuple[NDArray[np.uint16], Floats]:
    joint_sets, weight_sets = [], []
    while (name := f"JOINTS_{len(joint_sets)}") in attributes:
        joint_sets.append(_checked(document.integers(attributes[name], 4), count, name))
        name = name.replace("JOINTS", "WEIGHTS")
        weight_sets.append(_checked(document.floats(attributes[name], 4), count, name))
    joints, weights = np.hstack(joint_sets), np.hstack(weight_sets).clip(0)
    order = np.argsort(-weights, axis=1, kind="stable")
    joints, weights = np.take_along_axis(joints, order, 1), np.take_along_axis(weights, order, 1)
    weights[weights[:, 0] == 0, 0] = 1
    joints[weights == 0] = 0  # exporters leave anything there
    check_indices(joints, 1 << 16, "the joint", "at most")
    return joints.astype(np.uint16), weights / weights.cumsum(axis=1)[:, -1:]


def _targets(document: Document, targets: list[Json], count: int) -> Floats:
    document.spend(len(targets) * count * 3)
    changes = np.zeros((len(targets), count, 6), np.float32)
    for change, target in zip(changes, targets, strict=True):
        for name, index in target.items():
            if name in ("POSITION", "NORMAL"):
                first = 0 if name == "POSITION" else 3
                change[:, first : first + 3] = _checked(document.floats(index, 3), count, name)
            elif name != "TANGENT":
                document.note(f"morphs of {name}")
    return changes


def read_primitive(document: Document, materials: Materials, source: Json) -> list[Primitive]:
    attributes, mode = source["attributes"], source.get("mode", TRIANGLES)
    if "POSITION" not in attributes:
        document.note("a primitive that has no positions")
        return []
    positions = document.floats(attributes["POSITION"], 3)
    count = len(positions)
    indices = document.integers(source["indices"], 1)[:, 0] if "indices" in source else np.arange(count)
    check_count(len(indices) // 3, MAX_TRIANGLES, "triangles")
    check_indices(indices, count, "the index", "positions in its mesh")
    indices = _listed(indices, mode)
    if not len(indices):
        return []
    normals = colors = joints = weights = None
    if "NORMAL" in attributes:
        normals = _checked(document.floats(attributes["NORMAL"], 3), count, "NORMAL")
    if "COLOR_0" in attributes:
        colors = _checked(document.floats(attributes["COLOR_0"], 3, 4), count, "COLOR_0")
        colors = np.pad(colors, ((0, 0), (0, 4 - colors.shape[1])), constant_values=1)
    if "JOINTS_0" in attributes:
        joints, weights = _influences(document, attributes, count)
    shape = Primitive(
        positions,
        indices,
        np.zeros((0, 4), np.uint8),
        np.zeros((count, 2), np.float32),
        normals,
        lines=LINES <= mode <= LINE_STRIP,
        lit=mode >= TRIANGLES or normals is not None,
        joints=joints,
        weights=weights,
        targets=_targets(document, source["targets"], count) if source.get("targets") else None,
    )
    dressed = materials.dress(shape, source, colors)
    return [each.as_specks() for each in dressed] if mode == POINTS else dressed
