"""The cost of building a solid, and of rays, overlaps and a character in it."""

import math
import time
from collections.abc import Callable

import numpy as np

from dreambox import sdk
from dreambox.sdk.collision import Character, FollowCamera, Solid

QUERIES = 5000


def hills(triangles: int) -> sdk.Mesh:
    steps = np.linspace(-50, 50, math.isqrt(triangles // 2) + 2)
    x, z = np.meshgrid(steps, steps)
    return sdk.surface(np.dstack([x, 2 * np.sin(x / 3) * np.cos(z / 4), z]))


def microseconds(work: Callable[[int], object], count: int = QUERIES) -> float:
    start = time.perf_counter()
    for index in range(count):
        work(index)
    return (time.perf_counter() - start) / count * 1e6


def measure(triangles: int) -> None:
    corners = hills(triangles).corners()
    print(f"{len(corners):,} triangles: built in {microseconds(lambda _: Solid(corners), 3) / 1e3:.0f} ms")
    level, random = Solid(corners), np.random.default_rng(0)
    origins = random.uniform((-40, 2, -40), (40, 6, 40), (QUERIES, 3))
    directions = random.uniform((-1, -1, -1), (1, 0, 1), (QUERIES, 3))
    starts, ways = origins.tolist(), directions.tolist()
    print(f"  a ray: {microseconds(lambda n: level.ray(starts[n], ways[n])):.1f} µs (about 10)")
    print(
        f"  one of many rays: {microseconds(lambda _: level.rays(origins, directions), 5) / QUERIES:.2f} µs"
    )
    print(
        f"  an overlap: {microseconds(lambda n: level.overlaps((starts[n][0], 0, starts[n][2]), 0.5)):.1f} µs"
    )
    hero, camera = Character(level, (0, 3, 0)), FollowCamera(level)
    walk = microseconds(lambda n: hero.move((5 * math.cos(n / 200), 0, 5 * math.sin(n / 200))))
    print(f"  a character's move: {walk:.1f} µs")
    print(f"  a follow camera: {microseconds(lambda _: camera.follow(hero.position)):.1f} µs")


def measure_pieces() -> None:
    level, ball = Solid(), sdk.sphere()
    build = microseconds(lambda n: level.add(ball, sdk.transform((n % 15 * 3, 0, n // 15 * 3))), 200)
    door = level.add(sdk.box())

    def open_door(frame: int) -> None:
        door.move(sdk.transform((0, frame / 100, 0)))
        level.ray((0, 5, 0), (0, -1, 0))

    print(f"200 pieces of {len(ball.corners())} triangles: built in {build * 200 / 1e3:.0f} ms")
    print(f"  moving a box among them: {microseconds(open_door, 500):.0f} µs")


def main() -> None:
    Solid(sdk.box())  # compiles
    measure(50_000)
    measure(500_000)
    measure_pieces()
