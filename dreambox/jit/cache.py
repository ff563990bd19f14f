"""Machine code for a module's entries: found in the user's cache, or compiled by a child process.

numba's own cache costs half a second and 100 MB at every start, and misses edits to other files. A file
here is a checksum, a line that lists the sources it came from with their hashes, and an object file.
"""

import contextlib
import hashlib
import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm

from dreambox.errors import DreamboxError
from dreambox.jit import target
from dreambox.plumbing.atomic import replacing
from dreambox.plumbing.children import run_module
from dreambox.plumbing.folders import cache_folder

CHECKSUM_SIZE = 64

_engines: dict[str, llvm.ExecutionEngine] = {}
_lock = threading.RLock()


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@cache
def source_digest(path: str) -> str:
    return digest(Path(path).read_bytes())


def seal(sources: list[str], code: bytes) -> bytes:
    body = json.dumps({path: source_digest(path) for path in sources}).encode() + b"\n" + code
    return digest(body).encode() + body


def _unseal(sealed: bytes) -> bytes | None:
    """The object file, unless it is damaged or its sources have changed."""
    body = sealed[CHECKSUM_SIZE:]
    if digest(body).encode() != sealed[:CHECKSUM_SIZE]:
        return None
    sources, _, code = body.partition(b"\n")
    return code if all(source_digest(path) == known for path, known in json.loads(sources).items()) else None


def _path(module: str) -> Path:
    setting = (sys.modules[module].__file__, llvmlite.__version__, target.cpu(), target.checked())
    return cache_folder() / "kernels" / f"{module}-{digest(repr(setting).encode())[:16]}"


def _cached(module: str) -> bytes | None:
    try:
        return _unseal(_path(module).read_bytes())
    except OSError:
        return None


def _compile(module: str) -> bytes:
    child = run_module("dreambox.jit.backend", module)
    code = _unseal(child.stdout)
    if code is None:
        raise DreamboxError(f"could not compile {module}:\n{child.stderr.decode(errors='replace')}")
    with contextlib.suppress(OSError):  # a full or read-only disk only means compiling again next time
        _path(module).parent.mkdir(parents=True, exist_ok=True)
        with replacing(_path(module)) as file:
            file.write(child.stdout)
    return code


def _link(module: str, code: bytes) -> None:
    # llvmlite's memory manager keeps code and constants together, as the small code model needs.
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target.machine(), use_lmm=True)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines[module] = engine


def load(*modules: str) -> None:
    with _lock:
        missing = []
        for module in modules:
            if module not in _engines:
                if code := _cached(module):
                    _link(module, code)
                else:
                    missing.append(module)
        if not missing:
            return
        print("dreambox: compiling for this machine; later runs start at once", file=sys.stderr, flush=True)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            # Ctrl-C or an error inside `map` cancels the modules that have not begun.
            for index, code in enumerate(pool.map(_compile, missing)):
                _link(missing[index], code)
                print(f"dreambox: compiled {index + 1} of {len(missing)}", file=sys.stderr, flush=True)


def address(module: str, name: str) -> int:
    with _lock:
        load(module)
        return int(_engines[module].get_function_address(f"entry_{name}"))
