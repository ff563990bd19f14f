"""Windows x64: conda-forge's Python for it and the Windows wheels, under Wine."""

import sys
from pathlib import Path

from tools.systems.installing import (
    CHECKOUT,
    HOME,
    PROJECT,
    PYPROJECT,
    REQUIREMENTS,
    built,
    conda_python,
    need_program,
    run,
    wheels,
)
from tools.systems.python import Python

PYTHON = "3.14"  # until conda-forge's 3.15 for Windows is at hand; pip is told to allow it
WINE = {
    "WINEPREFIX": str(HOME / "wine"),
    "WINEDEBUG": "-all",
    # No offer to install .NET or a browser, no debugger's window, and Microsoft's C library for Wine's.
    "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=d;ucrtbase=n,b",
    "SDL_XINPUT_ENABLED": "0",  # Wine's xinput1_4.dll crashes as SDL unloads it
    "LC_ALL": "C.UTF-8",  # for file names
    "DISPLAY": "",
}


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def install_python(folder: Path) -> None:
    root, zig = folder / "python", [sys.executable, "-m", "ziglang"]
    conda_python(root, "win-64", PYTHON)
    # Wine 8 crashes in WMI, and lacks CopyFile2 and the library where Rust programs get random numbers.
    (root / "DLLs" / "_wmi.pyd").unlink()
    (root / "Lib" / "sitecustomize.py").write_text("import _winapi\ndel _winapi.CopyFile2\n")
    (folder / "empty.c").touch()
    run(*zig, "cc", "--target=x86_64-windows", "-c", "empty.c", "-o", "empty.obj", cwd=folder)
    forward = "/export:ProcessPrng=advapi32.SystemFunction036"
    library = "/out:python/bcryptprimitives.dll"
    run(*zig, "lld-link", "/dll", "/noentry", forward, "empty.obj", library, cwd=folder)


def prepare() -> Python:
    """With the checkout installed."""
    need_program("wine", "wine", "wine64")
    root = built("windows-python", install_python, PYTHON) / "python"
    # pip judges markers by the system that it runs on, so it would leave these out.
    windows_only = ["colorama", "pefile", "pywin32-ctypes"]
    tools = [*PYPROJECT["build-system"]["requires"], *PROJECT["optional-dependencies"]["export"], "pip"]
    requirements = [*REQUIREMENTS, *tools, *windows_only]
    packages = wheels("windows-wheels", ["win_amd64"], PYTHON, requirements)
    environment = WINE | {"WINEPATH": f"{windows_path(root)};{windows_path(root / 'Library' / 'bin')}"}

    def make_venv(folder: Path) -> None:
        base = Python(["wine", str(root / "python.exe")], environment)
        base.output("-m", "venv", "--without-pip", windows_path(folder))
        (folder / "Lib" / "site-packages" / "wheels.pth").write_text(windows_path(packages), "utf-8")
        install = ["install", "--no-index", "--no-deps", "--no-build-isolation", "--ignore-requires-python"]
        python = Python(["wine", str(folder / "Scripts" / "python.exe")], environment)
        python.output("-m", "pip", "--isolated", *install, "--editable", windows_path(CHECKOUT))

    scripts = built("windows-venv", make_venv, CHECKOUT, PROJECT, root, packages) / "Scripts"
    environment["WINEPATH"] = f"{windows_path(scripts)};{environment['WINEPATH']}"
    environment["DREAMBOX_CACHE"] = windows_path(HOME / "windows-cache")
    return Python(["wine", str(scripts / "python.exe")], environment)
