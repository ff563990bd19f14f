"""The C template keeps to what the original console can run."""

import subprocess
import sys

import wasmtime
from carts.cart_makers import require_c_compiler
from frontends.commands import invoke

from dreambox import Outcome
from dreambox.storage import open_volume


def build(folder, *options):
    require_c_compiler()
    invoke("new", folder, "--lang", "c")
    subprocess.run([sys.executable, "build.py", *options], cwd=folder, check=True)


def test_its_disc_asks_nothing_that_the_original_lacks(tmp_path):
    build(tmp_path)
    with open_volume(tmp_path / "game.iso") as disc:
        module = wasmtime.Module(wasmtime.Engine(), disc.read_bytes("main.wasm"))
    imports, exports = (
        {each.name for each in module.imports},
        {each.name: each.type for each in module.exports},
    )
    assert "vdp_setCulling" in imports and not [name for name in imports if name.startswith("game_")]
    assert {"main", "malloc", "free", "__errno_location"} <= exports.keys()
    assert (exports["memory"].limits.min, exports["memory"].limits.max) == (256, 256)


def test_it_builds_again_after_its_folder_has_moved(tmp_path):
    build(tmp_path / "here")
    moved = (tmp_path / "here").rename(tmp_path / "there")
    (moved / "game.iso").unlink()
    subprocess.run([sys.executable, "build.py"], cwd=moved, check=True)
    with open_volume(moved / "game.iso") as disc:
        assert disc.is_file("light.bin")


def test_built_for_a_launcher_it_takes_the_difficulty_and_ends(tmp_path, boot):
    build(tmp_path, "--launcher")
    console = boot(tmp_path, difficulty=10)
    console.step(13 * 60)
    assert console.outcome is Outcome.LOSS
