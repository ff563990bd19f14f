import struct

import pytest

from dreambox.input import Button, InputError, Keyboard, Mouse, MouseState, Pads, PadState
from dreambox.input.controls import Controls, KeyEvent
from dreambox.settings import Settings


def test_a_press_shows_from_the_next_frame_until_it_is_released():
    pads = Pads()
    pads[0].press("Start", Button.A)
    assert not pads[0].start
    for _ in range(2):
        pads.latch()
        assert pads[0].start and pads[0].buttons == Button.START | Button.A
    pads[0].release("start")
    pads.latch()
    assert pads[0].buttons == Button.A and pads[0].previous == PadState(Button.START | Button.A)


def test_a_tap_within_a_frame_shows_for_one_frame():
    pads, mouse = Pads(), Mouse()
    pads[0].press("b")
    pads[0].release("b")
    mouse.move(1, 2, buttons=4, scroll=1)
    mouse.move(3, 4, scroll=2)
    seen = []
    for _ in range(2):
        pads.latch()
        mouse.latch()
        seen.append((pads[0].b, mouse.right, mouse.scroll, mouse.position))
    assert seen == [(True, True, 3, (3, 4)), (False, False, 0, (3, 4))]


def test_only_port_0_starts_connected_and_an_empty_port_reads_as_zeros():
    pads = Pads()
    assert [pad.connected for pad in pads] == [True, False, False, False]
    pads[2].tilt("right", 1, -0.5)
    pads[2].press("select")
    pads.latch()
    assert pads[2].connected and bytes(pads[2]) == struct.pack("<H4h", 0x8000, 0, 0, 32767, -16384)
    assert pads[2].right_stick == pytest.approx((1, -0.5), abs=1e-4) and pads[2].left_stick == (0, 0)
    pads[2].hold(None)
    pads.latch()
    assert not pads[2].connected and bytes(pads[2]) == bytes(10)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda pad: pad.press("jump"), "no button 'jump'"),
        (lambda pad: pad.tilt("middle", 0, 0), "no stick 'middle'"),
        (lambda pad: pad.tilt("left", float("nan"), 0), "from -1 to 1"),
    ],
)
def test_what_a_pad_lacks_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call(Pads()[0])


def frame_after(controls, *events):
    pads, mouse = Pads(), Mouse()
    for event in events:
        controls.handle(event)
    controls.apply(pads, mouse, Keyboard())
    pads.latch()
    mouse.latch()
    return pads[0].state, mouse.state


@pytest.fixture
def controls():
    return Controls(Settings.load().layout())


def test_the_default_keys_are_the_original_consoles(controls):
    keys = "l,p,k,o,up,down,left,right,q,left shift,left ctrl,r,right shift,right ctrl,return,space"
    expected = {key: PadState(1 << bit) for bit, key in enumerate(keys.split(","))}
    for axis, (positive, negative) in {
        "left_x": "da",
        "left_y": "ws",
        "right_x": "hf",
        "right_y": "tg",
    }.items():
        expected |= {positive: PadState(**{axis: 32767}), negative: PadState(**{axis: -32767})}
    for key, state in expected.items():
        assert frame_after(controls, KeyEvent(key, True), KeyEvent(key, False))[0] == state
    assert frame_after(controls)[0] == PadState()


def test_opposite_keys_cancel_and_a_click_lasts_a_frame(controls):
    events = KeyEvent("a", True), KeyEvent("d", True), MouseState(5, 6, 1), MouseState(7, 8, 0, -1)
    assert frame_after(controls, *events) == (PadState(), MouseState(7, 8, 1, -1))
    assert frame_after(controls, KeyEvent("d", False)) == (PadState(left_x=-32767), MouseState(7, 8))
