import errno
import os
import signal
import wave
from contextlib import ExitStack
from io import FileIO
from pathlib import Path

import numpy as np
import pytest
from frontends.commands import COUNTER, invoke, posix_only, started, wait_for, write_cart
from PIL import Image

from dreambox import Console
from dreambox.frontends.loop.watch import Watcher

TONE = """
    import numpy
    machine.audio.play(machine.audio.alloc(numpy.linspace(0, 1, 100)), loop=True)
"""


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_headless_run_leaves_its_picture_sound_and_figures():
    cart = write_cart(Path("c.py"), TONE + COUNTER)
    outputs = "--screenshot", "s.png", "--wav", "s.wav", "--record", "s.gif"
    result = invoke("run", cart, "--headless", "--frames", 6, "--stats", *outputs)
    assert result.exit_code == 0 and not result.stdout
    assert (np.asarray(Image.open("s.png")) == (6, 0, 80)).all()
    with Console(cart) as console, wave.open("s.wav") as wav:
        assert wav.getparams()[:4] == (2, 2, 48000, 4800)
        for _ in range(6):
            console.step()
            assert console.sound.any() and wav.readframes(800) == console.sound.tobytes()
    with Image.open("s.gif") as gif:
        assert gif.n_frames == 3
    assert "frames:         6\n" in result.stderr and "of the budget of 1,200,000" in result.stderr


def test_a_headless_run_loads_no_window_television_or_packets():
    cart = write_cart(Path("c.py"), "yield\nyield print(*__import__('sys').modules)")
    with started("run", cart, "--headless", "--record", "s.gif") as process:
        loaded = set(process.stdout.read().decode().split())
    assert "dreambox.console" in loaded
    assert not loaded & {"sdl2", "dreambox.sdk", "dreambox.looks.television", "dreambox.quilt.packets"}


def test_too_many_threads_is_a_mistake_in_the_options():
    result = invoke("run", "demo", "--headless", "--threads", 257)
    assert result.exit_code == 2 and "256" in result.stderr


@pytest.mark.parametrize(
    ("ending", "status"), [("machine.game.win()", 77), ("machine.game.lose()", 13), ("", 0)]
)
def test_the_exit_status_tells_the_outcome(ending, status):
    assert invoke("run", write_cart(Path("c.py"), f"yield\n{ending}"), "--headless").exit_code == status


def test_headless_cards_are_throwaways_unless_given_a_folder():
    cart = write_cart(
        Path("c.py"), 'machine.files.write_text("/ma/s", f"level {machine.game.difficulty}")\nyield'
    )
    invoke("run", cart, "--headless")
    assert not Path(os.environ["DREAMBOX_DATA"]).exists()
    invoke("run", cart, "--headless", "--data-dir", "cards", "--difficulty", 9)
    assert b"level 9" in Path("cards/memcard_a.sav").read_bytes()


def test_with_no_display_only_a_run_with_frames_goes_on(monkeypatch):
    monkeypatch.delenv("SDL_VIDEODRIVER", raising=False)
    monkeypatch.setattr("dreambox.frontends.sdl.sdl2.SDL_GetCurrentVideoDriver", lambda: b"offscreen")
    cart = write_cart(Path("c.py"), COUNTER)
    assert invoke("run", cart, "--frames", 2).exit_code == 0
    result = invoke("run", cart)
    assert result.exit_code == 1 and "--headless" in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--screenshot c.py", "would overwrite c.py, which is an input"),
        ("--wav x --record x", "also given to --record"),
        ("--wav nowhere/x.wav", "there is no folder nowhere"),
    ],
)
def test_an_output_that_cannot_be_is_refused_before_the_play(words, message):
    result = invoke("run", write_cart(Path("c.py"), "yield print('ran')"), "--headless", *words.split())
    assert result.exit_code == 1 and message in result.stderr and not result.stdout


