"""The VDP as a Python cart sees it."""

import ctypes
import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.typing import NDArray

from dreambox import vu
from dreambox.devices.screen import HEIGHT, SCALES, WIDTH
from dreambox.jit import address_of
from dreambox.vdp import readback, saving
from dreambox.vdp.constants import (
    PACKED_SIZE,
    SUPERSAMPLING,
    TEXTURE_UNITS,
    WIDE_SIZE,
    Combiner,
    Compare,
    Equation,
    Factor,
    Filter,
    TextureFormat,
    Topology,
    Winding,
    Wrap,
)
from dreambox.vdp.core import Core, Stats
from dreambox.vdp.front import dispatch
from dreambox.vdp.front.commands import ARGUMENTS, Call, VdpError, explain
from dreambox.vdp.front.python_calls import Port, short_way
from dreambox.vdp.memory.decoders import upload_size
from dreambox.vdp.memory.image import NATIVE
from dreambox.vdp.memory.surface import COLOR
from dreambox.vdp.memory.textures import AllocationError, Texture, check_shape
from dreambox.vu.program import code_of
from dreambox.vu.runner import BOOT_LAYOUT, BOOT_STRIDE
from dreambox.vu.values import Constant, constant_bytes

Data = NDArray[Any] | bytes | bytearray | memoryview
Rect = Sequence[int]

BOOT_PROGRAM = vu.assemble(
    "ld r0 0  ld r1 1  ld r2 2  ld r3 3  shf r1 r1 xyxy 0b1111  st pos r0  st tex r1  st col r2  st ocol r3",
    "<boot program>",
)
TRIANGLES_WORTH_A_PASS = 2000
_pack_command = struct.Struct(f"=qi{ARGUMENTS}i").pack


def _checked(data: Data, what: str) -> NDArray[Any] | bytes:
    if isinstance(data, ndarray):
        if data.dtype.char in "dlqO":  # what NumPy makes of Python's numbers is never what the VDP reads
            raise VdpError(f"{what} cannot be {data.dtype}: convert them, with astype('f4') or astype('u1')")
        return data
    try:
        return data if isinstance(data, bytes) else memoryview(data).tobytes()
    except TypeError:
        raise VdpError(f"{what} must be a NumPy array or bytes, not {type(data).__name__}") from None


def _size(data: NDArray[Any] | bytes) -> int:
    return len(data) if isinstance(data, bytes) else data.nbytes


def _as_bytes(data: NDArray[Any] | bytes) -> bytes:
    return data if isinstance(data, bytes) else data.tobytes()


class _LongWay:
    """For the calls that python_calls.py passes on."""

    def __init__(self, core: Core) -> None:
        self._registers = core.registers
        self.put_off: Callable[[], None] | None = None

    def __call__(self, call: Call, data: NDArray[Any] | bytes, *arguments: int) -> None:
        if self.put_off:
            self.put_off()
        data = _as_bytes(data)
        try:
            command = _pack_command(len(data), call, *arguments, *[0] * (ARGUMENTS - len(arguments)))
        except struct.error as error:
            raise VdpError(f"{call.name.lower()} takes enums and 32-bit integers: {error}") from None
        if fault := dispatch.execute.bare(ctypes.byref(self._registers), command, data):
            raise VdpError(f"{call.name.lower()}: {explain(fault, self._registers.culprit)}")


def _float_bits(value: float) -> int:
    return int.from_bytes(ctypes.c_float(value), "little", signed=True)


def _rect(rect: Rect) -> Rect:
    if len(rect) != 4:
        raise VdpError(f"a rect is (x, y, width, height), not {rect!r}")
    return rect


def _drawn_scale(scale: int, antialias: bool) -> int:
    if scale not in SCALES:
        raise VdpError(f"there is no scale {scale!r}: choose from {', '.join(map(str, SCALES))}")
    return int(scale) * (SUPERSAMPLING if antialias else 1)


