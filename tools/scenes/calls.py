"""A scene: the `vdp_*` calls that a WebAssembly game would make, as data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dreambox import vu
from dreambox.vdp import Compare, TextureFormat, Topology, VertexFormat
from tools.scenes.portable import Array

BACKGROUND = (20, 24, 40, 255)
SCREEN = WHITE = -1  # the handles of no target and of no texture
BOOT_PROGRAM = """ld r0 0; ld r1 1; ld r2 2; ld r3 3; shf r1 r1 xyxy 15
    st pos r0; st tex r1; st col r2; st ocol r3"""


@cache
def assemble(source: str) -> bytes:
    return bytes(vu.assemble(source))


def rect(x: int, y: int, width: int, height: int) -> bytes:
    return np.array([x, y, width, height], "<i4").tobytes()


class Calls(list[tuple[str, tuple[Any, ...]]]):
    """Each is an import's name without `vdp_`, and its arguments. Bytes stand for a pointer to them."""

    def call(self, name: str, *arguments: float | bytes) -> None:
        self.append((name, arguments))

    def clear_all(self, color: Sequence[int] = BACKGROUND) -> None:
        self.call("clearColor", bytes(color))
        self.call("clearDepth", 1.0)

    def target(self, handle: int, width: int, height: int) -> None:
        self.call("setRenderTarget", handle)
        self.call("viewport", 0, 0, width, height)

    def depth(self, compare: Compare, write: bool) -> None:
        self.call("depthFunc", compare)
        self.call("depthWrite", int(write))

    def program(self, source: str) -> None:
        words = assemble(source)
        self.call("uploadVUProgram", words, len(words))

    def layout(self, stride: int, *slots: tuple[int, VertexFormat]) -> None:
        self.call("setVUStride", stride)
        for slot, (offset, kind) in enumerate(slots):
            self.call("setVULayout", slot, offset, kind)

    def constants(self, first: int, *vectors: ArrayLike) -> None:
        for slot, vector in enumerate(vectors, first):
            self.call("setVUCData", slot, np.asarray(vector, "<f4").tobytes())

    def matrix(self, matrix: Array) -> None:
        """Into constants 0 to 3."""
        self.constants(0, *matrix.T)

    def submit(self, vertices: Array, topology: Topology = Topology.TRIANGLES) -> None:
        self.call("submitVU", topology, vertices.tobytes(), vertices.nbytes)

    def upload(self, handle: int, texels: Array, level: int = 0) -> None:
        self.call("setTextureData", handle, level, texels.tobytes(), texels.nbytes)

    def upload_yuv(self, handle: int, y: bytes, u: bytes, v: bytes) -> None:
        self.call("setTextureDataYUV", handle, y, len(y), u, len(u), v, len(v))


@dataclass
class Scene:
    """`setup` runs once; `frames` then repeat, unless one of them releases a texture."""

    setup: Calls = field(default_factory=Calls)
    frames: list[Calls] = field(default_factory=list)
    texture_count: int = 0

    def frame(self, color: Sequence[int] = BACKGROUND) -> Calls:
        """A new frame, which starts by clearing the screen."""
        self.frames.append(Calls())
        self.frames[-1].clear_all(color)
        return self.frames[-1]

    def blank_texture(
        self, width: int, height: int, kind: TextureFormat = TextureFormat.RGBA8888, mipmap: bool = False
    ) -> int:
        return self._allocate("allocTexture", int(mipmap), kind, width, height)

    def render_texture(self, width: int, height: int) -> int:
        return self._allocate("allocRenderTexture", width, height)

    def texture(self, rgba: Array, mipmap: bool = False) -> int:
        handle = self.blank_texture(rgba.shape[1], rgba.shape[0], mipmap=mipmap)
        self.setup.upload(handle, rgba)
        for level in range(1, len(rgba).bit_length() if mipmap else 1):
            step = 1 << level
            blocks = rgba.reshape(len(rgba) // step, step, -1, step, 4)
            self.setup.upload(handle, blocks.mean((1, 3)).round().astype("u1"), level)
        return handle

    def _allocate(self, name: str, *arguments: int) -> int:
        self.setup.call(name, *arguments)
        self.texture_count += 1
        return self.texture_count - 1
