"""The mouse. Like a pad, it changes only between frames."""

import enum
from typing import NamedTuple

from dreambox.plumbing.saved import Saved, within


class MouseButton(enum.IntFlag):
    LEFT = 1
    MIDDLE = 2
    RIGHT = 4


class MouseState(NamedTuple):
    """The position in screen pixels from the top left, and how many notches the wheel turned up.

    A captured mouse keeps its position, and `dx` and `dy` say how far it was pushed.
    """

    x: int = 0
    y: int = 0
    buttons: int = 0
    scroll: int = 0
    dx: int = 0
    dy: int = 0


class Mouse:
    def __init__(self) -> None:
        self.state = self._next = MouseState()
        self.motion = 0, 0
        """Pixels right and down since the last frame."""
        self.captured = False
        """The cart sets this for mouse-look: a window then hides the pointer, and no edge stops it."""
        self._clicked = 0
        self._has_appeared = False  # the first position is not a motion from (0, 0)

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

    def move(self, x: int, y: int, buttons: int = 0, scroll: int = 0, dx: int = 0, dy: int = 0) -> None:
        """Report the mouse. A button shows for one frame at least, and the rest adds up until the next."""
        last = self._next
        self._next = MouseState(x, y, int(buttons), last.scroll + scroll, last.dx + dx, last.dy + dy)
        self._clicked |= int(buttons)

    def hold(self, state: MouseState) -> None:
        """Set everything at once."""
        self._next, self._clicked = state, 0

    @property
    def upcoming(self) -> MouseState:
        """What the next frame will see."""
        return (
            self._next._replace(buttons=self._next.buttons | self._clicked) if self._clicked else self._next
        )

    def latch(self) -> None:
        """Start a frame."""
        old, new = self.state, self.upcoming
        across, down = (new.x - old.x, new.y - old.y) if self._has_appeared else (0, 0)
        self.state, self.motion, self._clicked = new, (across + new.dx, down + new.dy), 0
        self._has_appeared |= bool(new.x or new.y)
        if new.scroll or new.dx or new.dy:
            self._next = MouseState(*self._next[:3])

    def save_state(self) -> Saved:
        """Only what is to come. The rest matters to Python carts alone, whose replay rebuilds it."""
        return {"next": [*map(int, self._next)], "clicked": self._clicked}

    def load_state(self, saved: Saved) -> None:
        upcoming = MouseState(*(within(number, range(-(1 << 31), 1 << 31)) for number in saved["next"]))
        buttons = range(1 << len(MouseButton))
        within(upcoming.buttons, buttons)
        self._next, self._clicked = upcoming, within(saved["clicked"], buttons)
