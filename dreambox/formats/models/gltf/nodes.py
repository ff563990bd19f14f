"""A glTF file's tree of nodes, with the meshes, skins, cameras and lights that hang from it."""

import math

import numpy as np

from dreambox.formats.errors import FormatError
from dreambox.formats.models import contents
from dreambox.formats.models.colors import to_bytes
from dreambox.formats.models.contents import (
    Lamp,
    Lens,
    Node,
    Primitive,
    Skin,
    check_count,
    check_indices,
    finite,
)
from dreambox.formats.models.gltf.document import Document, Json, extension, number, numbers
from dreambox.formats.models.gltf.materials import Materials
from dreambox.formats.models.gltf.meshes import read_primitive

IDENTITY = tuple(np.eye(4).ravel().tolist())
LIGHTS = "KHR_lights_punctual"


def _find_parents(document: Document) -> dict[int, int]:
    """Each node's parent or -1, with parents before their children."""
    sources = document.json.get("nodes", [])
    check_count(len(sources), contents.MAX_NODES, "nodes")
    children = [[document.index("nodes", child) for child in node.get("children", [])] for node in sources]
    parents: dict[int, int] = {}
    for parent, its_children in enumerate(children):
        for child in its_children:
            if parents.setdefault(child, parent) != parent:
                raise FormatError(f"its nodes are not a tree: node {child} has two parents, or is in a cycle")
    ordered, waiting = {}, [index for index in reversed(range(len(sources))) if index not in parents]
    while waiting:
        index = waiting.pop()
        ordered[index] = parents.get(index, -1)
        waiting += reversed(dict.fromkeys(children[index]))
    if strays := parents.keys() - ordered.keys():
        raise FormatError(f"its nodes are not a tree: node {min(strays)} is in a cycle, or hangs from one")
    return ordered


class Tree:
    """`nodes` has them all, for any may be a joint. Only those of the default scene keep what they carry."""

    def __init__(self, document: Document) -> None:
        self._document, self._materials = document, Materials(document)
        self._meshes: dict[int, tuple[Primitive, ...]] = {}
        self._mesh_count = self._triangles = 0
        parents = _find_parents(document)
        self.places = {index: place for place, index in enumerate(parents)}
        self.nodes: list[Node] = []
        shown, names = self._scene_roots(parents), set[str]()
        for index, parent in parents.items():
            source = document.item("nodes", index)
            node = Node(
                contents.unused_name(str(source.get("name") or f"node {index}"), names, index),
                self.places.get(parent, -1),
                numbers(source, "translation", (0, 0, 0))
                + numbers(source, "rotation", (0, 0, 0, 1))
                + numbers(source, "scale", (1, 1, 1)),
                np.array(numbers(source, "matrix", IDENTITY), np.float32),
                extras=source["extras"] if isinstance(source.get("extras"), dict) else {},
            )
            names.add(node.name)
            self.nodes.append(node)
            if index in shown or parent in shown:
                shown.add(index)
                self._furnish(node, source)
            elif "mesh" in source:
                document.note("meshes outside its default scene")

    def _scene_roots(self, parents: dict[int, int]) -> set[int]:
        document = self._document
        if not document.json.get("scenes"):
            return set(parents)
        scene = document.item("scenes", document.json.get("scene", 0))
        return {document.index("nodes", index) for index in scene.get("nodes", [])}

    def _furnish(self, node: Node, source: Json) -> None:
        document = self._document
        if "mesh" in source:
            self._add_mesh(node, source)
        if "camera" in source:
            node.camera = _lens(document.item("cameras", source["camera"]))
        if light := extension(source, LIGHTS):
            lamp = document.item("lights", light["light"], extension(document.json, LIGHTS) or {})
            if lamp["type"] == "spot":
                document.note("the cones of spot lights, which shine all round")
            node.light = _lamp(lamp)

    def _add_mesh(self, node: Node, source: Json) -> None:
        document, index = self._document, source["mesh"]
        mesh = document.item("meshes", index)
        if index not in self._meshes:
            check_count(len(mesh["primitives"]), contents.MAX_MESHES, "meshes")
            parts = (read_primitive(document, self._materials, each) for each in mesh["primitives"])
            self._meshes[index] = tuple(primitive for part in parts for primitive in part)
        node.primitives = self._meshes[index]
        self._mesh_count += len(node.primitives)
        self._triangles += sum(len(each.indices) // 3 for each in node.primitives if not each.glow)
        check_count(self._mesh_count, contents.MAX_MESHES, "meshes or more")
        check_count(self._triangles, contents.MAX_TRIANGLES, "triangles or more")

        counts = {len(each.targets) for each in node.primitives if each.targets is not None}
        if len(counts) > 1:
            raise FormatError(f"the primitives of mesh {index} differ in their number of morph targets")
        for count in counts:
            document.spend(
                sum(each.targets.size // 2 for each in node.primitives if each.targets is not None)
            )
            weights = numbers(source if "weights" in source else mesh, "weights", (0,) * count)
            names = mesh["extras"].get("targetNames", []) if isinstance(mesh.get("extras"), dict) else []
            for place, weight in enumerate(weights):
                name = str(names[place]) if place < len(names) else f"target {place}"
                node.targets[contents.unused_name(name, node.targets, place)] = weight
        if "skin" in source:
            node.skin = self._skin(document.item("skins", source["skin"]))
            for each in node.primitives:
                document.spend(len(node.skin.joints) * 16 + each.positions.size)
                if each.joints is not None:
                    check_indices(each.joints, len(node.skin.joints), "the joint", "joints in its skin")

    def _skin(self, skin: Json) -> Skin:
        document = self._document
        document.spend(16 * len(skin["joints"]))
        joints = np.array([self.places[document.index("nodes", joint)] for joint in skin["joints"]], np.int32)
        if "inverseBindMatrices" not in skin:
            return Skin(joints, np.tile(np.array(IDENTITY, np.float32), (len(joints), 1)))
        matrices = finite(document.array(skin["inverseBindMatrices"], 16)[: len(joints)], "a skin")
        if len(matrices) < len(joints):
            raise FormatError(f"a skin has {len(matrices):,} matrices for {len(joints):,} joints")
        return Skin(joints, matrices)


def _lens(camera: Json) -> Lens:
    settings = camera[camera["type"]]
    near, far = number(settings, "znear", 0.1), number(settings, "zfar", 0) or None
    if camera["type"] == "orthographic":
        return Lens(None, 2 * number(settings, "ymag", 1), near, far)
    return Lens(number(settings, "yfov", 1), None, near, far)


def _lamp(light: Json) -> Lamp:
    color = tuple(to_bytes(numbers(light, "color", (1, 1, 1)), linear=True).tolist())
    if light["type"] == "directional":
        return Lamp(color, None)
    # With no range, it reaches to where it gives 16 lux, which is 6 m for Blender's lamp of 10 W.
    natural = max(math.sqrt(abs(number(light, "intensity", 1)) / 16), 2)
    return Lamp(color, abs(number(light, "range", 0)) or natural)
