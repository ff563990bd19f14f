"""A glTF file's animations. A character has thousands of channels, so their numbers are checked in bulk."""

from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.formats.errors import FormatError
from dreambox.formats.models.contents import (
    ROTATION,
    SCALE,
    STATE_SIZE,
    Clip,
    Curve,
    Node,
    finite,
    unused_name,
)
from dreambox.formats.models.gltf.document import Document, Json

PATHS = {"translation": (0, 3), "rotation": (ROTATION, 4), "scale": (SCALE, 3)}
CURVES = {curve.name: curve.value for curve in Curve}


def read_clips(document: Document, nodes: list[Node], places: dict[int, int]) -> dict[str, Clip]:
    """`places` says where each of the file's nodes is in `nodes`."""
    first_weights = list(accumulate((len(node.targets) for node in nodes), initial=STATE_SIZE * len(nodes)))
    clips: dict[str, Clip] = {}
    for number, animation in enumerate(document.json.get("animations", [])):
        name = unused_name(str(animation.get("name") or f"animation {number}"), clips, number)
        try:
            clips[name] = _read_clip(document, animation, nodes, places, first_weights)
        except FormatError as error:
            raise FormatError(f"in the animation {name!r:.60}, {error}") from None
    return clips


def _read_clip(
    document: Document, animation: Json, nodes: list[Node], places: dict[int, int], first_weights: list[int]
) -> Clip:
    channels, value_count, time_count = [], 0, 0
    times: list[NDArray[Any]] = []
    values: list[NDArray[Any]] = []
    known_times: dict[int, tuple[int, int]] = {}  # by accessor: how many, and the first
    for channel in animation["channels"]:
        target = channel["target"]
        path = target["path"]
        if "node" not in target or (path not in PATHS and path != "weights"):
            document.note(f"animation of a {path}")
            continue
        node = places[document.index("nodes", target["node"])]
        if path in PATHS:
            start, width = PATHS[path]
            start += STATE_SIZE * node
        elif width := len(nodes[node].targets):
            start = first_weights[node]
        else:
            continue
        sampler = document.item("samplers", channel["sampler"], animation)
        if sampler["input"] not in known_times:
            times.append(document.array(sampler["input"], 1).ravel())
            known_times[sampler["input"]] = len(times[-1]), time_count
            time_count += len(times[-1])
            document.spend(len(times[-1]))
        keys, first_time = known_times[sampler["input"]]
        curve = CURVES[sampler.get("interpolation", "LINEAR")]
        values.append(document.array(sampler["output"], width if path in PATHS else 1).ravel())
        document.spend(len(values[-1]))
        if not keys or len(values[-1]) != keys * width * (3 if curve == Curve.CUBICSPLINE else 1):
            raise FormatError(f"a {path} has {len(values[-1]):,} numbers for {keys:,} keys")
        channels.append((start, width, path == "rotation", curve, keys, first_time, value_count))
        value_count += len(values[-1])
    all_times, all_values = (finite(np.concatenate([[], *arrays]), "a key") for arrays in (times, values))
    steps_back = np.flatnonzero(np.diff(all_times) < 0) + 1
    if not {*steps_back.tolist()} <= {first for _, first in known_times.values()}:
        raise FormatError("the times of its keys go backwards")
    table = np.array(channels, np.int32).reshape(-1, 7)
    return Clip(float(all_times.max(initial=0)), table, all_times, all_values)
