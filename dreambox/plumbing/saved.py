"""Checks for the values in a device's saved state, which may come from a stranger."""

import reprlib
from typing import Any

Saved = dict[str, Any]
"""A tree of dicts, lists, numbers, text, None, bytes and arrays, which nothing changes later."""


def checked[T](value: object, kind: type[T]) -> T:
    if type(value) is not kind:
        raise TypeError(f"{reprlib.repr(value)} is not of type {kind.__name__}")
    return value


def within(value: object, allowed: range) -> int:
    if (number := checked(value, int)) not in allowed:
        raise ValueError(f"{reprlib.repr(number)} is not from {allowed.start} to {allowed.stop - 1}")
    return number
