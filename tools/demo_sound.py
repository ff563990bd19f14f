"""Makes the bundled game's effects, its SoundFont and its music: python tools/demo_sound.py"""

import math
import shutil
import struct
import wave
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import mido
import numpy as np
from numpy.typing import ArrayLike, NDArray

PROGRAMS = Path(__file__).parents[1] / "programs"
SOUND = PROGRAMS / "carts" / "demo" / "sound"
RATE = 22_000  # a whole number of samples to a cycle of each A
Signal = NDArray[Any]
Note = tuple[float, float, int, int, int]  # start and length in beats, channel, key, velocity


def times(seconds: float) -> Signal:
    return np.arange(round(seconds * RATE)) / RATE


def sine(t: Signal, hertz: ArrayLike, bend: ArrayLike = 0) -> Signal:
    """`hertz` may change from sample to sample."""
    return np.asarray(np.sin(math.tau * np.cumsum(np.broadcast_to(hertz, t.shape)) / RATE + bend))


def hiss(t: Signal, low: float, high: float) -> Signal:
    """Noise between two frequencies, which loops."""
    hertz = np.fft.rfftfreq(len(t), 1 / RATE) + 1
    spectrum = np.fft.rfft(np.random.default_rng(1).standard_normal(len(t)))
    noise = np.fft.irfft(spectrum / (1 + (low / hertz) ** 4) / (1 + (hertz / high) ** 3), len(t))
    return np.asarray(noise / noise.std() / 2)


def saw(t: Signal, hertz: float, harmonics: int) -> Signal:
    return np.asarray(
        sum(sine(t, hertz * n) / n * (1 - n / (harmonics + 1)) for n in range(1, harmonics + 1))
    )


def pcm(signal: Signal, loops: bool = False) -> bytes:
    """At nearly full scale. Unless it loops, its ends are faded so that they do not click."""
    steps = np.arange(len(signal))
    faded = signal if loops else signal * np.minimum(np.minimum(steps / 20, steps[::-1] / 400), 1)
    return bytes(np.rint(faded / np.abs(faded).max() * 30_000).astype("<i2").tobytes())


def effects() -> Iterator[tuple[str, bytes]]:
    t = times(0.45)
    late = np.maximum(t - 0.055, 0)
    bell = sine(t, 1175, sine(t, 2350) * np.exp(-20 * late)) * np.exp(-10 * late) * np.minimum(late * 900, 1)
    yield "ring", pcm(sine(t, 880) * np.exp(-28 * t) + bell)
    yield "jump", pcm((sine(t, 240 + 1300 * t, sine(t, 120 + 650 * t)) + hiss(t, 900, 4000)) * np.exp(-9 * t))
    t = times(0.6)
    yield "splash", pcm((hiss(t, 700, 5000) + sine(t, 110 - 90 * t) * np.exp(-16 * t)) * np.exp(-7 * t))
    t = times(1)
    rush = (
        hiss(t, 200, 900) * (1 - t)
        + hiss(t, 1500, 5000) * t
        + 0.5 * sine(t, 160 + 1100 * t, 2 * sine(t, 80 + 550 * t))
    )
    yield "turbo", pcm(rush * np.minimum(t * 14, 1) * (1 - t) ** 1.5)
    boom = hiss(t, 30, 350) * np.exp(-4 * t) + hiss(t, 400, 4000) * np.exp(-12 * t)
    yield "blast", pcm(np.tanh(2 * boom + 2 * sine(t, 35 + 110 * np.exp(-12 * t)) * np.exp(-6 * t)))
    t = times(0.5)
    yield "engine", pcm(0.5 * saw(t, 74, 12) + 0.3 * saw(t, 112, 6) + hiss(t, 300, 2200), loops=True)
    t = times(0.12)
    yield "beep", pcm(sine(t, 880, sine(t, 1760)))


