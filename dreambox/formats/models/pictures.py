"""The pictures of models. A kit repeats one in every piece, so each is decoded once while it is in use."""

import hashlib
from collections.abc import Callable, Hashable
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from dreambox.formats.models.contents import MAX_PIXELS, check_count
from dreambox.formats.pictures.containers import read_picture
from dreambox.formats.pictures.picture import Picture

_decoded: WeakValueDictionary[Hashable, Picture] = WeakValueDictionary()
AlphaChange = Callable[[NDArray[np.uint8]], NDArray[np.uint8] | int]


class Pictures:
    """Those of one file."""

    def __init__(self) -> None:
        self._pixels = 0
        self._made: dict[Hashable, Picture] = {}

    def read(self, data: bytes, name: str) -> Picture:
        digest = hashlib.sha256(data).digest()
        if digest not in self._made:
            picture = _decoded[digest] = _decoded.get(digest) or read_picture(data, name)
            self._keep(digest, picture)
        return self._made[digest]

    def with_alpha(self, picture: Picture, rule: Hashable, change: AlphaChange) -> Picture:
        """With the alpha that `change` makes of its own. `rule` is equal for equal changes."""
        key = id(picture), rule
        if key not in self._made:
            frames = [picture.rgba(frame) for frame in range(len(picture.frames))]
            alphas = [np.broadcast_to(change(frame[..., 3]), frame.shape[:2]) for frame in frames]
            pairs = list(zip(frames, alphas, strict=True))
            if all((frame[..., 3] == alpha).all() for frame, alpha in pairs):
                self._made[key] = picture
            else:
                changed = (np.dstack([frame[..., :3], alpha.astype(np.uint8)]) for frame, alpha in pairs)
                self._keep(key, Picture.from_rgba(changed, picture.fps))
        return self._made[key]

    def opaque(self, picture: Picture) -> Picture:
        return self.with_alpha(picture, "opaque", lambda _: 255)

    def whitened(self, picture: Picture) -> Picture:
        """With only its alpha."""
        key = id(picture), "white"
        if key not in self._made:
            self._keep(key, Picture.from_rgba([picture.rgba() | np.array([255, 255, 255, 0], np.uint8)]))
        return self._made[key]

    def _keep(self, key: Hashable, picture: Picture) -> None:
        self._made[key] = picture
        self._pixels += picture.width * picture.height * len(picture.frames)
        check_count(self._pixels, MAX_PIXELS, "pixels in its pictures")
