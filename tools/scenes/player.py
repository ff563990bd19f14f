"""The `main.py` of a Python cart that plays a scene through the public `machine.vdp`.

It passes what a game would: NumPy arrays and `Texture` objects. Each call is translated when it is first
made, and after that it costs a turn of a loop, as it does for Mesa.
"""

import itertools
import pickle
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from dreambox.machine import Machine
from dreambox.vdp import PACKED_VERTEX, WIDE_VERTEX, Texture, Vdp

SCENE_FILE = "scene.pickle"

Imports = Sequence[tuple[str, tuple[Any, ...]]]
MethodCall = tuple[Callable[..., object], tuple[Any, ...]]


def _rect(data: bytes) -> list[int]:
    return list(map(int, np.frombuffer(data, "<i4")))


@cache
def _array(data: bytes) -> object:
    """A game holds a mesh once however often it draws it, as the WebAssembly cart and Mesa do."""
    return np.frombuffer(data, "u1")


class Player:
    def __init__(self, vdp: Vdp) -> None:
        self.vdp = vdp
        self.textures: dict[int, Texture | None] = {-1: None}

    def play(self, setup: Imports, frames: Sequence[Imports]) -> Iterator[None]:
        """Yields after each frame, for ever."""
        self._make_calls(setup)
        translated = []
        for frame in frames:
            translated.append(self._make_calls(frame))
            yield
        for calls in itertools.cycle(translated):
            for method, arguments in calls:
                method(*arguments)
            yield

    def _make_calls(self, imports: Imports) -> list[MethodCall]:
        calls = []
        for name, import_arguments in imports:
            method, arguments = self._translate(name, import_arguments)
            if isinstance(result := method(*arguments), Texture):
                self.textures[result.handle] = result
            calls.append((method, arguments))
        return calls

    def _translate(self, name: str, arguments: tuple[Any, ...]) -> MethodCall:
        vdp, textures = self.vdp, self.textures
        call: tuple[Any, ...] = (name, *arguments)
        match call:
            case "allocTexture", mipmap, kind, width, height:
                return lambda: vdp.alloc_texture(width, height, kind, mipmap=bool(mipmap)), ()
            case "setTextureData", handle, level, data, _:
                return vdp.set_texture_data, (textures[handle], _array(data), level)
            case "setTextureDataRegion", handle, level, rect, data, _:
                return vdp.set_texture_data_region, (textures[handle], _rect(rect), _array(data), level)
            case "setTextureDataYUV", handle, y, _, u, _, v, _:
                return vdp.set_texture_data_yuv, (textures[handle], *map(_array, (y, u, v)))
            case "copyFbToTexture", source, destination, handle:
                return vdp.copy_fb_to_texture, (_rect(source), _rect(destination), textures[handle])
            case "setTexCombine", texture_op, vertex_op:
                return vdp.set_tex_combine, (texture_op, vertex_op, True)
            case "uploadVUProgram", words, _:
                return vdp.upload_vu_program, (words,)
            case "setVUCData", slot, vector:
                return vdp.set_vu_cdata, (slot, np.frombuffer(vector, "<f4"))
            case "submitVU", topology, data, _:
                return vdp.submit_vu, (topology, _array(data))
            case "drawGeometryPacked", topology, first, count, data:
                return vdp.draw_geometry_packed, (
                    topology,
                    np.frombuffer(data, PACKED_VERTEX)[first:][:count],
                )
            case "drawGeometry", topology, first, count, data:
                return vdp.draw_geometry, (topology, np.frombuffer(data, WIDE_VERTEX)[first:][:count])
            case "bindTexture" | "bindTextureSlot" | "setRenderTarget" | "releaseTexture", *unit, handle:
                arguments = (*unit, textures[handle])
        return getattr(vdp, re.sub("VU|[A-Z]", r"_\g<0>", name).lower()), arguments


def main(machine: Machine) -> Iterator[None]:
    setup, frames = pickle.loads(machine.files.read_bytes(f"/cd/{SCENE_FILE}"))
    yield from Player(machine.vdp).play(setup, frames)
