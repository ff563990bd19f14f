"""The window, controllers and speaker, on SDL's dummy drivers and virtual joysticks."""

import ctypes
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from frontends.commands import COUNTER, invoke, write_cart
from frontends.windows import (
    VirtualController,
    dummy_drivers,
    key,
    push,
)

from dreambox.frontends.sdl import display, sdl2
from dreambox.frontends.sdl.controllers import Controllers
from dreambox.frontends.sdl.display import start_display
from dreambox.frontends.sdl.drift import DEVICE_BUFFER
from dreambox.frontends.sdl.speaker import Speaker
from dreambox.frontends.sdl.window import Window
from dreambox.input import Button, Keyboard, Mouse, MouseState, Pads, PadState
from dreambox.input.controls import Controls, KeyEvent
from dreambox.settings import Settings

pytestmark = pytest.mark.usefixtures(dummy_drivers.__name__)


def test_a_picture_is_letterboxed_and_the_mouse_is_in_its_pixels():
    start_display(required=True)
    with closing(Window((400, 100), smooth=False, typing=True)) as window:
        window.draw(np.array([[[255, 0, 0], [0, 0, 255]]], np.uint8).repeat(10, 0).repeat(10, 1))
        surface = sdl2.SDL_GetWindowSurface(window._window).contents
        row = np.frombuffer(ctypes.string_at(surface.pixels, surface.pitch), np.uint32) & 0xFFFFFF
        assert row.tolist() == [0] * 100 + [0xFF0000] * 100 + [0x0000FF] * 100 + [0] * 100

        window.poll()
        here = {"windowID": sdl2.SDL_GetWindowID(window._window)}
        push(sdl2.SDL_MOUSEBUTTONDOWN, "button", button=3, state=1, x=155, y=95, **here)
        push(sdl2.SDL_MOUSEMOTION, "motion", x=390, y=0, **here)
        push(sdl2.SDL_MOUSEWHEEL, "wheel", y=-1, **here)
        key("E")
        push(sdl2.SDL_TEXTINPUT, "text", text="é".encode())
        key("E", down=False)
        assert window.poll() == [
            MouseState(5, 9, 4),
            MouseState(19, 0, 4),
            MouseState(19, 0, 4, -1),
            KeyEvent("e", True, ord("é")),
            KeyEvent("e", False, ord("é")),
        ]


def test_controllers_come_and_go_and_rumble():
    controls, pads = Controls(Settings.load().layout()), Pads()

    def frame():
        controllers.poll()
        controls.apply(pads, Mouse(), Keyboard())
        pads.latch()
        return [pad.state if pad.connected else None for pad in pads]

    with closing(Controllers(controls, 0.1, False, pytest.fail)) as controllers:
        assert frame() == [PadState(), None, None, None]
        first, second, third, fourth, spare = (VirtualController() for _ in range(5))
        assert frame() == [PadState()] * 4

        first.press(sdl2.SDL_CONTROLLER_BUTTON_BACK)
        controls.handle(KeyEvent("l", True))
        second.move(sdl2.SDL_CONTROLLER_AXIS_LEFTY, -32768)
        second.move(sdl2.SDL_CONTROLLER_AXIS_LEFTX, 2000)
        second.move(sdl2.SDL_CONTROLLER_AXIS_RIGHTX, -18022)
        third.move(sdl2.SDL_CONTROLLER_AXIS_TRIGGERRIGHT, -32768 + 650)  # 1% of its travel
        spare.press(sdl2.SDL_CONTROLLER_BUTTON_Y)
        shared, sticks = PadState(Button.SELECT | Button.A), PadState(0, 0, 32767, -16384, 0)
        assert frame() == [shared, sticks, PadState(Button.R2), PadState()]

        for wanted in (True, True, False, False):
            controllers.rumble([False, False, False, wanted])
        assert fourth.rumbles == [(0xFFFF, 0xFFFF), (0, 0)] and not first.rumbles

        second.unplug()
        third.unplug()
        assert frame() == [shared, PadState(Button.Y), None, PadState()]


