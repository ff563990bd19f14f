import math
import random

import numpy as np
import pytest
from audio.sounds import cents_above_440, mix

from dreambox.audio import SAMPLE_RATE, Audio, AudioError
from dreambox.audio.arithmetic import ratio, sine
from dreambox.audio.events import MAX_EVENTS
from dreambox.audio.mixer import Fault, queue
from dreambox.audio.voices import Param

# Panned hard left at this volume, a voice's samples come out unchanged.
AS_IS = {"volume": 2, "pan": -1}


@pytest.fixture
def audio():
    return Audio()


def upload(audio, values):
    return audio.alloc(np.array(values, np.int16), rate=SAMPLE_RATE)


def left(audio, frames=1):
    return mix(audio, frames)[:, 0].tolist()


def at(sample):
    return sample / SAMPLE_RATE


def test_series_match_the_library():
    for x in np.linspace(-3, 3, 1001):
        assert sine(x) == pytest.approx(math.sin(2 * math.pi * x), abs=1e-10)
        assert ratio(x * 9000) == pytest.approx(2 ** (x * 7.5), rel=1e-10)


def test_a_frame_is_800_stereo_samples_and_advances_the_time(audio):
    first, second = audio.mix_frame(), audio.mix_frame()
    assert (first.shape, first.dtype, first.any()) == ((800, 2), np.int16, False)
    assert not np.shares_memory(first, second)
    assert audio.get_time() == 2 / 60


def test_a_new_voice_plays_at_44100_in_the_middle(audio):
    sample = upload(audio, [10000] * 441)
    queue(audio.state, 5, Param.SAMPLE, sample.handle, 0)
    queue(audio.state, 5, Param.START, 0, 0)
    assert mix(audio).tolist() == [[3536, 3536]] * 480 + [[0, 0]] * 320


@pytest.mark.parametrize("pan", [-1, -0.3, 0, 0.5, 1, 2.5])
def test_pan_follows_the_constant_power_law(audio, pan):
    audio.play(upload(audio, [20000]), volume=0.8, pan=pan)
    cos, sin = math.cos(pan * math.pi / 4), math.sin(pan * math.pi / 4)
    assert mix(audio)[0].tolist() == [round(8000 * gain / math.sqrt(2)) for gain in (cos - sin, cos + sin)]


def test_all_32_voices_add_up_and_the_sum_clips(audio):
    sample = upload(audio, [100, 30000, -30000])
    assert len({audio.play(sample, **AS_IS) for _ in range(32)}) == 32
    assert left(audio)[:4] == [3200, 32767, -32768, 0]


def test_interpolation_is_linear_and_the_last_sample_is_held(audio):
    voice = audio.play(upload(audio, [0, 300, -300]), rate=16000, **AS_IS)
    assert left(audio)[:10] == [0, 100, 200, 300, 100, -100, -300, -300, -300, 0]
    assert not voice.playing


def test_rate_pitch_and_detune_multiply(audio):
    tone = audio.alloc(np.sin(np.arange(48000) * 2 * np.pi * 440 / 48000))
    audio.play(tone, rate=24000, pitch=4, detune=-350)
    assert cents_above_440(mix(audio, 10)[:, 0]).mean() == pytest.approx(850, abs=0.05)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"loop": True}, [10, 20, 30, 40, 10, 20, 30, 40]),
        ({"loop": True, "loop_start": 1, "loop_end": 3}, [10, 20, 30, 20, 30, 20, 30, 20]),
        ({"loop": True, "loop_start": -5, "loop_end": 99}, [10, 20, 30, 40, 10, 20, 30, 40]),
        ({"loop": True, "pitch": 1.5}, [10, 25, 40, 15, 30, 25, 20, 35]),
        ({"loop": True, "pitch": 4001}, [10, 20, 30, 40, 10, 20, 30, 40]),
        ({"loop": False, "loop_start": 1, "loop_end": 3}, [10, 20, 30, 40, 0, 0, 0, 0]),
        ({"loop": True, "loop_start": 2, "loop_end": 2}, [10, 20, 30, 40, 0, 0, 0, 0]),
        ({"loop": True, "loop_start": 4}, [10, 20, 30, 40, 0, 0, 0, 0]),
        ({"pitch": -1}, [10] * 8),
    ],
)
def test_loops(audio, settings, expected):
    audio.play(upload(audio, [10, 20, 30, 40]), **settings, **AS_IS)
    assert left(audio)[:8] == expected


def test_events_apply_at_their_sample(audio):
    click = upload(audio, [1000])
    places = [0, *sorted(random.Random(1).sample(range(1, 4000), 500))]
    for place in random.Random(2).sample(places, len(places)):
        audio.play(click, at=at(place), **AS_IS)
    assert np.flatnonzero(left(audio, 5)).tolist() == places


