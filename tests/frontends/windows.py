"""A player for the window, on SDL's dummy drivers and virtual joysticks."""

import threading
from types import SimpleNamespace

import pytest
from frontends.commands import invoke

from dreambox.frontends.display import lettering
from dreambox.frontends.menu.navigation import Navigation
from dreambox.frontends.sdl import sdl2
from dreambox.frontends.sdl.window import Window

shown = SimpleNamespace(bar="", menu=None)
"""The words under the picture, and the menu's navigation."""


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


def tap(*names):
    for name in names:
        key(name)
        key(name, down=False)


def play(monkeypatch, script, *words):
    """Run with a window. `script`, a generator, gets each picture drawn, and then the window is closed."""
    draw, draw_bar, tick, finished = Window.draw, lettering.bar, Navigation.tick, threading.Event()

    def note_bar(hints, size):
        shown.bar = " ".join(word for hint in hints for word in hint if word)
        return draw_bar(hints, size)

    def note_menu(menu):
        shown.menu = menu
        tick(menu)

    def watch(window, picture, bar):
        draw(window, picture, bar)
        window.needs_redraw = True  # so that the script goes on while the picture stands still
        try:
            script.send(picture)
        except StopIteration:
            finished.set()
            push(sdl2.SDL_QUIT)
        shown.bar, shown.menu = "", None

    next(script)
    with monkeypatch.context() as patch:
        patch.setattr(Window, "draw", watch)
        patch.setattr(lettering, "bar", note_bar)
        patch.setattr(Navigation, "tick", note_menu)
        result = invoke("run", *words)
    assert finished.is_set(), result.stderr
    return result


def until(condition):
    for _ in range(4000):
        if condition(picture := (yield)):
            return picture
    raise AssertionError("the window never showed it")


def until_bar(words):
    return until(lambda _: words in shown.bar)


def until_page(title):
    return until(lambda _: shown.menu and shown.menu.page.title == title)


def choose(*labels, last="Return"):
    """Each in turn, with the keyboard."""
    for number, label in enumerate(labels, 1):
        yield from until(lambda _: shown.menu)
        menu = shown.menu
        steps = [item.label for item in menu.page.items].index(label) - menu.focus
        forward, back = ("Right", "Left") if menu.page.style == "tiles" else ("Down", "Up")
        tap(*[forward if steps > 0 else back] * abs(steps), last if number == len(labels) else "Return")
        yield


def corner(picture):
    return tuple(picture[-1, -1])


class VirtualController:
    def __init__(self):
        self.rumbles = []
        description = sdl2.SDL_VirtualJoystickDesc(1, sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER, 6, 15)
        self._rumble = type(description.Rumble)(lambda _, low, high: self.rumbles.append((low, high)) or 0)
        description.Rumble = self._rumble
        self.joystick = sdl2.SDL_JoystickOpen(sdl2.SDL_JoystickAttachVirtualEx(description))
        for trigger in (4, 5):
            self.move(trigger, -32768)

    def press(self, button, down=True):
        sdl2.SDL_JoystickSetVirtualButton(self.joystick, button, down)

    def move(self, axis, value):
        sdl2.SDL_JoystickSetVirtualAxis(self.joystick, axis, value)

    def unplug(self):
        instances = [sdl2.SDL_JoystickGetDeviceInstanceID(i) for i in range(sdl2.SDL_NumJoysticks())]
        sdl2.SDL_JoystickDetachVirtual(instances.index(sdl2.SDL_JoystickInstanceID(self.joystick)))
