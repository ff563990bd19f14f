"""Meshes that are drawn together, and may move with the nodes of their file."""

import ctypes
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from dreambox.sdk.drawing.parts import Pass
from dreambox.sdk.drawing.records import UNSET
from dreambox.sdk.drawing.skinning import Deformer
from dreambox.sdk.errors import SdkError, check_kind
from dreambox.sdk.lighting.lights import Light, PointLight
from dreambox.sdk.meshes.mesh import Mesh
from dreambox.sdk.meshes.vertices import copy_of
from dreambox.sdk.models.rig import Pose, Rig
from dreambox.sdk.paint import Blend
from dreambox.sdk.space import IDENTITY, Camera, compose, length, locate, normalized, transform


class Member(NamedTuple):
    """One of a model's meshes."""

    at_rest: Mesh  # in the model's space
    node: int = UNSET
    posable: Mesh | None = None  # in its node's space, or else its skin's
    deformer: Deformer | None = None  # it writes the vertices of `posable`


class Model:
    """`Assets.model` loads one. The methods give new models, and leave this one as it is."""

    def __init__(self, meshes: Iterable[Mesh] = ()) -> None:
        self._members = tuple(map(Member, meshes))
        for member in self._members:
            check_kind(member.at_rest, Mesh, "Model.join takes models, but each part given to Model")
        self._rig, self._root = _NO_RIG, IDENTITY

    @classmethod
    def of_members(cls, members: Iterable[Member], rig: Rig, root: glm.mat4 = IDENTITY) -> Model:
        model = cls()
        model._members, model._rig, model._root = tuple(members), rig, root
        return model

    @classmethod
    def join(cls, shapes: Iterable[Mesh | Model]) -> Model:
        """Several as one, at rest. Each mesh keeps its texture, and is skipped when it is off screen."""
        return cls(mesh for each in shapes for mesh in (each.meshes if isinstance(each, Model) else [each]))

    @property
    def meshes(self) -> tuple[Mesh, ...]:
        """At rest, in the model's space."""
        return tuple(member.at_rest for member in self._members)

    @property
    def bounds(self) -> tuple[glm.vec3, glm.vec3]:
        """The lowest and highest corners of the box around it, at rest."""
        points = np.concatenate([np.zeros((0, 3)), *(mesh.records["position"] for mesh in self.meshes)])
        points = points if len(points) else np.zeros((1, 3))
        return glm.vec3(*points.min(axis=0).tolist()), glm.vec3(*points.max(axis=0).tolist())

    def corners(self) -> NDArray[np.float32]:
        """The points of its triangles at rest, as (triangles, 3, 3). A glow is not counted again."""
        solid = (mesh.corners() for mesh in self.meshes if mesh.blend is not Blend.ADD)
        return np.concatenate([np.zeros((0, 3, 3), np.float32), *solid])

    def transformed(self, matrix: glm.mat4) -> Model:
        members = (member._replace(at_rest=member.at_rest.transformed(matrix)) for member in self._members)
        return self.of_members(members, self._rig, compose(matrix, self._root))

    def fitted(self, size: float = 1) -> Model:
        """Centred, with its longest side this long, whatever the units of its file."""
        low, high = self.bounds
        scale = size / (max(high - low) or 1)
        return self.transformed(transform([-scale * middle / 2 for middle in low + high], scale=scale))

    # Nodes

    @cached_property
    def nodes(self) -> dict[str, glm.mat4]:
        """Each one's transform at rest."""
        rest = self.pose()
        return {name: rest[name] for name in self._rig.numbers}

    @property
    def extras(self) -> dict[str, dict[str, Any]]:
        """The custom properties of the nodes that have any."""
        return {node.name: node.extras for node in self._rig.nodes if node.extras}

    def without(self, *nodes: str) -> Model:
        """With these nodes hidden, and all that hangs from them."""
        hidden = self._branches(nodes)
        return self.of_members((m for m in self._members if m.node not in hidden), self._rig, self._root)

    def only(self, *nodes: str) -> Model:
        """With all else hidden."""
        shown = self._branches(nodes)
        return self.of_members((m for m in self._members if m.node in shown), self._rig, self._root)

    def attached(self, shape: Mesh | Model, node: str) -> Model:
        """With another shape that has its origin at a node, and moves with it."""
        number = self._rig.number_of(node)
        meshes = [mesh.remade(copy_of(mesh.records)) for mesh in Model.join([shape]).meshes]
        added = (Member(mesh.transformed(self.nodes[node]), number, mesh) for mesh in meshes)
        return self.of_members((*self._members, *added), self._rig, self._root)

    def _branches(self, names: Iterable[str]) -> set[int]:
        found = {self._rig.number_of(name) for name in names}
        for number, node in enumerate(self._rig.nodes):
            if node.parent in found:
                found.add(number)
        return found

    @cached_property
    def cameras(self) -> dict[str, Camera]:
        """By the names of their nodes. Each keeps the screen's aspect."""
        cameras = {}
        for node in self._rig.nodes:
            if lens := node.camera:
                _, up, back, position = (column[:3] for column in self.nodes[node.name].to_list())
                target = [at - step for at, step in zip(position, normalized(back), strict=True)]
                far, scale = lens.far or 10_000, self._scale()
                cameras[node.name] = Camera(
                    glm.vec3(*position),
                    glm.vec3(*target),
                    normalized(up),
                    lens.fov or Camera.fov,
                    scale * (lens.near or far / 10_000),
                    scale * far,
                    height=lens.height and scale * lens.height,
                )
        return cameras

    @cached_property
    def lights(self) -> dict[str, Any]:
        """A `Light` or a `PointLight`, by the name of its node, which tells the cart which it is."""
        lights: dict[str, Light | PointLight] = {}
        for node in self._rig.nodes:
            if (lamp := node.light) and lamp.reach:
                lights[node.name] = PointLight(
                    locate(self.nodes[node.name]), lamp.color, self._scale() * lamp.reach
                )
            elif lamp:
                lights[node.name] = Light(normalized(-self.nodes[node.name][2].xyz), lamp.color)
        return lights

    def _scale(self) -> float:
        return max(length(column[:3]) for column in self._root.to_list()[:3])

    # Poses

    @property
    def animations(self) -> dict[str, float]:
        """The length of each, in seconds."""
        return {name: clip.seconds for name, clip in self._rig.clips.items()}

    def pose(self, animation: str | None = None, seconds: float = 0, *, loop: bool = True) -> Pose:
        """At rest, or so far into an animation. Unless it loops, it stays as it ends."""
        return Pose(self._rig, self._root, self._rig.sample(animation, seconds, loop))

    def passes(self, pose: Pose | None = None) -> tuple[Pass, ...]:
        """For the scene: the native calls that draw it."""
        if pose is None:
            return self._passes_at_rest or tuple(each for mesh in self.meshes for each in mesh.passes())
        if not isinstance(pose, Pose):
            raise SdkError(f"a pose is what model.pose(name, seconds) gives, not {pose!r}")
        pose.for_rig(self._rig)
        return self._posed_passes

    @cached_property
    def _passes_at_rest(self) -> tuple[Pass, ...]:
        """Empty, if a mesh must be copied afresh for each draw."""
        lasting = all(mesh.records.flags.c_contiguous for mesh in self.meshes)
        return tuple(each for mesh in self.meshes for each in mesh.passes()) if lasting else ()

    @cached_property
    def _posed_passes(self) -> tuple[Pass, ...]:
        return tuple(each for member in self._members for each in posed_passes(member, self._root))


def posed_passes(member: Member, root: glm.mat4) -> tuple[Pass, ...]:
    if member.posable is None:
        return member.at_rest.passes()
    passes, deformer = member.posable.make_passes(), member.deformer
    for each in passes:
        each.part.root[:] = np.asarray(root).ravel("F").tolist()  # type: ignore[index]
        each.part.node = UNSET if deformer and deformer.joints.length else member.node
        each.part.deformer = ctypes.addressof(deformer) if deformer else 0
    return passes


_NO_RIG = Rig("a model that is not from a file", [], {})
