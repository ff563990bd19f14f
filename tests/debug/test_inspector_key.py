from pathlib import Path

import pytest
from frontends.commands import COUNTER, write_cart
from frontends.windows import corner, dummy_drivers, key, play, until  # noqa: F401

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


@pytest.fixture
def opened(monkeypatch):
    frames = []
    monkeypatch.setattr(Server, "open_in_browser", lambda server: frames.append(server.page.frame))
    return frames


@pytest.mark.parametrize("options", [["--scale", "1"], ["--scale", "3", "--profile"]])
def test_the_key_captures_one_frame_and_leaves_a_paused_game_paused(monkeypatch, opened, options):
    seen = []

    def player():
        yield from until(lambda picture: corner(picture)[2] == 80)
        key("F1")
        yield from settled()
        key("F9")
        yield from until(lambda _: opened)
        seen.append((yield from settled()))

    assert play(monkeypatch, player(), write_cart(Path("c.py"), COUNTER), *options).exit_code == 0
    (page,) = pages()
    assert [frame.number for frame in opened] == [read_frame(page).number]
    history = pixel_histories(read_frame(page).capture, [(0, 0)])[0, 0]
    assert [history[-1].color[:3]] == seen
    assert history[-1].color[0] == (history[0].color[0] + 1) % 256


def test_a_frame_that_crashes_is_captured(monkeypatch, opened):
    def player():
        yield from until(lambda picture: corner(picture)[2] == 80)
        key("F9")
        yield from until(lambda _: opened)

    body = COUNTER.replace("yield", "yield 1 / (not machine.vdp.core.observer)")
    play(monkeypatch, player(), write_cart(Path("c.py"), body))
    assert "ZeroDivisionError" in opened[0].crash and len(opened[0].capture.events) == 1
