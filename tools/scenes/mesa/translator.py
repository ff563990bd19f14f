"""From `vdp_*` calls to a list of OpenGL calls. Most of the VDP's enums have OpenGL's own values."""

import ctypes
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tools.scenes.calls import Calls
from tools.scenes.mesa import gl, shaders, texels

Rect = tuple[int, int, int, int]
Operations = list[tuple[Callable[..., Any], tuple[object, ...]]]

MODES = (gl.LINES, gl.LINE_STRIP, gl.TRIANGLES, gl.TRIANGLE_STRIP)  # by topology
FLOAT1, FLOAT2, FLOAT3, FLOAT4, UNORM4, SNORM4 = range(6)
# By vertex format: components, their type, and whether to normalise them.
ATTRIBUTES = [*((count, gl.FLOAT, 0) for count in (1, 2, 3, 4)), (4, gl.UNSIGNED_BYTE, 1), (4, gl.BYTE, 1)]
MULTIPLY = 1

# The calls whose arguments are only kept until a draw needs them.
BOOT_STATE: dict[str, tuple[int, ...]] = {
    "depthWrite": (0,),
    "depthFunc": (gl.ALWAYS,),
    "blendEquation": (gl.FUNC_ADD,),
    "blendFunc": (gl.ONE, gl.ZERO),
    "setWinding": (gl.CCW,),
    "setCulling": (0,),
    "setTexCombine": (MULTIPLY, MULTIPLY),
    "viewport": (0, 0, 640, 480),
    "setVUStride": (32,),
}


@dataclass
class Texture:
    name: int
    kind: int
    width: int
    height: int
    framebuffer: int
    uploaded: set[int]  # levels
    enlarged: Texture | None = None  # what stands for it at a higher scale, from a copy until an upload


