"""A texture unit: from coordinates to filtered colours.

Fetching is the costly part, so the layout serves it. Every texture is RGBA8, and each level has a border of
the texels that it wraps to. One index then finds all four texels of the linear filter, in two loads a pixel,
and no wrap mode needs a case for the edge. The filter is 16-bit arithmetic with 8-bit weights.

For magnified textures, loading one 4x4 window of texels and shuffling it was tried. Finding the window cost
more than the loads that it saved.
"""

from dreambox.jit import Span, i32, kernel, reinterpret, scratch, stage
from dreambox.jit.lanes import (
    Floats,
    Ints,
    Shorts,
    clamp,
    floor,
    gather,
    maximum,
    multiply_fraction,
    multiply_high,
    nearest,
    shift_unsigned,
    store,
)
from dreambox.vdp.constants import Filter, Wrap
from dreambox.vdp.memory.image import NATIVE, SUBTEXELS
from dreambox.vdp.pixels.color import unpack, write_color
from dreambox.vdp.pixels.slots import Slot
from dreambox.vdp.state import TextureUnit, image_at


@kernel
def position(coordinate: Floats, wrap: int, size: float, bias: float) -> Ints:
    """Subtexels from the border. Any coordinate, even NaN, lands inside the level."""
    if wrap == Wrap.REPEAT:
        return Ints(maximum((coordinate - floor(coordinate)) * size + bias, 1.0))
    if wrap == Wrap.MIRROR:
        coordinate = abs(coordinate - nearest(coordinate * 0.5) * 2)
    return Ints(clamp(coordinate * size + bias, SUBTEXELS, size))


@kernel
def filter_channel(a: Shorts, b: Shorts, c: Shorts, d: Shorts, right: Shorts, below: Shorts) -> Shorts:
    left = SUBTEXELS - right
    upper = multiply_high(a * left + b * right, (SUBTEXELS - below) << 7)
    return multiply_fraction(upper + multiply_high(c * left + d * right, below << 7), 4096)


@kernel
def filter_pair(
    a: Shorts, b: Shorts, c: Shorts, d: Shorts, right: Shorts, below: Shorts
) -> tuple[Shorts, Shorts]:
    """The channels in the low and in the high bytes."""
    low = filter_channel(a & 255, b & 255, c & 255, d & 255, right, below)
    a, b, c, d = shift_unsigned(a, 8), shift_unsigned(b, 8), shift_unsigned(c, 8), shift_unsigned(d, 8)
    return low, filter_channel(a, b, c, d, right, below)


@stage
def sample(slots: Span[Slot], number: int, unit: TextureUnit) -> None:
    """Fetching has a loop of its own, so that the indices are in memory well before it needs them."""
    image, linear = image_at(unit.image), unit.filter == Filter.LINEAR
    texels, wrap_u, wrap_v = image.texels, unit.wraps[0], unit.wraps[1]
    bias = (SUBTEXELS / 2 if linear else SUBTEXELS) + 0.5
    for index in range(len(slots)):
        slot = slots[index]
        level, coordinates = image.levels[slot.levels >> 8 * number & 255], slot.coordinates[2 * number :]
        x = position(coordinates[0], wrap_u, level.subtexels[0], bias)
        y = position(coordinates[1], wrap_v, level.subtexels[1], bias)
        slot.indices[0] = (y >> 8) * level.pitch + (x >> 8) + level.start
        slot.weights[0], slot.weights[1] = Shorts(x & 255), Shorts(y & 255)
    for index in range(len(slots)):
        slot = slots[index]
        indices, color = reinterpret(slot.indices, i32), slot.channels[4 * number :]
        if linear:
            upper = gather(Shorts, 4, texels, indices)
            lower = gather(Shorts, 4, texels[image.levels[slot.levels >> 8 * number & 255].pitch :], indices)
            right, below = slot.weights[0], slot.weights[1]
            color[0], color[1] = filter_pair(upper[0], upper[2], lower[0], lower[2], right, below)
            color[2], color[3] = filter_pair(upper[1], upper[3], lower[1], lower[3], right, below)
        else:
            red_green, blue_alpha = gather(Shorts, 2, texels, indices)
            write_color(color, unpack(red_green, blue_alpha))


@kernel
def either_side(coordinate: Floats, unit: TextureUnit, axis: int, wide: int) -> tuple[Ints, Ints]:
    """The stored texels half a native one before and after, if `wide`; otherwise, the nearest twice."""
    image = image_at(unit.image)
    wrap, size = unit.wraps[axis], image.levels[0].subtexels[axis]
    half = wide * (SUBTEXELS / 2) / image.levels[NATIVE].subtexels[axis]
    before = position(coordinate - half, wrap, size, SUBTEXELS + 0.5)
    return before >> 8, position(coordinate + half, wrap, size, SUBTEXELS + 0.5) >> 8


@kernel
def fetch(texels: Span[i32], places: Ints) -> tuple[Shorts, ...]:
    indices = scratch(i32, 16)
    store(indices, 0, places)
    return gather(Shorts, 2, texels, indices)


@stage
def sample_widely(slots: Span[Slot], number: int, unit: TextureUnit, axes: int) -> None:
    """For a blur's taps on an enlarged image, a filter one native texel wide. `axes` has a bit for each."""
    level, half = image_at(unit.image).levels[0], Shorts(SUBTEXELS // 2)
    texels = image_at(unit.image).texels[level.start :]
    for index in range(len(slots)):
        coordinates, color = slots[index].coordinates[2 * number :], slots[index].channels[4 * number :]
        left, right = either_side(coordinates[0], unit, 0, axes & 1)
        above, below = either_side(coordinates[1], unit, 1, axes >> 1)
        a, b = fetch(texels, above * level.pitch + left), fetch(texels, above * level.pitch + right)
        c, d = fetch(texels, below * level.pitch + left), fetch(texels, below * level.pitch + right)
        color[0], color[1] = filter_pair(a[0], b[0], c[0], d[0], half, half)
        color[2], color[3] = filter_pair(a[1], b[1], c[1], d[1], half, half)
