import pytest

from dreambox.input import InputError, Keyboard, Mouse


def test_a_key_goes_down_is_held_and_comes_up():
    keyboard, seen = Keyboard(), []
    for change in (lambda: keyboard.press("W"), lambda: None, lambda: keyboard.release("w"), lambda: None):
        change()
        keyboard.latch()
        seen.append(
            (keyboard.pressed("w"), keyboard.held("up", "w"), keyboard.released(), keyboard.held("s"))
        )
    assert seen == [(1, 1, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 0)]


def test_a_tap_and_typed_text_last_one_frame():
    keyboard = Keyboard()
    keyboard.press("space")
    keyboard.release("space")
    keyboard.type("é")
    keyboard.type("\b")
    keyboard.latch()
    assert (keyboard.held("space"), keyboard.text) == (True, "é\b")
    keyboard.latch()
    assert (keyboard.held("space"), keyboard.text) == (False, "")


def test_an_unknown_key_is_named():
    with pytest.raises(InputError, match="no key 'enter'"):
        Keyboard().held("enter")


def test_motion_is_the_pointers_or_a_captured_mouses_but_not_its_first_appearance():
    mouse, motions = Mouse(), []
    for reports in ([(300, 200)], [(305, 190)], [(305, 190, 0, 0, 700, 1)] * 2, []):
        for report in reports:
            mouse.move(*report)
        mouse.latch()
        motions.append(mouse.motion)
    assert motions == [(0, 0), (5, -10), (1400, 2), (0, 0)]
