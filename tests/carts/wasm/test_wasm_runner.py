"""A WebAssembly program's life: linking, frames, crashes, replacement and being stuck."""

import ctypes
import os
import signal
import struct
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
import wasmtime
from carts.cart_makers import PUPPET, module, python_cart, write_files

from dreambox import Console, Outcome
from dreambox.carts.errors import CartCrash, CartError
from dreambox.carts.wasm import compiling, engine, unchecked, watchdog
from dreambox.carts.wasm.program import Program
from dreambox.devices.log import BURST_LINES, LINES_A_FRAME

LETTERS = r'(data (i32.const 100) "a\00b\00c\00")'
A, B, C = (f"(call $db_log (i32.const {address}))" for address in (100, 102, 104))
SPIN = "(loop (br 0))"


@pytest.fixture
def boot(tmp_path):
    consoles = []

    def boot(code):
        name = f"cart{len(consoles)}.WASM"
        consoles.append(Console(write_files(tmp_path, {name: code}) / name))
        return consoles[-1]

    yield boot
    for console in consoles:
        console.close()


def set_handler(index):
    return f"(call $vdp_setVsyncHandler (i32.const {index}))"


def test_main_runs_once_and_a_handler_may_replace_itself(boot):
    second = f"(elem (i32.const 2) $second) (func $second {C} {set_handler(0)})"
    console = boot(module(B + set_handler(2), start=A, extra=LETTERS + second, runtime=""))
    assert console.log_lines == []
    console.step()
    assert console.log_lines == ["a", "b"]
    console.step(5)
    assert (console.log_lines, console.frame, console.outcome) == (["a", "b", "c"], 6, None)


@pytest.mark.parametrize(
    ("index", "message"), [(3, "no function"), (4, "no function"), (-1, "no function"), (2, "must take")]
)
def test_a_bad_handler(boot, index, message):
    odd = '(elem (i32.const 2) $odd) (func $odd (export "odd") (param v128))'
    with pytest.raises(CartCrash, match=f"vdp_setVsyncHandler: .*{message}"):
        boot(module(start=set_handler(index), extra=odd)).step()


def test_winning_does_not_return(boot):
    console = boot(module(A + "(call $game_win)" + B, extra=LETTERS))
    console.step(5)
    assert (console.log_lines, console.frame, console.outcome) == (["a"], 1, Outcome.WIN)


def test_one_message_lists_every_misfit(boot):
    text = r"""(module (import "env" "no\1bpe" (func)) (import "wasi_snapshot_preview1" "fd_write" (func))
        (import "env" "db_log" (func (param f32) (result i32))) (import "env" "fs_tell" (global i32))
        (import "other" "game_win" (func)) (memory (export "memory") 257))"""
    with pytest.raises(CartError) as caught:
        boot(bytes(wasmtime.wat2wasm(text)))
    assert [line.strip() for line in str(caught.value).splitlines()[1:]] == [
        "it exports no `main`",
        "it starts with 257 pages of memory, and the console has 256 (16 MiB)",
        "unknown import env.no\\x1bpe",
        "unknown import wasi_snapshot_preview1.fd_write (there is no WASI)",
        "import env.db_log is (f32) -> i32, but must be (i32)",
        "import env.fs_tell is a global, but must be (i32) -> i32",
        "unknown import other.game_win",
    ]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (b"", "not a WebAssembly module"),
        (b"(module)", "not a WebAssembly module"),
        (PUPPET[:500], "not a valid WebAssembly module"),
        (module(pages="1 1 shared"), "shared"),
        (module(extra="(memory 1)"), "multiple memories"),
        (module(extra='(import "" "" (func))'), "unknown import"),
        (module(extra='(table (export "first") 2 externref)'), "not a valid"),
        (module(extra='(import "env" "game_win" (func (param v128 funcref)))'), "game_win is .*must be"),
    ],
    ids=range(8),
)
def test_a_damaged_or_unfit_module(boot, code, message):
    with pytest.raises(CartError, match=message):
        boot(code)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"frame": "(drop (i32.load (i32.const 65533)))"}, "out of bounds memory access"),
        ({"frame": "(drop (i32.load offset=4000000000 (i32.const -4)))"}, "out of bounds memory access"),
        ({"frame": "(call $frame)"}, "call stack exhausted"),
        ({"extra": "(table 4000000000 funcref)"}, "table"),
        ({"extra": f"(start $early) (func $early {A})"}, "db_log"),
    ],
)
def test_a_trap_names_its_cause(boot, options, cause):
    with pytest.raises(CartCrash) as caught:
        boot(module(**options)).step()
    assert cause in caught.value.cause


def test_a_crash_has_a_backtrace_and_stays(boot):
    console = boot(module("(call $inner)", extra="(func $inner unreachable)"))
    for _ in range(2):
        with pytest.raises(CartCrash, match=r"(?s)unreachable.*0: .*inner.*1: .*frame"):
            console.step()
    assert (console.outcome, console.frame) == (None, 0)


