"""Sound files to damage, in the form of `files.TARGETS`: what makes a sound one, and what uses it."""

import struct

from audio.sounds import TONES, build_sf3, build_song, build_wav, chunk, zone

from dreambox.audio import Audio

GS_DRUMS = (0, 0xF0, 10, 0x41, 0x10, 0x42, 0x12, 0x40, 0x11, 0x15, 1, 0x19, 0xF7)
SONG = build_song(GS_DRUMS, (0, 0x90, 69, 100), (5, 0xF0, 5, 0x7E, 0x7F, 9, 1, 0xF7), (9, 0x90, 60, 100))
FONT = build_sf3([zone(sample=0, loop_mode=1)])
IMA_HEADER = struct.pack("<HHIIHHHH", 17, 2, 8000, 0, 64, 4, 2, 57)


def play(path):
    audio, data = Audio(), path.read_bytes()
    audio.play_music(data, True, start=0.28)  # so that the tones reach the end of their loop
    for _ in range(3):
        audio.mix_frame()
    audio.load_state(audio.save_state())
    audio.play(audio.alloc_file(data), loop=True)
    audio.mix_frame()


def play_song(font, song):
    audio = Audio()
    audio.init_synth(font)
    audio.play_midi(song, True)
    audio.mix_frame()


TARGETS = {f"tone.{kind}": (lambda _, data=data: data, play) for kind, data in TONES.items()} | {
    "looped.wav": (lambda _: build_wav(bytes(range(96)), 32, 2, 3, loop=(2, 9)), play),
    "adpcm.wav": (
        lambda _: chunk(b"RIFF", b"WAVE" + chunk(b"fmt ", IMA_HEADER) + chunk(b"data", bytes(range(64)) * 3)),
        play,
    ),
    "font.sf3": (lambda _: FONT, lambda path: play_song(path.read_bytes(), SONG)),
    "song.rmi": (
        lambda _: chunk(b"RIFF", b"RMID" + chunk(b"data", SONG)),
        lambda path: play_song(FONT, path.read_bytes()),
    ),
}
