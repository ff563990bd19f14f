"""Saved states, and rewinding. docs/states.md is the manual.

A snapshot is a tree of plain values. `copied` makes one from the devices and a WebAssembly program, and
`replayed` from a Python cart's input since boot. `file` turns either into bytes, `timeline` moves a console
between them, and `rewind` keeps the last minute's.
"""

from dreambox.states.file import DESCRIPTION_BYTES, Description, StateError, describe, read_state
from dreambox.states.rewind import Rewinder

__all__ = ["DESCRIPTION_BYTES", "Description", "Rewinder", "StateError", "describe", "read_state"]
