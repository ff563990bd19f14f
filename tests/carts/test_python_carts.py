"""Python carts, as folders and packed, and the console that steps them."""

import gc
import random
import re
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from carts.cart_makers import WINNER, dreambox, module, python_cart, write_files

from dreambox import Console, DreamboxError, Outcome
from dreambox.carts.errors import CartCrash
from dreambox.clock import Clock
from dreambox.storage import Files

needs_lazy_imports = pytest.mark.skipif(
    sys.version_info < (3, 15), reason="Windows is checked on Python 3.14"
)


@pytest.fixture(params=["folder", "packed"])
def make(request, tmp_path):
    def make(main, files=(), name="cart"):
        folder = python_cart(tmp_path / name, main, files)
        if request.param == "folder":
            return folder
        assert dreambox("pack", folder, "-o", tmp_path / f"{name}.dbx").exit_code == 0
        return tmp_path / f"{name}.dbx"

    return make


def play(cart, frames=10, **options):
    with Console(cart, **options) as console:
        console.step(frames)
    return console


def test_press_step_and_look(make):
    main = """
        def main(machine):
            while not machine.pads[0].start:
                machine.vdp.clear_color((0, 0, 80))
                yield
            machine.game.win()
            raise AssertionError
    """
    with Console(make(main)) as console:
        console.step(60)
        assert (console.outcome, console.title, console.sound.shape) == (None, "Test Cart", (800, 2))
        assert console.screen.shape == (480, 640, 3)
        assert (console.screen == (0, 0, 80)).all()
        console.press("start")
        console.step(60)
        assert (console.outcome, console.frame) == (Outcome.WIN, 61)
    with pytest.raises(DreamboxError, match="closed"):
        console.step()


def test_a_bare_machine():
    with Console(difficulty=7) as console:
        console.machine.vdp.clear_color((1, 2, 3))
        console.step(30)
        assert (console.machine.game.difficulty, console.machine.clock.seconds) == (7, 0.5)
        assert (console.screen == (1, 2, 3)).all()
        console.machine.game.lose()
        assert console.outcome is Outcome.LOSS
    with pytest.raises(DreamboxError, match="from 1 to 10"):
        Console(difficulty=42)


@pytest.mark.parametrize(
    ("ending", "outcome"),
    [
        ("return", Outcome.QUIT),
        ("sys.exit()", Outcome.QUIT),
        ("sys.exit(77)", Outcome.WIN),
        ("sys.exit(13)", Outcome.LOSS),
        ("machine.game.lose()", Outcome.LOSS),
    ],
)
def test_endings(tmp_path, ending, outcome):
    console = play(
        python_cart(tmp_path, f"import sys\ndef main(machine):\n    yield\n    {ending}\n    yield")
    )
    assert (console.outcome, console.frame) == (outcome, 2)


@pytest.mark.parametrize(
    ("main", "message"),
    [
        ("", "no `def main"),
        ("def main(machine): pass", "not a generator"),
        ("def main(): yield", "takes 0 positional arguments"),
        ("def main(machine:\n", r'(?s)SyntaxError.*main\.py", line 1'),
        ("import sys; sys.exit(3)", "SystemExit: 3"),
        ("import missing_module", "No module named 'missing_module'"),
        ("raise ValueError('\\x1b[2J')", r"ValueError: \\x1b\[2J"),
        (b"\xff\xfe", r"main\.py is not UTF-8 text"),
    ],
)
def test_mistakes(tmp_path, main, message):
    with pytest.raises(CartCrash, match=message):
        play(python_cart(tmp_path, main))


def test_a_traceback_shows_the_carts_lines_and_none_of_ours(make):
    helper = "\ufeffdef load(machine):\r\n    machine.files.read_bytes('/cd/gone')\r\n".encode()
    cart = make("import helper\ndef main(machine):\n    yield helper.load(machine)", {"helper.py": helper})
    with pytest.raises(CartCrash) as caught:
        play(cart)
    lines = [line.strip() for line in caught.value.trace.splitlines() if line.strip(" ^~")]
    assert lines[1:5] == [
        f'File "{cart / "main.py"}", line 3, in main',
        "yield helper.load(machine)",
        f'File "{cart / "helper.py"}", line 2, in load',
        "machine.files.read_bytes('/cd/gone')",
    ]
    assert len(lines) == 6
    assert isinstance(caught.value.__cause__, FileNotFoundError)


