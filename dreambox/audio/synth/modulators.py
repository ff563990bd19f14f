"""SoundFont 2's modulators, through which velocity and controllers move generators.

A source is a 16-bit word. Its low byte is a `Control`. Its high byte is a curve: bit 0 reverses it, bit 1
makes it run from -1 to 1, and the rest choose linear, concave, convex or a switch.
"""

import enum
from decimal import Context
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dreambox.audio.synth.generators import GENERATOR_COUNT, Generator
from dreambox.jit import Span, Struct, f64, kernel, stage, u16

CONTROL_COUNT = 256
CURVE_COUNT = 16
CURVE_POINTS = 129  # controls run from 0 to 127, and the pitch wheel to just under 128
REVERSED, BIPOLAR, CONCAVE, CONVEX = 0x100, 0x200, 0x400, 0x800
ABSOLUTE = 2  # the one transform


class Control(enum.IntEnum):
    """What a modulator can read."""

    NONE = 0
    VELOCITY = 2
    KEY = 3
    KEY_PRESSURE = 10
    CHANNEL_PRESSURE = 13
    PITCH_WHEEL = 14
    BEND_RANGE = 16
    CONTROLLERS = 128  # MIDI controller n is at 128 + n
    MODULATION = CONTROLLERS + 1
    VOLUME = CONTROLLERS + 7
    PAN = CONTROLLERS + 10
    EXPRESSION = CONTROLLERS + 11


class Route(NamedTuple):
    """What tells modulators apart: one replaces, or adds to, another with the same route."""

    source: int
    target: int
    scaled_by: int = Control.NONE
    transform: int = 0

    def is_supported(self) -> bool:
        """Modulators that feed each other are not, nor any that the standard does not define."""
        return self.target < GENERATOR_COUNT and all(
            source >> 8 < CURVE_COUNT and (source & Control.CONTROLLERS or source & 0xFF in set(Control))
            for source in (self.source, self.scaled_by)
        )


# The standard's defaults, as FluidSynth has them: pan spans the stereo field once, and velocity does not
# close the filter. There is no chorus or reverb of the synthesizer's own to send to.
DEFAULT_MODULATORS = {
    Route(Control.VELOCITY | CONCAVE | REVERSED, Generator.ATTENUATION): 960,
    Route(Control.VOLUME | CONCAVE | REVERSED, Generator.ATTENUATION): 960,
    Route(Control.EXPRESSION | CONCAVE | REVERSED, Generator.ATTENUATION): 960,
    Route(Control.CHANNEL_PRESSURE, Generator.VIBRATO_TO_PITCH): 50,
    Route(Control.MODULATION, Generator.VIBRATO_TO_PITCH): 50,
    Route(Control.PAN | BIPOLAR, Generator.PAN): 500,
    Route(Control.PITCH_WHEEL | BIPOLAR, Generator.FINE_TUNE, Control.BEND_RANGE): 12700,
}


class Modulator(Struct):
    source: u16
    target: u16
    scaled_by: u16
    transform: u16
    amount: float


@cache
def curve_table() -> NDArray[np.float64]:
    """Every curve at every whole value of a control."""
    # Decimal's logarithm is correctly rounded, so it is the same on every machine.
    decibels = [40 * float(Context().log10(Context().divide(127, 127 - n))) for n in range(127)]
    concave = np.array([*decibels, 96]) / 96
    linear, control = np.arange(128) / 127, np.arange(CURVE_POINTS)
    curves = []
    for shape in (linear, concave, 1 - concave[::-1]):
        unipolar = shape[np.minimum(control, 127)]
        bipolar = np.sign(control - 64) * (
            abs(control - 64) / 64 if shape is linear else shape[np.minimum(2 * abs(control - 64), 127)]
        )
        curves += [unipolar, shape[np.maximum(127 - control, 0)], bipolar, -bipolar]
    switch = (control >= 64) * 1.0
    return np.array([*curves, switch, 1 - switch, 2 * switch - 1, 1 - 2 * switch])


@stage
def along_curve(curves: Span[f64], source: int, value: float) -> float:
    point = (source >> 8) * CURVE_POINTS + int(value)
    return curves[point] + (curves[point + 1] - curves[point]) * (value - int(value))


@kernel
def modulate(values: Span[f64], modulators: Span[Modulator], controls: Span[f64], curves: Span[f64]) -> None:
    for number in range(len(modulators)):
        each = modulators[number]
        change = each.amount * along_curve(curves, each.source, controls[each.source & 0xFF])
        if each.scaled_by & 0xFF != Control.NONE:
            change *= along_curve(curves, each.scaled_by, controls[each.scaled_by & 0xFF])
        values[each.target] += abs(change) if each.transform == ABSOLUTE else change
