"""Dresses a glTF primitive in its material, as far as a console with no pixel shaders can."""

from dataclasses import replace

import numpy as np

from dreambox.formats.errors import FormatError
from dreambox.formats.models.colors import to_bytes
from dreambox.formats.models.contents import Floats, Primitive, Texture, WrapName
from dreambox.formats.models.gltf.attributes import Attributes
from dreambox.formats.models.gltf.document import Document, Json, extension, number, numbers
from dreambox.formats.models.pictures import Pictures
from dreambox.formats.pictures.picture import Picture
from dreambox.plumbing.trig import sin_cos

NEAREST, LINEAR = 9728, 9729
WRAPS: dict[int, WrapName] = {33071: "CLAMP", 33648: "MIRROR", 10497: "REPEAT"}
UNSHOWN_MAPS = {
    "normalTexture": "normal maps",
    "occlusionTexture": "occlusion maps",
    "metallicRoughnessTexture": "metal and roughness maps",
    "specularGlossinessTexture": "gloss maps",
}
# Blender writes its default grey as the factor even where vertex colours have taken that input's place.
BLENDER_GREY = (float(np.float32(0.8)),) * 3


class Materials:
    def __init__(self, document: Document) -> None:
        self._document, self._pictures = document, Pictures()
        self._images: dict[int, Picture] = {}
        self._from_blender = "Blender" in str(document.json["asset"].get("generator"))

    def dress(self, shape: Primitive, attributes: Attributes, material: Json) -> list[Primitive]:
        """A material that emits light gives a second primitive."""
        document, colors = self._document, None
        if "COLOR_0" in attributes.accessors:
            colors = attributes.floats("COLOR_0", 3, 4)
            colors = np.pad(colors, ((0, 0), (0, 4 - colors.shape[1])), constant_values=1)
        glossy = extension(material, "KHR_materials_pbrSpecularGlossiness")
        surface, base = (material.get("pbrMetallicRoughness", {}), "baseColor")
        if glossy is not None:
            surface, base = glossy, "diffuse"
        for key, what in UNSHOWN_MAPS.items():
            if key in material or key in surface:
                document.note(what)
        factor = numbers(surface, f"{base}Factor", (1, 1, 1, 1))
        if colors is not None and self._from_blender and factor[:3] == BLENDER_GREY:
            factor = 1, 1, 1, factor[3]
        tints = np.atleast_2d(np.array(factor) * (1 if colors is None else colors))
        unlit = extension(material, "KHR_materials_unlit") is not None
        shape = replace(shape, two_sided=bool(material.get("doubleSided")), lit=shape.lit and not unlit)
        painted = self._paint(shape, attributes, surface.get(f"{base}Texture"))
        painted = self._set_alpha(painted, tints, material)

        strength = number(extension(material, "KHR_materials_emissive_strength") or {}, "emissiveStrength", 1)
        emission = [strength * part for part in numbers(material, "emissiveFactor", (0, 0, 0))]
        if unlit or not any(emission):
            return [painted]
        glow = self._paint(shape, attributes, material.get("emissiveTexture"))
        glow = self._set_alpha(glow, np.array([[*emission, 1]]), {})
        glow.colors[:, 3] = painted.colors[:, 3]
        if not glow.texture and painted.texture and material.get("alphaMode", "OPAQUE") != "OPAQUE":
            stencil = replace(painted.texture, picture=self._pictures.whitened(painted.texture.picture))
            glow = replace(glow, texture=stencil, uvs=painted.uvs)  # so that what is clear stays clear
        return [painted, replace(glow, glow=True, lit=False)]

    def _set_alpha(self, shape: Primitive, tints: Floats, material: Json) -> Primitive:
        """Applies the material's alpha mode, and gives it `tints` as its colours."""
        mode, texture = material.get("alphaMode", "OPAQUE"), shape.texture
        if mode not in ("OPAQUE", "MASK", "BLEND"):
            raise FormatError(f"{mode!r:.40} is not an alpha mode")
        cutoff, most = number(material, "alphaCutoff", 0.5), float(tints[:, 3].max())
        if texture and mode == "MASK":
            picture = self._pictures.with_alpha(
                texture.picture, (cutoff, most), lambda alpha: np.uint8(255) * (alpha * most >= 255 * cutoff)
            )
            texture = replace(texture, picture=picture)
        elif texture and mode == "OPAQUE":
            texture = replace(texture, picture=self._pictures.opaque(texture.picture))
        if mode != "BLEND":
            tints[:, 3] = tints[:, 3] >= cutoff if mode == "MASK" else 1
        colors = np.broadcast_to(to_bytes(tints, linear=True), (len(shape.positions), 4)).copy()
        translucent = bool(colors[:, 3].min() < 255)
        return replace(shape, colors=colors, texture=texture, translucent=translucent)

    def _paint(self, shape: Primitive, attributes: Attributes, use: Json | None) -> Primitive:
        """With the texture that `use` names, and the coordinates that go with it."""
        mapping = extension(use or {}, "KHR_texture_transform") or {}
        name = f"TEXCOORD_{mapping.get('texCoord', (use or {}).get('texCoord', 0))}"
        if name in attributes.accessors:
            uvs = attributes.floats(name, 2)
            shape = replace(shape, uvs=_mapped(uvs, mapping) if mapping else uvs)
        elif use is not None:
            self._document.note(f"the placing of a texture on a mesh that has no {name}")
        return shape if use is None else replace(shape, texture=self._texture(use["index"]))

    def _texture(self, index: int) -> Texture | None:
        document = self._document
        texture = document.item("textures", index)
        source = (extension(texture, "EXT_texture_webp") or texture).get("source")
        if source is None:
            document.note("a texture that has no picture")
            return None
        if source not in self._images:
            image = document.item("images", source)
            uri = image.get("uri")
            data = bytes(document.view(image["bufferView"])[0]) if uri is None else document.file(uri)
            name = f"image {source}" if uri is None or uri.startswith("data:") else uri
            self._images[source] = self._pictures.read(data, name)
        sampler = document.item("samplers", texture["sampler"]) if "sampler" in texture else {}
        return Texture(
            self._images[source],
            smooth=sampler.get("magFilter") != NEAREST,
            mipmap=sampler.get("minFilter") not in (NEAREST, LINEAR),
            wraps=(
                WRAPS.get(sampler.get("wrapS", 0), "REPEAT"),
                WRAPS.get(sampler.get("wrapT", 0), "REPEAT"),
            ),
        )


def _mapped(uvs: Floats, mapping: Json) -> Floats:
    """Scaled, turned and then moved."""
    u, v = (uvs * numbers(mapping, "scale", (1, 1))).T
    sine, cosine = sin_cos(number(mapping, "rotation", 0))
    turned = np.column_stack([cosine * u + sine * v, cosine * v - sine * u])
    return np.asarray(turned + numbers(mapping, "offset", (0, 0)), np.float32)
