"""The log, memory, the launcher's calls, the matrix register, pads, the clock and the preferences."""

import math
import re
import struct
from pathlib import Path

import numpy as np
import pytest
from carts.cart_makers import PAGE, SIGNATURES

from dreambox import Outcome
from dreambox.carts.errors import CartCrash
from dreambox.carts.wasm.runner import DECLARATIONS
from dreambox.clock import Clock
from dreambox.devices.matrix import MatrixRegister
from dreambox.settings import Preferences, Settings


def test_every_import_but_the_vdps_is_tested_here():
    assert {name for name in DECLARATIONS if not name.startswith("vdp_")} <= SIGNATURES.keys()
    tests = "".join(path.read_text() for path in Path(__file__).parents[1].rglob("test_*.py"))
    assert [name for name in SIGNATURES if not re.search(rf"[.$]{name}\b", tests)] == []


def test_log_goes_to_standard_error_without_control_codes(puppet, capsys):
    puppet.db_log("héllo \x1b[2J\rx\nsecond\n")
    assert capsys.readouterr() == ("", "héllo \\x1b[2J\\rx\nsecond\n")
    assert puppet.console.log_lines == ["héllo \\x1b[2J\\rx", "second"]


def test_a_string_must_end_inside_memory(puppet):
    puppet.memory[-3:] = b"abc"
    with pytest.raises(CartCrash, match=r"db_log: `text`.*outside"):
        puppet.db_log(PAGE - 3)


def test_failed_assertion(puppet):
    with pytest.raises(CartCrash, match=r"game\.c:12: in jump: assertion failed: x > 0"):
        puppet.__assert_fail("x > 0", "game.c", 12, "jump")


def test_big_copy_may_overlap_but_not_leave_memory(puppet):
    at = puppet.put(b"abcdef")
    puppet.emscripten_memcpy_big(at + 2, at, 4)
    assert puppet.get(at, 6) == b"ababcd"
    with pytest.raises(CartCrash, match="`source`"):
        puppet.emscripten_memcpy_big(at, PAGE - 3, 4)


def test_heap_grows_to_16_mib_and_native_imports_follow(puppet):
    assert puppet.emscripten_resize_heap(10) == 1
    assert len(puppet.memory) == PAGE
    assert puppet.emscripten_resize_heap(2 * PAGE + 1) == 1
    assert len(puppet.memory) == 3 * PAGE
    assert [puppet.emscripten_resize_heap(size) for size in (-1, 256 * PAGE + 1, 256 * PAGE)] == [0, 0, 1]
    puppet.memory[-64:] = np.arange(16, dtype="f4").tobytes()
    puppet.mat4_loadSIMD(256 * PAGE - 64)
    assert puppet.machine.matrix.rows[3, 3] == 15


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, [0, 3, 640, 480]), ({"difficulty": 9, "launcher_size": (800, 600)}, [1, 9, 800, 600])],
)
def test_launcher_arguments(make_puppet, options, expected):
    cart = make_puppet(**options)
    answers = [
        cart.game_args_valid(),
        cart.game_get_difficulty(),
        cart.game_get_width(),
        cart.game_get_height(),
    ]
    assert answers == expected


def test_win_and_lose(make_puppet):
    winner, loser = make_puppet(), make_puppet()
    winner.game_win()
    loser.game_lose()
    assert (winner.console.outcome, loser.console.outcome) == (Outcome.WIN, Outcome.LOSS)


def test_matrix_register_gives_the_same_bits_to_both_kinds_of_cart(puppet):
    a, b = np.random.default_rng(1).normal(size=(2, 4, 4)).astype("f4")
    vertices = np.random.default_rng(2).normal(size=(5, 7)).astype("f4")
    out, at = puppet.put(b"\1" * 64), puppet.put(b"." + vertices.tobytes()) + 1
    puppet.mat4_storeSIMD(out)
    assert puppet.get(out, 64) == bytes(64)
    puppet.mat4_loadSIMD(a.tobytes())
    puppet.mat4_mulSIMD(b.tobytes())
    puppet.mat4_storeSIMD(out)
    puppet.mat4_transformSIMD(at, at, 5, 28)

    register = MatrixRegister()
    register.load(a)
    register.multiply(b)
    assert puppet.get(out, 64) == register.rows.tobytes()
    moved = np.frombuffer(puppet.get(at, vertices.nbytes), "f4").reshape(5, 7)
    assert np.array_equal(moved, np.hstack([register.transform(vertices[:, :4]), vertices[:, 4:]]))
    assert np.allclose(moved[:, :4], vertices[:, :4] @ a @ b, atol=1e-4)


def test_a_stride_of_zero_means_packed_vectors_and_no_vectors_need_no_address(puppet):
    puppet.mat4_loadSIMD((2 * np.eye(4, dtype="f4")).tobytes())
    out = puppet.put(bytes(32))
    puppet.mat4_transformSIMD(struct.pack("8f", *range(8)), out, 2, 0)
    puppet.mat4_transformSIMD(-1, -1, 0, 16)
    assert struct.unpack("8f", puppet.get(out, 32)) == tuple(range(0, 16, 2))


