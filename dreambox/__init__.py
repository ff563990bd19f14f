"""An emulator of the Dreambox fantasy console."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dreambox import vu
    from dreambox.console import Console
    from dreambox.devices.game import Outcome
    from dreambox.errors import DreamboxError
    from dreambox.machine import Machine

__all__ = ["Console", "DreamboxError", "Machine", "Outcome", "vu"]
_HOMES = {"Console": "console", "DreamboxError": "errors", "Machine": "machine", "Outcome": "devices.game"}


def __getattr__(name: str) -> Any:
    # Lazy, so that `--help` and the pytest plugin do not pay for NumPy.
    if name == "vu":
        return import_module("dreambox.vu")
    if name in _HOMES:
        return getattr(import_module(f"dreambox.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'dreambox' has no attribute {name!r}")
