"""Ember Keep: whole games through the pad, its art tool, and the tutorial that builds it."""

import re
import shlex
from math import dist, hypot
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from dreambox import Outcome, sdk
from dreambox.carts.bundled import bundled_carts
from dreambox.cli import main
from tools.dungeon import figures, level, pictures, sound

CART = bundled_carts()["dungeon"]
TUTORIAL = Path(__file__).parents[2] / "docs" / "dungeon-tutorial.md"
LAUNCHED = {"launcher_size": (640, 480)}
DRAWING = "Scene.draw", "Scene.billboards", "Scene.shadows", "Scene.bloom", "Canvas.sprite", "Canvas.text"
# Columns and rows of the plan in tools/dungeon/level.py: past each brazier in turn, and then out.
ROUTE = [
    (9, 17), (8, 19), (3.5, 19), (4, 18), (4, 15), (4.5, 14), (4.5, 10), (3, 8), (3, 5), (3, 7),
    (7, 7), (15, 7), (15, 9), (22, 10), (22, 9), (22, 5), (22, 9), (21, 10), (21, 15), (22, 19), (21, 15),
    (12, 15), (12, 1),
]  # fmt: skip


def watch(monkeypatch, kind):
    """A list that gains each object of a class as it is made."""
    made, make = [], kind.__init__

    def make_and_note(self, *arguments, **options):
        make(self, *arguments, **options)
        made.append(self)

    monkeypatch.setattr(kind, "__init__", make_and_note)
    return made


class Pilot:
    """It plays through the pad, and knows only where everyone is and which way the camera looks."""

    def __init__(self, monkeypatch, route=ROUTE, fights=True, jumps=True):
        self.fighters, self.cameras = watch(monkeypatch, sdk.Character), watch(monkeypatch, sdk.FollowCamera)
        self.route = [(2 * (column - 12), 2 * (row - 11)) for column, row in route]
        self.fights, self.jumps = fights, jumps

    def steer(self, console):
        (hero, *foes), pad = self.fighters, console.machine.pads[0]
        x, y, z = hero.position
        if len(self.route) > 1 and dist(self.route[0], (x, z)) < 1.2:
            del self.route[0]
        east, south = self.route[0][0] - x, self.route[0][1] - z
        east, south = (part / hypot(east, south) for part in (east, south))
        right, forward = self.cameras[0].steer(1, 0), self.cameras[0].steer(0, 1)
        pad.tilt("left", *(round(east * axis.x + south * axis.z, 2) for axis in (right, forward)))
        below = hero.solid.ray((x + east / 2, y + 1, z + south / 2), (0, -1, 0))
        threatened = any(foe.hearts and dist(foe.position, hero.position) < 2.6 for foe in foes)
        at_the_brink = below is not None and below.point[1] < -0.3
        for button, wanted in (
            ("a", self.jumps and at_the_brink and not pad.a),
            ("x", self.fights and threatened),
        ):
            (pad.press if wanted else pad.release)(button)


def play(console, pilot, frames):
    """The loudness of each frame. Most of a frame's time goes on the picture, so that is left out."""
    loudness = []
    with pytest.MonkeyPatch.context() as patch:
        for call in DRAWING:
            patch.setattr(f"dreambox.sdk.{call}", lambda *_, **__: None)
        while console.outcome is None and len(loudness) < frames:
            console.step(draw=False)
            loudness.append(np.abs(console.sound.astype(int)).max())
            pilot.steer(console)
    return loudness


def test_a_pilot_wins_and_is_offered_a_harder_game(boot, monkeypatch, assert_picture):
    pilot, console = Pilot(monkeypatch), boot("dungeon", difficulty=3)
    console.press("start")
    loudness = play(console, pilot, 2400)
    assert np.median(loudness) > 4000 and max(loudness) < 32767
    console.step()
    assert_picture(console, "pictures/dungeon-won.png")
    assert len(pilot.fighters) == 1 + 15
    console.press("a")
    console.step()
    assert len(pilot.fighters) == (1 + 15) + (1 + 17)


def test_the_hardest_game_can_be_won(boot, monkeypatch):
    pilot, console = Pilot(monkeypatch), boot("dungeon", difficulty=10, **LAUNCHED)
    play(console, pilot, 3000)
    assert console.outcome is Outcome.WIN


