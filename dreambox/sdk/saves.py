"""Values on the first memory card, as JSON."""

import json
from typing import Any

from dreambox.machine import Machine
from dreambox.sdk.errors import SdkError
from dreambox.storage import FileError


def save(machine: Machine, name: str, value: object) -> bool:
    """Keep numbers, text, lists and dicts. False, with a line in the log, if the card cannot take them."""
    try:
        text = json.dumps(value)
    except (TypeError, ValueError) as error:
        raise SdkError(f"the save {name!r} holds what JSON cannot: {error}") from None
    try:
        machine.files.write_text(f"/ma/{name}", text)
    except FileError as error:
        machine.log.warn(f"{name!r} was not saved: {error}")
        return False
    return True


def load(machine: Machine, name: str, default: Any = None) -> Any:
    """What was saved, or `default` if nothing was or it cannot be read."""
    try:
        return json.loads(machine.files.read_text(f"/ma/{name}"))
    except FileNotFoundError:
        return default
    except (FileError, RecursionError, ValueError) as error:
        machine.log.warn(f"the save {name!r} cannot be read: {error}")
        return default
