"""The sound device, as a cart sees it."""

import ctypes
import math
from collections.abc import Callable, Mapping
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from dreambox.audio import mixer
from dreambox.audio.arithmetic import MAX_VALUE, clamp
from dreambox.audio.errors import AudioError, decoding
from dreambox.audio.events import MAX_EVENTS, Event
from dreambox.audio.mixer import FAULT_MESSAGES, Fault, Mixer
from dreambox.audio.reverb import DelayLines
from dreambox.audio.samples import Pcm, Sample, SampleFormat, SampleMemory, as_integers
from dreambox.audio.saved_voices import SavedVoices
from dreambox.audio.saving import FLAG, SavedFields, State, checked_bytes, damaged
from dreambox.audio.streams import Stream, Streams
from dreambox.audio.synth.midi_file import read_song
from dreambox.audio.synth.sequencer import Sequencer
from dreambox.audio.synth.soundfont import SoundFont, decompressed
from dreambox.audio.synth.synthesizer import Synthesizer
from dreambox.audio.voices import DEFAULT_RATE, DEFAULTS, VOICE_COUNT, Param
from dreambox.jit import allocate, span_of
from dreambox.plumbing.riff import Bytes


class Settings(TypedDict, total=False):
    volume: float
    pitch: float  # a multiple of the speed
    detune: float  # cents
    pan: float  # -1 is left and 1 is right
    rate: int
    loop: bool
    loop_start: int  # in samples
    loop_end: int  # 0 is the end
    reverb: bool
    fade_in: float  # seconds
    fade_out: float


PARAMS = {name: Param[name.upper()] for name in Settings.__annotations__}
MIXER_FIELDS = {"now": (0, 1 << 53), "midi_volume": (-MAX_VALUE, MAX_VALUE), "midi_reverb": FLAG}
DEFAULT_SETTINGS = {name: DEFAULTS.get(param, 0) for name, param in PARAMS.items()}


class Voice:
    """One of the 32 voices. `at` is a time on the clock of `Audio.get_time`; any past time means now."""

    def __init__(self, state: Mixer, memory: SampleMemory, number: int) -> None:
        self.number = number
        self.turn = 0  # how many sounds `Audio.play` has given it
        self._mixer, self._memory, self._state = state, memory, state.voices[number]
        for param, value in DEFAULTS.items():
            self._state.params[param] = value

    @property
    def playing(self) -> bool:
        """True from its start until its sample or its fade-out ends."""
        return bool(self._state.cursor.playing)

    def set(self, sample: Sample | None = None, *, at: float = 0, **settings: Unpack[Settings]) -> None:
        """Change settings without rewinding. A sample brings its own rate, and any loop that it marks."""
        if unknown := settings.keys() - PARAMS:
            raise AudioError(f"a voice has no setting {min(unknown)!r}: it has {', '.join(PARAMS)}")
        values: dict[str, Any] = dict(settings)
        if sample is not None:
            self._queue(Param.SAMPLE, self._memory.handle_of(sample), at)
            values = _settings_of(sample) | values
        for name, value in values.items():
            self._queue(PARAMS[name], value, at)

    def start(self, at: float = 0) -> None:
        """Play from the beginning."""
        self._queue(Param.START, 0, at)

    def stop(self, at: float = 0) -> None:
        """Begin the fade-out, or stop dead if there is none."""
        self._queue(Param.STOP, 0, at)

    def _queue(self, param: Param, value: float, at: float) -> None:
        if fault := mixer.queue(self._mixer, self.number, param, float(value), float(at)):
            raise AudioError(FAULT_MESSAGES[Fault(fault)])

    def _importance(self) -> tuple[bool, bool, bool]:
        looping = self.playing and bool(self._state.params[Param.LOOP])
        return self._state.waiting_events > 0, looping, self.playing