@pytest.mark.parametrize(
    "folly", [{"fights": False}, {"route": [(12, 12), (10, 12)], "jumps": False}], ids=["skeletons", "lava"]
)
def test_a_reckless_knight_falls(boot, monkeypatch, folly):
    pilot, console = Pilot(monkeypatch, **folly), boot("dungeon", difficulty=6, **LAUNCHED)
    play(console, pilot, 2000)
    assert console.outcome is Outcome.LOSS and pilot.fighters[0].hearts == 0


def test_the_gate_holds_until_the_time_is_up(boot, monkeypatch):
    pilot, console = Pilot(monkeypatch, route=ROUTE[-1:]), boot("dungeon", difficulty=10, **LAUNCHED)
    console.step()
    for foe in pilot.fighters[1:]:
        foe.hearts = 0
    play(console, pilot, 6000)
    assert console.outcome is Outcome.LOSS and 80 < console.frame / 60 < 84
    assert -16 < pilot.fighters[0].position.z < -15


def test_the_mouse_looks_and_swings(boot, monkeypatch):
    pilot, console = Pilot(monkeypatch), boot("dungeon", **LAUNCHED)
    console.step()
    console.machine.mouse.move(0, 0, 1, 0, 100, 50)
    console.step()
    assert console.machine.mouse.captured
    assert (pilot.cameras[0].yaw, pilot.cameras[0].pitch) == pytest.approx((-0.4, 0.35))
    assert pilot.fighters[0].moves.animation == "Attack"


def test_its_code_is_under_250_lines():
    assert sum(len(path.read_bytes().splitlines()) for path in CART.glob("*.py")) < 250


def test_the_tool_makes_the_files_that_it_plays_with(boot, assert_picture, tmp_path):
    dreambox("unpack", "dungeon", "-o", tmp_path / "keep")
    assets = tmp_path / "keep" / "assets"
    for path in assets.iterdir():
        path.unlink()
    for maker in pictures, figures, level, sound:
        maker.write(assets)
    assert {path.name for path in assets.iterdir()} == {path.name for path in (CART / "assets").iterdir()}
    console = boot(tmp_path / "keep")
    console.step(20)
    # The tool uses libm and an FFT, whose last bits depend on the machine.
    assert_picture(console, "pictures/dungeon-title.png", tolerance=24, pixels=300)


def dreambox(*arguments):
    result = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def apply_diff(diff):
    name, _, hunks = diff.partition("\n")
    path = Path(name.split()[1])
    for hunk in hunks.split("@@\n"):
        lines = [line or " " for line in hunk.splitlines()]
        old, new = ("".join(f"{line[1:]}\n" for line in lines if line[0] in kept) for kept in (" -", " +"))
        text = path.read_text("utf-8")
        assert text.count(old) == 1, old
        path.write_text(text.replace(old, new), "utf-8")


def test_each_step_of_the_tutorial_runs_and_the_last_is_the_bundled_game(boot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    played = 0
    for step in TUTORIAL.read_text("utf-8").split("\n## "):
        blocks = re.findall(r"^```(\w*)\n(.*?)^```", step, re.DOTALL | re.MULTILINE)
        for kind, text in blocks:
            if kind == "diff":
                apply_diff(text)
            elif kind:
                name, _, content = text.partition("\n")
                Path(name.removeprefix("# ")).write_text(content, "utf-8")
            for command, *words in map(shlex.split, [] if kind else text.splitlines()):
                if command == "cd":
                    monkeypatch.chdir(*words)
                elif command == "rm":
                    for name in words:
                        Path(name).unlink()
                else:
                    unattended = ["--headless", "--frames", "1"] if words[0] == "run" else []
                    dreambox(*(word for word in words if word != "--watch"), *unattended)
        if any(kind in ("diff", "python") for kind, _ in blocks):
            console = boot(Path.cwd())
            console.press("up", "x")
            console.step(15)
            assert len(np.unique(console.screen[::4, ::4])) > 100
            played += 1
    assert played == 6
    for path in *CART.glob("*.py"), CART / "cart.toml":
        assert Path(path.name).read_text("utf-8") == path.read_text("utf-8")
