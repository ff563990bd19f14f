import math
import os
import subprocess
import sys

import numpy as np
import pytest
from sdk.collision import rooms
from sdk.collision.rooms import block, floor, solid_of

from dreambox import sdk
from dreambox.sdk.collision import Solid

DOWN = (0, -1, 0)


def soup(random, count):
    return (random.uniform(-5, 5, (count, 1, 3)) + random.uniform(-1, 1, (count, 3, 3))).astype(np.float32)


def solved_ray(corners, origin, direction):
    a, b, c = corners.astype(float).transpose(1, 0, 2)
    systems = np.stack([b - a, c - a, np.broadcast_to(-direction, a.shape)], axis=2)
    u, v, t = np.linalg.solve(systems, (origin - a)[..., None])[..., 0].T
    return t[(u >= 0) & (v >= 0) & (u + v <= 1) & (t >= 0)].min(initial=math.inf) * np.linalg.norm(direction)


def test_a_hit_says_where_and_what():
    level = Solid()
    crate = level.add(sdk.box(2), sdk.transform((0, 0, -5), yaw=math.pi / 2), tag="crate")
    hit = level.ray((0.5, 0, 0), (0, 0, -9))
    assert (hit.distance, *hit.point, *hit.normal) == pytest.approx((4, 0.5, 0, -4, 0, 0, 1), abs=1e-6)
    assert (hit.piece, hit.piece.tag) == (crate, "crate")
    assert level.ray((0, 0, -5), (0, 0, 1)).normal.z == pytest.approx(-1)  # from inside
    assert level.ray((0, 0, 0), (0, 0, -1), 3.9) is level.ray((0, 0, 0), (0, 0, 1)) is None


def test_rays_agree_with_solving_every_triangle():
    random = np.random.default_rng(0)
    corners = soup(random, 600)
    level = solid_of(*np.split(corners, 12))
    origins, directions = random.uniform(-6, 6, (2, 300, 3))
    directions[:100] *= np.eye(3)[random.integers(0, 3, 100)]  # along the axes
    expected = np.array([solved_ray(corners, *ray) for ray in zip(origins, directions, strict=True)])
    distances, normals = level.rays(origins, directions)
    assert 100 < np.isfinite(expected).sum() < 290
    assert distances == pytest.approx(expected)
    assert np.array_equal((normals * directions).sum(axis=1) < 0, np.isfinite(expected))
    assert np.array_equal(level.blocked(origins, directions, 2), expected <= 2)
    hits = map(level.ray, origins, directions, strict=True)
    assert [hit.distance if hit else math.inf for hit in hits] == distances.tolist()


def test_no_ray_slips_through_an_edge_a_corner_or_a_seam():
    ball = sdk.sphere().transformed(sdk.transform((70, 3, -90), yaw=1, pitch=2)).corners().astype(float)
    targets = np.concatenate([ball, (ball + np.roll(ball, 1, axis=1)) / 2]) - (70, 3, -90)
    assert Solid(ball).blocked((70, 3, -90), targets).all()
    cells = [(x, z) for x in range(10) for z in range(10)]
    tiles = [sdk.transform((100 + x * 0.7, 0, z * 0.7), yaw=(x + z) * math.pi / 2) for x, z in cells]
    seams = np.array([(100.35 + x * 0.7, 1, 0.35 + z * 0.7) for x, z in cells if max(x, z) < 9])
    assert Solid(sdk.plane(0.7), tiles).blocked(seams, DOWN).all()


def test_overlaps_agree_with_sampling_the_triangles():
    random = np.random.default_rng(1)
    corners, level = soup(random, 40) / 2, Solid()
    for number, triangle in enumerate(corners):
        level.add(triangle, tag=number)
    weights = np.array([(a, b, 40 - a - b) for a in range(41) for b in range(41 - a)]) / 40
    points = weights @ corners
    for center, rise in zip(random.uniform(-2, 2, (60, 3)), [0, 2] * 30, strict=True):
        gaps = np.abs(points - center)
        gaps[..., 1] = np.maximum(gaps[..., 1] - rise / 2, 0)
        sampled = np.linalg.norm(gaps, axis=2).min(axis=1)
        hits = level.overlaps(center, 1.5, height=3 + rise)
        assert {hit.piece.tag for hit in hits} >= set(np.nonzero(sampled < 1.5)[0])
        assert all(
            -1e-6 < sampled[hit.piece.tag] - hit.distance < 0.03 and hit.distance < 1.5 for hit in hits
        )
        assert [hit.distance for hit in hits] == sorted(hit.distance for hit in hits)


