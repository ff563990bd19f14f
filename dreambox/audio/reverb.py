"""Freeverb: for each ear, eight damped comb filters side by side, then four all-pass filters in a row.

Each filter runs over a whole frame before the next begins, so that its position and its damping stay in
registers. Most carts never use the reverb, so it sleeps when it is quiet, and then costs neither mixing nor
saving.
"""

from typing import Annotated

import numpy as np

from dreambox.audio.arithmetic import MAX_VALUE, clamp
from dreambox.audio.playback import DENORMAL_GUARD, FRAME_SAMPLES
from dreambox.audio.saving import COUNT, SIGNAL, SavedFields, State, checked_array, damaged
from dreambox.jit import Span, Struct, f64, fill, kernel, scratch, span_of

COMB_LENGTHS = (1116, 1188, 1277, 1356, 1422, 1491, 1557, 1617)
ALL_PASS_LENGTHS = (556, 441, 341, 225)
STEREO_SPREAD = 23
COMBS, FILTERS = len(COMB_LENGTHS), len(COMB_LENGTHS + ALL_PASS_LENGTHS)
INPUT_GAIN = 0.015
ALL_PASS_FEEDBACK = 0.5

# The reverb sleeps once nothing above QUIET has gone in or come out for longer than all its delays.
QUIET = 1e-4
FRAMES_TO_SLEEP = 5


class Delay(Struct):
    line: Span[f64]
    position: int
    damped: float


class Reverb(Struct):
    room: float
    damp: float
    width: float
    wet: float
    dry: float
    frames_awake: int
    frames_run: int  # which tells whether the delays have changed
    delays: Annotated[Span[Delay], 2 * FILTERS]  # the left ear's, then the right's


class DelayLines:
    """Gives a reverb its memory, and saves both."""

    def __init__(self, reverb: Reverb) -> None:
        self._reverb = reverb
        self._lengths = np.array(
            [n + ear * STEREO_SPREAD for ear in (0, 1) for n in COMB_LENGTHS + ALL_PASS_LENGTHS]
        )
        self._lines = np.zeros(self._lengths.sum())
        for delay, line in zip(reverb.delays, np.split(self._lines, self._lengths.cumsum()), strict=False):
            delay.line = span_of(line)
        controls = dict.fromkeys(("room", "damp", "width", "wet", "dry"), (-MAX_VALUE, MAX_VALUE))
        self._controls = SavedFields("reverb", reverb, controls | {"frames_awake": (0, FRAMES_TO_SLEEP)})
        self._delays = SavedFields("reverb", reverb.delays, {"position": COUNT, "damped": SIGNAL})
        self._saved: State = {}
        self._saved_at = -1

    def save_state(self) -> State:
        if self._saved_at != self._reverb.frames_run:
            self._saved = {"lines": self._lines.copy(), "delays": self._delays.save()}
            self._saved_at = self._reverb.frames_run
        return self._saved | {"controls": self._controls.save()}

    def load_state(self, saved: State) -> None:
        self._saved_at = -1
        if np.any(saved["delays"]["position"] >= self._lengths):
            raise damaged("reverb (position)")
        self._delays.load(saved["delays"])
        self._controls.load(saved["controls"])
        self._lines[:] = checked_array(
            saved["lines"], np.float64, self._lines.shape, SIGNAL, "reverb (lines)"
        )


@kernel
def is_quiet(signal: Span[float]) -> bool:
    loud = False
    for i in range(len(signal)):
        loud |= abs(signal[i]) > QUIET
    return not loud


@kernel
def run_filter(
    delay: Delay, is_comb: bool, send: Span[float], tail: Span[float], feedback: float, damp: float
) -> None:
    """A comb adds its echoes of `send` to `tail`. An all-pass filter diffuses `tail` in place."""
    line, position, damped = delay.line, delay.position, delay.damped
    for i in range(FRAME_SAMPLES):
        echo = line[position]
        if is_comb:
            damped = echo * (1 - damp) + damped * damp
            line[position] = (send[2 * i] + send[2 * i + 1]) * INPUT_GAIN + DENORMAL_GUARD + damped * feedback
            tail[i] += echo
        else:
            line[position] = tail[i] + echo * ALL_PASS_FEEDBACK
            tail[i] = echo - tail[i]
        position = position + 1 if position + 1 < len(line) else 0
    delay.position, delay.damped = position, damped


@kernel
def add_reverb(reverb: Reverb, send: Span[float], bus: Span[float]) -> None:
    if not is_quiet(send):
        reverb.frames_awake = FRAMES_TO_SLEEP
    if not reverb.frames_awake:
        return
    # Freeverb's own scalings. A larger room or damping would never die away.
    feedback, damp = clamp(reverb.room, 0.0, 1.0) * 0.28 + 0.7, clamp(reverb.damp, 0.0, 1.0) * 0.4
    near, far = reverb.wet * 3 * (1 + reverb.width) / 2, reverb.wet * 3 * (1 - reverb.width) / 2
    dry = reverb.dry * 2

    tail = scratch(f64, FRAME_SAMPLES)
    for ear in range(2):
        fill(tail, 0)
        for number in range(FILTERS):
            run_filter(reverb.delays[ear * FILTERS + number], number < COMBS, send, tail, feedback, damp)
        for i in range(FRAME_SAMPLES):
            bus[2 * i + ear] += tail[i] * near + send[2 * i + ear] * dry
            bus[2 * i + 1 - ear] += tail[i] * far
        if not is_quiet(tail):
            reverb.frames_awake = FRAMES_TO_SLEEP
    reverb.frames_awake -= 1
    reverb.frames_run += 1
