import re
import shutil
import subprocess
import sys
from itertools import groupby

import pytest
from debug.c_carts import c_cart
from debug.scenes import TINT_PROGRAM, record, second_frame, tint_cart

from dreambox.carts.errors import CartCrash
from dreambox.debug.cart_code import CartCode
from dreambox.debug.frame import read_frame
from dreambox.debug.page import Page
from dreambox.vdp import capture
from dreambox.vdp.capture import DRAWS, Place

SDK_CART = """\
from dreambox import sdk
import props

def main(machine):
    scene = sdk.Scene(machine)
    while True:
        props.draw_box(scene)
        yield
"""
HOLDING_CART = """\
from dreambox import sdk

def main(machine):
    scene, canvas, box = sdk.Scene(machine), sdk.Canvas(machine), sdk.box()
    scene.camera = sdk.Camera((0, 0, 9), (0, 0, 0))
    while True:
        scene.draw(box, sdk.transform((0, 0, 2)), color=(255, 0, 0, 128))
        scene.draw(box, sdk.transform((0, 0, -2)), color=(0, 255, 0, 128))
        scene.draw(box)
        with canvas:
            canvas.rect(0, 0, 9, 9, (255, 0, 0))
            canvas.rect(9, 0, 9, 9, (255, 0, 0))
            canvas.text("a", 20, 20)
        yield
"""


def stacks_of_draws(frame):
    return [event.stack for event in frame.capture.events if event.call in DRAWS]


def test_a_draw_through_the_sdk_names_the_authors_lines(boot, tmp_path):
    (tmp_path / "main.py").write_text(SDK_CART)
    (tmp_path / "props.py").write_text("from dreambox import sdk\ndef draw_box(s):\n    s.draw(sdk.box())\n")
    Page(second_frame(boot(tmp_path)), {}).write(tmp_path / "frame.html")
    frame = read_frame(tmp_path / "frame.html")
    assert stacks_of_draws(frame) == [
        (
            Place("draw_box", "props.py", 3, "s.draw(sdk.box())"),
            Place("main", "main.py", 7, "props.draw_box(scene)"),
        )
    ]
    assert frame.sources[-1].name.endswith(".vu")


def test_draws_that_the_sdk_holds_back_name_the_lines_that_asked_for_them(boot, tmp_path):
    (tmp_path / "main.py").write_text(HOLDING_CART)
    stacks = stacks_of_draws(second_frame(boot(tmp_path)))
    assert [line for line, _ in groupby(stack[0].line for stack in stacks)] == [9, 8, 7, 11, 13]


def test_a_program_gets_its_source_from_the_carts_file_or_else_from_the_assembler(boot, tmp_path):
    (program,) = second_frame(boot(tint_cart(tmp_path))).sources
    assert (program.name, program.source) == ("vu/tint.vu", TINT_PROGRAM)
    console = boot(tmp_path)
    console.step()
    (tmp_path / "vu/tint.vu").write_text("edited since")
    (program,) = second_frame(console).sources
    assert (program.name, program.source) == ("<source>", TINT_PROGRAM)


def test_in_a_huge_frame_only_so_many_calls_are_placed(boot, tmp_path, monkeypatch):
    monkeypatch.setattr(capture, "MAX_PLACED_CALLS", 2)
    events = second_frame(boot(tint_cart(tmp_path))).capture.events
    assert [index for index, event in enumerate(events) if event.stack] == [0, 1, 4, 10]


def test_nothing_is_looked_up_unless_a_frame_is_captured(boot, tmp_path, monkeypatch):
    console, lookups = boot(tint_cart(tmp_path)), []
    monkeypatch.setattr(CartCode, "stack", lambda self: lookups.append(1) or ())
    second_frame(console)
    console.step(3)
    assert len(lookups) == 11


@pytest.mark.parametrize("flags", ["-O0 -g", "-O2 -g"])
def test_a_webassembly_draw_and_crash_name_function_file_and_line(boot, tmp_path, flags):
    console = boot(c_cart(tmp_path, flags))
    ((inner, outer),) = stacks_of_draws(record(console, lambda vdp: None))
    assert re.fullmatch(r".*game.c:11 in draw_floor .*game.c:16 in tick", f"{inner} {outer}")
    with pytest.raises(CartCrash, match=r"draw_floor\n +at .*game.c:12:\d+\n.*tick\n +at .*game.c:16"):
        console.step(40)


def test_a_stripped_module_gives_numbers(boot, tmp_path):
    ((inner, _),) = stacks_of_draws(second_frame(boot(c_cart(tmp_path, "-O2 -s"))))
    assert re.fullmatch(r"<wasm function \d+>", str(inner))


def test_damaged_line_numbers_cost_only_those(boot, tmp_path):
    module = c_cart(tmp_path) / "main.wasm"
    code = module.read_bytes()
    start = code.index(b".debug_info") + len(".debug_info")
    module.write_bytes(code[:start] + b"\xff" * 16 + code[start + 16 :])
    assert stacks_of_draws(second_frame(boot(tmp_path))) == [(Place("draw_floor"), Place("tick"))]


def test_the_rust_sdk_is_not_the_author(console):
    names = [
        "dbsdk_rs::vdp::submit_vu",
        "<dbsdk_rs::vdp::Texture as Drop>::drop",
        "game::draw",
        "core::ops::f",
    ]
    assert CartCode(console)._authors(map(Place, names)) == (Place("game::draw"),)


@pytest.mark.skipif(not shutil.which("gdb") or sys.platform != "linux", reason="needs GDB")
def test_gdb_steps_through_a_module(tmp_path):
    steps = ["set breakpoint pending on", "break game.c:11", "run", "continue", "print doubled", "next"]
    options = [word for step in steps for word in ("-ex", step)]
    run = [
        sys.executable,
        "-m",
        "dreambox",
        "run",
        c_cart(tmp_path),
        "--frames",
        "3",
        "--headless",
        "--wasm-debug",
    ]
    gdb = ["gdb", "-batch", "-nx"]
    session = subprocess.run([*gdb, *options, "--args", *run], capture_output=True, text=True, timeout=240)
    if "ptrace" in session.stderr:
        pytest.skip("this system lets no process be debugged")
    assert re.search(r"draw_floor \(frame=2\) at .*game.c:11.*\$1 = 4\n12\t", session.stdout, re.S), session
