"""`dreambox host`, with games that behave and games that do not."""

import shlex
import shutil
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
from frontends.commands import COUNTER, invoke, posix_only, write_cart
from PIL import Image
from quilt import by_the_book as book

from dreambox.devices.game import Outcome
from dreambox.frontends.loop.main_loop import MainLoop
from dreambox.input import MouseState
from dreambox.input.controls import KeyEvent
from dreambox.plumbing.file_kinds import SHEBANG
from dreambox.quilt import launcher_side
from dreambox.quilt.arguments import Launch
from dreambox.quilt.launcher_side import HostedGame
from dreambox.storage import Files, default_card_folder

RED = book.frame(1, 1, 14, b"\xf8\0")


def game(tmp_path, play, probe="sys.exit(77)", greeting=book.GREETING, name="game"):
    path = tmp_path / f"{name}.py"
    start = f"import os, sys, time\nRED = {RED}\nos.write(1, {greeting})\n"
    path.write_text(f"{start}if sys.argv[2] == '42':\n    {probe}\n{play}\n")
    return shlex.join([sys.executable, "-IS", str(path)])


def test_each_game_is_reported_in_turn_and_a_failure_stops_none(tmp_path):
    games = [game(tmp_path, f"sys.exit({status})", name=f"exits{status}") for status in (77, 5, 13, 0)]
    result = invoke("host", "--headless", *games)
    assert result.stdout.splitlines() == [f"{games[0]}: win", f"{games[2]}: loss", f"{games[3]}: quit"]
    assert result.exit_code == 1 and f"{games[1]}: it crashed with exit status 5" in result.stderr


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_the_greeting_sets_the_line_ending_both_ways(tmp_path, ending):
    expected = [book.event(x=3, y=4, scroll=127, buttons=1), book.event(0x41, True, 97, x=3, y=4, buttons=1)]
    play = f"""
assert sys.argv[1:] == ["-indiequilt", "9", "320", "200", "-iqframebuffer"]
wanted = {b"".join(line + ending for line in expected)}
os.write(1, RED + {ending})
sys.exit(77 if sys.stdin.buffer.read(len(wanted)) == wanted else 13)"""
    command, frames = shlex.split(game(tmp_path, play, greeting=b"IQFRAMEBUFFER1" + ending * 2)), []
    with HostedGame(command, Launch(9, 320, 200, True), frames.append, timeout=60) as hosted:
        hosted.handle(MouseState(3, 4, 1, 500))
        hosted.handle(KeyEvent("a", False, 97))
        MainLoop().run_until(hosted.outcome)
        assert hosted.outcome() is Outcome.WIN
    assert [frame.tolist() for frame in frames] == [[[[255, 0, 0]]]]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (
            {"play": "", "greeting": b"hello \x1b[2J"},
            r"in the probe, it wrote 'hello \x1b[2J', not IQFRAMEBUFFER1",
        ),
        ({"play": "", "greeting": b""}, "exited with status 0, and never wrote IQFRAMEBUFFER1"),
        ({"play": "", "probe": "sys.exit(0)"}, "in the probe, it exited with status 0, not 77"),
        (
            {"play": "os.write(1, RED + b'\\nloading...\\n')"},
            "frame 2: the line 'loading...' is not a packet",
        ),
        ({"play": "os.write(1, RED[:5]); sys.exit(77)"}, "in the middle of frame 1"),
        ({"play": "while True: os.write(1, b'!' * 65536)"}, "longer than any frame"),
    ],
)
def test_a_game_that_breaks_the_protocol_is_named_with_the_cause(tmp_path, parts, message):
    command = game(tmp_path, **parts)
    result = invoke("host", "--headless", command)
    assert result.exit_code == 1 and f"{command}: " in result.stderr and message in result.stderr


def test_a_game_that_hangs_is_ended(tmp_path):
    result = invoke("host", "--headless", "--timeout", 0.5, game(tmp_path, "time.sleep(600)"))
    assert result.exit_code == 1 and "it hangs" in result.stderr


