"""Frames for the inspector's tests."""

import numpy as np

from dreambox import vu
from dreambox.debug.recording import FrameRecorder
from dreambox.testing.programs import Bench
from dreambox.vdp import (
    PACKED_VERTEX,
    WIDE_VERTEX,
    Combiner,
    Compare,
    Equation,
    Factor,
    Filter,
    TextureFormat,
    Topology,
    Wrap,
)

WHITE = (255, 255, 255, 255)


def vertices(*corners, z=0.5, col=WHITE, ocol=(0, 0, 0, 0), uv=(0, 0)):
    """From places in pixels."""
    made = np.zeros(len(corners), PACKED_VERTEX)
    made["pos"] = [(x / 320 - 1, 1 - y / 240, z, 1) for x, y in corners]
    made["col"], made["ocol"], made["uv"] = col, ocol, uv
    return made


def corner(left, top, side=100, **attributes):
    """An anticlockwise triangle with its right angle at the top left."""
    return vertices((left, top), (left, top + side), (left + side, top), **attributes)


def record(console, draw):
    recorder = FrameRecorder(console)
    draw(console.machine.vdp)
    console.step()
    return recorder.stop()


def _random_vertices(rng, count, dtype=PACKED_VERTEX):
    made = np.zeros(count, dtype)
    made["pos"] = rng.uniform((-1.5, -1.5, -0.1, -0.2), (1.5, 1.5, 1.5, 2), (count, 4))
    made["uv"] = rng.uniform(-2, 3, made["uv"].shape)
    scale = 256 if dtype == PACKED_VERTEX else 1
    made["col"], made["ocol"] = rng.random((count, 4)) * scale, rng.random((count, 4)) * scale / 8
    return made


class Medley:
    """Random draws that lean on all that earlier frames left behind: they never clear the screen."""

    PROGRAM = vu.assemble(
        "ld r0 0  st pos r0  ld r1 1  shf r1 r1 xyyx 15  st tex r1"
        "  ld r2 2  ldc r3 9  mul r2 r3  st col r2  ld r2 3  st ocol r2"
    )

    def __init__(self, vdp, seed):
        self.rng = np.random.default_rng(seed)
        self.mirror = vdp.alloc_render_texture(64, 32)
        self.textures = [self.mirror, None, *(self._texture(vdp) for _ in range(3))]
        vdp.upload_vu_program(self.PROGRAM)
        vdp.set_vu_cdata(9, (1.6, 1, 0.8, 1))
        vdp.clear_depth(0.9)

    def _pick(self, choices):
        return list(choices)[self.rng.integers(len(choices))]

    def _texture(self, vdp):
        kind = self._pick([TextureFormat.RGB565, TextureFormat.RGBA8888, TextureFormat.DXT1])
        texture = vdp.alloc_texture(256, 128, kind, mipmap=True)
        for level in range(self.rng.integers(1, 5)):
            size = (256 * 128 >> 2 * level) * {0: 16, 2: 32, 3: 4}[kind] // 8
            vdp.set_texture_data(texture, self.rng.bytes(size), level)
        return texture

    def draw(self, vdp):
        rng, pick = self.rng, self._pick
        for step in range(8):
            vdp.submit_vu(pick(Topology), _random_vertices(rng, 30))
            vdp.set_render_target(self.mirror if step in (2, 3) else None)
            vdp.viewport(
                *(0, 0, 64, 32) if step in (2, 3) else rng.integers((-40, -40, 500, 400), (60, 60, 700, 500))
            )
            vdp.depth_func(pick([Compare.LESS, Compare.GEQUAL, Compare.ALWAYS, Compare.NOTEQUAL]))
            vdp.depth_write(pick([True, False]))
            vdp.set_culling(pick([True, False]))
            vdp.blend_equation(pick([Equation.ADD, *Equation]))
            vdp.blend_func(pick(Factor), pick(Factor))
            vdp.set_tex_combine(pick(Combiner), pick(Combiner), pick([True, False]))
            for unit in range(2):
                vdp.bind_texture_slot(unit, pick(self.textures))
                vdp.set_sample_params_slot(unit, pick(Filter), pick(Wrap), pick(Wrap))
            if step == 4:  # the handle comes back at once, while the old texture stays bound
                vdp.bind_texture(self.textures[-1])
                vdp.release_texture(self.textures.pop())
                self.textures.append(self._texture(vdp))
                vdp.draw_geometry(Topology.TRIANGLES, _random_vertices(rng, 6, WIDE_VERTEX))
            elif step == 5:
                vdp.copy_fb_to_texture((0, 0, 640, 480), (-8, 4, 40, 40), self.mirror)
                vdp.set_texture_data_region(self.mirror, (40, 8, 4, 4), rng.bytes(64))
                vdp.submit_depth_query(0.5, Compare.LESS, 0, 0, 64, 64)
                vdp.get_depth_query_result()


