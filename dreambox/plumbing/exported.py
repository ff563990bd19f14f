"""What a program that `dreambox export` made knows of itself. dreambox/export says how it is made."""

import json
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

IS_EXPORTED = hasattr(sys, "frozen")
CONTENTS = "_internal"  # beside the program: all that it needs
# In that folder.
RECORD, ICON, KERNELS, GAME = "exported.json", "icon.png", "kernels", "game"


class ExportedGame(NamedTuple):
    title: str
    cart: str  # its path under GAME


def contents() -> Path:
    return Path(__file__).parents[2]


@cache
def game() -> ExportedGame | None:
    """None in the emulator, whether installed or exported."""
    record = json.loads((contents() / RECORD).read_bytes()) if IS_EXPORTED else None
    return ExportedGame(*record) if record else None


def title() -> str:
    """What its player knows this program as."""
    own = game()
    return own.title if own else "dreambox"
