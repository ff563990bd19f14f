"""A glTF mesh's primitives: their shapes, joints and morph targets."""

from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.formats.errors import FormatError
from dreambox.formats.models.contents import Floats, Primitive, check_indices
from dreambox.formats.models.gltf.attributes import Attributes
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
    return np.asarray(indices[corners.ravel()])


def _influences(attributes: Attributes) -> tuple[NDArray[np.uint16], Floats]:
    sets = list(takewhile(lambda number: f"JOINTS_{number}" in attributes.accessors, count()))
    joints = np.hstack([attributes.integers(f"JOINTS_{number}", 4) for number in sets])
    weights = np.hstack([attributes.floats(f"WEIGHTS_{number}", 4) for number in sets]).clip(0)
    order = np.argsort(-weights, axis=1, kind="stable")
    joints, weights = np.take_along_axis(joints, order, 1), np.take_along_axis(weights, order, 1)
    weights[weights[:, 0] == 0, 0] = 1
    joints[weights == 0] = 0  # exporters leave anything there
    check_indices(joints, 1 << 16, "the joint", "at most")
    return joints.astype(np.uint16), weights / weights.cumsum(axis=1)[:, -1:]


def _targets(document: Document, attributes: Attributes, targets: list[Json]) -> Floats:
    document.spend(len(targets) * len(attributes) * 3)
    changes = np.zeros((len(targets), len(attributes), 6), np.float32)
    for change, target in zip(changes, targets, strict=True):
        for name in target:
            if name in ("POSITION", "NORMAL"):
                first = 0 if name == "POSITION" else 3
                change[:, first : first + 3] = attributes.floats(name, 3, target=target)
            elif name != "TANGENT":
                document.note(f"morphs of {name}")
    return changes


def read_primitive(document: Document, materials: Materials, source: Json) -> list[Primitive]:
    names, mode = source["attributes"], source.get("mode", TRIANGLES)
    if "POSITION" not in names:
        document.note("a primitive that has no positions")
        return []
    attributes = Attributes(document, source)
    indices = _listed(attributes.indices, mode)
    if not len(indices):
        return []
    joints, weights = _influences(attributes) if "JOINTS_0" in names else (None, None)
    shape = Primitive(
        attributes.floats("POSITION", 3),
        indices,
        np.zeros((0, 4), np.uint8),
        np.zeros((len(attributes), 2), np.float32),
        attributes.floats("NORMAL", 3) if "NORMAL" in names else None,
        lines=LINES <= mode <= LINE_STRIP,
        lit=mode >= TRIANGLES or "NORMAL" in names,
        joints=joints,
        weights=weights,
        targets=_targets(document, attributes, source["targets"]) if source.get("targets") else None,
    )
    material = document.item("materials", source["material"]) if "material" in source else {}
    dressed = materials.dress(shape, attributes, material)
    return [each.as_specks() for each in dressed] if mode == POINTS else dressed
