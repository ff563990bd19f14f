"""OBJ and glTF, through trimesh, which takes a while to import."""

import codecs
import io
import posixpath
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import numpy as np
import PIL.Image
import trimesh
from pyglm import glm
from trimesh.visual.material import PBRMaterial

from dreambox.errors import DreamboxError
from dreambox.formats import read_picture
from dreambox.formats.picture import check_size
from dreambox.machine import Machine
from dreambox.sdk.errors import SdkError
from dreambox.sdk.image import Image
from dreambox.sdk.mesh import Mesh, Model, unit
from dreambox.sdk.paint import WHITE

KINDS = ("obj", "gltf", "glb")
MAX_TRIANGLES = 200_000
MAX_OBJ_BYTES = 16 << 20  # parsing takes many times as much memory


class _NamedFiles:
    """What a model refers to. trimesh goes on without a file that fails, so this remembers the failure."""

    def __init__(self, read: Callable[[str], bytes], kind: str) -> None:
        self._read, self._kind = read, kind
        self.failure: DreamboxError | None = None

    def __getitem__(self, name: str) -> Any:
        name = name if self._kind == "obj" else unquote(name)
        suffix = posixpath.splitext(name)[1].lower()
        try:
            data = self._read(name)
            if suffix in PIL.Image.registered_extensions():
                read_picture(data, name)  # for its checks
        except DreamboxError as error:
            self.failure = self.failure or error
            raise
        return _text(data) if suffix == ".mtl" else data

    get = __getitem__


def read_model(machine: Machine, data: bytes, name: str, read_beside: Callable[[str], bytes]) -> Model:
    kind = posixpath.splitext(name)[1][1:].lower()
    if kind not in KINDS:
        raise SdkError(f"{name}: a model is an .obj, .gltf or .glb file")
    if kind == "obj" and len(data) > MAX_OBJ_BYTES:
        raise SdkError(f"{name}: it is larger than the limit of {MAX_OBJ_BYTES >> 20} MiB for OBJ")
    files: Any = _NamedFiles(read_beside, kind)
    try:
        source = io.BytesIO(data if kind == "glb" else _text(data))
        scene = trimesh.load_scene(source, file_type=kind, resolver=files, process=False)
        if files.failure:
            raise files.failure
        return _model_of(machine, scene, name, kind)
    except DreamboxError as error:
        raise SdkError(f"{name}: {error}") from None
    except Exception as error:  # trimesh has no errors of its own
        raise SdkError(f"{name}: it is damaged, or not {kind.upper()} ({error!r:.200})") from None


def _text(data: bytes) -> bytes:
    return codecs.decode(data, "utf-8-sig", "replace").encode()


def _model_of(machine: Machine, scene: Any, name: str, kind: str) -> Model:
    placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
    parts = [(matrix, scene.geometry[part]) for matrix, part in placed]
    parts = [
        (matrix, part) for matrix, part in parts if isinstance(part, trimesh.Trimesh) and len(part.faces)
    ]
    triangles = sum(len(part.faces) for _, part in parts)
    if not 0 < triangles <= MAX_TRIANGLES:
        raise SdkError(f"it has {triangles:,} triangles, and must have 1 to {MAX_TRIANGLES:,}")
    images: dict[tuple[int, bool], Image] = {}
    meshes = []
    for matrix, part in parts:
        material = getattr(part.visual, "material", None)
        color, picture, opaque = _look_of(material)
        key = id(picture), opaque
        if picture is not None and key not in images:
            check_size(*picture.size)
            drop_alpha = opaque and picture.has_transparency_data
            images[key] = Image(machine, picture.convert("RGB") if drop_alpha else picture, name=name)
        mesh = _mesh_of(part, color).transformed(glm.mat4(*matrix.T.ravel().tolist()))
        two_sided = kind != "obj" and bool(getattr(material, "doubleSided", False))
        meshes.append(replace(mesh, texture=images.get(key), two_sided=two_sided))
    return Model(tuple(meshes))


def _look_of(material: Any) -> tuple[Any, Any, bool]:
    """Its colour, its picture if it has one, and whether to ignore the picture's alpha."""
    if isinstance(material, PBRMaterial):
        color = WHITE if material.baseColorFactor is None else material.baseColorFactor[:3]
        return color, material.baseColorTexture, material.alphaMode in (None, "OPAQUE")
    picture = getattr(material, "image", None)
    if picture is not None:
        # With texture coordinates and no material, trimesh makes up a grey picture, which has no file.
        return WHITE, picture if "file_path" in picture.info else None, False
    return WHITE if material is None else material.diffuse[:3], None, False


def _mesh_of(part: Any, color: Any) -> Mesh:
    visual, uvs = part.visual, getattr(part.visual, "uv", None)
    if not np.isfinite(part.vertices).all():
        raise SdkError("it has a vertex that is not a number")
    if visual.kind == "vertex":
        color = visual.vertex_colors[:, :3]
    elif (painted := getattr(visual, "vertex_attributes", {}).get("color")) is not None:
        color = trimesh.visual.color.to_float(painted)[:, :3] * color
    # Asked for normals that the file lacks, trimesh would smooth them. Both formats mean flat faces.
    normals = unit(part.vertex_normals) if "vertex_normals" in part._cache else None
    uvs = (0, 0) if uvs is None else uvs[:, :2] * (1, -1) + (0, 1)
    return Mesh.of(part.vertices, part.faces, normals=normals, uvs=uvs, colors=color)
