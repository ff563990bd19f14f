import ctypes
import os
from pathlib import Path

import pytest
from frontends.commands import COUNTER, invoke, posix_only, write_cart
from frontends.windows import (
    VirtualController,
    choose,
    corner,
    dummy_drivers,
    key,
    play,
    push,
    shown,
    tap,
    until,
    until_page,
)

from dreambox.carts.bundled import bundled_carts
from dreambox.frontends.library.recents import recent_carts
from dreambox.frontends.menu.navigation import left_arrow
from dreambox.frontends.sdl import sdl2
from dreambox.frontends.sdl.window import Window
from dreambox.input import Button
from dreambox.plumbing import exported
from dreambox.settings import Settings, settings_path
from dreambox.storage import Files

pytestmark = pytest.mark.usefixtures(dummy_drivers.__name__)


@pytest.fixture
def cart():
    return write_cart(Path("counter.py"), COUNTER)


def in_game(picture):
    return not shown.menu and corner(picture)[2] == 80


def opening_the_menu():
    yield from until(in_game)
    tap("Escape")
    yield from until(lambda _: shown.menu)


def labels():
    return [item.label for item in shown.menu.page.items]


def drop(path):
    name = sdl2.SDL_malloc(4096)  # SDL frees it, if we do not take the event
    ctypes.memmove(name, os.fsencode(path) + b"\0", len(os.fsencode(path)) + 1)
    push(sdl2.SDL_DROPFILE, "drop", file=name)


def test_the_game_waits_while_the_menu_is_open_and_hears_none_of_its_keys(monkeypatch):
    body = "    machine.log('hello')\n" + COUNTER.replace(
        "yield", "yield print(machine.pads[0].buttons & ~1)"
    )

    def player():
        yield from until(in_game)
        key("L")
        yield from until(lambda picture: corner(picture)[1] == Button.A)
        yield from opening_the_menu()
        yield from choose("Log")
        assert labels()[0] == "hello"
        tap("Escape")
        yield from choose("Resume")
        yield from until(lambda picture: in_game(picture) and corner(picture)[1] == 0)
        yield from opening_the_menu()
        yield from choose("Quit")

    result = play(monkeypatch, player(), write_cart(Path("c.py"), body))
    assert result.exit_code == 0 and set(result.stdout.split()) == {"0"}


def test_a_pad_alone_opens_the_menu_and_rebinds_its_own_player(monkeypatch, cart):
    def player():
        yield from until(in_game)
        pad = VirtualController()

        def press(*names):
            for name in names:
                buttons = [getattr(sdl2, f"SDL_CONTROLLER_BUTTON_{part}") for part in name.split("+")]
                for down in (True, False):
                    for button in buttons:
                        pad.press(button, down)
                    yield
                    yield

        yield from press("BACK+START")
        yield from until_page("counter")
        assert not shown.menu.page.items[-1].note  # the chord was no play, so quitting would keep no state
        yield from press(*["DPAD_UP"] * 4, "A", "DPAD_DOWN", "A")
        assert shown.menu.prompt == "Press a key or a button for A"
        yield from press("Y", "B", "B")
        pad.press(sdl2.SDL_CONTROLLER_BUTTON_Y)
        yield from until(lambda picture: in_game(picture) and corner(picture)[1] == Button.A)

    play(monkeypatch, player(), cart)
    first, second, *_ = Settings.load(settings_path()).layout().controllers
    assert (first["a"], first["y"], second["a"]) == (("y",), (), ("a",))


def test_a_mouse_alone_opens_the_menu_and_changes_a_setting(monkeypatch, cart):
    monkeypatch.setattr("dreambox.frontends.desktop.suitable_size", lambda: (640, 502))

    def click(x, y, button=1):
        for kind, state in ((sdl2.SDL_MOUSEBUTTONDOWN, 1), (sdl2.SDL_MOUSEBUTTONUP, 0)):
            push(kind, "button", button=button, state=state, x=int(x) + 5, y=int(y) + 5)
        yield

    def player():
        yield from until(in_game)
        yield from click(300, 485)
        yield from until_page("counter")
        yield from click(*shown.menu.boxes[labels().index("Settings")][:2])
        for _ in range(2):
            yield from click(*left_arrow(shown.menu.boxes[labels().index("Volume")])[:2])
        assert shown.menu.item.value == "80%"
        for _ in range(2):
            yield from click(5, 5, button=3)
        yield from until(in_game)

    play(monkeypatch, player(), cart)
    assert Settings.load(settings_path()).preferences.audio_volume == 0.8


def test_a_second_player_gets_keys_which_the_first_loses(monkeypatch):
    body = COUNTER.replace("pads[0].buttons", "pads[1].buttons + 2 * machine.pads[0].buttons")

    def player():
        yield from opening_the_menu()
        yield from choose("Controls", "Controls of", "A")
        tap("L", "Escape", "Escape")
        key("L")
        yield from until(lambda picture: in_game(picture) and corner(picture)[1] == Button.A)
        yield from opening_the_menu()
        yield from choose("Controls", "Controls of", "Back to the defaults", "Yes")
        yield from choose("Controls of", last="Left")
        assert shown.menu.page.items[1].value == "L  /  A"

    play(monkeypatch, player(), write_cart(Path("c.py"), body))


