"""What joins the cart: the kernels' libraries, clean copies of Python's files, and licences."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from dreambox.export import kernels, licences, scrubbing
from dreambox.jit import cache, libraries
from dreambox.jit.compilers import Compilers
from dreambox.quilt import packets, repack

SMALL = "dreambox.frontends.loop.last_resort"
ENCODE = """
import sys
sys.modules["llvmlite"] = None
import numpy as np
from dreambox.quilt import packets
sys.stdout.buffer.write(packets.encode_frame(np.arange(600).astype(np.uint8).reshape(10, 20, 3)))
"""


def test_every_module_with_entries_is_found():
    found = kernels.kernel_modules(kernels.our_modules())
    assert {"dreambox.vdp.pixels.tiles", "dreambox.looks.bands", "dreambox.sdk.drawing.draws", SMALL} <= set(
        found
    )
    assert "dreambox.jit.entries" not in found


def test_a_kernel_runs_from_its_library_without_llvm(tmp_path, monkeypatch):
    pytest.importorskip("ziglang")
    with closing(Compilers()) as compilers:
        kernels.build(repack.__name__, libraries.best_instruction_set(), tmp_path, compilers)
    monkeypatch.setenv(libraries.VARIABLE, str(tmp_path))
    child = subprocess.run([sys.executable, "-c", ENCODE], capture_output=True, check=True)
    assert child.stdout == packets.encode_frame(np.arange(600).astype(np.uint8).reshape(10, 20, 3))


@pytest.mark.parametrize(
    ("triple", "cpu", "magic"),
    [
        ("x86_64-pc-windows-msvc-elf", "x86-64-v2", b"MZ"),
        ("arm64-apple-darwin23.0.0", "apple-m1", b"\xcf\xfa"),
    ],
)
def test_other_systems_libraries_link(triple, cpu, magic):
    pytest.importorskip("ziglang")
    entries, machine = kernels.entries_of(SMALL), kernels.target_for(libraries.InstructionSet(cpu), triple)
    with closing(Compilers()) as compilers:
        library = kernels.link(cache.object_file_for(SMALL, machine, compilers), entries, machine.triple)
    assert library.startswith(magic) and b"wait_for_signal" in library


@pytest.mark.parametrize(("lacks", "cpu"), [("", "v4"), ("AVX512_SKX", "v3"), ("AVX2", "v2")])
def test_the_best_instruction_set_is_chosen(monkeypatch, lacks, cpu):
    features = np._core._multiarray_umath.__cpu_features__
    monkeypatch.setitem(features, "SSE2", True)
    monkeypatch.setattr("platform.machine", lambda: "")  # as on Windows with a bare environment
    for name in {name for each in libraries.instruction_sets() for name in each.needs}:
        assert name in features
        monkeypatch.setitem(features, name, name != lacks)
    assert libraries.best_instruction_set.__wrapped__().cpu == f"x86-64-{cpu}"


def test_the_authors_folders_are_overwritten_in_place(tmp_path, monkeypatch):
    home = tmp_path / "author"
    monkeypatch.setattr(Path, "home", lambda: home)
    data = b"\0" + bytes(home / "python" / "lib") + b"\0"
    (tmp_path / "library").write_bytes(data)
    ((_, copy, _),) = scrubbing.scrubbed(
        [("library", str(tmp_path / "library"), "BINARY")], tmp_path / "clean"
    )
    clean = Path(copy).read_bytes()
    assert len(clean) == len(data) and b"author" not in clean and clean.endswith(b"lib\0")
    assert (tmp_path / "library").read_bytes() == data


def test_the_end_of_pythons_own_path_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path / "versions" / "3.11.7"))
    clean = scrubbing.without_private_folders(bytes(Path(sys.base_prefix)))
    assert clean.endswith(b"3.11.7") and b"versions" not in clean


@pytest.mark.posix_only("it names a POSIX folder")
def test_a_folder_that_everyone_has_is_left(monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: Path("/tmp"))
    monkeypatch.setattr(sys, "prefix", "/usr/local")
    assert (
        scrubbing.without_private_folders(b"/tmp/.X11-unix /usr/local/lib")
        == b"/tmp/.X11-unix /usr/local/lib"
    )


def test_licences_are_gathered_and_a_missing_one_is_named(monkeypatch):
    monkeypatch.setattr(
        licences.metadata, "packages_distributions", lambda: {"PIL": ["pillow"], "click": ["click"]}
    )
    text, missing = licences.gather(["PIL.Image"], [("libmystery.so", "/nowhere/libmystery.so", "BINARY")])
    assert (
        "Python Imaging Library" in text and "PYTHON SOFTWARE FOUNDATION" in text and "\nclick " not in text
    )
    assert missing == ["libmystery.so"]
