"""A glTF file's JSON, its buffers and its accessors, with every index and range checked."""

import base64
import json
import struct
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from dreambox.formats.errors import FormatError
from dreambox.formats.models.contents import MAX_NUMBERS, Reader, check_count, check_indices, finite

Json = dict[str, Any]
EXTENSIONS = {
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
}
COMPONENTS = {
    code: np.dtype(kind)
    for code, kind in {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}.items()
}
MAX_BYTES = 256 << 20  # of the files that it names
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def _split_glb(data: bytes) -> tuple[bytes, bytes | None]:
    if len(data) < 20:
        raise FormatError("it is cut short")
    (version, length), at, chunks = struct.unpack_from("<II", data, 4), 12, dict[bytes, bytes]()
    if version != 2:
        raise FormatError(f"it is glTF {version}, and only 2.0 is read")
    while at + 8 <= min(length, len(data)) and len(chunks) < 8:
        size, kind = struct.unpack_from("<I4s", data, at)
        if at + 8 + size > len(data):
            raise FormatError("it is cut short")
        if kind in chunks:
            break
        chunks[kind], at = data[at + 8 : at + 8 + size], at + 8 + size
    return chunks.get(b"JSON", b""), chunks.get(b"BIN\0")


def whole(value: Any, what: str) -> int:
    if not (isinstance(value, int | float) and 0 <= value < 1 << 53 and value == int(value)):
        raise FormatError(f"{what} is {value!r:.40}, and must be a whole number that is not negative")
    return int(value)


def numbers(owner: Json, key: str, default: tuple[float, ...]) -> tuple[float, ...]:
    if key not in owner:
        return default
    values = finite(owner[key], f"a {key}")
    if values.shape != (len(default),):
        raise FormatError(f"a {key} is {owner[key]!r:.40}, and must be {len(default)} numbers")
    return tuple(values.tolist())


def number(owner: Json, key: str, default: float) -> float:
    return numbers({key: [owner.get(key, default)]}, key, (default,))[0]


def extension(owner: Json, name: str) -> Json | None:
    found: Json | None = owner.get("extensions", {}).get(name)
    return found


class Document:
    def __init__(self, data: bytes, read_beside: Reader) -> None:
        text, self._binary = _split_glb(data) if data.startswith(b"glTF") else (data, None)
        try:
            self.json: Json = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise FormatError(f"it is not glTF: its JSON is damaged ({error})") from None
        version = str(self.json["asset"]["version"])
        if version.partition(".")[0] != "2":
            raise FormatError(f"it is glTF {version:.20}, and only 2.0 is read")
        if lacking := [name for name in self.json.get("extensionsRequired", []) if name not in EXTENSIONS]:
            raise FormatError(f"it requires {', '.join(lacking):.200}, which dreambox does not have")
        self.notes = dict.fromkeys(
            f"the extension {name}" for name in self.json.get("extensionsUsed", []) if name not in EXTENSIONS
        )
        self._read_beside, self._numbers = read_beside, 0
        self._files: dict[str, bytes] = {}
        self._arrays: dict[int, NDArray[Any]] = {}

    def note(self, left_out: str) -> None:
        self.notes[left_out] = None

    def spend(self, count: int) -> None:
        """Call it before making an array: a small file can ask for the same numbers many times over."""
        self._numbers += count
        check_count(self._numbers, MAX_NUMBERS, "numbers or more in its arrays")

    def index(self, kind: str, index: Any, owner: Json | None = None) -> int:
        count = len((self.json if owner is None else owner).get(kind, ()))
        if type(index) is not int:
            index = whole(index, f"an index into its {kind}")
        if not 0 <= index < count:
            raise FormatError(f"index {index} is out of range: it has {count:,} {kind}")
        return int(index)

    def item(self, kind: str, index: Any, owner: Json | None = None) -> Json:
        """One of a list at the top of the file, or in `owner`."""
        index = self.index(kind, index, owner)
        found: Json = (self.json if owner is None else owner)[kind][index]
        return found

    def file(self, uri: str) -> bytes:
        if uri not in self._files:
            if uri.startswith("data:"):
                self._files[uri] = base64.b64decode(unquote(uri.partition(",")[2]) + "==")
            else:
                self._files[uri] = self._read_beside(unquote(uri))
                check_count(sum(map(len, self._files.values())), MAX_BYTES, "bytes in its files")
        return self._files[uri]

    def view(self, index: Any) -> tuple[memoryview, int]:
        """A buffer view's bytes, and its stride or 0."""
        view = self.item("bufferViews", index)
        buffer = self.item("buffers", view["buffer"])
        data = self.file(buffer["uri"]) if "uri" in buffer else self._binary or b""
        start, size = view.get("byteOffset", 0), view["byteLength"]
        if not 0 <= start <= start + size <= len(data):
            raise FormatError(f"buffer view {index} lies outside its buffer, which has {len(data):,} bytes")
        return memoryview(data)[int(start) : int(start + size)], int(view.get("byteStride", 0))

    def array(self, index: Any, *widths: int) -> NDArray[Any]:
        """An accessor's rows as they are stored, but that normalised integers are fractions."""
        accessor = self.item("accessors", index)
        kind, width = COMPONENTS.get(accessor["componentType"]), WIDTHS.get(accessor["type"])
        if kind is None or width is None or width not in widths:
            raise FormatError(f"accessor {index} has the wrong type for its use")
        count = whole(accessor["count"], "an accessor's count")
        if index in self._arrays:
            return self._arrays[index]
        self.spend(count * width)
        if "bufferView" in accessor:
            rows = self._rows(accessor, kind, count, width, index)
        else:
            rows = np.zeros((count, width), kind)
        if sparse := accessor.get("sparse"):
            changes, where = whole(sparse["count"], "a sparse count"), sparse["indices"]
            places = self._rows(where, COMPONENTS[where["componentType"]], changes, 1, index)[:, 0]
            check_indices(places, count, "the sparse index", f"rows in accessor {index}")
            rows = rows.copy()
            rows[places] = self._rows(sparse["values"], kind, changes, width, index)
        if kind.kind != "f" and accessor.get("normalized"):
            rows = np.maximum(rows.astype(np.float32) / np.iinfo(kind).max, -1)
        self._arrays[index] = rows
        return rows

    def integers(self, index: Any, width: int) -> NDArray[Any]:
        rows = self.array(index, width)
        if rows.dtype.kind == "f":
            raise FormatError(f"accessor {index} must hold whole numbers")
        return rows

    def _rows(self, source: Json, kind: np.dtype[Any], count: int, width: int, index: int) -> NDArray[Any]:
        (data, stride), start = self.view(source["bufferView"]), source.get("byteOffset", 0)
        size = width * kind.itemsize
        stride = stride or size
        if start < 0 or stride < size or (count and start + (count - 1) * stride + size > len(data)):
            raise FormatError(f"accessor {index} has a count of {count:,}, which its buffer view cannot hold")
        return np.ndarray((count, width), kind, data, int(start), (stride, kind.itemsize))
