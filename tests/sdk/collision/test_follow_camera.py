import itertools
import math

import numpy as np
import pytest
from pyglm import glm
from sdk.collision.rooms import block, cluttered_room, floor, solid_of, wander

from dreambox.sdk.collision import Character, FollowCamera, Solid


def test_in_the_open_it_keeps_its_distance():
    camera = FollowCamera(Solid(floor()), distance=4, yaw=math.pi / 2, pitch=math.pi / 6, far=50)
    camera.follow((1, 0, 2))
    assert (*camera.position, *camera.target) == pytest.approx((1 + math.sqrt(12), 3.5, 2, 1, 1.5, 2))
    assert camera.far == 50


def test_a_wall_brings_it_in_at_once_and_it_eases_out():
    level = Solid()
    camera = FollowCamera(level, pitch=0)
    camera.follow((0, 0, 0))
    wall = level.add(block((-5, 0, 3), (5, 5, 4)))
    camera.follow((0, 0, 0))
    assert 2.7 < camera.position.z < 3
    wall.remove()
    camera.follow((0, 0, 0))
    assert 3 < camera.position.z < 4
    for _ in range(100):
        camera.follow((0, 0, 0))
    assert camera.position.z == pytest.approx(6, abs=0.01)


def test_it_stays_under_a_low_ceiling_and_never_turns_over():
    camera = FollowCamera(solid_of(floor(), floor(1.2)), pitch=5)
    camera.follow((0, 0, 0))
    assert 0.75 < camera.position.y < 1.1
    assert camera.pitch < math.pi / 2
    assert camera.view[1][1] > 0


@pytest.mark.parametrize("seed", range(3))
def test_it_always_sees_the_hero_and_its_near_plane_cuts_nothing(seed):
    random = np.random.default_rng(seed)
    level = cluttered_room(random)
    hero, camera = Character(level, (0, 3, 0)), FollowCamera(level)
    for frame, position in enumerate(wander(hero, random, 400, (4, 10))):
        camera.yaw, camera.pitch = frame / 15, math.sin(frame / 40)
        camera.follow(position)
        to_world = glm.inverse(camera.projection * camera.view)
        corners = [to_world * glm.vec4(x, y, 0, 1) for x, y in itertools.product((-1, 1), repeat=2)]
        pivot = camera.position + glm.normalize(camera.target - camera.position) * (camera.boom + 0.01)
        assert glm.distance(pivot, position + glm.vec3(0, 1.5, 0)) < 0.77
        points = [*(corner.xyz / corner.w for corner in corners), pivot]
        ways = np.array([point - camera.position for point in points])
        assert not level.blocked(camera.position, ways, np.linalg.norm(ways, axis=1)).any()


def test_with_its_back_to_a_wall_it_looks_down_from_above():
    camera = FollowCamera(Solid(block((-5, 0, 0.4), (5, 9, 3))))
    for _ in range(60):
        camera.follow((0, 0, 0))
    assert camera.position.y > 3.4
    assert (camera.position.z < 0.3, camera.pitch) == (True, 0.4)


def test_it_smooths_a_step():
    camera, heights = FollowCamera(Solid()), []
    for y in [0] + [0.5] * 60:
        camera.follow((0, y, 0))
        heights.append(camera.target.y)
    assert np.diff(heights).max() < 0.11
    assert heights[-1] == pytest.approx(2, abs=1e-3)


def test_steering_is_as_the_player_sees_it():
    camera = FollowCamera(Solid(), yaw=math.pi / 2)
    assert tuple(camera.steer(0, 1, 5)) == pytest.approx((-5, 0, 0), abs=1e-6)
    assert tuple(camera.steer(0.5, 0, 5)) == pytest.approx((0, 0, -2.5), abs=1e-6)
    assert glm.length(camera.steer(1, 1, 5)) == pytest.approx(5)
