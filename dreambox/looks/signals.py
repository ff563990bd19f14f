"""A line of the picture on its way through a cable: encoded, carried and decoded.

A signal has three samples to each native pixel, whatever the picture's scale. The colour carrier turns once a
pixel, and starts a quarter turn later on each line and each frame. Those figures are the original's; the
amounts of saturation, sharpening and lag are ours, chosen by eye.

This is the model, in plain NumPy. It is linear and repeats each pixel, so `lines.py` need only measure its
response to an impulse. It avoids `@` and `np.cos`, whose last bits depend on the machine.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dreambox.looks.look import Look

Wave = NDArray[np.float64]  # by channel, if it has several, then by line and by sample

SAMPLES = 3
PHASES = 4
SATURATION = 1.1
SHARPENING = {"s-video": 0.15, "composite": 0.3}
COLOR_LAG = {"s-video": 0, "composite": 1}  # samples lost in parting the colour from the brightness
FIELD_BRIGHTNESS = (1.25, 0.75)  # the lines just drawn, and those fading since the frame before

TO_YIQ = ((0.299, 0.587, 0.114), (0.5959, -0.2746, -0.3213), (0.2115, -0.5227, 0.3112))
TO_RGB = ((1, 0.956, 0.619), (1, -0.272, -0.647), (1, -1.106, 1.703))

_HALF_TURN = (1, math.sqrt(3) / 2, 0.5, 0, -0.5, -math.sqrt(3) / 2)
COSINES = np.array([*_HALF_TURN, *(-value for value in _HALF_TURN)])  # by twelfths of a turn


def shown_lines(look: Look, lines: Wave, scale: int, phase: int) -> Wave:
    """What becomes of lines of RGB. `phase` is a line's number plus the frame's."""
    field = phase % 2 if look.interlace else 0
    if look.has_signal:
        samples = _resampled(lines, scale, SAMPLES)
        if look.signal == "vga":
            samples = _through_wire(samples)
        else:
            samples = _through_carrier(samples, str(look.signal), phase - field)
        lines = _resampled(samples, SAMPLES, scale)
    return lines * FIELD_BRIGHTNESS[field] if look.interlace else lines


def _through_carrier(rgb: Wave, signal: str, phase: int) -> Wave:
    twelfths = np.arange(rgb.shape[-1]) * (12 // SAMPLES) + phase * (12 // PHASES)
    cosine, sine = COSINES[twelfths % 12], COSINES[(twelfths - 3) % 12]
    luma = _mixed(TO_YIQ, rgb)[0]
    # Colour, and what is mistaken for it, come from whole native pixels. A larger picture has smoother edges,
    # which would not excite the carrier, and the look would fade as the scale rose.
    stepped_luma, i, q = _mixed(TO_YIQ, _resampled(rgb, SAMPLES, 1).repeat(SAMPLES, -1))
    chroma = i * cosine + q * sine
    if signal == "composite":
        # They share a wire, and the set cannot quite part them: detail becomes colour, and colour dots.
        luma, chroma = _over_a_turn(luma + chroma), stepped_luma + chroma
    else:
        luma = _through_wire(luma)
    i, q = np.roll(
        2 * SATURATION * _over_a_turn(chroma * np.array([[cosine], [sine]])), COLOR_LAG[signal], -1
    )
    luma = luma + SHARPENING[signal] * (luma - _neighbours(luma, SAMPLES) / 2)
    return _mixed(TO_RGB, np.array([luma, i, q]))


def _through_wire(wave: Wave) -> Wave:
    """A voltage takes most of a pixel to settle."""
    return (2 * wave + _neighbours(wave, 1)) / 4


def _over_a_turn(wave: Wave) -> Wave:
    """The mean, in which a steady carrier cancels."""
    return (wave + _neighbours(wave, 1)) / SAMPLES


def _neighbours(wave: Wave, distance: int) -> Wave:
    return np.roll(wave, distance, -1) + np.roll(wave, -distance, -1)


def _mixed(matrix: Sequence[Sequence[float]], wave: Wave) -> Wave:
    return np.array([a * wave[0] + b * wave[1] + c * wave[2] for a, b, c in matrix])


def _resampled(wave: Wave, old_rate: int, new_rate: int) -> Wave:
    """Each new sample is the mean of what it covers."""
    fine = wave.repeat(new_rate, -1)
    return np.asarray(sum(fine[..., start::old_rate] for start in range(old_rate)) / old_rate)