class Vdp:
    """Each call takes effect in the order it was made, copies its data, and raises `VdpError` if it is bad.

    One thread at a time may call it. It draws with `threads` threads, by default one for each core.
    `scale` and `antialias` change only the console's `picture`: a cart works in native units at any scale.
    """

    def __init__(self, threads: int | None = None, scale: int = 1, antialias: bool = False) -> None:
        self.core = Core(threads, _drawn_scale(scale, antialias))
        self.scale, self.antialias = int(scale), bool(antialias)
        self.readbacks = 0
        """How often the cart has read pixels or a depth count, which differ a little between scales."""
        self._deferring, self._triangles_started = False, 0
        self._port = Port(execute=dispatch.execute.address, registers=address_of(self.core.registers))
        self._long_way = _LongWay(self.core)
        self._call = short_way(dispatch.call_from_python.address, self._port, self._long_way)
        self._textures = self.core.memory.textures
        # For the sdk.
        self.make_room: Callable[[], bool] | None = None
        """Called when texture memory is full. Returns whether it released anything."""
        self.last_clear_alpha: int | None = None
        self.reset()

    def reset(self) -> None:
        """Put every setting back as it was at boot. Textures and the screen keep their contents."""
        self.set_render_target(None)
        self.viewport(0, 0, WIDTH, HEIGHT)
        self.depth_write(False)
        self.depth_func(Compare.ALWAYS)
        self.blend_equation(Equation.ADD)
        self.blend_func(Factor.ONE, Factor.ZERO)
        self.set_winding(Winding.CCW)
        self.set_culling(False)
        self.set_tex_combine(Combiner.MUL, Combiner.MUL)
        for unit in range(TEXTURE_UNITS):
            self.bind_texture_slot(unit, None)
            self.set_sample_params_slot(unit, Filter.LINEAR)
        for slot in range(vu.instructions.INPUT_SLOTS):
            self.set_vu_layout(slot, *BOOT_LAYOUT.get(slot, (0, vu.VertexFormat.FLOAT1)))
        self._call(Call.SET_VU_CDATA, bytes(16 * vu.instructions.CONSTANT_SLOTS), 0)
        self.set_vu_stride(BOOT_STRIDE)
        self.upload_vu_program(BOOT_PROGRAM)

    def _caught_up(self) -> Core:
        if self.put_off:
            self.put_off()
        return self.core

    def _allocate(
        self, kind: TextureFormat, width: int, height: int, mipmap: bool, is_target: bool
    ) -> Texture:
        check_shape(kind, width, height, mipmap)
        while True:
            try:
                return self.core.allocate(kind, width, height, mipmap, is_target)
            except AllocationError:
                if not (self.make_room and self.make_room()):
                    raise

    def _handle(self, texture: Texture) -> int:
        if not isinstance(texture, Texture):
            raise VdpError(f"expected a texture from alloc_texture, not {type(texture).__name__}")
        if self._textures.get(texture.handle) is not texture:
            raise VdpError(f"{texture} is not allocated on this console")
        return texture.handle

    def _bindable(self, texture: Texture | None) -> int:
        if isinstance(texture, Texture) and self._textures.get(texture.handle) is texture:
            return texture.handle
        return (
            -1
            if texture is None or (isinstance(texture, Texture) and texture.released)
            else self._handle(texture)
        )

    # The target

    def clear_color(self, color: Sequence[int]) -> None:
        """RGB or RGBA, from 0 to 255. Both clears fill the whole target, whatever the viewport."""
        try:
            red, green, blue, alpha = bytes([*color, 255] if len(color) == 3 else [*color])
        except TypeError, ValueError:
            raise VdpError(f"a colour is 3 or 4 whole numbers from 0 to 255, not {color!r}") from None
        self._call(Call.CLEAR_COLOR, b"", int.from_bytes((red, green, blue, alpha), "little", signed=True))
        self.last_clear_alpha = alpha

    def clear_depth(self, depth: float = 1.0) -> None:
        self._call(Call.CLEAR_DEPTH, b"", _float_bits(depth))

    def viewport(self, x: int, y: int, width: int, height: int) -> None:
        """Also the scissor. A change of target does not reset it."""
        self._call(Call.VIEWPORT, b"", x, y, width, height)

    def set_render_target(self, texture: Texture | None) -> None:
        """None is the screen."""
        self._call(Call.SET_RENDER_TARGET, b"", -1 if texture is None else self._handle(texture))

    def copy_fb_to_texture(self, source: Rect, destination: Rect, texture: Texture) -> None:
        """From the current target to an RGBA8888 texture, scaled with a linear filter."""
        self._call(Call.COPY_FB_TO_TEXTURE, b"", self._handle(texture), *_rect(source), *_rect(destination))

    def submit_depth_query(
        self, reference: float, compare: Compare, x: int, y: int, width: int, height: int
    ) -> None:
        """Count the pixels of the rect where `reference compare stored` holds."""
        self._call(Call.SUBMIT_DEPTH_QUERY, b"", _float_bits(reference), compare, x, y, width, height)

    def get_depth_query_result(self) -> int:
        """The last query's count, once; 0 when none is pending."""
        self.readbacks += 1
        return self._caught_up().depth_query_result()

    # Pixel state

    def depth_write(self, on: bool) -> None:
        self._call(Call.DEPTH_WRITE, b"", 1 if on else 0)

    def depth_func(self, compare: Compare) -> None:
        """The incoming depth is the left operand."""
        self._call(Call.DEPTH_FUNC, b"", compare)

    def blend_equation(self, equation: Equation) -> None:
        self._call(Call.BLEND_EQUATION, b"", equation)

    def blend_func(self, source: Factor, destination: Factor) -> None:
        self._call(Call.BLEND_FUNC, b"", source, destination)

    def set_winding(self, winding: Winding) -> None:
        """The front face, as seen on the screen."""
        self._call(Call.SET_WINDING, b"", winding)

    def set_culling(self, on: bool) -> None:
        self._call(Call.SET_CULLING, b"", 1 if on else 0)

    def set_tex_combine(self, texture_op: Combiner, vertex_op: Combiner, texture_first: bool = False) -> None:
        """texel = texture_op(unit 0, unit 1); then vertex_op(vertex colour, texel).

        `texture_first` makes that vertex_op(texel, vertex colour), as it is for WebAssembly carts.
        """
        self._call(Call.SET_TEX_COMBINE, b"", texture_op, vertex_op, 1 if texture_first else 0)

    def bind_texture(self, texture: Texture | None) -> None:
        self._call(Call.BIND_TEXTURE, b"", 0, self._bindable(texture))

    def bind_texture_slot(self, unit: int, texture: Texture | None) -> None:
        """None, or a released texture, samples as opaque white."""
        self._call(Call.BIND_TEXTURE, b"", unit, self._bindable(texture))

    def set_sample_params(
        self, filter: Filter, wrap_u: Wrap = Wrap.REPEAT, wrap_v: Wrap = Wrap.REPEAT
    ) -> None:
        self._call(Call.SET_SAMPLE_PARAMS, b"", 0, filter, wrap_u, wrap_v)

    def set_sample_params_slot(
        self, unit: int, filter: Filter, wrap_u: Wrap = Wrap.REPEAT, wrap_v: Wrap = Wrap.REPEAT
    ) -> None:
        self._call(Call.SET_SAMPLE_PARAMS, b"", unit, filter, wrap_u, wrap_v)

    # Textures

    def alloc_texture(
        self, width: int, height: int, format: TextureFormat = TextureFormat.RGBA8888, *, mipmap: bool = False
    ) -> Texture:
        """Raises `AllocationError` when it does not fit, or a side is no power of two."""
        if format not in set(TextureFormat):
            raise VdpError(f"alloc_texture: {format!r} is not a TextureFormat")
        return self._allocate(TextureFormat(format), width, height, mipmap, is_target=False)

    def alloc_render_texture(self, width: int, height: int) -> Texture:
        """RGBA8888, with a depth buffer of its own."""
        return self._allocate(TextureFormat.RGBA8888, width, height, mipmap=False, is_target=True)

    def release_texture(self, texture: Texture) -> None:
        self._handle(texture)
        self._caught_up().release(texture)

    def get_usage(self) -> int:
        """Bytes of texture memory."""
        return self.core.memory.usage

    def set_texture_data(self, texture: Texture, data: Data, level: int = 0) -> None:
        """Rows top first, with no padding: for RGBA8888, a (height, width, 4) uint8 array."""
        self.set_texture_data_region(texture, None, data, level)

    def set_texture_data_region(
        self, texture: Texture, rect: Rect | None, data: Data, level: int = 0
    ) -> None:
        """A rect of None is the whole level."""
        handle, texels = self._handle(texture), _checked(data, "texels")
        if level in range(texture.levels) and texture.format != TextureFormat.YUV420:
            whole = texture.image.levels[level or NATIVE]
            width, height = (whole.width, whole.height) if rect is None else _rect(rect)[2:]
            size = upload_size(texture.format, width, height)
            if min(width, height) >= 0 and _size(texels) != size:
                raise VdpError(
                    f"{width}x{height} {texture.format.name} texels take {size} bytes, not {_size(texels)}"
                )
        self._call(Call.SET_TEXTURE_DATA, texels, handle, level, *(() if rect is None else (1, *_rect(rect))))

    def set_texture_data_yuv(self, texture: Texture, y: Data, u: Data, v: Data) -> None:
        """`u` and `v` are half the size both ways."""
        handle, planes = self._handle(texture), [_checked(plane, "a plane") for plane in (y, u, v)]
        sizes, area = [_size(plane) for plane in planes], texture.width * texture.height
        if texture.format == TextureFormat.YUV420 and sizes != [area, area // 4, area // 4]:
            raise VdpError(f"the planes of {texture} take {[area, area // 4, area // 4]} bytes, not {sizes}")
        self._call(Call.SET_TEXTURE_DATA_YUV, b"".join(map(_as_bytes, planes)), handle)

    # The vertex unit

    def upload_vu_program(self, program: vu.Program | bytes) -> None:
        self._call(Call.UPLOAD_VU_PROGRAM, code_of(program))

    def set_vu_cdata(self, slot: int, value: Constant) -> None:
        """Four numbers; or a 4x4 matrix M for four slots, such that `mulm` gives M @ v."""
        self._call(Call.SET_VU_CDATA, constant_bytes(value), slot)

    def set_vu_layout(self, slot: int, offset: int, format: vu.VertexFormat) -> None:
        self._call(Call.SET_VU_LAYOUT, b"", slot, offset, format)

    def set_vu_stride(self, stride: int) -> None:
        self._call(Call.SET_VU_STRIDE, b"", stride)

    def submit_vu(self, topology: Topology, vertices: Data) -> None:
        """Draw as many vertices as the stride goes into the data."""
        self._call(Call.SUBMIT_VU, _checked(vertices, "vertices"), topology)

    def draw_geometry_packed(self, topology: Topology, vertices: Data) -> None:
        """`PACKED_VERTEX` records, through the current program, layout and stride."""
        self._draw(Call.SUBMIT_VU, topology, _checked(vertices, "vertices"), PACKED_SIZE)

    def draw_geometry(self, topology: Topology, vertices: Data) -> None:
        """`WIDE_VERTEX` records, which are packed first."""
        self._draw(Call.DRAW_GEOMETRY, topology, _checked(vertices, "vertices"), WIDE_SIZE)

    def _draw(self, call: Call, topology: Topology, data: NDArray[Any] | bytes, vertex_size: int) -> None:
        if _size(data) % vertex_size:
            raise VdpError(f"these vertices take {vertex_size} bytes each, but there are {_size(data)} bytes")
        self._call(call, data, topology)

    @property
    def screen(self) -> NDArray[np.uint8]:
        """A (480, 640, 3) copy at any scale, once all that was submitted has been drawn."""
        self.readbacks += 1
        return readback.read_rgb(self._caught_up(), _drawn_scale(self.scale, self.antialias))

    # For the console, rather than for carts

    @property
    def picture(self) -> NDArray[np.uint8]:
        """The screen as the player sees it: a (480 * scale, 640 * scale, 3) copy."""
        return readback.read_rgb(self._caught_up(), SUPERSAMPLING if self.antialias else 1)

    @property
    def picture_changes(self) -> int:
        """While this number stays the same, so does `picture`."""
        return int(self.core.screen.image.changes[COLOR])

    def set_scale(self, scale: int, antialias: bool = False) -> None:
        """Between frames. The screen and the textures keep their contents, resampled."""
        drawn = _drawn_scale(scale, antialias)
        if drawn != self.core.screen.image.surface.scale:
            saving.rescale(self._caught_up(), drawn)
        self.scale, self.antialias = int(scale), bool(antialias)
        self.core.screen.image.changes[COLOR] += 1

    def defer_drawing(self, on: bool) -> None:
        """While on, what is cleared before anything reads it is never drawn. No result changes."""
        if on != self._deferring:
            self._deferring = on
            dispatch.defer(self.core.registers, on)

    def save_state(self, sharp: bool = True) -> dict[str, Any]:
        """Unless `sharp`, a target that changed since the last state is kept at 1x, which suits rewinding.

        A cart that reads back could tell, so its targets are always kept whole.
        """
        return saving.save(self._caught_up(), sharp or self.readbacks > 0)

    def load_state(self, saved: dict[str, Any]) -> None:
        """From any scale. It undoes a `cancel`, and the halt after a frame that drew too much."""
        self._caught_up().resume()
        saving.load(self.core, saved)

    @property
    def stats(self) -> Stats:
        return self.core.stats

    @property
    def put_off(self) -> Callable[[], None] | None:
        """Sends the draws that the sdk holds, and unsets itself. Any call that could tell calls it first."""
        return self._long_way.put_off

    @put_off.setter
    def put_off(self, send: Callable[[], None] | None) -> None:
        self._long_way.put_off, self._port.is_shut = send, send is not None

    def start_drawing(self) -> None:
        """A hint that what follows will hide little. The threads need not wait for the end of the frame."""
        triangles = self.core.registers.counts.triangles
        if triangles >= self._triangles_started + TRIANGLES_WORTH_A_PASS and not self._deferring:
            self._triangles_started = triangles
            dispatch.defer(self.core.registers, False)  # which closes the pass

    def end_frame(self) -> None:
        """The threads go on drawing this frame while the cart makes the next."""
        self._caught_up().end_frame()
        self._triangles_started = 0

    def finish(self) -> None:
        """Wait until all that was submitted has been drawn."""
        self._caught_up().finish()

    def cancel(self) -> None:
        """From any thread: stop drawing, until a state is loaded."""
        self.core.cancel()

    def close(self) -> None:
        """End the threads. The screen can still be read."""
        self.core.close()