class Tone(NamedTuple):
    signal: Signal
    key: int
    loop: int = 0  # samples at its end
    decay: float = 8  # seconds to fall silent
    release: float = 0.15


def instruments() -> list[Tone]:
    """The bass, the piano, the steel drum, the lead and the strings."""
    t, long = times(0.5), times(1)
    settle = (1 - np.minimum(t / 0.4, 1)) ** 3  # it is still by the time that the loop starts
    bass = sine(t, 110, (0.9 + 3.2 * settle) * sine(t, 110)) + 0.25 * settle**4 * sine(t, 770)
    piano = sine(t, 440, (0.5 + 1.5 * settle) * sine(t, 440)) + 0.2 * settle**2 * sine(t, 3080)
    steel = (
        sine(t, 440)
        + (0.35 + 0.6 * settle) * sine(t, 880)
        + settle * (0.5 * sine(t, 1324) + 0.3 * sine(t, 1771))
    )
    lead = saw(long, 440, 9) + 0.6 * saw(long, 442, 9) + 0.5 * sine(long, 220)
    strings = saw(long, 439, 7) + saw(long, 441, 7) + saw(long, 220, 10)
    return [
        Tone(bass, 45, 200, 4, 0.08),
        Tone(piano, 69, 200, 4, 0.25),
        Tone(steel, 69, 200, 2.6, 0.9),
        Tone(lead, 69, RATE, 20, 0.3),
        Tone(strings, 69, RATE, 40, 0.9),
    ]


BASS, PIANO, STEEL, LEAD, STRINGS, DRUMS = 0, 1, 2, 3, 4, 9
KICK, SNARE, HAT, OPEN_HAT, CRASH, CONGA = 36, 38, 42, 46, 49, 63
MIXER = {
    BASS: (104, 64),
    PIANO: (70, 40),
    STEEL: (100, 80),
    LEAD: (88, 58),
    STRINGS: (56, 84),
    DRUMS: (108, 64),
}


def drums() -> list[Tone]:
    t, long = times(0.25), times(1.1)
    signals = {
        KICK: np.tanh(2 * sine(t, 48 + 150 * np.exp(-40 * t)) * np.exp(-14 * t)),
        SNARE: hiss(t, 1200, 7000) * np.exp(-19 * t) + sine(t, 190) * np.exp(-30 * t),
        HAT: (hiss(t, 7000, 11_000) * np.exp(-65 * t))[:2000],
        OPEN_HAT: hiss(t, 6500, 11_000) * np.exp(-14 * t),
        CRASH: hiss(long, 3500, 9000) * np.exp(-3.6 * long),
        CONGA: sine(t, 294 + 70 * np.exp(-60 * t)) * np.exp(-22 * t),
    }
    return [Tone(signal, key, decay=40, release=8) for key, signal in signals.items()]


