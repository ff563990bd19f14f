"""What one of the 16 MIDI channels remembers."""

import enum
from typing import Any

from dreambox.audio.saving import damaged
from dreambox.audio.synth.exclusive import Standard
from dreambox.audio.synth.modulators import Control
from dreambox.audio.synth.soundfont import DRUM_BANK, SoundFont
from dreambox.jit import span_of

DRUM_CHANNEL = 9
# In GS, the bank does not make a channel drums.
DRUM_BANKS: dict[int, tuple[int, ...]] = {Standard.GM2: (120,), Standard.XG: (126, 127)}
MAX_TUNING = 6500  # cents: 64 semitones of coarse tuning, and one of fine


class Controller(enum.IntEnum):
    BANK = 0
    DATA = 6
    DATA_FINE = 38
    SUSTAIN = 64
    SOSTENUTO = 66
    UNREGISTERED_FINE = 98
    UNREGISTERED = 99
    PARAMETER_FINE = 100
    PARAMETER = 101
    ALL_SOUND_OFF = 120
    RESET = 121
    ALL_NOTES_OFF = 123  # and so do the mode changes above it


# Registered parameters.
BEND_RANGE, FINE_TUNING, COARSE_TUNING = (0, 0), (0, 1), (0, 2)

AT_POWER_ON: dict[int, int] = {Control.NONE: 127, Control.BEND_RANGE: 2, Control.VOLUME: 100, Control.PAN: 64}
AT_RESET: dict[int, int] = {
    Control.CHANNEL_PRESSURE: 0,
    Control.PITCH_WHEEL: 64,
    Control.MODULATION: 0,
    Control.EXPRESSION: 127,
    Control.CONTROLLERS + Controller.SUSTAIN: 0,
    Control.CONTROLLERS + Controller.SOSTENUTO: 0,
    Control.CONTROLLERS + Controller.PARAMETER: 127,
    Control.CONTROLLERS + Controller.PARAMETER_FINE: 127,
}


class Channel:
    def __init__(self, font: SoundFont, number: int, controls: Any) -> None:
        self.number = number
        self.controls = controls  # a ctypes array, from 0 to under 128; notes read them
        self.span = span_of(self.controls)
        self._font = font
        self.reset(Standard.GS)

    def reset(self, standard: int) -> None:
        self._standard, self._drums = int(standard), self.number == DRUM_CHANNEL
        self.controls[:] = [0] * len(self.controls)
        self._registered = True  # whether data entry is for a registered parameter
        self._fine_tuning = self._coarse_tuning = 0.0
        self._assign(AT_POWER_ON | AT_RESET)
        self.set_program(0)

    @property
    def tuning(self) -> float:
        """In cents."""
        return self._coarse_tuning + self._fine_tuning

    def controller(self, number: int) -> int:
        return int(self.controls[Control.CONTROLLERS + number])

    def is_down(self, pedal: Controller) -> bool:
        return self.controller(pedal) >= 64

    def set_program(self, program: int) -> None:
        self._choose(DRUM_BANK if self._drums else self.controller(Controller.BANK), program)

    def set_drums(self, on: bool) -> None:
        self._drums = on
        self.set_program(self._program)

    def set_controller(self, number: int, value: int) -> None:
        self.controls[Control.CONTROLLERS + number] = value
        if number == Controller.BANK and self._standard in DRUM_BANKS:
            # Many songs send bank 0 to every channel, and still want drums on the tenth.
            self._drums = value in DRUM_BANKS[self._standard] or (
                self._drums and not value and self.number == DRUM_CHANNEL
            )
        elif number == Controller.RESET:
            self._assign(AT_RESET)
        elif Controller.UNREGISTERED_FINE <= number <= Controller.PARAMETER:
            self._registered = number >= Controller.PARAMETER_FINE
        elif number == Controller.DATA and self._registered:
            self._set_parameter(value, 0)
        elif number == Controller.DATA_FINE and self._registered:
            self._set_parameter(self.controller(Controller.DATA), value)

    def save_state(self) -> list[float]:
        """All but its controls."""
        return [
            self._standard,
            self._bank,
            self._program,
            self._drums,
            self._registered,
            self._fine_tuning,
            self._coarse_tuning,
        ]

    def load_state(self, saved: list[float]) -> None:
        if not all(abs(value) <= MAX_TUNING for value in saved):
            raise damaged("MIDI channels")
        standard, bank, program, drums, registered, self._fine_tuning, self._coarse_tuning = saved
        self._standard, self._drums, self._registered = int(standard), bool(drums), bool(registered)
        self._choose(int(bank), int(program))

    def _choose(self, bank: int, program: int) -> None:
        self._bank, self._program, self.preset = bank, program, self._font.preset(bank, program)

    def _set_parameter(self, coarse: int, fine: int) -> None:
        parameter = self.controller(Controller.PARAMETER), self.controller(Controller.PARAMETER_FINE)
        if parameter == BEND_RANGE:
            self.controls[Control.BEND_RANGE] = coarse + min(fine, 99) / 100
        elif parameter == FINE_TUNING:
            self._fine_tuning = (coarse + fine / 128 - 64) * 100 / 64
        elif parameter == COARSE_TUNING:
            self._coarse_tuning = (coarse - 64) * 100

    def _assign(self, values: dict[int, int]) -> None:
        for control, value in values.items():
            self.controls[control] = value
