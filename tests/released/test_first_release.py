"""What 0.1.0 wrote still opens whole. Its settings and its inspector's page are tested beside their readers.

The cart counts its boots in a save, and logs a greeting from its own files with the count so far.
Card B has a save that was resized, an empty one, and the gap that a deleted one left.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
from frontends.commands import invoke
from PIL import Image

from dreambox.storage import Card, Icon, Save

CAFE = Save("café", bytes(range(256)) * 4, 10**9, 10**9 + 60, Icon(bytes(range(128)), bytes(range(32))))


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


def test_its_cart_unpacks_to_every_file():
    assert "title:   Visits\n" in invoke("info", "game.dbx").stdout
    invoke("unpack", "game.dbx")
    assert sorted(path.name for path in Path("game").iterdir()) == ["cart.toml", "greeting.txt", "main.py"]


def test_its_card_keeps_names_data_dates_and_icons():
    assert list(Card(Path("cards/memcard_b.sav")).read()) == [CAFE, Save("empty", b"", 10**9, 10**9)]


def test_its_exported_saves_are_imported():
    invoke("card", "import", "cafe.dbsave", "/mb/", "--data-dir", "new")
    assert list(Card(Path("new/memcard_b.sav")).read()) == [CAFE]
    assert invoke("card", "import", "visits.dbsave", "--data-dir", "new").exit_code == 0
    assert "hello 3\n" in boot("--data-dir", "new").stderr


def test_its_recording_plays_to_the_same_end_from_the_card_that_it_holds():
    result = invoke("run", "game.dbx", "--headless", "--input", "recording.txt", "--screenshot", "now.png")
    assert result.exit_code == 77 and "hello 2\n" in result.stderr and "differently" not in result.stderr
    with Image.open("now.png") as now, Image.open("end.png") as then:
        assert np.array_equal(now, then)


def test_none_of_it_is_packed_into_a_cart():
    invoke("unpack", "game.dbx")
    names = ["cards/memcard_a.sav", "visits.dbsave", "recording.txt", "game.dbx"]
    for number, name in enumerate(names):
        shutil.copy(name, f"game/{number}")
    assert invoke("pack", "game", "-o", "again.dbx").stdout.count("left out") == len(names)
