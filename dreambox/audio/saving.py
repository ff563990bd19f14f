"""How the device's parts save their numbers, and check them on the way back.

A state may come from a stranger, and kernels check nothing. So each part declares the fields that it saves,
each with a range in which the mixer stays within its memory and among finite numbers. Pointers are never
saved: they are rebuilt from the number of a sample or of a zone.
"""

import ctypes
import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.audio.errors import AudioError

State = dict[str, Any]
Range = tuple[float, float]  # both ends included

FLAG: Range = (0, 1)
FRACTION: Range = (0, 1)
COUNT: Range = (0, 1 << 62)
SIGNAL: Range = (-1e100, 1e100)  # far above any that the mixer makes, and far from overflowing


def damaged(what: str) -> AudioError:
    return AudioError(f"the saved sound is damaged, in its {what}")


def checked_integer(value: Any, limits: Range, what: str) -> int:
    if not limits[0] <= operator.index(value) <= limits[1]:
        raise damaged(what)
    return int(value)


def checked_array(value: Any, dtype: Any, shape: tuple[int, ...], limits: Range, what: str) -> NDArray[Any]:
    if not (isinstance(value, np.ndarray) and value.dtype == dtype and value.shape == shape):
        raise damaged(what)
    if not ((value >= limits[0]) & (value <= limits[1])).all():  # which NaN fails too
        raise damaged(what)
    return value


def checked_item[T](items: list[T], number: Any, what: str) -> T:
    return items[checked_integer(number, (0, len(items) - 1), what)]


def checked_bytes(value: Any, what: str) -> bytes:
    if not isinstance(value, bytes):
        raise damaged(what)
    return value


def column(structs: Any, path: str) -> NDArray[Any]:
    """A view of one field, such as `cursor.position`, in an array of structs or in a single one."""
    kind, count = (structs._type_, len(structs)) if isinstance(structs, ctypes.Array) else (type(structs), 1)
    stride, offset = ctypes.sizeof(kind), 0
    for name in path.split("."):
        offset += getattr(kind, name).offset
        kind = dict(kind._fields_)[name]
    return np.ndarray((count,), np.dtype(kind), structs, offset, (stride,))


class SavedFields:
    """Fields of structs, by their paths. Each is saved as an array, with a row for each struct."""

    def __init__(self, what: str, structs: Any, ranges: dict[str, Range]) -> None:
        self._what, self._ranges = what, ranges
        self._columns = {path: column(structs, path) for path in ranges}

    def save(self, count: int | None = None) -> State:
        return {path: values[:count].copy() for path, values in self._columns.items()}

    def load(self, saved: State, count: int | None = None) -> None:
        for path, limits in self._ranges.items():
            values = self._columns[path][:count]
            values[...] = checked_array(
                saved[path], values.dtype, values.shape, limits, f"{self._what} ({path})"
            )
