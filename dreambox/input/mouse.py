"""The mouse. Like a pad, it changes only between frames."""

import enum
from typing import NamedTuple


class MouseButton(enum.IntFlag):
    LEFT = 1
    MIDDLE = 2
    RIGHT = 4


class MouseState(NamedTuple):
    """The position in screen pixels from the top left, and how many notches the wheel turned up."""

    x: int = 0
    y: int = 0
    buttons: int = 0
    scroll: int = 0


class Mouse:
    def __init__(self) -> None:
        self.state = self._next = MouseState()
        self._clicked = 0

    @property
    def x(self) -> int:
        return self.state.x

    @property
    def y(self) -> int:
        return self.state.y

    @property
    def position(self) -> tuple[int, int]:
        return self.state.x, self.state.y

    @property
    def buttons(self) -> MouseButton:
        return MouseButton(self.state.buttons)

    @property
    def left(self) -> bool:
        return MouseButton.LEFT in self.buttons

    @property
    def middle(self) -> bool:
        return MouseButton.MIDDLE in self.buttons

    @property
    def right(self) -> bool:
        return MouseButton.RIGHT in self.buttons

    @property
    def scroll(self) -> int:
        """Notches that the wheel turned since the last frame. Up is positive."""
        return self.state.scroll

    def move(self, x: int, y: int, buttons: int = 0, scroll: int = 0) -> None:
        """Report the mouse. A button shows for one frame at least, and scrolling adds up until the next."""
        self._next = MouseState(x, y, int(buttons), self._next.scroll + scroll)
        self._clicked |= int(buttons)

    @property
    def upcoming(self) -> MouseState:
        """What the next frame will see."""
        x, y, buttons, scroll = self._next
        return MouseState(x, y, buttons | self._clicked, scroll)

    def latch(self) -> None:
        """Start a frame."""
        self.state, self._clicked = self.upcoming, 0
        if self.state.scroll:
            self._next = self._next._replace(scroll=0)
