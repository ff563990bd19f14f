"""Slots, undoing, rewinding and speed, through the window's hotkeys."""

import os
from pathlib import Path
from unittest.mock import Mock

import pytest
import wasmtime
from frontends.commands import COUNTER, invoke, write_cart
from frontends.windows import choose, corner, dummy_drivers, key, play, shown, tap, until, until_bar

from dreambox import Console
from dreambox.carts.cart import open_cart
from dreambox.carts.packing import pack
from dreambox.frontends.library.state_slots import EARLIER_QUIT, LAST_QUIT, Slots
from dreambox.frontends.loop.pacer import Pacer
from dreambox.frontends.loop.session import CalledOff, Session

pytestmark = pytest.mark.usefixtures(dummy_drivers.__name__)

# The screen's colour is the frame's number.
WASM_COUNTER = """(module
  (import "env" "vdp_setVsyncHandler" (func $on_vsync (param i32)))
  (import "env" "vdp_clearColor" (func $clear (param i32)))
  (memory (export "memory") 1) (table (export "table") 2 funcref) (elem (i32.const 1) $frame)
  (func $frame
    (i32.store (i32.const 16) (i32.add (i32.load (i32.const 16)) (i32.const 1)))
    (call $clear (i32.const 16)))
  (func (export "main") (param i32 i32) (result i32) (call $on_vsync (i32.const 1)) (i32.const 0)))"""


@pytest.fixture(params=["wasm", "python"])
def cart(request):
    if request.param == "python":
        return write_cart(Path("c.py"), COUNTER.replace("machine.pads[0].buttons & 255", "frame // 256"))
    Path("c.wasm").write_bytes(wasmtime.wat2wasm(WASM_COUNTER))
    return Path("c.wasm")


def number(picture):
    return int(corner(picture)[0]) + 256 * int(corner(picture)[1])


def pause_after(frames):
    yield from until(lambda picture: number(picture) >= frames)
    tap("F1")
    return (yield from settled())


def settled():
    """The frame that stays on show."""
    seen = []
    yield from until(lambda picture: seen.append(number(picture)) or seen[-12:] == seen[-1:] * 12)
    return seen[-1]


def test_a_slot_is_saved_loaded_and_the_load_undone(monkeypatch, cart):
    def player():
        saved = yield from pause_after(3)
        tap("F8")
        yield from until_bar("Slot 1: there is no state")
        tap("F6", "F5")
        yield from until_bar("Saved in slot 2")
        for frame in (saved + 1, saved + 2):
            tap("F2")
            yield from until(lambda picture, frame=frame: number(picture) == frame)
        tap("F8")
        yield from until(lambda picture: number(picture) == saved)
        tap("F8", "F7")
        yield from until(lambda picture: number(picture) == saved + 2)

    assert play(monkeypatch, player(), cart).exit_code == 0


def test_a_damaged_slot_leaves_the_game_as_it_was(monkeypatch, cart):
    def player():
        frame = yield from pause_after(3)
        tap("F5")
        yield from until_bar("Saved")
        (slot,) = Path(os.environ["DREAMBOX_DATA"]).rglob("1.state")
        slot.write_bytes(slot.read_bytes()[:-9])
        tap("F8", "F2")
        yield from until(lambda picture: number(picture) == frame + 1 and "Loading failed" in shown.bar)

    assert play(monkeypatch, player(), cart).exit_code == 0


def test_quitting_keeps_a_state_that_a_mere_look_does_not_replace(monkeypatch, cart):
    left = []

    def first():
        yield from until(number)
        tap("L")
        left.append((yield from pause_after(30)))

    def look():
        yield from until(number)

    def second():
        yield from pause_after(1)
        tap("Escape")
        yield from choose("Continue")
        yield from until(lambda picture: not shown.menu and number(picture) == left[0])

    for script in (first, look, second):
        assert play(monkeypatch, script(), cart).exit_code == 0


@pytest.mark.parametrize("cart", ["wasm"], indirect=True)
def test_a_recording_across_a_rewind_and_a_load_replays_exactly(monkeypatch, cart):
    def player():
        yield from until(lambda picture: number(picture) > 5)
        tap("F5")
        reached = yield from pause_after(40)
        key("Backspace")
        yield from until(lambda picture: number(picture) < reached - 10)
        key("Backspace", down=False)
        rewound = yield from settled()
        tap("F1")
        yield from until(lambda picture: number(picture) > rewound + 3)
        tap("F8")
        yield from until_bar("Loaded")
        yield from until(lambda picture: number(picture) > 50)

    play(monkeypatch, player(), cart, "--record-input", "s.txt", "--screenshot", "live.png")
    assert invoke("run", cart, "--headless", "--input", "s.txt", "--screenshot", "again.png").exit_code == 0
    assert Path("live.png").read_bytes() == Path("again.png").read_bytes()