def medley(console, seed):
    scene = Medley(console.machine.vdp, seed)
    scene.draw(console.machine.vdp)
    console.step()
    return record(console, scene.draw)


def two_triangles(vdp):
    vdp.clear_color((0, 0, 80))
    vdp.clear_depth(1)
    vdp.depth_func(Compare.LESS)
    vdp.depth_write(True)
    vdp.set_culling(True)
    vdp.submit_vu(Topology.TRIANGLES, corner(100, 100, 200, z=0.25, col=(200, 0, 0, 255)))
    texture = vdp.alloc_texture(8, 4, mipmap=True)
    vdp.set_texture_data(texture, np.full((4, 8, 4), 255, np.uint8))
    vdp.bind_texture(texture)
    vdp.submit_vu(
        Topology.TRIANGLES, np.hstack([corner(150, 150, 200, col=(0, 200, 0, 255)), corner(0, 0)[::-1]])
    )


# It draws a tinted triangle into a render texture, and that onto the top left half of the screen.
TINT_CART = """\
import numpy as np
from dreambox import vu
from dreambox.vdp import Filter, Topology, VertexFormat

def draw_corner(vdp):
    vdp.submit_vu(Topology.TRIANGLES, np.array([-1, 1, 0, 0, -1, -1, 0, 1, 1, 1, 1, 0], "f4"))

def main(machine):
    vdp, mirror = machine.vdp, machine.vdp.alloc_render_texture(16, 16)
    vdp.upload_vu_program(vu.assemble(machine.files.read_text("/cd/vu/tint.vu")))
    vdp.set_vu_stride(16)
    vdp.set_vu_layout(0, 0, VertexFormat.FLOAT2)
    vdp.set_vu_layout(1, 8, VertexFormat.FLOAT2)
    vdp.set_sample_params(Filter.NEAREST)
    while True:
        vdp.set_render_target(mirror)
        vdp.viewport(0, 0, 16, 16)
        vdp.bind_texture(None)
        vdp.set_vu_cdata(3, (0.5, 0.25, 0, 0.5))
        draw_corner(vdp)
        vdp.set_render_target(None)
        vdp.viewport(0, 0, 640, 480)
        vdp.clear_color((0, 0, 80))
        vdp.bind_texture(mirror)
        vdp.set_vu_cdata(3, (0.5, 0.5, 0.5, 0.5))
        draw_corner(vdp)
        yield
"""
TINT_PROGRAM = """\
// Twice constant 3.
ld r0 0   st pos r0
ld r1 1   st tex r1
ldc r2 3
add r2 r2  // doubled
st col r2
ldc r3 15   st ocol r3
"""


def tint_cart(folder):
    (folder / "vu").mkdir(parents=True)
    (folder / "main.py").write_text(TINT_CART)
    (folder / "vu/tint.vu").write_text(TINT_PROGRAM)
    return folder


def second_frame(console):
    console.step()
    return record(console, lambda vdp: None)


def run_test(source, folder):
    """The one test in the source, with the `vu` fixture."""
    exec(source, names := {})
    (test,) = (value for name, value in names.items() if name.startswith("test_"))
    test(Bench(folder))
