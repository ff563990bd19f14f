"""The device's native state, and the ways into it. Other native code may call the kernels here.

A frame is mixed in stretches that end where the next event is due. So each change lands on its exact sample,
while the loops over samples never look at the queue. Everything adds into two buses of float64, one of which
feeds the reverb, and is rounded once, on the way out.

It is scalar code on the cart's thread: a frame is only 800 samples, and adding the voices in a fixed order is
what gives the same bits on every CPU. The state is one struct so that a WebAssembly cart's calls can queue
events without passing through Python.
"""

import enum
from typing import Annotated

from dreambox.audio.adpcm import HEADER_SIZE, decode_block
from dreambox.audio.arithmetic import MAX_VALUE, clamp
from dreambox.audio.events import MAX_EVENTS, EventQueue, drop_first, push
from dreambox.audio.playback import FRAME_SAMPLES, SAMPLE_RATE, add_stereo
from dreambox.audio.reverb import Reverb, add_reverb
from dreambox.audio.synth.notes import NOTE_COUNT, Note, mix_note
from dreambox.audio.voices import VOICE_COUNT, Param, VoiceState, mix_voice, set_param
from dreambox.jit import Span, Struct, entry, f64, fill, i16, i32, kernel, stage, u8

OUTPUT_GAIN = 0.5

# Events are timed in fractions of a sample. Rounding to these absorbs the error in a time such as
# n / 48000, and keeps events in order of time within one sample.
TICKS = 256


class Fault(enum.IntEnum):
    """Why an event was ignored."""

    NONE = 0
    VOICE = 1
    PARAM = 2
    SAMPLE = 3
    QUEUE_FULL = 4


FAULT_MESSAGES = {
    Fault.VOICE: f"there is no such voice: they are 0 to {VOICE_COUNT - 1}",
    Fault.PARAM: f"there is no such voice parameter: they are 0 to {max(Param)}",
    Fault.SAMPLE: "that sample was freed, or never allocated",
    Fault.QUEUE_FULL: f"{MAX_EVENTS:,} audio events are already waiting",
}


class SampleSlot(Struct):
    pcm: Span[i16]
    allocated: int


class Mixer(Struct):
    now: int  # samples mixed so far
    samples: Span[SampleSlot]  # by handle
    queue: EventQueue
    voices: Annotated[Span[VoiceState], VOICE_COUNT]
    notes: Annotated[Span[Note], NOTE_COUNT]
    midi_volume: float
    master_volume: float  # the song's own
    midi_reverb: int
    reverb: Reverb
    dry: Annotated[Span[f64], 2 * FRAME_SAMPLES]
    send: Annotated[Span[f64], 2 * FRAME_SAMPLES]
    output: Annotated[Span[i16], 2 * FRAME_SAMPLES]


@kernel
def seconds_mixed(mixer: Mixer) -> float:
    return mixer.now / SAMPLE_RATE


@kernel
def is_finite(value: float) -> bool:
    return value - value == 0


@stage
def queue_event(mixer: Mixer, voice: int, param: int, value: float, time: float) -> int:
    """Set a voice's parameter at a time, and return a Fault. Any arguments are safe."""
    if not 0 <= voice < VOICE_COUNT:
        return Fault.VOICE
    if not 0 <= param <= Param.STOP:
        return Fault.PARAM
    if not (is_finite(value) and is_finite(time)):
        return Fault.NONE
    value = clamp(value, -MAX_VALUE, MAX_VALUE)
    handle = int(value) if param == Param.SAMPLE else 0
    if param == Param.SAMPLE and not (0 <= handle < len(mixer.samples) and mixer.samples[handle].allocated):
        return Fault.SAMPLE
    due = int(clamp(time, 0.0, MAX_VALUE) * (SAMPLE_RATE * TICKS) + 0.5)
    if due <= mixer.now * TICKS:
        set_param(mixer.voices[voice], param, value, mixer.samples[handle].pcm)
    elif mixer.queue.count < MAX_EVENTS:
        event = push(mixer.queue, due)
        event.voice, event.param, event.value, event.pcm = voice, param, value, mixer.samples[handle].pcm
        mixer.voices[voice].waiting_events += 1
    else:
        return Fault.QUEUE_FULL
    return Fault.NONE


@stage
def apply_events(mixer: Mixer, before: int) -> int:
    """Apply the events due before a tick. Return the next one's place in this frame, or the frame's end."""
    while mixer.queue.count:
        event = mixer.queue.heap[0]
        if event.due >= before:
            return min(event.due // TICKS - mixer.now, FRAME_SAMPLES)
        set_param(mixer.voices[event.voice], event.param, event.value, event.pcm)
        mixer.voices[event.voice].waiting_events -= 1
        drop_first(mixer.queue)
    return FRAME_SAMPLES


@entry
def queue(mixer: Mixer, voice: int, param: int, value: float, time: float) -> int:
    return queue_event(mixer, voice, param, value, time)


@entry
def mix_notes(mixer: Mixer, start: i32, stop: i32) -> None:
    """Add the MIDI notes to a part of the coming frame."""
    bus = (mixer.send if mixer.midi_reverb else mixer.dry)[2 * start : 2 * stop]
    for number in range(NOTE_COUNT):
        if mixer.notes[number].cursor.playing:
            mix_note(mixer.notes[number], bus, mixer.midi_volume * mixer.master_volume)


@entry
def mix_stream(
    mixer: Mixer, frames: Span[i16], position: int, step: int, gain: float, final_gain: float
) -> None:
    """Add music to the coming frame."""
    add_stereo(mixer.dry, frames, position, step, gain, (final_gain - gain) / FRAME_SAMPLES)


@entry
def finish_frame(mixer: Mixer) -> None:
    """Add the voices and the reverb, and empty the buses into the output."""
    start = 0
    while start < FRAME_SAMPLES:
        stop = apply_events(mixer, (mixer.now + start + 1) * TICKS)
        for number in range(VOICE_COUNT):
            voice = mixer.voices[number]
            if voice.cursor.playing:
                mix_voice(
                    voice, (mixer.send if voice.params[Param.REVERB] else mixer.dry)[2 * start : 2 * stop]
                )
        start = stop
    mixer.now += FRAME_SAMPLES
    apply_events(mixer, mixer.now * TICKS + 1)  # these must precede what the cart now queues for the past

    add_reverb(mixer.reverb, mixer.send, mixer.dry)
    for i in range(2 * FRAME_SAMPLES):
        mixer.output[i] = int(clamp(mixer.dry[i] * OUTPUT_GAIN + 32768.5, 0.0, 65535.0)) - 32768
    fill(mixer.dry, 0)
    fill(mixer.send, 0)


@entry
def decode_adpcm(data: Span[u8], block_size: int, step_sizes: Span[i16], pcm: Span[i16]) -> None:
    length = 2 * (block_size - HEADER_SIZE)
    for n in range(len(data) // block_size):
        decode_block(data[n * block_size :], step_sizes, pcm[n * length : (n + 1) * length])


ENTRIES = (queue, mix_notes, mix_stream, finish_frame, decode_adpcm)
