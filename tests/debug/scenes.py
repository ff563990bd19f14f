"""Frames for the inspector's tests."""

import numpy as np

from dreambox import vu
from dreambox.debug.frame import Frame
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
from dreambox.vdp.capture import Recorder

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
    recorder = Recorder(console.machine.vdp.core)
    draw(console.machine.vdp)
    console.step()
    return Frame.of(console, recorder.stop())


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