def chunk(name: bytes, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return name + struct.pack("<I", len(body)) + body


def zone_tables(level: bytes, zones: list[dict[int, int]]) -> bytes:
    starts = np.cumsum([0, *map(len, zones)])
    generators = (struct.pack("<Hh", *generator) for zone in zones for generator in zone.items())
    bags = chunk(level + b"bag", *(struct.pack("<HH", start, 0) for start in starts))
    return bags + chunk(level + b"mod", bytes(10)) + chunk(level + b"gen", *generators, bytes(4))


def soundfont() -> bytes:
    """Program n of bank 0 is instrument n, and bank 128 has the drums."""
    keys, decay, sustain, release, instrument, sample, loop_mode = 43, 36, 37, 38, 41, 53, 54
    melodic = instruments()
    samples, headers, zones = b"", [], []
    for number, tone in enumerate(melodic + drums()):
        start = len(samples) // 2
        end = start + len(tone.signal)
        samples += pcm(tone.signal, loops=bool(tone.loop)) + bytes(92)
        loop_start = end - tone.loop if tone.loop else start
        headers.append(
            struct.pack("<20s5IBbHH", b"%d" % number, start, end, loop_start, end, RATE, tone.key, 0, 0, 1)
        )
        falls, fades = (round(1200 * math.log2(seconds)) for seconds in (tone.decay, tone.release))
        key_range = 127 << 8 if tone.loop else tone.key * 257
        zones.append(
            {
                keys: key_range,
                decay: falls,
                sustain: 1000,
                release: fades,
                loop_mode: bool(tone.loop),
                sample: number,
            }
        )
    count = len(melodic)
    presets = [*((number, 0) for number in range(count)), (0, 128), (0, 0)]
    tables = (
        chunk(
            b"phdr", *(struct.pack("<20s3H12x", b"%d" % n, *preset, n) for n, preset in enumerate(presets))
        ),
        zone_tables(b"p", [{instrument: number} for number in range(count + 1)]),
        chunk(b"inst", *(struct.pack("<20sH", b"%d" % at, at) for at in [*range(count + 1), len(zones)])),
        zone_tables(b"i", zones),
        chunk(b"shdr", *headers, bytes(46)),
    )
    about = (
        chunk(b"ifil", struct.pack("<HH", 2, 1)),
        chunk(b"isng", b"EMU8000\0"),
        chunk(b"INAM", b"Sun Skimmer\0"),
    )
    lists = (b"INFO", *about), (b"sdta", chunk(b"smpl", samples)), (b"pdta", *tables)
    return chunk(b"RIFF", b"sfbk", *(chunk(b"LIST", *parts) for parts in lists))


# In D major. A chord is its bass note and its voicing. A tune has eight steps to a bar: - holds and . rests.
CHORDS = {
    "D": (38, 62, 66, 69, 73), "Em": (40, 62, 64, 67, 71), "F#m": (42, 61, 64, 66, 69),
    "G": (43, 62, 66, 67, 71), "A": (45, 61, 64, 66, 69), "Bm": (35, 62, 66, 69, 71),
}  # fmt: skip
VERSE = (
    "D Bm G A D Bm Em A",
    "F#5 . A5 F#5 . E5 D5 .  F#5 - . D5 . B4 D5 E5  . D5 . B4 D5 . G5 F#5  E5 - - . A4 B4 D5 E5 "
    "F#5 . A5 F#5 . E5 D5 .  B5 - . A5 . F#5 A5 B5  . G5 . F#5 E5 . D5 E5  - - . . A4 C#5 E5 F#5",
)
CHORUS = (
    "G A F#m Bm G A D D",
    "B5 - - A5 - - G5 F#5  E5 - - F#5 - - A5 -  A5 - - E5 - - C#5 E5  D5 - - F#5 - - E5 D5 "
    "B4 - D5 G5 - F#5 G5 B5  A5 - - E5 - F#5 G5 A5  F#5 - E5 D5 - - - -  . . A4 B4 D5 E5 F#5 A5",
)


def tune(steps: str, start: float, channel: int, shift: int = 0) -> Iterator[Note]:
    words = steps.split()
    for at, word in enumerate(words):
        if word not in "-.":
            key = "C.D.EF.G.A.B".index(word[0]) + ("#" in word) + 12 * int(word[-1]) + 12
            held = next((n for n, later in enumerate(words[at + 1 :]) if later != "-"), len(words) - at - 1)
            yield start + at / 2, held / 2 + 0.42, channel, key + shift, 108 - 10 * (at % 2)


def hits(
    pattern: str, start: float, channel: int, keys: list[int], velocity: int, beats: float = 0.2
) -> list[Note]:
    """Sixteen steps to a bar: x is a note, o a softer one, and ^ and 5 one an octave and a fifth up."""
    return [
        (start + at / 4, beats, channel, key + {"^": 12, "5": 7}.get(mark, 0), velocity - 28 * (mark == "o"))
        for at, mark in enumerate(pattern)
        for key in keys
        if mark != "."
    ]


def race_music() -> Iterator[Note]:
    for part, (chords, melody) in enumerate((VERSE, CHORUS, VERSE, CHORUS)):
        chorus = part % 2
        yield from tune(melody, 32 * part, LEAD if chorus else STEEL)
        if part > 1:
            yield from tune(melody, 32 * part, STEEL if chorus else PIANO, -12)
        yield 32 * part, 1, DRUMS, CRASH, 92
        for bar, name in enumerate(chords.split()):
            (root, *voicing), at = CHORDS[name], 32 * part + 4 * bar
            yield from hits("x.^.x.^xx.^.x5^." if chorus else "x..x..^.x.x..5^.", at, BASS, [root], 112, 0.23)
            yield from hits("..x..x....x.ox..", at, PIANO, voicing, 96, 0.24)
            yield from hits("x", at, STRINGS, voicing[1:] if part else [], 80 + 20 * chorus, 3.9)
            yield from hits("x...x...x...x...", at, DRUMS, [KICK], 118)
            yield from hits("....x...x.oxoxxx" if bar == 7 else "....x.......x..o", at, DRUMS, [SNARE], 100)
            yield from hits("xo.oxo.oxo.oxo.o", at, DRUMS, [HAT], 72)
            yield from hits("..x...x...x...x.", at, DRUMS, [OPEN_HAT], 56 + 10 * chorus)
            yield from hits("...x..o....x.o..", at, DRUMS, [] if chorus else [CONGA], 80)


def jingle(melody: str, chords: str, channel: int) -> Iterator[Note]:
    yield from tune(melody, 0, channel)
    yield from tune(melody, 0, STEEL, -12)
    for number, name in enumerate(names := chords.split()):
        (root, *voicing), last = CHORDS[name], number == len(names) - 1
        for part, keys in (
            (BASS, [root]),
            (PIANO, voicing),
            (STRINGS, voicing),
            (DRUMS, [KICK, *[CRASH] * last]),
        ):
            yield from hits("x", 1.5 * number, part, keys, 100, 3.5 if last else 1.3)


def write_wav(path: Path, samples: bytes) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples)


