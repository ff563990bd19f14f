"""Texture memory, formats and render textures."""

import struct
import weakref

import numpy as np
import pytest
from vdp.drawing import CORNERS, plain, rectangle, texels, texture_of

from dreambox import vu
from dreambox.vdp import (
    AllocationError,
    Compare,
    Factor,
    Filter,
    TextureFormat,
    Topology,
    Vdp,
    VdpError,
    Wrap,
)


@pytest.mark.parametrize(
    ("kind", "width", "height", "mipmap", "cost"),
    [
        (TextureFormat.RGB565, 8, 4, False, 64),
        (TextureFormat.RGBA4444, 8, 4, False, 64),
        (TextureFormat.RGBA8888, 8, 2, True, 64 + 16),
        (TextureFormat.DXT1, 16, 16, True, 128 + 32 + 8),
        (TextureFormat.DXT3, 64, 2, False, 128),
        (TextureFormat.DXT3, 64, 8, True, 672),
        (TextureFormat.DXT1, 4, 2, False, 0),
        (TextureFormat.YUV420, 6, 10, False, 90),
    ],
)
def test_usage(vdp, kind, width, height, mipmap, cost):
    texture = vdp.alloc_texture(width, height, kind, mipmap=mipmap)
    vdp.alloc_render_texture(4, 4)
    assert vdp.get_usage() == cost + 128
    vdp.release_texture(texture)
    assert vdp.get_usage() == 128


def test_memory_runs_out_just_before_8_mib(vdp):
    vdp.alloc_texture(1024, 1024)
    with pytest.raises(AllocationError, match="out of texture memory"):
        vdp.alloc_texture(1024, 1024)
    assert vdp.alloc_texture(1024, 512).handle == 1


@pytest.mark.parametrize("shape", [(0, 4), (3, 4), (8192, 1), (-4, 4), (3, 4, TextureFormat.YUV420)])
def test_sides_that_are_refused(vdp, shape):
    with pytest.raises(AllocationError, match="sides"):
        vdp.alloc_texture(*shape)


def test_handles_are_the_lowest_free(vdp):
    textures = [vdp.alloc_texture(1, 1) for _ in range(4)]
    for i in (2, 0):
        vdp.release_texture(textures[i])
    assert [vdp.alloc_render_texture(1, 1).handle for _ in range(3)] == [0, 2, 4]


def test_new_memory_is_zero(vdp):
    assert not vdp.screen.any()
    assert not texels(vdp, vdp.alloc_texture(4, 4)).any()
    assert not texels(vdp, vdp.alloc_render_texture(4, 4)).any()


def test_a_released_texture_stays_bound_until_the_frame_ends(vdp):
    red = plain(vdp, 255, 0, 0, 255)
    vdp.bind_texture(red)
    vdp.release_texture(red)
    for _ in range(20):  # enough for released memory to be given back
        vdp.release_texture(vdp.alloc_texture(1024, 1024))
    rectangle(vdp)
    assert (vdp.screen == (255, 0, 0)).all()
    vdp.end_frame()
    rectangle(vdp)
    assert (vdp.screen == 255).all()


def test_a_released_texture_is_freed_only_after_its_draws():
    vdp = Vdp(threads=1)  # so nothing is drawn until it is waited for
    red = plain(vdp, 255, 0, 0, 255)
    vdp.finish()
    vdp.bind_texture(red)
    rectangle(vdp)
    vdp.bind_texture(None)
    vdp.release_texture(red)
    image = red.image  # kept, so that a draw that comes too late shows black and does not crash
    freed = weakref.finalize(red, red.texels.fill, 0)
    del red
    for _ in range(20):
        vdp.release_texture(vdp.alloc_texture(1024, 1024))
    assert image.released and not freed.alive
    assert (vdp.screen == (255, 0, 0)).all()


@pytest.mark.parametrize("unit", [0, 1])
def test_an_upload_does_not_overtake_the_draws_that_use_it(vdp, unit):
    texture = plain(vdp, 1, 1, 1, 1)
    vdp.bind_texture_slot(unit, texture)
    rectangle(vdp)
    vdp.set_texture_data(texture, bytes([2] * 4))
    rectangle(vdp, x=1)
    assert vdp.screen[0, :2, 0].tolist() == [1, 2]


def test_binding_a_released_texture_binds_white(vdp):
    old = plain(vdp, 1, 2, 3, 4)
    vdp.release_texture(old)
    vdp.bind_texture(plain(vdp, 9, 9, 9, 9))
    vdp.bind_texture(old)
    rectangle(vdp)
    assert (vdp.screen == 255).all()


