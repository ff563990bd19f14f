"""How a preset's zone, an instrument's zone and a sample combine into a note."""

import ctypes
from collections import Counter

from dreambox.audio.playback import SAMPLE_RATE
from dreambox.audio.synth.generators import (
    DEFAULTS,
    ENVELOPES,
    GENERATOR_COUNT,
    INSTRUMENT_ONLY,
    EnvelopePart,
    Generator,
)
from dreambox.audio.synth.modulators import DEFAULT_MODULATORS, Modulator, curve_table
from dreambox.audio.synth.notes import HELD, Note
from dreambox.audio.synth.soundfont import IN_ROM, SoundFont, Zone
from dreambox.jit import address_of, span_of

MIDDLE_C = 60
COARSE_STEP = 32_768

# Sound Blaster cards attenuate by only this much of what a zone asks, and SoundFonts are balanced for them.
ATTENUATION_SCALE = 0.4


class Layer:
    """One sample that a key plays, ready to be started any number of times."""

    def __init__(self, font: SoundFont, outer: Zone, inner: Zone) -> None:
        self.zone_numbers = outer.number, inner.number
        values = [0.0] * GENERATOR_COUNT
        for generator, value in (DEFAULTS | inner.generators).items():
            values[generator] = value
        for generator, value in outer.generators.items():
            if generator not in INSTRUMENT_ONLY:
                values[generator] += value

        def moved(position: int, fine: Generator, coarse: Generator) -> int:
            return max(position + int(values[fine] + COARSE_STEP * values[coarse]), 0)

        sample = font.samples[inner.target]
        start = moved(sample.start, Generator.START_OFFSET, Generator.START_COARSE_OFFSET)
        end = moved(sample.end, Generator.END_OFFSET, Generator.END_COARSE_OFFSET)
        loop_start = moved(sample.loop_start, Generator.LOOP_START_OFFSET, Generator.LOOP_START_COARSE_OFFSET)
        loop_end = moved(sample.loop_end, Generator.LOOP_END_OFFSET, Generator.LOOP_END_COARSE_OFFSET)
        pcm = font.pcm[start : start if sample.kind & IN_ROM or not sample.rate else end]

        values[Generator.ATTENUATION] *= ATTENUATION_SCALE
        values[Generator.FINE_TUNE] += sample.correction
        values[Generator.LOOP_MODE] = int(values[Generator.LOOP_MODE]) & 3
        self._values = values
        recorded_key = sample.root_key if sample.root_key < 128 else MIDDLE_C  # 255 means unpitched
        self._root_key = self._fixed(Generator.ROOT_KEY, recorded_key)
        self.exclusive_class = values[Generator.EXCLUSIVE_CLASS]

        amounts = Counter(DEFAULT_MODULATORS | inner.modulators)
        amounts.update(outer.modulators)
        modulators = [Modulator(*route, amount) for route, amount in amounts.items() if amount]
        self._note = Note(
            loop_start=max(loop_start - start, 0),
            loop_end=min(loop_end - start, len(pcm)),
            speed=sample.rate / SAMPLE_RATE,
            generators=tuple(values),
            modulators=span_of((Modulator * len(modulators))(*modulators)),
            curves=span_of(curve_table()),
            release_age=HELD,
        )
        self._note.cursor.pcm, self._note.cursor.playing = span_of(pcm), True

    def start(self, note: Note, key: int, velocity: int) -> None:
        """Overwrite a note. It points into this layer, which must outlive it."""
        ctypes.memmove(address_of(note), address_of(self._note), ctypes.sizeof(Note))
        note.key = key = self._fixed(Generator.KEY, key)
        note.velocity = self._fixed(Generator.VELOCITY, velocity)
        values, generators, below = self._values, note.generators, MIDDLE_C - key
        generators[Generator.FINE_TUNE] += (key - self._root_key) * values[Generator.SCALE_TUNING]
        for first in ENVELOPES:
            generators[first + EnvelopePart.HOLD] += below * values[first + EnvelopePart.KEY_TO_HOLD]
            generators[first + EnvelopePart.DECAY] += below * values[first + EnvelopePart.KEY_TO_DECAY]

    def _fixed(self, generator: Generator, otherwise: int) -> int:
        return int(self._values[generator]) if 0 <= self._values[generator] < 128 else otherwise
