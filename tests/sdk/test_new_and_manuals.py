"""`dreambox new`, and the code in docs/tutorial.md and docs/api.md."""

import inspect
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from carts.cart_makers import require_c_compiler
from click.testing import CliRunner

from dreambox import Outcome, sdk
from dreambox.cli import main
from dreambox.vdp import Vdp
from tools.gltf_maker import creature

ROOT = Path(__file__).parents[2]
TUTORIAL, API, SCENE, LIGHTING, MODELS = (
    (ROOT / "docs" / f"{name}.md").read_text("utf-8")
    for name in ("tutorial", "api", "scene", "lighting", "models")
)


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def dreambox(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


def run_python(*arguments, cwd):
    result = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def model_for_the_examples():
    file = creature(200, 3, ["Idle", "Run"])
    file.json["extensions"] = {
        "KHR_lights_punctual": {"lights": [{"type": "directional"}, {"type": "point"}]}
    }
    camera = file.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0.1})
    file.add("nodes", name="Camera", camera=camera, translation=[0, 1, 4])
    for light, name in enumerate(["Sun", "Lamp"]):
        file.add("nodes", name=name, extensions={"KHR_lights_punctual": {"light": light}})
    for name in "Shield", "Spawn":
        file.add("nodes", name=name, translation=[1, 0, 0])
    return file.binary()


def apply_diff(diff):
    name, *lines = diff.splitlines(keepends=True)
    path = Path(name.split()[1])
    old, new = ("".join(line[1:] for line in lines if line[0] in kept) for kept in (" -", " +"))
    text = path.read_text("utf-8")
    assert text.count(old) == 1, old
    path.write_text(text.replace(old, new), "utf-8")


def test_following_the_tutorial(tmp_path, monkeypatch, boot, assert_picture):
    monkeypatch.chdir(tmp_path)
    for kind, text in blocks(TUTORIAL):
        if kind == "diff":
            apply_diff(text)
        elif kind == "obj":
            Path("gem.obj").write_text(text)
        for command, *words in map(shlex.split, [] if kind else text.splitlines()):
            if command == "cd":
                monkeypatch.chdir(*words)
            else:
                unattended = ["--headless", "--frames", "2"] if words[0] == "run" else []
                assert dreambox(*(word for word in words if word != "--watch"), *unattended).exit_code == 0
    assert "4 passed" in run_python("-m", "pytest", "-q", cwd=".")
    console = boot(tmp_path / "gems" / "gems.dbx")
    console.press("a")
    console.step(10)
    assert_picture(console, "pictures/tutorial.png")


def test_the_c_game_builds_and_passes_its_tests(tmp_path, boot, assert_picture):
    require_c_compiler()
    assert "python build.py" in dreambox("new", tmp_path / "game", "--lang", "c").output
    run_python("build.py", cwd=tmp_path / "game")
    assert "3 passed" in run_python("-m", "pytest", "-q", cwd=tmp_path / "game")
    console = boot(tmp_path / "game")
    console.step()
    assert_picture(console, "pictures/c-template.png")


def test_the_folder_names_the_game(tmp_path):
    folder = tmp_path / "deep" / "Zoë's [game]"
    assert dreambox("new", folder).exit_code == 0
    assert tomllib.loads((folder / "cart.toml").read_text("utf-8"))["title"] == folder.name


@pytest.mark.parametrize("target", [".", "main.py"])
def test_new_writes_over_nothing(tmp_path, target):
    (tmp_path / "main.py").write_text("mine")
    result = dreambox("new", tmp_path / target)
    assert result.exit_code == 1 and "not an empty folder" in result.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("main.py", "mine")]


@pytest.mark.parametrize(
    "code",
    [text for kind, text in blocks(API + SCENE + LIGHTING + MODELS) if kind == "python"],
    ids=lambda _: "",
)
def test_an_example_in_the_reference_draws(tmp_path, boot, code):
    dreambox("new", tmp_path / "game")
    (tmp_path / "game" / "main.py").write_text(f"from dreambox import sdk\n{code}", "utf-8")
    for name in "knight", "torch", "level":
        (tmp_path / "game" / f"{name}.glb").write_bytes(model_for_the_examples())
    console = boot(tmp_path / "game")
    console.step(2)
    assert console.outcome is not Outcome.QUIT
    assert len(np.unique(console.screen[::4, ::4])) > 10


def test_the_reference_names_everything():
    for_carts = inspect.getsource(Vdp).partition("# For the console")[0]
    calls = set(re.findall(r"^    def ([a-z]\w*)", for_carts, re.MULTILINE))
    assert {"submit_vu", "reset"} <= calls
    pages = API + SCENE + LIGHTING + MODELS
    assert [name for name in sorted({*calls, *sdk.__all__}) if not re.search(rf"\b{name}\b", pages)] == []
