import math
from collections import deque

import numpy as np
import pytest
from audio.sounds import mix

from dreambox.audio import SAMPLE_RATE, Audio

BURST = np.random.default_rng(1).integers(-20000, 20000, 300).astype(np.int16)


def freeverb(signal, room=0.5, damp=0.5, width=1, wet=0.2, dry=0.8):
    """The textbook form, a sample at a time, for a signal in the left ear."""
    ears = []
    for spread in (0, 23):
        combs = [deque([0] * (n + spread)) for n in (1116, 1188, 1277, 1356, 1422, 1491, 1557, 1617)]
        diffusers = [deque([0] * (n + spread)) for n in (556, 441, 341, 225)]
        stores, ear = [0] * 8, []
        for value in signal.tolist():
            total = 0
            for n, comb in enumerate(combs):
                total += comb[0]
                stores[n] += (comb.popleft() - stores[n]) * (1 - 0.4 * damp)
                comb.append(0.015 * value + stores[n] * (0.7 + 0.28 * room))
            for line in diffusers:
                line.append(total + line[0] / 2)
                total = line.popleft() - total
            ear.append(total)
        ears.append(ear)
    spreading = np.array([[1 + width, 1 - width], [1 - width, 1 + width]]) / 2
    return 3 * wet * np.transpose(ears) @ spreading + 2 * dry * np.outer(signal, [1, 0])


def with_burst(**params):
    audio = Audio()
    if params:
        audio.set_reverb_params(**params)
    audio.play(audio.alloc(BURST, rate=SAMPLE_RATE), pan=-1, reverb=True)
    return audio


@pytest.mark.parametrize("params", [{}, {"room": 0.9, "damp": 0.1, "width": 0.3, "wet": 1, "dry": 0}])
def test_reverb_is_freeverb(params):
    expected = freeverb(np.pad(BURST, (0, 8000 - len(BURST))), **params) / 2
    assert abs(expected[-800:]).max() > 20
    assert abs(mix(with_burst(**params), 10) - expected).max() <= 0.501


def test_the_reverb_sleeps_only_after_its_tail_and_wakes_again():
    audio = with_burst()
    frames = []
    while audio.state.reverb.frames_awake or not frames:
        frames.append(mix(audio))
        assert len(frames) < 600
    assert not np.any(frames[-30:])
    audio.voices[0].start()
    assert abs(mix(audio, 5) - np.concatenate(frames[:5])).max() <= 1


def test_no_room_rings_for_ever_and_nan_is_ignored():
    wild, tame = with_burst(room=50, damp=-9, wet=math.nan), with_burst(room=1, damp=0)
    assert np.array_equal(mix(wild, 10), mix(tame, 10))
