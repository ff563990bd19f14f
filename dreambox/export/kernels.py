"""Our kernels as shared libraries, for `jit/libraries.py` to load.

They come from the same compiler and cache as ever. Zig is here for its linkers, which need nothing of the
system's own.
"""

import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from dreambox.export.errors import ExportError
from dreambox.jit import cache, libraries, target
from dreambox.jit.compilers import Compilers
from dreambox.jit.entries import Entry
from dreambox.jit.libraries import InstructionSet

# All that LLVM makes a kernel call.
_WINDOWS_IMPORTS = {"ucrtbase": ["memcpy", "memmove", "memset"], "ntdll": ["__chkstk"]}
_ROOT = Path(__file__).parents[1]


def our_modules() -> dict[str, Path]:
    """By name, without importing them."""
    files = (path for path in sorted(_ROOT.rglob("*.py")) if not path.is_relative_to(_ROOT / "programs"))
    names = {".".join(path.relative_to(_ROOT.parent).with_suffix("").parts): path for path in files}
    return {name.removesuffix(".__init__"): path for name, path in names.items()}


def entries_of(module: str) -> list[str]:
    found = (each.function for each in vars(import_module(module)).values() if isinstance(each, Entry))
    return sorted({function.__name__ for function in found if function.__module__ == module})


def kernel_modules(modules: dict[str, Path]) -> list[str]:
    """Those that have entries. Only one that has the word is imported, as some are programs."""
    likely = (name for name, path in modules.items() if re.search(rb"@entry\b|\bentry\(", path.read_bytes()))
    return list(filter(entries_of, likely))


def target_for(instruction_set: InstructionSet, triple: str) -> target.Target:
    native = triple.removesuffix("-elf") + "-coff" if "-windows-" in triple else triple
    return target.Target(native, instruction_set.cpu, instruction_set.features)


def build(module: str, instruction_set: InstructionSet, folder: Path, compilers: Compilers) -> None:
    machine = target_for(instruction_set, target.triple())
    library = libraries.path_of(folder, instruction_set, module)
    library.parent.mkdir(parents=True, exist_ok=True)
    object_file = cache.object_file_for(module, machine, compilers)
    library.write_bytes(link(object_file, entries_of(module), machine.triple))


def link(object_file: bytes, entries: list[str], triple: str) -> bytes:
    """It works in a folder of its own, with bare names, so that no path finds its way into the library."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "code.o").write_bytes(object_file)
        if "-windows-" in triple:
            _link_for_windows(folder, entries)
        elif "-apple-" in triple:
            system = ["-target", "aarch64-macos", "--cache-dir", ".", "--global-cache-dir", "."]
            _zig(
                folder,
                "build-lib",
                "-dynamic",
                "-OReleaseSmall",
                "-fno-compiler-rt",
                *system,
                "-femit-bin=library",
                "code.o",
            )
        else:  # the C library is in the process already
            _zig(folder, "ld.lld", "-shared", "-Bsymbolic", "--strip-debug", "-o", "library", "code.o")
        return (folder / "library").with_suffix(".dll" if "-windows-" in triple else "").read_bytes()


def _link_for_windows(folder: Path, entries: list[str]) -> None:
    for name, functions in _WINDOWS_IMPORTS.items():
        (folder / f"{name}.def").write_text(
            "\n".join([f"LIBRARY {name}.dll", "EXPORTS", *functions]), "ascii"
        )
        _zig(folder, "lld-link", "/machine:x64", f"/def:{name}.def", f"/out:{name}.lib")
    # Code that uses floats refers to _fltused, which need only exist.
    options = ["/dll", "/noentry", "/brepro", "/alternatename:_fltused=entry_writable", "/out:library.dll"]
    exports = [f"/export:entry_{name}" for name in entries]
    _zig(folder, "lld-link", *options, *exports, "code.o", *(f"{name}.lib" for name in _WINDOWS_IMPORTS))


def _zig(folder: Path, *words: str) -> None:
    zig = Path(import_module("ziglang").__path__[0]) / ("zig.exe" if sys.platform == "win32" else "zig")
    child = subprocess.run([zig, *words], cwd=folder, input=b"", capture_output=True)
    if child.returncode:
        raise ExportError.quoting("the kernels could not be linked", child.stderr)
