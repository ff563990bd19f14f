import copy
import gc
import random
from contextlib import suppress

import numpy as np
import pytest
from audio.sounds import LEVEL, SINE, build_font, build_song, mix, zone
from fuzzing.audio_calls import leaves, wild_call, wild_font, wild_song
from hypothesis import given, settings
from hypothesis import strategies as st

from dreambox.audio import Audio, AudioError


def play(audio, seed, steps):
    """Random calls, tame enough to be heard. Returns all that a cart or a listener could notice."""
    rng, noticed = random.Random(seed), []
    for _ in range(steps):
        choice = rng.random()
        with suppress(AudioError):
            if choice < 0.04:
                tame = [zone(sample=SINE, loop_mode=1, exclusive_class=1), zone(sample=LEVEL, cutoff=6000)]
                audio.init_synth(wild_font(rng) if choice < 0.02 else build_font(tame))
            elif choice < 0.09:
                audio.play_midi(wild_song(rng), rng.random() < 0.8)
            elif choice < 0.1:
                audio.stop_midi()
            elif choice < 0.3:
                sample = audio.alloc(rng.randbytes(rng.randrange(9000)), rate=rng.randrange(1, 50_000))
                at, loop, reverb = audio.get_time() + rng.uniform(-0.1, 0.1), choice < 0.15, choice > 0.25
                voice = audio.play(sample, at=at, loop=loop, reverb=reverb, volume=0.1, fade_in=0.05)
                noticed.append((sample.handle, voice.number))
                if rng.random() < 0.5:
                    audio.free(sample)
            elif choice < 0.6:
                wild_call(rng, audio)
            else:
                noticed.append(audio.mix_frame().tobytes())
        noticed.append((audio.get_time(), audio.get_usage(), [voice.playing for voice in audio.voices]))
    return noticed


def plain(state):
    """Every value, in a form that compares. Only the kinds that a state file can hold are allowed."""
    values = [tree[key] for tree, key in leaves(state) if not isinstance(tree[key], dict | list)]
    assert {type(value) for value in values} <= {int, float, bool, bytes, type(None), np.ndarray}
    return [value.tobytes() if isinstance(value, np.ndarray) else value for value in values]


@settings(max_examples=40, deadline=None)
@given(st.integers(0, 2**32), st.integers(0, 150), st.sampled_from(["fresh", "used", "itself"]))
def test_sound_goes_on_bit_for_bit(seed, steps, device):
    first = Audio()
    first.init_synth(build_font([zone(sample=SINE, loop_mode=1)]))
    first.play_midi(wild_song(random.Random(seed)), True)
    play(first, seed, steps)
    state = first.save_state()
    as_saved = plain(state)
    expected, ending = play(first, seed + 1, 80), plain(first.save_state())
    assert plain(state) == as_saved

    second = first if device == "itself" else Audio()
    play(second, seed + 2, 60 * (device == "used"))
    second.load_state(state if device == "itself" else copy.deepcopy(state))
    del first, state
    assert plain(second.save_state()) == as_saved
    assert play(second, seed + 1, 80) == expected
    assert plain(second.save_state()) == ending


@pytest.fixture
def busy():
    audio = Audio()
    audio.init_synth(build_font([zone(sample=SINE, loop_mode=1)]))
    audio.play_midi(build_song((0, 0x90, 69, 100)))
    audio.play(audio.alloc(np.full(9000, 0.5)), loop=True)
    audio.voices[3].start(at=5)
    mix(audio)
    return audio


def test_a_freed_sample_plays_on_in_another_device():
    first, second = Audio(), Audio()
    sample = first.alloc(np.full(4000, 0.5))
    first.play(sample, at=0.02)
    first.free(sample)
    second.load_state(copy.deepcopy(first.save_state()))
    expected = mix(first, 3)
    del first, sample
    gc.collect()
    assert expected.any() and (mix(second, 3) == expected).all()
    assert second.get_usage() == 0


def test_what_has_not_changed_is_shared_between_states_and_kept_by_a_load(busy):
    before, sample = busy.save_state(), busy.samples[0]
    mix(busy)
    after = busy.save_state()
    assert after["font"] is before["font"] is after["song"]["font"]
    assert after["song"]["file"] is before["song"]["file"]
    assert after["reverb"]["lines"] is before["reverb"]["lines"]
    assert after["voices"]["samples"]["pcm"][0] is before["voices"]["samples"]["pcm"][0]
    busy.load_state(before)
    assert busy.samples[0] is sample


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("mixer/now", -1),
        ("voices/playing", 1),
        ("voices/voices/cursor.position", -1),
        ("voices/voices/params", np.nan),
        ("voices/events/voice", 32),
        ("voices/samples/handles", 65_536),
        ("reverb/delays/position", 300),
        ("reverb/lines", np.inf),
        ("song/synthesizer/controls", 128),
        ("song/synthesizer/notes/pressure", 128),
        ("song/synthesizer/notes/low", np.nan),
    ],
)
def test_a_value_out_of_range_is_refused(busy, path, value):
    state = array = copy.deepcopy(busy.save_state())
    for key in path.split("/"):
        array = array[key]
    array[...] = value
    with pytest.raises(AudioError, match="the saved sound is damaged"):
        busy.load_state(state)
