"""Python, dreambox and a cart's packages as one folder. PyInstaller makes it, in a child process.

PyInstaller follows every import, also those that a library only tries. So it is told to leave out each
installed package that nothing requires: the result must not depend on what else its author has.
"""

import ctypes
import json
import re
import shutil
import sys
import sysconfig
from collections.abc import Collection, Iterable
from contextlib import suppress
from importlib import metadata, resources
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from dreambox.export import licences, scrubbing
from dreambox.export.errors import ExportError
from dreambox.plumbing.children import run_module
from dreambox.plumbing.exported import CONTENTS

Files = list[tuple[str, str, str]]  # PyInstaller's: the name in the result, the source, and the kind

_ROOT = Path(__file__).parents[1]
_COMPILER = ("numba", "llvmlite")
# Ours that need it, or a tool that a player has not got.
_FOR_AUTHORS = ("jit.backend", "jit.cache", "jit.compilers", "jit.target", "export", "testing", "gym")
_UNWANTED = (  # unless the cart imports them; readline is under the GPL
    *("antigravity", "this", "ensurepip", "idlelib", "pydoc_data", "test", "turtle", "turtledemo"),
    *("tkinter", "_tkinter", "curses", "_curses", "_curses_panel", "readline", "dbm", "_dbm", "_gdbm"),
    *("distutils", "venv", "numpy.f2py", "sitecustomize", "usercustomize"),
)
# Every Linux desktop has these, and an older copy would stop its graphics drivers from loading.
_THE_PLAYERS_OWN = re.compile(r"lib(stdc\+\+|gcc_s|mvec)\.so[.\d]*")
_INSTALLERS_NOTES = re.compile(r"\.(dist|egg)-info[/\\](?!METADATA|PKG-INFO|entry_points\.txt)")
_START = "from dreambox.__main__ import exported\n\nexported()\n"
_MISSING_LICENCES = "missing.json"


class Plan(NamedTuple):
    name: str
    work: str
    icon: str
    imports: list[str]  # the cart's
    modules: list[str]  # ours
    is_emulator: bool
    plays_wasm: bool


def is_within(module: str, packages: Iterable[str]) -> bool:
    return any(module == package or module.startswith(f"{package}.") for package in packages)


def our_exclusions(plays_wasm: bool) -> list[str]:
    return [f"dreambox.{name}" for name in (*_FOR_AUTHORS, *([] if plays_wasm else ["carts.wasm"]))]


def require_shared_python() -> None:
    """Debian and conda put the library in a package of its own."""
    from PyInstaller.depend.bindepend import get_python_library_path
    from PyInstaller.exceptions import PythonLibraryNotFoundError

    try:
        get_python_library_path()
    except PythonLibraryNotFoundError:
        version = sysconfig.get_python_version()
        raise ExportError(
            "exporting needs Python's shared library, and this Python has none. Install it "
            f"(libpython{version} on Debian, libpython={version} with conda), or use another Python"
        ) from None


def freeze(plan: Plan) -> tuple[Path, list[str]]:
    """The folder, and the files in it whose licences were not found."""
    work = Path(plan.work)
    spec = work / "program.spec"
    spec.write_text(f"from {__name__} import Plan, build\n\nbuild({plan!a})\n", "ascii")
    places = ["--distpath", str(work / "dist"), "--workpath", str(work / "build")]
    variables = {"PYINSTALLER_CONFIG_DIR": str(work / "cache"), "PYTHONOPTIMIZE": ""}
    child = run_module("PyInstaller", str(spec), *places, "--log-level=ERROR", variables=variables)
    if child.returncode:
        raise ExportError.quoting("PyInstaller failed", child.stderr)
    return work / "dist" / "program", json.loads((work / _MISSING_LICENCES).read_bytes())


def build(plan: Plan) -> None:
    from PyInstaller.building.api import COLLECT, EXE, PYZ

    work = Path(plan.work)
    found = _analyse(plan)
    modules = PYZ(found.pure)
    binaries, datas, modules.dependencies = (
        scrubbing.scrubbed(_wanted(files), work / "scrubbed")
        for files in (found.binaries, found.datas, modules.dependencies)
    )
    program = EXE(
        modules,
        found.scripts,
        [("hash_seed=0", None, "OPTION")],  # see plumbing/own_process.py
        exclude_binaries=True,
        name=plan.name + ".exe" * (sys.platform == "win32"),
        console=sys.platform != "win32",  # it still has the pipes that a launcher gives it
        icon=plan.icon if sys.platform == "win32" else None,
        contents_directory=CONTENTS,
    )
    COLLECT(program, binaries, datas, name="program")
    text, missing = licences.gather([name for name, _, _ in found.pure], _wanted(found.binaries))
    (work / "dist" / "program" / licences.FILE).write_text(text, "utf-8")
    _help_wine(work / "dist" / "program")
    (work / _MISSING_LICENCES).write_text(json.dumps(missing), "utf-8")


