import math

import numpy as np
import pytest
from audio.sounds import (
    LEVEL,
    PEAK,
    SINE,
    build_font,
    build_song,
    byte_range,
    cents_above_440,
    decibels,
    mix,
    zone,
)
from pytest import approx

from dreambox.audio import Audio, AudioError
from dreambox.audio.synth.generators import EnvelopePart, Generator
from dreambox.audio.synth.modulators import ABSOLUTE, BIPOLAR, CONCAVE, CONVEX, REVERSED, Control
from dreambox.audio.synth.sequencer import FRAME_BUDGET

FULL = PEAK * 0.5 * math.sqrt(0.5)  # one note at full level, in each ear
LOUD = [(0, 0xB0 + channel, 7, 127) for channel in range(16)]
ON = (0, 0x90, 69, 127)


def timecents(seconds):
    return round(1200 * math.log2(seconds))


def envelope(first, sustain=0, **seconds):
    times = {first + EnvelopePart[part.upper()]: timecents(each) for part, each in seconds.items()}
    return times | {first + EnvelopePart.SUSTAIN: sustain}


def level(settings=(), **named):
    return zone(settings, **{"loop_mode": 1} | named, sample=LEVEL)


def tone(settings=(), **named):
    return zone(settings, loop_mode=1, **named, sample=SINE)


def playing(font, *events, loop=False, **song):
    audio = Audio()
    audio.init_synth(font if isinstance(font, bytes) else build_font(font))
    audio.play_midi(build_song(*LOUD, *events, **song), loop)
    return audio


def left(font, *events, frames=6, **options):
    return mix(playing(font, *events, **options), frames)[:, 0]


def settled(font, *events):
    """The left ear's level after a tenth of a second, in notes at full level."""
    return left(font, *events)[-1] / FULL


def pitch(font, *events):
    return cents_above_440(left(font, *events)[800:]).mean()


def parameter(number, coarse, fine=0):
    return [(0, 0xB0, *each) for each in ((101, 0), (100, number), (6, coarse), (38, fine))]


def starts(signal):
    sounding = np.pad(signal > FULL / 2, (1, 0))
    return np.flatnonzero(sounding[1:] & ~sounding[:-1])


@pytest.mark.parametrize(
    ("font", "events", "cents"),
    [
        ([tone()], [ON], 0),
        ([tone()], [(0, 0x90, 50, 127)], -1900),
        ([tone(root_key=60, coarse_tune=-2, fine_tune=30)], [ON], 730),
        ([tone(scale_tuning=50)], [(0, 0x90, 73, 127)], 200),
        ([tone(key=70)], [(0, 0x90, 20, 127)], 100),
        (build_font([tone()], correction=-25), [ON], -25),
        ([tone()], [ON, (10, 0xE0, 0, 0)], -200),
        ([tone()], [ON, (10, 0xE1, 0, 0)], 0),
        ([tone()], [*parameter(0, 12, 50), (0, 0xE0, 64, 96), ON], 1250 * 32.5 / 64),
        ([tone()], [ON, *parameter(1, 96), *parameter(2, 61)], -250),
        ([tone()], [*parameter(2, 65), (0, 0xB0, 99, 1), (0, 0xB0, 6, 0), ON], 100),
        ([tone()], [(0, 0xE0, 0, 0), (0, 0xB0, 121, 0), ON], 0),
        ([tone(envelope(Generator.MOD_ENVELOPE, sustain=250), mod_envelope_to_pitch=400)], [ON], 300),
    ],
    ids=range(13),
)
def test_tuning(font, events, cents):
    assert pitch(font, *events) == approx(cents, abs=0.1)


