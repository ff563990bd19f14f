"""One of the synthesizer's 24 voices: a sample through a low-pass filter, moved by envelopes and LFOs.

Envelopes and LFOs are functions of a note's age, and modulators are applied afresh to each stretch that is
mixed. So a MIDI message only has to store a number, and can stay in Python.
"""

from typing import Annotated

from dreambox.audio.arithmetic import clamp, ratio, sine, triangle
from dreambox.audio.playback import DENORMAL_GUARD, SAMPLE_RATE, Cursor, add_panned, resample
from dreambox.audio.synth.generators import (
    GENERATOR_COUNT,
    HIGHEST_CUTOFF,
    SHORTEST_TIME,
    EnvelopePart,
    Generator,
    LoopMode,
)
from dreambox.audio.synth.modulators import CONVEX, Control, Modulator, along_curve, modulate
from dreambox.jit import Span, Struct, copy, f64, kernel, scratch, stage

NOTE_COUNT = 24
BLOCK = 80  # samples between updates of pitch and cutoff: a tenth of a frame
HELD = 1 << 62  # the release age of a note that has not been released
KEY_ZERO_HERTZ = 8.175798915643707
CENTS_PER_CENTIBEL = 19.931568569324174  # 1200 log2(10) / 200
ENVELOPE_RANGE = 960  # centibels
LOWEST_CUTOFF = 1500
SHORTEST_RELEASE = 1 / 64  # seconds; any quicker clicks
ROOT_TWO = 1.4142135623730951


class Note(Struct):
    cursor: Cursor
    loop_start: int
    loop_end: int
    speed: float  # through the sample, before tuning
    generators: Annotated[Span[f64], GENERATOR_COUNT]
    modulators: Span[Modulator]
    curves: Span[f64]
    controls: Span[f64]  # the channel's
    tuning: float  # the channel's, in cents
    key: int
    velocity: int
    pressure: int
    age: int  # in samples
    release_age: int
    level: float  # of the volume envelope, as a gain
    fall: float  # of the volume envelope: 0 at its peak and 1 in silence
    band: float  # the filter's two integrators
    low: float


@stage
def envelope(note: Note, values: Span[f64], seconds: Span[f64]) -> tuple[float, float]:
    """How far an envelope has risen in its attack, and how far fallen since, each from 0 to 1."""
    since_delay = min(note.age, note.release_age) / SAMPLE_RATE - seconds[EnvelopePart.DELAY]
    decaying = since_delay - seconds[EnvelopePart.ATTACK] - seconds[EnvelopePart.HOLD]
    released = max(note.age - note.release_age, 0) / SAMPLE_RATE
    fall = max(min(decaying / seconds[EnvelopePart.DECAY], values[EnvelopePart.SUSTAIN] / 1000), 0.0)
    fall += released / max(seconds[EnvelopePart.RELEASE], SHORTEST_RELEASE)
    return clamp(since_delay / seconds[EnvelopePart.ATTACK], 0.0, 1.0), fall


@stage
def oscillator(note: Note, delay: float, frequency: float) -> float:
    return triangle(max(note.age / SAMPLE_RATE - delay, 0.0) * min(frequency * KEY_ZERO_HERTZ, 100.0))


@kernel
def low_pass(note: Note, signal: Span[f64], cutoff: float, resonance: float) -> None:
    """A two-pole state-variable filter, which stays stable however fast its cutoff moves."""
    turns = ratio(clamp(cutoff, LOWEST_CUTOFF, HIGHEST_CUTOFF)) * (KEY_ZERO_HERTZ / SAMPLE_RATE / 2)
    gain = sine(turns) / sine(0.25 - turns)
    damping = 1 / (1 + gain * (gain + ROOT_TWO / ratio(resonance * CENTS_PER_CENTIBEL)))
    # Multiplied out, so that a sample waits for only three operations of the one before.
    cross, through = 2 * damping * gain, 2 * damping * gain * gain
    band, low = note.band, note.low
    for i in range(len(signal)):
        value, last_low = signal[i] + DENORMAL_GUARD, low
        low = through * value + (1 - through) * low + cross * band
        band = cross * value + (2 * damping - 1) * band - cross * last_low
        signal[i] = (low + last_low) / 2
    note.band, note.low = band, low


@kernel
def mix_block(note: Note, bus: Span[f64], volume: float, values: Span[f64], ratios: Span[f64]) -> None:
    count, mode = len(bus) // 2, int(note.generators[Generator.LOOP_MODE])
    looping = mode == LoopMode.ALWAYS or (mode == LoopMode.UNTIL_RELEASE and note.age < note.release_age)
    note.age += count
    vibrato = oscillator(note, ratios[Generator.VIBRATO_DELAY], ratios[Generator.VIBRATO_FREQUENCY])
    lfo = oscillator(note, ratios[Generator.MOD_LFO_DELAY], ratios[Generator.MOD_LFO_FREQUENCY])
    rise, fall = envelope(note, values[Generator.MOD_ENVELOPE :], ratios[Generator.MOD_ENVELOPE :])
    sweep = max(along_curve(note.curves, CONVEX, 127 * rise) - fall, 0.0)

    cents = note.tuning + 100 * values[Generator.COARSE_TUNE] + values[Generator.FINE_TUNE]
    cents += vibrato * values[Generator.VIBRATO_TO_PITCH] + lfo * values[Generator.MOD_LFO_TO_PITCH]
    speed = note.speed * ratio(cents + sweep * values[Generator.MOD_ENVELOPE_TO_PITCH])
    mono = scratch(f64, BLOCK)[:count]
    mono = mono[: resample(note.cursor, mono, speed, note.loop_start, note.loop_end if looping else 0)]

    cutoff = values[Generator.CUTOFF] + lfo * values[Generator.MOD_LFO_TO_CUTOFF]
    resonance = clamp(values[Generator.RESONANCE], 0.0, 960.0)
    low_pass(note, mono, cutoff + sweep * values[Generator.MOD_ENVELOPE_TO_CUTOFF], resonance)

    rise, note.fall = envelope(note, values[Generator.VOLUME_ENVELOPE :], ratios[Generator.VOLUME_ENVELOPE :])
    attenuation = max(values[Generator.ATTENUATION], 0.0) + ENVELOPE_RANGE * note.fall
    attenuation = max(attenuation - lfo * values[Generator.MOD_LFO_TO_VOLUME], 0.0) + resonance / 2
    level, pan = (
        rise * ratio(-attenuation * CENTS_PER_CENTIBEL),
        clamp(values[Generator.PAN] / 500, -1.0, 1.0),
    )
    add_panned(bus, mono, volume, pan, note.level, (level - note.level) / count)
    note.level = level
    if note.fall >= 1:
        note.cursor.playing = 0


@kernel
def mix_note(note: Note, bus: Span[f64], volume: float) -> None:
    values, ratios, controls = scratch(f64, GENERATOR_COUNT), scratch(f64, GENERATOR_COUNT), note.controls
    copy(values, note.generators)
    controls[Control.KEY], controls[Control.VELOCITY] = note.key, note.velocity
    controls[Control.KEY_PRESSURE] = note.pressure
    modulate(values, note.modulators, controls, note.curves)
    for timing in range(Generator.MOD_LFO_DELAY, Generator.INSTRUMENT):
        ratios[timing] = ratio(max(values[timing], SHORTEST_TIME))
    while len(bus) and note.cursor.playing:
        size = min(2 * BLOCK, len(bus))
        mix_block(note, bus[:size], volume, values, ratios)
        bus = bus[size:]
