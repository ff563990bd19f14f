"""Carts whose every frame depends on all that came before."""

import random
import struct

import wasmtime
from carts.cart_makers import RUNTIME, python_cart, write_files
from fuzzing.audio_calls import wild_font, wild_song
from fuzzing.vdp_calls import Wild

from dreambox import DreamboxError
from dreambox.carts.wasm.runner import DECLARATIONS

BUFFER, DATA_AT = 4096, 8192
FONT, SONG = wild_font(random.Random(0)), wild_song(random.Random(0))
PATHS = [b"/cd/data\0", b"/ma/one\0", b"/mb/two\0"]

# Instructions that change, or depend on, what a module does not export. $sum gathers all results.
MEDDLING = [
    "(call $mix (memory.grow (i32.const 1)))",
    "(call $mix (table.grow $hidden (ref.func $seven) (i32.const 1)))",
    "(table.set $hidden (i32.const 0) (global.get $chosen))",
    "(global.set $chosen (ref.func $eleven))",
    "(global.set $chosen (ref.func $seven))",
    "(call $mix (call_indirect $hidden (result i32) (i32.const 0)))",
    "(global.set $lanes (i32x4.add (global.get $lanes) (i32x4.splat (global.get $sum))))",
    "(call $mix (i32x4.extract_lane 3 (global.get $lanes)))",
    "(global.set $real (f64.add (global.get $real) (f64.const 0.1)))",
    "(call $mix (i32.wrap_i64 (i64.reinterpret_f64 (global.get $real))))",
    "(call $vdp_setVsyncHandler (i32.const 1))",
    "(call $vdp_setVsyncHandler (i32.const 2))",
]


def program(frames, pages=2):
    """Frame n makes the calls of frames[n], and they repeat. A call is WAT, or a name and arguments."""
    data, names = bytearray(), {"vdp_setVsyncHandler"}

    def operand(kind, value):
        if isinstance(value, bytes):
            data.extend(value)
            value = DATA_AT + len(data) - len(value)
        return f"({kind}.const {value})"

    def spell(call):
        if isinstance(call, str):
            return call
        name, *arguments = call
        names.add(name)
        operands = map(operand, DECLARATIONS[name].parameters, arguments, strict=True)
        text = f"(call ${name} {''.join(operands)})"
        narrow = {"i32": "", "i64": "(i32.wrap_i64)", "f64": "(i64.reinterpret_f64) (i32.wrap_i64)"}
        return text + "".join(f"{narrow[kind]} (call $mix)" for kind in DECLARATIONS[name].results)

    body = "".join(
        f"(if (i32.eq (global.get $frame) (i32.const {number})) (then {''.join(map(spell, calls))}))"
        for number, calls in enumerate(frames)
    )
    imports = "".join(
        f'(import "env" "{name}" (func ${name} (param {" ".join(DECLARATIONS[name].parameters)}) '
        f"(result {' '.join(DECLARATIONS[name].results)})))"
        for name in sorted(names)
    )
    escaped = "\\" + data.hex("\\") if data else ""
    text = f"""(module {imports} {RUNTIME}
        (memory (export "memory") {pages + len(data) // 65536}) (data (i32.const {DATA_AT}) "{escaped}")
        (table (export "table") 3 funcref) (elem (i32.const 1) $frame $other_frame)
        (table $hidden 1 funcref) (elem (table $hidden) (i32.const 0) func $seven) (elem declare func $eleven)
        (global $frame (mut i32) (i32.const 0)) (global $sum (mut i32) (i32.const 0))
        (global $lanes (mut v128) (v128.const i64x2 1 2)) (global $real (mut f64) (f64.const 0))
        (global $chosen (mut funcref) (ref.func $seven))
        (func $seven (result i32) (i32.const 7)) (func $eleven (result i32) (i32.const 11))
        (func $mix (param i32)
            (global.set $sum (i32.add (i32.mul (global.get $sum) (i32.const 31)) (local.get 0)))
            (i32.store (i32.const 64) (global.get $sum)))
        (func $other_frame (call $mix (i32.const 5)) (call $frame))
        (func $frame {body} (call $mix (i32.load (i32.const {BUFFER})))
            (global.set $frame
                (i32.rem_u (i32.add (global.get $frame) (i32.const 1)) (i32.const {len(frames)}))))
        (func (export "main") (param i32 i32) (result i32)
            (call $vdp_setVsyncHandler (i32.const 1)) (i32.const 0)))"""
    return bytes(wasmtime.wat2wasm(text))


def wasm_cart(folder, frames, pages=2):
    return write_files(folder, {"main.wasm": program(frames, pages), "data": bytes(range(256)) * 99})


def wild_call(wild):
    handle, path = wild.randint(1, 3), wild.choice(PATHS)
    others = [
        ("fs_open", path, 0),
        ("fs_open", path, wild.randrange(2)),
        ("fs_allocMemoryCard", path, 0, 0, 1),
        ("fs_read", handle, BUFFER, wild.randrange(300)),
        ("fs_write", handle, 64, 4),
        ("fs_seek", handle, wild.randrange(400), 0),
        ("fs_tell", handle),
        (wild.choice(["fs_close", "fs_flush"]), handle),
        ("fs_openDir", b"/cd/\0"),
        ("fs_readDir", handle),
        ("gamepad_readState", wild.randrange(2), BUFFER),
        ("mat4_loadSIMD", struct.pack("16f", *(wild.number() for _ in range(16)))),
        ("mat4_transformSIMD", 64, BUFFER, 1, 16),
        ("clock_getTimestamp",),
        ("audio_getTime",),
        ("audio_playMidi", SONG, len(SONG), 1),
        ("bios_setPref24HrClock", wild.randrange(2)),
        ("bios_getPref24HrClock",),
    ]
    return wild.choice([wild.call(), wild.call(), wild.choice(others), wild.choice(MEDDLING)])


def wild_cart(folder, seed, frames=10):
    wild = Wild(seed)
    calls = [[wild_call(wild) for _ in range(40)] for _ in range(frames)]
    noise = wild.randbytes(4000)
    calls[0][:0] = [
        ("audio_initSynth", FONT, len(FONT)),
        ("audio_alloc", noise, len(noise), 0),
        ("audio_queueSetParam_i", 9, 4, 0, 0),
        ("audio_queueStartVoice", 9, 0),
    ]
    return wasm_cart(folder, calls, pages=34)  # with room for the texels of a large upload


def painter(folder, *calls, pages=2):
    """The screen's colour is a sum of the pad's states, and of whatever `calls` return."""
    return wasm_cart(folder, [[("gamepad_readState", 0, BUFFER), *calls, ("vdp_clearColor", 64)]], pages)


PAINTER = """
    import random

    def main(machine):
        total = 0
        while True:
            total = total * 31 + machine.pads[0].buttons + machine.mouse.motion[0] + random.randrange(9)
            total = (total + EXTRA) % (1 << 24)
            machine.vdp.clear_color(total.to_bytes(3))
            yield
"""


def python_painter(folder, extra="0"):
    return python_cart(folder, PAINTER.replace("EXTRA", extra))


def look(console):
    """All that shows of a frame."""
    memory = None if console.cart.is_python else bytes(console.memory)
    return console.frame, console.screen.tobytes(), console.sound.tobytes(), memory


def play(console, frames):
    """What shows of each frame, or of its crash."""
    seen = []
    try:
        for _ in range(frames):
            console.step()
            seen.append(hash(look(console)))
    except DreamboxError as error:
        seen.append(str(error))
    return seen