@pytest.mark.parametrize(
    ("font", "events", "gain"),
    [
        ([level()], [ON], 1),
        ([level()], [(0, 0x90, 69, 64)], (64 / 127) ** 2),
        ([level()], [ON, (99, 0xB0, 7, 100), (99, 0xB0, 11, 80)], (100 / 127 * 80 / 127) ** 2),
        ([level(velocity=127)], [(0, 0x90, 69, 1)], 1),
        ([level(attenuation=500)], [ON], 0.1),
        ([level(pan=-500)], [ON], math.sqrt(2)),
        ([level()], [ON, (99, 0xB0, 10, 0)], math.sqrt(2)),
        ([level(pan=250)], [ON, (99, 0xB0, 10, 127)], 0),
        ([level(), level()], [ON], 2),
        ([level(key_range=byte_range(0, 68)), level(key_range=byte_range(69, 69))], [ON], 1),
        ([level(velocity_range=byte_range(0, 126))], [ON], 0),
        ([zone(attenuation=500), level(), level(attenuation=0)], [ON], 1.1),
    ],
    ids=range(12),
)
def test_loudness(font, events, gain):
    assert settled(font, *events) == approx(gain, abs=0.001)


def test_a_channel_starts_at_volume_100():
    audio = playing([level()])
    audio.play_midi(build_song(ON))
    assert mix(audio)[-1, 0] == approx(FULL * (100 / 127) ** 2, abs=1)


def test_a_preset_adds_to_its_instrument_except_for_sample_settings():
    presets = {(0, 0): [zone(fine_tune=5), zone(coarse_tune=1, root_key=5, instrument=0)]}
    assert pitch(build_font([tone(fine_tune=20)], presets=presets), ON) == approx(125, abs=0.1)


def test_the_volume_envelope():
    shape = envelope(
        Generator.VOLUME_ENVELOPE, 250, delay=1 / 8, attack=1 / 8, hold=1 / 8, decay=1, release=1
    )
    signal = left([level(shape)], ON, (48000, 0x80, 69, 0), frames=120)
    assert not signal[:5900].any()
    assert signal[[7500, 9000, 12100, 17900]] / FULL == approx([0.25, 0.5, 1, 1], abs=0.001)
    assert decibels(signal[[24000, 31000, 47000, 54000]], FULL) == approx([-12, -24, -24, -36], abs=0.1)
    assert not signal[84000:].any()


def test_high_keys_can_decay_sooner():
    shape = envelope(Generator.VOLUME_ENVELOPE, 1000, decay=2)
    shape[Generator.VOLUME_ENVELOPE + EnvelopePart.KEY_TO_DECAY] = 100
    assert decibels(settled([level(shape)], (0, 0x90, 72, 127)), 1) == approx(-96 * 0.097, abs=0.1)


@pytest.mark.parametrize(("mode", "last"), [(0, 4799), (2, 4799), (3, 11999), (1, 15999)])
def test_loop_modes(mode, last):
    font = [level(envelope(Generator.VOLUME_ENVELOPE, release=16), loop_mode=mode)]
    assert np.flatnonzero(left(font, ON, (10000, 0x80, 69, 0), frames=20))[-1] == last


def test_offsets_trim_the_sample():
    signal = left([level(loop_mode=0, start_offset=1000, end_offset=-800)], ON)
    assert np.flatnonzero(signal)[-1] == 2999


@pytest.mark.parametrize(
    ("settings", "gain"),
    [
        ({"cutoff": 6900}, -3),
        ({"cutoff": 4500}, -24.1),
        ({"cutoff": 6900, "resonance": 120}, 3),
        ({"cutoff": 4500, "mod_envelope_to_cutoff": 2400}, -3),
    ],
)
def test_the_filter(settings, gain):
    assert decibels(left([tone(**settings)], ON)[-800:].max(), FULL) == approx(gain, abs=0.1)


@pytest.mark.parametrize(
    ("settings", "events"),
    [
        ({"vibrato_to_pitch": 50, "vibrato_frequency": -2400}, []),
        ({"mod_lfo_to_pitch": 50, "mod_lfo_frequency": -2400}, []),
        ({"vibrato_frequency": -2400}, [(0, 0xB0, 1, 127)]),
        ({"vibrato_frequency": -2400}, [(0, 0xD0, 127)]),
    ],
)
def test_vibrato(settings, events):
    cents = cents_above_440(left([tone(**settings)], ON, *events, frames=30)[200:])
    assert (cents.max(), cents.min()) == approx((50, -50), abs=1)
    assert (cents.argmin() - cents.argmax()) / 440 == approx(0.5 / 2.044, abs=0.005)