@pytest.mark.parametrize(
    ("name", "arguments", "culprit"),
    [
        ("mat4_loadSIMD", (PAGE - 63,), "matrix"),
        ("mat4_storeSIMD", (-8,), "matrix"),
        ("mat4_mulSIMD", (PAGE,), "matrix"),
        ("mat4_transformSIMD", (0, PAGE - 31, 2, 16), "target"),
        ("mat4_transformSIMD", (0, PAGE - 31, 2, 0), "target"),
        ("mat4_transformSIMD", (0, 0, 2**31 - 1, 2**31 - 1), "source"),
        ("mat4_transformSIMD", (64, 64, 3, -64), "stride"),
        ("gamepad_readState", (0, PAGE - 9), "state"),
        ("audio_alloc", (0, -1, 0), "data"),
        ("bios_loadProgram", (8, PAGE), "wasm"),
        ("clock_timestampToDatetime", (0, -1), "local"),
    ],
)
def test_a_wild_argument_stops_the_cart_and_is_named(puppet, name, arguments, culprit):
    with pytest.raises(CartCrash, match=f"{name}: `{culprit}`"):
        puppet.call(name, *arguments)


def test_pads(puppet):
    state = puppet.put(b"\xff" * 12)
    puppet.console.press("a", "start")
    puppet.machine.pads[0].tilt("right", -1, 1)
    puppet.gamepad_readState(0, state)
    assert struct.unpack("<H5h", puppet.get(state, 12)) == (0x4001, 0, 0, -32767, 32767, -1)
    assert [puppet.gamepad_isConnected(port) for port in (0, 1, 4, -1)] == [1, 0, 0, 0]
    puppet.gamepad_readState(-4, state)
    assert puppet.get(state, 10) == bytes(10)
    puppet.gamepad_setRumble(0, 256)
    puppet.gamepad_setRumble(-1, 1)
    assert [pad.rumble for pad in puppet.machine.pads] == [True, False, False, False]


def test_clock_follows_the_frames_in_its_own_zone(make_puppet):
    puppet = make_puppet(clock=Clock(5_000_000_000, utc_offset=3600))
    puppet.console.step(120)
    assert puppet.clock_getTimestamp() == 5_000_000_002
    local = puppet.put(bytes(8))
    for timestamp, fields in [
        (-(2**63), (1970, 1, 1, 1, 0, 0)),
        (2**63 - 1, (2999, 12, 30, 1, 0, 0)),
        (1_000_000_000, (2001, 9, 9, 2, 46, 40)),
    ]:
        puppet.clock_timestampToDatetime(timestamp, local)
        assert struct.unpack("<H5B", puppet.get(local, 7)) == fields
    assert puppet.clock_datetimeToTimestamp(local) == 1_000_000_000
    assert puppet.clock_datetimeToTimestamp(struct.pack("<H5B", 2001, 2, 30, 0, 0, 0)) == 0
    assert "2001-02-30 00:00:00 is not a date" in puppet.console.log_lines[-1]


def test_preferences_refuse_nonsense_and_are_saved_on_request(make_puppet, tmp_path):
    path = tmp_path / "settings.toml"
    puppet = make_puppet(preferences=Preferences(path=path))
    code = puppet.put(b"\xff" * 4)
    puppet.bios_getPrefLang(code)
    assert puppet.get(code, 4) == b"en\0\xff"
    for language in ("fr", "x" * 16, b"\xff\0"):
        puppet.bios_setPrefLang(language)
    puppet.bios_setPrefAudioVolume(7)
    assert puppet.bios_getPrefAudioVolume() == 1
    for volume, mode in [(0.25, 2), (math.nan, 4)]:
        puppet.bios_setPrefAudioVolume(volume)
        puppet.bios_setPrefVideoOutput(mode)
    puppet.bios_setPref24HrClock(2)
    assert (puppet.bios_getPrefVideoOutput(), puppet.bios_getPref24HrClock()) == (2, 1)
    assert not path.exists()
    puppet.bios_savePrefs()
    assert Settings.load(path).preferences == Preferences("fr", 0.25, 2, True)


@pytest.mark.parametrize("bits", [0x7F800000, 0xFFC12345], ids=["infinity times zero", "a NaN's payload"])
def test_every_nan_from_the_matrix_register_has_the_same_bits(puppet, bits):
    matrix, register = struct.pack("<16I", *[bits] * 16), puppet.machine.matrix
    puppet.mat4_loadSIMD(matrix)
    puppet.mat4_transformSIMD(bytes(16), 9000, 1, 16)
    results = puppet.get(9000, 16) + register.transform([0, 0, 0, 0]).tobytes()
    puppet.mat4_mulSIMD(bytes(64))
    assert results + register.rows.tobytes() == struct.pack("<I", 0x7FC00000) * 24
