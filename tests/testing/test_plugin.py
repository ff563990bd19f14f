"""The plugin as a user meets it: in a project of their own."""

import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from dreambox import DreamboxError
from dreambox.testing.pictures import MARK, Pictures

SCALE = "ld r0 0\nldc r1 0\nmul r0 r1 // scale\nshf r2 r0 yxzw 0b0111\nst pos r2\n"
CART = "def main(machine):\n    while True:\n        machine.vdp.clear_color((0, 0, %d))\n        yield\n"
PROJECT = """
def test_picture(boot, assert_picture):
    console = boot("game.py")
    console.step()
    assert_picture(console, "pictures/blue.png")

def test_program(vu):
    vu.run("scale.vu", {0: [1, 2, 3, 1]}, {0: [2, 2, 2, 1]}).expect(pos=[4, 2, 6])
"""


def run_pytest(folder, *options):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
    options = (*options, f"--basetemp={folder / 'temporary'}")
    return subprocess.run([*command, *options], cwd=folder, capture_output=True, text=True)


def failure(check, *arguments, **options):
    with pytest.raises(pytest.fail.Exception) as caught:
        check(*arguments, **options)
    return str(caught.value)


def test_an_unrelated_run_imports_nothing_heavy(tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\ndef test_it():\n"
        "    assert 'dreambox.testing' in sys.modules and not {'numpy', 'PIL'} & set(sys.modules)\n"
    )
    assert "1 passed" in run_pytest(tmp_path).stdout


def test_a_missing_picture_fails_until_it_is_stored(tmp_path):
    tests = tmp_path / "tests"
    tests.mkdir()
    for name, text in {"test_game.py": PROJECT, "game.py": CART % 80, "scale.vu": SCALE}.items():
        (tests / name).write_text(text)
    missing = run_pytest(tmp_path, "tests").stdout
    assert "1 failed, 1 passed" in missing and "no stored picture blue.png" in missing
    stored = tests / "pictures/blue.png"
    assert not stored.exists()
    updated = run_pytest(tmp_path, "tests", "--update-pictures").stdout
    assert "2 passed" in updated and f"updated {stored}" in updated
    assert Image.open(stored).getcolors() == [(640 * 480, (0, 0, 80))]


def test_a_wrong_value_names_its_vertex_component_and_line(vu):
    result = vu.run(SCALE, inputs={0: [[1, 2, 3, 1], [4, 5, 6, 1]]}, constants={0: [2, 3, 2, 1]})
    result.expect(pos=[[6, 2, 6, 0], [15, 8, 12, 0]], tex=[0, 0])
    assert failure(result.expect, pos=[[6, 2], [15, 9]]).splitlines() == [
        "vertex 1: pos.y is 8, not 9",
        "  actual   (15, 8, 12, 0)",
        "  expected (15, 9)",
        "  pos.y was last written at <source>:5: st pos r2",
        "  r2.y was last written at <source>:4: shf r2 r0 yxzw 0b0111",
        "  r0.x was last written at <source>:3: mul r0 r1",
        "    which read r0 = (4, 5, 6, 1), r1 = (2, 3, 2, 1)",
        "  1 of 2 vertices have a wrong pos",
    ]
    assert "r2.w is never written before that" in failure(result.expect, pos=[6, 2, 6, 1])
    assert "col.x is never written" in failure(result.expect, col=[1])


def test_raw_vertices_and_binaries_are_explained_too(vu):
    program = bytes(vu.assemble("ld r0 2 add r0 r0 st col r0"))
    vertices = bytes(32) + bytes(24) + bytes([51, 0, 0, 0]) + bytes(4)
    message = failure(vu.run(program, vertices=vertices).expect, col=[0])
    assert "vertex 1: col.x is 0.4" in message and "instruction 2: add r0 r0" in message
    assert "r0 = (0.2, 0, 0, 0)" in message


def test_tolerance_and_special_values(vu):
    result = vu.run("ld r0 0 st pos r0", {0: [1000, 0, np.nan, np.inf]})
    result.expect(pos=[1000.005, 5e-6, np.nan, np.inf])
    result.expect(pos=[1050], tolerance=0.1)
    for wrong in ([1000.02], [1000, 2e-5], [1000, 0, 0], [1000, 0, np.nan, -np.inf], [np.nan]):
        assert "vertex 0" in failure(result.expect, pos=wrong)


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ({}, "nothing to compare"),
        ({"color": [1]}, "no output 'color'"),
        ({"pos": [[1], [2]]}, r"shape \(2, 1\)"),
    ],
)
def test_a_comparison_that_cannot_be_made_is_an_error(vu, outputs, message):
    with pytest.raises(DreamboxError, match=message):
        vu.run("ld r0 0 st pos r0").expect(**outputs)


def test_a_changed_picture_leaves_the_actual_and_the_difference(console, tmp_path):
    updated = []
    store, check = (Pictures(tmp_path, tmp_path, updating, updated.append) for updating in (True, False))
    console.machine.vdp.clear_color((9, 9, 9))
    store(console, "grey.png")
    store(console, "grey.png")
    assert updated == [tmp_path / "grey.png"]
    check(console, "grey.png")
    changed = console.screen.copy()
    changed[20, 30, 1] += 1
    assert "The first is 30,20: (9, 10, 9), not (9, 9, 9)" in failure(check, changed, "grey.png")
    assert np.array_equal(Image.open(tmp_path / "grey-actual.png"), changed)
    marked = (np.asarray(Image.open(tmp_path / "grey-difference.png")) == MARK).all(axis=2)
    assert np.argwhere(marked).tolist() == [[20, 30]]
    check(changed, "grey.png", tolerance=1)
    check(changed, "grey.png", pixels=1)
    assert "is 640x480, and the screen 640x10" in failure(check, changed[:10], "grey.png")
    (tmp_path / "grey.png").write_text("version https://git-lfs")
    assert "cannot be read as a PNG" in failure(check, console, "grey.png")