def test_tremolo_starts_after_its_delay():
    signal = left(
        [level(attenuation=250, mod_lfo_to_volume=60, mod_lfo_delay=timecents(1 / 8))], ON, frames=20
    )
    gains = decibels(signal[400:], FULL) + 10
    assert abs(gains[:5500]).max() < 0.01
    assert (gains.max(), gains.min()) == approx((6, -6), abs=0.2)


@pytest.mark.parametrize(
    ("curve", "transform", "cents"),
    [
        (0, 0, 1000 * 32 / 127),
        (REVERSED, 0, 1000 * 95 / 127),
        (BIPOLAR, 0, -500),
        (BIPOLAR, ABSOLUTE, 500),
        (CONCAVE, 0, 1000 * 40 / 96 * math.log10(127 / 95)),
        (CONVEX, 0, 1000 - 1000 * 40 / 96 * math.log10(127 / 32)),
        (CONCAVE | CONVEX | BIPOLAR, 0, -1000),  # a switch
        (0x1000, 0, 0),  # undefined
    ],
)
def test_a_fonts_own_modulators(curve, transform, cents):
    route = (Control.CONTROLLERS + 20 | curve, Generator.FINE_TUNE, 1000, 0, transform)
    assert pitch([tone(modulators=[route])], ON, (5, 0xB0, 20, 32)) == approx(cents, abs=0.1)


def test_key_pressure_reaches_only_its_key():
    font = [level(modulators=[(Control.KEY_PRESSURE, Generator.ATTENUATION, 200, 0, 0)])]
    assert settled(font, ON, (0, 0x90, 70, 127), (9, 0xA0, 69, 127)) == approx(1.1, abs=0.001)


def test_an_instruments_modulator_replaces_a_default_and_a_presets_adds():
    def velocity(amount):
        return [(Control.VELOCITY | CONCAVE | REVERSED, Generator.ATTENUATION, amount, 0, 0)]

    presets = {(0, 0): [zone(modulators=velocity(180), instrument=0)]}
    font = build_font([level(modulators=velocity(300))], presets=presets)
    assert settled(font, (0, 0x90, 69, 64)) == approx(64 / 127, abs=0.001)


@pytest.mark.parametrize(
    ("channel", "bank", "program", "semitones"),
    [(0, 0, 1, 1), (0, 8, 1, 2), (0, 5, 1, 1), (0, 0, 77, 0), (9, 0, 0, 3), (9, 0, 1, 3), (9, 0, 16, 4)],
)
def test_banks_drums_and_missing_presets(channel, bank, program, semitones):
    numbers = [(0, 0), (0, 1), (8, 1), (128, 0), (128, 16)]
    presets = {number: [zone(coarse_tune=n, instrument=0)] for n, number in enumerate(numbers)}
    events = [(0, 0xB0 + channel, 0, bank), (0, 0xC0 + channel, program), (0, 0x90 + channel, 69, 127)]
    assert pitch(build_font([tone()], presets=presets), *events) == approx(100 * semitones, abs=0.1)


@pytest.mark.parametrize(
    ("messages", "sounding"),
    [
        ([(0x80, 69, 0)], 0),
        ([(0x90, 69, 0)], 0),
        ([(0x81, 69, 0), (0x80, 70, 0)], 1),
        ([(0x90, 69, 127)], 1),
        ([(0xB0, 64, 127), (0x80, 69, 0)], 1),
        ([(0xB0, 64, 127), (0x80, 69, 0), (0xB0, 64, 0)], 0),
        ([(0xB0, 64, 127), (0xB0, 64, 0)], 1),
        ([(0xB0, 66, 127), (0x90, 70, 127), (0x80, 69, 0), (0x80, 70, 0)], 1),
        ([(0xB0, 66, 127), (0x80, 69, 0), (0xB0, 121, 0)], 0),
        ([(0xB0, 123, 0)], 0),
        ([(0xB0, 64, 127), (0xB0, 123, 0)], 1),
        ([(0xB0, 64, 127), (0xB0, 120, 0)], 0),
    ],
)
def test_what_ends_a_note(messages, sounding):
    assert settled([level()], ON, *((900, *each) for each in messages)) == approx(sounding, abs=0.001)


def test_a_note_with_no_length_is_heard():
    assert left([level()], ON, (0, 0x80, 69, 0)).max() > 0.99 * FULL


