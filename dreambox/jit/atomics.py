"""Counters that threads share. Every access is sequentially consistent."""

# The bodies are in the backend.
# mypy: disable-error-code="empty-body"

from typing import Annotated

from dreambox.jit.memory import Span, Struct, i64, u8


class Counter(Struct):
    value: i64
    padding: Annotated[Span[u8], 56]  # a cache line to itself


def read(counter: Counter) -> int: ...


def add(counter: Counter, amount: int) -> int:
    """Returns the value from before."""


def replace(counter: Counter, expected: int, new: int) -> bool:
    """Compare and swap."""


def relax() -> None:
    """Tell the CPU that this is a spin loop."""