@pytest.mark.parametrize("main", ["oops(", "1 / 0"])
def test_a_traceback_from_loading_starts_in_the_cart(make, main):
    with pytest.raises(CartCrash) as caught:
        play(make(main))
    assert 'main.py", line 1' in caught.value.trace and caught.value.trace.count('File "') == 1


def test_every_way_to_import(make):
    main = """
        import importlib.util, json, math, pickle, colorsys
        import world.cave
        import loose.part as part
        from world import cave, SIZE
        from world.cave import Bat

        def main(machine):
            late = importlib.import_module("world.late")
            bat = pickle.loads(pickle.dumps(Bat(3)))
            assert cave is world.cave and importlib.util.find_spec
            assert (math.floor(1.5), json.dumps(1)) == (1, "1")
            machine.log((SIZE, cave.DEPTH, part.X, late.X, bat.wings, colorsys.MINE))
            yield
    """
    cave = """
        from __future__ import annotations
        from dataclasses import dataclass
        from . import SIZE
        DEPTH = SIZE + 1
        @dataclass
        class Bat:
            wings: int
    """
    files = {
        "world/__init__.py": "SIZE = 1",
        "world/cave.py": cave,
        "world/late.py": "from loose.part import X",
        "loose/part.py": "X = 5",
        "colorsys.py": "MINE = True",
        "math/table.txt": "a folder of assets",
        "JSON.py": "raise ImportError",
    }
    assert play(make(main, files)).log_lines == ["(1, 2, 5, 5, 3, True)"]
    assert not {"world", "loose", "main"} & sys.modules.keys()
    assert not hasattr(sys.modules.get("colorsys"), "MINE")


def test_consoles_in_threads_share_no_module(make):
    main = """
        def main(machine):
            for _ in range(20):
                import state
                state.count += 1
                yield
            machine.log(state.count)
    """
    carts = [make(main, {"state.py": f"count = {start}"}, f"cart{start}") for start in (0, 100)] * 3
    with ThreadPoolExecutor(6) as pool:
        assert [console.log_lines for console in pool.map(play, carts, [30] * 6)] == [["20"], ["120"]] * 3


def test_a_restart_sees_an_edit_and_leaves_nothing_behind(tmp_path):
    for value in "12":
        files = {
            "Game.v2.PY": "import level\ndef main(m):\n    yield m.log(level.X)",
            "level.py": f"X = {value}",
        }
        assert play(write_files(tmp_path, files) / "Game.v2.PY").log_lines == [value]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["Game.v2.PY", "level.py"]


def test_random_follows_the_clock(tmp_path):
    cart = python_cart(tmp_path, "from random import random\ndef main(m):\n    yield m.log(random())")
    assert play(cart).log_lines == play(cart).log_lines != play(cart, clock=Clock(5)).log_lines


def test_print_is_kept_for_the_crash_screen(tmp_path, capsys):
    console = play(python_cart(tmp_path, "def main(m):\n    yield print('a', 1, '\\a', sep='-', end='!')"))
    assert (capsys.readouterr().out, console.log_lines) == ("a-1-\\x07!", ["a-1-\\x07"])


@pytest.mark.parametrize("ending", ["machine.game.win()", "yield"])
def test_an_open_save_and_a_finally_block_survive_the_end(tmp_path, ending):
    main = f"""
        def main(machine):
            save = machine.files.create("/ma/save", 10)
            try:
                save.write(b"one ")
                {ending}
                yield
            finally:
                save.write(b"two")
    """
    play(python_cart(tmp_path / "cart", main), 1, data_dir=tmp_path)
    assert Files(data_dir=tmp_path).read_text("/ma/save") == "one two"


def test_interrupting_a_stuck_cart_quits(tmp_path, monkeypatch):
    monkeypatch.setattr("dreambox.console.GRACE", 0.05)
    with Console(python_cart(tmp_path, "def main(m):\n    while True:\n        pass\n    yield")) as console:
        threading.Timer(0.1, console.interrupt).start()
        console.step()
        assert console.outcome is Outcome.QUIT


def test_a_path_with_spaces_and_accents(make):
    assert play(make(WINNER, name="mon jeu d'été")).outcome is Outcome.WIN


