import io
import random

import mido
import pytest
from audio.sounds import build_file, build_song, build_track, chunk

from dreambox.audio import SAMPLE_RATE, AudioError
from dreambox.audio.synth.midi_file import MAX_FILE_SIZE, read_song

NOTE = (0x90, 60, 100)


def times(data):
    return [message[0] for message in read_song(data).messages]


def test_tracks_tempos_and_running_status_agree_with_mido():
    rng = random.Random(1)
    makers = [
        lambda: mido.Message("note_on", note=rng.randrange(128)),
        lambda: mido.Message("program_change", channel=3, program=rng.randrange(128)),
        lambda: mido.Message("aftertouch", value=rng.randrange(128)),
        lambda: mido.Message("pitchwheel", pitch=rng.randrange(-8192, 8192)),
        lambda: mido.Message("sysex", data=[1] * rng.randrange(200)),
        lambda: mido.MetaMessage("set_tempo", tempo=rng.randrange(100_000, 900_000)),
        lambda: mido.MetaMessage("text", text="words"),
    ]
    tracks = [[rng.choice(makers)().copy(time=rng.choice([0, 7, 300])) for _ in range(200)] for _ in range(3)]
    midi, file = mido.MidiFile(ticks_per_beat=96, tracks=tracks), io.BytesIO()
    midi.save(file=file)
    song, now, expected = read_song(file.getvalue()), 0, []
    for message in midi:
        now += message.time * SAMPLE_RATE
        if hasattr(message, "channel"):
            octets = message.bytes()
            expected.append((pytest.approx(now - 0.5, abs=0.501), octets[0], octets[1], octets[-1]))
    assert song.messages == expected
    assert song.length == pytest.approx(now, abs=1)


def test_odd_but_playable_files():
    track = build_track((5, 0xFF, 0x59, 2, 99, 99), (9, *NOTE), (20, 0xFF, 0x60, 1, 0), (30, 61, 100))
    data = build_file(track)
    foreign_chunk = b"XFIH\0\0\0\2hi"
    assert times(data[:14] + foreign_chunk + data[14:] + b"\x1a") == [9, 30]


@pytest.mark.parametrize(("frames", "ticks", "seconds"), [(25, 1000, 1), (29, 1200, 1.001)])
def test_timecode_ignores_tempo(frames, ticks, seconds):
    track = build_track((0, 0xFF, 0x51, 3, 1, 0, 0), (ticks, *NOTE))
    assert times(build_file(track, division=(256 - frames) << 8 | 40)) == [round(seconds * SAMPLE_RATE)]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a MIDI file"),
        (b"MUS\x1a" + bytes(20), "not a MIDI file"),
        (build_file(build_track((0, *NOTE)), layout=3), "format 3"),
        (build_file(build_track((0, *NOTE)), division=0), "no ticks"),
        (build_song((0, 60, 100)), "starts with the byte 0x3c"),
        (build_song((0, 0xF0, *[0xFF] * 5)), "past four bytes"),
        (b"MThd" + bytes(MAX_FILE_SIZE), "limit of 1 MiB"),
    ],
    ids=range(7),
)
def test_bad_files_name_the_cause(data, message):
    with pytest.raises(AudioError, match=message):
        read_song(data)


def test_a_file_cut_within_a_track_is_refused():
    data = build_file(build_track((0, *NOTE)), build_track((0, *NOTE)))
    track_ends = (len(data) + 14) // 2, len(data)
    for size in set(range(4, len(data))) - {end - short for end in track_ends for short in (0, 1)}:
        with pytest.raises(AudioError, match="cut short"):
            read_song(data[:size])


@pytest.mark.parametrize("size", [0, 9, 1000])
def test_the_last_track_runs_to_its_end_whatever_size_it_claims(size):
    first, last = build_track((0, *NOTE)), build_track((5, *NOTE), (9, *NOTE))
    assert times(build_file(first, b"MTrk" + size.to_bytes(4) + last[8:])) == [0, 5, 9]


SONG = build_file(build_track((5, *NOTE), (9, *NOTE)))


@pytest.mark.parametrize(
    "data",
    [
        chunk(b"RIFF", b"RMID" + chunk(b"data", SONG) + chunk(b"LIST", b"INFO")),
        b"\0\4song".ljust(128, b"\0") + SONG + bytes(50),
        SONG[:-1],
        SONG[:11] + b"\3" + SONG[12:],
        build_file(
            build_track((1, 0xF8), (2, 0xF2, 1, 2), (5, *NOTE), (6, 0xF1, 3), (7, 0xF4), (9, *NOTE[1:]))
        ),
        build_file(build_track((5, *NOTE), end=7), build_track((2, *NOTE)), layout=2),
    ],
    ids=["RMID", "MacBinary", "a byte short", "too many tracks counted", "cable messages", "format 2"],
)
def test_files_as_people_have_them(data):
    assert times(data) == [5, 9]
