"""What a screen of the menu holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from dreambox.frontends.recording.pictures import Picture


@dataclass(frozen=True)
class Item:
    """`choose` is for A, Return or a click, and `adjust` for left (-1) and right (1)."""

    label: str
    choose: Callable[[], object] | None = None
    value: str = ""
    adjust: Callable[[int], object] | None = None
    note: str = ""
    picture: Picture | None = None
    other: tuple[str, Callable[[], object]] | None = None
    """A second thing to do with it, and its name."""


@dataclass(frozen=True)
class Page:
    """A "home" has a column of items beside its picture, and a "question" a few under its text."""

    title: str
    items: Sequence[Item]
    style: Literal["home", "list", "tiles", "text", "question"] = "list"
    text: str = ""
    picture: Picture | None = None
    first_focus: int = 0


PageMaker = Callable[[], Page]
