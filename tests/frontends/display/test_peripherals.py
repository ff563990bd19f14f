"""The window, controllers and speaker, on SDL's dummy drivers and virtual joysticks."""

import ctypes
import os
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from frontends.commands import COUNTER, invoke, write_cart
from PIL import Image

from dreambox.frontends.display import lettering
from dreambox.frontends.sdl import sdl2
from dreambox.frontends.sdl.controllers import Controllers
from dreambox.frontends.sdl.drift import DEVICE_BUFFER
from dreambox.frontends.sdl.speaker import Speaker
from dreambox.frontends.sdl.window import Window, start_display
from dreambox.input import Button, Mouse, MouseState, Pads, PadState
from dreambox.input.controls import Controls, KeyEvent
from dreambox.settings import Settings, settings_path


@pytest.fixture(autouse=True)
def dummy_drivers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    monkeypatch.setenv("SDL_GAMECONTROLLER_IGNORE_DEVICES_EXCEPT", "0x0000/0x0000")  # no real ones


def push(kind, part=None, **fields):
    event = sdl2.SDL_Event(type=kind)
    for name, value in fields.items():
        setattr(getattr(event, part), name, value)
    sdl2.SDL_PushEvent(event)


def key(name, down=True):
    symbol = sdl2.SDL_Keysym(sdl2.SDL_GetScancodeFromName(name.encode()))
    push(sdl2.SDL_KEYDOWN if down else sdl2.SDL_KEYUP, "key", state=down, keysym=symbol)


def play(monkeypatch, script, *words):
    """Run with a window. `script`, a generator, gets each picture drawn and acts as the player."""
    draw, finished = Window.draw, threading.Event()

    def watch(window, picture):
        draw(window, picture)
        window.needs_redraw = True  # so that the script goes on while the picture stands still
        try:
            script.send(picture)
        except StopIteration:
            finished.set()

    next(script)
    monkeypatch.setattr(Window, "draw", watch)
    result = invoke("run", *words)
    assert finished.is_set()
    return result


def until(condition):
    for _ in range(4000):
        if condition(picture := (yield)):
            return picture
    raise AssertionError("the window never showed it")


def corner(picture):
    return tuple(picture[-1, -1])


def has_caption(picture):
    return (picture[0, 0] != picture[-1, -1]).any()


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


def test_a_session_in_the_window_with_every_hotkey_replays_headless(monkeypatch):
    settings_path().parent.mkdir()
    settings_path().write_text('[keyboard]\nb = "z"\n')

    def player():
        yield from until(lambda picture: corner(picture)[2] == 80)
        key("F10")
        key("Z")
        yield from until(lambda picture: corner(picture)[1] == Button.B and has_caption(picture))
        key("F1")
        for _ in range(8):
            paused = yield
        key("F10")
        key("F12")
        for _ in range(4):
            assert corner((yield)) == corner(paused)
        key("F3")
        key("F11")
        key("F1")
        yield from until(lambda picture: corner(picture) != corner(paused) and has_caption(picture[100:]))
        key("Escape")

    cart = write_cart(Path("c.py"), '    machine.files.write_text("/ma/s", "saved")' + COUNTER)
    assert (
        play(monkeypatch, player(), cart, "--record-input", "s.txt", "--screenshot", "live.png").exit_code
        == 0
    )
    assert b"saved" in Path(os.environ["DREAMBOX_DATA"], "memcard_a.sav").read_bytes()
    for suffix in ("png", "gif"):
        with Image.open(*Path().glob(f"dreambox-*.{suffix}")) as image:
            assert not has_caption(np.asarray(image.convert("RGB"))) and image.size == (640, 480)
    invoke("run", cart, "--headless", "--input", "s.txt", "--screenshot", "replayed.png")
    assert Path("live.png").read_bytes() == Path("replayed.png").read_bytes()


def test_a_crash_stays_on_screen_until_the_window_is_closed(monkeypatch):
    shown, draw = [], lettering.crash_screen
    monkeypatch.setattr(lettering, "crash_screen", lambda *words: shown.append(words) or draw(*words))

    def player():
        yield from until(lambda picture: shown and np.array_equal(picture, draw(*shown[0])))
        push(sdl2.SDL_QUIT)

    result = play(monkeypatch, player(), write_cart(Path("c.py"), "machine.log('last words')\nyield 1 / 0"))
    assert result.exit_code == 1 and result.stderr.count("the cart crashed") == 1
    cause, trace, log, _ = shown[0]
    assert "ZeroDivisionError" in cause and "yield 1 / 0" in trace and log == ["last words"]


def test_closing_the_window_ends_a_stuck_cart(monkeypatch):
    def player():
        yield from until(lambda picture: corner(picture) == (1, 2, 3))
        push(sdl2.SDL_QUIT)

    cart = write_cart(Path("c.py"), "machine.vdp.clear_color((1, 2, 3))\nyield\nwhile True: pass")
    assert play(monkeypatch, player(), cart).exit_code == 0


def test_any_amount_of_text_leaves_the_crash_screens_advice_readable():
    endless = "wide 漢字 " * 5000
    crowded = lettering.crash_screen(endless, f"{endless}\n" * 99, [endless] * 50, "Advice")
    assert np.array_equal(crowded[440:], lettering.crash_screen("", "", [], "Advice")[440:])


class VirtualController:
    def __init__(self):
        self.rumbles = []
        description = sdl2.SDL_VirtualJoystickDesc(1, sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER, 6, 15)
        self._rumble = type(description.Rumble)(lambda _, low, high: self.rumbles.append((low, high)) or 0)
        description.Rumble = self._rumble
        self.joystick = sdl2.SDL_JoystickOpen(sdl2.SDL_JoystickAttachVirtualEx(description))
        for trigger in (4, 5):
            self.move(trigger, -32768)

    def press(self, button):
        sdl2.SDL_JoystickSetVirtualButton(self.joystick, button, 1)

    def move(self, axis, value):
        sdl2.SDL_JoystickSetVirtualAxis(self.joystick, axis, value)

    def unplug(self):
        instances = [sdl2.SDL_JoystickGetDeviceInstanceID(i) for i in range(sdl2.SDL_NumJoysticks())]
        sdl2.SDL_JoystickDetachVirtual(instances.index(sdl2.SDL_JoystickInstanceID(self.joystick)))


def test_controllers_come_and_go_and_rumble():
    settings, pads = Settings.load(), Pads()
    controls = Controls(settings.keyboard, settings.controller)

    def frame():
        controllers.poll()
        controls.apply(pads, Mouse())
        pads.latch()
        return [pad.state if pad.connected else None for pad in pads]

    with closing(Controllers(controls, settings.dead_zone, has_window=False)) as controllers:
        assert frame() == [PadState(), None, None, None]
        first, second, third, fourth, spare = (VirtualController() for _ in range(5))
        assert frame() == [PadState()] * 4

        first.press(sdl2.SDL_CONTROLLER_BUTTON_BACK)
        controls.handle(KeyEvent("l", True))
        second.move(sdl2.SDL_CONTROLLER_AXIS_LEFTY, -32768)
        second.move(sdl2.SDL_CONTROLLER_AXIS_LEFTX, 2000)
        second.move(sdl2.SDL_CONTROLLER_AXIS_RIGHTX, -18022)
        third.move(sdl2.SDL_CONTROLLER_AXIS_TRIGGERRIGHT, 32767)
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
