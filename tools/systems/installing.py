"""What every stand-in system needs: a folder that is built once, Debian's programs, and foreign wheels."""

import hashlib
import inspect
import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import filelock
import platformdirs

CHECKOUT = Path(__file__).resolve().parents[2]
HOME = Path(os.environ.get("DREAMBOX_SYSTEMS") or platformdirs.user_cache_path("dreambox-systems")).resolve()
PYPROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))
PROJECT = PYPROJECT["project"]
# The C compiler does not run under Wine 8, and is too slow under qemu. The tests that need it skip.
TEST_REQUIREMENTS = [each for each in PROJECT["optional-dependencies"]["test"] if each != "ziglang"]
REQUIREMENTS = [*PROJECT["dependencies"], *TEST_REQUIREMENTS]


def run(*words: object, **options: Any) -> None:
    """Quietly, unless it fails."""
    command = list(map(str, words))
    child = subprocess.run(command, input=b"", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    if child.returncode:
        raise click.ClickException(f"{' '.join(command)} failed:\n{child.stdout.decode(errors='replace')}")


def built(name: str, build: Callable[[Path], None], *recipe: object) -> Path:
    """A folder that `build` fills, unless an earlier run finished one from the same recipe."""
    key = hashlib.sha256(repr((inspect.getsource(build), recipe)).encode()).hexdigest()
    folder = HOME / f"{name}-{key[:8]}"
    HOME.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(f"{folder}.lock"):
        if not (folder / "finished").exists():
            click.echo(f"Setting up {folder}", err=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            (folder / "finished").touch()
    return folder


def need_program(program: str, *debian_packages: str) -> None:
    if shutil.which(program):
        return
    if not debian_packages:
        raise click.ClickException(f"{program} is not on the PATH")
    install = ["apt-get", "install", "-y", "--no-install-recommends", *debian_packages]
    if os.geteuid():
        raise click.ClickException(f"{program} is missing. As root, run: {' '.join(install)}")
    click.echo(f"Installing {program}", err=True)
    run("apt-get", "update")
    run(*install, env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})


def conda_python(folder: Path, platform: str, version: str) -> None:
    need_program("micromamba")
    packages = ["--channel=conda-forge", f"--platform={platform}", f"python={version}", "pip"]
    run("micromamba", "create", "--yes", "--prefix", folder, *packages)


def pip_install(folder: Path, *words: object) -> None:
    run(sys.executable, "-m", "pip", "install", "--no-compile", "--target", folder, *words)


def wheels(name: str, platforms: list[str], python: str, requirements: list[str]) -> Path:
    """A folder with these packages, as built for another system."""
    words = [*(f"--platform={each}" for each in platforms), f"--python-version={python}", *requirements]
    return built(name, lambda folder: pip_install(folder, "--only-binary=:all:", *words), words)
