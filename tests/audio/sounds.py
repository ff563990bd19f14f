"""Small SoundFonts, songs and WAV files, and ways to measure what comes out."""

import struct
from pathlib import Path

import numpy as np

from dreambox.audio import SAMPLE_RATE
from dreambox.audio.synth.generators import Generator
from dreambox.plumbing.riff import read_chunks

# The font's samples: each is 4,800 long at 48 kHz, has key 69 as its root, and loops over its second half.
SINE, LEVEL = 0, 1  # 440 Hz; a constant
PEAK = 16000

# files/make.sh says what is in them.
TONES = {
    kind: (Path(__file__).parent / "files" / f"tone.{kind}").read_bytes() for kind in ("ogg", "flac", "mp3")
}


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def zone(settings=(), modulators=(), **named):
    """Generators by number or by name, and modulators as (source, target, amount, scaled by, transform)."""
    return dict(settings) | {Generator[name.upper()]: value for name, value in named.items()}, modulators


def byte_range(low, high):
    return low | high << 8


def _tables(level, groups):
    """The bag, modulator and generator chunks, and where each group's bags start."""
    bags, modulators, generators, starts = [], [], [], []
    for zones in groups:
        starts.append(len(bags))
        for settings, routes in zones:
            bags.append(struct.pack("<HH", len(generators), len(modulators)))
            generators += [struct.pack("<Hh", *each) for each in settings.items()]
            modulators += [struct.pack("<HHhHH", *each) for each in routes]
    starts.append(len(bags))
    bags.append(struct.pack("<HH", len(generators), len(modulators)))
    tables = {b"bag": bags, b"mod": [*modulators, bytes(10)], b"gen": [*generators, bytes(4)]}
    return b"".join(chunk(level + name, b"".join(records)) for name, records in tables.items()), starts


def build_font(*instruments, presets=None, version=2, correction=0):
    """Each instrument is a list of zones. Unless told otherwise, program n of bank 0 is instrument n."""
    if presets is None:
        presets = {(0, number): [zone(instrument=number)] for number in range(len(instruments))}
    sine = np.rint(PEAK * np.sin(np.arange(4800) * 2 * np.pi * 440 / SAMPLE_RATE))
    pcm = np.concatenate([sine, np.full(4800, PEAK)]).astype("<i2")
    headers = [
        struct.pack("<20x5IBbHH", at, at + 4800, at + 2400, at + 4800, SAMPLE_RATE, 69, correction, 0, 1)
        for at in (0, 4800, 0)
    ]
    preset_tables, preset_starts = _tables(b"p", presets.values())
    instrument_tables, instrument_starts = _tables(b"i", instruments)
    names = zip([*presets, (0, 0)], preset_starts, strict=True)
    tables = [
        chunk(
            b"phdr", b"".join(struct.pack("<20x3H12x", program, bank, at) for (bank, program), at in names)
        ),
        preset_tables,
        chunk(b"inst", b"".join(struct.pack("<20xH", at) for at in instrument_starts)),
        instrument_tables,
        chunk(b"shdr", b"".join(headers)),
    ]
    lists = [
        b"INFO" + chunk(b"ifil", struct.pack("<HH", version, 1)),
        b"sdta" + chunk(b"smpl", pcm.tobytes()),
        b"pdta" + b"".join(tables),
    ]
    return chunk(b"RIFF", b"sfbk" + b"".join(chunk(b"LIST", each) for each in lists))


def build_track(*events, end=None):
    """Each event is a tick, then its bytes."""
    body, now = b"", 0
    for tick, *octets in [*events, (events[-1][0] if end is None else end, 0xFF, 0x2F, 0)]:
        delta, now = tick - now, tick
        body += bytes(
            [delta >> 21 | 0x80, delta >> 14 & 127 | 0x80, delta >> 7 & 127 | 0x80, delta & 127, *octets]
        )
    return b"MTrk" + struct.pack(">I", len(body)) + body


def build_file(*tracks, division=24000, layout=1):
    """At the default tempo and division a tick is one sample."""
    return b"MThd" + struct.pack(">IHHH", 6, layout, len(tracks), division) + b"".join(tracks)


def build_song(*events, end=10 * SAMPLE_RATE):
    return build_file(build_track(*events, end=end))


def build_wav(data, bits, channels=1, encoding=1, extensible=False, rate=22050, loop=None):
    size = channels * bits // 8
    header = struct.pack(
        "<HHIIHH", 0xFFFE if extensible else encoding, channels, rate, rate * size, size, bits
    )
    if extensible:
        header += struct.pack("<HHIH14x", 22, bits, 0, encoding)
    notes = chunk(b"LIST", b"INFO" + chunk(b"ISFT", b"odd"))
    marks = chunk(b"smpl", struct.pack("<28xI12xII8x", 1, *loop)) if loop else b""
    return chunk(b"RIFF", b"WAVE" + chunk(b"fmt ", header) + notes + chunk(b"data", data) + marks)


def build_sf3(*instruments):
    """Its one sample is the Ogg tone, which loops as its tags do. Like real ones, it pads no chunk."""
    chunks = {name: bytes(body) for name, body in read_chunks(build_font(*instruments, version=3)).items()}
    chunks[b"smpl"] = b"-" * (1 + len(TONES["ogg"]) % 2) + TONES["ogg"]
    ends = len(chunks[b"smpl"]) - len(TONES["ogg"]), len(chunks[b"smpl"])
    chunks[b"shdr"] = struct.pack("<20x5IBbHH46x", *ends, 4410, 13230, 44100, 69, 0, 0, 0x11)
    body = b"".join(name + struct.pack("<I", len(body)) + body for name, body in chunks.items())
    return chunk(b"RIFF", b"sfbk" + body)


def mix(audio, frames=1):
    return np.concatenate([audio.mix_frame() for _ in range(frames)]).astype(int)


def rising_crossings(signal):
    at = np.flatnonzero((signal[:-1] < 0) & (signal[1:] >= 0))
    return at + signal[at] / (signal[at] - signal[at + 1])


def cents_above_440(signal):
    """For each cycle of a tone."""
    return 1200 * np.log2(SAMPLE_RATE / np.diff(rising_crossings(signal)) / 440)


def decibels(value, reference):
    return 20 * np.log10(value / reference)
