"""One cart's save states, as files beside the memory cards."""

import re
from contextlib import suppress
from pathlib import Path

from dreambox.carts.cart import Cart
from dreambox.plumbing.atomic import replacing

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


class Slots:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def of(cls, cart: Cart, data_dir: Path) -> "Slots":
        """They follow a cart that is moved or packed."""
        title = re.sub(r"\W+", "-", cart.title.lower(), flags=re.ASCII)[:40]
        return cls(data_dir / "states" / f"{title}-{cart.code_hash[:12]}".strip("-"))

    def path(self, slot: str) -> Path:
        return self.folder / f"{slot}.state"

    def write(self, slot: str, state: bytes) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        if heir := OVERWRITTEN if slot in NUMBERED else EARLIER_QUIT if slot == LAST_QUIT else None:
            with suppress(FileNotFoundError):
                self._put(heir, self.path(slot).read_bytes())
        self._put(slot, state)

    def _put(self, slot: str, state: bytes) -> None:
        with replacing(self.path(slot)) as file:
            file.write(state)
