"""The four gamepads. The host changes a pad at any time, and the cart sees that from the next frame."""

import enum
import struct
from typing import NamedTuple

from dreambox.errors import DreamboxError
from dreambox.plumbing.saved import Saved, within

PORTS = 4
FULL_TILT = 32767


class InputError(DreamboxError, ValueError):
    """A button, a key or a stick position that does not exist."""


class Button(enum.IntFlag):
    A = 1 << 0
    B = 1 << 1
    X = 1 << 2
    Y = 1 << 3
    UP = 1 << 4
    DOWN = 1 << 5
    LEFT = 1 << 6
    RIGHT = 1 << 7
    L1 = 1 << 8
    L2 = 1 << 9
    L3 = 1 << 10
    R1 = 1 << 11
    R2 = 1 << 12
    R3 = 1 << 13
    START = 1 << 14
    SELECT = 1 << 15

    @classmethod
    def named(cls, *names: str | Button) -> Button:
        buttons = cls(0)
        for name in names:
            button = name if isinstance(name, cls) else cls.__members__.get(str(name).upper())
            if button is None:
                raise InputError(f"a pad has no button {name!r}; it has {', '.join(BUTTON_NAMES)}")
            buttons |= button
        return buttons


BUTTON_NAMES = {name.lower(): button for name, button in Button.__members__.items()}


class PadState(NamedTuple):
    """A connected pad at one moment. Axes are 16-bit, and up and right are positive."""

    buttons: int = 0
    left_x: int = 0
    left_y: int = 0
    right_x: int = 0
    right_y: int = 0

    def tilted(self, stick: str, x: float, y: float) -> PadState:
        if stick not in ("left", "right"):
            raise InputError(f"a pad has no stick {stick!r}; it has left and right")
        if not (abs(x) <= 1 and abs(y) <= 1):
            raise InputError(f"a stick's position runs from -1 to 1, not {x}, {y}")
        return self._replace(**{f"{stick}_x": round(x * FULL_TILT), f"{stick}_y": round(y * FULL_TILT)})


_AT_REST = PadState()
_BUTTON_SETS, _AXES = range(1 << 16), range(-FULL_TILT - 1, FULL_TILT + 1)


class _IsDown:
    def __set_name__(self, owner: type, name: str) -> None:
        self._bit = int(BUTTON_NAMES[name])

    def __get__(self, pad: Pad | None, owner: type) -> bool:
        return pad is not None and bool(pad.state.buttons & self._bit)


class Pad:
    """One port. An empty one reads as a pad that nobody touches."""

    a, b, x, y = _IsDown(), _IsDown(), _IsDown(), _IsDown()
    up, down, left, right = _IsDown(), _IsDown(), _IsDown(), _IsDown()
    l1, l2, l3 = _IsDown(), _IsDown(), _IsDown()
    r1, r2, r3 = _IsDown(), _IsDown(), _IsDown()
    start, select = _IsDown(), _IsDown()

    def __init__(self, connected: bool = False) -> None:
        self.connected = connected
        self.state = self.previous = _AT_REST  # in this frame, and in the one before
        self.rumble = False  # the cart sets this
        self._next = self.state if connected else None
        self._tapped = 0

    @property
    def buttons(self) -> Button:
        return Button(self.state.buttons)

    @property
    def left_stick(self) -> tuple[float, float]:
        """x and y, from -1 to 1. Up and right are positive."""
        return self.state.left_x / FULL_TILT, self.state.left_y / FULL_TILT

    @property
    def right_stick(self) -> tuple[float, float]:
        return self.state.right_x / FULL_TILT, self.state.right_y / FULL_TILT

    def __bytes__(self) -> bytes:
        """The ten bytes of `gamepad_readState`."""
        return struct.pack("<H4h", *self.state)

    def press(self, *buttons: str | Button) -> None:
        """Hold buttons down, for one frame at least. Using an empty port plugs a pad into it."""
        state, pressed = self._next or _AT_REST, int(Button.named(*buttons))
        self._next = state._replace(buttons=state.buttons | pressed)
        self._tapped |= pressed

    def release(self, *buttons: str | Button) -> None:
        state = self._next or _AT_REST
        self._next = state._replace(buttons=state.buttons & ~int(Button.named(*buttons)))

    def tilt(self, stick: str, x: float, y: float) -> None:
        """Hold the "left" or the "right" stick at a position, each axis from -1 to 1."""
        self._next = (self._next or _AT_REST).tilted(stick, x, y)

    def hold(self, state: PadState | None) -> None:
        """Set everything at once. None unplugs the pad."""
        self._next, self._tapped = state, 0

    @property
    def upcoming(self) -> PadState | None:
        """What the next frame will see, or None for an empty port."""
        if self._next and self._tapped:
            return self._next._replace(buttons=self._next.buttons | self._tapped)
        return self._next

    def latch(self) -> None:
        self.previous = self.state
        self.connected, self.state, self._tapped = self._next is not None, self.upcoming or _AT_REST, 0

    def save_state(self) -> Saved:
        return {
            "connected": self.connected,
            "rumble": bool(self.rumble),
            "states": [[*map(int, self.previous)], [*map(int, self.state)]],
            "next": self._next and [*map(int, self._next)],
            "tapped": self._tapped,
        }

    def load_state(self, saved: Saved) -> None:
        self.connected, self.rumble = bool(saved["connected"]), bool(saved["rumble"])
        self.previous, self.state = map(_checked_state, saved["states"])
        self._next = None if saved["next"] is None else _checked_state(saved["next"])
        self._tapped = within(saved["tapped"], _BUTTON_SETS)


def _checked_state(saved: list[int]) -> PadState:
    buttons, *axes = saved
    return PadState(within(buttons, _BUTTON_SETS), *(within(axis, _AXES) for axis in axes))


class Pads(tuple[Pad, ...]):
    """Ports 0 to 3. The keyboard is port 0, so that one starts connected."""

    def __new__(cls) -> Pads:
        return super().__new__(cls, (Pad(connected=port == 0) for port in range(PORTS)))

    def latch(self) -> None:
        """Start a frame: what the host has done so far is what the cart sees throughout."""
        for pad in self:
            pad.latch()

    def save_state(self) -> Saved:
        return {"ports": [pad.save_state() for pad in self]}

    def load_state(self, saved: Saved) -> None:
        for pad, kept in zip(self, saved["ports"], strict=True):
            pad.load_state(kept)
