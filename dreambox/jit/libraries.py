"""Kernels as shared libraries, which take the place of `cache` in an exported program.

LLVM is three times the size of all the rest, so such a program can neither compile nor link. It has the same
object files as the cache would, linked beforehand: a library for each module and each instruction set.
"""

import ctypes
import os
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from numpy._core._multiarray_umath import __cpu_features__ as _cpu_has

from dreambox.errors import DreamboxError
from dreambox.plumbing import exported

SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
VARIABLE = "DREAMBOX_KERNELS"  # with which the exporter plays a cart on the libraries that it has made
FOLDER = exported.contents() / exported.KERNELS if exported.IS_EXPORTED else os.environ.get(VARIABLE, "")


class InstructionSet(NamedTuple):
    cpu: str  # LLVM's name
    features: str = ""  # those that the compiler's back end asks about
    needs: tuple[str, ...] = ()  # NumPy's names


# The best first. NumPy itself needs the last.
_X86 = (
    InstructionSet("x86-64-v4", "+avx2,+avx512f", ("AVX2", "AVX512_SKX")),
    InstructionSet("x86-64-v3", "+avx2", ("AVX2", "FMA3", "F16C")),
    InstructionSet("x86-64-v2"),
)
_ARM = (InstructionSet("apple-m1" if sys.platform == "darwin" else "generic"),)


def instruction_sets() -> tuple[InstructionSet, ...]:
    """Of this process. On Windows, `platform.machine` tells of the computer, or of a variable."""
    return _X86 if _cpu_has["SSE2"] else _ARM


@cache
def best_instruction_set() -> InstructionSet:
    """NumPy has asked the processor, and whether the system saves its wide registers."""
    return next(each for each in instruction_sets() if all(_cpu_has[name] for name in each.needs))


def path_of(folder: Path, instruction_set: InstructionSet, module: str) -> Path:
    return folder / instruction_set.cpu / (module + SUFFIX)


@cache
def _library(module: str) -> ctypes.CDLL:
    path = path_of(Path(FOLDER), best_instruction_set(), module)
    if not path.exists():
        raise DreamboxError(f"{path} is missing: unpack the whole of this program's folder again")
    return ctypes.CDLL(str(path))


def load(*modules: str) -> None:
    for module in modules:
        _library(module)


def address(module: str, name: str) -> int:
    return ctypes.cast(_library(module)[f"entry_{name}"], ctypes.c_void_p).value or 0
