"""Carts for tests: Python ones from text, and WebAssembly ones from a few lines of WAT."""

import ctypes
import struct
import sys
import textwrap

import pytest
import wasmtime
from click.testing import CliRunner

from dreambox import Console
from dreambox.cli import main

MANIFEST = 'format = 1\ntitle = "Test Cart"\nversion = "1.2"\nauthor = "Nobody"\n'
WINNER = "def main(machine):\n    yield\n    machine.game.win()\n"

# The console's interface but for the VDP, as its SDKs declare it: i is i32, l i64, f f32 and d f64.
SIGNATURES = dict(
    each.split("=")
    for each in """
    db_log=i: __assert_fail=iiii: emscripten_memcpy_big=iii: emscripten_resize_heap=i:i bios_loadProgram=ii:
    vdp_setVsyncHandler=i: game_win=: game_lose=: game_args_valid=:i game_get_difficulty=:i game_get_width=:i
    game_get_height=:i mat4_loadSIMD=i: mat4_storeSIMD=i: mat4_mulSIMD=i: mat4_transformSIMD=iiii:
    gamepad_isConnected=i:i gamepad_setRumble=ii: gamepad_readState=ii: fs_deviceExists=i:i fs_deviceEject=i:
    fs_fileExists=i:i fs_open=ii:i fs_read=iii:i fs_write=iii:i fs_flush=i: fs_close=i: fs_seek=iii:i
    fs_tell=i:i fs_eof=i:i fs_allocMemoryCard=iiii:i fs_openDir=i:i fs_rewindDir=i: fs_closeDir=i:
    fs_readDir=i:i audio_alloc=iii:i audio_allocCompressed=iii:i audio_free=i: audio_getUsage=:i
    audio_getTime=:d audio_getVoiceState=i:i audio_queueSetParam_i=iiid: audio_queueSetParam_f=iifd:
    audio_queueStartVoice=id: audio_queueStopVoice=id: audio_setReverbParams=fffff: audio_initSynth=ii:i
    audio_playMidi=iii:i audio_setMidiVolume=f: audio_setMidiReverb=i: clock_getTimestamp=:l
    clock_timestampToDatetime=li: clock_datetimeToTimestamp=i:l bios_getPrefLang=i: bios_setPrefLang=i:
    bios_getPrefAudioVolume=:f bios_setPrefAudioVolume=f: bios_getPrefVideoOutput=:i
    bios_setPrefVideoOutput=i: bios_getPref24HrClock=:i bios_setPref24HrClock=i: bios_savePrefs=:
    """.split()  # noqa: SIM905
)
TYPES = {"i": "i32", "l": "i64", "f": "f32", "d": "f64"}
ERRNO, FREED, CHOICE, RESULT, ARGUMENTS, HEAP, DATA, PAGE = 16, 20, 24, 32, 40, 1028, 16384, 65536
RUNTIME = f"""
    (global $heap (mut i32) (i32.const {HEAP}))
    (func (export "malloc") (param i32) (result i32)
        (global.get $heap) (global.set $heap (i32.add (global.get $heap) (i32.const 160))))
    (func (export "free") (param i32) (i32.store (i32.const {FREED}) (local.get 0)))
    (func (export "__errno_location") (result i32) (i32.const {ERRNO}))"""


def dreambox(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


def write_files(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = textwrap.dedent(contents).encode() if isinstance(contents, str) else contents
        (folder / name).write_bytes(data)
    return folder


def python_cart(folder, main=WINNER, files=()):
    return write_files(folder, {"cart.toml": MANIFEST, "main.py": main, **dict(files)})


def _declare(name):
    parameters, results = (" ".join(TYPES[kind] for kind in part) for part in SIGNATURES[name].split(":"))
    return f'(import "env" "{name}" (func ${name} (param {parameters}) (result {results})))'


def module(frame="", *, start="", extra="", runtime=RUNTIME, pages=1):
    """`start` runs in main and `frame` in the handler. Every import is there, as $name."""
    text = f"""(module {"".join(map(_declare, SIGNATURES))} {extra} {runtime}
        (memory (export "memory") {pages}) (table (export "any_name") 4 funcref) (elem (i32.const 1) $frame)
        (func $frame {frame})
        (func $main (export "main") (param i32 i32) (result i32)
            (call $vdp_setVsyncHandler (i32.const 1)) {start} (i32.const 99)))"""
    return bytes(wasmtime.wat2wasm(text))


def _dispatch(number, name):
    parameters, result = SIGNATURES[name].split(":")
    loads = (f"({TYPES[kind]}.load (i32.const {ARGUMENTS + 8 * n}))" for n, kind in enumerate(parameters))
    call = f"(call ${name} {' '.join(loads)})"
    if result:
        call = f"({TYPES[result]}.store (i32.const {RESULT}) {call})"
    return f"(if (i32.eq (i32.load (i32.const {CHOICE})) (i32.const {number})) (then {call} return))"


PUPPET = module("".join(_dispatch(number, name) for number, name in enumerate(SIGNATURES, 1)))


class Puppet:
    """A module that makes one call a frame, on request: `puppet.fs_open("/cd/a", 0)`.

    Text and bytes are put in its memory, and passed by address.
    """

    def __init__(self, folder, files=(), **options):
        self.console = Console(write_files(folder, {"main.wasm": PUPPET, **dict(files)}), **options)
        self.machine, self._next = self.console.machine, DATA
        self.console.step()

    @property
    def memory(self):
        return self.console.memory

    @property
    def errno(self):
        return struct.unpack_from("<i", self.memory, ERRNO)[0]

    def put(self, data):
        data = data.encode() + b"\0" if isinstance(data, str) else bytes(data)
        address, self._next = self._next, self._next + len(data)
        self.memory[address : self._next] = data
        return address

    def get(self, address, length):
        return bytes(self.memory[address : address + length])

    def __getattr__(self, name):
        return lambda *arguments: self.call(name, *arguments)

    def call(self, name, *arguments):
        parameters, result = SIGNATURES[name].replace("l", "q").split(":")
        for n, (kind, value) in enumerate(zip(parameters, arguments, strict=True)):
            value = self.put(value) if isinstance(value, str | bytes) else value
            struct.pack_into("<" + kind, self.memory, ARGUMENTS + 8 * n, value)
        struct.pack_into("<iii", self.memory, ERRNO, -1, 0, 1 + list(SIGNATURES).index(name))
        self.console.step()
        struct.pack_into("<i", self.memory, CHOICE, 0)
        return struct.unpack_from("<" + result, self.memory, RESULT)[0] if result else None


def require_c_compiler():
    pytest.importorskip("ziglang")
    if sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version"):
        pytest.skip("zig's C compiler does not run under Wine 8")