def test_the_manuals_examples(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/carts.md").read_text()
    main, manifest, session = re.findall(r"```(?:python|toml)\n(.*?)```", manual, re.DOTALL)
    with Console(python_cart(tmp_path, main, {"cart.toml": manifest})) as console:
        console.press("start")
        console.step()
        assert (console.title, console.outcome) == ("My Game", Outcome.WIN)
    exec(session, {})


def test_no_way_of_printing_sends_control_codes_to_the_terminal(tmp_path):
    main = """
        import sys, traceback
        def main(machine):
            print("a", end="\\x1b[1m")
            sys.stdout.write("\\x1b[2m")
            sys.stderr.writelines(["\\x1b[3m"])
            traceback.print_exception(ValueError("\\x1b[4m"))
            yield
            raise ValueError("\\x1b[5m")
    """
    output = dreambox("run", python_cart(tmp_path, main), "--headless").output
    assert "\x1b" not in output
    assert all(f"\\x1b[{number}m" in output for number in range(1, 6))


@pytest.mark.parametrize("files", [{"main.py": "def main(machine):\n    yield"}, {"main.wasm": module()}])
def test_a_closed_consoles_memory_is_freed_without_waiting_for_the_collector(tmp_path, files):
    with Console(write_files(tmp_path, files)) as console:
        console.step()
    gc.collect()
    vdp = weakref.ref(console.machine.vdp)
    del console
    assert vdp() is None


def test_whatever_the_host_would_seed_is_seeded_by_the_clock(boot, tmp_path):
    main = """
        import copy, importlib, pickle, random
        import numpy as np
        from numpy.random import default_rng

        def main(machine):
            for _ in range(2):
                random.seed()
                np.random.seed()
                own = pickle.loads(pickle.dumps(copy.deepcopy(random.Random())))
                found = importlib.import_module("random")
                for source in (random, own, found, np.random, default_rng(), np.random.default_rng()):
                    machine.log(source.random())
            machine.log([random.Random(5).random(), np.random.default_rng(5).random()])
            yield
    """
    first, second = (boot(python_cart(tmp_path, main)) for _ in range(2))
    first.step()
    second.step()
    assert first.log_lines == second.log_lines and len(set(first.log_lines)) == 13
    assert first.log_lines[-1] == str([random.Random(5).random(), np.random.default_rng(5).random()])


@needs_lazy_imports
@pytest.mark.parametrize(("heading", "lazy"), [("", "lazy "), ("__lazy_modules__ = NAMES", "")])
def test_a_lazy_import_finds_what_a_plain_one_does(boot, tmp_path, heading, lazy):
    def log_of(heading, lazy):
        main = f"""
            NAMES = ["random", "numpy", "numpy.random", "importlib", "json", "hero"]
            {heading}
            {lazy}from random import Random
            {lazy}import numpy.random as chance
            {lazy}from numpy.random import default_rng
            {lazy}from importlib import import_module
            {lazy}from json import dumps
            {lazy}from hero import NAME

            def main(machine):
                numbers = [source.random() for source in (Random(), chance, default_rng())]
                yield machine.log((numbers, dumps, NAME, import_module("hero").NAME))
        """
        console = boot(python_cart(tmp_path, main, {"json.py": "dumps = 'own'", "hero.py": "NAME = 'Ann'"}))
        console.step()
        return console.log_lines

    assert log_of("", "") == log_of(heading, lazy) != []


@needs_lazy_imports
def test_modules_may_import_each_other_lazily(make):
    files = {
        "cat.py": "lazy from dog import BARK\nMEOW = 1\ndef hear(): return BARK",
        "dog.py": "from cat import MEOW\nBARK = MEOW + 1\nprint('loaded')",
    }
    main = "import cat\ndef main(machine):\n    print('started')\n    yield print(cat.hear())"
    assert play(make(main, files)).log_lines == ["started", "loaded", "2"]


def test_a_carts_folder_is_listed_once_for_all_its_imports(boot, tmp_path):
    console = boot(python_cart(tmp_path, "import os, sys, math, json\ndef main(machine):\n    yield"))
    with patch.object(console.cart.volume, "entries", wraps=console.cart.volume.entries) as entries:
        console.step()
    assert entries.call_count == 1


@pytest.mark.parametrize("source", [b"# caf\xe9", b"\n\nname = 'caf\xe9'", "name = 1".encode("utf-16")])
def test_a_module_that_is_not_utf_8_is_named(make, source):
    with (
        Console(make("import words", {"words.py": source})) as console,
        pytest.raises(CartCrash, match=r"words\.py is not UTF-8 text"),
    ):
        console.step()