def test_an_exclusive_class_cuts_earlier_notes_but_not_its_own_layers():
    layer = level(envelope(Generator.VOLUME_ENVELOPE, release=16), exclusive_class=1)
    assert settled([layer, layer], ON, (900, 0x90, 70, 127)) == approx(2, abs=0.001)


def test_there_are_24_voices_and_released_ones_are_taken_first():
    quiet = level(envelope(Generator.VOLUME_ENVELOPE, release=64), attenuation=500)
    chord = [(0, 0x90, key, 127) for key in range(24)]
    assert settled([quiet], *chord, (9, 0x90, 30, 127)) == approx(2.4, abs=0.002)
    assert settled([quiet], *chord, (9, 0x80, 5, 0), (9, 0x90, 30, 127)) == approx(2.4, abs=0.0005)


def test_notes_start_at_their_sample():
    times = [0, 2399, 4800, 7777]
    events = [each for time in times for each in ((time, 0x90, 69, 127), (time + 500, 0x80, 69, 0))]
    lag = starts(left([level()], *events, frames=12)) - times
    assert lag == approx([72] * 4, abs=24)  # the shortest delay and attack are 47 samples each


@pytest.mark.parametrize(
    ("loop", "marker", "times"),
    [
        (False, [], [0, 3000]),
        (True, [], [0, 3000, 5000, 8000, 10000]),
        (True, [(3000, 0xB0, 111, 0)], [0, 3000, 5000, 7000, 9000, 11000]),
        (True, [(5000, 0xB0, 111, 0)], [0, 3000]),
    ],
)
def test_looping(loop, marker, times):
    notes = [ON, (500, 0x80, 69, 0), (3000, 0x90, 69, 127)]
    events = sorted([*notes, *marker, (3500, 0x80, 69, 0)], key=lambda event: event[0])
    assert starts(left([level()], *events, end=5000, loop=loop, frames=15)) - 72 == approx(times, abs=24)


def test_the_end_of_a_song_releases_its_notes():
    assert not left([level()], ON, end=1000)[2000:].any()


def test_a_flood_of_messages_is_spread_over_frames():
    signal = left([level()], *[(0, 0xB0, 20, 0)] * (3 * FRAME_BUDGET), ON)
    assert starts(signal)[0] // 800 == 3


def test_midi_volume_and_reverb():
    audio = playing([level()], ON)
    audio.set_midi_volume(0.5)
    audio.set_midi_volume(math.nan)
    assert mix(audio)[-1, 0] == approx(FULL / 2, abs=1)
    audio.set_midi_reverb(True)
    assert mix(audio)[-1, 0] == approx(FULL / 2 * 1.6, abs=1)
    audio.stop_midi()
    assert mix(audio, 5)[-800:].any()


def test_a_new_song_replaces_the_old_and_a_bad_file_does_not():
    audio = playing([level()], ON)
    for load in (audio.play_midi, audio.init_synth):
        with pytest.raises(AudioError):
            load(b"nonsense")
    assert mix(audio)[-1, 0] == approx(FULL, abs=1)
    audio.play_midi(build_song((900, 0x90, 69, 127)))
    assert not mix(audio).any()
    assert mix(audio).any()


def test_midi_needs_a_soundfont():
    with pytest.raises(AudioError, match="call init_synth first"):
        Audio().play_midi(build_song(ON))


@pytest.mark.parametrize(
    ("font", "message"),
    [
        (b"", "not a SoundFont"),
        (build_font([tone()])[:-9], "cut short"),
        (build_font([tone()], version=3).replace(b"shdr", b"junk"), "compressed"),
        (build_font([tone()]).replace(b"smpl", b"junk"), "no smpl chunk"),
        (build_font([zone(sample=2)]), "sample 2, which does not exist"),
        (build_font([tone()], presets={(0, 0): [zone(instrument=-1)]}), "instrument 65535, which"),
        (build_font([tone()], presets={}), "no presets"),
        (build_font([tone()] * 101, presets={(0, 0): [zone(instrument=0)] * 100}), "over 10,000 zones"),
    ],
    ids=range(8),
)
def test_bad_soundfonts_name_the_cause(font, message):
    with pytest.raises(AudioError, match=message):
        Audio().init_synth(font)