def test_equal_times_keep_call_order_and_unequal_ones_keep_time_order(audio):
    voice = audio.play(upload(audio, [1]), loop=True, **AS_IS)
    for volume in range(2, 200, 2):
        voice.set(volume=volume, at=at(10))
    voice.set(volume=14, at=at(20.75))
    voice.set(volume=10, at=at(20.25))
    assert left(audio)[:22] == [1] * 10 + [99] * 10 + [7] * 2


def test_a_past_time_counts_as_now(audio):
    voice = audio.play(upload(audio, [1000]), loop=True, at=at(800), **AS_IS)
    assert not voice.playing
    mix(audio)
    assert voice.playing
    voice.stop(at=0)
    assert not any(left(audio))


def test_only_start_rewinds(audio):
    ramp, negative = upload(audio, range(2000)), upload(audio, range(0, -2000, -1))
    voice = audio.play(ramp, **AS_IS)
    mix(audio)
    voice.set(ramp, loop=False, **AS_IS)
    voice.set(negative, at=at(802))
    voice.start(at=at(804))
    assert left(audio)[:7] == [800, 801, -802, -803, 0, -1, -2]


def test_fades_are_linear_and_a_fading_voice_still_plays(audio):
    voice = audio.play(upload(audio, [1000]), loop=True, fade_in=at(1000), fade_out=at(500), **AS_IS)
    voice.stop(at=at(1400))
    assert left(audio, 2) == [*range(1, 1001), *[1000] * 400, *range(998, 598, -2)]
    assert voice.playing
    assert left(audio) == [*range(598, 0, -2), *[0] * 501]
    assert not voice.playing


def test_a_stop_within_the_fade_in_falls_from_there(audio):
    voice = audio.play(upload(audio, [1000]), loop=True, fade_in=at(10), fade_out=at(10), **AS_IS)
    voice.stop(at=at(3))
    assert left(audio)[:7] == [100, 200, 300, 200, 100, 0, 0]


def test_a_stream_of_short_samples_has_no_gap(audio):
    tone = 0.5 * np.sin(np.arange(512 * 20 + 1) * 0.05)
    for number in range(20):
        piece = audio.alloc(tone[512 * number :][:513], rate=11025)
        audio.voices[0].set(piece, at=number * 512 / 11025, **AS_IS)
        audio.voices[0].stop(at=number * 512 / 11025)
        audio.voices[0].start(at=number * 512 / 11025)
        audio.free(piece)
    ideal = 16383.5 * np.sin(np.arange(40000) * 0.05 * 11025 / 48000)
    assert abs(left(audio, 50) - ideal).max() < 200  # a start moves by up to one sample


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_values_and_times_that_are_not_finite_are_ignored(audio, bad):
    voice = audio.play(upload(audio, [1000]), loop=True, pitch=bad, **AS_IS)
    voice.set(volume=bad, pan=bad)
    voice.stop(at=bad)
    assert left(audio) == [1000] * 800


@pytest.mark.parametrize(
    ("voice", "param", "value", "fault"),
    [
        (-1, Param.START, 0, Fault.VOICE),
        (32, Param.START, 0, Fault.VOICE),
        (0, -1, 0, Fault.PARAM),
        (0, 14, 0, Fault.PARAM),
        (0, Param.SAMPLE, 0, Fault.SAMPLE),
        (0, Param.SAMPLE, -1, Fault.SAMPLE),
        (0, Param.SAMPLE, 1e30, Fault.SAMPLE),
    ],
)
def test_a_bad_event_is_a_fault_and_changes_nothing(audio, voice, param, value, fault):
    before = bytes(audio.state)
    assert queue(audio.state, voice, param, value, 1) == fault
    assert bytes(audio.state) == before


def test_a_full_queue_refuses_later_events_but_not_present_ones(audio):
    for _ in range(MAX_EVENTS):
        audio.voices[0].stop(at=1e300)
    with pytest.raises(AudioError, match="65,536 audio events"):
        audio.voices[0].stop(at=1)
    audio.play(upload(audio, [1000]), **AS_IS)
    assert left(audio)[0] == 1000


def test_play_takes_the_oldest_sound_but_spares_loops_and_scheduled_ones(audio):
    sample = upload(audio, [1000] * 5000)
    audio.play(sample, loop=True)
    audio.play(sample, at=5)
    oldest, *_ = (audio.play(sample) for _ in range(30))
    assert audio.play(sample) is oldest


def test_play_forgets_the_last_sounds_settings(audio):
    sample = upload(audio, [1000])
    for voice in audio.voices:
        voice.set(pitch=0, loop=True, reverb=True, fade_in=9)
    audio.play(sample, **AS_IS)
    assert left(audio)[:2] == [1000, 0]


def test_an_unknown_setting_is_named(audio):
    with pytest.raises(AudioError, match="no setting 'volum': it has volume"):
        audio.play(upload(audio, [1]), volum=1)
