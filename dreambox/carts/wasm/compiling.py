"""From a module's bytes to machine code, by way of the user's cache."""

import contextlib
import hashlib
import sys

import wasmtime

from dreambox.atomic import replacing
from dreambox.carts.errors import CartError
from dreambox.carts.wasm.memory import MAX_PAGES, PAGE
from dreambox.folders import cache_folder

MAGIC = b"\0asm"
CACHED_MODULES = 64
CHECKSUM_SIZE = 32


def new_engine() -> wasmtime.Engine:
    """Each runner has its own, because an interrupt reaches every program of an engine."""
    config = wasmtime.Config()
    config.epoch_interruption = True
    config.wasm_threads = True  # for atomics; memory cannot be shared
    config.wasm_relaxed_simd = config.wasm_relaxed_simd_deterministic = True
    config.cranelift_nan_canonicalization = True
    # Each of these would give a program memory past its cap, or addresses that the imports do not expect.
    config.wasm_memory64 = config.wasm_multi_memory = config.wasm_gc = False
    config.wasm_exceptions = config.wasm_function_references = config.gc_support = False
    config.memory_may_move = False
    if _address_space_is_capped():
        # Otherwise 4 GiB is reserved, so that loads and stores need no checks and take half the time.
        config.memory_reservation, config.memory_guard_size = MAX_PAGES * PAGE, PAGE
    return wasmtime.Engine(config)


def _address_space_is_capped() -> bool:
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


def compile_module(engine: wasmtime.Engine, code: bytes, name: str) -> wasmtime.Module:
    if not code.startswith(MAGIC):
        raise CartError(f"{name} is not a WebAssembly module")
    path = cache_folder() / "modules" / hashlib.sha256(code).hexdigest()
    # wasmtime refuses code from another version, CPU or configuration, but would run damaged code.
    with contextlib.suppress(OSError, wasmtime.WasmtimeError):
        sealed = path.read_bytes()
        checksum, compiled = sealed[:CHECKSUM_SIZE], sealed[CHECKSUM_SIZE:]
        if hashlib.sha256(compiled).digest() == checksum:
            return wasmtime.Module.deserialize(engine, compiled)
    try:
        module = wasmtime.Module(engine, code)
    except wasmtime.WasmtimeError as error:
        reason = str(error).strip().splitlines()[-1].strip()
        raise CartError(f"{name} is not a valid WebAssembly module: {reason}") from None
    with contextlib.suppress(OSError):  # a full or read-only disk only means compiling again next time
        path.parent.mkdir(parents=True, exist_ok=True)
        compiled = bytes(module.serialize())
        with replacing(path) as file:
            file.write(hashlib.sha256(compiled).digest() + compiled)
        for old in sorted(path.parent.iterdir(), key=lambda each: each.stat().st_mtime)[:-CACHED_MODULES]:
            old.unlink()
    return module