class Audio:
    """48 kHz stereo from 32 sample voices, streams and a MIDI synthesizer. docs/audio.md has examples."""

    def __init__(self) -> None:
        self.state = Mixer(midi_volume=1)  # for native callers: see the kernels in mixer.py
        self.state.queue.heap = span_of(allocate(Event, MAX_EVENTS))
        self._delay_lines = DelayLines(self.state.reverb)
        self.set_reverb_params()

        self._memory = SampleMemory(self.state)
        self.samples: Mapping[int, Sample] = self._memory.samples  # by handle
        self.voices = tuple(Voice(self.state, self._memory, number) for number in range(VOICE_COUNT))
        self._by_last_play = list(self.voices)
        self._streams = Streams(self.state)
        self._font: SoundFont | None = None
        self._sequencer: Sequencer | None = None
        self._reference = ctypes.byref(self.state)
        self._output = np.ctypeslib.as_array(self.state.output).reshape(-1, 2)
        self._saved_fields = SavedFields("mixer", self.state, MIXER_FIELDS)
        self._saved_voices = SavedVoices(self.state, self._memory)

    def alloc(
        self, data: NDArray[Any] | Bytes, format: int = SampleFormat.S16, *, rate: int = DEFAULT_RATE
    ) -> Sample:
        """Upload an array of int8, int16 or floats from -1 to 1, or else bytes in a `SampleFormat`."""
        if isinstance(data, np.ndarray):
            values = as_integers(data)
            data, format = values.tobytes(), SampleFormat.S8 if values.itemsize == 1 else SampleFormat.S16
        return self._memory.add_pcm(_buffer(data), format, rate)

    def alloc_compressed(self, data: Bytes, block_size: int, *, rate: int = DEFAULT_RATE) -> Sample:
        """Upload IMA ADPCM in blocks of `block_size` bytes."""
        return self._memory.add_adpcm(_buffer(data), block_size, rate)

    def alloc_file(self, data: Bytes) -> Sample:
        """Upload the contents of a WAV, AIFF, FLAC, Ogg Vorbis or MP3 file, mixed down to mono."""
        return self._memory.add_file(bytes(_buffer(data)))

    alloc_wav = alloc_file

    def free(self, sample: Sample) -> None:
        """Give back a sample's memory. Voices that have it, or are due to, still play it."""
        self._memory.free(sample)

    def get_usage(self) -> int:
        """Bytes of the 2 MiB in use."""
        return self._memory.usage

    def get_time(self) -> float:
        """Seconds mixed so far."""
        return mixer.seconds_mixed(self.state)

    def play(self, sample: Sample, *, at: float = 0, **settings: Unpack[Settings]) -> Voice:
        """Start a sample on an idle voice, or else the least important. Other settings take defaults."""
        self._memory.handle_of(sample)  # a clear error for anything else
        voice = min(self._by_last_play, key=Voice._importance)
        values: dict[str, Any] = DEFAULT_SETTINGS | _settings_of(sample)
        # A setting that is not finite would be ignored, and leave that of the voice's last sound.
        values |= {name: value for name, value in dict[str, Any](settings).items() if math.isfinite(value)}
        voice.set(sample, at=at, **values)
        voice.start(at)
        voice.turn += 1
        self._by_last_play.remove(voice)
        self._by_last_play.append(voice)
        return voice

    def set_reverb_params(
        self, room: float = 0.5, damp: float = 0.5, width: float = 1, wet: float = 0.2, dry: float = 0.8
    ) -> None:
        """Freeverb's controls, each from 0 to 1."""
        _set_finite(self.state.reverb, room=room, damp=damp, width=width, wet=wet, dry=dry)

    def play_music(
        self, data: Bytes, loop: bool = False, *, volume: float = 1, fade_in: float = 0, start: float = 0
    ) -> Stream:
        """Stream the contents of a sound file, from `start` seconds in, beside any music that is playing."""
        with decoding("the music"):
            return self._streams.play(bytes(_buffer(data)), bool(loop), volume, fade_in, start)

    def stop_music(self, fade_out: float = 0) -> None:
        """Stop every stream."""
        for stream in self._streams.playing:
            stream.stop(fade_out)

    def init_synth(self, soundfont: Bytes, *, trusted: bool = True) -> None:
        """Load the contents of a SoundFont, for the songs that are played from now on.

        SF3 needs the Vorbis decoder, which is not safe from hostile data, so it must be `trusted`.
        """
        data = bytes(_buffer(soundfont))
        self._font = _read_again(SoundFont, decompressed(data) if trusted else data, [self._font])

    def play_midi(self, midi: Bytes, loop: bool = False) -> None:
        """Play the contents of a MIDI file, in place of the current song."""
        if self._font is None:
            raise AudioError("MIDI needs a SoundFont: call init_synth first")
        song = read_song(_buffer(midi))
        self.stop_midi()
        self._sequencer = Sequencer(song, loop, Synthesizer(self._font, self.state))

    def stop_midi(self) -> None:
        self._sequencer = None

    def set_midi_volume(self, volume: float) -> None:
        _set_finite(self.state, midi_volume=volume)

    def set_midi_reverb(self, on: bool) -> None:
        self.state.midi_reverb = bool(on)

    def mix_frame(self) -> Pcm:
        """The next 800 stereo samples, as a new array. The console calls this after each frame."""
        if self._sequencer:
            self._sequencer.play_frame()
        if self._streams.playing:
            self._streams.mix()
        mixer.finish_frame.bare(self._reference)
        return self._output.copy()

    def save_state(self) -> State:
        """All that the sound to come depends on. Files and samples are shared, not copied."""
        return {
            "mixer": self._saved_fields.save(),
            "voices": self._saved_voices.save_state(),
            "by_last_play": [voice.number for voice in self._by_last_play],
            "reverb": self._delay_lines.save_state(),
            "music": self._streams.save_state(),
            "font": self._font and self._font.data,
            "song": self._sequencer and self._sequencer.save_state(),
        }

    def load_state(self, saved: State) -> None:
        """Go on from a state of this device or of another. After a refusal it is safe, but half loaded."""
        playing, self._sequencer = self._sequencer, None
        self._saved_fields.load(saved["mixer"])
        self._saved_voices.load_state(saved["voices"])
        if sorted(saved["by_last_play"]) != list(range(VOICE_COUNT)):
            raise damaged("order of voices")
        self._by_last_play = [self.voices[number] for number in saved["by_last_play"]]
        self._delay_lines.load_state(saved["reverb"])
        self._streams.load_state(saved["music"])

        # Reading a SoundFont or a song is slow, and rewinding mostly wants the same ones again.
        fonts = [self._font, playing and playing.synthesizer.font]
        self._font = None if saved["font"] is None else _read_again(SoundFont, saved["font"], fonts)
        if (song := saved["song"]) is not None:
            sequencer = Sequencer(
                _read_again(read_song, song["file"], [playing and playing.song]),
                bool(song["loop"]),
                Synthesizer(_read_again(SoundFont, song["font"], [self._font, *fonts]), self.state),
            )
            sequencer.load_state(song)
            self._sequencer = sequencer


def _buffer(data: Bytes) -> Bytes:
    try:
        memoryview(data)
    except TypeError:
        raise AudioError(f"expected bytes, such as a file's contents, not {type(data).__name__}") from None
    return data


def _settings_of(sample: Sample) -> dict[str, Any]:
    loop = {"loop_start": sample.loop[0], "loop_end": sample.loop[1]} if any(sample.loop) else {}
    return {"rate": sample.rate} | loop


def _read_again[T](read: Callable[[bytes], T], data: Any, known: list[Any]) -> T:
    data = checked_bytes(data, "files")
    return next((each for each in known if each and each.data == data), None) or read(data)


def _set_finite(struct: object, **values: float) -> None:
    for name, value in values.items():
        if math.isfinite(value):
            setattr(struct, name, clamp(value, -MAX_VALUE, MAX_VALUE))
