"""Saving, loading and rewinding, and stepping without drawing."""

import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import wasmtime

from dreambox.console import Console
from dreambox.states import Rewinder
from tools import scenes
from tools.bench import Options
from tools.bench.timing import drawing, median_ratio, milliseconds, take_turns
from tools.scenes.carts import running

MINUTE = 3600
PROGRAMS = Path(__file__).parents[2] / "programs"

# It fills its 16 MiB and its textures, and each frame rewrites another MiB and changes the whole screen.
FULL_CART = """(module
    (import "env" "vdp_setVsyncHandler" (func $on_vsync (param i32)))
    (import "env" "vdp_allocTexture" (func $alloc (param i32 i32 i32 i32) (result i32)))
    (import "env" "vdp_setTextureData" (func $upload (param i32 i32 i32 i32)))
    (import "env" "vdp_setVUCData" (func $constant (param i32 i32)))
    (import "env" "vdp_bindTexture" (func $bind (param i32)))
    (import "env" "vdp_submitVU" (func $draw (param i32 i32 i32)))
    (memory (export "memory") 256) (table (export "table") 2 funcref) (elem (i32.const 1) $frame)
    (data (i32.const 0) "{triangle}")
    (global $frame (mut i32) (i32.const 0)) (global $noise (mut i64) (i64.const 1))
    (func $scramble (param $at i32) (param $end i32)
        (loop
            (global.set $noise (i64.mul (global.get $noise) (i64.const 6364136223846793005)))
            (i64.store (local.get $at) (global.get $noise))
            (br_if 0 (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 8))) (local.get $end)))))
    (func $frame (local $at i32)
        (global.set $frame (i32.add (global.get $frame) (i32.const 1)))
        (local.set $at (i32.add (i32.rem_u (global.get $frame) (i32.const 15)) (i32.const 1)))
        (local.set $at (i32.shl (local.get $at) (i32.const 20)))
        (call $scramble (local.get $at) (i32.add (local.get $at) (i32.const 0x100000)))
        (call $bind (i32.and (global.get $frame) (i32.const 15)))
        (call $draw (i32.const 2) (i32.const 0) (i32.const 96)))
    (func (export "main") (param i32 i32) (result i32) (local $texture i32)
        (call $scramble (i32.const 96) (i32.const 0x1000000))
        (block (loop
            (local.set $texture (call $alloc (i32.const 0) (i32.const 2) (i32.const 256) (i32.const 256)))
            (br_if 1 (i32.lt_s (local.get $texture) (i32.const 0)))
            (call $upload (local.get $texture) (i32.const 0)
                (i32.shl (local.get $texture) (i32.const 18)) (i32.const 0x40000))
            (br 0)))
        (call $on_vsync (i32.const 1)) (i32.const 0)))"""


def write_full_cart(folder: Path) -> Path:
    corners = [(-1, -1, 0, 0), (3, -1, 2, 0), (-1, 3, 0, 2)]
    triangle = b"".join(struct.pack("<6f2I", x, y, 0, 1, u, v, 0xFFFFFFFF, 0) for x, y, u, v in corners)
    (folder / "main.wasm").write_bytes(
        wasmtime.wat2wasm(FULL_CART.format(triangle="\\" + triangle.hex("\\")))
    )
    return folder


def build_c_example(folder: Path) -> Path:
    shutil.copytree(PROGRAMS / "c" / "content", folder / "content")
    flags = ["--target=wasm32-freestanding", "-O2", "-nostdlib", "-Wl,--no-entry", "-Wl,--export-table"]
    files = ["-I", PROGRAMS / "include", PROGRAMS / "c" / "cube.c", "-o", folder / "main.wasm"]
    subprocess.run([sys.executable, "-m", "ziglang", "cc", *flags, *map(str, files)], check=True)
    return folder


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def save_and_load(console: Console, rounds: int) -> None:
    saves, loads, states = [], [], []
    for _ in range(rounds):
        console.step(30)
        console.machine.vdp.finish()
        saves.append(seconds(lambda: states.append(console.save_state())))
        console.step(30)
        console.machine.vdp.finish()
        loads.append(seconds(lambda: console.load_state(states[-1])))
    print(
        f"{'full cart':16} save {milliseconds(saves)}, load {milliseconds(loads)} (30 ms each); "
        f"{len(states[-1]) / 1e6:.1f} MB"
    )


def rewind(name: str, console: Console) -> None:
    """As in a window, each frame is drawn before it is remembered."""
    rewinder, costs, most = Rewinder(console), [], 0
    for _ in range(MINUTE + 300):
        console.step()
        console.machine.vdp.finish()
        costs.append(seconds(rewinder.remember))
        most = max(most, rewinder.bytes_held)
    held, backs = rewinder.seconds, []
    while rewinder.seconds:
        backs.append(seconds(rewinder.back))
    print(
        f"{name:16} rewind {statistics.mean(costs) * 1e3:.2f} ms a frame (1 ms), "
        f"at worst {max(costs) * 1e3:.1f} ms; holds {held:.0f} s (60 s) in {most / 1e6:.0f} MB (256 MB); "
        f"a step back takes at worst {max(backs) * 1e3:.1f} ms"
    )


def without_drawing(name: str, console: Console, rounds: int) -> None:
    def skip(frames: int) -> None:
        console.step(frames, draw=False)
        console.machine.vdp.finish()

    drawn, skipped = take_turns([drawing(console), skip], rounds)
    target = " (5x)" if name == "particles" else ""
    print(f"{name:16} draw=False {milliseconds(skipped)} {median_ratio(drawn, skipped):5.1f}x{target}")


def main(options: Options) -> None:
    with tempfile.TemporaryDirectory() as folder, Console(write_full_cart(Path(folder))) as console:
        save_and_load(console, options.rounds)
        rewind("full cart", console)
    with tempfile.TemporaryDirectory() as folder, Console(build_c_example(Path(folder))) as console:
        rewind("C example", console)
    for name in options.scenes or ["particles"]:
        with running(scenes.make(name, options.seed)) as console:
            without_drawing(name, console, options.rounds)
