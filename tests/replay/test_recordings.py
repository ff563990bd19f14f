"""What a recording holds, and that it replays exactly."""

import base64
import io
import random
import sys
import tracemalloc
import zlib
from contextlib import closing, suppress
from pathlib import Path

import pytest
from carts.cart_makers import python_cart
from states.games import BUFFER, look, painter, python_painter, wasm_cart

from dreambox.carts.errors import CartCrash
from dreambox.clock import Clock
from dreambox.frontends.recording import recordings
from dreambox.replay import Replay, ReplayError
from dreambox.states import Rewinder
from dreambox.storage import Files

SCRIPT = Path("script.txt")


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def record(console, frames, between=lambda frame: None):
    seen = []
    with closing(recordings.Recording(recordings.input_script, SCRIPT)) as recording:
        for frame in range(frames):
            between(frame)
            recording(console)
            with suppress(CartCrash):
                console.step()
            seen.append(hash(look(console)))
    return seen


def replayed(cart, **options):
    replay, seen = Replay.load(SCRIPT), []
    with replay.boot(cart, **options) as console:
        for _ in range(replay.end):
            replay.apply(console)
            with suppress(CartCrash):
                console.step()
            seen.append(hash(look(console)))
        return seen, console


def everything_in_it():
    packed = {}
    for words in map(str.split, SCRIPT.read_text().splitlines()):
        if words[:1] == ["data"]:
            packed[words[1]] = packed.get(words[1], "") + words[2]
    return SCRIPT.read_bytes() + b"".join(zlib.decompress(base64.b64decode(text)) for text in packed.values())


def test_it_holds_only_what_the_cart_saw_of_the_cards(boot, tmp_path):
    main = """
        def main(machine):
            files = machine.files
            while True:
                try:
                    files.write_bytes("/ma/large", bytes(1 << 20))
                except OSError as error:
                    machine.log(error)
                with files.open("/ma/patched", "wb") as file:
                    file.write(b"!")
                machine.log([files.entries("/ma/"), files.exists("/mb/late"), files.read_text("/ma/mine")])
                yield
    """
    cards, cart = Files(data_dir="cards"), python_cart(tmp_path / "cart", main)
    cards.write_bytes("/ma/diary", b"a secret" * 450_000)
    cards.write_text("/ma/mine", "my own")
    cards.write_text("/ma/patched", "another secret")
    cards.write_text("/mb/unlisted", "")

    def meddle(frame):
        if frame == 2:
            cards.write_text("/mb/late", "a late secret")
            cards.delete("/ma/diary")

    console = boot(cart, data_dir="cards")
    record(console, 4, meddle)
    assert "no room" in console.log_lines[0] and "True" in console.log_lines[-1]
    held = everything_in_it()
    assert b"my own" in held and b"secret" not in held and b"unlisted" not in held
    assert replayed(cart)[1].log_lines == console.log_lines


def test_it_holds_only_the_keys_that_the_cart_asked_about(boot, tmp_path):
    extra = 'machine.keyboard.pressed("w") + 2 * machine.keyboard.released() + 4 * machine.keyboard.held("a")'
    console, chance = boot(python_painter(tmp_path / "cart", extra)), random.Random(1)

    def type_on(frame):
        console.machine.keyboard.hold(frozenset(chance.sample(["w", "a", "keypad 8", "home"], 2)))
        console.machine.keyboard.type("hunter2")
        console.machine.mouse.move(5, 5, dx=chance.randint(-2, 2))

    seen = record(console, 30, type_on)
    assert not any(word in everything_in_it() for word in (b"keypad", b"home", b"hunter"))
    assert replayed(console.cart.path)[0] == seen


def test_a_script_presses_keys_types_and_pushes_the_mouse(tmp_path):
    main = """
        def main(machine):
            keys = machine.keyboard
            while True:
                machine.log((keys.held("left shift"), keys.pressed("w"), keys.text, machine.mouse.motion))
                yield
    """
    lines = '1 key press "Left Shift"\n2 key tap w\n2 type "Hi #é"\n3 mouse 0 0 push 3 -4'
    lines += '\n3 key release "left shift"'
    replay = Replay("script", io.StringIO(f"dreambox-input 1\n{lines}"))
    with replay.boot(python_cart(tmp_path, main)) as console:
        replay.play(console)
    assert console.log_lines == [
        "(True, False, '', (0, 0))",
        "(True, True, 'Hi #é', (0, 0))",
        "(False, False, '', (3, -4))",
    ]


