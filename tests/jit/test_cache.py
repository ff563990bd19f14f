import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from unittest.mock import Mock

import pytest

from dreambox.jit import cache, prepare
from dreambox.jit import compilers as children
from dreambox.plumbing.children import run_module

KERNEL = """
from dreambox.jit import entry
from toy.parts import tens

@entry
def answer() -> int:
    return max(tens(), 0) + 1
"""
PARTS = """
from dreambox.jit import kernel
from .numbers import TENS

@kernel
def tens():
    return 10 * TENS
"""


class Toy:
    """A package with one entry, whose answer comes from three files. The fourth has no part in it."""

    def __init__(self, folder):
        self.folder = folder
        self.kernels = folder / "cache" / "kernels"
        (folder / "lib" / "toy").mkdir(parents=True)
        files = {"main": KERNEL, "parts": PARTS, "numbers": "TENS = 2\n", "bystander": "X = 1\n"}
        for name, text in (files | {"__init__": "from toy import bystander\n"}).items():
            self.path(name).write_text(text)

    def path(self, name):
        return self.folder / "lib" / "toy" / f"{name}.py"

    def edit(self, name, old, new):
        """It keeps the file's time, so that only the text can tell."""
        path = self.path(name)
        status = path.stat()
        path.write_text(path.read_text().replace(old, new))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    def run(self, after_import="pass", **environment):
        code = f"from toy.main import answer; {after_import}; print(answer())"
        ours = {"PYTHONPATH": str(self.folder / "lib"), "DREAMBOX_CACHE": str(self.kernels.parent)}
        environment = os.environ | ours | environment
        command = [sys.executable, "-c", code]
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)

    def ask(self, **environment):
        """The answer, and whether it had to be compiled."""
        child = self.run(**environment)
        assert child.returncode == 0, child.stderr
        return int(child.stdout), "compiling" in child.stderr


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


def test_the_cache_is_reused_and_survives_damage(toy):
    assert [toy.ask(), toy.ask()] == [(21, True), (21, False)]
    (file,) = toy.kernels.iterdir()
    file.write_bytes(file.read_bytes()[:-50] + bytes(50))
    assert toy.ask() == (21, True)


def test_an_edit_compiles_again_only_if_it_can_change_the_code(toy):
    assert toy.ask() == (21, True)
    toy.edit("bystander", "1", "2")
    assert toy.ask() == (21, False)
    toy.edit("main", "+ 1", "+ 2")
    assert toy.ask() == (22, True)
    toy.edit("numbers", "2", "3")
    assert toy.ask() == (32, True)


def test_a_source_that_changes_while_it_compiles_is_compiled_again(toy):
    with toy.path("main").open("a") as file:
        file.write("import pathlib, sys\nif 'numba' in sys.modules:\n")
        file.write(f"    pathlib.Path(__file__).write_text({KERNEL.replace('+ 1', '+ 7')!r})\n")
    assert [toy.ask(), toy.ask()] == [(21, True), (27, True)]


def test_code_that_is_newer_than_the_running_program_is_not_run(toy):
    child = toy.run(after_import="open('lib/toy/parts.py', 'a').write('TENS = 5')")
    assert "parts.py changed while this program was running" in child.stderr and not child.stdout
    assert toy.ask() == (51, False)


def test_the_compiler_is_a_source_and_the_plumbing_is_not():
    listing = run_module("dreambox.jit.backend", "jit.sample_kernels").stdout.partition(b"\n")[0]
    names = {"/".join(Path(path).parts[-2:]) for path in json.loads(listing)}
    assert {"jit/sample_kernels.py", "jit/target.py", "backend/compiler.py", "backend/lanes.py"} <= names
    assert {name.partition("/")[0] for name in names} == {"jit", "backend"}


def test_settings_meant_for_the_users_own_numba_code_change_nothing(toy):
    (toy.folder / ".numba_config.yaml").write_text("disable_jit: 1\n")
    names = ("DISABLE_JIT", "DUMP_IR", "DUMP_OPTIMIZED", "DEBUGINFO", "BOUNDSCHECK", "ENABLE_PROFILING")
    settings = {f"NUMBA_{name}": "1" for name in names} | {"NUMBA_OPT": "0", "NUMBA_NUM_THREADS": "none"}
    assert toy.ask(**settings, PYTHONWARNINGS="error") == (21, True)
    (file,) = toy.kernels.iterdir()
    with_settings = file.read_bytes()
    file.unlink()
    assert toy.ask() == (21, True)
    assert file.read_bytes() == with_settings


def test_first_runs_work_side_by_side_and_with_nowhere_to_cache(toy):
    folders = toy.kernels.parent, toy.kernels.parent, toy.path("main")
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda folder: toy.ask(DREAMBOX_CACHE=str(folder))[0], folders)) == [21] * 3
    assert len(list(toy.kernels.iterdir())) == 1
    assert toy.ask() == (21, False)


def test_an_interrupted_first_run_compiles_no_more(monkeypatch):
    begun = []

    def interrupted(module, machine, compilers):
        begun.append(module)
        time.sleep(0.1)
        raise KeyboardInterrupt

    monkeypatch.setattr(cache, "_cached", lambda *_: None)
    monkeypatch.setattr(cache, "_compile", interrupted)
    monkeypatch.setattr(children, "core_count", lambda: 1)
    with pytest.raises(KeyboardInterrupt):
        cache.load(*"abcdefghij")
    assert len(begun) < 10


@pytest.mark.parametrize(("cores", "mebibytes", "compilers"), [(4, 1024, 2), (64, 256, 1), (4, 65536, 4)])
def test_no_more_compilers_start_than_memory_allows(monkeypatch, cores, mebibytes, compilers):
    sizes = []
    monkeypatch.setattr(cache, "ThreadPoolExecutor", lambda size: sizes.append(size) or ThreadPoolExecutor(1))
    monkeypatch.setattr(children, "core_count", lambda: cores)
    monkeypatch.setattr(children, "memory_size", lambda: mebibytes << 20)
    for step in ("_cached", "_compile", "_link"):
        monkeypatch.setattr(cache, step, lambda *_: None)
    cache.load(*"abcdefghij")
    assert sizes == [compilers]


def test_one_child_compiles_modules_whose_enums_share_a_name(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("DREAMBOX_CACHE", str(tmp_path))
    monkeypatch.setattr(children, "core_count", lambda: 1)
    monkeypatch.setattr(children.subprocess, "Popen", started := Mock(wraps=subprocess.Popen))
    for name, value in (("twin_a", 3), ("twin_b", 4)):
        (tmp_path / f"{name}.py").write_text(
            "import enum\nfrom dreambox.jit import entry\n"
            f"class Fault(enum.IntEnum):\n    BAD = {value}\n"
            "@entry\ndef bad() -> int:\n    return Fault.BAD\n"
        )
    entries = [import_module(name).bad for name in ("twin_a", "twin_b")]
    prepare(*entries)
    assert [entry() for entry in entries] == [3, 4] and started.call_count == 1


def test_what_a_module_prints_as_it_compiles_is_no_part_of_its_code(toy):
    with toy.path("main").open("a") as file:
        file.write("import sys\nif 'numba' in sys.modules:\n")
        file.write(
            "    print(12, flush=True)\n    print('no line end', end='', file=sys.stderr, flush=True)\n"
        )
    assert toy.ask() == (21, True)
