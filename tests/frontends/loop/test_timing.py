"""The pacer and live sound, on a simulated clock."""

import itertools
import random
from types import SimpleNamespace

import numpy as np
import pytest

from dreambox.frontends.loop import pacer
from dreambox.frontends.sdl.drift import DEVICE_BUFFER, DriftCorrector


def frame_starts(monkeypatch, costs):
    clock = SimpleNamespace(now=100.0, perf_counter=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(pacer, "time", clock)
    paced, starts = pacer.Pacer(), []
    for cost in costs:
        paced.wait()
        starts.append((clock.now - 100) * 60)
        clock.now += cost / 60
    return pytest.approx(starts)


def test_a_late_frame_is_caught_up(monkeypatch):
    assert frame_starts(monkeypatch, [0.3, 2.5, 0.1, 0.1, 0.1]) == [0, 1, 3.5, 3.6, 4]


def test_a_long_stall_is_not(monkeypatch):
    assert frame_starts(monkeypatch, [50.5, 0.1, 0.1]) == [0, 50.5, 51.5]


def listen(arrivals, device_rate):
    """What is heard of a 100 Hz tone whose frames come at these times, and the longest delay in ms."""
    corrector, queue, heard, longest = DriftCorrector(), np.zeros(0), [], 0
    pulls = itertools.count(0, DEVICE_BUFFER / device_rate)
    next_pull = next(pulls)
    for frame, arrival in enumerate(arrivals):
        while next_pull < arrival:
            heard.append(np.pad(queue[:DEVICE_BUFFER], (0, max(0, DEVICE_BUFFER - len(queue)))))
            queue, next_pull = queue[DEVICE_BUFFER:], next(pulls)
        tone = 10000 * np.cos((np.arange(800) + frame * 800) * 2 * np.pi / 480)
        queue = np.append(
            queue, corrector.fit(np.column_stack([tone, tone]).astype(np.int16), len(queue))[:, 0]
        )
        longest = max(longest, (len(queue) + DEVICE_BUFFER) / 48)
    return np.concatenate(heard), longest


@pytest.mark.parametrize("device_rate", [47_600, 48_000, 48_400])
def test_sound_neither_crackles_nor_lags_when_the_clocks_disagree(device_rate):
    chance = random.Random(1)
    heard, longest = listen([frame / 60 + chance.uniform(0, 0.01) for frame in range(1800)], device_rate)
    playing = heard[4000:]
    assert longest < 80
    assert (
        np.abs(np.diff(playing, 2)).max() < 10
    )  # the tone's own curvature is 1.7; a gap or a drop is far more
    assert np.sqrt(np.mean(playing**2)) == pytest.approx(7071, rel=0.01)


def test_after_a_stall_and_a_burst_the_delay_is_bounded_and_only_the_stall_is_heard():
    heard, longest = listen(
        [max(frame / 60, 1.1) if frame > 60 else frame / 60 for frame in range(200)], 48_000
    )
    assert longest < 80
    assert np.count_nonzero(np.abs(np.diff(heard)) > 400) <= 1
