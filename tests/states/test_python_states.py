"""A Python cart's state is its replay from boot."""

import time

import pytest
from carts.cart_makers import python_cart
from states.games import look, play, python_painter

from dreambox.clock import Clock
from dreambox.settings import Preferences
from dreambox.states import StateError
from dreambox.storage import Files


def fidget(console, frames):
    for frame in range(frames):
        (console.press if frame % 3 else console.release)("a")
        console.machine.mouse.move(frame, 0, dx=frame % 2)
        console.step()


def test_play_goes_on_from_a_state_and_from_a_state_of_that(boot, tmp_path):
    first, second, third = (boot(python_painter(tmp_path)) for _ in range(3))
    fidget(first, 8)
    heard = []
    second.load_state(first.save_state(), lambda done, total: heard.append((done, total)))
    assert look(second) == look(first) and heard == [(done, 8) for done in range(9)]
    assert play(second, 3) == play(first, 3)
    third.load_state(second.save_state())
    assert play(third, 3) == play(first, 3)


def test_a_state_of_live_play_loads_anywhere_and_holds_only_what_the_cart_saw(boot, tmp_path, monkeypatch):
    extra = """(machine.clock.now().second + len(machine.files.read_text("/ma/mine"))
        + len(machine.preferences.language) + machine.keyboard.held("w")
        + len(machine.files.entries("/ma/")))"""
    cart, cards = python_painter(tmp_path / "cart", extra), Files(data_dir=tmp_path)
    cards.write_text("/ma/diary", "a secret")
    live = boot(cart, data_dir=tmp_path, clock=Clock(None), preferences=Preferences("fr"))
    for frame in range(5):
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: 1.5e9 + 7 * frame)  # noqa: B023
            cards.write_text("/ma/mine", "x" * frame)
            live.machine.preferences.language = "y" * frame
            live.machine.keyboard.hold(frozenset(["w", "keypad 8"] if frame % 2 else []))
            live.step()
    state, expected = live.save_state(), look(live)
    assert b"keypad" not in state
    live.machine.preferences.language = "ja"
    cards.write_text("/ma/mine", "newer")
    for console in (boot(cart), live):
        console.load_state(state)
        assert look(console) == expected
        console.step()
        assert b"a secret" not in console.machine.files.snapshot_cards().get("ma", b"") or console is live
    assert (live.machine.preferences.language, live.machine.clock.start) == ("ja", None)
    assert live.machine.files.read_text("/ma/mine") == "newer"


def test_the_replay_is_silent_and_leaves_the_cards_alone_and_the_cart_then_has_them(boot, tmp_path, capsys):
    main = """
        import pickle

        class Score(int): ...

        def main(machine):
            machine.files.write_text("/ma/open", "")
            machine.files.write_text("/ma/open", " ")
            file = machine.files.open("/ma/open", "wb")
            for frame in range(1, 99):
                print(frame)
                machine.log(frame)
                machine.files.write_bytes("/ma/score", pickle.dumps(Score(frame)))
                assert type(pickle.loads(machine.files.read_bytes("/ma/score"))) is Score
                file.seek(0)
                file.write(b"%d" % frame)
                yield
    """
    console, cards = boot(python_cart(tmp_path / "cart", main), data_dir=tmp_path), Files(data_dir=tmp_path)
    console.step(2)
    state = console.save_state()
    console.step(3)
    newest = cards.read_bytes("/ma/score")
    capsys.readouterr()
    console.load_state(state)
    console.machine.files.flush()
    assert (cards.read_bytes("/ma/score"), cards.read_text("/ma/open")) == (newest, "5")
    console.step()
    console.close()
    assert cards.read_text("/ma/open") == "3" and capsys.readouterr() == ("3\n", "3\n")


def test_calling_it_off_leaves_the_game_as_it_was(boot, tmp_path):
    def give_up(done, total):
        if done == 2:
            raise KeyboardInterrupt

    console, twin = boot(python_painter(tmp_path, "__import__('main').random.randrange(5)")), boot(tmp_path)
    console.step(4)
    state = console.save_state()
    console.step(1)
    with pytest.raises(KeyboardInterrupt):
        console.load_state(state, give_up)
    assert play(console, 2) == play(twin, 7)[5:]


def test_arriving_elsewhere_is_said(boot, tmp_path):
    console = boot(python_painter(tmp_path, "int.from_bytes(__import__('os').urandom(3))"))
    console.step(3)
    state, before = console.save_state(), look(console)
    with pytest.raises(StateError, match=r"did not arrive at the same place by frame 3.*entropy"):
        console.load_state(state)
    assert look(console) == before


def test_an_edited_cart_returns_to_the_moment_before_a_crash(boot, tmp_path):
    broken = boot(python_painter(tmp_path, "1 // (machine.clock.frame < 5)"))
    broken.press("a")
    play(broken, 9)
    broken.close()
    state = broken.save_state()
    mended, twin = boot(python_painter(tmp_path, "2")), boot(tmp_path)
    with pytest.raises(StateError, match="another version"):
        mended.load_state(state)
    mended.load_state(state, strict=False)
    twin.press("a")
    assert play(mended, 2) == play(twin, 7)[5:]
    with pytest.raises(StateError, match=r"(?s)at frame 1 of the state's 5.*ZeroDivisionError"):
        boot(python_painter(tmp_path, "1 // 0")).load_state(state, strict=False)


def test_a_state_from_changing_scales_loads_at_any(boot, tmp_path):
    console = boot(python_painter(tmp_path, "int(machine.vdp.screen[0, 0, 0])"), scale=2)
    console.step(2)
    console.set_scale(1, antialias=True)
    console.step(2)
    console.set_scale(3)
    other = boot(tmp_path)
    other.load_state(console.save_state())
    assert other.screen.shape == (480, 640, 3) and (other.screen == console.screen[0, 0]).all()


def test_a_cart_that_sets_a_preference_to_nonsense_still_runs_and_saves(boot, tmp_path):
    console = boot(
        python_painter(tmp_path, "bool(vars(machine.preferences).update(video_output=9, language=1))")
    )
    console.step(3)
    before = look(console)
    console.load_state(console.save_state())
    assert look(console) == before


def test_a_stuck_cart_is_saved_as_it_was_before_and_a_load_can_be_interrupted(boot, tmp_path, monkeypatch):
    monkeypatch.setattr("dreambox.console.GRACE", 0.05)
    main = "def main(machine):\n    yield\n    yield\n    machine.stop()\n    while True: pass"
    console = boot(python_cart(tmp_path, main))
    console.machine.stop = console.interrupt
    console.step(5)
    state = console.save_state()
    console.load_state(state)
    assert (console.frame, console.outcome) == (2, None)
    with pytest.raises(StateError, match="interrupted"):
        console.load_state(state, lambda done, total: console.interrupt())
