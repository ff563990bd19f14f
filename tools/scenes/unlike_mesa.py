"""Scenes that are only for the digests: OpenGL leaves them undefined, or draws them worse."""

import itertools

import numpy as np

from dreambox.vdp import Compare, Factor, Filter, Topology, VertexFormat, Wrap
from dreambox.vu.instructions import Opcode
from tools.scenes.calls import SCREEN, Scene
from tools.scenes.portable import Array
from tools.scenes.shapes import CORNERS, quad

NANS = (0x7FC00000, 0xFFC00000, 0x7F800001, 0xFFA00001, 0xFFFFFFFF)  # quiet and signalling, of each sign
ODD_BITS = (*NANS, 0x7F800000, 0xFF800000, 5, 0x80000000, 0x7F7FFFFF, 0x3F000000)
PROGRAM = "ld r0 0; ld r1 1; ld r2 2; ld r3 3; {}; st pos r0; st col r1; st ocol r2; st tex r3"


def _triangle() -> Array:
    """Wide vertices, as their bits."""
    vertices = np.tile(np.array([0, 0, 0.5, 1, *[0.5] * 4, *[0] * 8], "<f4"), (3, 1))
    vertices[:, :2] = vertices[:, 12:14] = (-1, -1), (1, -1), (0, 1)
    return vertices.view("<u4")


def odd_numbers() -> Scene:
    """NaNs, infinities and other odd floats, wherever a vertex can hold them."""
    scene = Scene()
    frame, cells = scene.frame(), itertools.product(range(0, 480, 8), range(0, 640, 8))
    frame.call("bindTexture", scene.texture((np.arange(64) * 2 + 128).astype("u1").reshape(4, 4, 4)))
    frame.call("setSampleParams", Filter.LINEAR, Wrap.REPEAT, Wrap.MIRROR)
    frame.depth(Compare.LESS, True)

    def draw(vertices: Array, through_vu: bool) -> None:
        y, x = next(cells)
        frame.call("viewport", x, y, 8, 8)
        if through_vu:
            frame.submit(vertices)
        else:
            frame.call("drawGeometry", Topology.TRIANGLES, 0, 3, vertices.tobytes())

    for through_vu in (False, True):
        if through_vu:
            frame.layout(64, *((16 * slot, VertexFormat.FLOAT4) for slot in range(4)))
            frame.program(PROGRAM.format(""))
        for bits, field, count in itertools.product(ODD_BITS, range(16), (1, 3)):
            vertices = _triangle()
            vertices[:count, field] = bits
            draw(vertices, through_vu)
    for opcode in Opcode:
        if Opcode.ADD <= opcode <= Opcode.ATAN2:
            frame.program(PROGRAM.format(f"{opcode.name} r1 r2; ldc r2 0"))
            for first, second in itertools.product(ODD_BITS, repeat=2):
                vertices = _triangle()
                vertices[:, [4, 9]], vertices[:, [5, 8]] = first, second
                draw(vertices, through_vu=True)
    return scene


def blur() -> Scene:
    """Taps between the texels of a render texture, with each wrap. Above 1x they get a wider filter."""
    scene = Scene()
    frame, source = scene.frame(), scene.render_texture(128, 128)
    frame.target(source, 128, 128)
    frame.submit(quad(30, 20, 700, 9, col=(255, 200, 90, 255)))
    frame.submit(quad(100, 100, 400, 300)[:3])
    frame.target(SCREEN, 640, 480)
    frame.call("bindTexture", source)
    frame.call("blendFunc", Factor.ONE, Factor.ONE)
    for column, wrap in enumerate(Wrap):
        frame.call("setSampleParams", Filter.LINEAR, wrap, wrap)
        for tap in itertools.product((-1.5, 0, 1.38), repeat=2):
            frame.submit(quad(140 * column, 0, 128, 128, uv=CORNERS + np.array(tap) / 128, col=28))
    return scene


UNLIKE_MESA = {maker.__name__: maker for maker in (odd_numbers, blur)}
