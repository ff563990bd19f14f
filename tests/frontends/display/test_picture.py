"""Scale and looks, as the command line and the window choose them."""

from pathlib import Path

import numpy as np
import pytest
from frontends.commands import COUNTER, invoke, write_cart
from frontends.windows import dummy_drivers, play, until
from PIL import Image

from dreambox import Console, sdk
from dreambox.frontends.display.auto_scale import AutoScale
from dreambox.frontends.loop.presenter import Presenter
from dreambox.input import MouseState
from dreambox.looks import Look

pytestmark = pytest.mark.usefixtures(dummy_drivers.__name__)

STRIPES = """
    from dreambox import sdk
    machine.preferences.video_output = 2
    canvas = sdk.Canvas(machine)
    for x in range(0, 640, 2):
        canvas.rect(x, 0, 1, 480, (255, 255, 255))
    while True:
        yield
"""


def is_grey(picture):
    return not np.ptp(np.asarray(picture), axis=2).any()


def scales(cost, magnification=4, seconds=60):
    auto, chosen = AutoScale(), []
    for frame in range(60 * seconds):
        chosen.append(auto.choose(magnification))
        auto.note(chosen[-1], cost(chosen[-1], frame))
    return [scale for scale, last in zip(chosen, [0, *chosen], strict=False) if scale != last]


def test_auto_takes_the_most_that_the_window_shows_and_the_machine_holds():
    assert scales(lambda scale, _: 0.2 * scale**2, magnification=2.25) == [2]
    assert scales(lambda scale, _: 1.5 * scale**2) == [4, 3, 2]
    assert scales(lambda scale, _: 40) == [4, 3, 2, 1]


@pytest.mark.parametrize("unit", np.linspace(0.4, 2.4, 21))
def test_auto_never_hunts(unit):
    noise = np.random.default_rng(1).uniform(0.9, 1.1, 3600)
    steps = scales(lambda scale, frame: unit * scale**2 * noise[frame])
    assert steps == sorted(steps, reverse=True)


def test_auto_ignores_a_loading_frame_and_recovers_from_a_heavy_level():
    assert scales(lambda scale, frame: 900 if frame % 100 == 0 else 1) == [4]
    assert scales(lambda scale, frame: scale**2 * (1.5 if frame < 600 else 0.2)) == [4, 3, 2, 3, 4]


@pytest.mark.parametrize(
    ("words", "size"), [("", 640), ("--scale 3", 1920), ("--antialias", 640), ("--look crt", 1280)]
)
def test_screenshots_and_gifs_follow_the_options(words, size):
    outputs = "--screenshot", "s.png", "--record", "s.gif"
    invoke("run", write_cart(Path("c.py"), COUNTER), "--headless", "--frames", 2, *outputs, *words.split())
    for name in ("s.png", "s.gif"):
        with Image.open(name) as image:
            assert image.width == size


@pytest.mark.parametrize(("words", "choice"), [("--scale 5", "'4'"), ("--look sepia", "crt-trinitron")])
def test_what_does_not_exist_is_refused_with_the_choices(words, choice):
    result = invoke("run", "demo", "--headless", *words.split())
    assert result.exit_code == 2 and choice in result.stderr


def test_a_games_video_output_shows_in_the_window_but_not_headless(monkeypatch):
    cart = write_cart(Path("c.py"), STRIPES)
    invoke("run", cart, "--headless", "--frames", 2, "--screenshot", "s.png")
    with Image.open("s.png") as image:
        assert np.asarray(image).any() and is_grey(image)
    play(monkeypatch, until(lambda picture: not is_grey(picture)), cart)


def test_the_mouse_is_in_the_consoles_pixels_at_any_scale_and_on_a_curved_tube():
    with Console(scale=3) as console:
        flat, curved = Presenter(None), Presenter(Look(tube="crt-curved"))
        console.machine.vdp.clear_color((0, 0, 0))
        sdk.Canvas(console.machine).rect(58, 48, 5, 5, (255, 255, 255))
        for presenter in (flat, curved):
            rows, columns = np.nonzero(presenter.picture(console).max(axis=2) > 99)
            pointed = presenter.on_screen(MouseState(round(columns.mean()), round(rows.mean()), 1))
            assert pointed == MouseState(60, 50, 1)
