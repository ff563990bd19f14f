"""The commands that lead to `run`."""

from pathlib import Path

import pytest
from click.testing import CliRunner
from frontends.commands import invoke

from dreambox.cli import original
from dreambox.frontends.options import RunOptions


@pytest.fixture
def runs(monkeypatch, tmp_path):
    asked = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("dreambox.frontends.run.run", lambda options: asked.append(options) or 0)
    return asked


@pytest.mark.parametrize("words", ["game.iso", "demo", "mygame", "-f game.iso"])
def test_a_cart_alone_is_played(runs, words):
    Path("mygame").mkdir()
    assert invoke(*words.split(), "--frames", 2).exit_code == 0
    assert runs == [RunOptions(cart=words.split()[-1], frames=2)]


def test_a_mistyped_verb_and_options_without_a_cart_are_mistakes(runs):
    assert "No such command" in invoke("pakc", "game").stderr
    assert "CART" in invoke("run", "--headless").stderr
    assert not runs


def test_alone_it_opens_the_menu_only_at_a_terminal_with_a_display(runs, monkeypatch):
    assert "Commands:" in invoke().output and not runs
    monkeypatch.setattr("dreambox.cli._can_show_menu", lambda: True)
    invoke()
    assert runs == [RunOptions()]


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("-b -s build/debug.iso", RunOptions(cart="build/debug.iso")),
        ("--startcd=-odd.iso --skip-bios --wasm-debug", RunOptions(cart="-odd.iso", wasm_debug=True)),
        ("-bs g.iso", RunOptions(cart="g.iso")),
        ("", RunOptions()),
    ],
)
def test_the_originals_flags(runs, words, options):
    assert CliRunner().invoke(original.main, words.split()).exit_code == 0
    assert runs == [options]