def test_taking_a_key_that_one_game_suggests_leaves_other_games_their_controls(monkeypatch):
    write_cart(Path("game/main.py"), COUNTER)
    Path("game/cart.toml").write_text('format = 1\n[keyboard]\na = "z"\n')

    def player():
        yield from opening_the_menu()
        for control, name in (("B", "Z"), ("Y", "K")):
            yield from choose("Controls", control)
            tap(name)
            yield
            values = [item.value.split()[0] for item in shown.menu.page.items[1:5]]
            tap("Escape")
            yield
        assert values == ["-", "Z", "-", "K"]

    play(monkeypatch, player(), "game")
    keys = Settings.load(settings_path()).layout().keyboards[0]
    assert [keys[name] for name in "abxy"] == [("l",), ("z",), (), ("k",)]


def test_the_menus_old_key_does_not_come_to_quit(monkeypatch, cart):
    def player():
        yield from opening_the_menu()
        yield from choose("Controls", "Controls of", last="Left")
        yield from choose("Menu")
        tap("M")
        yield

    play(monkeypatch, player(), cart)
    hotkeys = Settings.load(settings_path()).layout().hotkeys
    assert (hotkeys["menu"], hotkeys["quit"]) == (("m",), ())


@posix_only
def test_a_broken_link_or_list_of_recent_carts_hides_no_game(monkeypatch, cart):
    Path("loop").symlink_to("loop")
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().with_name("recent.json").write_text("{}")

    def player():
        yield from choose("Open a cart")
        assert "counter.py" in labels()

    play(monkeypatch, player())


def test_the_picture_changes_during_play(monkeypatch, cart):
    def player():
        yield from opening_the_menu()
        yield from choose("Settings", "Resolution", last="Left")
        tap("Escape", "Escape")
        yield from until(lambda picture: in_game(picture) and picture.shape == (1920, 2560, 3))
        yield from opening_the_menu()
        yield from choose("Settings", "Resolution", "Resolution", "Picture tube")
        tap("Escape", "Escape")
        yield from until(
            lambda picture: not shown.menu and len(picture) == 960 and corner(picture) == (0, 0, 0)
        )

    play(monkeypatch, player(), cart)


def test_with_no_cart_games_are_chosen_played_and_continued(monkeypatch, cart):
    write_cart(Path("more/short.py"), "yield\nmachine.game.win()")
    titles = []
    monkeypatch.setattr(Window, "set_title", lambda window, title: titles.append(title))

    def player():
        yield from choose("Games")
        assert labels()[0] == "Sun Skimmer" and len(labels()) == len(bundled_carts()) + 1
        assert all(item.picture is not None for item in shown.menu.page.items[:-1])
        yield from choose("Open a cart", "counter.py")
        yield from until(in_game)
        tap("L")
        yield from until(lambda picture: corner(picture)[0] > 60)
        yield from opening_the_menu()
        yield from choose("Games", "Open a cart", "more", "short.py")
        yield from until_page("dreambox")
        yield from choose("Games")
        assert labels()[:2] == ["short", "counter"]
        assert "counter - dreambox" in titles and titles[-1] == "dreambox"
        yield from choose("counter")
        yield from until(lambda picture: "Loaded" in shown.bar and corner(picture)[0] > 60)

    assert play(monkeypatch, player()).exit_code == 0


def test_an_exported_game_offers_no_other_and_is_not_among_the_recent_ones(monkeypatch, cart):
    monkeypatch.setattr(exported, "game", lambda: exported.ExportedGame("Counter", cart.name))

    def player():
        yield from opening_the_menu()
        assert "Save state" in labels() and "Games" not in labels()

    play(monkeypatch, player(), cart)
    assert not recent_carts()


def test_a_dropped_cart_plays_only_once_it_is_trusted(monkeypatch, cart):
    write_cart(
        Path("game/main.py"), "open('ran', 'w').close()\nmachine.vdp.clear_color((1, 2, 3))\nwhile 1: yield"
    )
    Path("game/cart.toml").write_text("format = 1\n")
    invoke("pack", "game", "-o", "game.dbx")
    monkeypatch.setenv("DREAMBOX_CONFIG", "another user")
    Path("notes.txt").write_text("not a cart")

    def player():
        yield from until(in_game)
        drop("notes.txt")
        yield from until_page("It cannot be played")
        assert "notes.txt" in shown.menu.page.text
        drop("game.dbx")
        yield from until_page("Trust this cart?")
        tap("Return")
        yield from until_page("counter")
        assert not Path("ran").exists()
        drop("game.dbx")
        yield from until_page("Trust this cart?")
        yield from choose("Trust it and play")
        yield from until(lambda picture: corner(picture) == (1, 2, 3))

    assert play(monkeypatch, player(), cart, "--trust").exit_code == 0


def test_a_save_is_listed_with_its_icon_and_deleted_only_after_a_yes(monkeypatch):
    from PIL import Image

    from dreambox.storage import Icon

    files = Files(data_dir=os.environ["DREAMBOX_DATA"])
    files.write_text("/mb/best", "1", Icon.from_image(Image.new("RGB", (16, 16), (255, 0, 0))))

    def player():
        yield from choose("Memory cards")
        assert labels() == ["Card A", "Card B", "best"]
        assert (shown.menu.page.items[2].picture == (255, 0, 0)).all()
        for answer, remains in (("Cancel", True), ("Delete it", False)):
            yield from choose("best", last="Delete")
            yield from choose(answer)
            assert files.exists("/mb/best") == remains

    play(monkeypatch, player())
