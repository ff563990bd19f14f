import numpy as np
import pytest
from debug.scenes import corner, medley, record

from dreambox.debug import history
from dreambox.debug.history import as_text, pixel_histories
from dreambox.vdp import Combiner, Compare, Factor, Filter, Topology
from dreambox.vdp.readback import read_depths
from tools import scenes
from tools.scenes.carts import write_wasm
from tools.scenes.cases import CASES


@pytest.mark.parametrize("seed", range(3))
def test_a_history_ends_in_what_the_screen_holds(console, seed):
    frame, core = medley(console, seed), console.machine.vdp.core
    pixels = [tuple(pixel) for pixel in np.random.default_rng(seed).integers(0, (640, 480), (10, 2)).tolist()]
    histories = pixel_histories(frame.capture, pixels)
    screen, depths = console.screen, read_depths(core, core.screen)
    assert sum(len(entry.stages) > 1 for entries in histories.values() for entry in entries) >= 10
    for (x, y), entries in histories.items():
        assert (entries[-1].color[:3], entries[-1].depth) == (tuple(screen[y, x]), depths[y, x])


@pytest.mark.parametrize("case", [case.__name__ for case in CASES])
def test_so_it_does_on_the_scenes_of_webassembly_carts(boot, tmp_path, case):
    write_wasm(scenes.make(case), tmp_path)
    console = boot(tmp_path)
    frame, screen = record(console, lambda vdp: None), console.screen
    edges = np.argwhere((screen[:, 1:] != screen[:, :-1]).any(axis=2))
    pixels = [(x + y % 2, y) for y, x in np.random.default_rng(1).choice(edges, 6).tolist()]
    for (x, y), entries in pixel_histories(frame.capture, pixels).items():
        assert entries[-1].color[:3] == tuple(screen[y, x])


def test_each_stage_is_given(console):
    def draw(vdp):
        vdp.clear_color((0, 0, 100))
        vdp.clear_depth(1)
        for unit, texel in enumerate([(100, 40, 0, 255), (50, 20, 10, 0)]):
            texels = np.zeros((4, 4, 4), np.uint8)
            texels[1, 3] = texel
            texture = vdp.alloc_texture(4, 4)
            vdp.set_texture_data(texture, texels)
            vdp.bind_texture_slot(unit, texture)
            vdp.set_sample_params_slot(unit, Filter.NEAREST)
        vdp.set_tex_combine(Combiner.ADD, Combiner.SUB)
        vdp.blend_func(Factor.ONE, Factor.ONE)
        vdp.depth_func(Compare.LESS)
        vdp.depth_write(True)
        vdp.set_culling(True)
        front = corner(0, 0, col=(200, 200, 200, 255), ocol=(1, 2, 3, 4), uv=(0.8, 0.3))
        vdp.submit_vu(
            Topology.TRIANGLES, np.hstack([front, corner(300, 0), front[::-1], corner(0, 0, z=0.75)])
        )

    (entries,) = pixel_histories(record(console, draw).capture, [(5, 6)]).values()
    lines = [" ".join(line.split()) for line in as_text((5, 6), entries)]
    assert lines[0] == "pixel 5,6 is (51, 142, 255)"
    assert lines[7:] == [
        "call 16: draw 1, triangle 0 (vertices 0, 1, 2)",
        "depth test 0.5 LESS 1: passes, and is written",
        "vertex colour (200, 200, 200, 255)",
        "texel 0 (100, 40, 0, 255) texture 0, level 0 at 3,1, NEAREST",
        "texel 1 (50, 20, 10, 0) texture 1, level 0 at 3,1, NEAREST",
        "combiner 1 (150, 60, 10, 255) ADD(texel 0, texel 1)",
        "combiner 2 (50, 140, 190, 0) SUB(vertex colour, combiner 1)",
        "offset colour (1, 2, 3, 4)",
        "source (51, 142, 193, 4) combiner 2 + offset colour",
        "blended with (0, 0, 100, 255) ADD; ONE, ONE",
        "leaves (51, 142, 255, 255) depth 0.5",
        "call 16: draw 1, triangle 2 (vertices 6, 7, 8)",
        "culling faces away, and is culled",
        "leaves (51, 142, 255, 255) depth 0.5",
        "call 16: draw 1, triangle 3 (vertices 9, 10, 11)",
        "depth test 0.75 LESS 0.5: fails",
        "leaves (51, 142, 255, 255) depth 0.5",
    ]


def test_the_mip_level_is_named(console):
    def draw(vdp):
        texture = vdp.alloc_texture(64, 64, mipmap=True)
        for level in range(4):
            vdp.set_texture_data(texture, np.full((64 >> level, 64 >> level, 4), level, np.uint8), level)
        vdp.bind_texture(texture)
        vdp.submit_vu(Topology.TRIANGLES, corner(0, 0, 16, uv=[(0, 0), (0, 1), (1, 0)]))

    entries = pixel_histories(record(console, draw).capture, [(5, 2)])[5, 2]
    assert ("texel 0", (2, 2, 2, 2), "texture 0, level 2 at 5,2, LINEAR", (1, 2, 5, 2)) in entries[-1].stages


def test_a_pile_past_the_limit_is_summed_up(console, monkeypatch):
    def draw(vdp):
        vdp.blend_func(Factor.ONE, Factor.ONE)
        vdp.submit_vu(Topology.TRIANGLES, np.tile(corner(0, 0, col=(1, 0, 0, 0)), 20))

    monkeypatch.setattr(history, "MAX_ENTRIES", 5)
    _, pile = pixel_histories(record(console, draw).capture, [(1, 1)])[1, 1]
    assert "not taken apart" in pile.title and pile.color == (20, 0, 0, 0)