@pytest.mark.parametrize("is_python", [False, True])
def test_it_replays_across_loads_rewinds_resets_and_crashes(boot, tmp_path, is_python):
    save, chance = b"/ma/save\0", random.Random(2)
    if is_python:
        cart = python_painter(
            tmp_path / "cart", "len(machine.files.entries('/ma/')) // (machine.clock.frame < 14)"
        )
    else:
        saving = [("fs_allocMemoryCard", save, 0, 0, 1), ("fs_close", 1), ("fs_open", save, 1)]
        saving += [("fs_write", 1, 64, 4), ("fs_close", 1)]
        reading = [("fs_open", save, 0), ("fs_read", 1, BUFFER + 4, 4), ("fs_close", 1)]
        paint = [("gamepad_readState", 0, BUFFER), ("clock_getTimestamp",), ("vdp_clearColor", 64)]
        cart = wasm_cart(tmp_path / "cart", [paint, paint + reading, paint + saving] * 4 + [["unreachable"]])
    stranger = boot(cart, difficulty=9)
    stranger.press("b")
    stranger.step(4)
    console = boot(cart, data_dir="cards", clock=Clock(None))
    rewinder, states = Rewinder(console), [stranger.save_state()]
    console.load_state(states[0])

    def meddle(frame):
        rewinder.remember()
        if console.crash or frame % 19 == 18:
            jump = chance.choice([console.reset, lambda: console.load_state(chance.choice(states))])
            if not (chance.random() < 0.6 and rewinder.back()):
                jump()
        elif frame % 5 == 0:
            states.append(console.save_state())
        chance.choice([console.press, console.release])(chance.choice("abx"))

    seen = record(console, 150, meddle)
    verbs = {line.split()[1] for line in SCRIPT.read_text().splitlines() if line}
    assert {"load", "back", "reset"} <= verbs
    again, console = replayed(cart)
    assert again == seen and not console.log_lines


def test_a_rewind_after_the_last_frame_is_replayed(boot, tmp_path):
    console = boot(painter(tmp_path / "cart", ("game_get_width",)))
    rewinder = Rewinder(console)
    with closing(recordings.Recording(recordings.input_script, SCRIPT)) as recording:
        for _ in range(9):
            recording(console)
            console.step()
            rewinder.remember()
        rewinder.back()
    replay = Replay.load(SCRIPT)
    with replay.boot(console.cart.path) as again:
        replay.play(again)
        assert look(again) == look(console) and again.frame < 9


@pytest.mark.parametrize(
    ("extra", "sizes"), [("0", [1440] * 4), ("machine.vdp.screen.size", [480, 480, 960, 960])]
)
def test_it_renders_at_any_scale_unless_the_cart_read_its_picture(boot, tmp_path, extra, sizes):
    console = boot(python_painter(tmp_path / "cart", extra))
    record(console, 4, lambda frame: console.set_scale(1 + frame // 2))
    replay, heights = Replay.load(SCRIPT), []
    with replay.boot(console.cart.path, scale=3) as again:
        for _ in range(4):
            again.set_scale(3)
            replay.apply(again)
            again.step()
            heights.append(len(again.screen))
        assert heights == sizes and (again.screen == console.screen[0, 0]).all()


@pytest.mark.parametrize(("extra", "scale"), [("0", 2), ("machine.vdp.get_depth_query_result()", 1)])
def test_a_recording_from_before_scales_is_tried_first(tmp_path, extra, scale):
    SCRIPT.write_text('dreambox-input 1\ncart 0123456789abcdef "Test Cart"\ncard ma blank\n3 end\n')
    with Replay.load(SCRIPT).boot(python_painter(tmp_path / "cart", extra), scale=2) as console:
        assert (console.scale, console.frame) == (scale, 0)


def test_a_replay_that_goes_astray_says_so_and_why(boot, tmp_path):
    console = boot(python_painter(tmp_path / "cart", "int.from_bytes(__import__('os').urandom(3))"))
    record(console, 2)
    replay = Replay.load(SCRIPT)
    with replay.boot(console.cart.path) as again:
        replay.play(again)
    (line,) = again.log_lines
    assert "has gone astray by frame 2" in line
    assert ("PYTHONHASHSEED" in line) == bool(sys.flags.hash_randomization)


def test_a_long_script_takes_little_more_memory_than_its_text():
    # Enough lines to dwarf the 0.5 MB that the rest of a long test run may allocate meanwhile.
    lines = (f"{n} mouse {n % 640} 2 left\n" for n in range(1, 30_001))
    text = io.StringIO("dreambox-input 1\n" + "".join(lines))
    tracemalloc.start()
    try:
        replay = Replay("long", text)
        assert tracemalloc.get_traced_memory()[1] < 80 * replay.last_change
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("2 back 2", "an earlier frame"),
        ("2 load x", "no `data x` lines"),
        ('1 answer "read /ma/a" 0 x\ndata x AAAA', "`data x` lines are damaged"),
        ("1 key press nothing", "no key 'nothing'"),
        ("1 type hello", "not text in double quotes"),
        ("scale 5", "from 1 to 4"),
        ("".join(f"{100 + n} back {n}\n" for n in range(1, 66)), "more than 64 moments"),
    ],
    ids=range(7),
)
def test_a_mistake_is_named(lines, message):
    with pytest.raises(ReplayError, match=message):
        Replay("script", io.StringIO(f"dreambox-input 1\n{lines}"))


def test_a_released_recording_with_a_whole_card_still_plays(tmp_path):
    cards = Files()
    cards.write_text("/mb/s", "kept")
    text = base64.b64encode(zlib.compress(cards.snapshot_cards()["mb"])).decode()
    lines = "".join(f"card mb {text[at : at + 96]}\n" for at in range(0, len(text), 96))
    replay = Replay("old", io.StringIO(f"dreambox-input 1\ncard ma blank\n{lines}\n1 end"))
    main = "def main(machine):\n    yield machine.log(machine.files.read_text('/mb/s'))"
    with replay.boot(python_cart(tmp_path, main), data_dir="cards") as console:
        replay.play(console)
    assert console.log_lines == ["kept"]
