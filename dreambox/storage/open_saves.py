"""A card's open files, in forms that a saved state can hold and bring back."""

import hashlib
import io
from collections.abc import Callable
from typing import Any

import numpy as np

from dreambox.plumbing.saved import Saved, checked
from dreambox.storage.card import Card
from dreambox.storage.card_image import Save
from dreambox.storage.file import File
from dreambox.storage.save_file import SaveFile

SAVING_SECONDS = 2  # writes that have waited longer are of a game that never closes its save


def digest(save: Save | None) -> bytes:
    return hashlib.sha256(save.data if save else b"").digest()


class SaveReader(File):
    """The save as it was when it was opened."""

    def __init__(self, name: str, data: bytes) -> None:
        super().__init__(name, io.BytesIO(data), len(data))
        self.data = data


class SaveWriter(SaveFile):
    """`saving` is `Slots.flush`.

    Writes that a state brings back may be older than what the card now holds. They are then held back,
    unless the cart writes more: it is saving again, and half of a save would be a corrupt one.
    """

    def __init__(
        self,
        name: str,
        card: Card,
        save: Save,
        now: Callable[[], int],
        saving: Callable[[str, Callable[[], None] | None], None],
    ) -> None:
        super().__init__(name, card, save, now)
        self._saving = saving
        self.is_held_back = False
        self._first_write: int | None = None  # when, of those not yet saved

    @property
    def has_writes_to_save(self) -> bool:
        return not self.is_held_back and 1 in self._unsaved

    def write(self, data: Any, /) -> int:
        if self._first_write is None:
            self._first_write = self._now()
        count = super().write(data)
        self.is_held_back &= not count
        return count

    def flush(self) -> None:
        if not self.closed:
            self._saving(self.name, super().flush if self.has_writes_to_save else None)
            self._first_write = None

    def is_half_way(self, on_card: Save) -> bool:
        """Whether it has only just begun to write, and some of the older save would show through."""
        if self._first_write is None or self._now() - self._first_write > SAVING_SECONDS:
            return False
        return bool(np.frombuffer(on_card.data, np.uint8)[~np.frombuffer(self._unsaved, np.bool_)].any())

    def move_to(self, card: Card, save: Save) -> None:
        self._card, self._save = card, save

    def save_writes(self) -> Saved | None:
        if 1 not in self._unsaved:
            return None
        return {"data": bytes(self._data), "unsaved": bytes(self._unsaved), "held back": self.is_held_back}

    def load_writes(self, saved: Saved) -> None:
        data, unsaved = checked(saved["data"], bytes), checked(saved["unsaved"], bytes)
        if not len(data) == len(unsaved) == self.size:
            raise ValueError(f"the writes to {self.name!r} are not of its size")
        self._data[:], self._unsaved[:] = data, unsaved
        self.is_held_back = bool(saved["held back"])
