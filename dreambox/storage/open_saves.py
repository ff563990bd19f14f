"""A card's open files, in forms that a saved state can hold and bring back."""

import hashlib
import io
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from dreambox.plumbing.saved import Saved, checked
from dreambox.storage.card import Card
from dreambox.storage.card_image import Save
from dreambox.storage.errors import Errno, FileError
from dreambox.storage.file import File

SAVING_SECONDS = 2  # writes that have waited longer are of a game that never closes its save


def digest(save: Save | None) -> bytes:
    return hashlib.sha256(save.data if save else b"").digest()


class SaveReader(File):
    """The save as it was when it was opened."""

    def __init__(self, name: str, data: bytes) -> None:
        super().__init__(name, io.BytesIO(data), len(data))
        self.data = data


class SaveWriter(File):
    """Writes stay in memory until a flush, which puts them all on the card or none, by `Slots.flush`.

    Writes that a state brings back may be older than what the card now holds. They are then held back,
    unless the cart writes more: it is saving again, and half of a save would be a corrupt one.
    """

    def __init__(
        self,
        name: str,
        card: Card,
        save: Save,
        now: Callable[[], int],
        flush: Callable[[str, Callable[[], None] | None], None],
    ) -> None:
        super().__init__(name, io.BytesIO(), len(save.data))
        self._card, self._save, self._now, self._flush = card, save, now, flush
        self._data = bytearray(save.data)
        self._unsaved = bytearray(self.size)  # 1 for each byte written since the last flush
        self.is_held_back = False
        self._first_write: int | None = None  # when, of those not yet saved

    def readable(self) -> bool:
        return False

    def writable(self) -> bool:
        return True

    def write(self, data: Any, /) -> int:
        self._require(True, "writing")
        data = memoryview(data).tobytes()
        start, end = self._position, self._position + len(data)
        if end > self.size:
            raise FileError(f"cannot write up to byte {end}: {self.name!r} has {self.size}", Errno.EFBIG)
        if self._first_write is None:
            self._first_write = self._now()
        self._data[start:end] = data
        self._unsaved[start:end] = b"\1" * len(data)
        self._position = end
        self.is_held_back &= not data
        return len(data)

    def flush(self) -> None:
        if not self.closed:
            has_writes = not self.is_held_back and 1 in self._unsaved
            self._flush(self.name, self._put_on_card if has_writes else None)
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

    def _put_on_card(self) -> None:
        with self._card.editing() as image:
            # Another console may have written other parts of the save, or have put an end to it.
            current = image.get(self._save.name)
            if current and (len(current.data), current.created) == (self.size, self._save.created):
                merged = bytearray(current.data)
                for run in re.finditer(b"\1+", self._unsaved):
                    merged[run.start() : run.end()] = self._data[run.start() : run.end()]
                image.put(replace(current, data=bytes(merged), modified=self._now()))
            else:
                fate = "replaced" if current else "deleted"
                self._card.warn(
                    f"{self.name!r} was {fate} while it was open, so what was written to it is dropped"
                )
        self._unsaved = bytearray(self.size)
