"""Machine code for a module's entries: found in the user's cache, or compiled by a child process.

numba's own cache costs half a second and 100 MB at every start, and misses edits to other files. What is
kept here is a line that lists the code's sources with their hashes, and then an object file. The child
hashes the very bytes that it compiles, so a source that changes meanwhile is compiled again by the next run.
"""

import hashlib
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import llvmlite
import llvmlite.binding as llvm

from dreambox.errors import DreamboxError
from dreambox.jit import target
from dreambox.jit.compilers import Compilers, compilers_at_once
from dreambox.jit.target import Target
from dreambox.plumbing import code_cache
from dreambox.plumbing.folders import cache_folder

_engines: dict[str, llvm.ExecutionEngine] = {}
_lock = threading.RLock()


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@cache
def source_digest(path: str) -> str | None:
    """Of the file as this process first saw it."""
    try:
        return digest(Path(path).read_bytes())
    except OSError:
        return None


class Compiled(NamedTuple):
    sources: dict[str, str]  # a digest for each path
    object_file: bytes

    def to_bytes(self) -> bytes:
        return json.dumps(self.sources).encode() + b"\n" + self.object_file

    @classmethod
    def from_bytes(cls, data: bytes) -> Compiled:
        sources, _, object_file = data.partition(b"\n")
        return cls(json.loads(sources), object_file)

    def changed_sources(self) -> list[str]:
        return [path for path, known in self.sources.items() if source_digest(path) != known]


def _path(module: str, machine: Target) -> Path:
    setting = sys.modules[module].__file__, llvmlite.__version__, machine
    return cache_folder() / "kernels" / f"{module}-{digest(repr(setting).encode())[:16]}"


def _cached(module: str, machine: Target) -> bytes | None:
    stored = code_cache.read(_path(module, machine))
    if stored is None:
        return None
    compiled = Compiled.from_bytes(stored)
    return None if compiled.changed_sources() else compiled.object_file


def _compile(module: str, machine: Target, compilers: Compilers) -> bytes:
    answer = compilers.compile(module, machine)
    compiled = Compiled.from_bytes(answer)
    code_cache.write(_path(module, machine), answer)
    if changed := compiled.changed_sources():  # its structs may no longer be the ones that Python has
        raise DreamboxError(f"{changed[0]} changed while this program was running: start it again")
    return compiled.object_file


def object_file_for(module: str, machine: Target, compilers: Compilers) -> bytes:
    """Of a module that has been imported."""
    return _cached(module, machine) or _compile(module, machine, compilers)


def _link(module: str, object_file: bytes) -> None:
    empty = llvm.parse_assembly("")
    empty.triple = target.triple()
    # llvmlite's memory manager keeps code and constants together, as the small code model needs.
    engine = llvm.create_mcjit_compiler(empty, target.machine(), use_lmm=True)
    engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
    engine.finalize_object()
    _engines[module] = engine


def load(*modules: str) -> None:
    with _lock:
        missing, machine = [], target.current()
        for module in modules:
            if module not in _engines:
                if object_file := _cached(module, machine):
                    _link(module, object_file)
                else:
                    missing.append(module)
        if not missing:
            return
        print("dreambox: compiling for this machine; later runs start at once", file=sys.stderr, flush=True)
        with closing(Compilers()) as compilers, ThreadPoolExecutor(compilers_at_once()) as pool:
            # Ctrl-C or an error inside `map` cancels the modules that have not begun.
            for index, object_file in enumerate(
                pool.map(_compile, missing, repeat(machine), repeat(compilers))
            ):
                _link(missing[index], object_file)
                print(f"dreambox: compiled {index + 1} of {len(missing)}", file=sys.stderr, flush=True)


def address(module: str, name: str) -> int:
    with _lock:
        load(module)
        return int(_engines[module].get_function_address(f"entry_{name}"))