def test_a_released_target_falls_back_to_the_screen(vdp):
    target = vdp.alloc_render_texture(4, 4)
    vdp.set_render_target(target)
    vdp.release_texture(target)
    rectangle(vdp)
    vdp.end_frame()
    assert not vdp.screen.any()
    rectangle(vdp)
    assert vdp.screen.all()


def test_the_target_samples_as_it_was_before_the_draw(vdp):
    image = np.random.default_rng(1).integers(0, 100, (128, 128, 4))
    target = vdp.alloc_render_texture(128, 128)
    vdp.set_texture_data(target, image.astype("u1"))
    vdp.set_render_target(target)
    vdp.viewport(0, 0, 128, 128)
    vdp.bind_texture(target)
    vdp.blend_func(Factor.ONE, Factor.ONE)
    for uv in (1 - CORNERS, CORNERS[:, ::-1]):
        rectangle(vdp, uv=uv)
    image += image[::-1, ::-1]
    assert (texels(vdp, target) == (image + image.swapaxes(0, 1)).clip(0, 255)).all()


@pytest.mark.parametrize("size", [(1, 1), (2, 8), (256, 2)])
def test_small_render_textures(vdp, size):
    target = vdp.alloc_render_texture(*size)
    vdp.set_render_target(target)
    vdp.clear_color((1, 2, 3, 4))
    vdp.set_texture_data_region(target, (0, 0, 1, 1), bytes([9, 9, 9, 9]))
    vdp.blend_func(Factor.ONE, Factor.ONE)
    rectangle(vdp, col=10)
    expected = np.full((*size[::-1], 4), (11, 12, 13, 14))
    expected[0, 0] = 19
    assert (texels(vdp, target) == expected).all()


def decoded(vdp, kind, width, height, data):
    texture = vdp.alloc_texture(width, height, kind)
    vdp.set_texture_data(texture, data)
    return texels(vdp, texture)


def test_every_16_bit_texel_expands_to_the_full_range(vdp):
    words = np.arange(65536, dtype="<u2").reshape(256, 256)
    rgb = (words[..., None] >> (11, 5, 0) & (31, 63, 31)) * 255.0 / (31, 63, 31)
    assert (
        decoded(vdp, TextureFormat.RGB565, 256, 256, words) == np.dstack([rgb.round(), words * 0 + 255])
    ).all()
    assert (
        decoded(vdp, TextureFormat.RGBA4444, 256, 256, words) == (words[..., None] >> (12, 8, 4, 0) & 15) * 17
    ).all()


@pytest.mark.parametrize(
    ("kind", "first", "second", "reds", "alphas"),
    [
        (TextureFormat.DXT1, 0xF800, 0, [255, 0, 170, 85], [255] * 4),
        (TextureFormat.DXT1, 0, 0xF800, [0, 255, 128, 0], [255, 255, 255, 0]),
        (TextureFormat.DXT1, 0xF800, 0xF800, [255, 255, 255, 0], [255, 255, 255, 0]),
        (TextureFormat.DXT3, 0, 0xF800, [0, 255, 85, 170], [0, 17, 34, 255]),
    ],
)
def test_dxt_blocks(vdp, kind, first, second, reds, alphas):
    block = (b"\x10\xf2" * 4 if kind == TextureFormat.DXT3 else b"") + struct.pack(
        "<HHI", first, second, 0xE4E4E4E4
    )
    image = decoded(vdp, kind, 4, 2, block)
    assert (image[..., 0] == reds).all() and (image[..., 3] == alphas).all()


def test_yuv(vdp):
    rng = np.random.default_rng(1)
    y, (u, v) = rng.integers(0, 256, (70, 38), "u1"), rng.integers(0, 256, (2, 35, 19), "u1")
    texture = vdp.alloc_texture(38, 70, TextureFormat.YUV420)
    vdp.set_texture_data_yuv(texture, y, u, v)
    u, v = (plane.repeat(2, 0).repeat(2, 1) - 128.0 for plane in (u, v))
    expected = np.dstack([y + 45 * v / 32, y - (11 * u + 23 * v) / 32, y + 113 * u / 64]).clip(0, 255)
    assert abs(texels(vdp, texture)[..., :3] - expected).max() <= 0.5


def test_mip_levels_count_only_without_a_gap(vdp):
    texture = vdp.alloc_texture(8, 8, mipmap=True)
    vdp.bind_texture(texture)
    shown = []
    for level in (0, 2, 1, 3):
        vdp.set_texture_data(texture, np.full((8 >> level, 8 >> level, 4), level + 1, "u1"), level)
        rectangle(vdp, uv=CORNERS * 1000)
        shown.append(int(vdp.screen[0, 0, 0]))
    assert shown == [1, 1, 3, 4]


