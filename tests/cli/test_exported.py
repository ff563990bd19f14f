"""The command line of an exported game, with this Python standing in for the frozen one."""

import os
import sys

import pytest

from dreambox import cli
from dreambox.cli import exported as command_line
from dreambox.frontends import sdl
from dreambox.plumbing import exported
from dreambox.plumbing.folders import config_folder


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Gives the exit status, and the boxes that were shown."""
    boxes = []
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(exported, "contents", lambda: tmp_path)
    monkeypatch.setattr(exported, "game", lambda: exported.ExportedGame("Gems", "gems.py"))
    monkeypatch.setattr(sdl, "show_error", lambda *words: boxes.append(words))

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["Gems", *words])
        with pytest.raises(SystemExit) as exit:
            command_line.main()
        return exit.value.code, boxes

    return run


def test_it_plays_its_own_cart_with_the_options_of_run(start, tmp_path):
    (tmp_path / "game").mkdir()
    (tmp_path / "game" / "gems.py").write_text("def main(machine):\n    yield\n    machine.game.win()\n")
    assert start("--headless") == (77, [])


def test_a_failure_is_shown_and_kept_unless_nobody_watches(start, capsys):
    assert start("--headless") == (1, [])
    status, [(title, text)] = start()
    assert (status, title) == (1, "Gems has stopped") and "gems.py: no such file" in text
    assert "no such file" in (config_folder() / "crash.txt").read_text("utf-8")


def test_so_is_a_bug_of_ours(start, monkeypatch, capsys):
    monkeypatch.setattr(cli, "main", lambda words: 1 / 0)
    status, [(_, text)] = start()
    assert status == 1 and "ZeroDivisionError" in text
