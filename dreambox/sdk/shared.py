"""What all the sdk's objects on one console have in common."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from dreambox.machine import Machine

_things: WeakKeyDictionary[Machine, dict[Any, Any]] = WeakKeyDictionary()


def shared[Thing](machine: Machine, make: Callable[[Machine], Thing]) -> Thing:
    """The console's one `make(machine)`, which must not keep the machine itself."""
    things = _things.setdefault(machine, {})
    if make not in things:
        things[make] = make(machine)
    thing: Thing = things[make]
    return thing
