"""`audio_*`. A bad voice, parameter or handle costs the program only that call."""

import contextlib
from collections.abc import Callable, Iterator

from dreambox.audio import AudioError, Sample, mixer
from dreambox.audio.mixer import FAULT_MESSAGES, Fault
from dreambox.audio.voices import VOICE_COUNT, Param
from dreambox.carts.wasm.declarations import Ignored, imported, native
from dreambox.carts.wasm.imports import Imports
from dreambox.carts.wasm.memory import Pointer
from dreambox.carts.wasm.native import devices as fast
from dreambox.jit import address_of, f32, f64

NO_SAMPLE = -1


@contextlib.contextmanager
def _ignoring_refusal() -> Iterator[None]:
    try:
        yield
    except AudioError as error:
        raise Ignored(str(error)) from None


class AudioImports(Imports):
    def state(self) -> int:
        return address_of(self.machine.audio.state)

    def _allocate(self, upload: Callable[[memoryview, int], Sample], data: memoryview, layout: int) -> int:
        try:
            return upload(data, layout).handle
        except AudioError as error:
            self.machine.log.warn(f"a sample was not allocated: {error}")
            return NO_SAMPLE

    def _queue(self, voice: int, param: int, value: float, time: float) -> None:
        if fault := mixer.queue(self.machine.audio.state, voice, param, value, time):
            raise Ignored(f"voice {voice}, parameter {param}: {FAULT_MESSAGES[Fault(fault)]}")

    @imported
    def audio_alloc(self, data: Pointer, length: int, format: int) -> int:
        return self._allocate(self.machine.audio.alloc, data.view(length), format)

    @imported
    def audio_allocCompressed(self, data: Pointer, length: int, block: int) -> int:
        return self._allocate(self.machine.audio.alloc_compressed, data.view(length), block)

    @imported
    def audio_free(self, handle: int) -> None:
        if handle not in self.machine.audio.samples:
            raise Ignored(f"there is no sample {handle}")
        self.machine.audio.free(self.machine.audio.samples[handle])

    @imported
    def audio_getUsage(self) -> int:
        return self.machine.audio.get_usage()

    @native(fast.audio_time)
    def audio_getTime(self) -> f64:
        return self.machine.audio.get_time()

    @native(fast.is_playing)
    def audio_getVoiceState(self, voice: int) -> bool:
        if not 0 <= voice < VOICE_COUNT:
            raise Ignored(f"voice {voice}: {FAULT_MESSAGES[Fault.VOICE]}")
        return self.machine.audio.voices[voice].playing

    @native(fast.queue_integer)
    def audio_queueSetParam_i(self, voice: int, param: int, value: int, time: f64) -> None:
        self._queue(voice, param, value, time)

    @native(fast.queue_float)
    def audio_queueSetParam_f(self, voice: int, param: int, value: f32, time: f64) -> None:
        self._queue(voice, param, value, time)

    @native(fast.queue_start_or_stop, Param.START)
    def audio_queueStartVoice(self, voice: int, time: f64) -> None:
        self._queue(voice, Param.START, 0, time)

    @native(fast.queue_start_or_stop, Param.STOP)
    def audio_queueStopVoice(self, voice: int, time: f64) -> None:
        self._queue(voice, Param.STOP, 0, time)

    @imported
    def audio_setReverbParams(self, room: f32, damp: f32, width: f32, wet: f32, dry: f32) -> None:
        self.machine.audio.set_reverb_params(room, damp, width, wet, dry)

    @imported
    def audio_initSynth(self, soundfont: Pointer, length: int) -> bool:
        with _ignoring_refusal():
            self.machine.audio.init_synth(soundfont.read(length), trusted=False)
        return True

    @imported
    def audio_playMidi(self, midi: Pointer, length: int, loop: bool) -> bool:
        with _ignoring_refusal():
            self.machine.audio.play_midi(midi.read(length), loop)
        return True

    @imported
    def audio_setMidiVolume(self, volume: f32) -> None:
        self.machine.audio.set_midi_volume(volume)

    @imported
    def audio_setMidiReverb(self, on: bool) -> None:
        self.machine.audio.set_midi_reverb(on)
