"""Moving through the menu, by keyboard, mouse or controller."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from dreambox.frontends.menu.layout import BACK, CHOOSE, GRIDS, OTHER, Box, Grid
from dreambox.frontends.menu.page import Item, Page, PageMaker
from dreambox.input import MouseButton, MouseState
from dreambox.input.bindings import PRESSED
from dreambox.input.controls import ControllerEvent, Event, KeyEvent

# These are fixed, so that no rebinding can lock the player out.
_ARROWS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_KEYS = {
    **{arrow: arrow for arrow in _ARROWS},
    **dict(zip("wsad", _ARROWS, strict=True)),
    **dict.fromkeys(("return", "keypad enter", "space"), "choose"),
    **dict.fromkeys(("escape", "backspace"), "back"),
    **{"delete": "other", "x": "other", "pageup": "previous", "pagedown": "next"},
}
_BUTTONS = {
    **{f"dp{arrow}": arrow for arrow in _ARROWS},
    **dict(zip(("-lefty", "+lefty", "-leftx", "+leftx"), _ARROWS, strict=True)),
    **{"a": "choose", "b": "back", "x": "other", "leftshoulder": "previous", "rightshoulder": "next"},
}
_FIRST_REPEAT_SECONDS, _REPEAT_SECONDS = 0.4, 0.08
LISTENING_SECONDS = 5

Listener = Callable[[KeyEvent | ControllerEvent], object]


@dataclass
class _Place:
    make: PageMaker
    page: Page
    focus: int
    top_row: int = 0


class Navigation:
    """A stack of pages. Each is made anew after anything is done on it. `attempt` reports a failure."""

    def __init__(
        self, attempt: Callable[[str, Callable[[], None]], object], leave: Callable[[], None]
    ) -> None:
        self.is_on_controller = False
        self.prompt = ""
        """What is asked for, while the next key or button is awaited."""
        self._attempt, self._leave = attempt, leave
        self._places: list[_Place] = []
        self._listener: Listener | None = None
        self._listening_ends = 0.0
        self._mouse = MouseState()
        self._held: set[tuple[int, str]] = set()
        self._repeat: tuple[str, float] | None = None  # a controller's held direction, and when it is due

    @property
    def depth(self) -> int:
        return len(self._places)

    @property
    def page(self) -> Page:
        return self._places[-1].page

    @property
    def focus(self) -> int:
        return self._places[-1].focus

    @property
    def item(self) -> Item:
        return self.page.items[self.focus] if self.page.items else Item("")

    @property
    def grid(self) -> Grid:
        return GRIDS[self.page.style]

    @property
    def boxes(self) -> dict[int, Box]:
        return self.grid.boxes(len(self.page.items), self._places[-1].top_row)

    def open(self, make: PageMaker) -> None:
        page = make()
        self._places.append(_Place(make, page, 0))
        self._move_to(page.first_focus)

    def back(self) -> None:
        if self.depth > 1:
            self._places.pop()
        else:
            self._leave()

    def replace(self, make: PageMaker) -> None:
        self.open(make)
        del self._places[-2]

    def clear(self) -> None:
        self._places.clear()
        self._held.clear()
        self._repeat, self._listener, self.prompt = None, None, ""

    def refresh(self) -> None:
        if self._places:
            self._places[-1].page = self._places[-1].make()
            self._move_to(self.focus)

    def listen(self, prompt: str, listener: Listener) -> None:
        """Give it the next key or button, unless a click or a few seconds come first."""
        self.prompt, self._listener, self._repeat = prompt, listener, None
        self._listening_ends = time.monotonic() + LISTENING_SECONDS

    def tick(self) -> None:
        now = time.monotonic()
        if self._listener and now > self._listening_ends:
            self.prompt, self._listener = "", None
        if self._repeat and now > self._repeat[1]:
            self._repeat = self._repeat[0], now + _REPEAT_SECONDS
            self._command(self._repeat[0])

    def handle(self, event: Event) -> None:
        """The mouse is in the pixels of a 640x480 screen."""
        if isinstance(event, MouseState):
            self._point(event)
        elif self._is_press(event):
            self.is_on_controller = isinstance(event, ControllerEvent)
            command = _KEYS.get(event.name) if isinstance(event, KeyEvent) else _BUTTONS.get(event.source)
            if listener := self._listener:
                self.prompt, self._listener = "", None
                self._do(lambda: listener(event))
            elif command:
                if self.is_on_controller and command in _ARROWS:
                    self._repeat = command, time.monotonic() + _FIRST_REPEAT_SECONDS
                self._command(command)

    def _is_press(self, event: KeyEvent | ControllerEvent) -> bool:
        if isinstance(event, KeyEvent):
            may_repeat = _KEYS.get(event.name) in _ARROWS and not self._listener
            return bool(event.name) and event.down and (may_repeat or not event.repeat)
        source, is_down = (event.port, event.source), event.strength >= PRESSED
        if is_down == (source in self._held):
            return False
        self._held ^= {source}
        self._repeat = None
        return is_down

    def _command(self, command: str) -> None:
        item, grid = self.item, self.grid
        if command == "back":
            self._do(self.back)
        elif command == "choose" and item.choose:
            self._do(item.choose)
        elif command == "other" and item.other:
            self._do(item.other[1])
        elif command in ("left", "right", "choose") and (adjust := item.adjust):
            self._do(lambda: adjust(-1 if command == "left" else 1))
        elif command in ("previous", "next"):
            self._move_to(self.focus + grid.rows * grid.columns * (1 if command == "next" else -1))
        elif command in _ARROWS and self.page.items:
            across, down = _ARROWS[command]
            if grid.columns == 1:
                self._move_to((self.focus + down) % len(self.page.items))
            elif (target := self.focus + across + down * grid.columns) >= 0:
                self._move_to(target)

    def _point(self, mouse: MouseState) -> None:
        clicked, has_moved = mouse.buttons & ~self._mouse.buttons, mouse[:2] != self._mouse[:2]
        self._mouse = mouse
        if self._listener:
            if clicked:
                self.prompt, self._listener = "", None
            return
        pointed = next((number for number, box in self.boxes.items() if box.holds(mouse.x, mouse.y)), None)
        if pointed is not None and (has_moved or clicked):
            self._move_to(pointed)
        if mouse.scroll:
            self._move_to(self.focus - mouse.scroll * self.grid.columns)
        elif clicked & MouseButton.RIGHT:
            self._command("other" if pointed is not None and self.item.other else "back")
        elif clicked and pointed is not None:
            box = self.boxes[pointed]
            self._command("left" if self.item.adjust and left_arrow(box).holds(*mouse[:2]) else "choose")
        elif clicked:
            for command, box in (("back", BACK), ("other", OTHER), ("choose", CHOOSE)):
                if box.holds(mouse.x, mouse.y):
                    self._command(command)

    def _move_to(self, focus: int) -> None:
        place, grid = self._places[-1], self.grid
        place.focus = max(min(focus, len(place.page.items) - 1), 0)
        row = place.focus // grid.columns
        place.top_row = max(min(place.top_row, row), row - grid.rows + 1)

    def _do(self, action: Callable[[], object]) -> None:
        def act() -> None:
            try:
                action()
            finally:
                self.refresh()

        self._attempt(self.item.label, act)


def left_arrow(row: Box) -> Box:
    """Of an item that can be adjusted."""
    return Box(row.x + row.width - 210, row.y, 40, row.height)
