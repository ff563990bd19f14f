"""Which settings there are, and what each may be."""

import difflib
import tomllib
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from dreambox.devices.screen import SCALES
from dreambox.errors import DreamboxError
from dreambox.input import PORTS
from dreambox.input.bindings import CONTROLLER_SOURCES
from dreambox.input.keys import KEY_CODES

Table = dict[str, Any]

TEMPLATE = Path(__file__).with_name("settings.toml")
MAX_LANGUAGE_BYTES = 15
AUTO = "auto"
# By port. Each of these sections has the settings of [keyboard] or [controller].
KEYBOARDS = tuple(f"keyboard{player}" for player in range(1, PORTS + 1))
CONTROLLERS = tuple(f"controller{player}" for player in range(1, PORTS + 1))
CHOICES: dict[str, tuple[Any, ...]] = {
    "video_output": ("default", "vga", "composite", "s-video"),
    "scale": (AUTO, *SCALES),
    "tube": ("none", "flat", "curved", "trinitron"),
}

_SOURCES: dict[str, Collection[str]] = {
    **dict.fromkeys(("hotkeys", "keyboard", *KEYBOARDS), KEY_CODES),
    **dict.fromkeys(("chords", "controller", *CONTROLLERS), CONTROLLER_SOURCES),
}


class SettingsError(DreamboxError):
    """A setting that is unknown or out of range."""


@cache
def _template() -> dict[str, Table]:
    return tomllib.loads(TEMPLATE.read_text("utf-8"))


@cache
def defaults() -> dict[str, Table]:
    return {section: checked(section, table) for section, table in _template().items()}


def with_defaults(given: Table) -> dict[str, Table]:
    """Every section, checked, with what `given` leaves out."""
    for section in given:
        _one_of(defaults(), section, "a section")
    return {name: table | checked(name, given.get(name, {})) for name, table in defaults().items()}


def checked(section: str, given: Any) -> Table:
    """Some of a section's settings. A binding becomes a tuple of names."""
    if not isinstance(given, dict):
        raise SettingsError(f"{section} must be a section, which starts with [{section}]")
    known = _template()[section.rstrip("1234")]
    for key in given:
        _one_of(known, key, f"a setting in [{section}]")
    return {key: _checked_value(section, key, value, known[key]) for key, value in given.items()}


def _checked_value(section: str, key: str, value: Any, default: Any) -> Any:
    setting = f"{section}.{key}"
    if section in _SOURCES:
        names = value if isinstance(value, list | tuple) else [value]
        return tuple(_one_of(_SOURCES[section], str(name).lower(), setting) for name in names)
    if key in CHOICES:
        choices = {str(choice): choice for choice in CHOICES[key]}
        return choices[_one_of(choices, str(value).lower(), setting)]
    if isinstance(default, float):
        if type(value) not in (int, float) or not 0 <= value <= 1:
            raise SettingsError(f"{setting} must be a number from 0 to 1, not {value!r}")
        return float(value)
    if type(value) is not type(default):
        kind = "true or false" if isinstance(default, bool) else "text in quotes"
        raise SettingsError(f"{setting} must be {kind}, not {value!r}")
    if key == "language" and len(value.encode()) > MAX_LANGUAGE_BYTES:
        raise SettingsError(f"{setting} is longer than {MAX_LANGUAGE_BYTES} bytes")
    return value


def _one_of(known: Collection[str], name: str, what: str) -> str:
    if name in known:
        return name
    close = difflib.get_close_matches(name, known, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"the choices are {', '.join(known)}"
    raise SettingsError(f"{what} cannot be {name!r}; {hint}")
