from contextlib import closing

import numpy as np
import pytest
from debug.scenes import corner, medley, record, second_frame, tint_cart

from dreambox.debug.calls import describe
from dreambox.debug.history import pixel_histories
from dreambox.debug.replay.replayer import Replayer
from dreambox.vdp import Compare, TextureFormat, Topology, capture
from dreambox.vdp.capture import SCREEN, CaptureError, Recorder
from dreambox.vdp.readback import read_depths, view_texels


@pytest.mark.parametrize("seed", range(4))
def test_a_replay_leaves_the_same_colours_and_depths(console, seed):
    frame, core = medley(console, seed), console.machine.vdp.core
    with closing(Replayer(frame.capture)) as replayer:
        for event in frame.capture.events:
            replayer.play(event)
        for replayed, original in zip(
            replayer.textures, [core.screen, core.memory.textures[0]], strict=False
        ):
            assert np.array_equal(replayer.texels(replayed), view_texels(core, original))
            assert np.array_equal(read_depths(replayer.vdp.core, replayed), read_depths(core, original))


@pytest.mark.parametrize("scale", [2, 4])
def test_a_frame_drawn_at_a_higher_scale_is_inspected_at_the_consoles_own(boot, tmp_path, scale):
    cart = tint_cart(tmp_path)
    frames = [second_frame(boot(cart, scale=each)) for each in (1, scale)]
    native, scaled = (pixel_histories(frame.capture, [(100, 100), (600, 400)]) for frame in frames)
    assert scaled == native and native[100, 100][0].color == (255, 128, 0, 255)


def test_a_texture_that_is_released_but_still_bound_is_captured(console):
    vdp = console.machine.vdp
    vdp.bind_texture(texture := vdp.alloc_texture(1, 1))
    vdp.set_texture_data(texture, bytes([9, 8, 7, 6]))
    vdp.release_texture(texture)
    frame = record(console, lambda vdp: vdp.submit_vu(Topology.TRIANGLES, corner(0, 0)))
    assert pixel_histories(frame.capture, [(1, 1)])[1, 1][-1].color == (9, 8, 7, 6)


def test_recording_changes_nothing_and_leaves_no_hook(boot):
    watched, plain = boot(), boot()
    for console in (watched, plain):
        console.machine.vdp.clear_depth(0.25)
        console.machine.vdp.submit_depth_query(0.5, Compare.GREATER, 0, 0, 3, 3)
    Recorder(watched.machine.vdp).stop()
    core = watched.machine.vdp.core
    assert (core.registers.listener, core.observer) == (0, None)
    assert watched.machine.vdp.get_depth_query_result() == plain.machine.vdp.get_depth_query_result() == 9


def test_depths_are_read_where_they_were_drawn(console):
    vdp = console.machine.vdp
    vdp.clear_depth(1)
    vdp.depth_write(True)
    vdp.submit_vu(Topology.TRIANGLES, corner(123, 45, 300, z=0.25))
    assert np.array_equal(read_depths(vdp.core, vdp.core.screen), np.where(console.screen[..., 0], 0.25, 1))


def test_calls_are_described_with_the_carts_handles(console):
    def draw(vdp):
        vdp.release_texture(old)
        new = vdp.alloc_texture(4, 2, TextureFormat.YUV420)
        vdp.set_texture_data_yuv(new, bytes(8), bytes(2), bytes(2))
        vdp.bind_texture_slot(1, new)
        vdp.bind_texture(None)
        vdp.set_render_target(None)
        vdp.clear_color((1, 2, 3))
        vdp.set_vu_cdata(2, (0.1, 2, 3, 4))
        vdp.submit_depth_query(0, Compare.EQUAL, 1, 2, 30, 40)
        vdp.get_depth_query_result()

    old = console.machine.vdp.alloc_texture(8, 8)
    frame = record(console, draw)
    assert [describe(frame.capture, event) for event in frame.capture.events] == [
        "release_texture(texture 0)",
        "alloc_texture(4x2 YUV420, which gave texture 0)",
        "set_texture_data_yuv(texture 0, 12 bytes)",
        "bind_texture(1, texture 0)",
        "bind_texture(0, none)",
        "set_render_target(the screen)",
        "clear_color(1, 2, 3, 255)",
        "set_vu_cdata(2, (0.1, 2, 3, 4))",
        "submit_depth_query(0, EQUAL, 1, 2, 30, 40)",
        "get_depth_query_result(which gave 1,200)",
    ]
    assert [stored.width for stored in frame.capture.textures[SCREEN + 1 :]] == [8, 4]


def test_a_frame_past_the_limit_is_refused_but_still_drawn(console, monkeypatch):
    monkeypatch.setattr(capture, "MAX_EVENTS", 3)
    with pytest.raises(CaptureError, match="over 3 calls"):
        record(console, lambda vdp: [vdp.clear_color((red, 0, 0)) for red in range(9)])
    assert console.screen[0, 0, 0] == 8