def write_song(path: Path, notes: Iterator[Note], beats: int, tempo: int = 138) -> None:
    ticks, message = 96, mido.Message
    events = [(0, mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(tempo)))]
    for channel, (volume, pan) in MIXER.items():
        events.append((0, message("program_change", channel=channel, program=channel % DRUMS)))
        for control, value in ((7, volume), (10, pan)):
            events.append((0, message("control_change", channel=channel, control=control, value=value)))
    for start, length, channel, key, velocity in notes:
        events.append(
            (round(start * ticks), message("note_on", channel=channel, note=key, velocity=velocity))
        )
        events.append((round((start + length) * ticks), message("note_off", channel=channel, note=key)))
    events.append((beats * ticks, mido.MetaMessage("end_of_track")))
    track, now = mido.MidiTrack(), 0
    for tick, event in sorted(events, key=lambda timed: timed[0]):
        track.append(event.copy(time=tick - now))
        now = tick
    mido.MidiFile(type=0, ticks_per_beat=ticks, tracks=[track]).save(path)


def main() -> None:
    SOUND.mkdir(exist_ok=True)
    for name, samples in effects():
        write_wav(SOUND / f"{name}.wav", samples)
    shutil.copy(SOUND / "ring.wav", PROGRAMS / "templates" / "python" / "ping.wav")
    (SOUND / "band.sf2").write_bytes(soundfont())
    write_song(SOUND / "race.mid", race_music(), 128)
    write_song(SOUND / "win.mid", jingle("G5 B5 D6 A5 C#6 E6 D6 - - - - -", "G A D", LEAD), 10, 150)
    write_song(SOUND / "loss.mid", jingle("G5 F#5 E5 E5 C#5 A4 B4 - - - - -", "Em F#m Bm", PIANO), 10, 112)


if __name__ == "__main__":
    main()
