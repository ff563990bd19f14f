"""`vdp_*`. The method of a native import runs only for a bad call, to say what was wrong with it."""

from functools import cached_property

from dreambox.carts.wasm.declarations import Ignored, imported, native
from dreambox.carts.wasm.imports import Imports
from dreambox.carts.wasm.memory import Pointer
from dreambox.carts.wasm.native import vdp as fast
from dreambox.errors import DreamboxError
from dreambox.jit import address_of, f32
from dreambox.vdp import AllocationError, Texture, TextureFormat
from dreambox.vdp.constants import PACKED_SIZE, WIDE_SIZE
from dreambox.vdp.front import dispatch
from dreambox.vdp.front.commands import Call, Fault, explain


class VdpImports(Imports):
    @cached_property
    def _link(self) -> fast.Link:
        return fast.Link(dispatch.execute.address, address_of(self.machine.vdp.core.registers))

    def state(self) -> int:
        return address_of(self._link)

    def _refuse(self) -> None:
        fault = self._link.fault
        raise (Ignored if fault < Fault.FATAL else DreamboxError)(
            explain(fault, self.machine.vdp.core.registers.culprit)
        )

    def _refuse_texels(self, data: Pointer) -> None:
        data.view(self.machine.vdp.core.registers.culprit if self._link.fault == Fault.SHORT_DATA else 0)
        self._refuse()

    def _texture(self, handle: int) -> Texture:
        if texture := self.machine.vdp.core.memory.textures.get(handle):
            return texture
        raise Ignored(explain(Fault.HANDLE, handle))

    @imported
    def vdp_allocTexture(self, mipmap: bool, format: TextureFormat, width: int, height: int) -> int:
        try:
            return self.machine.vdp.alloc_texture(width, height, format, mipmap=mipmap).handle
        except AllocationError:
            return -1

    @imported
    def vdp_allocRenderTexture(self, width: int, height: int) -> int:
        try:
            return self.machine.vdp.alloc_render_texture(width, height).handle
        except AllocationError:
            return -1

    @imported
    def vdp_releaseTexture(self, handle: int) -> None:
        self.machine.vdp.release_texture(self._texture(handle))

    @imported
    def vdp_getUsage(self) -> int:
        return self.machine.vdp.get_usage()

    @imported
    def vdp_getDepthQueryResult(self) -> int:
        return self.machine.vdp.get_depth_query_result()

    @imported
    def vdp_clearStencil(self, value: int) -> None:
        """There is no stencil, but the SDKs declare this."""

    @imported
    def vdp_setTextureDataYUV(
        self, handle: int, y: Pointer, y_length: int, u: Pointer, u_length: int, v: Pointer, v_length: int
    ) -> None:
        texture = self._texture(handle)
        if texture.format != TextureFormat.YUV420:
            raise Ignored(explain(Fault.NOT_YUV, handle))
        area = texture.width * texture.height
        self.machine.vdp.set_texture_data_yuv(texture, y.view(area), u.view(area // 4), v.view(area // 4))

    @native(fast.with_texels, Call.SET_TEXTURE_DATA)
    def vdp_setTextureData(self, handle: int, level: int, data: Pointer, length: int) -> None:
        self._refuse_texels(data)

    @native(fast.with_texels, Call.SET_TEXTURE_DATA)
    def vdp_setTextureDataRegion(
        self, handle: int, level: int, rect: Pointer, data: Pointer, length: int
    ) -> None:
        rect.view(fast.RECT_SIZE)
        self._refuse_texels(data)

    @native(fast.with_rects, Call.COPY_FB_TO_TEXTURE)
    def vdp_copyFbToTexture(self, source: Pointer, destination: Pointer, handle: int) -> None:
        source.view(fast.RECT_SIZE)
        destination.view(fast.RECT_SIZE)
        self._refuse()

    @native(fast.with_color, Call.CLEAR_COLOR)
    def vdp_clearColor(self, color: Pointer) -> None:
        color.view(fast.COLOR_SIZE)
        self._refuse()

    @native(fast.with_vector, Call.SET_VU_CDATA)
    def vdp_setVUCData(self, slot: int, vector: Pointer) -> None:
        vector.view(fast.VECTOR_SIZE)
        self._refuse()

    @native(fast.with_data, Call.UPLOAD_VU_PROGRAM)
    def vdp_uploadVUProgram(self, words: Pointer, length: int) -> None:
        words.view(length)
        self._refuse()

    @native(fast.with_data, Call.SUBMIT_VU)
    def vdp_submitVU(self, topology: int, data: Pointer, length: int) -> None:
        data.view(length)
        self._refuse()

    @native(fast.with_vertices, Call.SUBMIT_VU)
    def vdp_drawGeometryPacked(self, topology: int, first: int, count: int, vertices: Pointer) -> None:
        vertices.view(count * PACKED_SIZE, first * PACKED_SIZE)
        self._refuse()

    @native(fast.with_vertices, Call.DRAW_GEOMETRY)
    def vdp_drawGeometry(self, topology: int, first: int, count: int, vertices: Pointer) -> None:
        vertices.view(count * WIDE_SIZE, first * WIDE_SIZE)
        self._refuse()

    @native(fast.texture_first, Call.SET_TEX_COMBINE)
    def vdp_setTexCombine(self, texture_op: int, vertex_op: int) -> None:
        self._refuse()

    @native(fast.for_first_unit, Call.BIND_TEXTURE)
    def vdp_bindTexture(self, handle: int) -> None:
        self._refuse()

    @native(fast.plain, Call.BIND_TEXTURE)
    def vdp_bindTextureSlot(self, unit: int, handle: int) -> None:
        self._refuse()

    @native(fast.for_first_unit, Call.SET_SAMPLE_PARAMS)
    def vdp_setSampleParams(self, filter: int, wrap_u: int, wrap_v: int) -> None:
        self._refuse()

    @native(fast.plain, Call.SET_SAMPLE_PARAMS)
    def vdp_setSampleParamsSlot(self, unit: int, filter: int, wrap_u: int, wrap_v: int) -> None:
        self._refuse()

    @native(fast.plain, Call.CLEAR_DEPTH)
    def vdp_clearDepth(self, depth: f32) -> None:
        self._refuse()

    @native(fast.plain, Call.DEPTH_WRITE)
    def vdp_depthWrite(self, on: int) -> None:
        self._refuse()

    @native(fast.plain, Call.DEPTH_FUNC)
    def vdp_depthFunc(self, compare: int) -> None:
        self._refuse()

    @native(fast.plain, Call.BLEND_EQUATION)
    def vdp_blendEquation(self, equation: int) -> None:
        self._refuse()

    @native(fast.plain, Call.BLEND_FUNC)
    def vdp_blendFunc(self, source: int, destination: int) -> None:
        self._refuse()

    @native(fast.plain, Call.SET_WINDING)
    def vdp_setWinding(self, winding: int) -> None:
        self._refuse()

    @native(fast.plain, Call.SET_CULLING)
    def vdp_setCulling(self, on: int) -> None:
        self._refuse()

    @native(fast.plain, Call.VIEWPORT)
    def vdp_viewport(self, x: int, y: int, width: int, height: int) -> None:
        self._refuse()

    @native(fast.plain, Call.SET_RENDER_TARGET)
    def vdp_setRenderTarget(self, handle: int) -> None:
        self._refuse()

    @native(fast.plain, Call.SET_VU_LAYOUT)
    def vdp_setVULayout(self, slot: int, offset: int, format: int) -> None:
        self._refuse()

    @native(fast.plain, Call.SET_VU_STRIDE)
    def vdp_setVUStride(self, stride: int) -> None:
        self._refuse()

    @native(fast.plain, Call.SUBMIT_DEPTH_QUERY)
    def vdp_submitDepthQuery(
        self, reference: f32, compare: int, x: int, y: int, width: int, height: int
    ) -> None:
        self._refuse()
