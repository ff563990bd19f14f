"""A wins, and B loses."""

from collections.abc import Iterator

from dreambox import Machine, sdk


def main(machine: Machine) -> Iterator[None]:
    scene, canvas, ring = sdk.Scene(machine), sdk.Canvas(machine), sdk.torus(1.5, 0.5)
    while not machine.pads[0].b:
        if machine.pads[0].a:
            machine.game.win()
        scene.clear((20, 60, 140))
        scene.draw(ring, sdk.transform(pitch=machine.clock.seconds, roll=0.5), color=(255, 200, 40))
        canvas.text("A wins, and B loses", 320, 440, align="center")
        yield
    machine.game.lose()