class Translator:
    """The methods in camel case are named after the imports that they translate.

    At a higher `scale`, targets are that much larger, and so are viewports, copies and lines.
    """

    def __init__(self, scale: int) -> None:
        self.scale = scale
        self.textures: dict[int, Texture] = {}
        self.objects: dict[object, int] = {}
        self.screen = self.target = _new_texture(texels.RGBA8888, 640 * scale, 480 * scale, 1, depth=True)
        self.units: list[Texture | None] = [None, None]
        self.sampling: list[tuple[int, ...]] = [(gl.LINEAR, gl.REPEAT, gl.REPEAT)] * 2
        self.slots = [(0, FLOAT4), (16, FLOAT2), (24, UNORM4), (28, UNORM4), *[(0, FLOAT1)] * 4]
        self.constants = bytearray(256)
        self.vertex_code = shaders.BOOT_CODE
        self.state = dict(BOOT_STATE)
        gl.function("Enable")(gl.DEPTH_CLAMP)
        gl.function("LineWidth")(ctypes.c_float(scale))
        gl.function("ClipControl")(gl.LOWER_LEFT, gl.ZERO_TO_ONE)

    def translate(self, calls: Calls) -> Operations:
        self.operations: Operations = []
        self.current: dict[object, object] = {}
        self.buffer, self.vertices = gl.create("Buffers"), bytearray(16)
        for name, arguments in calls:
            if name in self.state:
                self.state[name] = arguments
            else:
                getattr(self, name)(*arguments)
        data = bytes(self.vertices)
        gl.function("NamedBufferStorage")(self.buffer, ctypes.c_ssize_t(len(data)), data, 0)
        return self.operations

    def _emit(self, name: str, *arguments: object) -> None:
        plain = tuple(int(value) if isinstance(value, int) else value for value in arguments)  # no enums
        self.operations.append((gl.function(name), plain))

    def _set(self, name: str, *arguments: object, key: object = None) -> None:
        if self.current.get(key or name) != (name, arguments):
            self.current[key or name] = (name, arguments)
            self._emit(name, *arguments)

    def _switch(self, capability: int, on: object) -> None:
        self._set("Enable" if on else "Disable", capability, key=capability)

    def _cached(self, make: Callable[..., int], *arguments: object) -> int:
        if (make, arguments) not in self.objects:
            self.objects[make, arguments] = make(*arguments)
        return self.objects[make, arguments]

    def _add(self, texture: Texture) -> None:
        self.textures[next(i for i in itertools.count() if i not in self.textures)] = texture

    def allocTexture(self, mipmap: int, kind: int, width: int, height: int) -> None:
        levels = max(width, height).bit_length() if mipmap else 1
        self._add(_new_texture(kind, width, height, levels, depth=False))

    def allocRenderTexture(self, width: int, height: int) -> None:
        self._add(_new_texture(texels.RGBA8888, width * self.scale, height * self.scale, 1, depth=True))

    def releaseTexture(self, handle: int) -> None:
        del self.textures[handle]

    def setTextureData(self, handle: int, level: int, data: bytes, length: int) -> None:
        self.setTextureDataRegion(handle, level, None, data, length)

    def setTextureDataRegion(self, handle: int, level: int, rect: bytes | None, data: bytes, _: int) -> None:
        texture = self.textures[handle]
        whole = (0, 0, max(texture.width >> level, 1), max(texture.height >> level, 1))
        x, y, w, h = np.frombuffer(rect, "<i4").tolist() if rect else whole
        rgba = texels.decode(texture.kind, data, w, h)
        self._emit("TextureSubImage2D", texture.name, level, x, y, w, h, gl.RGBA, gl.UNSIGNED_BYTE, rgba)
        texture.enlarged = None
        if level not in texture.uploaded:
            texture.uploaded.add(level)
            missing = next(i for i in itertools.count() if i not in texture.uploaded)
            self._emit("TextureParameteri", texture.name, gl.MAX_LEVEL, missing - 1)

    def setTextureDataYUV(self, handle: int, *planes: Any) -> None:
        texture = self.textures[handle]
        (y, u, v), w, h = planes[::2], texture.width, texture.height
        rgba = texels.decode_yuv(y, u, v, w, h)
        self._emit("TextureSubImage2D", texture.name, 0, 0, 0, w, h, gl.RGBA, gl.UNSIGNED_BYTE, rgba)

    def copyFbToTexture(self, source: bytes, destination: bytes, handle: int) -> None:
        texture = self.textures[handle]
        if self.scale > 1 and not texture.enlarged:
            size = texture.width * self.scale, texture.height * self.scale
            texture.enlarged = _new_texture(texture.kind, *size, 1, depth=False)
            self._blit(
                texture, (0, 0, texture.width, texture.height), texture.enlarged, (0, 0, *size), gl.NEAREST
            )
        rects = (np.frombuffer(source + destination, "<i4").reshape(2, 4) * self.scale).tolist()
        self._blit(self.target, rects[0], texture.enlarged or texture, rects[1], gl.LINEAR)

    def _blit(self, source: Texture, taken: Rect, destination: Texture, given: Rect, filtering: int) -> None:
        corners = [value for x, y, w, h in (taken, given) for value in (x, y, x + w, y + h)]
        self._switch(gl.SCISSOR_TEST, False)
        framebuffers = source.framebuffer, destination.framebuffer
        self._emit("BlitNamedFramebuffer", *framebuffers, *corners, gl.COLOR_BUFFER_BIT, filtering)

    def setRenderTarget(self, handle: int) -> None:
        self.target = self.textures.get(handle, self.screen)

    def bindTexture(self, handle: int) -> None:
        self.bindTextureSlot(0, handle)

    def bindTextureSlot(self, unit: int, handle: int) -> None:
        self.units[unit] = self.textures.get(handle)

    def setSampleParams(self, *sampling: int) -> None:
        self.setSampleParamsSlot(0, *sampling)

    def setSampleParamsSlot(self, unit: int, *sampling: int) -> None:
        self.sampling[unit] = sampling

    def uploadVUProgram(self, words: bytes, _: int) -> None:
        self.vertex_code = shaders.translate(words)

    def setVUCData(self, slot: int, vector: bytes) -> None:
        self.constants[16 * slot : 16 * slot + 16] = vector

    def setVULayout(self, slot: int, offset: int, kind: int) -> None:
        self.slots[slot] = (offset, kind)

    def _clear(self, buffer: int, values: NDArray[np.floating]) -> None:
        self._set("BindFramebuffer", gl.FRAMEBUFFER, self.target.framebuffer)
        self._switch(gl.SCISSOR_TEST, False)
        self._emit("ClearBufferfv", buffer, 0, values.astype("<f4").tobytes())

    def clearColor(self, color: bytes) -> None:
        self._clear(gl.COLOR, np.frombuffer(color, "u1") / 255)

    def clearDepth(self, depth: float) -> None:
        self._set("DepthMask", 1)
        self._clear(gl.DEPTH, np.array([depth]))

    def drawGeometry(self, topology: int, first: int, count: int, data: bytes) -> None:
        pos, col, ocol, uv = np.frombuffer(data, "<f4").reshape(-1, 4, 4).transpose(1, 0, 2)
        floats = np.hstack([pos, uv[:, :2]]).view("u1")
        colors = (np.hstack([col, ocol]).clip(0, 1).astype(float) * 255).astype("u1")
        self.drawGeometryPacked(topology, first, count, np.hstack([floats, colors]).tobytes())

    def drawGeometryPacked(self, topology: int, first: int, count: int, data: bytes) -> None:
        self.submitVU(topology, data[32 * first : 32 * (first + count)], 32 * count)

    def submitVU(self, topology: int, data: bytes, length: int) -> None:
        self._bind_fixed_state()
        for unit, texture in enumerate(self.units):
            if texture:
                sampler = self._cached(_sampler, len(texture.uploaded) > 1, *self.sampling[unit])
                self._set("BindTextureUnit", unit, (texture.enlarged or texture).name, key=("texture", unit))
                self._set("BindSampler", unit, sampler, key=("sampler", unit))
        bound = tuple(texture is not None for texture in self.units)
        program = self._cached(_program, self.vertex_code, bound, *self.state["setTexCombine"])
        self._set("UseProgram", program)
        if gl.function("GetUniformLocation", ctypes.c_int)(program, b"constants") >= 0:
            self._set("Uniform4fv", 0, 16, bytes(self.constants), key=("constants", program))
        (stride,) = self.state["setVUStride"]
        self._set("BindVertexArray", self._cached(_vertex_array, self.buffer, stride, *self.slots))
        self.vertices += bytes(-len(self.vertices) % stride)
        self._emit("DrawArrays", MODES[topology], len(self.vertices) // stride, length // stride)
        self.vertices += data

    def _bind_fixed_state(self) -> None:
        state = self.state
        self._set("BindFramebuffer", gl.FRAMEBUFFER, self.target.framebuffer)
        viewport = tuple(value * self.scale for value in state["viewport"])
        self._set("Viewport", *viewport)
        self._set("Scissor", *viewport)
        self._switch(gl.SCISSOR_TEST, viewport != (0, 0, self.target.width, self.target.height))
        self._switch(gl.DEPTH_TEST, state["depthFunc"] + state["depthWrite"] != (gl.ALWAYS, 0))
        self._set("DepthFunc", *state["depthFunc"])
        self._set("DepthMask", *state["depthWrite"])
        self._switch(gl.BLEND, state["blendFunc"] + state["blendEquation"] != (gl.ONE, gl.ZERO, gl.FUNC_ADD))
        self._set("BlendFunc", *state["blendFunc"])
        self._set("BlendEquation", *state["blendEquation"])
        self._switch(gl.CULL_FACE, *state["setCulling"])
        self._set("FrontFace", state["setWinding"][0] ^ 1)  # the shader flips y


def _program(code: str, bound: tuple[bool, ...], texture_op: int, vertex_op: int) -> int:
    return gl.link(shaders.vertex(code), shaders.fragment(bound, texture_op, vertex_op))


def _sampler(mipmapped: bool, filtering: int, wrap_u: int, wrap_v: int) -> int:
    sampler = gl.create("Samplers")
    values = (filtering, filtering + gl.MIPMAP_NEAREST * mipmapped, wrap_u, wrap_v)
    for name, value in zip((gl.MAG_FILTER, gl.MIN_FILTER, gl.WRAP_S, gl.WRAP_T), values, strict=True):
        gl.function("SamplerParameteri")(sampler, name, value)
    return sampler


def _vertex_array(buffer: int, stride: int, *slots: tuple[int, int]) -> int:
    array = gl.create("VertexArrays")
    gl.function("VertexArrayVertexBuffer")(array, 0, buffer, ctypes.c_ssize_t(0), stride)
    for slot, (offset, kind) in enumerate(slots):
        gl.function("EnableVertexArrayAttrib")(array, slot)
        gl.function("VertexArrayAttribFormat")(array, slot, *ATTRIBUTES[kind], offset)
        gl.function("VertexArrayAttribBinding")(array, slot, 0)
    return array


def _new_texture(kind: int, width: int, height: int, levels: int, depth: bool) -> Texture:
    name, framebuffer = gl.create("Textures", gl.TEXTURE_2D), gl.create("Framebuffers")
    gl.function("TextureStorage2D")(name, levels, gl.RGBA8, width, height)
    gl.function("ClearTexImage")(name, 0, gl.RGBA, gl.UNSIGNED_BYTE, None)
    gl.function("TextureParameteri")(name, gl.MAX_LEVEL, 0)
    gl.function("NamedFramebufferTexture")(framebuffer, gl.COLOR_ATTACHMENT0, name, 0)
    if depth:
        depths = gl.create("Textures", gl.TEXTURE_2D)
        gl.function("TextureStorage2D")(depths, 1, gl.DEPTH_COMPONENT32F, width, height)
        gl.function("NamedFramebufferTexture")(framebuffer, gl.DEPTH_ATTACHMENT, depths, 0)
    return Texture(name, kind, width, height, framebuffer, {0})