def test_the_speakers_queue_is_bounded_however_fast_sound_comes():
    with closing(Speaker()) as speaker:
        lengths = []
        for _ in range(50):
            speaker.play(np.ones((800, 2), np.int16))
            lengths.append(speaker.queued)
        assert 1600 < max(lengths) < 48 * 80 - DEVICE_BUFFER


def test_sound_goes_nowhere_without_a_device_or_once_it_has_stopped(monkeypatch, capfd):
    with closing(Speaker()) as speaker:
        sdl2.SDL_CloseAudioDevice(speaker._device)
        speaker.play(np.ones((800, 2), np.int16))
        assert speaker.queued == 0
    monkeypatch.setenv("SDL_AUDIODRIVER", "no such driver")
    assert invoke("run", write_cart(Path("c.py"), COUNTER), "--frames", 3).exit_code == 0
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("driver", "listed", "opens"), [(b"wasapi", 0, 0), (b"wasapi", 1, 1), (b"alsa", 0, 1)]
)
def test_windows_with_no_sound_device_is_not_waited_for(monkeypatch, driver, listed, opens):
    monkeypatch.setattr(sdl2, "SDL_GetCurrentAudioDriver", lambda: driver)
    monkeypatch.setattr(sdl2, "SDL_GetNumAudioDevices", lambda _: listed)
    monkeypatch.setattr(sdl2, "SDL_OpenAudioDevice", opened := Mock(wraps=sdl2.SDL_OpenAudioDevice))
    Speaker().close()
    assert opened.call_count == opens


def test_a_bar_takes_room_from_the_picture_and_covers_none_of_it():
    start_display(required=True)
    with closing(Window((640, 480), smooth=False)) as window:
        picture, (width, height) = np.full((480, 640, 3), 255, np.uint8), window.bar_size
        picture[-4:] = 9
        window.draw(picture, np.full((height, width, 3), 77, np.uint8))
        surface = sdl2.SDL_GetWindowSurface(window._window).contents
        column = np.frombuffer(ctypes.string_at(surface.pixels, surface.pitch * 480), np.uint8)[
            1280 :: surface.pitch
        ]
        assert column[-height - 2 :].tolist() == [9, 9] + [77] * height and column[0] == 255


@pytest.mark.parametrize(
    ("screen", "size"), [((800, 600), (640, 502)), ((1920, 1040), (960, 753)), ((3840, 2160), (2560, 2008))]
)
def test_the_window_suits_the_screen(monkeypatch, screen, size):
    def bounds(_, room):
        room.w, room.h = screen

    monkeypatch.setattr(sdl2, "SDL_GetDisplayUsableBounds", bounds)
    assert display.suitable_size() == size


def test_sdl_is_told_of_the_kernels_keyboards_and_mice():
    listing = "".join(
        f'N: Name="kbd event9"\nH: Handlers={handlers} \n\n'
        for handlers in ("sysrq kbd leds event3", "mouse0 event12", "event5 js0", "kbd mouse1 event7")
    )
    assert display.evdev_devices(listing) == "2:/dev/input/event3,1:/dev/input/event12,3:/dev/input/event7"


def test_a_pad_that_sdl_cannot_map_is_named_once():
    warnings = []
    with closing(Controllers(Controls(Settings.load().layout()), 0.1, False, warnings.append)) as controllers:
        sdl2.SDL_JoystickAttachVirtual(0, 2, 10, 0)
        controllers.poll()
        controllers.poll()
        assert sdl2.SDL_GetHint(b"SDL_GAMECONTROLLER_USE_BUTTON_LABELS") == b"0"
    assert (
        len(warnings) == 1 and "Virtual Joystick" in warnings[0] and "SDL_GAMECONTROLLERCONFIG" in warnings[0]
    )
