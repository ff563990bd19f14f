"""`--profile`, and Python's own profiler and debugger on a cart."""

import pstats
import re
import subprocess
import sys
import threading
from contextlib import closing

import pytest
import wasmtime
from click.testing import CliRunner
from debug.c_carts import c_cart

from dreambox.cli import main
from dreambox.debug import profiler
from dreambox.debug.profiler import Profiler
from dreambox.devices.game import Outcome

CART = """\
import numpy as np
from dreambox.vdp import Factor, Topology

def think():
    total = 0
    for number in range(200_000):
        total += number
    return total

def corners(size):
    return np.array([[x * size, y * size, 0, 1, 0, 0, 0, 0] for x, y in [(-1, 1), (-1, -1), (1, 1)]], "f4")

def main(machine):
    machine.vdp.blend_func(Factor.ONE, Factor.ONE)
    while True:
        think()
        machine.vdp.submit_vu(Topology.TRIANGLES, corners(0.01))
        machine.vdp.submit_vu(Topology.TRIANGLES, np.tile(corners(1), (200, 1)))
        yield
"""
STUCK_IN_FRAME_3 = """(module
  (import "env" "vdp_setVsyncHandler" (func $handle (param i32)))
  (memory (export "memory") 1)
  (table (export "table") 2 funcref)
  (elem (i32.const 1) $tick)
  (global $frames (mut i32) (i32.const 0))
  (func $tick
    (global.set $frames (i32.add (global.get $frames) (i32.const 1)))
    (loop (br_if 0 (i32.eq (global.get $frames) (i32.const 3)))))
  (func (export "main") (param i32 i32) (result i32) (call $handle (i32.const 1)) (i32.const 0)))"""


@pytest.fixture
def cart(tmp_path):
    (tmp_path / "main.py").write_text(CART)
    return tmp_path


def profile(console, frames):
    with closing(Profiler()) as made:
        for _ in range(frames):
            made.before(console)
            console.step()
            made.after(console)
        return "\n".join(made.report())


def rows_under(heading, report):
    return [row.split() for row in report.partition(heading)[2].split("\n\n")[0].splitlines()[1:]]


def test_the_report_names_the_busy_function_and_the_costly_draw(cart):
    interval = sys.getswitchinterval()
    result = CliRunner().invoke(main, ["run", str(cart), "--headless", "--frames", "20", "--profile"])
    assert result.exit_code == 0 and sys.getswitchinterval() == interval
    functions = {row[2]: (float(row[0]), float(row[1])) for row in rows_under("own    total", result.stderr)}
    assert 0 < functions["think"][0] <= functions["main"][1]
    large, small = rows_under("primitives", result.stderr)
    assert (large[1:4], small[1:4]) == (["1.0", "200", "main.py:18"], ["1.0", "1", "main.py:17"])


def test_a_webassembly_cart_is_sampled_too(boot, tmp_path):
    report = profile(boot(c_cart(tmp_path)), 30)
    assert rows_under("own    total", report)[0][2] == "think"
    assert re.search(r"1 +\S*game.c:11 in draw_floor, from \S*game.c:16 in tick", report)


def test_a_sampled_program_can_still_be_stopped(boot, tmp_path):
    (tmp_path / "main.wasm").write_bytes(wasmtime.wat2wasm(STUCK_IN_FRAME_3))
    console = boot(tmp_path)
    with closing(Profiler()) as made:
        for frame in (1, 2, 3):
            made.before(console)
            if frame == 3:
                threading.Timer(0.05, console.interrupt).start()
            console.step()
            made.after(console)
    assert console.outcome is Outcome.QUIT


def test_a_long_run_keeps_few_captures_and_a_short_one_says_so(console, monkeypatch):
    monkeypatch.setattr(profiler, "FIRST_SPACING", 2)
    assert "too short" in profile(console, 2)
    with closing(Profiler()) as made:
        for _ in range(100):
            made.before(console)
            console.machine.vdp.submit_vu(2, bytes(96))
            console.step()
            made.after(console)
        frames = int(re.search(r"averaged over (\d+)", "\n".join(made.report()))[1])
    assert profiler.MAX_CAPTURES // 2 < frames <= profiler.MAX_CAPTURES


def python(*tool, cart, typed=""):
    command = [sys.executable, *tool, "-m", "dreambox", "run", cart, "--headless", "--frames", "3"]
    return subprocess.run(
        command, input=typed, capture_output=True, text=True, timeout=240, check=True
    ).stdout


def test_cprofile_sees_the_cart(cart):
    python("-m", "cProfile", "-o", cart / "profile", cart=cart)
    assert pstats.Stats(str(cart / "profile")).get_stats_profile().func_profiles["think"].ncalls == "3"


def test_pdb_stops_at_a_breakpoint_in_the_cart(cart):
    typed = f"break {cart / 'main.py'}:8\ncontinue\np total\nclear 1\ncontinue\nquit\n"
    assert "19999900000" in python("-m", "pdb", cart=cart, typed=typed)


def test_so_does_a_call_of_breakpoint(cart):
    (cart / "main.py").write_text(CART.replace("    return total", "    breakpoint()\n    return total"))
    assert python(cart=cart, typed="p total\ncontinue\n" * 3).count("19999900000") == 3
