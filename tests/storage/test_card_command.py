from contextlib import chdir
from pathlib import Path

import pytest
from click.testing import CliRunner

from dreambox.cli import main
from dreambox.storage import Card, Files, Icon, default_card_folder


def card(*arguments, status=0, typed=None):
    result = CliRunner().invoke(main, ["card", *map(str, arguments)], typed, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.fixture(autouse=True)
def files(tmp_path, private_folders):
    files = Files(None, default_card_folder(), now=lambda: 936_878_400)
    files.write_text("/ma/doom", "E1M1", Icon(b"i" * 128, b"p" * 32))
    with chdir(tmp_path):
        yield files


def test_list_shows_both_cards_and_no_control_codes(files):
    files.write_text("/mb/\x1b[2J\n", "")
    lines = card("list").splitlines()
    assert lines[0].endswith("memcard_a.sav: 1 save, 4,192,256 bytes free")
    assert lines[1].split()[:3] == ["/ma/doom", "512", "bytes"]
    assert "1999-09-" in lines[1]
    assert lines[3].split()[0] == r"/mb/\x1b[2J\n"
    assert card().splitlines() == lines


def test_an_exported_save_keeps_its_name_icon_and_dates():
    card("export", "doom", "-o", "backup")
    card("import", "backup", "/mb", "--data-dir", "elsewhere")
    original = Card(default_card_folder() / "memcard_a.sav").read()
    assert list(Card(Path("elsewhere/memcard_b.sav")).read()) == list(original)


def test_raw_data_goes_out_and_in(files):
    card("export", "/ma/doom", "--raw", "-o", "level.dsg")
    assert Path("level.dsg").read_bytes() == b"E1M1".ljust(512, b"\0")
    card("import", "level.dsg")
    card("import", "level.dsg", "/mb/renamed")
    assert files.read_text("/ma/level.dsg") == files.read_text("/mb/renamed") == "E1M1"


def test_nothing_is_written_over_unasked(files):
    Path("doom").write_text("new")
    assert "--force" in card("export", "doom", "-o", "doom", status=1)
    assert "--force" in card("import", "doom", status=1)
    assert "memory card" in card(
        "export", "doom", "--force", "-o", default_card_folder() / "memcard_a.sav", status=1
    )
    assert files.read_text("/ma/doom") == "E1M1"
    card("import", "doom", "--force")
    assert files.read_text("/ma/doom") == "new"


@pytest.mark.parametrize("raw", [[], ["--raw"]])
def test_an_export_replaces_its_own_earlier_one(files, raw):
    card("export", "doom", "-o", "backup", *raw)
    files.write_text("/ma/doom", "E2M1")
    card("export", "doom", "-o", "backup", *raw)
    assert b"E2M1" in Path("backup").read_bytes()


def test_force_replaces_another_saves_export_but_no_script_or_carts_file(files):
    files.write_text("/ma/other", "other")
    card("export", "other", "-o", "backup")
    assert "--force" in card("export", "doom", "-o", "backup", status=1)
    card("export", "doom", "-o", "backup", "--force")
    assert b"E1M1" in Path("backup").read_bytes()
    Path("game").mkdir()
    for name, text in {"win.txt": "dreambox-input 1\n", "game/main.py": "import sys"}.items():
        Path(name).write_text(text)
        assert "would overwrite" in card("export", "doom", "-o", name, "--force", status=1)


def test_delete_asks_first(files):
    card("delete", "doom", typed="n\n", status=1)
    assert files.exists("/ma/doom")
    card("delete", "doom", "--yes")
    assert not files.exists("/ma/doom")
    assert "no save 'doom'" in card("delete", "doom", status=1)


def test_bad_imports_name_the_cause():
    card("export", "doom", "-o", "cut")
    Path("cut").write_bytes(Path("cut").read_bytes()[:-1])
    assert "cut is a damaged save" in card("import", "cut", status=1)
    assert "a whole card" in card("import", default_card_folder() / "memcard_a.sav", status=1)


def test_a_damaged_card_does_not_hide_the_other():
    (default_card_folder() / "memcard_b.sav").write_text("junk")
    output = card("list", status=1)
    assert "/ma/doom" in output
    assert "memcard_b.sav is damaged" in output


@pytest.mark.parametrize("place", ["/mc/", "/MB/doom", "/doom"])
def test_a_path_on_no_card_is_not_taken_for_a_name(files, place):
    Path("level").write_text("new")
    assert "is on no card" in card("import", "level", place, status=1)
    assert [entry.name for entry in files.entries("/ma/")] == ["doom"]
