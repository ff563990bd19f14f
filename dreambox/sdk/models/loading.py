"""From a model file's arrays to meshes, images and deformers."""

import math
from collections.abc import Hashable
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from dreambox.formats import FormatError
from dreambox.formats.models import read_model
from dreambox.formats.models.contents import Node, Primitive, Reader, Texture
from dreambox.jit import span_of
from dreambox.machine import Machine
from dreambox.sdk.drawing import draws
from dreambox.sdk.drawing.records import rows_of
from dreambox.sdk.drawing.skinning import Deformer, Joint
from dreambox.sdk.errors import SdkError
from dreambox.sdk.images.animation import Animation
from dreambox.sdk.images.image import MAX_BYTES, Image
from dreambox.sdk.meshes.mesh import Mesh
from dreambox.sdk.meshes.vertices import copy_of, dot, face_normals, unit
from dreambox.sdk.models.model import Member, Model, posed_passes
from dreambox.sdk.models.rig import Pose, Rig
from dreambox.sdk.paint import Blend
from dreambox.sdk.shared import shared
from dreambox.sdk.space import IDENTITY, length
from dreambox.vdp import Wrap

MODEL_BYTES = 7 << 20  # of texture memory: all of one model's pictures must fit at once


class Images:
    """Models with the same picture and sampler share an `Image`, which is then fitted only once."""

    def __init__(self, _: Machine) -> None:
        self._images: WeakValueDictionary[Hashable, Image] = WeakValueDictionary()

    def get(self, machine: Machine, texture: Texture, max_bytes: int, name: str) -> Image:
        key = id(texture.picture), texture.smooth, texture.mipmap, texture.wraps, max_bytes
        u, v = (Wrap[wrap] for wrap in texture.wraps)
        image = self._images[key] = self._images.get(key) or Animation(
            machine,
            texture.picture,
            smooth=texture.smooth,
            mipmap=texture.mipmap,
            wrap=u if u == v else (u, v),
            name=name,
            max_bytes=max_bytes,
        )
        return image


def load_model(machine: Machine, data: bytes, name: str, read_beside: Reader) -> Model:
    try:
        file = read_model(data, name, read_beside)
    except FormatError as error:
        raise SdkError(str(error)) from None
    if file.notes:
        machine.log.warn(f"{name}: left out: {'; '.join(file.notes)}")
    primitives = dict.fromkeys(primitive for node in file.nodes for primitive in node.primitives)
    images = _images_for(machine, [each.texture for each in primitives if each.texture], name)
    meshes = {each: _mesh_of(each, images[each.texture] if each.texture else None) for each in primitives}
    rig = Rig(name, file.nodes, file.clips)
    rest = Pose(rig, IDENTITY, rig.sample(None, 0, loop=False))
    with np.errstate(all="ignore"):
        members = [
            _member(meshes[primitive], primitive, number, rest)
            for number, node in enumerate(file.nodes)
            for primitive in node.primitives
        ]
    if not all(np.isfinite(member.at_rest.records["position"]).all() for member in members):
        raise SdkError(f"{name}: its nodes put a vertex too far away to be a number")
    return Model.of_members(members, rig)


def _images_for(machine: Machine, textures: list[Texture], name: str) -> dict[Texture, Image]:
    max_bytes = MAX_BYTES
    while True:
        images = {each: shared(machine, Images).get(machine, each, max_bytes, name) for each in textures}
        forms = {image.form_key(for_mesh=True): image.cost for image in images.values()}
        if sum(forms.values()) <= MODEL_BYTES:
            break
        max_bytes //= 2
    if max_bytes < MAX_BYTES:
        machine.log.warn(f"{name}: its {len(forms)} pictures are reduced, to fit in texture memory together")
    return images


def _mesh_of(primitive: Primitive, image: Image | None) -> Mesh:
    normals = primitive.normals
    mesh = Mesh.of(
        primitive.positions,
        primitive.indices.repeat(3) if primitive.lines else primitive.indices,
        normals=None if normals is None else unit(normals),
        uvs=primitive.uvs,
        colors=primitive.colors,
    )
    return mesh.remade(
        copy_of(mesh.records[::3]) if primitive.lines else mesh.records,
        texture=image,
        two_sided=primitive.two_sided,
        backlit=primitive.two_sided and not primitive.lines and _is_a_sheet(mesh),
        blend=Blend.ADD if primitive.glow else Blend.ALPHA if primitive.translucent else None,
        lit=primitive.lit,
        lines=primitive.lines,
    )


