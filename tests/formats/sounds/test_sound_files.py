import struct

import numpy as np
import pytest
from audio.sounds import TONES, build_sf3, build_song, build_wav, chunk, mix, zone

from dreambox.audio import Audio, AudioError
from dreambox.audio.samples import CAPACITY

SECONDS = np.arange(17640) / 44100
MONO_TONE = 8192 * (np.sin(440 * 2 * np.pi * SECONDS) + np.sin(660 * 2 * np.pi * SECONDS))
RAMP = np.arange(100, dtype="<i2")
PLAIN = build_wav(RAMP.tobytes(), 16)
DATA_SIZE_AT = PLAIN.index(b"data") + 4
MS_COEFFICIENTS = 256, 0, 512, -256, 0, 0, 192, 64, 240, 0, 460, -208, 392, -232


def resized(whole, data, tail=b""):
    sizes = struct.pack("<I", whole), struct.pack("<I", data)
    return b"RIFF" + sizes[0] + PLAIN[8:DATA_SIZE_AT] + sizes[1] + PLAIN[DATA_SIZE_AT + 4 :] + tail


def encoded(header, data):
    return chunk(b"RIFF", b"WAVE" + chunk(b"fmt ", header) + chunk(b"data", data))


@pytest.mark.parametrize(("kind", "error"), [("ogg", 150), ("flac", 1), ("mp3", 600)])
def test_compressed_files_keep_their_length_and_loop_and_count_as_stored(kind, error):
    sample = Audio().alloc_file(TONES[kind])
    assert (sample.rate, sample.loop, sample.size) == (44100, (4410, 13230), len(TONES[kind]))
    assert (sample.pcm - MONO_TONE).std() < error


@pytest.mark.parametrize(
    "wav",
    [
        resized(len(PLAIN) - 7, 201),
        resized(len(PLAIN) + 12, 200, b"made by a converter."),
        resized(0xFFFFFFFF, 0xFFFFFFFF),
        resized(0x7FFFFFFF, 0x7FFFFFFF),
        resized(0, 0),
        resized(DATA_SIZE_AT - 4, 0),
        resized(200, 200),
        PLAIN.replace(b"odd\0", b"odd").replace(b"LIST\x10", b"LIST\x0f"),
        chunk(b"RIFF", b"WAVE" + chunk(b"data", RAMP.tobytes()) + PLAIN[12:36]),
    ],
    ids=[
        "short",
        "signed",
        "piped",
        "piped by sox",
        "no sizes",
        "unfinished",
        "small",
        "unpadded",
        "data first",
    ],
)
def test_wav_files_with_wrong_sizes_give_the_same_sound(wav):
    assert Audio().alloc_file(wav).pcm.tolist() == RAMP.tolist()


@pytest.mark.parametrize(
    ("header", "data", "length", "first"),
    [
        (struct.pack("<HHIIHHHH", 17, 1, 8000, 0, 256, 4, 2, 505), b"\7" + bytes(255), 505, 7),
        (
            struct.pack("<HHIIHHHHH14h", 2, 1, 8000, 0, 256, 4, 32, 500, 7, *MS_COEFFICIENTS),
            b"\0\x10\0\0\0\7" + bytes(250),
            500,
            7,
        ),
        (struct.pack("<HHIIHHH", 7, 1, 8000, 8000, 1, 8, 0), b"\x80" * 100, 100, 32124),
        (struct.pack("<HHIIHHH", 6, 1, 8000, 8000, 1, 8, 0), b"\xaa" * 100, 100, 32256),
        (struct.pack("<HHIIHH", 3, 1, 8000, 64000, 8, 64), struct.pack("<2d", -1, np.nan), 2, -32767),
    ],
    ids=["IMA ADPCM", "Microsoft ADPCM", "mu-law", "A-law", "doubles"],
)
def test_wav_encodings(header, data, length, first):
    pcm = Audio().alloc_file(encoded(header, data)).pcm
    assert (len(pcm), pcm[0]) == (length, first)


@pytest.mark.parametrize(("claimed", "loop"), [(700, (0, 700)), (300, (0, 0)), (1010, (0, 0))])
def test_a_loop_leaves_out_the_padding_of_an_adpcm_block(claimed, loop):
    header = chunk(b"fmt ", struct.pack("<HHIIHHHH", 17, 1, 8000, 0, 256, 4, 2, 505))
    wav = chunk(
        b"RIFF", b"WAVE" + header + chunk(b"fact", struct.pack("<I", claimed)) + chunk(b"data", bytes(512))
    )
    assert Audio().alloc_file(wav).loop == loop


def test_only_the_marked_part_loops_unless_the_cart_says_otherwise():
    audio = Audio()
    sample = audio.alloc_file(
        build_wav(struct.pack("<h", 16000) * 100 + bytes(200), 16, rate=48000, loop=(100, 199))
    )
    voice = audio.play(sample, loop=True)
    left = mix(audio)[:, 0]
    assert left[:100].all() and not left[100:].any() and voice.playing
    audio.play(sample, loop=True, loop_start=0)
    assert mix(audio)[200:300, 0].all()


@pytest.mark.parametrize("loop", [(50, 10), (0, 0), (2**32 - 2, 2**32 - 1), (100, 150)])
def test_a_senseless_loop_is_all_of_the_sound(loop):
    assert Audio().alloc_file(build_wav(RAMP.tobytes(), 16, loop=loop)).loop == (0, 0)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a sound in any supported format"),
        (b"OggS" + bytes(22) + b"\1\x13OpusHead", "it is Ogg Opus"),
        (b"\0\0\0\x20ftypM4A ", "it is AAC"),
        (TONES["ogg"][:200], "cut short: its Ogg Vorbis header"),
        (TONES["ogg"].replace(b"\3vorbis\6", b"\3vorbis\7"), "a checksum is wrong"),
        (TONES["flac"][:20], "FLAC header is damaged or cut short"),
    ],
    ids=range(6),
)
def test_what_cannot_be_played_is_named(data, message):
    for use in (Audio().alloc_file, Audio().play_music):
        with pytest.raises(AudioError, match=message):
            use(data)


def test_a_compressed_file_that_does_not_fit_is_refused_whole():
    audio = Audio()
    audio.alloc(bytes(CAPACITY - len(TONES["ogg"]) + 1))
    with pytest.raises(AudioError, match="does not fit"):
        audio.alloc_file(TONES["ogg"])


def test_sf3_plays_and_loops_but_not_for_an_untrusted_program():
    audio, font = Audio(), build_sf3([zone(sample=0, loop_mode=1)])
    audio.init_synth(font)
    audio.play_midi(build_song((0, 0x90, 69, 127)))
    spectrum = abs(np.fft.rfft(mix(audio, 120)[48000:, 0]))
    assert sorted(spectrum.argsort()[-2:]) == [440, 660]

    with pytest.raises(AudioError, match=r"compressed \(SF3\)"):
        audio.init_synth(font, trusted=False)
    with pytest.raises(AudioError, match=r"compressed \(SF3\)"):
        audio.load_state(audio.save_state() | {"font": font})
    with pytest.raises(AudioError, match=r"compressed \(SF3\).* sample 0"):
        audio.init_synth(font.replace(b"vorbis", b"orbits"))
