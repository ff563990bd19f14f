"""Drawing at 2x to 4x, and anti-aliasing."""

from contextlib import closing

import numpy as np
import pytest
from vdp.drawing import CORNERS, at_pixels, count_hits, rectangle, texture_of
from vdp.random_frames import play_frame

from dreambox.vdp import Compare, Factor, Filter, Topology, Vdp, VdpError

higher_scales = pytest.mark.parametrize("scale", [2, 3, 4])


def drawn(draw, scale=1, antialias=False):
    with closing(Vdp(2, scale, antialias)) as vdp:
        draw(vdp)
        return vdp.picture.astype(int)


def enlarged(picture, scale):
    return picture.repeat(scale, 0).repeat(scale, 1)


def averaged(picture, side):
    squares = picture.reshape(len(picture) // side, side, -1, side, 3)
    return (squares.sum((1, 3)) + side * side // 2) // (side * side)


def wedge(vdp):
    vdp.submit_vu(Topology.TRIANGLES, at_pixels([(3.3, 2), (250, 31.7), (50, 240)], col=(255, 130, 7, 255)))


@pytest.mark.parametrize("scale", [0, 5, 1.5, "2", None])
def test_a_scale_that_does_not_exist_is_refused_with_the_choices(vdp, scale):
    for refuse in (lambda: Vdp(1, scale), lambda: vdp.set_scale(scale)):
        with pytest.raises(VdpError, match="choose from 1, 2, 3, 4"):
            refuse()
    assert vdp.picture.shape == (480, 640, 3)


@pytest.mark.parametrize("scale", [1, 2])
def test_an_antialiased_picture_is_a_larger_one_averaged(scale):
    assert (drawn(wedge, scale, antialias=True) == averaged(drawn(wedge, 2 * scale), 2)).all()


@higher_scales
def test_a_cart_reads_the_screen_at_its_native_size(vdp, scale):
    vdp.set_scale(scale)
    wedge(vdp)
    picture = vdp.picture
    assert picture.shape == (480 * scale, 640 * scale, 3) and vdp.readbacks == 0
    assert (vdp.screen == averaged(picture.astype(int), scale)).all()
    vdp.get_depth_query_result()
    assert vdp.readbacks == 2


@pytest.mark.parametrize("quality", [(3, False), (4, True)])
def test_sizes_memory_and_depth_counts_stay_native(vdp, quality):
    vdp.set_scale(*quality)
    vdp.set_render_target(target := vdp.alloc_render_texture(64, 32))
    vdp.depth_write(True)
    rectangle(vdp, 5, 5, 10, 10)
    vdp.submit_depth_query(0.5, Compare.EQUAL, 7, -9, 999, 999)
    assert (target.size, vdp.get_usage(), vdp.get_depth_query_result()) == ((64, 32), 64 * 32 * 8, 80)


@higher_scales
def test_a_box_of_lines_keeps_its_weight_and_its_corners(scale):
    def box(vdp):
        count_hits(vdp)
        corners = np.array([(10, 10), (50, 10), (50, 30), (10, 30), (10, 10)]) + 0.5
        vdp.submit_vu(Topology.LINE_STRIP, at_pixels(corners, col=1))

    assert (drawn(box, scale) == enlarged(drawn(box), scale)).all()


@higher_scales
@pytest.mark.parametrize(
    ("filtering", "size", "slip"),
    [(Filter.LINEAR, 8, 0), (Filter.LINEAR, 4, 0), (Filter.NEAREST, 8, 0.3), (Filter.NEAREST, 8, -0.3)],
)
def test_a_cell_of_an_atlas_shows_none_of_its_neighbours(scale, filtering, size, slip):
    """`slip` is an error in the coordinates, in texels, that does not show at 1x."""

    def cells(vdp):
        atlas = np.full((32, 32, 4), (255, 0, 0, 255))
        atlas[8:16, 16:24] = 0, 255, 0, 255
        texture = texture_of(vdp, atlas)
        for unit, corners in enumerate((CORNERS, 1 - CORNERS[:, ::-1])):
            vdp.reset()
            vdp.bind_texture_slot(unit, texture)
            vdp.set_sample_params_slot(unit, filtering)
            rectangle(vdp, 20 + size * unit, 10, size, size, uv=(corners * 8 + (16, 8) + slip) / 32)

    picture = drawn(cells, scale)
    assert (picture == enlarged(drawn(cells), scale)).all() and not picture[..., 0].any()


@higher_scales
@pytest.mark.parametrize("through", ["render texture", "copy"])
def test_a_picture_stays_sharp_through_a_texture(scale, through):
    def indirectly(vdp):
        if through == "copy":
            wedge(vdp)
            vdp.copy_fb_to_texture((0, 0, 256, 256), (0, 0, 256, 256), texture := vdp.alloc_texture(256, 256))
        else:
            vdp.set_render_target(texture := vdp.alloc_render_texture(256, 256))
            wedge(vdp)
        vdp.reset()
        vdp.clear_color((0, 0, 0))
        vdp.bind_texture(texture)
        rectangle(vdp, 0, 0, 256, 256)

    corner = np.s_[: 256 * scale, : 256 * scale]
    assert abs(drawn(indirectly, scale)[corner] - drawn(wedge, scale)[corner]).max() <= 1


@higher_scales
@pytest.mark.parametrize("down", [False, True])
@pytest.mark.parametrize("taps", [(-2, -1, 1, 2), (-1.5, 0.5), (-2.4, -0.6, 1.5)])
def test_a_blur_tuned_in_texels_keeps_its_look(scale, taps, down):
    def blur(vdp):
        source, blurred = vdp.alloc_render_texture(64, 64), vdp.alloc_render_texture(64, 64)
        vdp.set_render_target(source)
        rectangle(vdp, 20, 20, 24, 24)
        vdp.set_render_target(blurred)
        vdp.bind_texture(source)
        vdp.blend_func(Factor.ONE, Factor.ONE)
        for tap in taps:
            shift = np.array([0, tap] if down else [tap, 0]) / 64
            rectangle(vdp, 0, 0, 64, 64, uv=CORNERS + shift, col=240 // len(taps))
        vdp.reset()
        vdp.bind_texture(blurred)
        rectangle(vdp, 0, 0, 64, 64)

    def profile(scale):
        picture = drawn(blur, scale)[..., 0]
        return (picture.T if down else picture)[32 * scale, : 64 * scale]

    native, scaled = profile(1), profile(scale)
    assert abs(scaled.reshape(64, scale).mean(1) - native).max() < 20
    assert abs(np.diff(scaled)).max() <= 0.75 * abs(np.diff(native)).max(), "a tap shows as a sharp ghost"


@higher_scales
def test_uploads_and_copies_share_a_texture(scale):
    rng = np.random.default_rng(1)
    art, patch = rng.integers(0, 256, (16, 16, 4)), rng.integers(0, 256, (2, 3, 4), "u1")

    def mix(vdp):
        vdp.clear_color((10, 20, 30))
        vdp.bind_texture(texture := texture_of(vdp, art))
        vdp.set_sample_params(Filter.NEAREST)
        vdp.copy_fb_to_texture((0, 0, 4, 4), (2, 2, 4, 4), texture)
        vdp.set_texture_data_region(texture, (5, 5, 3, 2), patch)
        rectangle(vdp, 0, 0, 16, 16)
        vdp.set_texture_data(texture, art[::-1].astype("u1"))
        rectangle(vdp, 16, 0, 16, 16)

    assert (drawn(mix, scale) == enlarged(drawn(mix), scale)).all()


def test_art_uploaded_over_a_copy_is_filtered_as_art():
    def draw(vdp, copies):
        vdp.bind_texture(texture := vdp.alloc_texture(2, 2))
        if copies:
            vdp.copy_fb_to_texture((0, 0, 2, 2), (0, 0, 2, 2), texture)
        vdp.set_texture_data(texture, bytes(range(0, 256, 16)))
        rectangle(vdp)

    assert (drawn(lambda vdp: draw(vdp, True), 2) == drawn(lambda vdp: draw(vdp, False), 2)).all()


@pytest.mark.parametrize("seed", range(0, 400, 100))
def test_a_change_of_scale_keeps_every_picture(seed):
    def play(detour):
        with closing(Vdp(2)) as vdp:
            for frame in range(4):
                play_frame(vdp, seed + frame)
                vdp.end_frame()
            before = vdp.picture
            for scale in detour:
                vdp.set_scale(scale)
                assert (vdp.picture == enlarged(before, scale)).all()
            return play_frame(vdp, seed + 9), vdp.picture.tobytes()

    assert play(detour=(3, 2, 1)) == play(detour=())


def test_a_state_loads_at_another_scale(vdp):
    with closing(Vdp(2, 4)) as large:
        large.depth_write(True)
        rectangle(large, 10, 10, 20, 30, col=99)
        vdp.load_state(large.save_state())
        vdp.submit_depth_query(0.5, Compare.EQUAL, 0, 0, 640, 480)
        assert (vdp.screen == large.screen).all() and vdp.get_depth_query_result() == 600


def test_the_picture_changes_only_with_its_count(vdp):
    counts = [vdp.picture_changes]
    saved = vdp.save_state()
    for change in (lambda: wedge(vdp), lambda: vdp.load_state(saved), lambda: vdp.set_scale(2)):
        change()
        counts.append(vdp.picture_changes)
    vdp.clear_depth()
    vdp.end_frame()
    assert vdp.picture_changes == counts[-1] and len(set(counts)) == 4
