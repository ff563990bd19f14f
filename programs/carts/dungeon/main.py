"""Ember Keep: light the four braziers, and leave by the gate."""

from collections.abc import Generator, Iterator

from dreambox import Machine, sdk

from .keep import Keep
from .quest import HEARTS, Quest

GOLD, WHITE, DIM = (255, 210, 90), (255, 255, 255), (110, 100, 170)


def main(machine: Machine) -> Iterator[None]:
    keep, controls, canvas = Keep(machine), sdk.Controls(machine), sdk.Canvas(machine)
    logo, heart, ember = map(keep.assets.image, ("logo.png", "heart.png", "ember.png"))
    canvas.font, large = (sdk.Font(machine, size, bold=True, outline=3) for size in (22, 48))
    camera, mouse, launched = keep.camera, machine.mouse, machine.game.args_valid

    def play(quest: Quest) -> Iterator[None]:
        mouse.captured, camera.yaw, camera.pitch = True, 0, 0.2
        while quest.hero.hearts and quest.frames_left and not quest.won:
            (x, y), (turn, tilt) = controls.direction, controls.pad.right_stick
            camera.yaw -= 0.045 * turn + 0.004 * mouse.motion[0] + 0.01 * x
            camera.pitch = min(max(camera.pitch - 0.03 * tilt + 0.003 * mouse.motion[1], 0), 1.1)
            quest.step(camera.steer(x, y), controls.pressed("a"), controls.held("x", "b") or mouse.left)
            quest.draw()
            for n in range(HEARTS):
                canvas.sprite(heart, 14 + 38 * n, 14, color=WHITE if n < quest.hero.hearts else DIM)
            for n in range(4):
                canvas.sprite(ember, 478 + 36 * n, 12, color=WHITE if n < len(quest.fires) else DIM)
            canvas.text(str(quest.frames_left // 60), 320, 6, font=large, align="center", color=GOLD)
            canvas.text("Light the braziers" if quest.cold else "Run for the gate!", 320, 440, align="center")
            yield

    def offer_another_go(quest: Quest) -> Generator[None, None, bool]:
        keep.play_music("win" if quest.won else "loss", loop=False)
        quest.hero.facing = camera.steer(0, -1)
        winners = [quest.hero] if quest.won else quest.foes
        for each in quest.hero, *quest.foes:
            glad = each in winners and each.hearts > 0
            each.moves.play("Cheer" if glad else "Die", loop=glad)
        result = "You escaped!" if quest.won else "Out of time" if quest.hero.hearts else "You have fallen"
        for frame in range(180 if launched else 600):
            asking = frame > 90 and not launched
            if asking and controls.pressed("a", "start"):
                return controls.pressed("a")
            quest.hero.move()
            quest.draw()
            canvas.text(result, 320, 80, font=large, align="center", color=GOLD)
            canvas.text("Jump to play again" if asking else "", 320, 440, align="center")
            yield
        return False

    quest = Quest(keep, machine.game.difficulty)
    while not launched and not controls.pressed("start", "a"):
        camera.yaw, camera.pitch = 0.5 - machine.clock.seconds / 12, 0.08
        quest.draw()
        canvas.sprite(logo, 0, 4)
        canvas.text("Press Start", 320, 440, align="center", color=GOLD)
        yield
    yield from play(quest)
    while (yield from offer_another_go(quest)):
        quest = Quest(keep, min(quest.difficulty + 2, 10) if quest.won else quest.difficulty)
        yield from play(quest)
    if quest.won:
        machine.game.win()
    machine.game.lose()
