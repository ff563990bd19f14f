"""Game controllers. Each takes the lowest free port when it is plugged in, and keeps it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from dreambox.frontends import sdl
from dreambox.frontends.sdl import sdl2
from dreambox.input.bindings import CONTROLLER_BUTTONS, CONTROLLER_STICK_AXES, CONTROLLER_TRIGGERS
from dreambox.input.controls import ControllerEvent, Controls
from dreambox.input.pads import FULL_TILT, PORTS

# Rumble comes in short pulses that overlap, so it stops by itself if we do.
_PULSE_SECONDS = 0.5
_FULL_RUMBLE = 0xFFFF


@dataclass
class _Controller:
    handle: Any
    port: int
    pulse_started: float | None = None


class Controllers:
    """`warn` hears of a pad that cannot be used."""

    def __init__(
        self, controls: Controls, dead_zone: float, has_window: bool, warn: Callable[[str], None]
    ) -> None:
        self.listener: Callable[[ControllerEvent], None] = controls.handle
        self.dead_zone = dead_zone
        self._controls, self._warn = controls, warn
        self._open: dict[int, _Controller] = {}  # by SDL's instance id
        sdl2.SDL_SetHint(sdl2.SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, b"0" if has_window else b"1")
        sdl.start(sdl2.SDL_INIT_GAMECONTROLLER)  # if it fails there are no events, and the keyboard remains

    def close(self) -> None:
        for instance in list(self._open):
            self._unplug(instance)
        sdl2.SDL_QuitSubSystem(sdl2.SDL_INIT_GAMECONTROLLER)

    def poll(self) -> None:
        sdl2.SDL_PumpEvents()
        for event in sdl.events(sdl2.SDL_JOYAXISMOTION, sdl2.SDL_FINGERDOWN - 1):
            controller = self._open.get(event.cdevice.which)
            match event.type:
                case sdl2.SDL_JOYDEVICEADDED if not sdl2.SDL_IsGameController(event.jdevice.which):
                    self._name_unmapped(event.jdevice.which)
                case sdl2.SDL_CONTROLLERDEVICEADDED:
                    self._fill_ports()
                case sdl2.SDL_CONTROLLERDEVICEREMOVED if controller:
                    self._unplug(event.cdevice.which)
                    self._fill_ports()
                case sdl2.SDL_CONTROLLERBUTTONDOWN | sdl2.SDL_CONTROLLERBUTTONUP if controller:
                    if event.cbutton.button < len(CONTROLLER_BUTTONS):
                        self._push(
                            controller.port, CONTROLLER_BUTTONS[event.cbutton.button], event.cbutton.state
                        )
                case sdl2.SDL_CONTROLLERAXISMOTION if controller:
                    self._move(controller.port, event.caxis.axis, event.caxis.value)

    def rumble(self, wanted: Sequence[bool]) -> None:
        """Call this often, with a truth for each port."""
        for controller in self._open.values():
            started, now = controller.pulse_started, time.monotonic()
            if not wanted[controller.port]:
                if started is not None:
                    sdl2.SDL_GameControllerRumble(controller.handle, 0, 0, 0)
                    controller.pulse_started = None
            elif started is None or now - started > _PULSE_SECONDS / 2:
                milliseconds = int(_PULSE_SECONDS * 1000)
                sdl2.SDL_GameControllerRumble(controller.handle, _FULL_RUMBLE, _FULL_RUMBLE, milliseconds)
                controller.pulse_started = now

    def _name_unmapped(self, index: int) -> None:
        if name := sdl2.SDL_JoystickNameForIndex(index):  # or else it has gone again
            self._warn(
                f"the pad {name.decode(errors='replace')!r} is ignored, because SDL has no mapping for it; "
                "give it one in the SDL_GAMECONTROLLERCONFIG variable"
            )

    def _push(self, port: int, source: str, strength: float) -> None:
        self.listener(ControllerEvent(port, source, strength))

    def _fill_ports(self) -> None:
        for index in range(sdl2.SDL_NumJoysticks()):
            instance = sdl2.SDL_JoystickGetDeviceInstanceID(index)
            free = set(range(PORTS)) - {controller.port for controller in self._open.values()}
            if free and instance not in self._open and (handle := sdl2.SDL_GameControllerOpen(index)):
                self._open[instance] = _Controller(handle, min(free))
                self._plug(handle, min(free))

    def _plug(self, handle: Any, port: int) -> None:
        """What is held already makes no event."""
        self._controls.plug(port)
        for button, name in enumerate(CONTROLLER_BUTTONS):
            self._push(port, name, sdl2.SDL_GameControllerGetButton(handle, button))
        for axis in range(sdl2.SDL_CONTROLLER_AXIS_MAX):
            self._move(port, axis, sdl2.SDL_GameControllerGetAxis(handle, axis))

    def _unplug(self, instance: int) -> None:
        controller = self._open.pop(instance)
        self._controls.unplug(controller.port)
        sdl2.SDL_GameControllerClose(controller.handle)

    def _move(self, port: int, axis: int, value: int) -> None:
        tilt = min(abs(value) / FULL_TILT, 1)
        strength = (tilt - self.dead_zone) / (1 - self.dead_zone) if tilt > self.dead_zone else 0
        if axis < len(CONTROLLER_STICK_AXES):
            self._push(port, "+" + CONTROLLER_STICK_AXES[axis], strength * (value > 0))
            self._push(port, "-" + CONTROLLER_STICK_AXES[axis], strength * (value < 0))
        else:
            self._push(port, CONTROLLER_TRIGGERS[axis - len(CONTROLLER_STICK_AXES)], tilt)
