"""Bindings in the words that a player reads."""

from collections.abc import Sequence

from dreambox.frontends.display.viewer import Hint
from dreambox.input.bindings import Layout

_DIRECTIONS = ("up", "left", "down", "right")
_SOURCES = {
    **{"escape": "Esc", "return": "Enter", "pageup": "Page Up", "pagedown": "Page Down"},
    **{f"dp{way}": f"D-pad {way}" for way in _DIRECTIONS},
    **{
        f"{axis[0]}{side}{axis[1]}": f"{side.title()} stick {way}"
        for side in ("left", "right")
        for axis, way in zip(("-y", "-x", "+y", "+x"), _DIRECTIONS, strict=True)
    },
    **{
        f"{side}{part}": f"{side.title()} {words}"
        for side in ("left", "right")
        for part, words in (("shoulder", "shoulder"), ("trigger", "trigger"), ("stick", "stick click"))
    },
}


def source_name(source: str) -> str:
    return _SOURCES.get(source, source.title())


def source_names(sources: Sequence[str], between: str = " or ") -> str:
    return between.join(map(source_name, sources))


def control_name(control: str) -> str:
    return f"D-pad {control}" if control in _DIRECTIONS else control.replace("_", " ").capitalize()


def hotkey_hint(layout: Layout, action: str, words: str) -> list[Hint]:
    """Nothing, if it has no key."""
    return [(source_name(key), words) for key in layout.hotkeys[action][:1]]


def game_hints(layout: Layout) -> list[Hint]:
    """The first player's main keys."""
    keys = {control: source_name(sources[0]) for control, sources in layout.keyboards[0].items() if sources}
    hints = []
    for prefix, words in (("", "D-pad"), ("left_stick_", "Stick")):
        four = [keys.get(prefix + way, "") for way in _DIRECTIONS]
        if all(four):
            hints.append(
                ("Arrows" if four == [way.title() for way in _DIRECTIONS] else " ".join(four), words)
            )
    return hints + [
        (keys[name], name.title()) for name in ("a", "b", "x", "y", "start", "select") if name in keys
    ]