def _is_a_sheet(mesh: Mesh) -> bool:
    """Whether its back is likely to be seen. Kits mark solid things as two-sided too, and lighting the back
    of those would double their cost for nothing."""
    corners = mesh.corners().astype(float)
    _, points = np.unique(dot(corners, np.array([1, math.e, math.pi])), return_inverse=True)
    starts = points.reshape(-1, 3)
    ends = np.roll(starts, 1, axis=1)
    _, uses = np.unique(np.minimum(starts, ends) * starts.size + np.maximum(starts, ends), return_counts=True)
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    faces_one_way = length(areas.cumsum(axis=0)[-1]) > 0.8 * np.sqrt(dot(areas, areas)).cumsum()[-1]
    return bool(faces_one_way or 3 * (uses == 1).sum() > len(corners))  # or else it has a long rim


def _member(mesh: Mesh, primitive: Primitive, number: int, rest: Pose) -> Member:
    node = rest.rig.nodes[number]
    skinned = node.skin is not None and primitive.joints is not None
    if not skinned and primitive.targets is None:
        return Member(mesh.transformed(rest.matrix_of(number)), number, mesh)
    deformer = _deformer(mesh, primitive, node, rest.rig.first_weights[number])
    posable = mesh.remade(copy_of(mesh.records))
    member = Member(mesh, number, posable, deformer)
    draws.bend_part(posed_passes(member, IDENTITY)[0].part, rest.address)
    return member._replace(at_rest=posable.transformed(IDENTITY if skinned else rest.matrix_of(number)))


def _deformer(mesh: Mesh, primitive: Primitive, node: Node, first_weight: int) -> Deformer:
    # Each point is some corner's. With flat faces no two corners share one, for their normals differ.
    flat = primitive.normals is None
    _, chosen, corners = np.unique(
        np.arange(len(mesh.records)) if flat else primitive.indices, return_index=True, return_inverse=True
    )
    rows, positions = primitive.indices[chosen], mesh.records["position"][chosen]
    points = np.hstack([positions, mesh.records["normal"][chosen]])
    deformer = Deformer(
        points=rows_of(points),
        corners=span_of(corners.astype(np.int32)),
        box=_box_of(positions),
        bent=rows_of(np.empty_like(points)),
        first_weight=first_weight,
    )
    if primitive.targets is not None:
        targets = primitive.targets[:, rows]
        for target in targets if flat and not primitive.lines else ():
            target[:, 3:] = (
                face_normals((positions + target[:, :3]).reshape(-1, 3, 3)).repeat(3, 0) - points[:, 3:]
            )
        deformer.targets = rows_of(targets.reshape(-1, 6))
        deformer.drifts = span_of(np.abs(targets[..., :3]).max(axis=(1, 2)))
    if node.skin is not None and primitive.joints is not None and primitive.weights is not None:
        joints, weights = primitive.joints[rows], primitive.weights[rows]
        used, numbers = np.unique(np.where(weights > 0, joints, joints[:, :1]), return_inverse=True)
        numbers = numbers.reshape(joints.shape)
        table = np.zeros(len(used), np.dtype(Joint))
        table["node"], table["inverse_bind"] = node.skin.joints[used], node.skin.inverse_binds[used]
        table["box"]["low"], table["box"]["high"] = np.inf, -np.inf
        np.minimum.at(table["box"]["low"], numbers, positions[:, None])
        np.maximum.at(table["box"]["high"], numbers, positions[:, None])
        deformer.joints, deformer.palette = span_of(table), span_of(np.empty(16 * len(used), np.float32))
        deformer.influences, deformer.joint_weights = joints.shape[1], span_of(weights)
        deformer.joint_numbers = span_of(numbers.astype(np.uint16))
    return deformer


def _box_of(positions: NDArray[Any]) -> tuple[tuple[float, ...], ...]:
    return tuple(positions.min(axis=0).tolist()), tuple(positions.max(axis=0).tolist())
