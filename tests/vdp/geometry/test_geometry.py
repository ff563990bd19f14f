"""Coverage, clipping and depth."""

import numpy as np
import pytest
from vdp.drawing import CORNERS, at_pixels, count_hits, rectangle, vertices

from dreambox import vu
from dreambox.vdp import Compare, Topology, VdpError, VertexFormat


def hits(vdp):
    return vdp.picture[..., 0]


@pytest.mark.parametrize("seed", range(8))
def test_a_closed_mesh_around_the_eye_covers_each_pixel_once(vdp, seed):
    """Its triangles pass behind the eye, and far beyond every side."""
    rng = np.random.default_rng(seed)
    cells = 1 + seed % 4
    grid = ((np.argwhere(np.ones((cells, cells)))[:, None] + CORNERS) / cells * 2 - 1).reshape(-1, 2)
    faces = [np.insert(grid, axis, side, 1) for axis in range(3) for side in (-1, 1)]
    points = (np.concatenate(faces) - rng.uniform(-0.99, 0.99, 3)) @ np.linalg.qr(rng.normal(size=(3, 3)))[0]
    vdp.set_scale(1 + seed // 2)
    zoom = 10 ** rng.uniform(0, 3)
    count_hits(vdp)
    vdp.submit_vu(Topology.TRIANGLES, vertices(points[:, [0, 1, 2, 2]] * (zoom, zoom, 0.5, 1), col=1))
    assert (hits(vdp) == 1).all()


def test_a_fan_with_far_corners_has_no_cracks(vdp):
    angles = np.sort(np.random.default_rng(1).uniform(0, 2 * np.pi, 300))
    rim = np.column_stack([np.cos(angles), np.sin(angles)]) * np.resize([1e3, 1e6, 2e4], 300)[:, None]
    fan = np.stack([rim * 0, rim, np.roll(rim, 1, 0)], 1) + np.array([300.5, 200.5])
    count_hits(vdp)
    vdp.submit_vu(Topology.TRIANGLES, at_pixels(fan.reshape(-1, 2), col=1))
    assert (hits(vdp) == 1).all()


@pytest.mark.parametrize("quality", [(1, False), (3, False), (4, False), (4, True)])
@pytest.mark.parametrize("size", [(640, 480), (1024, 512), (2048, 256), (4096, 128), (128, 4096)])
def test_edge_functions_hold_around_the_largest_targets(vdp, size, quality):
    """They are greatest for a quad that just fits the guard band, wherever that is."""
    vdp.set_scale(*quality)
    if size != (640, 480):
        vdp.set_render_target(vdp.alloc_render_texture(*size))
    vdp.viewport(0, 0, *size)
    vdp.depth_write(True)
    for overhang in np.array([250, 630, 1300, 2500, 1e5]) / (quality[0] << quality[1]):
        vdp.clear_depth(1)
        corners = (CORNERS * 2 - 1) * (1 + 2 * overhang / np.array(size))
        vdp.submit_vu(Topology.TRIANGLES, vertices([(x, y, 0.5, 1) for x, y in corners]))
        assert query(vdp, 0.5, Compare.EQUAL, (0, 0, *size)) == size[0] * size[1], overhang


def test_colours_are_clamped_before_they_are_clipped(vdp):
    vdp.upload_vu_program(vu.assemble("ld r0 0  st pos r0  ld r1 1  st col r1"))
    rectangle(vdp, -3200, 0, 6400, 480, uv=CORNERS * 9)
    assert abs(hits(vdp)[0] - 255 * (np.arange(640) + 3200.5) / 6400).max() < 1


def test_edges_through_pixel_centres_follow_the_top_left_rule(vdp):
    rectangle(vdp, 10.5, 20.5, 3, 2)
    assert np.argwhere(hits(vdp)).tolist() == [[y, x] for y in (20, 21) for x in (10, 11, 12)]


@pytest.mark.parametrize(
    "step", [(40, 0), (-40, 0), (0, 40), (0, -40), (40, 13), (-13, -40), (40, 40), (-40, 40)]
)
def test_a_line_has_one_pixel_a_step_without_its_last(vdp, step):
    start = np.array([100, 100])
    count_hits(vdp)
    vdp.submit_vu(Topology.LINES, at_pixels([start + 0.5, start + step + 0.5], col=1))
    picture = hits(vdp)
    assert (picture.sum(), picture.max(), picture[100, 100], picture[100 + step[1], 100 + step[0]]) == (
        40,
        1,
        1,
        0,
    )


def test_lines_behind_the_eye(vdp):
    count_hits(vdp)
    vdp.submit_vu(Topology.LINES, vertices([(0.5, 0.3, 0, -1), (-0.5, 0.1, 0, -2)], col=1))
    assert not hits(vdp).any()
    vdp.submit_vu(Topology.LINES, vertices([(0, 0.001, 0, 1), (1, -0.001, 0, -1)], col=1))
    assert np.argwhere(hits(vdp)).tolist() == [[239, x] for x in range(320, 640)]


@pytest.mark.parametrize("topology", Topology)
def test_a_long_draw_is_the_same_as_its_primitives_one_by_one(vdp, topology):
    rng = np.random.default_rng(topology)
    pos = rng.uniform((-1, -1, 0, -0.05), (1, 1, 1, 2), (1000, 4))
    mesh = vertices(pos, col=rng.integers(0, 256, (1000, 4)))
    vdp.set_culling(True)
    vdp.submit_vu(Topology.TRIANGLES, at_pixels([(0, 0)] * 3))  # leaves an odd amount of room
    vdp.submit_vu(topology, mesh)
    whole = vdp.screen
    vdp.clear_color((0, 0, 0))
    size = 2 if topology <= Topology.LINE_STRIP else 3
    for i in range(0, 1001 - size, 1 if topology & 1 else size):
        order = [1, 0, 2] if topology == Topology.TRIANGLE_STRIP and i % 2 else list(range(size))
        vdp.submit_vu(Topology(topology & 2), mesh[i : i + size][order])
    assert whole.any() and (vdp.screen == whole).all()


def test_more_than_the_buffers_hold(vdp):
    """Over 16 MiB of vertices in one draw, then thousands of passes."""
    cells = np.argwhere(np.ones((640, 200)))[:, None] + CORNERS
    count_hits(vdp)
    vdp.submit_vu(Topology.TRIANGLES, at_pixels(cells.reshape(-1, 2), col=1))
    for x in range(640 * 4):
        vdp.clear_depth()
        rectangle(vdp, x // 4, 200 + x % 4 * 70, 1, 70, col=1)
    assert (hits(vdp) == 1).all()


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("component", range(4))
def test_a_primitive_with_a_non_finite_position_is_ignored(vdp, component, bad):
    quad = at_pixels(CORNERS * (640, 480))
    quad["pos"][0, component] = bad
    vdp.submit_vu(Topology.TRIANGLES, quad)
    assert (hits(vdp)[10, 10], hits(vdp)[470, 630]) == (0, 255)


def test_outputs_do_not_carry_over_between_draws_or_vertices(vdp):
    rectangle(vdp, ocol=200)
    vdp.upload_vu_program(vu.assemble("ld r0 0  st pos r0  ld r1 2  add r2 r1  st col r2"))
    rectangle(vdp, col=100, ocol=200)
    assert (vdp.screen == 100).all()


def test_bytes_past_a_draw_are_zero_and_not_the_next_draw(vdp):
    vdp.set_vu_layout(2, 6 * 32 + 24, VertexFormat.UNORM4)
    for x in (0, 100):
        rectangle(vdp, x, 0, 100, 100, ocol=9)
    assert (hits(vdp)[:100, :200] == 9).all()


def test_the_viewport_keeps_its_mapping_past_the_target(vdp):
    vdp.viewport(-1_000_000, 3, 2_000_000, 2)
    rectangle(vdp, 320, -1000, 320, 5000)
    assert np.unique(np.argwhere(hits(vdp))[:, 0]).tolist() == [3, 4] and hits(vdp)[3].all()


def query(vdp, reference, compare, rect=(0, 0, 640, 480)):
    vdp.submit_depth_query(reference, compare, *rect)
    return vdp.get_depth_query_result()


def test_depth_queries(vdp):
    vdp.clear_depth(0.75)
    vdp.depth_write(True)
    rectangle(vdp, 5, 5, 10, 10, z=0.25)
    rest = 640 * 480 - 100
    counts = [query(vdp, 0.25, compare) for compare in Compare]
    assert counts == [0, rest, 100, rest + 100, 0, rest, 100, rest + 100]
    assert vdp.get_depth_query_result() == 0
    assert query(vdp, 0.5, Compare.GREATER, (-90, 7, 100, 2**31 - 1)) == 5 * 8
    assert query(vdp, 0.5, Compare.ALWAYS, (700, 0, 10, 10)) == 0
    assert [query(vdp, np.nan, compare) > 0 for compare in Compare] == [0, 0, 0, 0, 0, 1, 0, 1]
    with pytest.raises(VdpError, match="negative"):
        query(vdp, 0, Compare.LESS, (0, 0, -1, 1))


def test_a_query_sees_the_current_target_at_the_time_of_the_call(vdp):
    vdp.set_render_target(vdp.alloc_render_texture(8, 4))
    vdp.submit_depth_query(0, Compare.EQUAL, 0, 0, 640, 480)
    vdp.clear_depth(1)
    assert vdp.get_depth_query_result() == 32


@pytest.mark.parametrize(("z", "stored"), [(-3, 0), (0, 0), (0.9981, 0.9981), (7, 1)])
def test_depth_is_clamped_and_exact_where_flat(vdp, z, stored):
    vdp.clear_depth(0.5)
    vdp.depth_write(True)
    rectangle(vdp, z=z)
    assert query(vdp, stored, Compare.EQUAL) == 640 * 480
    assert query(vdp, -1e-30, Compare.LESS) == query(vdp, 1e30, Compare.GREATER) == 640 * 480


def test_stats_count_the_last_frame(vdp):
    rectangle(vdp)
    vdp.submit_vu(Topology.TRIANGLE_STRIP, at_pixels([(0, 0)] * 5))
    vdp.end_frame()
    assert vdp.stats == (2, 5, 11 * 10)
    vdp.end_frame()
    assert vdp.stats == (0, 0, 0)


def test_a_frame_of_endless_draws_is_stopped(vdp):
    vdp.depth_func(Compare.NEVER)
    quads = np.tile(at_pixels(CORNERS * (640, 480)), 1000)
    with pytest.raises(VdpError, match="draws too much"):
        for _ in range(1000):
            vdp.submit_vu(Topology.TRIANGLES, quads)
