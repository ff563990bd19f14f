"""What the player's hands are doing. Events arrive on any thread, and each frame takes the result."""

import sys
import threading
from typing import NamedTuple

from dreambox.input.bindings import PRESSED, Layout, Strengths, pad_state
from dreambox.input.keyboard import Keyboard
from dreambox.input.keys import KEY_CODES
from dreambox.input.mouse import Mouse, MouseState
from dreambox.input.pads import PORTS, Pads


class KeyEvent(NamedTuple):
    """`name` is SDL's, or empty. `character` is the code point that it typed, or 0."""

    name: str
    down: bool
    character: int = 0
    repeat: bool = False


class ControllerEvent(NamedTuple):
    """`source` is one of `bindings.CONTROLLER_SOURCES`, and `strength` is from 0 to 1."""

    port: int
    source: str
    strength: float


Event = KeyEvent | MouseState | ControllerEvent

MAX_TYPED = 256  # characters in one frame
_EDITING = {8: "\b", 9: "\t", 10: "\n", 13: "\n"}


class _Device:
    """Named sources. One that is pressed and let go within a frame still shows in that frame."""

    def __init__(self) -> None:
        self._held: dict[str, float] = {}
        self._tapped: dict[str, float] = {}

    def set(self, source: str, strength: float) -> None:
        if strength == 1 and source not in self._held:
            self._tapped[source] = strength
        if strength:
            self._held[source] = strength
        else:
            self._held.pop(source, None)

    def take(self) -> Strengths:
        strengths, self._tapped = self._tapped | self._held, {}
        return strengths


class Controls:
    """A port is connected if it has a controller or any keys, and the first always is."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.touches = 0
        """How often anything has been pressed, but for what also leads to the menu or another window."""
        self._keyboard = _Device()
        self._controllers: dict[int, _Device] = {}
        self._mouse = Mouse()
        self._text = ""
        self._lock = threading.Lock()

    def handle(self, event: Event) -> None:
        with self._lock:
            if isinstance(event, KeyEvent):
                self._keyboard.set(event.name, event.down)
                self._text = (self._text + _typed_by(event))[:MAX_TYPED]
                self.touches += event.down and not event.name.endswith(("alt", "gui"))
            elif isinstance(event, ControllerEvent):
                self._controllers[event.port].set(event.source, event.strength)
                self.touches += event.strength >= PRESSED and event.source not in self.layout.chords["menu"]
            else:
                self._mouse.move(*event)
                self.touches += event.buttons > 0

    def plug(self, port: int) -> None:
        with self._lock:
            self._controllers[port] = _Device()

    def unplug(self, port: int) -> None:
        with self._lock:
            del self._controllers[port]

    def let_go(self) -> None:
        """Of everything, because its release will go elsewhere."""
        with self._lock:
            self._keyboard, self._text = _Device(), ""
            self._controllers = {port: _Device() for port in self._controllers}
            self._mouse.move(*self._mouse.upcoming[:2])
            self._mouse.latch()

    def apply(self, pads: Pads, mouse: Mouse, keyboard: Keyboard) -> None:
        """Hand the next frame its input."""
        with self._lock:
            keys = self._keyboard.take()
            for port in range(PORTS):
                bindings = self.layout.keyboards[port]
                devices = [(bindings, keys)] if port == 0 or any(bindings.values()) else []
                if port in self._controllers:
                    devices.append((self.layout.controllers[port], self._controllers[port].take()))
                pads[port].hold(pad_state(*devices) if devices else None)
            self._mouse.latch()
            mouse.move(*self._mouse.state)
            keyboard.hold(frozenset(key for key in keys if key in KEY_CODES))
            if self._text:
                keyboard.type(self._text)
                self._text = ""


def _typed_by(key: KeyEvent) -> str:
    if not key.down or key.character > sys.maxunicode:
        return ""
    character = chr(key.character)
    return character if character.isprintable() else _EDITING.get(key.character, "")
