import pytest

from dreambox import sdk


def test_a_press_and_a_release_each_last_one_frame(console):
    controls, seen = sdk.Controls(console.machine), []
    for action in console.press, None, console.release, None:
        if action:
            action("a")
        console.step()
        seen.append(
            (controls.pressed("b", "a"), controls.held(), controls.released("a"), controls.pressed("b"))
        )
    assert seen == [(1, 1, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 0)]


@pytest.mark.parametrize(
    ("buttons", "stick", "direction"),
    [((), (0.1, 0), (0, 0)), ((), (0, -1), (0, -1)), (("left", "up"), (1, 0), (-(0.5**0.5), 0.5**0.5))],
)
def test_direction(console, buttons, stick, direction):
    console.press(*buttons)
    console.machine.pads[0].tilt("left", *stick)
    console.step()
    assert sdk.Controls(console.machine).direction == pytest.approx(direction)
