"""ARM Linux: conda-forge's Python and the aarch64 wheels, under qemu. It stands in for Apple silicon too.

numba takes minutes under qemu. So the script that serves as Python there hands the compiling of dreambox's
own kernels back to this machine's Python, which compiles them for ARM.
"""

import shlex
import sys
import sysconfig
from pathlib import Path

from tools.systems.installing import (
    CHECKOUT,
    HOME,
    PROJECT,
    REQUIREMENTS,
    built,
    conda_python,
    need_program,
    pip_install,
    run,
    wheels,
)
from tools.systems.python import Python

PYTHON = sysconfig.get_python_version()
PLATFORMS = ["manylinux_2_28_aarch64", "manylinux_2_27_aarch64", "manylinux2014_aarch64"]
DEBIAN_PACKAGES = ["zlib1g", "libstdc++6", "libx11-6", "libxext6"]
LINUX = {"DREAMBOX_TRIPLE": "aarch64-unknown-linux-gnu", "NUMBA_CPU_NAME": "cortex-a72"}
APPLE = {"DREAMBOX_TRIPLE": "arm64-apple-macosx14.0.0", "NUMBA_CPU_NAME": "apple-m1"}
# qemu's -0 sets sys.executable, so that child processes come through this script too.
PYTHON_SCRIPT = """#!/bin/sh
case "$*" in "-P -m dreambox.jit.backend dreambox."*) PYTHONPATH={checkout} exec {native} "$@";; esac
exec qemu-aarch64-static -L {root} -0 "$0" {home}/python3 "$@"
"""


def unpack_debian(folder: Path) -> None:
    for name in ("lists", "archives"):
        (folder / name / "partial").mkdir(parents=True)
    (folder / "status").touch()
    settings = {
        "APT::Architecture": "arm64",
        "APT::Architectures": "arm64",
        "Dir::State::Lists": folder / "lists",
        "Dir::State::status": folder / "status",
        "Dir::Cache": folder,
        "Debug::NoLocking": "true",
    }
    apt = ["apt-get", *(f"-o{name}={value}" for name, value in settings.items())]
    run(*apt, "update")
    run(*apt, "install", "--yes", "--download-only", "--no-install-recommends", *DEBIAN_PACKAGES)
    for package in (folder / "archives").glob("*.deb"):
        run("dpkg", "--extract", package, folder / "root")


def install_python(folder: Path) -> None:
    conda_python(folder / "python", "linux-aarch64", PYTHON)


def prepare(apple: bool = False) -> Python:
    """With the checkout installed."""
    need_program("qemu-aarch64-static", "qemu-user-static")
    root = built("arm-debian", unpack_debian, DEBIAN_PACKAGES) / "root"
    home = built("arm-python", install_python, PYTHON) / "python" / "bin"
    packages = wheels("arm-wheels", PLATFORMS, PYTHON, REQUIREMENTS)
    paths = {"checkout": CHECKOUT, "native": sys.executable, "root": root, "home": home}
    script = PYTHON_SCRIPT.format_map({name: shlex.quote(str(path)) for name, path in paths.items()})

    def make_venv(folder: Path) -> None:
        site = folder / "lib" / f"python{PYTHON}" / "site-packages"
        pip_install(site, "--no-deps", "--editable", CHECKOUT)
        (site / "wheels.pth").write_text(str(packages), "utf-8")
        (folder / "pyvenv.cfg").write_text(f"home = {home}\ninclude-system-site-packages = false\n")
        (folder / "bin").mkdir()
        (folder / "bin" / "python").write_text(script, "utf-8")
        (folder / "bin" / "python").chmod(0o755)

    venv = built("arm-venv", make_venv, CHECKOUT, PROJECT, packages, script)
    processor = {"NUMBA_CPU_FEATURES": "", "QEMU_CPU": "max,pauth=off" if apple else "cortex-a72"}
    environment = (APPLE if apple else LINUX) | processor | {"DREAMBOX_CACHE": str(HOME / "arm-cache")}
    return Python([str(venv / "bin" / "python")], environment)