def test_a_ball_stops_where_it_first_touches():
    random = np.random.default_rng(2)
    level = Solid(soup(random, 300))
    for direction in random.uniform(-1, 1, (50, 3)):
        direction /= np.linalg.norm(direction)
        origin = -12 * direction
        hit = level.ray(origin, direction, radius=0.5)
        assert not any(
            level.overlaps(origin + direction * t, 0.4999) for t in np.linspace(0, hit.distance, 60)
        )
        assert origin + direction * hit.distance == pytest.approx(
            np.array(hit.point + hit.normal * 0.5), abs=1e-5
        )


def test_pieces_move_and_go():
    level = Solid(floor())
    lift = level.add(sdk.box(2))
    assert level.ray((0, 9, 0), DOWN).distance == 8
    lift.move(sdk.transform((0, 3, 0)))
    assert level.ray((0, 9, 0), DOWN).distance == 5
    with pytest.raises(sdk.SdkError, match="NaN"):
        lift.move(np.full((4, 4), np.nan))
    assert level.ray((0, 9, 0), DOWN).piece is lift
    lift.remove()
    assert level.ray((0, 9, 0), DOWN).distance == 9
    with pytest.raises(sdk.SdkError, match="removed"):
        lift.move(sdk.transform())


def test_many_transforms_as_a_list_or_an_array():
    places = [sdk.transform((3 * n, n, 0), scale=(-1, 1, 1)) for n in range(3)]
    for transforms in (places, iter(places), np.array([np.asarray(place) for place in places])):
        distances, _ = Solid(sdk.box(2), transforms).rays([(0, 9, 0), (3, 9, 0), (6, 9, 0)], DOWN)
        assert distances.tolist() == [8, 7, 6]


def test_nothing_and_triangles_with_no_area_stop_nothing():
    lines = [[(0, 0, 0)] * 3, [(-1, 0, 0), (0, 0, 0), (1, 0, 0)], [(0, 0, 0), (0, 0, 0), (0, 0, 1)]]
    for level in (
        Solid(),
        Solid(lines),
        Solid([]),
        Solid(sdk.box(), []),
        Solid(sdk.box(), sdk.transform(scale=0)),
    ):
        assert level.ray((0, 1, 0), DOWN, radius=0.5) is None
        assert level.overlaps((0, 0, 0), 1) == []
        assert level.blocked([], DOWN).shape == (0,)
        level.add(floor(-1))
        assert level.rays((0, 1, 0), DOWN)[0] == 2


def test_triangles_that_defeat_halving():
    assert Solid(np.tile(floor(), (5000, 1, 1))).ray((0, 1, 0), DOWN).distance == 1
    sizes = 0.5 ** np.arange(-25, 100)
    nested = np.concatenate([block((size, 0, 0), (1.1 * size, size, size)) for size in sizes])
    assert Solid(nested).ray((0, 1e-40, 1e-40), (1, 0, 0)).distance == pytest.approx(sizes[-1], abs=0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda level: level.ray((0, math.nan, 0), DOWN), "origin.*NaN"),
        (lambda level: level.ray((0, 0), DOWN), r"origin is \(x, y, z\)"),
        (lambda level: level.ray((0, 0, 0), (math.inf, 0, 0)), "direction"),
        (lambda level: level.ray((0, 0, 0), (0, 0, 0)), "direction cannot be"),
        (lambda level: level.ray((0, 0, 0), DOWN, math.nan), "reach"),
        (lambda level: level.overlaps((0, 0, 0), -1), "radius"),
        (lambda level: level.rays([(0, 0, 0), (math.nan, 0, 0)], DOWN), r"ray 1 goes from \[nan"),
        (lambda level: level.rays((0, 0, 0), (0, 0, 0)), "needs a direction"),
        (lambda level: level.blocked(np.ones((4, 3)), np.ones((5, 3))), "as many origins"),
        (lambda level: level.add(floor(math.nan)), "NaN"),
        (lambda level: level.add("wall.glb"), "a shape must be"),
        (lambda level: level.add(floor(), (1, 2, 3)), "list of sdk.transform"),
        (lambda level: level.add(np.ones((9000, 3, 3)), np.ones((1000, 4, 4))), "at most 8,388,608"),
    ],
)
def test_bad_input_is_named(call, message):
    level = Solid(floor())
    with pytest.raises(sdk.SdkError, match=message):
        call(level)
    assert level.ray((0, 1, 0), DOWN).distance == 1


def test_the_same_bits_with_other_machine_code_and_bounds_checks():
    build = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "DREAMBOX_CHECKED": "1"}
    printed = subprocess.check_output([sys.executable, rooms.__file__], env=os.environ | build, text=True)
    assert printed.strip() == rooms.digest()
