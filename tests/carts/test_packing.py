"""What `pack` leaves out, what it refuses, and the discs that it makes."""

import shutil
import subprocess
import zipfile

import pytest
from carts.cart_makers import dreambox, module, python_cart, write_files
from frontends.commands import invoke, posix_only

from dreambox import Console, Outcome
from dreambox.carts.cart import open_cart
from dreambox.storage import Files, archive, open_volume, volume

BY_HAND = "dreambox-input 1\ndifficulty 8\nclock 2001-01-01\ncard ma blank\n30 tap start\n"
DISC_FILES = {
    "main.wasm": module("(call $game_win)"),
    "content/a long name, with é.tar.gz": bytes(range(256)) * 9,
    "content/a long name, the other.gz": b"",
    "a/b/c/d/e/f/g/h/i/" + "n" * 100: b"deep",
    "no_suffix": b"1",
    **{f"many/similar_name_{number}.txt": b"%d" % number for number in range(120)},
}


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return python_cart(tmp_path / "game")


def packed_files(folder, name="out.dbx"):
    assert dreambox("pack", folder, "-o", folder.parent / name).exit_code == 0
    with open_volume(folder.parent / name) as packed:
        return {path for path, entry in packed.walk() if not entry.is_dir} - {"cart.toml", "main.py"}


@pytest.mark.parametrize("output", ["out.dbx", "out.iso"])
def test_saves_are_left_out_at_any_depth_and_under_any_name(game, output):
    deep = game / "tests" / "data"
    Files(None, deep).write_text("/ma/diary", "private")
    shutil.copy(deep / "memcard_a.sav", deep / "backup.bin")
    dreambox("card", "export", "diary", "-o", deep / "diary.dat", "--data-dir", deep)
    invoke("run", game, "--headless", "--record-input", deep / "run")
    dreambox("card", "export", "diary", "--raw", "-o", deep / "diary.raw", "--data-dir", deep)
    recording = (deep / "run").read_bytes()
    (deep / "noted").write_bytes(b"\xef\xbb\xbf# a good run\r\n" + recording.replace(b"\n", b"\r\n"))
    dreambox("pack", game, "-o", deep / "older")
    dreambox("pack", game, "-o", deep / "older.iso")
    kept = {"win.txt": BY_HAND, "notes": "DBMC is a card's signature", "env/sky.txt": "", "bin/level": ""}
    write_files(deep, {**kept, "with a card": BY_HAND + "card mb eJwDAAAAAAE=\n"})
    write_files(deep, {"with an answer": BY_HAND + '9 answer "typed" 0 "my password"\n'})
    assert packed_files(game, output) == {f"tests/data/{name}" for name in kept}


def test_a_raw_save_stays_out_of_a_moved_cart_until_it_is_renamed(game, tmp_path):
    Files(None, "cards").write_text("/ma/level", "private")
    for output in (game / "level.bin", "cards/level.bin"):
        dreambox("card", "export", "level", "--raw", "-o", output, "--data-dir", "cards")
    assert not list(tmp_path.glob("cards/*.raw-save"))  # outside a cart there is no need
    moved = game.rename(tmp_path / "moved")
    (moved / "level.bin").write_text("private, and edited")
    assert packed_files(moved) == set()
    (moved / "level.bin").rename(moved / "first.bin")
    assert packed_files(moved) == {"first.bin"}


@pytest.mark.parametrize(
    "marker",
    ["tools/py/pyvenv.cfg", "a/b/conda-meta/history", "web/node_modules/x", "target/CACHEDIR.TAG"],
)
def test_an_environment_is_left_out_and_counts_against_no_limit(game, monkeypatch, marker):
    with open_cart(game) as cart:
        hashes = cart.content_hash, cart.code_hash
    environment = (
        marker.replace("node_modules/", "node_modules//").rpartition("/")[0].removesuffix("conda-meta")
    )
    write_files(game, {marker: "", **{f"{environment}/{number}.py": "#" * 999 for number in range(30)}})
    monkeypatch.setattr(volume, "MAX_ENTRIES", 20)
    monkeypatch.setattr(volume, "MAX_BYTES", 900)
    assert packed_files(game) == set()
    with open_cart(game) as cart:
        assert (cart.content_hash, cart.code_hash) == hashes


