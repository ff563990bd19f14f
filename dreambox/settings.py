"""The user's settings file. `settings.toml`, beside this module, is its template and holds the defaults."""

import contextlib
import difflib
import enum
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dreambox.errors import DreamboxError
from dreambox.input.bindings import CONTROLLER_SOURCES, Bindings
from dreambox.input.keys import KEY_CODES
from dreambox.plumbing.atomic import replacing
from dreambox.plumbing.folders import config_folder

MAX_SETTINGS_BYTES = 1 << 16
MAX_LANGUAGE_BYTES = 15

_TEMPLATE = Path(__file__).with_suffix(".toml")
_BINDABLE: dict[str, Collection[str]] = {
    "hotkeys": KEY_CODES,
    "keyboard": KEY_CODES,
    "controller": CONTROLLER_SOURCES,
}


class SettingsError(DreamboxError):
    """A setting that is unknown or out of range."""


class VideoOutput(enum.IntEnum):
    DEFAULT = 0
    VGA = 1
    COMPOSITE = 2
    S_VIDEO = 3


_VIDEO_OUTPUTS = [output.name.lower().replace("_", "-") for output in VideoOutput]


@dataclass
class Preferences:
    """What a cart may read and change of the settings. Without a `path`, saving keeps nothing."""

    language: str = "en"
    audio_volume: float = 1.0
    video_output: VideoOutput = VideoOutput.DEFAULT
    clock_24_hour: bool = False
    path: Path | None = field(default=None, compare=False)

    @classmethod
    def from_table(cls, table: dict[str, Any], path: Path | None = None) -> "Preferences":
        """From values as the settings file has them. Those left out take their defaults."""
        values = _checked_section("preferences", table, cls().as_table())
        if len(values["language"].encode()) > MAX_LANGUAGE_BYTES:
            raise SettingsError(f"preferences.language is longer than {MAX_LANGUAGE_BYTES} bytes")
        output = _one_of(_VIDEO_OUTPUTS, values["video_output"].lower(), "preferences.video_output")
        values["video_output"] = VideoOutput(_VIDEO_OUTPUTS.index(output))
        return cls(**values, path=path)

    def as_table(self) -> dict[str, Any]:
        return {
            "language": self.language,
            "audio_volume": float(self.audio_volume),
            "video_output": _VIDEO_OUTPUTS[VideoOutput(self.video_output)],
            "clock_24_hour": bool(self.clock_24_hour),
        }

    def save(self) -> None:
        """Write these into the settings file. Its other lines, and its comments, stay as they are."""
        if self.path is None:
            return
        import tomlkit

        table = self.as_table()
        self.from_table(table)  # a cart must not be able to leave a file that will not load
        if Settings.load(self.path).preferences == self:  # a file with a mistake is left for its owner
            return
        document = tomlkit.parse(_read(self.path))
        document.setdefault("preferences", {}).update(table)
        _write(self.path, tomlkit.dumps(document))


@dataclass(frozen=True)
class Settings:
    preferences: Preferences
    fullscreen: bool
    smooth: bool
    dead_zone: float
    hotkeys: Bindings
    keyboard: Bindings
    controller: Bindings

    @classmethod
    def load(cls, path: Path | None = None) -> "Settings":
        """The defaults, with what the file at `path` changes, if there is one."""
        defaults = tomllib.loads(_read(_TEMPLATE))
        try:
            given = tomllib.loads(_read(path)) if path else {}
            for name in given:
                _one_of(defaults, name, "a section")
            tables = {name: _checked_section(name, given.get(name, {}), defaults[name]) for name in defaults}
            return cls(
                Preferences.from_table(tables["preferences"], path),
                **tables["window"],
                **tables["sticks"],
                hotkeys=tables["hotkeys"],
                keyboard=tables["keyboard"],
                controller=tables["controller"],
            )
        except UnicodeDecodeError:
            raise SettingsError(f"{path}: it is not UTF-8 text") from None
        except RecursionError:
            raise SettingsError(f"{path}: its values are nested too deeply") from None
        except (SettingsError, ValueError) as error:
            raise SettingsError(f"{path}: {error}") from None


def settings_path() -> Path:
    return config_folder() / "settings.toml"


def offer_template(path: Path) -> None:
    """Put the defaults where the user can find and edit them. A read-only home goes without."""
    with contextlib.suppress(OSError):
        if not path.exists():
            _write(path, _read(_TEMPLATE))


def _read(path: Path) -> str:
    with (path if path.exists() else _TEMPLATE).open("rb") as file:
        data = file.read(MAX_SETTINGS_BYTES + 1)
    if len(data) > MAX_SETTINGS_BYTES:
        raise SettingsError(f"it is larger than {MAX_SETTINGS_BYTES >> 10} KiB")
    return data.decode("utf-8-sig")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(text.encode())


def _checked_section(section: str, given: Any, defaults: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise SettingsError(f"{section} must be a section, which starts with [{section}]")
    for key in given:
        _one_of(defaults, key, f"a setting in [{section}]")
    values = defaults | given
    if section in _BINDABLE:
        return {key: _binding(f"{section}.{key}", values[key], _BINDABLE[section]) for key in values}
    for key, value in values.items():
        if isinstance(defaults[key], float):
            if type(value) not in (int, float) or not 0 <= value <= 1:
                raise SettingsError(f"{section}.{key} must be a number from 0 to 1, not {value!r}")
            values[key] = float(value)
        elif type(value) is not type(defaults[key]):
            kind = "true or false" if isinstance(defaults[key], bool) else "text in quotes"
            raise SettingsError(f"{section}.{key} must be {kind}, not {value!r}")
    return values


def _binding(setting: str, value: Any, sources: Collection[str]) -> tuple[str, ...]:
    names = value if isinstance(value, list) else [value]
    return tuple(_one_of(sources, str(name).lower(), setting) for name in names)


def _one_of(known: Collection[str], name: str, what: str) -> str:
    if name in known:
        return name
    close = difflib.get_close_matches(name, known, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"the choices are {', '.join(known)}"
    raise SettingsError(f"{what} cannot be {name!r}; {hint}")
