import math

import numpy as np
import pytest
from sdk.collision.rooms import block, cluttered_room, floor, quad, solid_of, wander

from dreambox import sdk
from dreambox.sdk.collision import Character, Solid

any_pace = pytest.mark.parametrize("speed", [0.5, 4, 60])


def standing(level, position=(0, 0, 0), **sizes):
    hero = Character(level, position, **sizes)
    hero.move()
    assert hero.on_ground
    return hero


def walk(hero, velocity, distance):
    """Its place after each frame, and whether it was on the ground in all of them."""
    places, grounded = [], True
    for _ in range(round(60 * distance / np.linalg.norm(velocity))):
        hero.move(velocity)
        places.append(tuple(hero.position))
        grounded &= hero.on_ground
    return np.array(places), grounded


def ramp(degrees, height=2):
    end = 1 + height / math.tan(math.radians(degrees))
    slope = quad((1, 0, -30), (1, 0, 30), (end, height, 30), (end, height, -30))
    return solid_of(floor(), slope, block((end, 0, -30), (30, height, 30)))


def test_it_falls_lands_and_jumps():
    level = Solid()
    ground, hero = level.add(floor()), Character(level, (0, 10, 0))
    hero.jump(50)
    for _ in range(30):
        hero.move()
    assert (hero.position.y, hero.vertical_speed, hero.ground) == (
        pytest.approx(7.5),
        pytest.approx(-10),
        None,
    )
    for _ in range(31):
        hero.move()
    assert (hero.position.y, hero.ground, hero.ground_normal) == (
        pytest.approx(0, abs=1e-6),
        ground,
        (0, 1, 0),
    )
    hero.jump(10)
    assert walk(hero, (1, 0, 0), 1.1)[0][:, 1].max() == pytest.approx(2.5)
    assert hero.on_ground


def test_a_ceiling_ends_a_jump():
    hero = standing(solid_of(floor(), floor(2)))
    hero.jump(20)
    hero.move()
    assert (hero.position.y, hero.vertical_speed) == (pytest.approx(0.2, abs=1e-3), 0)


@any_pace
def test_seams_in_floors_and_walls_do_not_slow_it(speed):
    tiles = [sdk.transform((x, -0.5, z), yaw=x * math.pi / 2) for x in range(-1, 12) for z in (-1, 0, 1)]
    level = Solid(sdk.box(), tiles)
    level.add(
        sdk.box(), [sdk.transform((x, y + 0.5, 1), yaw=x * math.pi / 2) for x in range(12) for y in (0, 1)]
    )
    places, grounded = walk(standing(level), (speed, 0, speed), 8 * math.sqrt(2))
    assert grounded
    assert places[-1] == pytest.approx((8, 0, 0.1), abs=1e-3)
    assert np.diff(places[:, 0]) == pytest.approx(speed / 60, abs=1e-4)


@pytest.mark.parametrize("degrees", [10, 45, 90, 140])
def test_it_comes_to_rest_in_a_corner(degrees):
    x, z = 20 * math.cos(math.radians(degrees / 2)), 20 * math.sin(math.radians(degrees / 2))
    walls = [quad((0, 0, 0), (0, 3, 0), (x, 3, side), (x, 0, side)) for side in (z, -z)]
    places, grounded = walk(standing(solid_of(floor(), *walls), (8, 0, 0)), (-4, 0, 0.2), 14)
    assert grounded
    assert places[-30:] == pytest.approx(np.tile((0.4 * 20 / z, 0, 0), (30, 1)), abs=0.01)


@any_pace
@pytest.mark.parametrize("step", [0.15, 0.35, 0.6])
@pytest.mark.parametrize("sideways", [0, 1])
def test_it_climbs_a_step_and_nothing_higher(speed, step, sideways):
    for height, climbs in ((step, True), (step + 0.03, False)):
        hero = standing(solid_of(floor(), block((1, 0, -30), (30, height, 30))), step=step)
        _, grounded = walk(hero, (speed, 0, speed * sideways), 4)
        assert grounded
        assert hero.position.y == pytest.approx(height * climbs, abs=1e-3)


@any_pace
@pytest.mark.parametrize(("rise", "tread"), [(0.18, 0.28), (0.3, 0.3), (0.5, 0.5), (0.3, 1)])
def test_stairs_are_walked_up_and_down_at_full_speed(speed, rise, tread):
    stairs = [block((1 + n * tread, 0, -2), (30, (n + 1) * rise, 2)) for n in range(6)]
    hero = standing(solid_of(floor(), *stairs))
    for direction, end in ((1, (8, 6 * rise, 0)), (-1, (0, 0, 0))):
        places, grounded = walk(hero, (direction * speed, 0, 0), 8)
        assert grounded
        assert places[-1] == pytest.approx(end, abs=0.1)
        assert (np.diff(places[:, 1]) * direction > -1e-3).all()


