"""The settings. Each change shows at once, and is saved."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from dreambox.frontends.menu.page import Item, Page
from dreambox.frontends.menu.pages import Context
from dreambox.settings.schema import AUTO, CHOICES


class _Setting(NamedTuple):
    section: str
    key: str
    label: str
    choices: Mapping[Any, str]
    note: str = ""


def _percentages(step: int, most: int) -> dict[float, str]:
    return {percent / 100: f"{percent}%" for percent in range(0, most + 1, step)}


_SWITCH = {False: "Off", True: "On"}
_SCALES = {scale: "Auto" if scale == AUTO else f"{scale}x" for scale in CHOICES["scale"]}
_OUTPUTS = dict(zip(CHOICES["video_output"], ("Default", "VGA", "Composite", "S-Video"), strict=True))
_TUBES = {tube: tube.title() for tube in CHOICES["tube"]}
_LANGUAGES = {"en": "English", "de": "Deutsch", "es": "Español", "fr": "Français", "it": "Italiano"}
_LANGUAGES |= {"ja": "Japanese", "pt": "Português"}
_SETTINGS = (
    _Setting(
        "picture", "scale", "Resolution", _SCALES, "Auto is the most that the window and the machine hold."
    ),
    _Setting("picture", "antialias", "Anti-aliasing", _SWITCH, "Draws larger, and filters down."),
    _Setting("preferences", "video_output", "Video output", _OUTPUTS, "The cable. A game may change it too."),
    _Setting("picture", "interlace", "Interlace", _SWITCH),
    _Setting("picture", "tube", "Picture tube", _TUBES),
    _Setting("window", "fullscreen", "Fullscreen", _SWITCH),
    _Setting(
        "window", "smooth", "Smooth scaling", _SWITCH, "Off stretches the picture with hard-edged pixels."
    ),
    _Setting("preferences", "audio_volume", "Volume", _percentages(10, 100)),
    _Setting("play", "rewind", "Rewind", _SWITCH, "Remembers the last minute of a WebAssembly game."),
    _Setting(
        "play", "suggested_controls", "Games' own keys", _SWITCH, "Keys that you have changed always stay."
    ),
    _Setting("sticks", "dead_zone", "Stick dead zone", _percentages(5, 50)),
    _Setting("preferences", "language", "Games' language", _LANGUAGES, "For games that ask."),
    _Setting("preferences", "clock_24_hour", "24-hour clock", _SWITCH, "For games that ask."),
)


def page(context: Context) -> Page:
    return Page("Settings", [_item(context, setting) for setting in _SETTINGS])


def _item(context: Context, setting: _Setting) -> Item:
    desktop, (section, key, label, choices, note) = context.desktop, setting
    value = desktop.picture[key] if section == "picture" else desktop.settings[section, key]
    if key == "fullscreen":
        value = desktop.viewer.window.is_fullscreen
    words = f"Auto ({desktop.picture.scale}x)" if value == AUTO else choices.get(value, str(value))
    return Item(label, value=words, adjust=partial(_adjust, context, setting, value), note=note)


def _adjust(context: Context, setting: _Setting, value: Any, step: int) -> None:
    values = list(setting.choices)
    if isinstance(value, float):  # it stops at its ends, and the file may have one between two of ours
        values = sorted({*values, value})
        chosen = values[max(min(values.index(value) + step, len(values) - 1), 0)]
    else:
        chosen = values[(values.index(value) + step) % len(values) if value in values else 0]
    context.desktop.change_settings(setting.section, {setting.key: chosen})
