"""Writes the sdk's meshes as binary glTF that other programs open too."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dreambox import sdk
from tools.gltf_maker import Gltf

Array = NDArray[Any]
UNLIT, LIGHTS = "KHR_materials_unlit", "KHR_lights_punctual"


def linear(srgb: Array) -> Array:
    """From 0 to 255, to glTF's 0 to 1."""
    value = srgb / 255
    return np.where(value < 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def attributes_of(mesh: sdk.Mesh) -> dict[str, Array]:
    """With a row for each corner of each triangle."""
    vertices = mesh.triangles().vertices
    colors = np.hstack([linear(vertices["color"][:, :3]), vertices["color"][:, 3:] / 255])
    return {
        "POSITION": vertices["position"].round(3),
        "NORMAL": vertices["normal"],
        "TEXCOORD_0": vertices["uv"].round(4),
        "COLOR_0": np.rint(65535 * colors).astype(np.uint16),
    }


class Glb(Gltf):
    def bounded(self, rows: Array) -> int:
        """An accessor with its least and greatest values, which glTF requires of positions and times."""
        table = rows.astype(np.float32).reshape(len(rows), -1)
        return self.accessor(table, min=table.min(axis=0).tolist(), max=table.max(axis=0).tolist())

    def material(self, picture: Image.Image | None = None, *, lit: bool = True, clear: bool = False) -> int:
        surface: dict[str, Any] = {"metallicFactor": 0}
        if picture:
            picture.save(png := io.BytesIO(), "PNG", optimize=True)
            image = self.add("images", bufferView=self.view(png.getvalue()), mimeType="image/png")
            surface["baseColorTexture"] = {"index": self.add("textures", source=image)}
        return self.add(
            "materials",
            pbrMetallicRoughness=surface,
            alphaMode="BLEND" if clear else "OPAQUE",
            doubleSided=not lit,
            extensions={} if lit else {UNLIT: {}},
        )

    def primitive(self, attributes: dict[str, Array], material: int) -> dict[str, Any]:
        """Equal corners are stored once."""
        _, kept, indices = np.unique(
            np.hstack([*attributes.values()]), axis=0, return_index=True, return_inverse=True
        )
        accessors = {}
        for name, rows in attributes.items():
            kind = "float32" if rows.dtype.kind == "f" else rows.dtype.name
            accessors[name] = (
                self.bounded(rows[kept])
                if name == "POSITION"
                else self.accessor(rows[kept], kind, normalized=name == "COLOR_0")
            )
        return {"attributes": accessors, "indices": self.accessor(indices, "uint16"), "material": material}

    def flat_mesh(self, *parts: tuple[sdk.Mesh, int]) -> int:
        """Each part has its material. Without normals, the file is smaller and its faces are flat."""
        primitives = []
        for mesh, material in parts:
            attributes = attributes_of(mesh)
            del attributes["NORMAL"]
            primitives.append(self.primitive(attributes, material))
        return self.add("meshes", primitives=primitives)

    def lamp(self, name: str, at: sdk.Vector, color: tuple[int, int, int], reach: float) -> None:
        light = self.add("lights", type="point", color=linear(np.array(color)).round(4).tolist(), range=reach)
        self.add("nodes", name=name, translation=[*at], extensions={LIGHTS: {"light": light}})

    def save(self, path: Path) -> None:
        nodes = self.json["nodes"]
        children = {child for node in nodes for child in node.get("children", ())}
        scene = self.add("scenes", nodes=[number for number in range(len(nodes)) if number not in children])
        self.json |= {"scene": scene, "extensionsUsed": [UNLIT]}
        if lights := self.json.pop("lights", None):
            self.json |= {"extensions": {LIGHTS: {"lights": lights}}, "extensionsUsed": [UNLIT, LIGHTS]}
        path.write_bytes(self.binary())
