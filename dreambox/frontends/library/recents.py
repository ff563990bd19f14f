"""The carts that were played last. The list is a convenience, so its troubles stop nothing."""

import json
from contextlib import suppress
from typing import NamedTuple

from dreambox.plumbing.atomic import replacing
from dreambox.plumbing.folders import config_folder

KEPT = 12
_FILE = "recent.json"


class Recent(NamedTuple):
    path: str
    title: str
    states: str  # the folder of its slots


def recent_carts() -> list[Recent]:
    """The newest first."""
    with suppress(OSError, ValueError, TypeError, LookupError, RecursionError):
        return [Recent(*map(str, row)) for row in json.loads((config_folder() / _FILE).read_bytes())[:KEPT]]
    return []


def add_recent(recent: Recent) -> None:
    _store([recent, *(other for other in recent_carts() if other.path != recent.path)][:KEPT])


def forget_recent(recent: Recent) -> None:
    _store([other for other in recent_carts() if other != recent])


def _store(carts: list[Recent]) -> None:
    with suppress(OSError):
        config_folder().mkdir(parents=True, exist_ok=True)
        with replacing(config_folder() / _FILE) as file:
            file.write(json.dumps(carts, indent=1).encode())
