"""From the keys and controller inputs that are down to the state of a pad.

Both are named sources with a strength, so one mapping serves both, and a stick can work a button.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dreambox.input.pads import BUTTON_NAMES, FULL_TILT, PadState

Bindings = Mapping[str, Sequence[str]]  # a pad's control -> the sources that work it
Strengths = Mapping[str, float]  # a source or a control -> how far it is pushed, from 0 to 1

# The names in SDL's controller mappings, in the order of its enums.
CONTROLLER_BUTTONS = (
    *("a", "b", "x", "y", "back", "guide", "start", "leftstick", "rightstick", "leftshoulder"),
    *("rightshoulder", "dpup", "dpdown", "dpleft", "dpright", "misc1"),
    *("paddle1", "paddle2", "paddle3", "paddle4", "touchpad"),
)
CONTROLLER_STICK_AXES = ("leftx", "lefty", "rightx", "righty")
CONTROLLER_TRIGGERS = ("lefttrigger", "righttrigger")
CONTROLLER_SOURCES = (
    *CONTROLLER_BUTTONS,
    *(sign + axis for axis in CONTROLLER_STICK_AXES for sign in "-+"),
    *CONTROLLER_TRIGGERS,
)

# A source works a button from half way. A trigger does as soon as it moves, as on the original.
PRESSED, TRIGGER_PRESSED = 0.5, 0.008

_AXES = [
    (f"{stick}_stick_{positive}", f"{stick}_stick_{negative}")
    for stick in ("left", "right")
    for positive, negative in (("right", "left"), ("up", "down"))
]


class Layout(NamedTuple):
    """All the bindings that are in force."""

    hotkeys: Bindings
    chords: Bindings
    keyboards: Sequence[Bindings]  # by port
    controllers: Sequence[Bindings]


def pad_state(*devices: tuple[Bindings, Strengths]) -> PadState:
    """The pad that some devices work together. Of two sources for one control, the stronger counts."""
    controls: dict[str, float] = {}
    buttons = 0
    for bindings, strengths in devices:
        for control, sources in bindings.items() if strengths else ():
            for source in strengths.keys() & sources:
                controls[control] = max(controls.get(control, 0), strengths[source])
                if strengths[source] >= (TRIGGER_PRESSED if source in CONTROLLER_TRIGGERS else PRESSED):
                    buttons |= int(BUTTON_NAMES.get(control, 0))
    axes = (controls.get(positive, 0) - controls.get(negative, 0) for positive, negative in _AXES)
    return PadState(buttons, *(round(axis * FULL_TILT) for axis in axes))
