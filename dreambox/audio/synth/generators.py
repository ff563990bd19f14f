"""SoundFont 2's generators: the numbers that describe a note.

Pitches are in cents, and frequencies in cents above 8.176 Hz. Times are in timecents, 1200 to each
doubling from one second. Levels are in centibels.
"""

import enum


class Generator(enum.IntEnum):
    START_OFFSET = 0
    END_OFFSET = 1
    LOOP_START_OFFSET = 2
    LOOP_END_OFFSET = 3
    START_COARSE_OFFSET = 4
    MOD_LFO_TO_PITCH = 5
    VIBRATO_TO_PITCH = 6
    MOD_ENVELOPE_TO_PITCH = 7
    CUTOFF = 8
    RESONANCE = 9
    MOD_LFO_TO_CUTOFF = 10
    MOD_ENVELOPE_TO_CUTOFF = 11
    END_COARSE_OFFSET = 12
    MOD_LFO_TO_VOLUME = 13
    PAN = 17  # -500 to 500
    MOD_LFO_DELAY = 21
    MOD_LFO_FREQUENCY = 22
    VIBRATO_DELAY = 23
    VIBRATO_FREQUENCY = 24
    MOD_ENVELOPE = 25  # the first of eight: see EnvelopePart
    VOLUME_ENVELOPE = 33  # likewise
    INSTRUMENT = 41
    KEY_RANGE = 43
    VELOCITY_RANGE = 44
    LOOP_START_COARSE_OFFSET = 45
    KEY = 46
    VELOCITY = 47
    ATTENUATION = 48
    LOOP_END_COARSE_OFFSET = 50
    COARSE_TUNE = 51  # semitones
    FINE_TUNE = 52
    SAMPLE = 53
    LOOP_MODE = 54
    SCALE_TUNING = 56  # cents a key
    EXCLUSIVE_CLASS = 57
    ROOT_KEY = 58


class EnvelopePart(enum.IntEnum):
    DELAY = 0
    ATTACK = 1
    HOLD = 2
    DECAY = 3
    SUSTAIN = 4  # how far below the peak, in thousandths
    RELEASE = 5
    KEY_TO_HOLD = 6
    KEY_TO_DECAY = 7


class LoopMode(enum.IntEnum):
    ALWAYS = 1
    UNTIL_RELEASE = 3


GENERATOR_COUNT = 59
ENVELOPES = (Generator.MOD_ENVELOPE, Generator.VOLUME_ENVELOPE)
SHORTEST_TIME = -12000
HIGHEST_CUTOFF = 13500

# The rest are 0.
DEFAULTS: dict[int, int] = {
    Generator.CUTOFF: HIGHEST_CUTOFF,
    Generator.MOD_LFO_DELAY: SHORTEST_TIME,
    Generator.VIBRATO_DELAY: SHORTEST_TIME,
    Generator.KEY: -1,
    Generator.VELOCITY: -1,
    Generator.SCALE_TUNING: 100,
    Generator.ROOT_KEY: -1,
} | {
    envelope + part: SHORTEST_TIME
    for envelope in ENVELOPES
    for part in range(EnvelopePart.RELEASE + 1)
    if part != EnvelopePart.SUSTAIN
}

# A preset adds to its instruments' generators, except to these.
INSTRUMENT_ONLY = {generator for generator in Generator if generator.name.endswith("OFFSET")} | {
    Generator.KEY,
    Generator.VELOCITY,
    Generator.LOOP_MODE,
    Generator.EXCLUSIVE_CLASS,
    Generator.ROOT_KEY,
}
