"""Compare the MIDI synthesizer's pitch, timing and loudness with FluidSynth's, note by note.

    python tools/compare_synth.py [SOUNDFONT]

It needs the `fluidsynth` program, and by default Debian's timgm6mb-soundfont.
"""

import io
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click
import mido
import numpy as np
from numpy.typing import NDArray

from dreambox.audio import FRAME_SAMPLES, SAMPLE_RATE, Audio

DEFAULT_FONT = Path("/usr/share/sounds/sf2/TimGM6mb.sf2")
DRUMS = 9

# A case has a second to itself, and its key is down from 0.1 s to 0.7 s. One tick is a millisecond.
CASE_TICKS, PRESS, RELEASE, CUT = 1000, 100, 700, 950
SAMPLES_A_TICK = SAMPLE_RATE // 1000

# Our output gain, less the 1.5 dB that FluidSynth's filter adds to every note.
FLUIDSYNTH_GAIN = 0.5 * 2**-0.25

Sound = NDArray[np.float64]


class Case(NamedTuple):
    name: str
    program: int = 0
    key: int = 60
    velocity: int = 100
    channel: int = 0
    controllers: Sequence[tuple[int, int]] = ()
    bend: int = 0


class Difference(NamedTuple):
    """Ours less FluidSynth's."""

    case: Case
    cents: float
    milliseconds: float
    decibels: float  # while the key is down, in the ear that differs most
    release_decibels: float


def instruments(programs: Sequence[int] = range(128)) -> Iterator[Case]:
    for program in programs:
        for key in (48, 60, 76):
            yield Case(f"program {program}, key {key}", program, key)


def drums(keys: Sequence[int] = range(35, 82)) -> Iterator[Case]:
    for key in keys:
        yield Case(f"drum {key}", key=key, channel=DRUMS)


def controls() -> Iterator[Case]:
    flute = 73
    for value in (20, 64, 127):
        yield Case(f"velocity {value}", flute, velocity=value)
        for name, number in {"modulation": 1, "volume": 7, "pan": 10, "expression": 11}.items():
            yield Case(f"{name} {value}", flute, controllers=[(number, value)])
    for bend in (-8192, 3000, 8191):
        yield Case(f"bend {bend}", flute, bend=bend)
        yield Case(f"wide bend {bend}", flute, controllers=[(101, 0), (100, 0), (6, 12)], bend=bend)
    yield Case("fine tuning", flute, controllers=[(101, 0), (100, 1), (6, 96)])
    yield Case("coarse tuning", flute, controllers=[(101, 0), (100, 2), (6, 67)])
    yield Case("sustain pedal", flute, controllers=[(64, 127)])


def song_of(cases: Sequence[Case]) -> bytes:
    defaults = [(121, 0), (7, 100), (10, 64), (101, 0)]
    defaults += [each for number, value in enumerate((2, 64, 64)) for each in ((100, number), (6, value))]
    track = mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=1_000_000)])
    for number, case in enumerate(cases):
        messages: list[tuple[str, dict[str, Any]]] = [
            ("program_change", {"program": case.program, "time": CASE_TICKS - CUT if number else 0}),
            *(("control_change", {"control": c, "value": v}) for c, v in [*defaults, *case.controllers]),
            ("pitchwheel", {"pitch": case.bend}),
            ("note_on", {"note": case.key, "velocity": case.velocity, "time": PRESS}),
            ("note_off", {"note": case.key, "time": RELEASE - PRESS}),
            ("control_change", {"control": 120, "time": CUT - RELEASE}),
        ]
        track += [mido.Message(kind, channel=case.channel, **fields) for kind, fields in messages]
    file = io.BytesIO()
    mido.MidiFile(ticks_per_beat=1000, tracks=[track]).save(file=file)
    return file.getvalue()


