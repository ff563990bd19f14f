"""Installs the last commit as a wheel, an sdist and a git URL, and uses each as a newcomer would.

    python -m tools.check_package [--oldest] [PYTHON...]

It needs git and a package index, and works outside the checkout.
"""

import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import click

from dreambox import Outcome

CHECKOUT = Path(__file__).parents[1]


class Sandbox:
    """A new virtual environment, with user's folders of its own."""

    def __init__(self, python: str, folder: Path) -> None:
        self.folder = folder
        subprocess.run([python, "-m", "venv", folder / "venv"], check=True)
        self._programs = folder / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
        self._environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        self._environment["PATH"] = f"{self._programs}{os.pathsep}{os.environ['PATH']}"
        self._environment |= {f"DREAMBOX_{name}": str(folder / name) for name in ("CACHE", "CONFIG", "DATA")}

    def run(self, program: str, *words: object, status: int = 0) -> str:
        command = [str(self._programs / program), *map(str, words)]
        child = subprocess.run(
            command, cwd=self.folder, env=self._environment, stdin=subprocess.DEVNULL, capture_output=True
        )
        output = (child.stdout + child.stderr).decode(errors="replace")
        require(child.returncode == status, f"{command} ended with {child.returncode}:\n{output[-3000:]}")
        return output

    def pip(self, *words: object) -> None:
        self.run("python", "-m", "pip", "--quiet", *words)


def require(condition: object, problem: str) -> None:
    if not condition:
        raise click.ClickException(problem)


def build(sandbox: Sandbox) -> dict[str, str]:
    source, built = sandbox.folder / "source", sandbox.folder / "dist"
    subprocess.run(["git", "clone", "--quiet", CHECKOUT, source], check=True)
    sandbox.pip("install", "build", "pytest")
    sandbox.run("python", "-m", "build", source, "--outdir", built)
    (wheel,), (sdist,) = built.glob("*.whl"), built.glob("*.tar.gz")
    return {"wheel": str(wheel), "sdist": str(sdist), "git URL": f"git+{source.as_uri()}"}


def use(sandbox: Sandbox, game: str, version: str) -> None:
    run = sandbox.run
    require(version in run("dreambox", "--version"), "--version is wrong")
    require("Commands" in run("python", "-m", "dreambox", "--help"), "python -m dreambox has no help")
    package = Path(run("python", "-c", "import dreambox; print(dreambox.__path__[0])").strip())
    require((package / "py.typed").exists(), "py.typed is missing")
    for cart in (package / "programs" / "carts").iterdir():
        run("dreambox", "run", cart.name, "--headless", "--frames", 30, "--screenshot", f"{cart.name}.png")
    run("dreambox", "inspect", "demo", "-o", "frame.html")
    run("dreambox", "new", game)
    run("dreambox", "new", f"{game} in C", "--lang", "c")
    run("pytest", game)
    run("dreambox", "pack", game)
    run("dreambox", "-indiequilt", 42, 640, 480, "-iqframebuffer", status=Outcome.WIN.value)
    run("dreambox", "host", "--headless", "--frames", 10, "dreambox", f"{game}.dbx")


@click.command()
@click.argument("pythons", metavar="[PYTHON]...", nargs=-1)
@click.option("--oldest", is_flag=True, help="With each dependency at its lower bound.")
def main(pythons: tuple[str, ...], oldest: bool) -> None:
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pins = [re.sub(",.*", "", each).replace(">=", "==") for each in project["dependencies"] if oldest]
    for python in pythons or [sys.executable]:
        with tempfile.TemporaryDirectory() as folder:
            sandbox = Sandbox(python, Path(folder).resolve())
            for kind, source in build(sandbox).items():
                sandbox.pip("install", source, *pins)
                use(sandbox, f"Café {kind}", project["version"])
                sandbox.pip("uninstall", "--yes", "dreambox")
                click.echo(f"{sandbox.run('python', '--version').strip()}, {kind}: it works")


if __name__ == "__main__":
    main()
