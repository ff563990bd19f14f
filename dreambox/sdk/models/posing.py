"""Samples animations, mixes poses, and works out where each node lies.

A pose is one array of floats: a matrix for each node, then each node's state, then the morph weights. A
character has a hundred channels, and NumPy took longer to start on each than this takes for them all.
"""

import math

from dreambox.formats.models.contents import ROTATION, SCALE, STATE_SIZE, Curve
from dreambox.jit import Span, Struct, copy, entry, f32, i32, kernel, scratch, span_at, stage
from dreambox.sdk.drawing.matrices import multiply

NEARLY_PARALLEL = 0.9999  # a cosine; between such quaternions a straight line is as good as the arc


class Skeleton(Struct):
    parents: Span[i32]
    matrices: Span[f32]
    rest: Span[f32]  # the states and the weights


class Channel(Struct):
    start: i32
    width: i32
    is_rotation: i32
    curve: i32
    keys: i32
    first_time: i32
    first_value: i32


class Track(Struct):
    channels: Span[Channel]
    times: Span[f32]
    values: Span[f32]


@kernel
def states_of(skeleton: Skeleton, pose: int) -> Span[f32]:
    return span_at(f32, pose + 64 * len(skeleton.parents), len(skeleton.rest))


@stage
def turn_between(result: Span[f32], start: Span[f32], end: Span[f32], amount: float) -> None:
    """Along the shorter arc, at an even rate. Halving the arc until it is nearly straight needs no acos."""
    a, b, cosine = scratch(f32, 4), scratch(f32, 4), 0.0
    for i in range(4):
        cosine += start[i] * end[i]
    for i in range(4):
        a[i], b[i] = start[i], -end[i] if cosine < 0 else end[i]
    cosine = abs(cosine)
    while cosine < NEARLY_PARALLEL:
        cosine = math.sqrt((1 + cosine) / 2)
        middle = b if amount < 0.5 else a
        for i in range(4):
            middle[i] = (a[i] + b[i]) * (0.5 / cosine)
        amount = 2 * amount if amount < 0.5 else 2 * amount - 1
    for i in range(4):
        result[i] = a[i] + (b[i] - a[i]) * amount


@kernel
def key_before(times: Span[f32], seconds: float) -> int:
    low, high = 0, len(times)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if times[middle] <= seconds else (low, middle)
    return low


@kernel
def sample_channel(result: Span[f32], channel: Channel, track: Track, seconds: float) -> None:
    times, width = track.times[channel.first_time : channel.first_time + channel.keys], channel.width
    key, cubic = key_before(times, seconds), channel.curve == Curve.CUBICSPLINE
    values = track.values[channel.first_value + width * (3 * key + 1 if cubic else key) :]
    if channel.curve == Curve.STEP or key == channel.keys - 1 or not seconds > times[key]:
        copy(result, values[:width])
        return
    span = times[key + 1] - times[key]
    t = (seconds - times[key]) / span
    if cubic:
        ease, leaving, arriving = t * t * (3 - 2 * t), span * t * (1 - t) * (1 - t), span * t * t * (t - 1)
        for i in range(width):
            value = values[i] + (values[3 * width + i] - values[i]) * ease
            result[i] = value + leaving * values[width + i] + arriving * values[2 * width + i]
    elif channel.is_rotation:
        turn_between(result, values, values[4:], t)
    else:
        for i in range(width):
            result[i] = values[i] + (values[width + i] - values[i]) * t


@kernel
def set_matrix(m: Span[f32], state: Span[f32]) -> None:
    x, y, z, w = state[ROTATION], state[ROTATION + 1], state[ROTATION + 2], state[ROTATION + 3]
    square = x * x + y * y + z * z + w * w
    s = 2 / square if square > 0 else 0.0
    m[0], m[1], m[2] = 1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)
    m[4], m[5], m[6] = s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)
    m[8], m[9], m[10] = s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)
    for axis in range(3):
        for row in range(3):
            m[4 * axis + row] *= state[SCALE + axis]
        m[4 * axis + 3], m[12 + axis] = 0, state[axis]
    m[15] = 1


@stage
def place_nodes(skeleton: Skeleton, pose: int) -> None:
    states, matrices = states_of(skeleton, pose), span_at(f32, pose, 16 * len(skeleton.parents))
    for node in range(len(skeleton.parents)):
        matrix, parent = matrices[16 * node :], skeleton.parents[node]
        set_matrix(matrix, states[STATE_SIZE * node :])
        if len(skeleton.matrices):
            multiply(matrix, skeleton.matrices[16 * node :], matrix)
        if parent >= 0:
            multiply(matrix, matrices[16 * parent :], matrix)


@entry
def sample(skeleton: Skeleton, track: Track, seconds: float, pose: int) -> None:
    """What the track does not set is at rest."""
    states = states_of(skeleton, pose)
    copy(states, skeleton.rest)
    for number in range(len(track.channels)):
        channel = track.channels[number]
        sample_channel(states[channel.start :], channel, track, seconds)
    place_nodes(skeleton, pose)


@entry
def mix(skeleton: Skeleton, first: int, second: int, amount: float, pose: int) -> None:
    a, b, states = states_of(skeleton, first), states_of(skeleton, second), states_of(skeleton, pose)
    for i in range(len(states)):
        states[i] = a[i] + (b[i] - a[i]) * amount
    for start in range(ROTATION, STATE_SIZE * len(skeleton.parents), STATE_SIZE):
        turn_between(states[start:], a[start:], b[start:], amount)
    place_nodes(skeleton, pose)