def _help_wine(folder: Path) -> None:
    """Wine's C library lacks functions that NumPy calls, and Microsoft's counts only beside the program."""
    if sys.platform == "win32":
        library = Path(sys.base_prefix, "ucrtbase.dll")
        if hasattr(ctypes.windll.ntdll, "wine_get_version") and library.exists():
            shutil.copyfile(library, folder / library.name)


def _analyse(plan: Plan) -> Any:
    from PyInstaller.building.build_main import Analysis
    from PyInstaller.utils.hooks import collect_all, copy_metadata

    owners = metadata.packages_distributions()
    tops = {name.partition(".")[0] for name in plan.imports}
    ours = _required(["dreambox"], without=[*_COMPILER, *([] if plan.plays_wasm else ["wasmtime"])])
    theirs = _required(each for top in tops - {"dreambox"} for each in owners.get(top, ()))
    unrequired = [top for top, names in owners.items() if (ours | theirs).isdisjoint(map(_canonical, names))]
    excluded = [
        name
        for name in (*_UNWANTED, *set(unrequired) - sys.stdlib_module_names)
        if not any(is_within(each, [name]) for each in plan.imports)
    ]
    hidden = [*plan.modules, *_with_parents(plan.imports), "_cffi_backend"]  # miniaudio imports that from C
    if plan.is_emulator:  # for the Python carts that it may be given
        hidden += sorted(name for name in sys.stdlib_module_names if not name.startswith("_"))
    datas, binaries = [*_our_files(plan), *copy_metadata("dreambox")], _loaded_by_path(plan)
    search = [scrubbing.build_settings(Path(plan.work) / "settings"), _ROOT.parent]
    for top in sorted(tops - sys.stdlib_module_names):
        if ours.isdisjoint(map(_canonical, owners.get(top, ()))) and (spec := _spec_of(top)):
            search += [Path(place).parent for place in spec.submodule_search_locations or [spec.origin]]
            parts = collect_all(
                top,
                False,
                lambda name: not re.search(r"\.(tests?|conftest)\b", name),
                ["**/.*", "**/tests"],
                on_error="ignore",
            )
            datas, binaries, hidden = datas + parts[0], binaries + parts[1], hidden + parts[2]
    excluded += [*our_exclusions(plan.plays_wasm), "dreambox.programs"]
    script = Path(plan.work) / "start.py"
    script.write_text(_START, "ascii")
    return Analysis(
        [str(script)],
        pathex=[str(place) for place in search if place == search[0] or str(place) not in sys.path],
        binaries=binaries,
        datas=datas,
        hiddenimports=[name for name in hidden if not is_within(name, excluded)],
        excludes=excluded,
    )


def _spec_of(name: str) -> Any:
    with suppress(ValueError):  # a library made it up
        return find_spec(name)


def _with_parents(names: Iterable[str]) -> set[str]:
    """`from a.b import c` may name the module a.b.c, or something in a.b."""
    return {each for name in names for each in (name, name.rpartition(".")[0]) if each}


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _required(distributions: Iterable[str], without: Collection[str] = ()) -> set[str]:
    """These, and what they need in turn."""
    from packaging.requirements import Requirement

    found: set[str] = set()
    pending = list(distributions)
    while pending:
        if (name := _canonical(pending.pop())) not in {*found, *without}:
            found.add(name)
            with suppress(metadata.PackageNotFoundError):
                needs = map(Requirement, metadata.requires(name) or ())
                pending += [each.name for each in needs if not each.marker or each.marker.evaluate()]
    return found


def _our_files(plan: Plan) -> list[tuple[str, str]]:
    """Each with the folder that it goes in. A game has no use for the other games."""
    programs = Path(str(resources.files("dreambox.programs")))
    files = {path: path.relative_to(_ROOT) for path in _ROOT.rglob("*") if path.suffix != ".py"}
    files = {path: place for path, place in files.items() if not path.is_relative_to(programs)}
    for path in programs.rglob("*"):
        if plan.is_emulator or path.relative_to(programs).parts[0] in ("__init__.py", "vu"):
            files[path] = "programs" / path.relative_to(programs)
    return [
        (str(path), str("dreambox" / place.parent))
        for path, place in files.items()
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in place.parts)
    ]


def _loaded_by_path(plan: Plan) -> list[tuple[str, str]]:
    """The libraries that no import leads to. Of SDL's, we use only the core."""
    wanted = {"sdl2dll": ["dll/libSDL2-2*", "dll/SDL2.dll", "dll/SDL2.framework/SDL2"]}
    if plan.plays_wasm:
        wanted["wasmtime"] = ["*-*/_*wasmtime.*"]
    folders = {package: Path(_spec_of(package).origin).parent for package in wanted}
    return [
        (str(path), str(path.parent.relative_to(folder.parent)))
        for package, folder in folders.items()
        for pattern in wanted[package]
        for path in folder.glob(pattern)
    ]


def _wanted(files: Files) -> Files:
    """On Linux the links are not needed, and a zip would hold each one's file twice."""
    return [
        (name, source, kind)
        for name, source, kind in files
        if not (_THE_PLAYERS_OWN.fullmatch(name) or _INSTALLERS_NOTES.search(name))
        and not (kind == "SYMLINK" and sys.platform == "linux")
    ]
