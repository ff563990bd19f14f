"""The menu, replays and the sdk, at a usual size and at ten times that."""

import math
import statistics
import tempfile
import tracemalloc
from contextlib import chdir, closing
from pathlib import Path
from unittest.mock import Mock

from dreambox import Console, sdk
from dreambox.frontends.menu.drawing.painter import Painter
from dreambox.frontends.menu.navigation import Navigation
from dreambox.frontends.menu.pages import Context, carts
from dreambox.frontends.recording.input_recorder import InputRecorder
from dreambox.input.controls import KeyEvent
from dreambox.replay import Replay
from tools.bench.sdk import milliseconds_a_frame
from tools.bench.states import seconds

IDLE_CART = "def main(machine):\n    while True:\n        yield\n"


def menu(folder: Path, files: int) -> None:
    for number in range(files):
        (folder / f"game {number}.iso").touch()
    navigation = Navigation(lambda _, action: action(), lambda: None)
    with chdir(folder):
        navigation.open(lambda: carts.library(Context(Mock(), navigation, lambda: None), []))
    down, enter = KeyEvent("down", True), KeyEvent("return", True)
    while navigation.item.label != "Open a cart":
        navigation.handle(down)
    opening = seconds(lambda: navigation.handle(enter))
    with closing(Painter(2)) as painter:

        def scroll() -> None:
            navigation.handle(down)
            painter.paint(navigation)

        frame = statistics.median(seconds(scroll) for _ in range(100))
    print(
        f"a folder of {files:,} discs: opens in {opening * 1e3:.0f} ms, scrolls in {frame * 1e3:.1f} ms at 2x"
    )


def replay(folder: Path, frames: int) -> None:
    """The mouse moves in every frame."""
    (folder / "main.py").write_text(IDLE_CART)
    script = folder.with_name("script.txt")
    with Console(folder) as console, script.open("wb") as file, closing(InputRecorder(file)) as recorder:
        for frame in range(frames):
            recorder.add(console)
            console.machine.mouse.move(frame % 640, frame % 480)
            console.step()
        states: list[bytes] = []
        saving = seconds(lambda: states.append(console.save_state()))
    loading = seconds(lambda: Replay.load(script))
    tracemalloc.start()
    loaded = Replay.load(script)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    with loaded.boot(folder) as console:
        playing = seconds(lambda: loaded.play(console))
        restoring = seconds(lambda: console.load_state(states[0]))
    print(
        f"{frames // 3600} minutes of input: loads in {loading:.2f} s, plays in {playing:.1f} s, "
        f"{held / frames:.0f} bytes a line (500); "
        f"as a Python cart's state, saves in {saving:.2f} s, loads in {restoring:.1f} s"
    )


def scene(count: int) -> None:
    """Each is a draw of its own, on screen, with a character walking among them."""
    with Console() as console:
        side, box = math.isqrt(count), sdk.box(0.5)
        places = [sdk.transform((x - side / 2, 0, z - side / 2)) for x in range(side) for z in range(side)]
        view = sdk.Scene(console.machine, sdk.Camera((0, side, side), far=4 * side))
        solid = sdk.Solid(box, places)
        solid.add(sdk.plane(2 * side))
        hero = sdk.Character(solid, (0, 1, 0))

        def draw() -> None:
            view.clear()
            hero.move((1, 0, 0.3))
            for place in places:
                view.draw(box, place)

        cost = milliseconds_a_frame(console, draw, 100)
    print(f"{len(places):,} boxes, each a `scene.draw`: {cost:.1f} ms a frame")


def main() -> None:
    for topic, usual in (menu, 1000), (replay, 36_000):
        for size in usual, 10 * usual:
            with tempfile.TemporaryDirectory() as name:
                (folder := Path(name, "cart")).mkdir()
                topic(folder, size)
    for count in 1000, 10_000:
        scene(count)
