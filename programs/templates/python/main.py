"""Roll the ball into every crate before the time runs out."""

import math
from collections.abc import Iterator

from pyglm import glm

from dreambox import Machine, sdk

SKY = (120, 190, 255)
SPEED = 0.12  # a frame


def main(machine: Machine) -> Iterator[None]:
    assets, controls = sdk.Assets(machine), sdk.Controls(machine)
    scene, canvas = sdk.Scene(machine), sdk.Canvas(machine)
    scene.fog = sdk.Fog(SKY, near=15, far=45)
    font = sdk.Font(machine, 28, bold=True, outline=2)

    wood, ping = assets.image("crate.png"), assets.sound("ping.wav")
    jelly = assets.program("jelly.vu")
    ball, crate = sdk.sphere(0.7), sdk.box(1.2)
    ground = sdk.plane(100, divisions=20, tiles=25)
    checks = sdk.Image(machine, [[255, 215], [215, 255]], smooth=False, mipmap=False)

    player = glm.vec3(0, 0.7, 0)
    crates = [glm.vec3(x, 1, z) for x, z in [(0, -5), (-6, -5), (-6, -11), (6, -11), (6, -5)]]
    frames_left = 60 * (22 - machine.game.difficulty)

    while crates and frames_left:
        x, y = controls.direction
        player += glm.vec3(x, 0, -y) * SPEED
        frames_left -= 1
        for place in crates.copy():
            if glm.distance(place, player) < 1.4:
                crates.remove(place)
                ping.play()

        scene.camera.position, scene.camera.target = player + glm.vec3(0, 5, 8), player + glm.vec3(0, 1, 0)
        scene.clear()
        scene.draw(ground, texture=checks, color=(110, 200, 90))
        scene.draw(ball, sdk.transform(player), program=jelly, color=(255, 80, 120), params=(0.08, 6, 9, 0))
        for place in crates:
            scene.draw(crate, sdk.transform(place, yaw=machine.clock.seconds), texture=wood)
        canvas.text(f"Crates: {len(crates)}", 16, 10, font=font)
        canvas.text(f"Time: {math.ceil(frames_left / 60)}", 624, 10, font=font, align="right")
        yield  # ends the frame

    message = "Out of time" if crates else "You win!"
    canvas.text(message, 320, 150, font=font, align="center", color=(255, 220, 70))
    for _ in range(90):
        yield  # the screen keeps its picture
    if crates:
        machine.game.lose()
    machine.game.win()
