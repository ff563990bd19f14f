"""What the player's hands are doing. Events arrive on any thread, and each frame takes the result."""

import threading
from typing import NamedTuple

from dreambox.input.bindings import Bindings, Strengths, pad_state
from dreambox.input.mouse import Mouse, MouseState
from dreambox.input.pads import PORTS, Pads


class KeyEvent(NamedTuple):
    """`name` is one of `keys.KEY_CODES`, or empty. `character` is the code point that it typed, or 0."""

    name: str
    down: bool
    character: int = 0
    repeat: bool = False


Event = KeyEvent | MouseState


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
    """The keyboard shares port 0 with the first controller."""

    def __init__(self, keyboard: Bindings, controller: Bindings) -> None:
        self._keyboard_bindings, self._controller_bindings = keyboard, controller
        self._keyboard = _Device()
        self._controllers: dict[int, _Device] = {}
        self._mouse = Mouse()
        self._lock = threading.Lock()

    def handle(self, event: Event) -> None:
        with self._lock:
            if isinstance(event, KeyEvent):
                self._keyboard.set(event.name, event.down)
            else:
                self._mouse.move(*event)

    def plug(self, port: int) -> None:
        with self._lock:
            self._controllers[port] = _Device()

    def unplug(self, port: int) -> None:
        with self._lock:
            del self._controllers[port]

    def push(self, port: int, source: str, strength: float) -> None:
        with self._lock:
            self._controllers[port].set(source, strength)

    def apply(self, pads: Pads, mouse: Mouse) -> None:
        """Hand the next frame its input."""
        with self._lock:
            for port in range(PORTS):
                devices = [(self._keyboard_bindings, self._keyboard.take())] if port == 0 else []
                if port in self._controllers:
                    devices.append((self._controller_bindings, self._controllers[port].take()))
                pads[port].hold(pad_state(*devices) if devices else None)
            self._mouse.latch()
            mouse.move(*self._mouse.state)
