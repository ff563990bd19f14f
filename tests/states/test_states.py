"""A WebAssembly cart's states."""

import random
import subprocess
import sys
import zlib

import numpy as np
import pytest
from carts.cart_makers import module, python_cart, write_files
from states.games import BUFFER, look, painter, play, program, wasm_cart, wild_cart

from dreambox import DreamboxError, Outcome
from dreambox.carts.errors import CartCrash
from dreambox.carts.wasm import watchdog
from dreambox.clock import Clock
from dreambox.input import PadState
from dreambox.settings import Preferences
from dreambox.states import DESCRIPTION_BYTES, StateError, describe, file, read_state
from dreambox.storage import Files, volume

FRAMES = 14


@pytest.mark.parametrize("seed", range(8))
def test_play_goes_on_bit_for_bit_from_any_frame_of_any_calls(boot, tmp_path, seed):
    chance, cart = random.Random(seed), wild_cart(tmp_path, seed)
    pads = [PadState(chance.getrandbits(16), chance.randint(-99, 99)) for _ in range(FRAMES)]

    def finish(console, save_at=()):
        seen, states = [], {}
        while console.frame < FRAMES:
            if console.frame in save_at:
                states[console.frame] = console.save_state()
            if console.frame % 3 == 0:  # and they are held between
                console.machine.pads[console.frame % 2].hold(pads[console.frame])
            console.step()
            seen.append(hash(look(console)))
        return seen, states

    first = boot(cart, threads=1, difficulty=7, clock=Clock(10**9, 3600))
    seen, states = finish(first, chance.sample(range(FRAMES), 3))
    for frame, state in states.items():
        fresh = boot(cart, threads=3)
        fresh.load_state(state)
        assert fresh.save_state() == state
        assert finish(fresh)[0] == seen[frame:]
        ends = [file.decode(each.save_state()) | {"files": None} for each in (fresh, first)]
        for end in ends:  # the cards are no part of it
            end["program"]["state"]["imports"] = None
        np.testing.assert_equal(*ends)
    assert len(set(seen)) == FRAMES


def test_a_used_console_goes_back_though_its_memory_and_tables_have_grown(boot, tmp_path):
    grow = ["(call $mix (memory.grow (i32.const 1)))"]
    grow_table = ["(call $mix (table.grow $hidden (ref.func $eleven) (i32.const 1)))"]
    console = boot(wasm_cart(tmp_path, [[], [], grow, grow_table, grow_table]))
    states, seen = [], []
    for _ in range(5):
        states.append(console.save_state())
        seen += play(console, 1)
    for frame in (3, 4, 1, 2, 0, 4):
        console.load_state(states[frame])
        assert play(console, 5 - frame) == seen[frame:]


def test_loading_runs_no_start_function_and_brings_back_a_dropped_segment(boot, tmp_path):
    extra = """(data $word "abcd") (global $ticks (mut i32) (i32.const 0))
        (start $early) (func $early (call $audio_setMidiVolume (f32.const 0)))"""
    frame = """(global.set $ticks (i32.add (global.get $ticks) (i32.const 1)))
        (if (i32.eq (global.get $ticks) (i32.const 2))
            (then (memory.init $word (i32.const 100) (i32.const 0) (i32.const 4)) (data.drop $word)))"""
    console = boot(write_files(tmp_path, {"main.wasm": module(frame, extra=extra)}))
    console.step()
    console.machine.audio.set_midi_volume(0.5)
    state = console.save_state()
    for _ in range(2):
        console.step(2)
        assert console.memory[100:104] == b"abcd"
        console.load_state(state)
        assert (console.memory[100:104], console.machine.audio.state.midi_volume) == (bytes(4), 0.5)


