from pathlib import Path

from frontends.commands import COUNTER, write_cart
from frontends.display.test_peripherals import (
    corner,
    dummy_drivers,  # noqa: F401
    key,
    play,
    until,
)

from dreambox.debug.frame import read_frame
from dreambox.debug.history import pixel_histories
from dreambox.debug.page.server import Server


def pages():
    return sorted(Path().glob("dreambox-*.html"))


def settled():
    """The colour of a game that has stopped."""
    colors = [None]
    yield from until(lambda picture: colors.append(corner(picture)) or colors[-20:] == colors[-1:] * 20)
    return colors[-1]


def test_the_key_captures_one_frame_and_leaves_a_paused_game_paused(monkeypatch):
    seen, opened = [], []
    monkeypatch.setattr(Server, "open_in_browser", lambda server: opened.append(server.page.frame.number))

    def player():
        yield from until(lambda picture: corner(picture)[2] == 80)
        key("F1")
        yield from settled()
        key("F9")
        yield from until(lambda _: opened)
        seen.append((yield from settled()))
        key("Escape")

    assert play(monkeypatch, player(), write_cart(Path("c.py"), COUNTER)).exit_code == 0
    (page,) = pages()
    assert opened == [read_frame(page).number]
    history = pixel_histories(read_frame(page).capture, [(0, 0)])[0, 0]
    assert [history[-1].color[:3]] == seen
    assert history[-1].color[0] == (history[0].color[0] + 1) % 256
