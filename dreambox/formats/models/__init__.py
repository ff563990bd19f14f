"""Models in files: glTF 2.0 and OBJ become the arrays of contents.py. docs/models.md is the manual."""

import posixpath

import numpy as np

from dreambox.errors import DreamboxError
from dreambox.formats.errors import FormatError
from dreambox.formats.models.contents import ModelFile, Reader

__all__ = ["SUFFIXES", "ModelFile", "describe_model", "read_model"]

SUFFIXES = ".obj", ".gltf", ".glb"


def read_model(data: bytes, name: str, read_beside: Reader) -> ModelFile:
    """`read_beside(path)` gives a file that the model names, or raises a `DreamboxError`."""
    # Only now, since most starts read no model.
    from dreambox.formats.models.gltf import read_gltf
    from dreambox.formats.models.obj import read_obj

    suffix = posixpath.splitext(name)[1].lower()
    try:
        if suffix not in SUFFIXES:
            raise FormatError("a model is an .obj, .gltf or .glb file")
        with np.errstate(all="ignore"):  # what overflows is refused as not finite
            return (read_obj if suffix == ".obj" else read_gltf)(data, read_beside)
    except DreamboxError as error:
        raise FormatError(f"{name}: {error}") from None


def describe_model(data: bytes, name: str, read_beside: Reader) -> dict[str, str]:
    """Facts about a model, each under a heading."""
    model = read_model(data, name, read_beside)
    parts = [part for node in model.nodes for part in node.primitives if not part.glow]
    textures = (part.texture for node in model.nodes for part in node.primitives)
    pictures = {id(texture.picture): texture.picture for texture in textures if texture}
    lines = sum(len(part.indices) // 2 for part in parts if part.lines)
    joints = {joint for node in model.nodes if node.skin for joint in node.skin.joints.tolist()}
    facts = {
        "format": model.format,
        "triangles": f"{sum(len(part.indices) // 3 for part in parts if not part.lines):,}",
        "lines": f"{lines:,}" if lines else "",
        "meshes": str(len(parts)),
        "pictures": ", ".join(f"{picture.width}x{picture.height}" for picture in pictures.values()),
        "nodes": ", ".join(node.name for node in model.nodes),
        "joints": str(len(joints) or ""),
        "morph targets": ", ".join(dict.fromkeys(name for node in model.nodes for name in node.targets)),
        "animations": ", ".join(f"{name} ({clip.seconds:.2f} s)" for name, clip in model.clips.items()),
        "cameras": ", ".join(node.name for node in model.nodes if node.camera),
        "lights": ", ".join(node.name for node in model.nodes if node.light),
        "left out": "; ".join(model.notes),
    }
    return {heading: fact for heading, fact in facts.items() if fact}
