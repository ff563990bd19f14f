"""The slots, each with its picture."""

import time
from collections.abc import Callable

from dreambox.clock import FRAME_RATE
from dreambox.errors import DreamboxError
from dreambox.frontends.display.state_keys import StateKeys
from dreambox.frontends.library.state_slots import NAMES, NUMBERED
from dreambox.frontends.menu.page import Item, Page
from dreambox.frontends.menu.pages import Context


def saving(context: Context, keys: StateKeys) -> Page:
    items = [_tile(keys, slot, context.then_resume(keys.save, slot)) for slot in NUMBERED]
    return Page("Save state", items, "tiles", first_focus=NUMBERED.index(keys.slot))


def loading(context: Context, keys: StateKeys) -> Page:
    items = [
        _tile(keys, slot, context.then_resume(keys.load, slot) if keys.slots.path(slot).exists() else None)
        for slot in NAMES
    ]
    return Page("Load state", items, "tiles", first_focus=NUMBERED.index(keys.slot))


def _tile(keys: StateKeys, slot: str, choose: Callable[[], None] | None) -> Item:
    path = keys.slots.path(slot)
    try:
        described, saved = keys.slots.describe(slot), time.localtime(path.stat().st_mtime)
    except FileNotFoundError:
        return Item(NAMES[slot], choose, "Empty")
    except (DreamboxError, OSError) as error:
        return Item(NAMES[slot], choose, "Unreadable", note=str(error))
    note = f"Saved {time.strftime('%Y-%m-%d at %H:%M', saved)}, after {duration(described.frame)} of play"
    return Item(NAMES[slot], choose, note=note, picture=described.picture)


def duration(frames: int) -> str:
    minutes, seconds = divmod(frames // FRAME_RATE, 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
