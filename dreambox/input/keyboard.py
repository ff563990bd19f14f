"""The keyboard, for Python carts. Like a pad, it changes only between frames."""

from collections.abc import Iterable
from typing import NamedTuple

from dreambox.input.keys import KEY_CODES
from dreambox.input.pads import InputError


class KeyboardState(NamedTuple):
    keys: frozenset[str] = frozenset()
    text: str = ""


def keys_named(names: Iterable[str]) -> frozenset[str]:
    keys = frozenset(str(name).lower() for name in names)
    if unknown := [key for key in keys if key not in KEY_CODES]:
        raise InputError(
            f"the keyboard has no key {min(unknown)!r}; names are like 'w', 'space', 'left shift' and 'keypad 8'"
        )
    return keys


class Keyboard:
    """Keys are named by their place on a US keyboard. Several names mean any of them, and none any key."""

    def __init__(self) -> None:
        self.state = self.previous = self._next = KeyboardState()
        self.wants_text = False
        """Whether the cart has asked for text. Until then, a window keeps input methods out of the way."""
        self._tapped: frozenset[str] = frozenset()

    def held(self, *keys: str) -> bool:
        return _any_of(keys, self.state.keys)

    def pressed(self, *keys: str) -> bool:
        """Whether it went down in this frame."""
        return _any_of(keys, self.state.keys - self.previous.keys)

    def released(self, *keys: str) -> bool:
        return _any_of(keys, self.previous.keys - self.state.keys)

    @property
    def text(self) -> str:
        """What was typed since the last frame, in the player's own layout. Backspace is \\b and Return \\n."""
        self.wants_text = True
        return self.state.text

    def press(self, *keys: str) -> None:
        """Hold keys down, for one frame at least."""
        pressed = keys_named(keys)
        self._next = self._next._replace(keys=self._next.keys | pressed)
        self._tapped |= pressed

    def release(self, *keys: str) -> None:
        self._next = self._next._replace(keys=self._next.keys - keys_named(keys))

    def hold(self, keys: frozenset[str]) -> None:
        """Set every key at once."""
        self._next, self._tapped = self._next._replace(keys=keys), frozenset()

    def type(self, text: str) -> None:
        """Add to the next frame's text."""
        self._next = self._next._replace(text=self._next.text + text)

    @property
    def upcoming(self) -> KeyboardState:
        """What the next frame will see."""
        return self._next._replace(keys=self._next.keys | self._tapped) if self._tapped else self._next

    def latch(self) -> None:
        """Start a frame."""
        self.previous, self.state, self._tapped = self.state, self.upcoming, frozenset()
        if self.state.text:
            self._next = self._next._replace(text="")


def _any_of(names: tuple[str, ...], keys: frozenset[str]) -> bool:
    return bool(keys_named(names) & keys if names else keys)
