"""From keys and controllers' chords to what they do."""

from collections import defaultdict
from collections.abc import Callable

from dreambox.input.bindings import PRESSED, Layout
from dreambox.input.controls import ControllerEvent, Event, KeyEvent

_REPEATING = ("next_frame",)


class Hotkeys:
    """Both tables go by the settings' names. A key whose action is in neither is the game's."""

    def __init__(self, layout: Layout, attempt: Callable[[str, Callable[[], None]], object]) -> None:
        self.layout = layout
        self.actions: dict[str, Callable[[], None]] = {}
        self.holds: dict[str, Callable[[bool], None]] = {}
        """Each hears that its key has gone down, and then that it has come up."""
        self._attempt = attempt
        self._buttons: dict[int, set[str]] = defaultdict(set)  # that are down, by port

    def action_of(self, key: str) -> str | None:
        """Of two with the same key, the first in the settings."""
        bound = (action for action, keys in self.layout.hotkeys.items() if key in keys)
        return next((action for action in bound if action in self.actions or action in self.holds), None)

    def handle(self, event: Event) -> bool:
        """Whether it was a hotkey's."""
        if isinstance(event, ControllerEvent):
            return self._push(event)
        if not isinstance(event, KeyEvent) or not (action := self.action_of(event.name)):
            return False
        if not event.repeat or action in _REPEATING:
            self._work(action, event.down)
        return True

    def let_go(self) -> None:
        self._buttons.clear()
        for hold in self.holds.values():
            hold(False)

    def _push(self, event: ControllerEvent) -> bool:
        buttons, is_down = self._buttons[event.port], event.strength >= PRESSED
        if is_down == (event.source in buttons):
            return False
        buttons ^= {event.source}
        for action, chord in self.layout.chords.items():
            is_wanted = action in self.actions or action in self.holds
            if is_wanted and event.source in chord and buttons | {event.source} >= set(chord):
                self._work(action, is_down)
                return is_down
        return False

    def _work(self, action: str, is_down: bool) -> None:
        if action in self.holds:
            self.holds[action](is_down)
        elif is_down:
            self._attempt(action.replace("_", " "), self.actions[action])
