"""Exports a game, a cart with a package, a disc and the emulator, and plays each as a stranger would.

    python -m tools.check_export [demo|package|disc|emulator]...

It needs the `export` extra, and takes a few minutes.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

import click

from dreambox.carts.cart import open_cart
from dreambox.carts.packing import pack
from dreambox.export.scrubbing import without_private_folders
from dreambox.jit import libraries
from dreambox.plumbing.exported import CONTENTS, KERNELS
from tools import scenes
from tools.check_package import require
from tools.scenes.carts import write_wasm

DREAMBOX = [sys.executable, "-m", "dreambox"]
MAX_ZIPPED = 60_000_000
PACKAGE = {"dice/__init__.py": "", "dice/faces.txt": "six", "dice/late.py": "WORD = 'faces'"}
CART = """
import importlib.resources

def main(machine):
    for _ in range(200):  # past the trial
        yield
    import colorsys, dice.late
    print(importlib.resources.files("dice").joinpath("faces.txt").read_text(), dice.late.WORD)
    machine.game.win()
"""


def run(*words: object, status: int = 0, **options: object) -> str:
    command = list(map(str, words))
    child = subprocess.run(command, input=b"", capture_output=True, **options)  # type: ignore[call-overload]
    output: str = (child.stdout + child.stderr).decode(errors="replace")
    require(child.returncode == status, f"{command} ended with {child.returncode}:\n{output[-3000:]}")
    return output


def zipped(folder: Path) -> Path:
    return Path(shutil.make_archive(str(folder), "zip", folder))


class Player:
    """Someone who was sent a zip, and has no Python on the path."""

    def __init__(self, folder: Path, *cart: object) -> None:
        self.folder, made, unpacked = folder, folder / "made", folder / "Téléchargé là"
        run(*DREAMBOX, "export", *cart, "-o", made, env=os.environ | {"PYTHONPATH": str(folder / "site")})
        self.archive = zipped(made)
        shutil.rmtree(made)
        with zipfile.ZipFile(self.archive) as archive:
            archive.extractall(unpacked)
        (self.program,) = (
            path for path in unpacked.iterdir() if path.is_file() and path.suffix in ("", ".exe")
        )
        self.program.chmod(0o555)
        for path in filter(Path.is_file, unpacked.rglob("*")):
            data = path.read_bytes()
            require(without_private_folders(data) == data, f"{path} names a folder of this machine")
            require(os.fsencode(folder) not in data, f"{path} names the folder that it was made in")
        self.environment = {f"DREAMBOX_{name}": str(folder / name) for name in ("CACHE", "CONFIG", "DATA")}
        self.environment |= {
            name: os.environ[name]
            for name in ("SYSTEMROOT", "TEMP", "WINEDLLOVERRIDES")
            if name in os.environ
        }

    def run(self, *words: object, status: int = 0) -> str:
        return run(self.program, *words, status=status, env=self.environment, cwd=self.folder)

    def matches_installed(self, cart: object, *first: object) -> None:
        def results(play: Callable[..., str]) -> list[bytes]:
            picture, sound = self.folder / "last.png", self.folder / "all.wav"
            play("--headless", "--frames", 90, "--look", "crt", "--screenshot", picture, "--wav", sound)
            return [picture.read_bytes(), sound.read_bytes()]

        wanted = results(lambda *words: run(*DREAMBOX, "run", cart, *words))
        kernels, sets = self.program.parent / CONTENTS / KERNELS, libraries.instruction_sets()
        best = libraries.best_instruction_set()
        for each in sets[sets.index(best) :]:
            if each != best:
                shutil.copytree(kernels / each.cpu, kernels / best.cpu, dirs_exist_ok=True)
            require(results(lambda *words: self.run(*first, *words)) == wanted, f"{each.cpu} differs")
        require(not (self.folder / "CACHE" / "kernels").exists(), "it compiled kernels")


def demo(folder: Path) -> None:
    player = Player(folder, "demo")
    size = player.archive.stat().st_size
    require(size <= MAX_ZIPPED, f"it is {size:,} bytes zipped")
    player.run("--headless", "--frames", 10, "--save-state", "ten.state")
    player.run("--headless", "--frames", 10, "--load-state", "ten.state")
    require("quit" in run(*DREAMBOX, "host", "--headless", "--frames", 30, player.program), "host failed")
    player.matches_installed("demo")


def package(folder: Path) -> None:
    files = {f"site/{name}": text for name, text in PACKAGE.items()} | {
        "cart/main.py": CART,
        "cart/.env": "a",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    player = Player(folder, folder / "cart")
    shutil.rmtree(folder / "site")
    require("six faces" in player.run("--headless", status=77), "the package did not come along")
    require(not any(player.program.parent.rglob(".env")), "a hidden file came along")


def _write_disc(folder: Path) -> Path:
    (folder / "cart").mkdir()
    write_wasm(scenes.make("clipping"), folder / "cart")
    with open_cart(folder / "cart") as cart:
        pack(cart, folder / "game.iso")
    return folder / "game.iso"


def disc(folder: Path) -> None:
    image = _write_disc(folder)
    Player(folder, image).matches_installed(image)


def emulator(folder: Path) -> None:
    player, image = Player(folder), _write_disc(folder)
    require(player.run("--version") == run(*DREAMBOX, "--version"), "--version is wrong")
    player.run("new", "mine")
    player.run("host", "--headless", "--frames", 10, "mine", "model", image)
    player.run("inspect", "demo", "-o", "frame.html")
    player.matches_installed(image, image)


CHECKS = {check.__name__: check for check in (demo, package, disc, emulator)}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(CHECKS)))
def main(names: tuple[str, ...]) -> None:
    for name in names or CHECKS:
        with tempfile.TemporaryDirectory() as folder:
            CHECKS[name](Path(folder).resolve())
        click.echo(f"{name}: it works")


if __name__ == "__main__":
    main()