def play_ours(font: Path, song: bytes, length: int) -> Sound:
    audio = Audio()
    audio.init_synth(font.read_bytes())
    audio.play_midi(song)
    return np.concatenate([audio.mix_frame() for _ in range(length // FRAME_SAMPLES)]).astype(float)


def play_fluidsynth(font: Path, song: bytes) -> Sound:
    with tempfile.TemporaryDirectory() as folder:
        midi, raw, no_settings = (Path(folder, name) for name in ("song.mid", "sound.raw", "settings"))
        midi.write_bytes(song)
        no_settings.touch()
        options = f"-niq -R 0 -C 0 -g {FLUIDSYNTH_GAIN} -r {SAMPLE_RATE} -T raw -O float".split()
        command = ["fluidsynth", *options, "-f", str(no_settings), "-F", str(raw), str(font), str(midi)]
        subprocess.run(command, check=True, capture_output=True)
        return (np.fromfile(raw, np.float32).reshape(-1, 2) * 32768).astype(np.float64)


def between(sound: Sound, start: int, stop: int) -> Sound:
    return sound[start * SAMPLES_A_TICK : stop * SAMPLES_A_TICK]


def cents_apart(ours: Sound, theirs: Sound) -> float:
    """The shift that best lines up two spectra on a logarithmic scale, up to two octaves either way."""
    if not (ours.any() and theirs.any()):  # a key outside the instrument's range; the levels still tell
        return 0
    step = 0.25
    hertz = 40 * 2 ** (np.arange(0, 9600, step) / 1200)
    size = 1 << 18
    spectra = [
        np.interp(hertz * size / SAMPLE_RATE, np.arange(size // 2 + 1), abs(np.fft.rfft(mono, size)))
        for mono in (each.sum(axis=1) * np.kaiser(len(each), 3) for each in (ours, theirs))
    ]
    size, reach = 1 << 16, int(2400 / step)
    match = np.fft.irfft(np.fft.rfft(spectra[0], size) * np.fft.rfft(spectra[1], size).conj())
    return float(np.argmax(np.roll(match, reach)[: 2 * reach]) - reach) * step


def onset(sound: Sound) -> float:
    """When a ten-thousandth of the energy has arrived, in milliseconds."""
    energy = np.cumsum((sound**2).sum(axis=1))
    return float(np.searchsorted(energy, energy[-1] / 10_000)) / SAMPLES_A_TICK


def decibels_apart(ours: Sound, theirs: Sound) -> float:
    """Levels under about two steps of a 16-bit sample count as equal."""
    gaps = 10 * np.log10(((ours**2).mean(axis=0) + 4) / ((theirs**2).mean(axis=0) + 4))
    return float(max(gaps, key=abs))


def compare(cases: Sequence[Case], font: Path = DEFAULT_FONT) -> Iterator[Difference]:
    song = song_of(cases)
    both = play_ours(font, song, len(cases) * CASE_TICKS * SAMPLES_A_TICK), play_fluidsynth(font, song)
    for number, case in enumerate(cases):
        ours, theirs = (between(each, number * CASE_TICKS, number * CASE_TICKS + CUT) for each in both)
        held = between(ours, 0, RELEASE), between(theirs, 0, RELEASE)
        released = between(ours, RELEASE, CUT), between(theirs, RELEASE, CUT)
        late = onset(held[0]) - onset(held[1])
        yield Difference(case, cents_apart(*held), late, decibels_apart(*held), decibels_apart(*released))


@click.command(help=__doc__)
@click.argument("font", default=DEFAULT_FONT, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(font: Path) -> None:
    for group in (instruments, drums, controls):
        differences = list(compare(list(group()), font))
        print(f"{group.__name__}: {len(differences)} notes")
        for measure in Difference._fields[1:]:
            values = np.array([getattr(each, measure) for each in differences])
            usual, worst = np.percentile(abs(values), 95), int(abs(values).argmax())
            print(
                f"  {measure:17} median {np.median(values):+.2f}, 95% within {usual:.2f},"
                f" worst {values[worst]:+.2f} ({differences[worst].case.name})"
            )


if __name__ == "__main__":
    main()
