"""From the keys and controller inputs that are down to the state of a pad.

Both are named sources with a strength, so one mapping serves both, and a stick can work a button.
"""

from collections.abc import Mapping, Sequence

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

_AXES = [
    (f"{stick}_stick_{positive}", f"{stick}_stick_{negative}")
    for stick in ("left", "right")
    for positive, negative in (("right", "left"), ("up", "down"))
]


def pad_state(*devices: tuple[Bindings, Strengths]) -> PadState:
    """The pad that some devices work together. Of two sources for one control, the stronger counts."""
    controls: dict[str, float] = {}
    for bindings, strengths in devices:
        if strengths:
            for control, sources in bindings.items():
                controls[control] = max([controls.get(control, 0), *(strengths.get(s, 0) for s in sources)])
    buttons = sum(button for name, button in BUTTON_NAMES.items() if controls.get(name, 0) >= 0.5)
    axes = (controls.get(positive, 0) - controls.get(negative, 0) for positive, negative in _AXES)
    return PadState(buttons, *(round(axis * FULL_TILT) for axis in axes))
