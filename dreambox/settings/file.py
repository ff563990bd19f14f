"""Reading the file, and changing single lines of it."""

import contextlib
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

from dreambox.plumbing.atomic import replacing
from dreambox.plumbing.folders import config_folder
from dreambox.settings.schema import TEMPLATE, SettingsError, Table, checked, with_defaults

MAX_SETTINGS_BYTES = 1 << 16


def settings_path() -> Path:
    return config_folder() / "settings.toml"


def load_tables(path: Path | None) -> dict[str, Table]:
    """The defaults, with what the file changes, if there is one."""
    try:
        return with_defaults(tomllib.loads(_read(path)) if path else {})
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: it is not UTF-8 text") from None
    except RecursionError:
        raise SettingsError(f"{path}: its values are nested too deeply") from None
    except (SettingsError, ValueError) as error:
        raise SettingsError(f"{path}: {error}") from None


def save_changes(path: Path, section: str, changes: Table, removed: Collection[str] = ()) -> None:
    """Every other line stays as it is now, though the user may have edited it since we read it."""
    import tomlkit

    stored = load_tables(path)[section]  # a file with a mistake is left for its owner
    changes = {key: value for key, value in checked(section, changes).items() if stored.get(key) != value}
    if changes or removed:
        document = tomlkit.parse(_read(path))
        document.setdefault(section, {}).update({key: _as_written(value) for key, value in changes.items()})
        for key in removed:
            document[section].pop(key, None)
        _write(path, tomlkit.dumps(document))


def offer_template(path: Path) -> None:
    """Put the defaults where the user can find and edit them. A read-only home goes without.

    A file that began as a template gains the settings that it lacks. One written by hand stays short.
    """
    with contextlib.suppress(OSError):
        load_tables(path)  # which names any mistake
        template = _read(TEMPLATE)
        if not path.exists():
            _write(path, template)
        elif (text := _read(path)).startswith(template.splitlines()[0]) and _lacks(text, template):
            _write(path, _completed(text, template))


def _lacks(text: str, template: str) -> bool:
    given = tomllib.loads(text)
    return any(table.keys() - given.get(name, {}).keys() for name, table in tomllib.loads(template).items())


def _completed(text: str, template: str) -> str:
    import tomlkit

    document: Any = tomlkit.parse(text)
    model: Any = tomlkit.parse(template)
    for name in model:
        section = document.setdefault(name, model[name])
        for key in model[name]:
            if key not in section:
                section[key] = model[name].item(key)
    return tomlkit.dumps(document)


def _as_written(value: Any) -> Any:
    if isinstance(value, tuple):
        return value[0] if len(value) == 1 else list(value)
    return value


def _read(path: Path) -> str:
    with (path if path.exists() else TEMPLATE).open("rb") as file:
        data = file.read(MAX_SETTINGS_BYTES + 1)
    if len(data) > MAX_SETTINGS_BYTES:
        raise SettingsError(f"it is larger than {MAX_SETTINGS_BYTES >> 10} KiB")
    return data.decode("utf-8-sig")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(text.encode())
