"""MTL, the materials of OBJ files."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from dreambox.errors import DreamboxError
from dreambox.formats.errors import FormatError
from dreambox.formats.models.colors import to_bytes
from dreambox.formats.models.contents import Primitive, Reader, Texture, check_count, finite
from dreambox.formats.models.pictures import Pictures
from dreambox.formats.pictures.picture import Picture, Transparency

MAX_BYTES = 16 << 20  # of an OBJ, and of all its libraries: parsing takes many times as much memory
MAX_LIBRARIES = 256
NUMBER = r"[-+]?(?:\d+(?:\.\d*|,\d+)?|\.\d+)(?:[eE][-+]?\d+)?"  # some tools write their country's comma
REMARK = re.compile(r"\s#(?:\s+[^\d\s].*)?$")  # not the end of a name, such as 3ds Max's "Material #25"
OPTION = re.compile(
    rf"-(?:([ost]|mm)((?:\s+{NUMBER}(?=\s)){{1,3}})|(blend[uv]|bm|boost|cc|clamp|imfchan|texres|type)\s+(\S+))\s+"
)
MAPS = "map_", "bump", "disp", "decal", "refl", "norm"


def statements(data: bytes) -> Iterator[tuple[int, str, str]]:
    """The number, the keyword in lower case, and the rest, of each line that has any."""
    started = ""
    for number, text in enumerate([*data.decode("utf-8-sig", "replace").splitlines(), ""], 1):
        line = (REMARK.sub("", text.rstrip()) if "#" in text else text).strip()
        if line.endswith("\\") and not line.startswith("#"):
            started += line[:-1] + " "
            continue
        words, started = (started + line).split(None, 1), ""
        if words and not words[0].startswith("#"):
            yield number, words[0].lower(), words[1].strip() if len(words) > 1 else ""


def _numbers_in(text: str) -> list[float]:
    return [float(number.replace(",", ".")) for number in re.findall(NUMBER, text)]


@dataclass
class Material:
    folder: str = ""
    linear: bool = False  # Blender writes linear colours, and other tools write them as they look
    settings: dict[str, str] = field(default_factory=dict)

    def numbers(self, key: str, count: int, default: float) -> list[float]:
        """One number stands for all three of a colour."""
        text = self.settings.get(key, "").partition("#")[0]
        found = [] if text.startswith("spectral") else _numbers_in(text)
        values = finite(found or [default], f"a material's {key}").tolist()
        return list(values[:count] if len(values) >= count else values[:1] * count)


class Library:
    """All the materials that one OBJ names."""

    def __init__(self, read_beside: Reader, notes: dict[str, None], from_blender: bool) -> None:
        self._read, self._notes, self._from_blender = read_beside, notes, from_blender
        self._materials: dict[str, Material] = {}
        self._pictures, self._files = Pictures(), dict[tuple[str, str], Picture]()
        self._named, self._size, self._lacks_a_file = set[str](), 0, False

    def add(self, names: str) -> None:
        """The rest of a `mtllib` line: one name with spaces in it, or several."""
        for name in re.split(r"(?i)(?<=\.mtl)\s+", names.replace('"', "")):
            if name in self._named or name.startswith("#"):
                continue
            self._named.add(name)
            check_count(len(self._named), MAX_LIBRARIES, "material libraries or more")
            try:
                path, data = self._find(name, "")
            except DreamboxError:
                self._notes[f"the materials of {name}, which is missing"] = None
                self._lacks_a_file = True
                continue
            self._size += len(data)
            check_count(self._size, MAX_BYTES, "bytes of materials")
            material, linear = Material(), self._from_blender or b"Blender" in data[:200]
            for _, keyword, rest in statements(data):
                if keyword == "newmtl":
                    material = self._materials[rest] = Material(posixpath.dirname(path), linear)
                else:
                    material.settings[keyword] = rest

    def dress(self, shape: Primitive, name: str, painted: np.ndarray) -> list[Primitive]:
        """`painted` says which points have colours of their own. One that emits gives a second primitive."""
        if name not in self._materials and name not in ("", "(null)", "None") and not self._lacks_a_file:
            self._notes[f"the material {name}, which no library has"] = None
        material = self._materials.get(name, Material())
        settings = material.settings
        for key in settings:
            shown = key in ("map_ke", "map_d") or settings[key] == settings.get("map_kd")
            if key.startswith(MAPS) and not shown:
                self._notes[f"{key} maps"] = None
        base = self._paint(shape, material, "map_kd")
        # Tools write a grey Kd beside a picture, and do not mean it as a tint.
        color = [1.0] * 3 if base.texture else material.numbers("kd", 3, 1)
        # Some write Tr for opacity, and nothing is meant to be wholly clear.
        (opacity,) = material.numbers("d", 1, 1 - material.numbers("tr", 1, 0)[0] % 1)
        colors = np.where(painted[:, None], shape.colors, to_bytes([*color, 1], material.linear))
        colors[:, 3] = round(255 * min(max(opacity, 0), 1))
        base = self._with_opacity_map(replace(base, colors=colors, translucent=opacity < 1), material)
        emission = material.numbers("ke", 3, 1 if settings.get("map_ke") else 0)
        if not any(emission):
            return [base]
        colors = np.column_stack(
            [np.tile(to_bytes(emission, material.linear), (len(colors), 1)), colors[:, 3]]
        )
        return [base, replace(self._paint(shape, material, "map_ke"), colors=colors, glow=True, lit=False)]

    def _paint(self, shape: Primitive, material: Material, key: str) -> Primitive:
        """With the picture of a map, if it has that one. The shape's v runs up."""
        rest, options = material.settings.get(key, ""), {}
        end = 0
        while option := OPTION.match(rest, end):
            options[option[1] or option[3]], end = option[2] or option[4], option.end()
        rest = rest[end:]
        scale, offset = (
            finite([*_numbers_in(options.get(name, "")), default, default][:2], f"a map's -{name}")
            for name, default in (("s", 1), ("o", 0))
        )
        uvs = np.asarray((shape.uvs * scale + offset) * (1, -1) + (0, 1), np.float32)
        if not rest:
            return replace(shape, uvs=uvs)
        if (material.folder, rest) not in self._files:
            path, data = self._find(rest, material.folder)
            self._files[material.folder, rest] = self._pictures.read(data, path)
        texture = Texture(self._files[material.folder, rest])
        if options.get("clamp") == "on":
            texture = replace(texture, wraps=("CLAMP", "CLAMP"))
        return replace(shape, uvs=uvs, texture=texture)

    def _with_opacity_map(self, shape: Primitive, material: Material) -> Primitive:
        stencil = self._paint(replace(shape, texture=None), material, "map_d").texture
        # Tools name the colour's own picture to ask for its alpha, even if it has none.
        if stencil is None or (shape.texture and shape.texture.picture is stencil.picture):
            return shape
        channel = 1 if stencil.picture.transparency() is Transparency.OPAQUE else 3  # else its brightness
        opacity = stencil.picture.rgba()[..., channel]

        def stretched(alpha: np.ndarray) -> np.ndarray:
            rows, columns = (
                np.arange(new) * old // new for new, old in zip(alpha.shape, opacity.shape, strict=True)
            )
            return np.asarray(opacity[rows][:, columns])

        texture = shape.texture or replace(stencil, picture=self._pictures.whitened(stencil.picture))
        picture = self._pictures.with_alpha(texture.picture, id(stencil.picture), stretched)
        return replace(shape, texture=replace(texture, picture=picture))

    def _find(self, name: str, folder: str) -> tuple[str, bytes]:
        """A file is often named by where it lay on the artist's machine, so its last parts are tried too."""
        name = name.strip('"').replace("\\", "/")
        parts, absolute = name.split("/"), re.match(r"/|\w:", name)
        ends = [
            *([] if absolute else [name]),
            "/".join(parts[-2:]).lstrip("/"),
            parts[-1],
            f"textures/{parts[-1]}",
        ]
        failures = []
        for path in dict.fromkeys(posixpath.join(start, end) for end in ends for start in (folder, "")):
            try:
                return path, self._read(path)
            except DreamboxError as error:
                failures.append(error)
        raise FormatError(str(failures[0]))
