"""No command writes over a file that is not its own earlier output."""

import shutil
import wave
from pathlib import Path

import pytest
from carts.cart_makers import python_cart, write_files
from frontends.commands import invoke, posix_only
from PIL import Image

from dreambox.storage import Files

RUN = "run game --headless --frames 1"
COMMANDS = {
    f"{RUN} --screenshot": ".png",
    f"{RUN} --record": ".gif",
    f"{RUN} --wav": ".wav",
    f"{RUN} --record-input": ".txt",
    "inspect game -o": ".html",
    "convert art.png": ".png",
    "vu asm light.vu -o": ".bin",
    "vu asm light.vu --format c -o": ".h",
    "vu asm light.vu --format rust -o": ".rs",
    "vu dis light.vu -o": ".vu",
    "card export best --data-dir cards -o": ".dbsave",
    "pack game -o": ".dbx",
}
PROGRAM = "ld r0 0\nst pos r0\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    python_cart(tmp_path / "game", files={"enemies.py": "SPEED = 3", "art/__init__.py": ""})
    write_files(tmp_path, {"light.vu": PROGRAM, "win.txt": "dreambox-input 1\n30 tap start\n"})
    Files(None, "cards").write_text("/ma/best", "1200")
    Image.new("RGB", (8, 8), "blue").save("art.png")


def write(command, path):
    return invoke(*command.split(), path)


def assert_kept(command, path):
    before = Path(path).read_bytes()
    result = write(command, path)
    assert result.exit_code == 1 and Path(path).name in result.stderr, result.output
    assert Path(path).read_bytes() == before


@pytest.mark.parametrize("command", COMMANDS)
def test_a_rerun_needs_no_flag_in_a_cart_or_out_of_it(command):
    for path in 2 * [f"game/art/out{COMMANDS[command]}", f"out{COMMANDS[command]}"]:
        assert write(command, path).exit_code == 0


@pytest.mark.parametrize("command", COMMANDS)
def test_other_files_are_kept_whatever_they_are_called(command):
    invoke("pack", "game", "-o", "other.dbx")
    others = ["cards/memcard_a.sav", "win.txt", "game/enemies.py", "game/art/__init__.py", "other.dbx"]
    for other in others[: -1 if command.startswith("pack") else None]:
        assert_kept(command, shutil.copy(other, Path(other).with_name(f"copy{COMMANDS[command]}")))


def test_a_carts_own_art_and_sound_are_kept():
    for name in ("title.png", "intro.gif"):
        Image.new("RGB", (640, 480), "red").save(f"game/art/{name}")
    with wave.open("game/art/theme.wav", "wb") as sound:
        sound.setparams((2, 2, 48000, 0, "NONE", ""))
    assert_kept(f"{RUN} --screenshot", "game/art/title.png")
    assert_kept(f"{RUN} --record", "game/art/intro.gif")
    assert_kept(f"{RUN} --wav", "game/art/theme.wav")
    assert_kept("host --headless demo --screenshot", "game/art/title.png")
    assert_kept("convert art.png", "game/art/title.png")


def test_a_screenshot_that_became_art_is_kept():
    write(f"{RUN} --screenshot", "game/shot.png")
    assert_kept(f"{RUN} --screenshot", shutil.copy("game/shot.png", "game/title.png"))
    assert_kept(f"{RUN} --screenshot", shutil.copy("art.png", "game/shot.png"))


def test_a_lone_python_cart_owns_its_folder():
    shutil.copy("game/main.py", "lone.py")
    assert_kept("run lone.py --headless --screenshot", "art.png")
    assert write(f"{RUN} --screenshot", "art.png").exit_code == 0


def test_an_edited_recording_and_a_hand_written_program_are_kept():
    write(f"{RUN} --record-input", "run.txt")
    recorded = Path("run.txt").read_text()
    Path("run.txt").write_text(recorded + "5 press a\n")
    assert_kept(f"{RUN} --record-input", "run.txt")
    Path("noted.txt").write_text(recorded + "# the boss\n")
    assert_kept(f"{RUN} --record-input", "noted.txt")
    assert (
        write(f"{RUN} --record-input", write_files(Path(), {"sent.txt": recorded}) / "sent.txt").exit_code
        == 0
    )
    assert_kept("vu dis light.vu -o", shutil.copy("light.vu", "mine.vu"))


@posix_only
def test_a_link_is_judged_by_its_target():
    shutil.copy("art.png", "game/title.png")
    Path("shot.png").symlink_to("game/title.png")
    assert_kept(f"{RUN} --screenshot", "shot.png")


def test_no_output_takes_a_cards_name_before_its_first_save():
    assert "memory card" in write(f"{RUN} --wav", "cards/memcard_b.sav").stderr
