"""From a module's bytes to machine code, by way of the user's cache."""

import contextlib
import hashlib

import wasmtime

from dreambox.carts.errors import CartError
from dreambox.carts.wasm.engine import INVALID, MAX_COMPILER_BYTES, TOO_SLOW
from dreambox.plumbing import code_cache
from dreambox.plumbing.children import run_module
from dreambox.plumbing.folders import cache_folder

MAGIC = b"\0asm"
COMPILE_SECONDS = 15


def compile_module(engine: wasmtime.Engine, code: bytes, name: str) -> wasmtime.Module:
    if not code.startswith(MAGIC):
        raise CartError(f"{name} is not a WebAssembly module")
    path = cache_folder() / "modules" / hashlib.sha256(code).hexdigest()
    if cached := code_cache.read(path):
        with contextlib.suppress(wasmtime.WasmtimeError):  # it is from another version, CPU or configuration
            return wasmtime.Module.deserialize(engine, cached)
    try:
        compiled = _compile_in_child(code, name)
        module = wasmtime.Module.deserialize(engine, compiled)
    except wasmtime.WasmtimeError as error:
        reason = str(error).strip().splitlines()[-1].strip()
        raise CartError(f"{name} is not a valid WebAssembly module: {reason}") from None
    code_cache.write(path, compiled)
    return module


def _compile_in_child(code: bytes, name: str) -> bytes:
    child = run_module("dreambox.carts.wasm.engine", str(COMPILE_SECONDS), given=code)
    if child.returncode == INVALID:
        raise wasmtime.WasmtimeError(child.stdout.decode())
    if child.returncode == TOO_SLOW:
        raise CartError(f"{name} takes longer to compile than the limit of {COMPILE_SECONDS} s")
    if child.returncode:
        raise CartError(
            f"{name} could not be compiled within the limit of {MAX_COMPILER_BYTES >> 20} MiB: "
            + child.stderr.decode(errors="replace").strip()[:500]
        )
    return child.stdout
