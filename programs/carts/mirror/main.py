"""Render textures: a floor that mirrors the shapes above it, and a cube that shows them from overhead."""

import math
from collections.abc import Iterator

import numpy as np

from dreambox import Machine, sdk

SKY = (28, 22, 64)
COLORS = (255, 90, 90), (255, 210, 70), (80, 230, 150), (90, 170, 255)


def main(machine: Machine) -> Iterator[None]:
    scene, canvas = sdk.Scene(machine), sdk.Canvas(machine)
    reflection, overhead = (machine.vdp.alloc_render_texture(256, 256) for _ in range(2))
    shapes = sdk.torus(0.5, 0.22), sdk.cone(0.6, 1.3), sdk.sphere(0.65), sdk.cylinder(0.45, 1.1)
    cube, floor = sdk.box(1.7), sdk.plane(9)
    tiles = sdk.Image(machine, 0.35 + 0.65 * (np.indices((8, 8)).sum(axis=0) % 2), smooth=False, mipmap=False)
    front, above = sdk.Camera((0, 3, 7.5), (0, 0.4, 0)), sdk.Camera((0, 7.5, 0), aspect=1)

    def draw_shapes(side: int) -> None:
        """Above the floor when `side` is 1, and below it when it is -1."""
        time = machine.clock.seconds
        for index, (shape, color) in enumerate(zip(shapes, COLORS, strict=True)):
            angle = 0.6 * time + index * math.tau / len(shapes)
            place = sdk.transform(
                (3 * math.sin(angle), 1, 3 * math.cos(angle)), pitch=time + index, roll=time
            )
            scene.draw(shape, sdk.compose(sdk.transform(scale=(1, side, 1)), place), color=color)

    def draw_all(side: int) -> None:
        draw_shapes(side)
        place = sdk.transform((0, 1.5 * side, 0), yaw=0.4 * machine.clock.seconds, scale=(1, side, 1))
        scene.draw(cube, place, texture=overhead)

    while True:
        scene.camera = above
        with scene.onto(overhead):
            scene.clear((235, 235, 255))
            draw_shapes(1)
        scene.camera = front
        with scene.onto(reflection):
            scene.clear(SKY)
            draw_all(-1)
        scene.clear(SKY)
        canvas.sprite(reflection, 0, 0, scale=(640 / 256, 480 / 256))
        scene.draw(floor, texture=tiles, color=(150, 140, 230, 150))
        draw_all(1)
        yield
