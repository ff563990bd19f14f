"""A real `dreambox run`, driven over pipes as a launcher would."""

import os
import sys
from pathlib import Path

import pytest
from frontends.commands import COUNTER, invoke, started, wait_for, write_cart
from quilt import by_the_book as book

from dreambox.settings import settings_path

LAUNCH = ("-indiequilt", 7, 800, 600, "-iqframebuffer")
FRAME_LINE = (6 + 640 * 480 * 3) // 3 * 4 + 1
VK_SHIFT, VK_ESCAPE, VK_L = 0x10, 0x1B, 0x4C


def first_pixels(lines):
    for line in lines:
        assert len(line) == FRAME_LINE and line.endswith(b"\n")
        start = book.read(line[:12])
        assert start[:6] == b"\x80\x02\xe0\x01\x02\x00"
        yield tuple(start[6:])


def greeted(process):
    assert process.stdout.read(len(book.GREETING)) == book.GREETING
    return process.stdout


def test_with_frames_exactly_those_are_sent_and_nothing_else(tmp_path):
    noisy = """
    import os, sys
    game = machine.game
    print("told", game.difficulty, game.width, game.height, game.args_valid, repr(sys.stdin.read()))
    os.write(1, b"from C\\n")
    sys.__stdout__.write("round the side\\n")
    """
    with started("run", write_cart(tmp_path / "c.py", noisy + COUNTER), *LAUNCH, "--frames", 6) as process:
        process.stdin.close()
        assert list(first_pixels(greeted(process))) == [(frame, 0, 80) for frame in range(1, 7)]
        assert process.wait() == 0
        log = process.stderr.read().decode()
    assert all(text in log for text in ("told 7 800 600 True ''", "from C", "round the side"))


def test_headless_is_unpaced_with_none_of_the_users_settings_or_cards_but_still_hears_keys(tmp_path):
    body = """
    import time
    time.sleep = lambda seconds: seconds and print("paced")
    machine.files.write_text("/ma/s", "x")
    for _ in range(5):
        yield
    print("language", machine.preferences.language)
    while not machine.pads[0].a:
        yield
    machine.game.win()
    """
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_text('[preferences]\nlanguage = "fr"\n')
    with started("run", write_cart(tmp_path / "c.py", body), *LAUNCH, "--headless") as process:
        _, log = process.communicate(book.event(VK_L) + b"\n")
    assert process.returncode == 77 and b"language en" in log and b"paced" not in log
    assert not Path(os.environ["DREAMBOX_DATA"]).exists()


def test_a_reader_that_stalls_loses_whole_frames_and_the_game_plays_on(tmp_path):
    body = """
    for frame in range(1, 21):
        machine.vdp.clear_color((frame, 0, 0))
        yield
    print("done")
    machine.game.lose()
    """
    with started("run", write_cart(tmp_path / "c.py", body), *LAUNCH) as process:
        wait_for(process.stderr, "done")
        frames = [red for red, _, _ in first_pixels(greeted(process))]
        assert process.wait() == 13
    assert frames[-1] == 20 and frames == sorted(frames) and len(frames) < 20


def test_keys_and_mouse_arrive_past_malformed_lines_and_escape_quits(tmp_path):
    body = """
    while True:
        if machine.pads[0].buttons or machine.mouse.buttons:
            print("saw", int(machine.pads[0].buttons), *machine.mouse.state[:4])
        yield
    """
    with started("run", write_cart(tmp_path / "c.py", body), *LAUNCH, bufsize=0) as process:
        rubbish = b"\n\xff\xfe\nhello world!\n" + book.event(VK_ESCAPE)[:12] + b"\n" + b"!" * 200_000 + b"\n"
        process.stdin.write(rubbish + book.event(VK_SHIFT) + b"\r\n" + book.event(VK_SHIFT, True) + b"\n")
        assert wait_for(process.stderr, "saw").split()[1:] == ["512", "0", "0", "0", "0"]
        process.stdin.write(book.event(x=12, y=-1, scroll=-2, buttons=4) + b"\n")
        assert wait_for(process.stderr, "saw 0").split()[1:] == ["0", "12", "-1", "4", "-2"]
        process.stdin.write(book.event(VK_ESCAPE) + b"\n")
        assert process.stdout.read().endswith(b"\n")
        assert process.wait() == 0


def test_a_closed_output_is_a_quiet_quit_that_keeps_the_saves(tmp_path):
    body = """
    file = machine.files.create("/ma/open", 512)
    file.write(b"unflushed")
    """
    with started("run", write_cart(tmp_path / "c.py", body + COUNTER), *LAUNCH) as process:
        greeted(process).readline()
        process.stdout.close()
        assert process.wait() == 0
        assert [line for line in process.stderr if b"compil" not in line] == []
    assert b"unflushed" in Path(os.environ["DREAMBOX_DATA"], "memcard_a.sav").read_bytes()


def test_the_probe_runs_one_frame_touches_no_save_and_wins(tmp_path):
    body = """
    machine.files.write_text("/ma/probe", "x")
    print("difficulty", machine.game.difficulty)
    yield
    raise RuntimeError
    """
    words = "--data-dir", tmp_path / "cards", "-indiequilt", 42, 640, 480, "-iqframebuffer"
    with started("run", write_cart(tmp_path / "c.py", body), *words) as process:
        output, log = process.communicate()
    assert (process.returncode, output) == (77, book.GREETING)
    assert b"difficulty 3" in log and not (tmp_path / "cards").exists()


def test_a_crash_fails_the_probe(tmp_path):
    result = invoke(
        "run", write_cart(tmp_path / "c.py", "yield 1 / 0"), "-indiequilt", 42, 640, 480, "--headless"
    )
    assert result.exit_code == 1 and "ZeroDivisionError" in result.stderr


@pytest.mark.parametrize(("driver", "status"), [("dummy", 77), ("no such driver", 1)])
def test_a_probe_for_a_window_fails_where_there_is_no_display(monkeypatch, tmp_path, driver, status):
    monkeypatch.setenv("SDL_VIDEODRIVER", driver)
    with started("run", write_cart(tmp_path / "c.py", "yield"), "-indiequilt", 42, 640, 480) as process:
        assert process.wait() == status


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no #! lines")
def test_a_packed_cart_is_a_program_that_a_launcher_can_start(tmp_path, monkeypatch):
    write_cart(tmp_path / "game/main.py", "yield\nmachine.game.win()")
    (tmp_path / "game/cart.toml").write_text('format = 1\ntitle = "Game"\n')
    assert invoke("pack", tmp_path / "game", "-o", tmp_path / "game.dbx").exit_code == 0
    monkeypatch.setenv("DREAMBOX_CONFIG", str(tmp_path / "another user"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    with started(*LAUNCH, command=[tmp_path / "game.dbx"]) as process:
        assert set(first_pixels(greeted(process))) == {(0, 0, 0)}
        assert process.wait() == 77


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-indiequilt 11 640 480", "from 1 to 10, or 42"),
        ("-indiequilt 3 0 480", "the window is 0x480"),
        ("-indiequilt 3 640", "requires 3 arguments"),
        ("-indiequilt 3 wide 480", "'wide' is not a valid integer"),
        ("-iqframebuffer", "goes after -indiequilt"),
        ("--watch -indiequilt 3 640 480", "--watch cannot"),
    ],
)
def test_wrong_launcher_arguments_are_explained(words, message):
    result = invoke("run", "demo", *words.split())
    assert result.exit_code in (1, 2) and message in result.stderr and not result.stdout
