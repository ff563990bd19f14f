"""Keeps a sound device's queue at a steady length, though its clock and the frames' clock disagree.

Each frame's sound is stretched or squeezed by a few samples, too little to hear. Only after a stall is
there a gap to fill or a frame to drop, and those are smoothed over. Lengths are in samples at 48 kHz.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

Sound = NDArray[np.int16]

DEVICE_BUFFER = 480
TARGET = 1600  # waiting when a frame's sound is added: 33 ms
CEILING = 2400  # with one more frame and the device's own buffer, 77 ms

_MAX_STRETCH = 16
_STRETCH_PER_SAMPLE = 1 / 40
_SMOOTHING = 1 / 32  # the device takes a buffer at a time, so single readings jump about
_FADE = np.linspace(1, 0, 96)[:, None]


class DriftCorrector:
    def __init__(self) -> None:
        self._level = float(TARGET)
        self._last = np.zeros((1, 2))
        self._broken = False

    def fit(self, sound: Sound, queued: int) -> Sound:
        """What to add, for one frame's (n, 2) sound, to a queue of this length."""
        if queued > CEILING:
            self._broken = True
            return sound[:0]
        silence = 0 if queued else TARGET
        if silence:
            self._level, self._last, self._broken = float(TARGET), np.zeros((1, 2)), True
        self._level += (queued + silence - self._level) * _SMOOTHING
        stretch = round((TARGET - self._level) * _STRETCH_PER_SAMPLE)
        length = len(sound) + max(-_MAX_STRETCH, min(stretch, _MAX_STRETCH))

        source = np.concatenate([self._last, sound])
        before, after, fractions = _sample_places(len(sound), length)
        fitted = source.take(before, axis=0)
        fitted += (source.take(after, axis=0) - fitted) * fractions
        if self._broken:
            fitted[: len(_FADE)] += (self._last - fitted[: len(_FADE)]) * _FADE
        self._last, self._broken = source[-1:], False
        return np.concatenate([np.zeros((silence, 2)), fitted.round()]).astype(np.int16)


@cache
def _sample_places(count: int, length: int) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]:
    """Position 0 is the last frame's last sample, so that frames join up."""
    positions = np.linspace(0, count, length + 1)[1:]
    before = positions.astype(np.intp)
    return before, np.minimum(before + 1, count), np.column_stack([positions - before] * 2)