def test_a_copy_is_cut_to_the_target_and_the_texture(vdp):
    texture = texture_of(vdp, np.full((8, 8, 4), 7))
    vdp.clear_color((50, 50, 50, 50))
    vdp.copy_fb_to_texture((-4, 476, 16, 8), (2, -1, 8, 8), texture)
    expected = np.full((8, 8, 4), 7)
    expected[:3, 4:] = 50
    assert (texels(vdp, texture) == expected).all()


def test_a_copy_onto_the_target_itself(vdp):
    image = np.random.default_rng(1).integers(0, 256, (128, 64, 4), "u1")
    target = vdp.alloc_render_texture(64, 128)
    vdp.set_texture_data(target, image)
    vdp.set_render_target(target)
    vdp.copy_fb_to_texture((0, 0, 64, 120), (0, 8, 64, 120), target)
    assert (texels(vdp, target) == np.vstack([image[:8], image[:120]])).all()


def test_data_is_copied_at_the_call(vdp):
    image = np.full((4, 4, 4), 80, "u1")
    texture = vdp.alloc_texture(4, 4)
    vdp.set_texture_data(texture, image)
    image[:] = 0
    assert (texels(vdp, texture) == 80).all()


BAD_CALLS = {
    "not a known compare": lambda vdp, t: vdp.depth_func(5),
    "not a known equation": lambda vdp, t: vdp.blend_equation(Factor.ONE),
    "not a known factor": lambda vdp, t: vdp.blend_func(Factor.ONE, Compare.LESS),
    "not a known winding": lambda vdp, t: vdp.set_winding(0),
    "not a known combiner": lambda vdp, t: vdp.set_tex_combine(0, 6),
    "not a known filter": lambda vdp, t: vdp.set_sample_params(Wrap.CLAMP),
    "not a known wrap": lambda vdp, t: vdp.set_sample_params(Filter.LINEAR, Wrap.CLAMP, 0),
    "not a known topology": lambda vdp, t: vdp.submit_vu(4, b""),
    "not a known vertex format": lambda vdp, t: vdp.set_vu_layout(0, 0, 6),
    "not a TextureFormat": lambda vdp, t: vdp.alloc_texture(4, 4, 6),
    "no texture unit 2": lambda vdp, t: vdp.bind_texture_slot(2, t),
    "no input slot 8": lambda vdp, t: vdp.set_vu_layout(8, 0, 0),
    "no constant slot 16": lambda vdp, t: vdp.set_vu_cdata(13, np.eye(4)),
    "4 numbers or a 4x4": lambda vdp, t: vdp.set_vu_cdata(0, (1, 2, 3)),
    "at least 1": lambda vdp, t: vdp.set_vu_stride(0),
    "64 words": lambda vdp, t: vdp.upload_vu_program(bytes(260)),
    "32-bit integers": lambda vdp, t: vdp.viewport(0, 0, 1.5, 1),
    "negative side": lambda vdp, t: vdp.viewport(0, 0, -1, 1),
    "whole numbers from 0 to 255": lambda vdp, t: vdp.clear_color((0.5, 0, 0)),
    "cannot be float64": lambda vdp, t: vdp.submit_vu(Topology.LINES, np.zeros(8)),
    "NumPy array or bytes": lambda vdp, t: vdp.submit_vu(Topology.LINES, [1, 2]),
    "32 bytes each": lambda vdp, t: vdp.draw_geometry_packed(Topology.LINES, bytes(33)),
    "no level 1": lambda vdp, t: vdp.set_texture_data(t, b"", 1),
    "take 32 bytes, not 64": lambda vdp, t: vdp.set_texture_data(t, bytes(64)),
    "does not lie inside": lambda vdp, t: vdp.set_texture_data_region(t, (3, 0, 2, 1), bytes(4)),
    "not a render texture": lambda vdp, t: vdp.set_render_target(t),
    "not RGBA8888": lambda vdp, t: vdp.copy_fb_to_texture((0, 0, 1, 1), (0, 0, 1, 1), t),
    "not YUV420": lambda vdp, t: vdp.set_texture_data_yuv(t, b"", b"", b""),
    "expected a texture": lambda vdp, t: vdp.bind_texture(0),
    "released 4x4": lambda vdp, t: [vdp.release_texture(t) for _ in range(2)],
    "on this console": lambda vdp, t: vdp.bind_texture(Vdp(1).alloc_texture(4, 4)),
}


@pytest.mark.parametrize("message", BAD_CALLS)
def test_a_bad_call_raises_and_changes_nothing(vdp, message):
    with pytest.raises((VdpError, vu.VuError), match=message):
        BAD_CALLS[message](vdp, vdp.alloc_texture(4, 4, TextureFormat.RGB565))
    rectangle(vdp, col=77)
    assert (vdp.screen == 77).all()