@any_pace
@pytest.mark.parametrize("degrees", [15, 35, 50])
def test_it_keeps_to_a_slope_both_ways_and_stands_still_on_it(speed, degrees):
    hero = standing(ramp(degrees))
    for direction, distance, end in ((1, 10, (10, 2, 0)), (-1, 10, (0, 0, 0))):
        places, grounded = walk(hero, (direction * speed, 0, 0), distance)
        assert grounded
        assert places[-1] == pytest.approx(end, abs=0.02)
    walk(hero, (2, 0, 0), 2)
    before = hero.position
    for _ in range(300):
        hero.move()
    assert tuple(hero.position) == pytest.approx(tuple(before), abs=1e-5)
    assert hero.ground_normal.y == pytest.approx(math.cos(math.radians(degrees)))


@any_pace
@pytest.mark.parametrize("degrees", [52, 70, 86])
def test_a_steep_slope_is_a_wall_to_walk_along_and_slide_down(speed, degrees):
    hero = standing(ramp(degrees, 4))
    places, grounded = walk(hero, (speed, 0, speed), 5 * math.sqrt(2))
    assert grounded
    assert places[:, 1].max() < 0.01
    assert places[-1, 2] == pytest.approx(5, abs=0.01)
    for _ in range(200):
        hero.jump(5)
        hero.move((speed, 0, 0))
        assert not hero.on_ground or hero.position.y < 0.01
    hero.position = (0.4 + 2.4 / math.tan(math.radians(degrees)), 2, 0)
    assert walk(hero, (0, 0, 1), 2)[0][-1, 1] == pytest.approx(0, abs=1e-3)


@any_pace
def test_a_skirting_board_is_no_step(speed):
    level = solid_of(floor(), block((1, 0, -30), (3, 0.35, 30)), block((1.25, 0, -30), (3, 4, 30)))
    places, grounded = walk(standing(level), (speed, 0, speed), 4)
    assert grounded
    assert places[:, 1].max() < 0.01


def test_it_passes_under_a_low_lintel_and_falls_off_a_ledge():
    hero = standing(solid_of(floor(-3), block((-1, -1, -2), (4, 0, 2)), block((1, 1.81, -2), (2, 3, 2))))
    assert walk(hero, (4, 0, 0), 4)[1]
    places, grounded = walk(hero, (4, 0, 0), 4)
    assert not grounded
    assert places[-1] == pytest.approx((8, -3, 0), abs=0.05)


def test_it_can_jump_out_of_a_steep_groove():
    sides = [quad((0, 0, -9), (0, 0, 9), (x, 3, 9), (x, 3, -9)) for x in (-1, 1)]
    hero = Character(solid_of(*sides), (0.2, 3, 0))
    walk(hero, (0, 0, 1), 1)
    assert walk(hero, (0, 0, 1), 1)[1]
    hero.jump(10)
    assert walk(hero, (0, 0, 1), 1)[0][:, 1].max() > 3


@pytest.mark.parametrize("depth", [0.1, 0.4, 0.8])
def test_it_is_pushed_out_of_what_it_starts_in(depth):
    hero = Character(solid_of(floor(), block((0.2, -2, -5), (3, 3, 5))), (0, -depth, 0))
    for _ in range(30):
        hero.move()
    assert tuple(hero.position) == pytest.approx((-0.2, 0, 0), abs=1e-3)


@pytest.mark.parametrize("way", [1, -1])
def test_a_lift_carries_it(way):
    level = Solid()
    lift = level.add(floor())
    hero = standing(level)
    for frame in range(60):
        lift.move(sdk.transform((0, way * frame / 20, 0)))
        hero.move()
        assert (hero.ground, hero.position.y) == (lift, pytest.approx(way * frame / 20, abs=1e-3))


@pytest.mark.parametrize("seed", range(12))
def test_it_never_leaves_a_closed_room_or_sinks_into_anything(seed):
    random = np.random.default_rng(seed)
    level = cluttered_room(random)
    hero = Character(
        level, (0, 3, 0), radius=(0.4, 0.05, 0.9)[seed % 3], step=seed / 12, slope=1.5 - seed / 9
    )
    visited = set()
    for x, y, z in wander(hero, random, 400, (2, 8, 100, 1e4, 1e9)):
        assert max(abs(x), abs(z)) < 5
        assert -0.01 < y < 3.21
        assert not level.overlaps((x, y + 0.9, z), hero.radius * 0.998, height=1.8 - hero.radius / 250)
        visited.add((round(x), round(z)))
    assert len(visited) > 10
    for _ in range(200):
        hero.move()
    assert hero.on_ground


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda hero: hero.move((math.nan, 0, 0)), "velocity.*NaN"),
        (lambda hero: hero.move((1, 0, 0), -1), "time"),
        (lambda hero: hero.jump(math.inf), "jump"),
        (lambda hero: setattr(hero, "position", (0, math.nan, 0)), "position"),
        (lambda hero: Character(hero.solid, radius=0), "radius"),
        (lambda hero: Character(hero.solid, radius=1, height=1), "height.*from 2"),
        (lambda hero: Character(hero.solid, slope=45), "radians"),
    ],
)
def test_bad_input_is_named(call, message):
    hero = standing(Solid(floor()))
    with pytest.raises(sdk.SdkError, match=message):
        call(hero)
    hero.move((60, 0, 0))
    assert tuple(hero.position) == pytest.approx((1, 0, 0), abs=1e-6)
