"""The keyboard, for Python carts. Like a pad, it changes only between frames."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from dreambox.answers import Answers
from dreambox.input.keys import KEY_CODES
from dreambox.input.pads import InputError
from dreambox.plumbing.saved import Saved, checked

# What a key, or any key, is doing. Any key may be pressed and released at once.
HELD, PRESSED, RELEASED = b"held", b"pressed", b"released"


class KeyboardState(NamedTuple):
    keys: frozenset[str] = frozenset()
    text: str = ""


def keys_named(names: Iterable[str]) -> frozenset[str]:
    keys = frozenset(str(name).lower() for name in names)
    if unknown := [key for key in keys if key not in KEY_CODES]:
        raise InputError(
            f"the keyboard has no key {min(unknown)!r}; "
            "names are like 'w', 'space', 'left shift' and 'keypad 8'"
        )
    return keys


class Keyboard:
    """Keys are named by their place on a US keyboard. Several names mean any of them, and none any key.

    The cart learns of each key through `answers`, so a recording has only the keys that it asked about.
    """

    def __init__(self, answers: Answers | None = None) -> None:
        self.wants_text = False
        """Whether the cart has asked for text. Until then, a window keeps input methods out of the way."""
        self._answers = answers or Answers()
        self._state = self._previous = self._next = KeyboardState()
        self._tapped: frozenset[str] = frozenset()
        self._asked_about: set[str] = set()

    def held(self, *keys: str) -> bool:
        return self._is_any(keys, HELD)

    def pressed(self, *keys: str) -> bool:
        """Whether it went down in this frame."""
        return self._is_any(keys, PRESSED)

    def released(self, *keys: str) -> bool:
        return self._is_any(keys, RELEASED)

    @property
    def text(self) -> str:
        """What was typed since the last frame, in the player's layout. Backspace is \\b and Return \\n."""
        self.wants_text = True
        typed = self._answers.ask("text", lambda: self._state.text.encode(errors="replace"))
        return typed.decode(errors="replace")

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
        self._previous, self._state, self._tapped = self._state, self.upcoming, frozenset()
        if self._state.text:
            self._next = self._next._replace(text="")

    def save_state(self) -> Saved:
        """Of the keys, only those that the cart has asked about."""
        keys = {"down": self._state.keys, "next": self._next.keys, "tapped": self._tapped}
        saved: Saved = {name: sorted(each & self._asked_about) for name, each in keys.items()}
        return saved | {"text": self._next.text if self.wants_text else ""}

    def load_state(self, saved: Saved) -> None:
        self._state, self._tapped = KeyboardState(keys_named(saved["down"])), keys_named(saved["tapped"])
        self._next = KeyboardState(keys_named(saved["next"]), checked(saved["text"], str))

    def _is_any(self, names: tuple[str, ...], doing: bytes) -> bool:
        now, before = self._state.keys, self._previous.keys
        if not names:
            return doing in self._answers.ask("any key", partial(_doings, now, before))
        keys = sorted(keys_named(names))
        self._asked_about.update(keys)
        answers = [
            self._answers.ask(f"key {key}", partial(_doings, now & {key}, before & {key})) for key in keys
        ]
        return any(doing in answer for answer in answers)


def _doings(now: frozenset[str], before: frozenset[str]) -> bytes:
    facts = (HELD, now), (PRESSED, now - before), (RELEASED, before - now)
    return b" ".join(doing for doing, keys in facts if keys)
