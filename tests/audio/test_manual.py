"""Runs the examples in docs/audio.md."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from audio.sounds import build_font, build_song, build_wav, cents_above_440, mix, zone

from dreambox.audio import Audio
from dreambox.storage import Files, open_volume

MANUAL = Path(__file__).parents[2] / "docs" / "audio.md"
CART, VOICES, REVERB = re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)


def test_the_cart_plays_its_song_and_one_jump_a_press(tmp_path):
    (tmp_path / "jump.wav").write_bytes(build_wav(bytes(8000), 8))
    (tmp_path / "instruments.sf2").write_bytes(build_font([zone(sample=0)]))
    (tmp_path / "theme.mid").write_bytes(build_song((0, 0x90, 69, 100)))
    audio, pad, names = Audio(), SimpleNamespace(a=False), {}
    exec(CART, names)
    frames = names["main"](SimpleNamespace(audio=audio, files=Files(open_volume(tmp_path)), pads=[pad]))
    next(frames)
    assert mix(audio).any()
    pad.a = True
    next(frames), next(frames)
    assert sum(voice.playing for voice in audio.voices) == 1


def test_the_engine_rises_a_fifth_and_stops():
    audio = Audio()
    exec(VOICES, {"audio": audio})
    left = mix(audio, 151)[:, 0]
    assert cents_above_440(left[24000:48000]).mean() == pytest.approx(0, abs=0.1)
    assert cents_above_440(left[48000:96000]).mean() == pytest.approx(702, abs=0.1)
    assert not any(voice.playing for voice in audio.voices)


def test_the_reverb_example_shows_the_defaults():
    audio = Audio()
    defaults = bytes(audio.state.reverb)
    exec(REVERB, {"audio": audio})
    assert bytes(audio.state.reverb) == defaults
