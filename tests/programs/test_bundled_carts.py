"""A picture of every bundled cart."""

import pytest

from dreambox.carts.bundled import bundled_carts

# By cart: the buttons to hold, for how many frames, and the picture to expect then.
PLAYS = {
    "combiners": [((), 20, "combiners")],
    "demo": [((), 60, "demo-title"), (("start",), 1, None), (("left",), 40, "demo-race")],
    "dungeon": [((), 20, "dungeon-title"), (("start",), 1, None), (("up", "x"), 10, "dungeon-spin")],
    "mirror": [((), 40, "mirror")],
    "model": [(("up", "a"), 12, "model")],
}


@pytest.mark.parametrize("name", bundled_carts())
def test_a_cart_looks_as_it_did(boot, assert_picture, name):
    console = boot(name)
    for buttons, frames, picture in PLAYS[name]:
        console.press(*buttons)
        console.step(frames)
        console.release(*buttons)
        if picture:
            assert_picture(console, f"pictures/{picture}.png")
    assert console.log_lines == []
