import base64
import random
import zlib
from contextlib import closing
from pathlib import Path

import pytest
from frontends.commands import invoke, write_cart

from dreambox import Console, Outcome
from dreambox.clock import Clock
from dreambox.frontends.recording import recordings
from dreambox.input import PadState
from dreambox.replay import Replay, ReplayError
from dreambox.settings import Preferences
from dreambox.storage import Files

HEADING = "dreambox-input 1\n"
WITNESS = """
    import random
    game, files = machine.game, machine.files
    print(game.difficulty, game.width, machine.preferences, files.read_text("/mb/s"))
    files.write_text("/mb/s", "overwritten")
    while True:
        pads = [(pad.connected, pad.state) for pad in machine.pads]
        print(machine.clock.now(), random.random(), pads, machine.mouse.state)
        yield
"""
SCRIPT = """\
dreambox-input 1
# Hold right, then jump.
difficulty 8
clock 2001-03-31T18:30:00+09:00

2 press right A   # both
3 release a
3 tap start
4 pad 2 tilt left 0.5 -1
5 mouse 10 20 left scroll -2
6 pad 2 unplug
"""


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(text):
    Path("script.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return Replay.load("script.txt")


def record(console, frames, play=lambda machine: None):
    with closing(recordings.Recording(recordings.input_script, Path("script.txt"))) as recording:
        for _ in range(frames):
            play(console.machine)
            recording(console)
            console.step()


@pytest.mark.parametrize(
    "text", [SCRIPT, "\ufeff" + SCRIPT.upper().replace("\n", " \r\n").replace("2 T", "2\tT")]
)
def test_a_hand_written_script(text):
    replay, seen = load(text), []
    with replay.boot(write_cart(Path("c.py"), "while True: yield")) as console:
        machine = console.machine
        assert (machine.game.difficulty, str(machine.clock.now())) == (8, "2001-03-31 18:30:00")
        for _ in range(6):
            replay.play(console, 1)
            seen.append(
                (
                    machine.pads[0].buttons,
                    machine.pads[2].connected and machine.pads[2].state[1:3],
                    machine.mouse.state[:4],
                )
            )
    rest, tilted = (0, 0, 0, 0), (16384, -32767)
    assert seen == [
        (0, False, rest),
        (0x81, False, rest),
        (0x4080, False, rest),
        (0x80, tilted, rest),
        (0x80, tilted, (10, 20, 1, -2)),
        (0x80, False, (10, 20, 1, 0)),
    ]


def test_a_recording_replays_all_that_the_cart_could_see_and_touches_no_card(capsys):
    cart, chance = write_cart(Path("c.py"), WITNESS), random.Random(1)
    Files(data_dir="cards").write_text("/mb/s", "the starting save")

    def fidget(machine):
        state = PadState(chance.getrandbits(16), *(chance.randint(-32767, 32767) for _ in range(4)))
        chance.choice(machine.pads).hold(chance.choice([state, state, PadState(), None]))
        if chance.random() < 0.5:
            machine.mouse.move(chance.randrange(3), -5, chance.randrange(8), chance.randint(-1, 1))

    start = {"clock": Clock(1_234_567_890, -3 * 3600), "preferences": Preferences('#" é', 0.25)}
    with Console(cart, difficulty=6, launcher_size=(800, 600), data_dir="cards", **start) as console:
        record(console, 200, fidget)
    played = capsys.readouterr().out
    Files(data_dir="cards").write_text("/mb/s", "a later save")
    card = Path("cards/memcard_b.sav").read_bytes()

    invoke("run", cart, "--headless", "--frames", 1)  # a first run says that it is compiling
    result = invoke("run", cart, "--headless", "--input", "script.txt", "--data-dir", "cards")
    assert "the starting save" in played and played.count("\n") == 201
    assert result.stdout == played and not result.stderr
    assert Path("cards/memcard_b.sav").read_bytes() == card


def test_a_recording_includes_the_frame_that_crashed():
    cart = write_cart(Path("c.py"), "yield\nyield\n1 / 0")
    invoke("run", cart, "--headless", "--record-input", "script.txt")
    assert "ZeroDivisionError" in invoke("run", cart, "--headless", "--input", "script.txt").stderr


def test_a_recording_stops_before_it_outgrows_what_can_be_read(monkeypatch):
    monkeypatch.setattr("dreambox.scripts.writing.MAX_LINES", 20)
    with Console() as console:
        record(console, 50, lambda machine: machine.mouse.move(machine.clock.frame + 1, 0))
        assert "recording is full" in console.log_lines[-1]
    replay = Replay.load("script.txt")
    assert Path("script.txt").read_text().count("\n") == 20 and replay.end == replay.last_change


def test_another_cart_is_refused_and_an_edited_one_is_mentioned():
    with Console(write_cart(Path("c.py"), "yield")) as console:
        record(console, 1)
    replay = Replay.load("script.txt")
    with pytest.raises(ReplayError, match="made with another cart, 'c', not 'd'"):
        replay.boot(write_cart(Path("d.py"), "yield 1"))
    with replay.boot(write_cart(Path("c.py"), "yield machine.game.win()")) as console:
        replay.play(console)
        assert console.outcome is Outcome.WIN and "another cart of this title" in console.log_lines[0]


def card_lines(image):
    text = base64.b64encode(zlib.compress(image)).decode()
    return "".join(f"card ma {text[i : i + 4000]}\n" for i in range(0, len(text), 4000))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("1 press a", "line 1: an input script starts with `dreambox-input 1`"),
        ("dreambox-input 2", "version 2"),
        (HEADING + "0 press a", "line 2: a frame is a whole number from 1"),
        (HEADING + "1 press jump", "no button 'jump'"),
        (HEADING + "1 pad 4 plug", "a pad is a whole number from 0 to 3"),
        (HEADING + "1 tilt left nan 0", "from -1 to 1"),
        (HEADING + "1 tilt left 0,5 0", "'0,5' is not a number"),
        (HEADING + "1 mouse 1 2 back", "no button 'back'"),
        (HEADING + "1 jump\x1b", r"cannot read 'jump\\x1b'"),
        (HEADING + "press a", "a line starts with a frame number"),
        (HEADING + "clock noon", "such as 2001"),
        (HEADING + "clock 0001-01-01", "1970 to 2999"),
        (HEADING + "preference audio_volume 2", "from 0 to 1"),
        (HEADING + "card ma AAAA", "`card ma` lines are damaged"),
        (HEADING + card_lines(bytes(5 << 20)), "more than a card"),
        (HEADING + "#" * 5000, "at most 4,096 characters"),
        (HEADING.encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: ascii(value)[18:50],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(ReplayError, match=f"script.txt.*{message}"):
        load(text)


def test_a_mutated_script_loads_or_is_refused():
    chance, outcomes = random.Random(1), set()
    script = SCRIPT + 'cart 12 "a"\npreference language "en"\nlauncher 1 1\n' + card_lines(b"card")
    for _ in range(500):
        start = chance.randrange(len(script))
        filling = chance.choice(
            ["", " ", '"', "-", "9" * 30, "\0", "[" * 2000, "1e999", "\\ud800", "\n", "é"]
        )
        try:
            outcomes.add(type(load(script[:start] + filling + script[start + chance.randrange(4) :])))
        except ReplayError:
            outcomes.add(ReplayError)
    assert outcomes == {Replay, ReplayError}