def test_a_game_that_is_not_there(tmp_path):
    result = invoke("host", "--headless", tmp_path / "missing", "'")
    assert result.exit_code == 1
    assert "missing: in the probe, it cannot be started: " in result.stderr
    assert "neither a file nor a command" in result.stderr


def test_a_cart_is_hosted_up_to_a_frame_limit(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    cart, shot = write_cart(tmp_path / "a cart.py", COUNTER), tmp_path / "shot.png"
    result = invoke("host", cart, "--headless", "--timeout", 60, "--frames", 3, "--screenshot", shot)
    assert (result.exit_code, result.stdout) == (0, f"{cart}: quit\n")
    picture = np.asarray(Image.open(shot))
    assert picture.shape == (480, 640, 3) and picture[0, 0, 0] >= 3 and (picture[..., 2] == 80).all()


def test_a_zip_is_a_cart_and_its_run_bit_earns_no_trust(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    folder = write_cart(tmp_path / "game" / "main.py", "yield\nmachine.game.win()").parent
    (folder / "cart.toml").write_text("format = 1")
    cart = shutil.make_archive(str(folder), "zip", folder)
    folder.with_suffix(".zip").chmod(0o755)  # as every file on a memory stick has
    words = "host", cart, "--headless", "--timeout", 60
    assert invoke(*words).exit_code == 1
    assert invoke(*words, "--trust").stdout == f"{cart}: win\n"


@posix_only
@pytest.mark.parametrize(
    ("name", "first_line", "arguments"),
    [
        ("game.dbx", SHEBANG, ""),
        ("game", SHEBANG, ""),
        ("game.exe", SHEBANG, ""),
        ("game", b"#!/bin/sh\ntouch ran; exit 77\n", ""),
        ("game.iso ", b"#!/bin/sh\ntouch ran; exit 77\n", ""),
        ("game.dbx", SHEBANG, " --threads 1"),
    ],
)
def test_no_name_mode_or_first_line_is_consent(tmp_path, monkeypatch, capfd, name, first_line, arguments):
    monkeypatch.chdir(tmp_path)
    folder = write_cart(tmp_path / "source" / "main.py", "open('ran', 'w').close()\nyield").parent
    (folder / "cart.toml").write_text("format = 1")
    shutil.make_archive("made", "zip", folder)
    (tmp_path / name).write_bytes(first_line + (tmp_path / "made.zip").read_bytes())
    (tmp_path / name).chmod(0o755)
    assert invoke("host", f"./{name}{arguments}", "--headless", "--timeout", 60).exit_code == 1
    assert "If you trust its maker" in capfd.readouterr().err and not (tmp_path / "ran").exists()


def test_the_host_asks_for_trust_on_a_carts_behalf(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setattr("dreambox.frontends.host.ask", lambda cart: True)
    cart = write_cart(tmp_path / "game.iso" / "main.py", "yield\nmachine.game.win()").parent
    assert invoke("host", cart, "--headless", "--timeout", 60).stdout == f"{cart}: win\n"


def test_a_probe_may_win_before_it_greets(tmp_path):
    play = f"os.write(1, {book.GREETING})\nsys.exit(13)"
    assert invoke("host", "--headless", game(tmp_path, play, greeting=b"")).stdout.endswith(": loss\n")


def test_time_spent_suspended_is_not_held_against_a_game(tmp_path, monkeypatch):
    command = shlex.split(game(tmp_path, "sys.stdin.read(1)\nsys.exit(77)"))
    with HostedGame(command, Launch(3, 320, 200, True), print, timeout=60) as hosted:
        monkeypatch.setattr(launcher_side, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + 3600))
        assert hosted.outcome() is None
        hosted.handle(KeyEvent("a", True, 97))
        MainLoop().run_until(hosted.outcome)
        assert hosted.outcome() is Outcome.WIN


def test_a_game_that_is_ended_flushes_its_open_save(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setattr(launcher_side, "_GRACE_SECONDS", 60)
    body = "save = machine.files.create('/ma/a', 512)\nsave.write(b'kept')\nwhile True: yield"
    invoke("host", write_cart(tmp_path / "cart.py", body), "--headless", "--timeout", 60, "--frames", 2)
    assert Files(None, default_card_folder()).read_text("/ma/a") == "kept"
