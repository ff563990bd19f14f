"""The pads, the mouse and the keyboard."""

from dreambox.input.keyboard import Keyboard, KeyboardState
from dreambox.input.mouse import Mouse, MouseButton, MouseState
from dreambox.input.pads import PORTS, Button, InputError, Pad, Pads, PadState

__all__ = [
    "PORTS",
    "Button",
    "InputError",
    "Keyboard",
    "KeyboardState",
    "Mouse",
    "MouseButton",
    "MouseState",
    "Pad",
    "PadState",
    "Pads",
]
