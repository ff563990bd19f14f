"""What a WebAssembly program pays for each kind of call, for a frame, and for a large disc."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import wasmtime

from dreambox import Console
from dreambox.carts.wasm.runner import DECLARATIONS

ROUNDS = 15
PATH_AT, BLANK_AT = 64, 1024  # in the program's memory
START = """
import sys, time
start = time.perf_counter()
from dreambox import Console
with Console(sys.argv[1]) as console:
    console.step()
    console.screen
seconds = time.perf_counter() - start
import resource
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(seconds, peak / (1e6 if sys.platform == "darwin" else 1e3))
"""

# Each is a name and its arguments. Draws have one triangle, of no area.
NATIVE_CALLS: list[tuple[str, *tuple[int, ...]]] = [
    ("mat4_loadSIMD", BLANK_AT),
    ("mat4_storeSIMD", BLANK_AT),
    ("mat4_mulSIMD", BLANK_AT),
    ("mat4_transformSIMD", BLANK_AT, BLANK_AT, 1, 16),
    ("vdp_depthWrite", 1),
    ("vdp_blendFunc", 0x302, 0x303),
    ("vdp_bindTexture", -1),
    ("vdp_setVUCData", 0, BLANK_AT),
    ("vdp_submitVU", 2, BLANK_AT, 96),
    ("vdp_drawGeometryPacked", 2, 0, 3, BLANK_AT),
    ("vdp_drawGeometry", 2, 0, 3, BLANK_AT),
    ("audio_queueSetParam_f", 0, 0, 1, 0),
    ("audio_getTime",),
]


def call(name: str, *arguments: int) -> str:
    declaration = DECLARATIONS[name]
    operands = (
        f"({kind}.const {value})" for kind, value in zip(declaration.parameters, arguments, strict=True)
    )
    return f"(call ${name} {' '.join(operands)})" + "(drop)" * len(declaration.results)


def program(body: str, count: int = 1, before: str = "") -> bytes:
    """Each frame runs `before`, and then `body` `count` times."""
    imports = "".join(
        f'(import "env" "{name}" (func ${name} (param {" ".join(each.parameters)})'
        f" (result {''.join(each.results)})))"
        for name, each in DECLARATIONS.items()
    )
    text = f"""(module {imports}
        (memory (export "memory") 1) (data (i32.const {PATH_AT}) "/cd/data.bin")
        (table (export "table") 2 funcref) (elem (i32.const 1) $frame)
        (func $frame (local $done i32) {before}
            (loop {body} (local.set $done (i32.add (local.get $done) (i32.const 1)))
                (br_if 0 (i32.lt_u (local.get $done) (i32.const {count})))))
        (func (export "main") (param i32 i32) (result i32) {call("vdp_setVsyncHandler", 1)} (i32.const 0))
        (func (export "__errno_location") (result i32) (i32.const 16)))"""
    return bytes(wasmtime.wat2wasm(text))


def best(action: Callable[[], object], then: Callable[[], object]) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
        then()
    return min(times)


def frame_seconds(folder: Path, code: bytes) -> float:
    """The program's own part of a frame: drawing and mixing come after it."""
    (folder / "main.wasm").write_bytes(code)
    with Console(folder) as console:

        def draw() -> None:
            console.machine.vdp.end_frame()
            console.machine.vdp.finish()

        return best(console.timeline.run._run_cart, draw)


def make_disc(path: Path, code: bytes, data_size: int) -> None:
    """A sparse ISO 9660 image with main.wasm and data.bin, and only the fields that the console reads."""
    block = 2048

    def record(name: bytes, first_block: int, size: int, is_dir: bool = False) -> bytes:
        extent = b"".join(n.to_bytes(4, "little") + n.to_bytes(4, "big") for n in (first_block, size))
        body = b"\0" + extent + bytes(7) + bytes([2 * is_dir, 0, 0, 1, 0, 0, 1, len(name)]) + name
        return bytes([1 + len(body)]) + body

    data_block = 20 + len(code) // block
    root = record(b"\0", 18, block, True)
    primary = (b"\1CD001\1".ljust(128, b"\0") + b"\0\x08\x08\0").ljust(156, b"\0") + root
    listing = root + record(b"\1", 18, block, True)
    listing += record(b"DATA.BIN;1", data_block, data_size) + record(b"MAIN.WASM;1", 19, len(code))
    blocks = (part.ljust(block, b"\0") for part in (primary, b"\xffCD001\1", listing))
    path.write_bytes(bytes(16 * block) + b"".join(blocks) + code)
    os.truncate(path, data_block * block + data_size)


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name, *arguments in NATIVE_CALLS:
            seconds = frame_seconds(folder, program(call(name, *arguments), 2000))
            print(f"{name}: {seconds / 2000 * 1e9:.0f} ns (under 100)")
        seconds = frame_seconds(folder, program(call("gamepad_readState", 0, BLANK_AT), 100))
        print(f"gamepad_readState, which is Python: {seconds / 100 * 1e6:.1f} us")

        (folder / "data.bin").write_bytes(bytes(240_000))
        reopen = call("fs_close", 1) + call("fs_open", PATH_AT, 0)
        reader = program(call("fs_read", 1, BLANK_AT, 4), 60_000, reopen)
        print(f"60,000 four-byte fs_read calls: {frame_seconds(folder, reader) * 1e3:.1f} ms (under 100)")

        (folder / "main.wasm").write_bytes(program(""))
        with Console(folder) as console:
            seconds = best(lambda: console.step(1000), console.machine.vdp.finish)
        print(f"an empty frame, with the VDP's end of frame and the mixer: {seconds * 1e3:.1f} us")

        for size in (240_000, 700_000_000):
            make_disc(folder / "disc.iso", reader, size)
            command = [sys.executable, "-c", START, str(folder / "disc.iso")]
            seconds, megabytes = min(
                tuple(map(float, subprocess.check_output(command).split())) for _ in range(3)
            )
            print(f"start of a {size / 1e6:g} MB disc: {seconds:.2f} s, {megabytes:.0f} MB (both alike)")


if __name__ == "__main__":
    main()
