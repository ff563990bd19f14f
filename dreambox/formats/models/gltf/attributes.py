"""The attributes of a glTF primitive, at the points that it uses. Many may share one large buffer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.formats.errors import FormatError
from dreambox.formats.models.contents import MAX_TRIANGLES, Floats, check_count, check_indices, finite
from dreambox.formats.models.gltf.document import Document, Json


class Attributes:
    def __init__(self, document: Document, source: Json) -> None:
        self._document, self.accessors = document, source["attributes"]
        self._count = len(document.array(self.accessors["POSITION"], 3))
        given = document.integers(source["indices"], 1)[:, 0] if "indices" in source else None
        length = self._count if given is None else len(given)
        check_count(length // 3, MAX_TRIANGLES, "triangles")
        document.spend(length)
        indices = np.arange(length) if given is None else given
        check_indices(indices, self._count, "the index", "positions in its mesh")
        self._used, self.indices = np.unique(indices, return_inverse=True)

    def __len__(self) -> int:
        return len(self._used)

    def floats(self, name: str, *widths: int, target: Json | None = None) -> Floats:
        """Its own attribute, or else one of a morph target."""
        index = (self.accessors if target is None else target)[name]
        return finite(self._pick(self._document.array(index, *widths), name), f"a mesh's {name}")

    def integers(self, name: str, width: int) -> NDArray[Any]:
        return self._pick(self._document.integers(self.accessors[name], width), name)

    def _pick(self, rows: NDArray[Any], name: str) -> NDArray[Any]:
        if len(rows) != self._count:
            raise FormatError(f"a mesh has {len(rows):,} of {name} for {self._count:,} positions")
        self._document.spend(len(self) * rows.shape[1])
        return np.asarray(rows[self._used])
