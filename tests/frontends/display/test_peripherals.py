"""Play in the window."""

import os
from pathlib import Path

import numpy as np
import pytest
from frontends.commands import COUNTER, invoke, write_cart
from frontends.windows import corner, dummy_drivers, key, play, push, shown, tap, until, until_bar
from PIL import Image

from dreambox.frontends.display import lettering
from dreambox.frontends.sdl import sdl2
from dreambox.input import Button
from dreambox.settings import settings_path

pytestmark = pytest.mark.usefixtures(dummy_drivers.__name__)


def has_caption(picture):
    return (picture[0, 0] != picture[-1, -1]).any()


def test_a_session_in_the_window_with_every_hotkey_replays_headless(monkeypatch):
    settings_path().parent.mkdir()
    settings_path().write_text('[keyboard]\nb = "z"\n')

    def player():
        yield from until(lambda picture: corner(picture)[2] == 80)
        key("F10")
        key("Z")
        yield from until(lambda picture: corner(picture)[1] == Button.B and "Recording" in shown.bar)
        key("F1")
        for _ in range(12):
            paused = yield
        key("F10")
        key("F12")
        for _ in range(4):
            assert corner((yield)) == corner(paused)
        key("F3")
        key("F11")
        key("F1")
        yield from until(lambda picture: corner(picture) != corner(paused) and has_caption(picture[60:]))

    cart = write_cart(Path("c.py"), '    machine.files.write_text("/ma/s", "saved")' + COUNTER)
    assert (
        play(monkeypatch, player(), cart, "--record-input", "s.txt", "--screenshot", "live.png").exit_code
        == 0
    )
    assert b"saved" in Path(os.environ["DREAMBOX_DATA"], "memcard_a.sav").read_bytes()
    for suffix in ("png", "gif"):
        with Image.open(*Path().glob(f"dreambox-*.{suffix}")) as image:
            assert not has_caption(np.asarray(image.convert("RGB"))) and image.size == (640, 480)
    invoke("run", cart, "--headless", "--input", "s.txt", "--screenshot", "replayed.png")
    assert Path("live.png").read_bytes() == Path("replayed.png").read_bytes()


def test_a_crash_stays_on_screen_until_the_window_is_closed(monkeypatch):
    shown, draw = [], lettering.crash_screen
    monkeypatch.setattr(lettering, "crash_screen", lambda *words: shown.append(words) or draw(*words))

    def player():
        yield from until(lambda picture: shown and np.array_equal(picture, draw(*shown[0])))

    result = play(monkeypatch, player(), write_cart(Path("c.py"), "machine.log('last words')\nyield 1 / 0"))
    assert result.exit_code == 1 and result.stderr.count("the cart crashed") == 1
    cause, trace, log, _ = shown[0]
    assert "ZeroDivisionError" in cause and "yield 1 / 0" in trace and log == ["last words"]


def test_closing_the_window_ends_a_stuck_cart(monkeypatch):
    def player():
        yield from until(lambda picture: corner(picture) == (1, 2, 3))

    cart = write_cart(Path("c.py"), "machine.vdp.clear_color((1, 2, 3))\nyield\nwhile True: pass")
    assert play(monkeypatch, player(), cart).exit_code == 0


@pytest.mark.parametrize(
    "draw",
    [
        lambda text: lettering.crash_screen(text, "", [], ""),
        lambda text: lettering.bar((("", text),), (640, 22)),
        lambda text: lettering.captioned(np.zeros((480, 640, 3), np.uint8), text),
    ],
)
def test_accented_letters_have_shapes_of_their_own(draw):
    assert len({draw(letter).tobytes() for letter in "eéèñ\N{SNOWMAN}"}) == 5
    assert np.array_equal(draw("e\N{COMBINING ACUTE ACCENT}"), draw("é"))


def test_any_amount_of_text_leaves_the_crash_screens_advice_readable():
    endless = "wide 漢字 " * 5000
    crowded = lettering.crash_screen(endless, f"{endless}\n" * 99, [endless] * 50, "Advice")
    assert np.array_equal(crowded[440:], lettering.crash_screen("", "", [], "Advice")[440:])


def test_the_first_seconds_show_the_keys_as_the_cart_and_the_player_bound_them(monkeypatch):
    settings_path().parent.mkdir()
    settings_path().write_text('[keyboard]\nb = "z"\n')
    write_cart(Path("game/main.py"), COUNTER)
    Path("game/cart.toml").write_text('format = 1\n[keyboard]\na = "tab"\nb = "x"\n')

    def player():
        yield from until_bar("Arrows D-pad W A S D Stick Tab A Z B K X O Y Enter Start Space Select Esc Menu")
        key("Tab")
        yield from until(lambda picture: corner(picture)[1] == Button.A)

    play(monkeypatch, player(), "game")


def test_keys_text_and_mouse_look_reach_a_python_cart_and_its_replay(monkeypatch):
    body = """
    name, turned = "", 0
    machine.mouse.captured = True
    while True:
        name += machine.keyboard.text
        turned += machine.mouse.motion[0]
        machine.vdp.clear_color((sum(name.encode()) % 256, turned // 10, 1 + machine.keyboard.held("e")))
        yield
    """
    captured = []
    monkeypatch.setattr(sdl2, "SDL_SetRelativeMouseMode", captured.append)
    monkeypatch.setattr(sdl2, "SDL_GetRelativeMouseMode", lambda: captured[-1:] == [True])

    def player():
        yield from until(lambda _: captured and sdl2.SDL_IsTextInputActive())
        key("E")
        push(sdl2.SDL_TEXTINPUT, "text", text="é".encode())
        push(sdl2.SDL_MOUSEMOTION, "motion", x=1, y=1, xrel=2000)
        yield from until(lambda picture: corner(picture) == (sum("é".encode()) % 256, 200, 2))
        tap("Escape")
        yield from until(lambda _: captured == [True, False])

    cart = write_cart(Path("c.py"), body)
    play(monkeypatch, player(), cart, "--record-input", "s.txt")
    invoke("run", cart, "--headless", "--input", "s.txt", "--screenshot", "s.png")
    assert Image.open("s.png").getpixel((0, 0))[:2] == (sum("é".encode()) % 256, 200)


def test_under_a_launcher_escape_quits(monkeypatch):
    def player():
        yield from until_bar("Esc Quit")
        tap("Escape")
        yield
        assert not shown.menu

    assert (
        play(monkeypatch, player(), write_cart(Path("c.py"), COUNTER), "-indiequilt", 3, 640, 480).exit_code
        == 0
    )