def test_simd_atomics_and_bulk_memory_work_and_memory_is_capped(boot):
    code = f"""
        (drop (f32x4.relaxed_madd (v128.const i64x2 0 0) (v128.const i64x2 0 0) (v128.const i64x2 0 0)))
        (memory.fill (i32.const 100) (i32.const 0x60) (i32.const 1))
        (drop (i32.atomic.rmw.add (i32.const 100) (i32.const 1)))
        (if (i32.eq (memory.grow (i32.const 256)) (i32.const -1)) (then {A}))"""
    console = boot(module(code, pages="1 65536"))
    console.step()
    assert console.log_lines == ["a"]


def test_a_loaded_program_starts_next_frame_with_the_devices_as_they_were(puppet):
    puppet.fs_open("/cd/main.wasm", 0)
    puppet.mat4_loadSIMD(struct.pack("16f", *range(16)))
    runtime = '(func (export "__errno_location") (result i32) (i32.const 100))'
    start = (
        "(drop (call $fs_read (i32.const 1) (i32.const 200) (i32.const 4))) (call $db_log (i32.const 201))"
    )
    code = module(start=start + A, extra=LETTERS, runtime=runtime)
    puppet.bios_loadProgram(code, len(code))
    assert puppet.console.log_lines == []
    puppet.console.step()
    assert puppet.console.log_lines == ["asm", ""]  # the new errno, now 0, is where "a" was
    assert puppet.machine.matrix.rows[3, 3] == 15


def test_a_replaced_programs_memory_is_freed_without_waiting_for_the_collector(puppet):
    store = weakref.ref(puppet.console.runner.program.store)
    puppet.machine.load_program(PUPPET)
    puppet.console.step()
    assert store() is None


def test_loading_rubbish_is_a_crash(puppet):
    puppet.bios_loadProgram(b"rubbish", 7)
    with pytest.raises(CartCrash, match="bios_loadProgram is not a WebAssembly module"):
        puppet.console.step()


def test_a_python_cart_can_load_a_program(tmp_path):
    main = (
        "def main(machine):\n    machine.load_program(machine.files.read_bytes('/cd/next.wasm'))\n    yield"
    )
    with Console(python_cart(tmp_path, main, {"next.wasm": module("(call $game_lose)")})) as console:
        console.step(5)
        assert (console.outcome, console.frame) == (Outcome.LOSS, 2)


def test_a_lone_module_cannot_see_the_files_beside_it(boot, tmp_path):
    (tmp_path / "diary.txt").write_text("private")
    assert boot(module()).machine.files.entries("/cd/") == []


def test_the_watchdog_stops_a_stuck_frame_but_not_a_pause_or_another_console(boot, monkeypatch):
    monkeypatch.setattr(watchdog, "FRAME_LIMIT", 0.3)
    paused, stuck = boot(module()), boot(module("(call $spin)", extra=f"(func $spin {SPIN})"))
    paused.step()
    with pytest.raises(CartCrash, match=r"(?s)one frame ran for 0\.3 s.*spin"):
        stuck.step()
    time.sleep(0.1)
    paused.step()
    assert paused.frame == 2


def test_interrupting_a_stuck_program_quits(boot, monkeypatch):
    monkeypatch.setattr("dreambox.console.GRACE", 0.05)
    console = boot(module(SPIN))
    threading.Timer(0.1, console.interrupt).start()
    console.step()
    assert console.outcome is Outcome.QUIT


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_ctrl_c_on_the_way_into_an_import_stops_the_program(boot, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Program, "_answer", interrupted)
    with pytest.raises(KeyboardInterrupt):
        boot(module()).step()


def test_crashes_in_threads_stay_with_their_consoles(boot):
    def cause(console):
        with pytest.raises(CartCrash) as caught:
            console.step()
        return caught.value.cause

    consoles = [boot(module(f"(call $mat4_loadSIMD (i32.const {0x70000 + n}))")) for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        assert all(f"0x7000{n}" in text for n, text in enumerate(pool.map(cause, consoles)))


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
def test_a_program_runs_and_stays_in_bounds_under_a_2_gib_cap(boot):
    wild = "(drop (i32.load offset=4000000000 (i32.const -4)))"
    path = boot(module(wild, start=A, extra=LETTERS)).cart.path
    script = 'ulimit -v 2097152; exec "$0" -m dreambox run "$1" --headless --threads 1'
    capped = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        ["sh", "-c", script, sys.executable, path], env=capped, capture_output=True, text=True
    )
    assert (done.returncode, "a" in done.stderr.splitlines()) == (1, True)
    assert "out of bounds" in done.stderr


def test_a_flood_of_log_lines_is_cut_and_recovers(boot, capsys):
    console = boot(module())
    console.machine.log("x\n" * 2 * BURST_LINES)
    console.step()
    console.machine.log("y" * 9000 + "\nz" * 1000)
    lines = capsys.readouterr().err.splitlines()
    assert len(lines) == BURST_LINES + 1 + LINES_A_FRAME
    assert "dropping" in lines[BURST_LINES]
    assert lines[BURST_LINES + 1] == "y" * 4096 + "..."


