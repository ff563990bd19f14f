"""What 0.1.0 wrote still opens whole. Its settings and its inspector's page are tested beside their readers.

The cart counts its boots in a save, and logs a greeting from its own files with the count so far.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
from frontends.commands import invoke
from PIL import Image


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("0.1.0.zip"), tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DREAMBOX_CONFIG", "config")


def boot(*words):
    return invoke("run", "game.dbx", "--headless", "--frames", 1, *words)


def test_its_cart_is_still_trusted_and_finds_its_save_on_the_card(monkeypatch):
    assert "hello 3\n" in boot("--data-dir", "cards").stderr
    monkeypatch.setenv("DREAMBOX_CONFIG", "another user")
    assert "--trust" in boot().stderr


def test_its_exported_save_is_imported():
    assert invoke("card", "import", "visits.dbsave", "--data-dir", "new").exit_code == 0
    assert "hello 3\n" in boot("--data-dir", "new").stderr


def test_its_recording_plays_to_the_same_end_from_the_card_that_it_holds():
    result = invoke("run", "game.dbx", "--headless", "--input", "recording.txt", "--screenshot", "now.png")
    assert result.exit_code == 77 and "hello 2\n" in result.stderr and "differently" not in result.stderr
    with Image.open("now.png") as now, Image.open("end.png") as then:
        assert np.array_equal(now, then)
