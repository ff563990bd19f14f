import struct

import numpy as np
import pytest
from audio.sounds import TONES, build_wav, mix

from dreambox.audio import Audio, AudioError
from dreambox.audio.streams import MAX_STREAMS

COUNTING = np.arange(1000, dtype="<i2") * 2  # the output is half of it
STEADY = build_wav(np.full(48000, 20000, "<i2").tobytes(), 16, rate=48000)


@pytest.fixture
def audio():
    return Audio()


@pytest.mark.parametrize(("kind", "error"), [("flac", 2), ("ogg", 250), ("mp3", 700)])
def test_a_marked_loop_is_an_endless_stereo_tone(audio, kind, error):
    audio.play_music(TONES[kind], loop=True)
    sound = mix(audio, 90)
    ideal = 8192 * np.sin(2 * np.pi * np.outer(np.arange(len(sound)) / 48000, [440, 660]))
    assert abs(sound - ideal)[2000:].max() < error
    assert audio.get_usage() == 0


@pytest.mark.parametrize(
    ("marks", "expected"),
    [
        (None, [*range(1000)] * 4),
        ((10, 12), [*range(10), *[10, 11, 12] * 1400]),
        ((900, 5000), [*range(900), *[*range(900, 1000)] * 40]),
        ((2000, 3000), [*range(1000)] * 4),
    ],
    ids=["whole", "tiny", "ends late", "starts late"],
)
def test_a_loop_neither_drops_nor_repeats_a_frame(audio, marks, expected):
    audio.play_music(build_wav(COUNTING.tobytes(), 16, rate=48000, loop=marks), loop=True)
    assert mix(audio, 5).tolist() == [[value, value] for value in expected[:4000]]


def test_unlooped_it_plays_past_its_marks_and_ends(audio):
    stream = audio.play_music(build_wav(COUNTING.tobytes(), 16, rate=48000, loop=(10, 12)))
    first, was_playing, second = mix(audio), stream.playing, mix(audio)
    assert [*first[:, 0], *second[:, 0]] == [*range(1000), *[0] * 600]
    assert was_playing and not stream.playing


def test_fades_pauses_and_volumes_never_jump(audio):
    stream = audio.play_music(STEADY, loop=True, fade_in=0.1)
    parts = [mix(audio, 7)]
    for name, value in (
        ("volume", 0.5),
        ("volume", np.nan),
        ("volume", 0.5),
        ("paused", True),
        ("paused", False),
    ):
        setattr(stream, name, value)
        parts.append(mix(audio, 2))
    stream.stop(0.05)
    parts.append(mix(audio, 4))
    assert [part[-1, 0] for part in parts] == [10000, 5000, 5000, 5000, 0, 5000, 0]
    assert abs(np.diff(np.concatenate(parts)[:, 0], prepend=0)).max() <= 7
    assert not stream.playing


def test_a_pause_keeps_the_place_and_a_start_chooses_it(audio):
    wav = build_wav((np.arange(16000, dtype="<i2") * 2).tobytes(), 16, rate=48000)
    stream = audio.play_music(wav, start=0.1)
    assert mix(audio, 2)[800, 0] == 5600
    stream.paused = True
    mix(audio, 60)
    stream.paused = False
    assert mix(audio, 2)[800, 0] == 8000


def test_surround_sound_keeps_its_front_pair_apart(audio):
    frame = struct.pack("<6h", 1000, -1000, 400, 0, 0, 0)
    audio.play_music(build_wav(frame * 900, 16, channels=6, rate=48000))
    assert mix(audio)[400].tolist() == [600, -400]


def test_the_oldest_stream_gives_way(audio):
    streams = [audio.play_music(STEADY) for _ in range(MAX_STREAMS + 1)]
    assert [stream.playing for stream in streams] == [False] + [True] * MAX_STREAMS


@pytest.mark.parametrize("kind", TONES)
def test_music_goes_on_bit_for_bit_in_a_device_that_has_played_the_file(audio, kind):
    audio.play_music(TONES[kind], loop=True, fade_in=0.5)
    other = Audio()
    with pytest.raises(AudioError, match="never played"):
        other.load_state(audio.save_state())
    other.play_music(TONES[kind])
    for _ in range(12):
        other.load_state(audio.save_state())
        assert (mix(other, 7) == mix(audio, 7)).all()
