"""The effects, and music in B minor for the band that plays Sun Skimmer's."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tools import demo_sound as band
from tools.demo_sound import Note, Signal, hiss, hits, sine, times, tune

CHORDS = {**band.CHORDS, "Bm": (35, 62, 66, 71), "F#": (42, 61, 66, 70)}
PROWL = (
    "Bm Bm G F# Bm Bm Em F#",
    "B4 - - F#5 - - E5 D5  C#5 D5 B4 - - - . .  B4 - - G5 - - F#5 E5  F#5 - C#5 - A#4 - . . "
    "B4 - - F#5 - - E5 D5  C#5 D5 B4 - D5 - F#5 -  G5 - - E5 - - B4 E5  F#5 - - - - - . .",
)
CHARGE = (
    "G A Bm Bm Em G F# F#",
    "G5 - - F#5 G5 - B5 -  A5 - - E5 - - A5 -  B5 - - F#5 - - D5 E5  F#5 - - - - - . . "
    "G5 - - F#5 E5 - B4 -  D5 - - E5 G5 - B5 -  A#5 - - - F#5 - - -  C#5 - E5 - D5 - C#5 -",
)


def effects() -> Iterator[tuple[str, Signal]]:
    t = times(0.3)
    yield "swing", (hiss(t, 1500, 4000) * (0.3 - t) + hiss(t, 300, 900) * t) * np.sin(np.pi * t / 0.3) ** 2
    yield "jump", sine(t, 200 + 900 * t, sine(t, 100 + 450 * t)) * np.exp(-14 * t)
    rattle = hiss(t, 900, 3500) * np.exp(-150 * (t % 0.05)) * np.exp(-7 * t)
    yield "skeleton", np.tanh(2 * rattle + 2 * sine(t, 70 + 300 * np.exp(-40 * t)) * np.exp(-20 * t))
    clang = sine(t, 620, 2 * sine(t, 1490)) * np.exp(-16 * t)
    yield "knight", np.tanh(clang + 2 * sine(t, 260 - 600 * t) * np.exp(-9 * t))
    t = times(1.2)
    chime = sum(
        sine(t, hertz) * np.exp(-4 * np.abs(t - n / 11)) * ((t - n / 11) * 200).clip(0, 1)
        for n, hertz in enumerate((494, 740, 988, 1480))
    )
    yield "fire", 0.4 * chime + hiss(t, 100, 900) * np.minimum(12 * t, 1) * np.exp(-3 * t)
    chain = hiss(t, 700, 2500) * np.exp(-50 * (t % 0.09))
    yield "gate", (hiss(t, 30, 140) + 0.6 * chain) * np.minimum(1, 3 * (1.2 - t))


def theme() -> Iterator[Note]:
    for part, (chords, melody) in enumerate((PROWL, PROWL, CHARGE)):
        yield from tune(melody, 32 * part, band.STEEL)
        if part:
            yield from tune(melody, 32 * part, band.LEAD, -12)
            yield 32 * part, 1, band.DRUMS, band.CRASH, 80
        for bar, name in enumerate(chords.split()):
            (root, *voicing), at = CHORDS[name], 32 * part + 4 * bar
            yield from hits("x.xox.xox.xox.5o", at, band.BASS, [root], 108)
            yield from hits("x", at, band.STRINGS, [key - 12 for key in voicing[:3]], 104, 3.9)
            yield from hits("x.5.^.5.x.5.^.5.", at, band.PIANO, [root + 24], 78, 0.4)
            yield from hits("x.....x.x.......", at, band.DRUMS, [band.KICK], 118)
            yield from hits("...o..o....o.oxo", at, band.DRUMS, [band.CONGA], 70)
            yield from hits("....x.......x.oo" if part else "", at, band.DRUMS, [band.SNARE], 90)


def write(folder: Path) -> None:
    for name, signal in effects():
        band.write_wav(folder / f"{name}.wav", band.pcm(signal))
    (folder / "band.sf2").write_bytes(band.soundfont())
    band.write_song(folder / "theme.mid", theme(), 96, 126)
    band.write_song(folder / "win.mid", band.jingle("B4 D5 G5 C#5 E5 A5 F#5 - - -", "G A D", band.LEAD), 10)
    band.write_song(
        folder / "loss.mid", band.jingle("B4 - G4 A4 - F#4 B3 - -", "Em F#m Bm", band.LEAD), 10, 96
    )
