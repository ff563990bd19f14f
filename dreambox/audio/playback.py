"""What voices and MIDI notes share: reading a sample at any speed, and adding the result to a bus.

A position is fixed point, so that it never drifts and a loop wraps exactly, however the frame is cut into
stretches. Reading and adding are two loops, since a MIDI note has its filter between them.
"""

from dreambox.audio.arithmetic import clamp, sine
from dreambox.jit import Span, Struct, i16, kernel, stage

SAMPLE_RATE = 48_000
FRAME_SAMPLES = 800
FRACTION_BITS = 32
ONE = 1 << FRACTION_BITS
MAX_SPEED = 1 << 20
TAPS = 4  # frames that a cubic passes through

# Far too small to hear. Added to a filter's input, it keeps a dying tail out of the slow denormal numbers.
DENORMAL_GUARD = 1e-20


class Cursor(Struct):
    pcm: Span[i16]
    position: int  # 32.32 fixed point
    playing: int


@stage
def resample(cursor: Cursor, out: Span[float], speed: float, loop_start: int, loop_end: int) -> int:
    """Fill `out` by linear interpolation, as far as the sample lasts, and return how far that is.

    A loop that is empty or outside the sample is no loop.
    """
    pcm, position, count = cursor.pcm, cursor.position, 0
    looping = 0 <= loop_start < loop_end <= len(pcm)
    end, after_end = (loop_end, loop_start) if looping else (len(pcm), len(pcm) - 1)
    # Rounded up, so that at a speed such as 1/3 a sample does not outlast its time.
    step = int(clamp(speed, 0, MAX_SPEED) * ONE + 0.999)
    while True:
        if position >= end * ONE:
            if not looping:
                cursor.playing = 0
                break
            position = loop_start * ONE + (position - end * ONE) % ((end - loop_start) * ONE)
        if count == len(out):
            break
        index = position >> FRACTION_BITS
        here, following = pcm[index], pcm[index + 1 if index + 1 < end else after_end]
        out[count] = (here * ONE + (following - here) * (position & (ONE - 1))) / ONE
        position += step
        count += 1
    cursor.position = position
    return count


@stage
def add_panned(
    bus: Span[float], mono: Span[float], volume: float, pan: float, level: float, slope: float
) -> None:
    """Add to a stereo bus at constant power, while `level` moves by `slope` a sample within 0 to 1."""
    left, right = volume * sine((1 - pan) / 8), volume * sine((1 + pan) / 8)
    for i in range(len(mono)):
        value = mono[i] * clamp(level + slope * (i + 1), 0.0, 1.0)
        bus[2 * i] += value * left
        bus[2 * i + 1] += value * right


@kernel
def add_stereo(
    bus: Span[float], frames: Span[i16], position: int, step: int, gain: float, slope: float
) -> None:
    """Resample music along Catmull-Rom cubics, which keep the treble that straight lines would dull.

    Position 0 is the second of the frames.
    """
    for i in range(2 * FRAME_SAMPLES):
        place = position + (i >> 1) * step
        at, t = 2 * (place >> FRACTION_BITS) + (i & 1), (place & (ONE - 1)) / ONE
        a, b, c, d = frames[at], frames[at + 2], frames[at + 4], frames[at + 6]
        value = b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
        bus[i] += value * (gain + slope * (i >> 1))
