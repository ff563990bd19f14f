"""Point lights, worked out at each vertex.

The stock programs have no constants left for them, and the VU could hold only a few. Here a mesh takes as
many as reach its box, sixteen vertices at a time, and one that none reaches costs nothing.
"""

from dreambox.jit import Span, copy, f32, i32, kernel, reinterpret, scratch, stage, u8
from dreambox.jit.lanes import LANES, Floats, Ints, gather, lane_numbers, maximum, minimum, sqrt, store
from dreambox.sdk.drawing.records import UNSET, Box, Lamp, Part

LIGHT_SIZE = 12  # what a vertex grows by: red, green and blue, as floats
TINY = 1e-30

Points = tuple[Floats, Floats, Floats]


@kernel
def find_lamps(chosen: Span[i32], lamps: Span[Lamp], box: Box, with_baked: bool) -> int:
    """List those that reach a box, and count them."""
    count = 0
    for number in range(len(lamps)):
        lamp, square = lamps[number], 0.0
        for axis in range(3):
            gap = max(box.low[axis] - lamp.position[axis], lamp.position[axis] - box.high[axis], 0.0)
            square += gap * gap
        if square < lamp.reach * lamp.reach and (with_baked or not lamp.baked):
            chosen[count] = number
            count += 1
    return count


@kernel
def strength(lamp: Lamp, at: Points, normal: Points) -> Floats:
    """It falls with the cosine, and smoothly to nothing at the lamp's reach."""
    x, y, z = lamp.position[0] - at[0], lamp.position[1] - at[1], lamp.position[2] - at[2]
    square = x * x + y * y + z * z
    facing = x * normal[0] + y * normal[1] + z * normal[2]
    length = sqrt(square * (normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]))
    nearness = maximum(1 - square * (1 / (lamp.reach * lamp.reach)), 0.0)
    return maximum(facing / maximum(length, TINY), 0.0) * nearness * nearness


@kernel
def turned(m: Span[f32], p: Points) -> Points:
    x, y, z = p
    return x * m[0] + y * m[4] + z * m[8], x * m[1] + y * m[5] + z * m[9], x * m[2] + y * m[6] + z * m[10]


@kernel
def fetch(data: Span[u8], starts: Span[i32], offset: int, change: int, morph: float) -> Points:
    """An input of sixteen vertices, plus `morph` times another. Each is read with the float before it."""
    _, x, y, z = gather(Floats, 4, data[offset - 4 :], starts) if offset else shifted(data, starts)
    if morph:
        _, dx, dy, dz = gather(Floats, 4, data[change - 4 :], starts)
        return x + dx * morph, y + dy * morph, z + dz * morph
    return x, y, z


@kernel
def shifted(data: Span[u8], starts: Span[i32]) -> tuple[Floats, Floats, Floats, Floats]:
    """For a vertex's first input, which has nothing before it."""
    x, y, z, after = gather(Floats, 4, data, starts)
    return after, x, y, z


@stage
def add_light(
    lit: Span[u8],
    part: Part,
    morph: float,
    to_view: Span[f32],
    turn: Span[f32],
    lamps: Span[Lamp],
    chosen: Span[i32],
) -> None:
    """Copy a part's vertices, and end each with its baked light plus that of the chosen lamps."""
    data, stride, baked = part.data, part.stride, part.light_offset
    count, starts, light = len(data) // stride, scratch(i32, LANES), scratch(f32, 48)
    for first in range(0, count, LANES):
        store(starts, 0, Ints(minimum(lane_numbers() + first, count - 1) * stride))
        x, y, z = turned(to_view, fetch(data, starts, 0, part.offsets[4], morph))
        at = x + to_view[12], y + to_view[13], z + to_view[14]
        normal = turned(turn, fetch(data, starts, 12, part.offsets[5], morph))
        red = green = blue = Floats(0)
        if baked != UNSET:
            red, green, blue = fetch(data, starts, baked, baked, 0.0)
        for index in range(len(chosen)):
            lamp = lamps[chosen[index]]
            amount = strength(lamp, at, normal)
            red += amount * lamp.color[0]
            green += amount * lamp.color[1]
            blue += amount * lamp.color[2]
        store(light, 0, red)
        store(light, LANES, green)
        store(light, 2 * LANES, blue)
        for lane in range(min(LANES, count - first)):
            vertex, start = lit[(first + lane) * (stride + LIGHT_SIZE) :], starts[lane]
            copy(vertex, data[start : start + 36])  # a fixed size needs no call
            for extra in range(36, stride, 4):
                copy(vertex[extra:], data[start + extra : start + extra + 4])
            ending = reinterpret(vertex[stride:], f32)
            ending[0], ending[1], ending[2] = light[lane], light[LANES + lane], light[2 * LANES + lane]