def test_an_environment_made_in_the_carts_own_folder(game):
    own = {"lib/helpers.py", "scripts/boss.txt"}
    parts = ["pyvenv.cfg", "bin/activate", "lib/python3.12/site-packages/a.py", *own]
    assert packed_files(write_files(game, dict.fromkeys(parts, ""))) == own


@posix_only
def test_a_link_into_what_is_left_out_is_left_out(game):
    write_files(game, {"venv/pyvenv.cfg": "", "venv/pip.conf": "token", "art/a": ""})
    (game / "config").symlink_to("venv/pip.conf")
    (game / "alias").symlink_to("art/a")
    assert packed_files(game) == {"art/a", "alias"}


def test_a_result_that_would_not_run_does_not_replace_a_good_one(game, monkeypatch):
    packed_files(game)
    write_files(game, {"level": bytes(1 << 20)})
    monkeypatch.setattr(archive, "ANY_RATIO_BYTES", 1000)
    result = dreambox("pack", game, "-o", "out.dbx")
    assert (
        result.exit_code == 1 and "out.dbx was not written" in result.stderr and ".part" not in result.stderr
    )
    with zipfile.ZipFile("out.dbx") as kept:
        assert kept.namelist() == ["cart.toml", "main.py"]
    assert dreambox("pack", game, "-o", "out.wasm").exit_code == 1


@pytest.mark.parametrize("output", ["out.dbx", "out.iso"])
def test_a_running_cart_is_replaced_and_goes_on_reading_its_own_files(game, output):
    packed_files(write_files(game, {"level": "old"}), output)
    with Console(output) as console:
        packed_files(write_files(game, {"a": bytes(9000), "level": "newer"}), output)
        assert console.machine.files.read_text("/cd/level") == "old"
    with Console(output) as console:
        assert console.machine.files.read_text("/cd/level") == "newer"


@pytest.fixture
def disc(tmp_path):
    dreambox("pack", write_files(tmp_path / "game", DISC_FILES), "-o", tmp_path / "game.ISO")
    return tmp_path / "game.ISO"


def test_a_disc_runs_holds_every_file_and_is_repeatable(disc, tmp_path):
    with Console(disc) as console:
        console.step()
        assert console.outcome is Outcome.WIN
        assert {name: console.machine.files.read_bytes(f"/cd/{name}") for name in DISC_FILES} == DISC_FILES
    first = disc.read_bytes()
    assert first[0x8000:0x8006] == b"\1CD001" and b"RRIP_1991A" in first and len(first) % 2048 == 0
    (tmp_path / "game" / "main.wasm").touch()
    assert dreambox("pack", tmp_path / "game", "-o", disc).exit_code == 0
    assert disc.read_bytes() == first


def test_a_disc_from_elsewhere_is_not_replaced_and_a_long_name_is_refused(disc, tmp_path):
    (tmp_path / "other.iso").write_bytes(disc.read_bytes().replace(b"DREAMBOX PACK", b"SOMEBODY ELSE"))
    assert "would overwrite" in dreambox("pack", tmp_path / "game", "-o", tmp_path / "other.iso").stderr
    write_files(tmp_path / "game", {"é" * 81: ""})
    assert "160 bytes" in dreambox("pack", tmp_path / "game", "-o", disc).stderr


@pytest.mark.skipif(not shutil.which("xorriso"), reason="xorriso is not installed")
def test_xorriso_reads_the_disc(disc, tmp_path):
    command = ["xorriso", "-abort_on", "WARNING", "-osirrox", "on", "-indev", disc, "-extract", "/", "out"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert {name: (tmp_path / "out" / name).read_bytes() for name in DISC_FILES} == DISC_FILES
