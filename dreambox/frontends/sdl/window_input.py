"""A window's keyboard and mouse, from SDL's events to ours."""

from collections.abc import Callable
from typing import Any

from dreambox.frontends.sdl import sdl2
from dreambox.input.controls import Event, KeyEvent
from dreambox.input.mouse import MouseState

_CONTROL_CHARACTERS = (8, 9, 13, 27)


class WindowInput:
    """`locate` takes a point in the window to one in the picture."""

    def __init__(self, locate: Callable[[int, int], tuple[int, int]]) -> None:
        self._locate = locate
        self._mouse = MouseState()
        self._typed: dict[str, int] = {}

    def translate(self, event: Any, found: list[Event]) -> None:
        """Add what the event means to those before it."""
        match event.type:
            case sdl2.SDL_KEYDOWN | sdl2.SDL_KEYUP:
                found.append(self._key(event.key))
            case sdl2.SDL_TEXTINPUT:
                self._add_text(found, event.text.text.decode(errors="replace"))
            case sdl2.SDL_MOUSEMOTION if sdl2.SDL_GetRelativeMouseMode():
                found.append(self._mouse._replace(dx=event.motion.xrel, dy=event.motion.yrel))
            case sdl2.SDL_MOUSEMOTION:
                found.append(self._point(event.motion, self._mouse.buttons))
            case sdl2.SDL_MOUSEBUTTONDOWN | sdl2.SDL_MOUSEBUTTONUP if event.button.button <= 3:
                bit = 1 << (event.button.button - 1)
                found.append(self._point(event.button, self._mouse.buttons & ~bit | bit * event.button.state))
            case sdl2.SDL_MOUSEWHEEL if event.wheel.y:
                found.append(self._mouse._replace(scroll=event.wheel.y))

    def _key(self, key: Any) -> KeyEvent:
        name = sdl2.SDL_GetScancodeName(key.keysym.scancode).decode().lower()
        character = key.keysym.sym if key.keysym.sym in _CONTROL_CHARACTERS else 0
        if not key.state:
            character = self._typed.pop(name, character)
        return KeyEvent(name, bool(key.state), character, bool(key.repeat))

    def _add_text(self, found: list[Event], text: str) -> None:
        """SDL reports what a key typed just after the key itself."""
        for character in map(ord, text):
            if found and isinstance(key := found[-1], KeyEvent) and key.down and not key.character:
                found[-1] = key._replace(character=character)
                self._typed[key.name] = character
            else:
                found += [KeyEvent("", True, character), KeyEvent("", False, character)]

    def _point(self, at: Any, buttons: int) -> MouseState:
        x, y = self._mouse[:2] if sdl2.SDL_GetRelativeMouseMode() else self._locate(at.x, at.y)
        self._mouse = MouseState(x, y, buttons)
        return self._mouse