def test_a_full_disk_stops_the_run_and_leaves_the_old_recording(monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    words = "run", write_cart(Path("c.py"), COUNTER), "--headless", "--wav", "s.wav"
    invoke(*words, "--frames", 2)
    old = Path("s.wav").read_bytes()
    monkeypatch.setattr(wave.Wave_write, "writeframesraw", fail)
    result = invoke(*words)
    assert result.exit_code == 1 and "s.wav: No space left" in result.stderr
    assert Path("s.wav").read_bytes() == old and sorted(os.listdir()) == ["c.py", "s.wav"]  # noqa: PTH208


@posix_only
def test_stuck_carts_end_on_a_signal_with_their_saves_and_recordings():
    stuck = {
        "in Python": (signal.SIGINT, "while True: pass"),
        "its terminal closed": (signal.SIGHUP, "while True: pass"),
        "asleep": (signal.SIGTERM, "__import__('time').sleep(600)"),
        "holding the interpreter": (signal.SIGTERM, "sum(range(10**18))"),
    }
    save = "file = machine.files.create('/ma/s', 512)\nfile.write(b'unflushed')"
    with ExitStack() as stack:  # side by side, since each takes its time
        processes = {}
        for name, (number, line) in stuck.items():
            body = f"{save}\nyield\nmachine.log('stuck')\n{line}"
            words = "--headless", "--data-dir", name, "--wav", f"{name}.wav"
            processes[name] = stack.enter_context(
                started("run", write_cart(Path(f"{name}.py"), body), *words)
            )
            wait_for(processes[name].stderr, "stuck")
            processes[name].send_signal(number)
        for name, process in processes.items():
            assert process.wait() == 128 + stuck[name][0] and not process.stderr.read()
    for name in ("in Python", "its terminal closed", "asleep"):
        assert b"unflushed" in Path(name, "memcard_a.sav").read_bytes()
        with wave.open(f"{name}.wav") as wav:
            assert wav.getnframes() >= 800


@posix_only
def test_a_packed_python_cart_is_trusted_at_a_terminal_and_then_remembered(monkeypatch):
    write_cart(Path("game/main.py"), "yield\nmachine.game.win()")
    Path("game/cart.toml").write_text('format = 1\ntitle = "Game"\n')
    invoke("pack", "game", "-o", "game.dbx")
    monkeypatch.setenv("DREAMBOX_CONFIG", "another user")
    refused = invoke("run", "game.dbx", "--headless")
    assert refused.exit_code == 1 and "dreambox run game.dbx --trust" in refused.stderr
    ours, theirs = os.openpty()
    with FileIO(ours, "r+") as terminal, FileIO(theirs, "r+") as line:
        terminal.write(b"y\n")
        with started("run", "game.dbx", "--headless", stdin=line, stderr=line) as process:
            assert process.wait() == 77
        assert b"Trust it" in terminal.read(4096)
    assert invoke("run", "game.dbx", "--headless").exit_code == 77


def test_watching_restarts_on_a_save_and_outlives_errors():
    main = write_cart(Path("game/main.py"), "import part\nmachine.log(part.WORD)\nyield")
    Path("game/part.py").write_text("WORD = 'first'")
    with started(
        "run", "game", "--headless", "--watch", "--frames", 5, "--screenshot", "game/s.png"
    ) as process:
        wait_for(process.stderr, "first")
        wait_for(process.stderr, "the game ended (quit)")
        Path("game/part.py").write_text("WORD = (")
        wait_for(process.stderr, "SyntaxError")
        write_cart(main, "machine.log('stuck')\nwhile True: pass\nyield")
        wait_for(process.stderr, "stuck")
        write_cart(main, COUNTER)
        assert process.wait() == 0
    assert (np.asarray(Image.open("game/s.png")) == (5, 0, 80)).all()


def test_the_watcher_waits_for_a_save_to_settle_and_ignores_clutter(monkeypatch):
    monkeypatch.setattr("dreambox.frontends.loop.watch.POLL_SECONDS", 0)
    Path("art").mkdir()
    watcher = Watcher(write_cart(Path("c.py"), "yield"), [Path("out.wav")])
    for name in ("out.wav", ".c.py.swp", "c.py~", "dreambox-20010331-120000.png"):
        Path(name).write_text("x")
    assert [watcher.has_changed() for _ in range(2)] == [False, False]
    Path("art/ship.png").write_text("x")
    assert [watcher.has_changed() for _ in range(2)] == [False, True]
    watcher.reset()
    assert not watcher.has_changed()
