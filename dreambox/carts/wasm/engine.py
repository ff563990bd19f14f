"""wasmtime as the console sets it up. Run as a program, this compiles the module on its standard input.

A few kilobytes of hostile code can cost a compiler minutes and gigabytes, and only a process can be
stopped in the middle of that. It imports little, since a cart's first start waits for it.
"""

import os
import sys
import threading

import wasmtime

from dreambox.carts.wasm.memory import MAX_PAGES, PAGE
from dreambox.plumbing.capacity import limit_memory

MAX_COMPILER_BYTES = 768 << 20
INVALID, TOO_SLOW = 10, 11  # exit statuses


class Config(wasmtime.Config):
    """wasmtime's own accepts any attribute, so a renamed setting would silently drop a sandbox rule."""

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_") and not isinstance(getattr(wasmtime.Config, name, None), property):
            raise AttributeError(f"this version of wasmtime has no setting {name!r}")
        super().__setattr__(name, value)


def new_engine(debug: bool = False) -> wasmtime.Engine:
    """Each runner has its own, because an interrupt reaches every program of an engine."""
    os.environ.setdefault("WASMTIME_BACKTRACE_DETAILS", "1")  # files and lines; the C API has no setter
    config = Config()
    if debug:  # for GDB and LLDB, with every variable kept
        config.debug_info, config.cranelift_opt_level = True, "none"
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


def machine_code(code: bytes) -> bytes:
    return bytes(wasmtime.Module(new_engine(), code).serialize())


def _limit_this_process(seconds: float) -> None:
    timer = threading.Timer(seconds, os._exit, [TOO_SLOW])  # its own, so that it ends even as an orphan
    timer.daemon = True
    timer.start()
    os.environ["RAYON_NUM_THREADS"] = str(min(os.cpu_count() or 1, 8))  # each takes its share of memory
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    limit_memory(MAX_COMPILER_BYTES)


if __name__ == "__main__":
    _limit_this_process(float(sys.argv[1]))
    try:
        sys.stdout.buffer.write(machine_code(sys.stdin.buffer.read()))
    except wasmtime.WasmtimeError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(INVALID)
