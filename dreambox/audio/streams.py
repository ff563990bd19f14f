"""Music that is decoded as it plays, in stereo, outside the sample memory and the 32 voices.

A stream keeps a short window of decoded frames, and tops it up before each frame is mixed. At the end of a
loop it seeks and goes on filling the same window, so the resampler never sees a seam. Decoding is on the
cart's thread, where it costs little and cannot fall behind.
"""

import math
import zlib
from dataclasses import dataclass

import numpy as np

from dreambox.audio.arithmetic import MAX_VALUE, clamp
from dreambox.audio.errors import AudioError
from dreambox.audio.mixer import Mixer, mix_stream
from dreambox.audio.playback import FRAME_SAMPLES, ONE, SAMPLE_RATE, TAPS
from dreambox.audio.samples import Pcm
from dreambox.audio.saving import State, checked_array, checked_integer, damaged

MAX_STREAMS = 4
BLOCK = 2048  # frames decoded at a time
FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE
MAX_FRAME = 1 << 40


@dataclass(frozen=True)
class Track:
    """A file that a device has been given as music."""

    data: bytes
    checksum: int
    loop: tuple[int, int]


class Stream:
    """Music that is playing. A change to `volume` or `paused` takes one frame, so it does not click."""

    def __init__(self, track: Track, loop: bool) -> None:
        from dreambox.formats.sounds import Decoder

        self.volume = 1.0
        self.paused = False
        self.playing = True  # until it ends or has faded out
        self._track, self._loop = track, loop
        self._decoder = Decoder(track.data)
        self._step = -(-self._decoder.rate * ONE // SAMPLE_RATE)  # 32.32 fixed point, as is the fraction
        self._window = np.zeros((1, 2), np.int16)  # it starts a frame before the one that is playing
        self._fraction = 0
        self._gain = 0.0  # at the end of the last frame
        self._fade, self._fade_step = 1.0, 0.0

    def stop(self, fade_out: float = 0) -> None:
        """Over that many seconds."""
        self._fade_step = min(self._fade_step, -_step_for(fade_out))

    def _begin(self, volume: float, fade_in: float, start: float) -> None:
        if start > 0:
            self._decoder.seek(round(min(start * self._decoder.rate, MAX_FRAME)))
        self.volume = volume
        if fade_in > 0 or start > 0:
            self._fade, self._fade_step = 0.0, _step_for(fade_in)
        else:
            self._gain = self._target()

    def _target(self) -> float:
        if not math.isfinite(self.volume):
            return self._gain
        return 0.0 if self.paused else clamp(float(self.volume), -MAX_VALUE, MAX_VALUE) * self._fade

    def _mix(self, mixer: Mixer) -> None:
        self._fade = clamp(self._fade + self._fade_step, 0.0, 1.0)
        gain, self._gain = self._gain, self._target()
        if gain or not self.paused:
            passed, fraction = divmod(self._fraction + FRAME_SAMPLES * self._step, ONE)
            self._fill(passed + TAPS)
            window = self._window
            if len(window) < passed + TAPS:
                window = np.pad(window, ((0, passed + TAPS - len(window)), (0, 0)))
            mix_stream(mixer, window, self._fraction, self._step, gain, self._gain)
            self._window, self._fraction = self._window[passed:], fraction
        self.playing = len(self._window) > 1 or self.paused
        if self._fade_step < 0 and not self._fade:
            self.playing = False

    def _fill(self, count: int) -> None:
        decoder, (start, end) = self._decoder, self._track.loop if self._loop else (0, 0)
        while len(self._window) < count:
            room = end - decoder.position if end and decoder.position <= end else BLOCK
            frames = decoder.read_stereo(min(room, BLOCK)) if room else self._window[:0]
            if not len(frames) and self._loop:
                frames = self._go_back(start, end)
            if not len(frames):
                break
            self._window = np.concatenate([self._window, frames])

    def _go_back(self, start: int, end: int) -> Pcm:
        """The first frames of the loop, or of the file if the loop's mark lies past its end."""
        for place in (start, 0):
            self._decoder.seek(place)
            if len(frames := self._decoder.read_stereo(min(end - place, BLOCK) if end else BLOCK)):
                break
        return frames

    def _save(self) -> State:
        return {
            "checksum": self._track.checksum,
            "loop": self._loop,
            "paused": bool(self.paused),
            "decoded": self._decoder.position,
            "window": self._window.copy(),
            "fraction": self._fraction,
            "levels": np.array([np.nan_to_num(self.volume), self._gain, self._fade, self._fade_step]).clip(
                -MAX_VALUE, MAX_VALUE
            ),
        }

    def _load(self, saved: State) -> None:
        self.paused = bool(saved["paused"])
        self._decoder.seek(checked_integer(saved["decoded"], (0, MAX_FRAME), "music"))
        shape = (min(len(saved["window"]), 8 * BLOCK), 2)
        self._window = checked_array(saved["window"], np.int16, shape, (-32768, 32767), "music").copy()
        self._fraction = checked_integer(saved["fraction"], (0, ONE - 1), "music")
        levels = checked_array(saved["levels"], np.float64, (4,), (-MAX_VALUE, MAX_VALUE), "music")
        self.volume, self._gain, self._fade, self._fade_step = levels.tolist()


class Streams:
    """A device's music. A state has only a file's checksum: a stranger's file must not reach a decoder."""

    def __init__(self, mixer: Mixer) -> None:
        self.playing: list[Stream] = []  # oldest first
        self._mixer = mixer
        self._tracks: dict[int, Track] = {}

    def play(self, data: bytes, loop: bool, volume: float, fade_in: float, start: float) -> Stream:
        from dreambox.formats.sounds import Decoder, read_loop

        track = next((each for each in self._tracks.values() if each.data == data), None)
        track = track or Track(data, zlib.crc32(data), read_loop(data, Decoder(data).rate))
        self._tracks[track.checksum] = track
        stream = Stream(track, loop)
        stream._begin(volume, fade_in, start)
        if len(self.playing) == MAX_STREAMS:
            self.playing.pop(0).playing = False
        self.playing.append(stream)
        return stream

    def mix(self) -> None:
        for stream in self.playing:
            stream._mix(self._mixer)
        self.playing = [stream for stream in self.playing if stream.playing]

    def save_state(self) -> list[State]:
        return [stream._save() for stream in self.playing]

    def load_state(self, saved: list[State]) -> None:
        if len(saved) > MAX_STREAMS:
            raise damaged("music")
        while self.playing:
            self.playing.pop().playing = False
        for each in saved:
            if each["checksum"] not in self._tracks:
                raise AudioError("the state has music in it that this console has never played")
            stream = Stream(self._tracks[each["checksum"]], bool(each["loop"]))
            stream._load(each)
            self.playing.append(stream)


def _step_for(seconds: float) -> float:
    """How far a fade of that length goes in a frame."""
    return FRAME_SECONDS / min(seconds, MAX_VALUE) if seconds > FRAME_SECONDS else 1.0
