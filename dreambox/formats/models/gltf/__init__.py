"""glTF 2.0, as text or as GLB."""

from dreambox.errors import DreamboxError
from dreambox.formats.errors import FormatError
from dreambox.formats.models.contents import ModelFile, Reader
from dreambox.formats.models.gltf.animations import read_clips
from dreambox.formats.models.gltf.document import Document
from dreambox.formats.models.gltf.nodes import Tree


def read_gltf(data: bytes, read_beside: Reader) -> ModelFile:
    try:
        document = Document(data, read_beside)
        if "nodes" not in document.json:  # a library of meshes
            document.json["nodes"] = [
                {"mesh": index} for index in range(len(document.json.get("meshes", [])))
            ]
        tree = Tree(document)
        clips = read_clips(document, tree.nodes, tree.places)
    except DreamboxError:
        raise
    # The readers check values, and trust the JSON to have the shape that the specification gives it.
    except KeyError as error:
        raise FormatError(f"it is not valid glTF: {error!s:.60} is missing or unknown") from None
    except (AttributeError, IndexError, OverflowError, TypeError, ValueError) as error:
        raise FormatError(f"it is not valid glTF: a value has the wrong type ({error!s:.100})") from None
    if not tree.nodes:
        raise FormatError("it has no nodes and no meshes")
    return ModelFile("glTF 2.0", tree.nodes, clips, list(document.notes))
