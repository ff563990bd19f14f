"""The user's settings file. `settings.toml`, in this folder, is its template and holds the defaults."""

from dreambox.settings.file import offer_template, settings_path
from dreambox.settings.preferences import Preferences, VideoOutput
from dreambox.settings.schema import MAX_LANGUAGE_BYTES, SettingsError
from dreambox.settings.settings import Settings

__all__ = [
    "MAX_LANGUAGE_BYTES",
    "Preferences",
    "Settings",
    "SettingsError",
    "VideoOutput",
    "offer_template",
    "settings_path",
]