def test_a_state_loads_in_another_process(boot, tmp_path):
    console = boot(wild_cart(tmp_path, 1))
    console.step(5)
    (tmp_path / "five.state").write_bytes(console.save_state())
    console.step(5)
    script = """if 1:
        import sys, zlib, dreambox.states
        with dreambox.Console(sys.argv[1], threads=1) as console:
            console.load_state(dreambox.states.read_state(sys.argv[1] + "/five.state"))
            console.step(5, draw=False)
            print(zlib.crc32(console.screen.tobytes() + console.sound.tobytes() + console.memory))"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path])
    assert int(printed) == zlib.crc32(b"".join(look(console)[1:]))


@pytest.mark.parametrize("ending", ["unreachable", "(loop (br 0))", "(call $game_win)"])
def test_a_load_and_a_reset_undo_a_crash_or_an_outcome(boot, tmp_path, monkeypatch, ending):
    monkeypatch.setattr(watchdog, "FRAME_LIMIT", 0.5)
    paint = [("gamepad_readState", 0, BUFFER), ("vdp_clearColor", 64), ("game_get_width",)]
    console = boot(wasm_cart(tmp_path, [paint, paint, paint, [ending], [("game_win",)]]))
    seen = play(console, 1)
    state = console.save_state()
    seen += play(console, 2)
    for go_back, frame in ((lambda: console.load_state(state), 1), (console.reset, 0)):
        play(console, 1)
        assert console.crash or console.outcome
        go_back()
        assert (console.crash, console.outcome, console.frame) == (None, None, frame)
        assert play(console, 3 - frame) == seen[frame:]


def test_a_win_is_saved_but_not_a_quit_or_a_crash(boot, tmp_path):
    cart = wasm_cart(tmp_path, [[], [("game_win",)]])
    won, quit, other = boot(cart), boot(cart), boot(cart)
    won.step(2)
    quit.interrupt()
    for console, outcome in ((won, Outcome.WIN), (quit, None)):
        other.load_state(console.save_state())
        assert other.outcome is outcome
    crashed = boot(wasm_cart(tmp_path / "crash", [["unreachable"]]))
    play(crashed, 1)
    with pytest.raises(StateError, match="middle of a frame"):
        crashed.save_state()


@pytest.mark.parametrize("is_a_file", [True, False])
def test_a_loaded_program_is_named_by_its_file_if_it_has_one(boot, tmp_path, is_a_file):
    second = program([[("vdp_clearColor", 64), ("game_get_width",)]])
    files = {"next.wasm": second} if is_a_file else {}
    main = f"def main(machine):\n    machine.load_program({second!r})\n    yield"
    cart = python_cart(tmp_path, main, files)
    console = boot(cart)
    console.step()
    before = console.save_state()
    console.step(2)
    after = console.save_state()
    assert (second in after) is not is_a_file
    console.step()
    for state, frames in ((after, 1), (before, 3)):
        for other in (boot(cart), console):
            expected = console.screen
            other.load_state(state)
            other.step(frames)
            assert np.array_equal(other.screen, expected) and expected.any()


def test_what_pack_leaves_out_is_not_searched_for_a_loaded_program(boot, tmp_path, monkeypatch):
    second = program([[("game_get_width",)]])
    main = "def main(machine):\n    yield machine.load_program(machine.files.read_bytes('/cd/next.wasm'))"
    files = {"next.wasm": second, "target/CACHEDIR.TAG": "", "target/huge": bytes(1 << 20)}
    console = boot(python_cart(tmp_path, main, files))
    monkeypatch.setattr(volume, "MAX_BYTES", 1 << 20)
    console.step(2)
    assert second not in console.save_state()


def test_the_players_clock_and_preferences_stay_and_a_tests_are_restored(boot, tmp_path):
    live = boot(painter(tmp_path), clock=Clock(None), preferences=Preferences("fr"))
    state = live.save_state()
    live.machine.preferences.language = "ja"
    live.load_state(state)
    assert (live.machine.clock.start, live.machine.preferences.language) == (None, "ja")
    fixed = boot(live.cart.path)
    fixed.load_state(state)
    assert abs(fixed.machine.clock.start - live.machine.clock.timestamp) < 60
    assert fixed.machine.preferences.language == "fr"


def test_a_state_loads_at_another_scale(boot, tmp_path):
    large, small = boot(painter(tmp_path, ("game_get_width",)), scale=2), boot(tmp_path)
    large.step(3)
    small.load_state(large.save_state())
    assert np.array_equal(small.screen, large.screen[::2, ::2]) and small.screen.any()
    large.load_state(small.save_state())
    assert large.screen.shape == (960, 1280, 3)


def test_a_description_needs_only_the_start(boot, tmp_path):
    console = boot(painter(tmp_path / "Paint", ("game_get_width",)))
    console.step(3)
    title, frame, picture = describe(console.save_state()[:DESCRIPTION_BYTES])
    assert (title, frame) == ("Paint", 3) and np.array_equal(picture, console.screen[::2, ::2])


def test_only_a_webassembly_cart_has_a_memory(boot, tmp_path):
    console = boot(painter(tmp_path, ("game_get_width",)))
    console.step()
    assert console.memory.cast("I")[16] == 640 * 31
    with pytest.raises(DreamboxError, match="only a WebAssembly cart"):
        _ = boot().memory


def altered(state, change):
    saved = file.decode(state)
    change(saved)
    return file.encode(saved, "", 0, np.zeros((480, 640, 3), np.uint8))


def instance(saved):
    return saved["program"]["state"]["instance"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda state: b"", "not a save state"),
        (lambda state: "a.state", "is bytes, not str"),
        (lambda state: state[:7], "cut short"),
        (lambda state: state[:-1], "cut short"),
        (lambda state: state + b"\n", "follows its end"),
        (lambda state: state[:7] + b"\2" + state[8:], "version 2, from a newer dreambox"),
        (lambda state: state[:-9] + bytes([state[-9] ^ 1]) + state[-8:], "checksum"),
        (lambda state: altered(state, lambda saved: saved["cart"].update(code="0")), "another version"),
        (lambda state: altered(state, lambda saved: saved["cart"].update(code="0", title="Z")), "cart, 'Z'"),
        (lambda state: altered(state, lambda saved: saved["vdp"].update(target=99)), "bad target"),
        (lambda state: altered(state, lambda saved: instance(saved).update(vsync=99)), "damaged"),
        (lambda state: altered(state, lambda saved: instance(saved).update(memory=[None] * 1028)), "memory"),
        (lambda state: altered(state, lambda saved: instance(saved)["globals"].reverse()), "damaged"),
        (lambda state: altered(state, lambda saved: saved["program"]["state"]["imports"].pop()), "damaged"),
    ],
)
def test_a_bad_state_is_refused_and_the_game_goes_on(boot, tmp_path_factory, spoil, message):
    cart = wild_cart(tmp_path_factory.getbasetemp() / "wild", 2, frames=3)
    console, twin = boot(cart), boot(cart)
    console.step(1)
    state = console.save_state()
    console.step(2)
    with pytest.raises(StateError, match=message):
        console.load_state(spoil(state))
    assert play(console, 2) == play(twin, 5)[3:]


def test_a_crash_outlasts_a_refused_state(boot, tmp_path):
    console = boot(wasm_cart(tmp_path, [[], ["unreachable"]]))
    console.step()
    state = altered(console.save_state(), lambda saved: instance(saved).update(vsync=99))
    play(console, 1)
    with pytest.raises(StateError):
        console.load_state(state)
    with pytest.raises(CartCrash):
        console.step()


def test_another_kind_of_file_is_not_read(tmp_path):
    (tmp_path / "a").write_text("text")
    with pytest.raises(StateError, match="a is not a save state"):
        read_state(tmp_path / "a")


SAVE = b"/ma/save\0"


def saver(folder, *frames):
    return wasm_cart(folder / "cart", [[("fs_allocMemoryCard", SAVE, 0, 0, 1)], *frames, *[[]] * 9])


def write(text, at=0):
    return [("fs_seek", 1, at, 0), ("fs_write", 1, text, len(text))]


@pytest.mark.parametrize("last", [[("fs_close", 1)], []], ids=["closed", "left open"])
def test_going_back_keeps_a_newer_save(boot, tmp_path, last):
    console = boot(saver(tmp_path, write(b"old"), [], write(b"new") + last), data_dir=tmp_path)
    console.step(2)
    state = console.save_state()
    console.step(2)
    console.load_state(state)
    console.step()
    console.close()
    assert Files(data_dir=tmp_path).read_text("/ma/save") == "new"


def test_a_save_that_was_half_written_is_finished_whole(boot, tmp_path):
    frames = write(b"AA"), [*write(b"aa", 2), ("fs_flush", 1)], [*write(b"BBbbCC"), ("fs_flush", 1)]
    console = boot(saver(tmp_path, *frames), data_dir=tmp_path)
    console.step(2)
    state = console.save_state()
    console.step(2)
    console.load_state(state)
    console.step()
    assert Files(data_dir=tmp_path).read_text("/ma/save") == "AAaaCC"


def test_a_state_holds_only_the_games_own_saves_and_puts_none_on_a_card(boot, tmp_path):
    Files(data_dir=tmp_path).write_text("/ma/diary", "a secret")
    listing = [("fs_close", 1), ("fs_openDir", b"/ma/\0"), ("fs_fileExists", b"/ma/diary\0")]
    cart = saver(tmp_path, write(b"mine") + listing, [("fs_open", SAVE, 0), ("fs_read", 1, BUFFER, 4)])
    console, elsewhere = boot(cart, data_dir=tmp_path), boot(cart, data_dir=tmp_path / "elsewhere")
    console.step(2)
    state = console.save_state()
    assert b"a secret" not in state
    elsewhere.load_state(state)
    elsewhere.step()
    assert elsewhere.memory[BUFFER : BUFFER + 4] == b"mine"
    assert not Files(data_dir=tmp_path / "elsewhere").entries("/ma/")


@pytest.mark.parametrize("is_real", [True, False])
def test_a_reset_keeps_the_cards(boot, tmp_path, is_real):
    console = boot(saver(tmp_path, write(b"mine")), data_dir=tmp_path if is_real else None)
    console.step(2)
    console.reset()
    assert console.machine.files.read_text("/ma/save") == "mine"


@pytest.mark.parametrize("jump", ["load", "reset"])
@pytest.mark.parametrize(("wait", "expected"), [(0, "AAAA"), (200, "BBAA")], ids=["saving", "never closes"])
def test_a_jump_in_the_middle_of_saving_keeps_the_older_save_whole(boot, tmp_path, jump, wait, expected):
    frames = [*write(b"AAAA"), ("fs_flush", 1)], write(b"BB"), *[[]] * wait
    console = boot(saver(tmp_path, *frames), data_dir=tmp_path)
    state = console.save_state()
    console.step(3 + wait)
    console.reset() if jump == "reset" else console.load_state(state)
    assert Files(data_dir=tmp_path).read_text("/ma/save") == expected
