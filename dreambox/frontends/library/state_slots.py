"""One cart's save states, as files beside the memory cards."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from dreambox.carts.cart import Cart
from dreambox.clock import FRAME_RATE
from dreambox.plumbing.atomic import replacing
from dreambox.states import DESCRIPTION_BYTES, Description, StateError, describe

NUMBERED = tuple(str(number) for number in range(1, 9))
# These fill themselves, so that neither quitting, loading nor saving loses anything at a stroke.
LAST_QUIT, EARLIER_QUIT, BEFORE_LOAD, OVERWRITTEN = "quit", "earlier-quit", "before-load", "overwritten"
NAMES = {
    **{slot: f"Slot {slot}" for slot in NUMBERED},
    LAST_QUIT: "Last quit",
    EARLIER_QUIT: "The quit before",
    BEFORE_LOAD: "Before load or reset",
    OVERWRITTEN: "Last overwritten",
}
FOLDER = "states"
_BRIEF_FRAMES = 60 * FRAME_RATE


class Slots:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def of(cls, cart: Cart, data_dir: Path) -> Slots:
        """They follow a cart that is moved or packed."""
        title = re.sub(r"\W+", "-", cart.title.lower(), flags=re.ASCII)[:40]
        return cls(data_dir / FOLDER / f"{title}-{cart.code_hash[:12]}".strip("-"))

    def path(self, slot: str) -> Path:
        return self.folder / f"{slot}.state"

    def write(self, slot: str, state: bytes) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):
            if slot in NUMBERED:
                self._put(OVERWRITTEN, self.path(slot).read_bytes())
            elif slot == LAST_QUIT and not self._last_quit_was_brief():
                self._put(EARLIER_QUIT, self.path(slot).read_bytes())
        self._put(slot, state)

    def describe(self, slot: str) -> Description:
        return _describe(self.path(slot), self.path(slot).stat().st_mtime_ns)

    def _last_quit_was_brief(self) -> bool:
        """A few short tries must not push out a long game."""
        with suppress(StateError):
            return self.path(EARLIER_QUIT).exists() and self.describe(LAST_QUIT).frame < _BRIEF_FRAMES
        return True

    def _put(self, slot: str, state: bytes) -> None:
        with replacing(self.path(slot)) as file:
            file.write(state)


@lru_cache(maxsize=32)
def _describe(path: Path, version: int) -> Description:
    with path.open("rb") as file:
        return describe(file.read(DESCRIPTION_BYTES))
