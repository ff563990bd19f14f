"""Levels to collide with. Run as a script, it prints a digest of a long walk through one."""

import hashlib

import numpy as np

from dreambox import sdk
from dreambox.sdk.collision import Character, FollowCamera, Solid


def block(low, high):
    return (sdk.box().corners() + 0.5) * np.subtract(high, low) + low


def quad(a, b, c, d):
    return np.array([[a, b, c], [a, c, d]], float)


def floor(y=0, size=30):
    return quad((-size, y, -size), (-size, y, size), (size, y, size), (size, y, -size))


def solid_of(*shapes):
    level = Solid()
    for shape in shapes:
        level.add(shape)
    return level


def cluttered_room(random):
    """A closed box of walls with no thickness, strewn with triangles and blocks."""
    shards = random.uniform((-5, 0, -5), (5, 1.5, 5), (25, 1, 3)) + random.uniform(-1, 1, (25, 3, 3))
    lows = random.uniform((-5, -1, -5), (4, 0, 4), (8, 3))
    return solid_of(block((-5, 0, -5), (5, 5, 5)), shards, *(block(low, low + 1) for low in lows))


def wander(hero, random, frames, speeds):
    for frame in range(frames):
        if frame % 20 == 0:
            velocity = random.uniform(-1, 1, 3) * (1, 0, 1) * random.choice(speeds)
            if random.random() < 0.3:
                hero.jump(random.choice(speeds))
        hero.move(velocity)
        yield hero.position


def digest():
    random, total = np.random.default_rng(1), hashlib.sha256()
    level = cluttered_room(random)
    hero, camera = Character(level, (0, 3, 0)), FollowCamera(level)
    for position in wander(hero, random, 1500, (3, 8, 500)):
        camera.yaw += 0.1
        camera.follow(position)
        near = [hit[:3] for hit in level.overlaps(position, 1)]
        total.update(bytes(hero._body) + camera.position.to_bytes() + repr(near).encode())
    for result in level.rays((0, 3, 0), random.uniform(-1, 1, (2000, 3))):
        total.update(result)
    return total.hexdigest()


if __name__ == "__main__":
    print(digest())
