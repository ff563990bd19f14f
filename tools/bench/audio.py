"""The cost of mixing a frame: at full load, while tails die, and in silence."""

import sys
import time
from importlib import import_module
from pathlib import Path
from timeit import timeit

import numpy as np

from dreambox.audio import SAMPLE_RATE, Audio
from dreambox.audio.synth.notes import NOTE_COUNT

FRAMES = 600
TESTS = Path(__file__).parents[2] / "tests" / "audio"


def start_music(audio: Audio) -> None:
    """24 filtered notes with vibrato. Each second has 30 new notes and 120 pitch bends."""
    sys.path.append(str(TESTS))
    sounds = import_module("sounds")
    zone = sounds.zone(cutoff=9000, mod_lfo_to_cutoff=900, vibrato_to_pitch=20, loop_mode=1, sample=0)
    audio.init_synth(sounds.build_font([zone]))
    chord = [(0, 0x90 + n % 8, 40 + n, 100) for n in range(NOTE_COUNT)]
    notes = [(1600 * n + 7, 0x90 + n % 8, 40 + n % 50, 100) for n in range(300)]
    bends = [(400 * n + 99, 0xE0 + n % 8, 0, n % 128) for n in range(1200)]
    audio.play_midi(sounds.build_song(*sorted(chord + notes + bends), end=10 * SAMPLE_RATE), loop=True)


def microseconds_a_frame(audio: Audio, frames: int = FRAMES) -> float:
    start = time.perf_counter()
    for _ in range(frames):
        audio.mix_frame()
    return (time.perf_counter() - start) / frames * 1e6


def main() -> None:
    audio = Audio()
    noise = audio.alloc(np.random.default_rng(0).uniform(-0.1, 0.1, 200_000))
    for number in range(32):
        audio.play(noise, loop=True, reverb=True, pitch=0.5 + number / 16, pan=number / 16 - 1)
    audio.mix_frame()
    print(f"32 voices with reverb: {microseconds_a_frame(audio):.0f} µs a frame")
    start_music(audio)
    print(f"and 24 MIDI voices: {microseconds_a_frame(audio):.0f} µs a frame (under 500)")
    state = audio.save_state()
    print(f"saving all that: {timeit(audio.save_state, number=1000) * 1000:.0f} µs (about 100)")
    print(f"loading it: {timeit(lambda: audio.load_state(state), number=100) * 10:.1f} ms")

    audio.stop_midi()
    for voice in audio.voices:
        voice.stop()
    slowest = max(microseconds_a_frame(audio, 60) for _ in range(60))
    print(f"the slowest second as the reverb dies: {slowest:.0f} µs a frame")
    print(f"silence: {microseconds_a_frame(audio):.1f} µs a frame (a few)")

    for path in sorted(TESTS.glob("files/tone.*")):
        audio.play_music(path.read_bytes(), loop=True)
        print(f"streaming {path.suffix}: {microseconds_a_frame(audio):.0f} µs a frame")
        audio.stop_music()


if __name__ == "__main__":
    main()
