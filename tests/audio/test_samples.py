import struct
import weakref

import numpy as np
import pytest
from audio.sounds import build_font, build_wav, mix, zone

from dreambox.audio import SAMPLE_RATE, Audio, AudioError, SampleFormat, samples
from dreambox.audio.samples import CAPACITY


@pytest.fixture
def audio():
    return Audio()


@pytest.mark.parametrize(
    ("arguments", "size", "pcm"),
    [
        ((b"\x01\x80", SampleFormat.S8), 2, [256, -32768]),
        ((b"\x01\x80\xff", SampleFormat.S16), 3, [-32767]),
        ((np.array([1, -128], np.int8),), 2, [256, -32768]),
        ((np.arange(4, dtype=np.int16)[::2],), 4, [0, 2]),
        ((np.array([0.25, -7, np.nan]),), 6, [8192, -32767, 0]),
        ((b"",), 0, []),
    ],
)
def test_formats(audio, arguments, size, pcm):
    assert audio.alloc(*arguments).pcm.tolist() == pcm
    assert audio.get_usage() == size


def test_an_upload_is_a_copy(audio):
    data = bytearray(b"\1\0")
    sample = audio.alloc(data)
    data[0] = 2
    assert sample.pcm[0] == 1


def test_adpcm_blocks_start_afresh_and_a_partial_one_is_dropped(audio):
    # Steps of 7, 16, 14 and 19, low nibble first. Then a step index past the table, and clipping.
    data = (
        struct.pack("<hBx2B", 100, 0, 0x07, 0x9D) + struct.pack("<hBx2B", 30000, 200, 0xF4, 0x0F) + bytes(5)
    )
    assert audio.alloc_compressed(data, 6).pcm.tolist() == [111, 113, 95, 88, 32767, -28669, -32768, -28673]
    assert audio.get_usage() == len(data)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_adpcm_matches_the_standard_librarys_decoder(audio):
    audioop = pytest.importorskip("audioop")
    codes = np.random.default_rng(1).integers(0, 256, 4000, np.uint8)
    codes[40:] &= np.where(np.arange(3960) % 200 < 150, 0xBB, 0xFF).astype(np.uint8)  # sweep the step sizes
    expected, _ = audioop.adpcm2lin((codes << 4 | codes >> 4).tobytes(), 2, (-5, 3))
    sample = audio.alloc_compressed(struct.pack("<hBx", -5, 3) + codes.tobytes(), 4004)
    assert sample.pcm.tobytes() == expected


def test_handles_are_the_lowest_free(audio):
    made = [audio.alloc(bytes(2)) for _ in range(4)]
    audio.free(made[2])
    audio.free(made[0])
    assert [audio.alloc(bytes(2)).handle for _ in range(3)] == [0, 2, 4]


def test_memory_is_two_mebibytes_as_uploaded(audio):
    sample = audio.alloc_compressed(bytes(CAPACITY - 1), 256)
    audio.alloc(b"\0", SampleFormat.S8)
    with pytest.raises(AudioError, match="0 bytes of the 2 MiB are free"):
        audio.alloc(b"\0", SampleFormat.S8)
    audio.free(sample)
    assert audio.get_usage() == 1


def test_the_number_of_samples_is_limited(audio, monkeypatch):
    monkeypatch.setattr(samples, "MAX_SAMPLES", 2)
    audio.alloc(b""), audio.alloc(b"")
    with pytest.raises(AudioError, match="already 2 samples"):
        audio.alloc(b"")


def test_a_freed_sample_lasts_as_long_as_a_voice_or_an_event_has_it(audio):
    arrays = []
    for level, time in ((100, 0), (2000, 400 / SAMPLE_RATE)):
        sample = audio.alloc(np.full(10, level, np.int16))
        audio.play(sample, loop=True, volume=2, pan=-1, at=time)
        audio.free(sample)
        arrays.append(weakref.ref(sample.pcm))

    def churn():
        for _ in range(3):
            audio.free(audio.alloc(bytes(CAPACITY)))

    del sample
    churn()
    assert all(array() is not None for array in arrays)
    assert mix(audio)[:, 0].tolist() == [100] * 400 + [2100] * 400
    for voice in audio.voices:
        voice.set(audio.alloc(b""))
    churn()
    assert all(array() is None for array in arrays)


def test_freed_samples_cannot_be_hoarded_in_events(audio):
    with pytest.raises(AudioError, match="128 MiB of freed samples"):
        for _ in range(40):
            sample = audio.alloc(bytes(CAPACITY), SampleFormat.S8)
            audio.voices[0].set(sample, at=1000)
            audio.free(sample)


def test_a_stale_sample_is_not_taken_for_its_successor(audio):
    stale = audio.alloc(bytes(2))
    audio.free(stale)
    audio.alloc(bytes(2))
    for use in (audio.free, audio.play, audio.voices[0].set):
        with pytest.raises(AudioError, match="was freed"):
            use(stale)


@pytest.mark.parametrize(
    ("wav", "size", "pcm"),
    [
        (build_wav(bytes([128, 192, 0]), 8), 3, [0, 16384, -32768]),
        (build_wav(struct.pack("<4h", 100, 300, -32768, -32768), 16, channels=2), 4, [200, -32768]),
        (build_wav(b"\xff\x34\x12\x00\x00\x80", 24, extensible=True), 4, [0x1234, -32768]),
        (build_wav(struct.pack("<2f", 0.25, -2), 32, encoding=3), 4, [8192, -32767]),
        (build_wav(b"", 16), 0, []),
    ],
    ids=["8-bit", "stereo", "24-bit", "float", "empty"],
)
def test_wav_files(audio, wav, size, pcm):
    sample = audio.alloc_wav(wav)
    assert (sample.size, sample.pcm.tolist(), sample.duration) == (size, pcm, len(pcm) / 22050)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda audio: audio.alloc(bytes(2), 2), "no sample format 2"),
        (lambda audio: audio.alloc(bytes(2), rate=0), "rate must be positive"),
        (lambda audio: audio.alloc(np.zeros((4, 2))), r"one row .* not \(4, 2\)"),
        (lambda audio: audio.alloc(np.arange(4)), "of int64"),
        (lambda audio: audio.alloc_compressed(bytes(8), 4), "block of 4 bytes"),
        (lambda audio: audio.alloc_compressed(bytes(8), -1), "block of -1 bytes"),
        (lambda audio: audio.alloc_wav(b"OggS" + bytes(40)), "it is Ogg with neither Vorbis nor FLAC"),
        (lambda audio: audio.alloc_wav(build_wav(bytes(8), 16)[:30]), "cut short"),
        (lambda audio: audio.alloc_wav(build_wav(bytes(8), 4, encoding=0x31)), "encoding, 0x31, is none of"),
        (lambda audio: audio.alloc_wav(build_wav(bytes(3 * CAPACITY), 8)), "does not fit"),
        (lambda audio: audio.play("jump.wav"), "expected a Sample"),
    ],
)
def test_bad_uploads_name_the_cause(audio, call, message):
    with pytest.raises(AudioError, match=message):
        call(audio)
    assert audio.get_usage() == 0


@pytest.mark.parametrize("call", ["alloc", "alloc_file", "play_music", "init_synth", "play_midi"])
def test_a_name_in_place_of_a_files_contents_is_explained(call):
    audio = Audio()
    audio.init_synth(build_font([zone(sample=0)]))
    with pytest.raises(AudioError, match="a file's contents, not str"):
        getattr(audio, call)("jump.wav")