def test_fast_forward_is_held_and_slow_motion_is_switched(monkeypatch):
    speeds, wait = [], Pacer.wait
    monkeypatch.setattr(Pacer, "wait", lambda pacer: speeds.append(pacer.speed) or wait(pacer))

    def player():
        yield from until(lambda _: speeds)
        for name, down, speed in (
            ("F4", True, 0.25),
            ("Tab", True, 4),
            ("Tab", False, 0.25),
            ("F4", True, 1),
        ):
            key(name, down)
            yield from until(lambda _, speed=speed: speeds[-1] == speed)

    play(monkeypatch, player(), write_cart(Path("c.py"), COUNTER))


def test_a_reset_leads_out_of_a_crash(monkeypatch):
    body = "while not machine.pads[0].a:\n    machine.vdp.clear_color((1, 2, 3))\n    yield\n1 / 0"

    def player():
        yield from until(lambda picture: corner(picture) == (1, 2, 3))
        tap("L")
        yield from until(lambda picture: corner(picture) != (1, 2, 3))
        tap("Escape")
        yield from choose("Reset")
        yield from until(lambda picture: corner(picture) == (1, 2, 3))

    result = play(monkeypatch, player(), write_cart(Path("c.py"), body))
    assert result.exit_code == 0 and "ZeroDivisionError" in result.stderr


def test_one_key_brings_an_edited_game_back_to_its_moment(monkeypatch):
    body = """
    presses = 0
    while True:
        presses += machine.pads[0].a and not machine.pads[0].previous.buttons
        machine.vdp.clear_color((presses, 0, {}))
        yield
    """
    cart = write_cart(Path("game/main.py"), body.format(1))

    def player():
        yield from until(lambda picture: corner(picture) == (0, 0, 1))
        tap("L")
        yield from until(lambda picture: corner(picture) == (1, 0, 1))
        for edit in (22, 133):
            write_cart(cart, body.format(edit))
            yield from until(lambda picture, edit=edit: corner(picture) == (0, 0, edit))
        tap("Home")
        yield from until(lambda picture: corner(picture) == (1, 0, 133))

    assert play(monkeypatch, player(), "game", "--watch").exit_code == 0


def test_the_command_line_goes_on_from_a_state(cart):
    invoke("run", cart, "--headless", "--frames", 7, "--save-state", "s.state")
    for _ in range(2):
        words = "--load-state", "s.state", "--save-state", "s.state", "--screenshot", "resumed.png"
        assert invoke("run", cart, "--headless", "--frames", 2, *words).exit_code == 0
    invoke("run", cart, "--headless", "--frames", 11, "--screenshot", "straight.png")
    assert Path("resumed.png").read_bytes() == Path("straight.png").read_bytes()
    refused = invoke("run", "demo", "--headless", "--frames", 1, "--load-state", "s.state")
    assert refused.exit_code == 1 and "s.state" in refused.stderr and "another cart" in refused.stderr


def test_a_load_that_is_called_off_writes_no_output(monkeypatch):
    cart = write_cart(Path("c.py"), COUNTER)
    invoke("run", cart, "--headless", "--frames", 7, "--save-state", "s.state")
    saved = Path("s.state").read_bytes()
    monkeypatch.setattr(Session, "report_progress", Mock(side_effect=CalledOff))
    invoke("run", cart, "--headless", "--frames", 1, "--load-state", "s.state", "--save-state", "s.state")
    assert Path("s.state").read_bytes() == saved


def test_short_tries_do_not_push_out_a_long_game():
    slots = Slots(Path("slots"))
    with Console() as console:
        short = console.save_state()
        console.step(4000)
        long = console.save_state()
    for state in (short, long, short, short, short):
        slots.write(LAST_QUIT, state)
    assert slots.path(EARLIER_QUIT).read_bytes() == long


def test_watching_a_packed_cart_outlives_a_rebuild_and_takes_its_new_keys(monkeypatch):
    def build(blue, key):
        write_cart(Path("game/main.py"), COUNTER.replace("80", blue))
        Path("game/cart.toml").write_text(f'format = 1\n[keyboard]\na = "{key}"')
        pack(open_cart("game"), Path("game.dbx"))

    def player():
        yield from until(lambda picture: corner(picture)[2] == 1)
        build("222", "z")
        yield from until(lambda picture: corner(picture)[2] == 222)
        key("Z")
        yield from until(lambda picture: corner(picture)[1] == 1)

    build("1", "x")
    assert play(monkeypatch, player(), "game.dbx", "--watch").exit_code == 0


def test_our_own_files_restart_no_watched_game(monkeypatch):
    monkeypatch.setenv("DREAMBOX_CONFIG", "config")
    monkeypatch.setattr("dreambox.frontends.loop.watch.POLL_SECONDS", 0)

    def player():
        yield from until(number)
        tap("F5")
        yield from until_bar("Saved")
        for _ in range(10):
            yield

    result = play(monkeypatch, player(), write_cart(Path("c.py"), COUNTER), "--watch", "--data-dir", ".")
    assert "restarted" not in result.stderr
