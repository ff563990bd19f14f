"""One of the 32 sample voices.

A voice keeps its parameters as the cart gave them, and works out its speed, loop and fade afresh for each
stretch that is mixed. So an event only stores a number, and parameters may change in any order.
"""

import enum
from typing import Annotated

from dreambox.audio.arithmetic import clamp, ratio
from dreambox.audio.playback import FRAME_SAMPLES, SAMPLE_RATE, Cursor, add_panned, resample
from dreambox.jit import Span, Struct, f64, i16, kernel, scratch

VOICE_COUNT = 32
FADED_OUT = 1e-9  # not 0, which rounding may miss


class Param(enum.IntEnum):
    VOLUME = 0
    PITCH = 1
    DETUNE = 2
    PAN = 3
    SAMPLE = 4
    RATE = 5
    LOOP = 6
    LOOP_START = 7
    LOOP_END = 8
    REVERB = 9
    FADE_IN = 10
    FADE_OUT = 11
    START = 12
    STOP = 13


DEFAULT_RATE = 44_100
DEFAULTS = {Param.VOLUME: 1, Param.PITCH: 1, Param.RATE: DEFAULT_RATE}  # the rest are 0


class VoiceState(Struct):
    cursor: Cursor
    params: Annotated[Span[f64], len(Param)]
    fade: float
    stopping: int
    waiting_events: int


@kernel
def set_param(voice: VoiceState, param: int, value: float, pcm: Span[i16]) -> None:
    voice.params[param] = value
    if param == Param.SAMPLE:
        voice.cursor.pcm = pcm
    elif param == Param.START:
        voice.cursor.position, voice.cursor.playing, voice.stopping = 0, 1, 0
        voice.fade = 0.0 if voice.params[Param.FADE_IN] > 0 else 1.0
    elif param == Param.STOP:
        voice.stopping = 1
        if voice.params[Param.FADE_OUT] <= 0:
            voice.cursor.playing = 0


@kernel
def mix_voice(voice: VoiceState, bus: Span[float]) -> None:
    params, length = voice.params, len(voice.cursor.pcm)
    speed = params[Param.RATE] / SAMPLE_RATE * params[Param.PITCH] * ratio(params[Param.DETUNE])
    loop_start, loop_end = max(int(params[Param.LOOP_START]), 0), int(params[Param.LOOP_END])
    if not 0 < loop_end < length:
        loop_end = length
    mono = scratch(f64, FRAME_SAMPLES)[: len(bus) // 2]
    count = resample(voice.cursor, mono, speed, loop_start, loop_end if params[Param.LOOP] else 0)

    seconds, direction = (params[Param.FADE_OUT], -1) if voice.stopping else (params[Param.FADE_IN], 1)
    slope = direction / max(seconds * SAMPLE_RATE, 1.0)
    add_panned(bus, mono[:count], params[Param.VOLUME], params[Param.PAN], voice.fade, slope)
    voice.fade = clamp(voice.fade + slope * count, 0.0, 1.0)
    if voice.stopping and voice.fade < FADED_OUT:
        voice.cursor.playing = 0
