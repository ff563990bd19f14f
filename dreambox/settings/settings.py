"""The settings as a run uses them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dreambox.input.bindings import Bindings, Layout
from dreambox.settings.file import load_tables, save_changes
from dreambox.settings.preferences import Preferences
from dreambox.settings.schema import CONTROLLERS, KEYBOARDS, Table, checked, defaults


@dataclass
class Settings:
    """`settings["window", "smooth"]` is one of them. Games share `preferences`, and may change it."""

    preferences: Preferences
    tables: dict[str, Table]

    @classmethod
    def load(cls, path: Path | None = None) -> Settings:
        """The defaults, with what the file at `path` changes, if there is one."""
        tables = load_tables(path)
        return cls(Preferences.from_table(tables.pop("preferences"), path), tables)

    def __getitem__(self, name: tuple[str, str]) -> Any:
        section, key = name
        return (self.preferences.as_table() if section == "preferences" else self.tables[section])[key]

    def change(self, section: str, changes: Table) -> None:
        """It takes effect even if saving it then fails."""
        if section == "preferences":
            changed = Preferences.from_table(changes)
            for key in changes:
                setattr(self.preferences, key, getattr(changed, key))
        else:
            self.tables[section] |= checked(section, changes)
        if self.preferences.path:
            save_changes(self.preferences.path, section, changes)

    def restore(self, section: str) -> None:
        """Put a section of bindings back to its defaults."""
        removed = self.tables[section].keys() - defaults()[section]
        self.tables[section] = dict(defaults()[section])
        if self.preferences.path:
            save_changes(self.preferences.path, section, self.tables[section], removed)

    def layout(self, suggested: Mapping[str, Bindings] | None = None) -> Layout:
        """What the player changed overrides what a cart suggests, which overrides the defaults."""
        if suggested is None or not self["play", "suggested_controls"]:
            suggested = {}
        keys, buttons = suggested.get("keyboard", {}), suggested.get("controller", {})
        first, *others = (self.tables[name] for name in KEYBOARDS)
        own_keys = [self._own("keyboard"), first, *others, self._own("hotkeys")]
        keyboard = self._over("keyboard", _without(keys, own_keys), *others) | first
        controllers = tuple(
            self._over("controller", _without(buttons, [self._own("controller"), own])) | own
            for own in (self.tables[name] for name in CONTROLLERS)
        )
        return Layout(self._hotkeys(keys, own_keys), self.tables["chords"], (keyboard, *others), controllers)

    def _hotkeys(self, suggested: Bindings, own_keys: Iterable[Bindings]) -> Table:
        """A game may take a hotkey, but never the way out."""
        hotkeys = _without(self.tables["hotkeys"], own_keys) | self._own("hotkeys")
        kept = {action: hotkeys[action] for action in ("menu", "quit", *self._own("hotkeys"))}
        kept["quit"] = tuple(key for key in kept["quit"] if key not in kept["menu"])  # which they may share
        return _without(hotkeys, [suggested]) | kept

    def _own(self, section: str) -> Table:
        """The template lists every default, so only a line that differs is the player's choice."""
        return dict(self.tables[section].items() - defaults()[section].items())

    def _over(self, section: str, suggested: Bindings, *other_players: Bindings) -> Table:
        """A section's defaults give way to all the rest."""
        return (
            _without(defaults()[section], [suggested, *other_players]) | dict(suggested) | self._own(section)
        )


def _without(bindings: Bindings, others: Iterable[Bindings]) -> Table:
    """These bindings, less the sources that any of the others use."""
    taken = {source for other in others for sources in other.values() for source in sources}
    return {name: tuple(each for each in sources if each not in taken) for name, sources in bindings.items()}
