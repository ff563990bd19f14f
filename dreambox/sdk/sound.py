"""Sound effects, music, and a listener who hears sounds from their places in the world."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Unpack

from dreambox.audio import Audio, AudioError, Sample, Stream, Voice
from dreambox.audio.device import Settings
from dreambox.audio.playback import SAMPLE_RATE
from dreambox.audio.synth.midi_file import is_midi, read_song
from dreambox.audio.synth.soundfont import SoundFont, decompressed
from dreambox.formats.errors import FormatError
from dreambox.formats.sounds import Decoder
from dreambox.sdk.errors import SdkError
from dreambox.sdk.space import Camera, Vector, cross, length, vec3, xyz


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except (AudioError, FormatError) as error:
        raise AudioError(f"{name}: {error}") from None


@dataclass(frozen=True, eq=False)
class Sound:
    audio: Audio
    sample: Sample

    def play(self, *, at: float = 0, **settings: Unpack[Settings]) -> Voice:
        """With the settings of `Audio.play`, such as `volume`, `pitch`, `pan` and `loop`."""
        return self.audio.play(self.sample, at=at, **settings)


def load_sound(audio: Audio, data: bytes, name: str) -> Sound:
    with _naming(name):
        return Sound(audio, audio.alloc_file(data))


class Music:
    """A sound file of any length, which streams. Playing it ends the music that was playing."""

    def __init__(self, audio: Audio, data: bytes) -> None:
        self._audio, self._data = audio, data
        self._rate = Decoder(data).rate  # a bad file is refused now, not when its level comes
        self._stream: Stream | None = None

    @cached_property
    def duration(self) -> float:
        """In seconds, played once."""
        return sum(map(len, Decoder(self._data).blocks())) / self._rate

    def play(self, *, loop: bool = False, volume: float = 1, fade: float = 0, start: float = 0) -> Stream:
        """From `start` seconds in. The old music fades out, and this in, over `fade` seconds."""
        self._audio.stop_midi()
        self._audio.stop_music(fade)
        self._stream = self._audio.play_music(self._data, loop, volume=volume, fade_in=fade, start=start)
        return self._stream

    def stop(self, fade: float = 0) -> None:
        if self._stream:
            self._stream.stop(fade)


class MidiMusic:
    """A MIDI file, on its own SoundFont or else on the one last loaded. It cannot fade."""

    def __init__(self, audio: Audio, data: bytes, soundfont: bytes | None) -> None:
        self._audio, self._data = audio, data
        self._soundfont = None if soundfont is None else SoundFont(decompressed(soundfont)).data
        self.duration = read_song(data).length / SAMPLE_RATE

    def play(self, *, loop: bool = False, volume: float = 1) -> None:
        if self._soundfont:
            self._audio.init_synth(self._soundfont)
        self._audio.play_midi(self._data, loop)
        self._audio.set_midi_volume(volume)
        self._audio.stop_music()

    def stop(self) -> None:
        self._audio.stop_midi()


def load_music(audio: Audio, data: bytes, name: str, soundfont: bytes | None = None) -> Music | MidiMusic:
    with _naming(name):
        return MidiMusic(audio, data, soundfont) if is_midi(data) else Music(audio, data)


@dataclass(eq=False)
class PlacedSound:
    """A sound that plays somewhere. Set `position` or `volume`, and `Listener.update` follows."""

    position: Vector
    volume: float
    _voice: Voice
    _turn: int  # a voice goes on to other sounds

    @property
    def playing(self) -> bool:
        return self._has_voice and self._voice.playing

    @property
    def _has_voice(self) -> bool:
        return self._voice.turn == self._turn

    def set(self, **settings: Unpack[Settings]) -> None:
        """Change other settings of its voice, such as `pitch`."""
        self.volume = settings.pop("volume", self.volume)
        if self._has_voice:
            self._voice.set(**settings)

    def stop(self) -> None:
        if self.playing:
            self._voice.stop()


class Listener:
    """Hears sounds from where a camera is. They are at full volume within `near`, and silent past `far`."""

    def __init__(self, camera: Camera, *, near: float = 5, far: float = 60) -> None:
        if not 0 < near < far:
            raise SdkError(f"a listener needs 0 < near < far, not {near} and {far}")
        self.camera, self._near, self._far = camera, near, far
        self._sounds: list[PlacedSound] = []

    def play(self, sound: Sound, position: Vector, **settings: Unpack[Settings]) -> PlacedSound:
        """With the settings of `Sound.play`. The place decides the pan, and scales the volume."""
        volume = settings.get("volume", 1)
        settings |= self._heard(position, volume)
        voice = sound.play(**settings)
        self._sounds = [each for each in self._sounds if each._has_voice]
        self._sounds.append(PlacedSound(position, volume, voice, voice.turn))
        return self._sounds[-1]

    def update(self) -> None:
        """Call it once a frame, so that sounds follow the camera and their own positions."""
        for each in self._sounds:
            if each.playing:
                each._voice.set(**self._heard(each.position, each.volume))

    def _heard(self, position: Vector, volume: float) -> Settings:
        # In Python's floats, which give the same bits on every CPU.
        ear, target, source = (vec3(point) for point in (self.camera.position, self.camera.target, position))
        x, y, z = source - ear
        right = cross(xyz(target - ear), xyz(self.camera.up))
        right = right if any(right) else (1, 0, 0)  # straight down, as the camera has it
        distance = max(length((x, y, z)), self._near)
        pan = (x * right[0] + y * right[1] + z * right[2]) / (length(right) * distance)
        # It falls as 1 / distance, less what that would leave at `far`.
        floor = self._near / self._far
        return {"volume": volume * max(self._near / distance - floor, 0) / (1 - floor), "pan": pan}
