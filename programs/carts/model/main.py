"""A lit, textured model. The d-pad turns it, and A morphs it."""

import math
from collections.abc import Iterator

import numpy as np

from dreambox import Machine, sdk


def knot(loops: int, reach: float) -> sdk.Mesh:
    """A tube along a path that winds about a ring."""
    along = np.linspace(0, math.tau, 161)[:, None]
    radius = 1.4 + reach * np.cos(loops * along)
    path = np.hstack([radius * np.cos(2 * along), radius * np.sin(2 * along), reach * np.sin(loops * along)])
    ahead = np.roll(path[:-1], -1, axis=0) - np.roll(path[:-1], 1, axis=0)
    ahead = np.vstack([ahead, ahead[:1]])
    side = np.cross(ahead, (0, 0, 1))
    up = np.cross(side, ahead)
    side, up = (axis / np.linalg.norm(axis, axis=1, keepdims=True) for axis in (side, up))
    around = np.linspace(0, math.tau, 13)[None, :, None]
    tube = 0.3 * (side[:, None] * np.cos(around) + up[:, None] * np.sin(around))
    return sdk.surface(path[:, None] + tube, tiles=(2, 20))


def main(machine: Machine) -> Iterator[None]:
    scene, canvas, controls = sdk.Scene(machine), sdk.Canvas(machine), sdk.Controls(machine)
    scene.camera.position, scene.fog = (0, 1.2, 5.5), sdk.Fog((24, 30, 72), near=6, far=20)
    squares = np.indices((2, 2)).sum(axis=0) % 2
    checks = sdk.Image(machine, np.kron(0.6 + 0.4 * squares, np.ones((32, 32))))
    model, floor = knot(3, 0.6).morphing_to(knot(5, 0.5)), sdk.plane(48, divisions=24, tiles=16)
    yaw = pitch = morph = 0.0
    while True:
        x, y = controls.direction
        yaw, pitch = yaw + 0.01 + 0.04 * x, pitch - 0.04 * y
        morph += (controls.held("a") - morph) / 8
        scene.clear()
        scene.draw(floor, sdk.transform((0, -2.6, 0)), texture=checks, color=(90, 130, 230))
        turn = sdk.transform(yaw=yaw, pitch=pitch)
        scene.draw(model, turn, texture=checks, color=(255, 170, 60), morph=morph)
        canvas.text("D-pad: turn    A: morph", 320, 445, align="center")
        yield
