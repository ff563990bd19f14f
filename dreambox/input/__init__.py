"""The pads and the mouse."""

from dreambox.input.mouse import Mouse, MouseButton, MouseState
from dreambox.input.pads import PORTS, Button, InputError, Pad, Pads, PadState

__all__ = ["PORTS", "Button", "InputError", "Mouse", "MouseButton", "MouseState", "Pad", "PadState", "Pads"]
