"""Runs the examples in docs/audio.md."""

import re
from pathlib import Path

import pytest
from audio.sounds import TONES, build_wav, cents_above_440, mix

from dreambox import Console, sdk
from dreambox.audio import Audio

MANUAL = Path(__file__).parents[2] / "docs" / "audio.md"
CART, MUSIC, WORLD, VOICES, REVERB = re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)


@pytest.fixture
def console(tmp_path):
    files = {"main.py": CART.encode(), "jump.wav": build_wav(bytes(8000), 8), "battle.mp3": TONES["mp3"]}
    for name, data in (files | dict.fromkeys(["theme.ogg", "fire.ogg"], TONES["ogg"])).items():
        (tmp_path / name).write_bytes(data)
    with Console(tmp_path, threads=1) as console:
        yield console


def test_the_cart_plays_its_music_and_one_jump_a_press(console):
    console.step(60)
    assert mix(console.machine.audio).any()
    console.press("a")
    console.step(3)
    assert sum(voice.playing for voice in console.machine.audio.voices) == 1


def test_the_music_fades_to_half_volume(console):
    exec(MUSIC, {"assets": sdk.Assets(console.machine)})
    assert mix(console.machine.audio, 140)[-8000:].max() == pytest.approx(4096, rel=0.1)


def test_the_fire_is_heard_on_the_left(console):
    exec(WORLD, {"sdk": sdk, "assets": sdk.Assets(console.machine)})
    left, right = mix(console.machine.audio, 5).max(axis=0)
    assert left > 3 * right > 0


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