def test_a_module_compiles_once_and_a_damaged_cache_heals(tmp_path, monkeypatch):
    monkeypatch.setenv("DREAMBOX_CACHE", str(tmp_path))
    compiler = Mock(wraps=compiling.run_module)
    monkeypatch.setattr(compiling, "run_module", compiler)
    compiled = compiler.call_args_list

    def exports():
        return len(compiling.compile_module(engine.new_engine(), PUPPET, "puppet").exports)

    assert (exports(), exports(), len(compiled)) == (6, 6, 1)
    (cached,) = (tmp_path / "modules").iterdir()
    damaged = bytearray(cached.read_bytes())
    damaged[5000] ^= 1
    cached.write_bytes(damaged)
    assert (exports(), exports(), len(compiled)) == (6, 6, 2)


def compiler_bomb(calls):
    """Each call is two bytes, and passes a thousand values."""
    wide = "i32 " * 1000
    body = "(i32.const 0)" * 1000 + "(call $wide)" * calls + "(drop)" * 1000
    return module(body, extra=f"(func $wide (param {wide}) (result {wide}) unreachable)")


def test_a_module_that_is_slow_to_compile_is_refused(boot, monkeypatch):
    monkeypatch.setattr(compiling, "COMPILE_SECONDS", 0.1)
    with pytest.raises(CartError, match=r"longer to compile than the limit of 0\.1 s"):
        boot(compiler_bomb(2000))


def test_a_module_that_fills_the_compilers_memory_is_refused(boot):
    with pytest.raises(CartError, match="within the limit of 768 MiB"):
        boot(compiler_bomb(100_000))


def test_ctrl_c_reaches_a_stuck_program_on_the_main_thread(boot):
    console = boot(module(SPIN))
    threading.Timer(0.6, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        console.step()
    assert "Ctrl-C" in console.runner._stopped_for
    assert signal.set_wakeup_fd(-1) == -1


LONG_IMPORT = "(call $mat4_transformSIMD (i32.const 0) (i32.const 0) (i32.const 4000000) (i32.const 1))"
PYTHON_IMPORT = "(call $emscripten_memcpy_big (i32.const 1) (i32.const 0) (i32.const 16000000))"
LONG_FILL = "(memory.fill (i32.const 0) (i32.const 1) (i32.const 16000000))"


@pytest.mark.parametrize("work", [LONG_IMPORT, PYTHON_IMPORT, LONG_FILL], ids=["native", "python", "fill"])
def test_a_frame_with_no_loop_is_stopped_too(boot, monkeypatch, work):
    monkeypatch.setattr(watchdog, "FRAME_LIMIT", 0.05)
    console = boot(module(work * 3000 + A, extra=LETTERS, pages=256))
    with pytest.raises(CartCrash, match="one frame ran"):
        console.step()
    assert not console.log_lines


def test_a_traps_cause_has_no_number_and_its_offset_is_in_the_users_file(boot):
    code = module("(drop (i32.load (i32.const -8)))")
    with pytest.raises(CartCrash) as caught:
        boot(code).step()
    assert caught.value.cause == "wasm trap: out of bounds memory access"
    offset = int(caught.value.trace.splitlines()[1].split()[1], 16)
    assert code[offset - 2 : offset + 1] == b"\x41\x78\x28"  # i32.const -8, i32.load


@pytest.mark.parametrize("is_same_frame", [True, False])
def test_a_rust_panics_message_heads_the_crash(boot, is_same_frame):
    extra = r'(data (i32.const 100) "FATAL ERROR: panicked at src/lib.rs:9:5:\nno such level\00")'
    log_once = (
        f"(if (i32.eqz (i32.load (i32.const 0))) (then (i32.store (i32.const 0) (i32.const 1)) {A} return))"
    )
    with pytest.raises(CartCrash) as caught:
        boot(module((A if is_same_frame else log_once) + "unreachable", extra=extra)).step(2)
    assert (caught.value.cause == "panicked at src/lib.rs:9:5:\nno such level") is is_same_frame


def test_the_older_memcpy_gives_its_target_back(boot):
    text = """(module (import "env" "emscripten_memcpy_big" (func $copy (param i32 i32 i32) (result i32)))
        (memory (export "memory") 1) (data (i32.const 100) "word")
        (func (export "main") (param i32 i32) (result i32)
            (i32.store (i32.const 0) (call $copy (i32.const 4) (i32.const 100) (i32.const 4)))
            (i32.const 0)))"""
    console = boot(bytes(wasmtime.wat2wasm(text)))
    console.step()
    assert console.memory[:8] == b"\4\0\0\0word"


def test_a_setting_that_wasmtime_has_lost_fails_loudly(monkeypatch):
    monkeypatch.delattr(wasmtime.Config, "wasm_memory64")
    with pytest.raises(AttributeError, match="no setting 'wasm_memory64'"):
        engine.new_engine()


@pytest.mark.parametrize("name", ["wasmtime_val_raw_t", "wasmtime_func_t"])
def test_a_struct_that_wasmtime_has_resized_fails_loudly(monkeypatch, name):
    monkeypatch.setattr(unchecked.c_api, name, ctypes.c_char * 40)
    with pytest.raises(ImportError, match=f"{name} takes 40 bytes"):
        unchecked.check_layouts()
