"""A file's nodes and animations, and the poses that they make."""

import ctypes
import difflib
import math
from collections.abc import Collection, Mapping
from itertools import accumulate
from typing import Any

import numpy as np
from pyglm import glm

from dreambox.formats.models.contents import STATE_SIZE, Clip, Node
from dreambox.jit import span_of
from dreambox.sdk.drawing.records import rows_of
from dreambox.sdk.errors import SdkError
from dreambox.sdk.models import posing
from dreambox.sdk.models.posing import Skeleton, Track
from dreambox.sdk.space import compose

LISTED = 12  # names in a message


class Rig:
    """What the copies of a model share, however they are scaled or dressed."""

    def __init__(self, name: str, nodes: list[Node], clips: dict[str, Clip]) -> None:
        self.name, self.nodes, self.clips = name, nodes, clips
        self.numbers = {node.name: number for number, node in enumerate(nodes)}
        rest = [value for node in nodes for value in node.state]
        rest += [weight for node in nodes for weight in node.targets.values()]
        matrices = np.array([node.matrix for node in nodes], np.float32).reshape(-1, 16)
        self.skeleton = ctypes.byref(
            Skeleton(
                span_of(np.array([node.parent for node in nodes], np.int32)),
                span_of(matrices[:0] if (matrices == np.eye(4).ravel()).all() else matrices),
                span_of(np.array(rest, np.float32)),
            )
        )
        self.new_values = ctypes.c_float * (16 * len(nodes) + len(rest))
        counts = (len(node.targets) for node in nodes)
        self.first_weights = list(accumulate(counts, initial=(16 + STATE_SIZE) * len(nodes)))
        self._tracks: dict[str | None, Any] = {None: ctypes.byref(Track())}

    def sample(self, animation: str | None, seconds: float, loop: bool) -> Any:
        if animation not in self._tracks:
            self.check(animation, self.clips, "animation")
            clip = self.clips[str(animation)]
            channels = rows_of(clip.channels)
            self._tracks[animation] = ctypes.byref(Track(channels, span_of(clip.times), span_of(clip.values)))
        if not math.isfinite(seconds):
            raise SdkError(f"{self.name}: a pose's time is in seconds, not {seconds}")
        if loop and animation is not None:
            seconds %= self.clips[animation].seconds or 1
        values = self.new_values()
        posing.sample.bare(self.skeleton, self._tracks[animation], ctypes.c_double(seconds), values)
        return values

    def number_of(self, node: str) -> int:
        self.check(node, self.numbers, "node")
        return self.numbers[node]

    def check(self, name: object, names: Collection[str], what: str) -> None:
        if name not in names:
            nearest = difflib.get_close_matches(str(name), list(names), LISTED, cutoff=0)
            others = f" and {len(names) - LISTED} more" if len(names) > LISTED else ""
            listing = ", ".join(nearest) + others or "none"
            raise SdkError(f"{self.name}: it has no {what} named {name!r}; it has {listing}")


class Pose:
    """Where a model's nodes are at one moment. `pose[name]` is a node's transform within the model."""

    __slots__ = "address", "rig", "root", "values"

    def __init__(self, rig: Rig, root: glm.mat4, values: Any) -> None:
        self.rig, self.root, self.values, self.address = rig, root, values, ctypes.addressof(values)

    def __getitem__(self, node: str) -> glm.mat4:
        return self.matrix_of(self.rig.number_of(node))

    def matrix_of(self, number: int) -> glm.mat4:
        return compose(self.root, glm.mat4(*self.values[16 * number : 16 * number + 16]))

    def mixed(self, other: Pose, amount: float) -> Pose:
        """This pose at 0, and the other at 1."""
        values, amount = self.rig.new_values(), min(amount, 1) if amount > 0 else 0
        theirs = other.for_rig(self.rig).values
        posing.mix.bare(self.rig.skeleton, self.values, theirs, ctypes.c_double(amount), values)
        return Pose(self.rig, self.root, values)

    def morphed(self, weights: Mapping[str, float]) -> Pose:
        """With these weights for the morph targets that it names."""
        rig, values = self.rig, self.rig.new_values.from_buffer_copy(self.values)
        for name in weights:
            rig.check(name, {name for node in rig.nodes for name in node.targets}, "morph target")
        for node, first in zip(rig.nodes, rig.first_weights, strict=False):
            for place, name in enumerate(node.targets, first):
                values[place] = weights.get(name, values[place])
        return Pose(rig, self.root, values)

    def for_rig(self, rig: Rig) -> Pose:
        """Itself, if it fits: a pose serves any model with the same nodes, such as one loaded again."""
        own = self.rig
        if rig is not own and (rig.numbers, rig.first_weights) != (own.numbers, own.first_weights):
            raise SdkError(f"a pose of {own.name} does not fit {rig.name}, which has other nodes")
        return self
