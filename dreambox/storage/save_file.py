"""A card's file that is open for writing."""

import io
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dreambox.storage.card import Card
from dreambox.storage.card_image import Save
from dreambox.storage.errors import Errno, FileError
from dreambox.storage.file import File


class SaveFile(File):
    """Writes stay in memory until a flush, which puts them all on the card or none."""

    def __init__(self, name: str, card: Card, save: Save, now: Callable[[], int]) -> None:
        super().__init__(name, io.BytesIO(), len(save.data))
        self._card = card
        self._save = save
        self._now = now
        self._data = bytearray(save.data)
        self._unsaved = bytearray(self.size)  # 1 for each byte written since the last flush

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
        self._data[start:end] = data
        self._unsaved[start:end] = b"\1" * len(data)
        self._position = end
        return len(data)

    def flush(self) -> None:
        if self.closed or 1 not in self._unsaved:
            return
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
