"""Makes glTF files, for the tests, the fuzzer and the benchmarks."""

import base64
import io
import json
import math
import struct
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import ArrayLike

from dreambox import sdk
from dreambox.plumbing.trig import sin_cos

COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Gltf:
    """Each method adds something, and gives its index. With no scene, every node is shown."""

    def __init__(self, **top: Any) -> None:
        self.json: dict[str, Any] = {"asset": {"version": "2.0"}, **top}
        self.data = bytearray()

    def add(self, kind: str, /, **fields: Any) -> int:
        self.json.setdefault(kind, []).append(fields)
        return len(self.json[kind]) - 1

    def view(self, data: bytes, **fields: Any) -> int:
        start = len(self.data)
        self.data += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **fields)

    def accessor(self, rows: ArrayLike, kind: str = "float32", **fields: Any) -> int:
        array = np.asarray(rows, kind)
        shape = {"componentType": COMPONENTS[kind], "count": len(array), "type": TYPES[array[0].size]}
        return self.add("accessors", bufferView=self.view(array.tobytes()), **shape | fields)

    def texture(self, pixels: ArrayLike, **sampler: int) -> int:
        file = io.BytesIO()
        PIL.Image.fromarray(np.asarray(pixels, np.uint8)).save(file, "PNG")
        image = self.add("images", bufferView=self.view(file.getvalue()), mimeType="image/png")
        return self.add("textures", source=image, sampler=self.add("samplers", **sampler))

    def mesh(self, attributes: dict[str, Any], material: dict[str, Any] | None = None, **fields: Any) -> int:
        """Of one primitive. An attribute is rows of floats, or an accessor."""
        indices = {
            name: rows if isinstance(rows, int) else self.accessor(rows) for name, rows in attributes.items()
        }
        if material is not None:
            fields["material"] = self.add("materials", **material)
        return self.add("meshes", primitives=[{"attributes": indices, **fields}])

    def animation(
        self, name: str, times: ArrayLike, *channels: tuple[int, str, Any], curve: str = "LINEAR"
    ) -> int:
        """A channel is a node, a path and its values."""
        keys = self.accessor(times)
        samplers = [
            {"input": keys, "output": self.accessor(rows), "interpolation": curve} for *_, rows in channels
        ]
        targets = [
            {"sampler": n, "target": {"node": node, "path": path}}
            for n, (node, path, _) in enumerate(channels)
        ]
        return self.add("animations", name=name, samplers=samplers, channels=targets)

    def text(self) -> bytes:
        uri = "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        return json.dumps(self.json | {"buffers": [{"byteLength": len(self.data), "uri": uri}]}).encode()

    def binary(self) -> bytes:
        text = json.dumps(self.json | {"buffers": [{"byteLength": len(self.data)}]}).encode()
        chunks = (b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", bytes(self.data))
        body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def turn(angle: float, axis: int = 2) -> list[float]:
    """A quaternion."""
    sine, cosine = sin_cos(angle / 2)
    return [*(sine * (each == axis) for each in range(3)), cosine]


def creature(triangles: int, joints: int, animations: list[str], side: int = 16, keys: int = 8) -> Gltf:
    """A textured, upright worm, 2 tall, that sways on a chain of joints. The last joint is `Hand`."""
    file, segments = Gltf(), round(math.sqrt(triangles))
    body = sdk.sphere(1, segments).transformed(sdk.transform((0, 1, 0), scale=(0.4, 1, 0.4)))
    vertices, indices = np.unique(body.triangles().vertices, return_inverse=True)
    along, step = vertices["position"][:, 1].clip(0, 2) / 2 * (joints - 1), 2 / (joints - 1)
    lower, none = np.minimum(along // 1, joints - 2), np.zeros((len(vertices), 2))
    attributes = {
        "POSITION": vertices["position"],
        "NORMAL": vertices["normal"],
        "TEXCOORD_0": vertices["uv"],
        "JOINTS_0": file.accessor(np.column_stack([lower, lower + 1, none]), "uint8"),
        "WEIGHTS_0": np.column_stack([lower + 1 - along, along - lower, none]),
    }
    stripes = (np.indices((side, side)).transpose(1, 2, 0) @ [[3, 1, joints], [1, 2, 0]]) * 256 // side % 256
    material = {"pbrMetallicRoughness": {"baseColorTexture": {"index": file.texture(stripes)}}}
    mesh = file.mesh(attributes, material, indices=file.accessor(indices, "uint16"))
    for joint in range(joints):
        rest = (
            {"name": "Hand"} if joint == joints - 1 else {"name": f"Joint {joint}", "children": [joint + 1]}
        )
        file.add("nodes", translation=[0, step * (joint > 0), 0], **rest)
    binds = [np.asarray(sdk.transform((0, -step * joint, 0))).ravel("F") for joint in range(joints)]
    skin = file.add("skins", joints=list(range(joints)), inverseBindMatrices=file.accessor(binds))
    file.add("nodes", name="Body", mesh=mesh, skin=skin)
    times = np.linspace(0, 1, keys)
    for number, name in enumerate(animations):
        sways = [turn(2 / joints * sin_cos(math.tau * time + number)[0]) for time in times.tolist()]
        channels: list[tuple[int, str, Any]] = []
        for joint, node in enumerate(file.json["nodes"][:joints]):
            channels += (joint, "rotation", sways), (joint, "translation", [node["translation"]] * keys)
            channels.append((joint, "scale", np.ones((keys, 3))))
        file.animation(name, times, *channels)
    return file
