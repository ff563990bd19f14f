import numpy as np
import pytest
from audio.sounds import TONES, build_font, build_song, build_wav, mix, zone

from dreambox.audio import Audio, AudioError
from dreambox.sdk import Camera
from dreambox.sdk.sound import Listener, load_music, load_sound


def steady(level):
    return build_wav(np.full(48000, level, "<i2").tobytes(), 16, rate=48000)


@pytest.fixture
def audio():
    return Audio()


def test_new_music_fades_the_old_out(audio):
    old = load_music(audio, steady(20000), "a.wav").play(loop=True)
    music = load_music(audio, steady(-20000), "b.wav")
    music.play(loop=True, fade=0.5)
    assert mix(audio, 32)[[0, 12000, -1], 0].tolist() == [10000, 0, -10000]
    assert not old.playing
    music.stop()
    assert mix(audio, 2)[-1, 0] == 0


def test_midi_and_streams_replace_each_other(audio):
    font, song = build_font([zone(sample=1, loop_mode=1)]), build_song((0, 0x90, 69, 127))
    midi, stream = load_music(audio, song, "a.mid", font), load_music(audio, steady(-20000), "b.wav")
    assert (midi.duration, stream.duration) == (10, 1)
    stream.play()
    midi.play()
    assert mix(audio, 2)[-1, 0] > 1000
    stream.play()
    assert mix(audio, 2)[-1, 0] == -10000


@pytest.mark.parametrize("load", [load_music, load_sound])
def test_a_bad_file_is_named_as_it_loads(audio, load):
    with pytest.raises(AudioError, match=r"^a\.ogg: .*cut short"):
        load(audio, TONES["ogg"][:99], "a.ogg")


def test_a_placed_sound_follows_the_camera_and_its_position(audio):
    camera = Camera((0, 0, 0), (0, 0, -1))
    listener = Listener(camera, near=2, far=20)
    hum = listener.play(load_sound(audio, steady(18000), "hum.wav"), (2, 0, 0), loop=True)

    def heard():
        listener.update()
        return mix(audio)[-1].tolist()

    assert heard() == [0, 9000]
    camera.target = (0, 0, 1)
    assert heard() == [9000, 0]
    hum.position = (-4, 0, 0)
    assert heard() == [0, 4000]
    camera.target = (0, -1, 0)
    assert heard() == [4000, 0]
    hum.position, hum.volume = (0, 0, 0), 0.5
    assert heard() == [3182, 3182]
    hum.position = (0, 0, 25)
    assert heard() == [0, 0] and hum.playing
    hum.stop()
    assert not hum.playing


def test_a_placed_sound_leaves_alone_the_next_sound_on_its_voice(audio):
    sound, listener = load_sound(audio, steady(100), "a.wav"), Listener(Camera())
    placed = listener.play(sound, (500, 0, 0))
    voices = [sound.play() for _ in range(32)]
    before = mix(audio)
    placed.stop()
    listener.update()
    assert all(voice.playing for voice in voices) and (mix(audio) == before).all()
