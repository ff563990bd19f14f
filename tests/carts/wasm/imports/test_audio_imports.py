"""`audio_*` from a WebAssembly module must sound as the same calls do from Python."""

import math

import numpy as np
from audio.sounds import build_font, build_song, zone

from dreambox.audio import Audio

TONE = (8000 * np.sin(np.arange(2000) / 7)).astype("<i2").tobytes()


def listen(puppet, reference, frames):
    """Both sounds over the coming frames."""
    while reference.get_time() < puppet.machine.audio.get_time():
        reference.mix_frame()
    heard = []
    for _ in range(frames):
        puppet.console.step()
        heard.append(puppet.console.sound)
    return np.concatenate(heard), np.concatenate([reference.mix_frame() for _ in range(frames)])


def test_samples_take_the_lowest_handle(puppet):
    assert puppet.audio_alloc(TONE, 100, 0) == 0
    assert puppet.audio_allocCompressed(bytes(72), 72, 36) == 1
    assert puppet.audio_getUsage() == 172
    assert [len(sample.pcm) for sample in puppet.machine.audio.samples.values()] == [100, 128]
    puppet.audio_free(0)
    assert (puppet.audio_alloc(0, 10, 2), puppet.audio_allocCompressed(0, 10, 0)) == (-1, -1)
    assert puppet.audio_alloc(0, 10, 1) == 0


def test_a_voice(puppet):
    assert puppet.audio_getTime() == 1 / 60
    puppet.audio_setReverbParams(0.75, 0.25, 0.5, 0.375, 0.625)
    for param, value in [(4, puppet.audio_alloc(TONE, len(TONE), 1)), (5, 22050), (6, 1), (9, 1)]:
        puppet.audio_queueSetParam_i(7, param, value, 0)
    puppet.audio_queueSetParam_f(7, 3, -0.5, 0.52)
    puppet.audio_queueSetParam_f(7, 3, math.nan, 0.53)
    puppet.audio_queueStartVoice(7, 0.501)
    puppet.audio_queueStopVoice(7, 0.6)
    assert puppet.audio_getVoiceState(7) == 0

    reference = Audio()
    reference.set_reverb_params(0.75, 0.25, 0.5, 0.375, 0.625)
    voice = reference.voices[7]
    voice.set(reference.alloc(TONE), rate=22050, loop=True, reverb=True)
    voice.set(pan=-0.5, at=0.52)
    voice.start(0.501)
    voice.stop(0.6)
    heard, expected = listen(puppet, reference, 40)
    assert heard.any()
    assert np.array_equal(heard, expected)
    puppet.audio_queueStartVoice(7, 0)
    assert puppet.audio_getVoiceState(7) == 1
    assert puppet.console.log_lines == []


def test_a_mistake_is_ignored_with_one_line_however_often_it_is_made(puppet):
    for _ in range(3):
        puppet.audio_queueSetParam_i(32, 0, 1, 0)
        puppet.audio_queueSetParam_f(0, 14, 1, 0)
        puppet.audio_queueSetParam_i(0, 4, 5, 0)
        puppet.audio_queueStopVoice(-1, 0)
        puppet.audio_free(9)
        assert puppet.audio_getVoiceState(99) == 0
    assert len(puppet.console.log_lines) == 6
    assert "audio_queueSetParam_i ignored: voice 32" in puppet.console.log_lines[0]


def test_midi(puppet):
    font, song = build_font([zone(sample=0)]), build_song((0, 0x90, 69, 127), end=1600)
    assert puppet.audio_playMidi(song, len(song), 0) == 0
    font_at = puppet.put(font)
    assert puppet.audio_initSynth(font_at, 20) == 0
    assert puppet.audio_initSynth(font_at, len(font)) == 1
    assert puppet.audio_playMidi(font_at, 100, 0) == 0
    puppet.audio_setMidiVolume(0.5)
    puppet.audio_setMidiReverb(1)

    reference = Audio()
    listen(puppet, reference, 1)
    reference.init_synth(font)
    reference.set_midi_volume(0.5)
    reference.set_midi_reverb(True)
    reference.play_midi(song, loop=True)
    assert puppet.audio_playMidi(song, len(song), 1) == 1
    heard, expected = listen(puppet, reference, 8)
    assert heard.any()
    assert np.array_equal(heard, expected)
