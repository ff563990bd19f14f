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
from dreambox.vdp.memory.image import SUBTEXELS
from dreambox.vdp.pixels.color import all_channels, per_channel, plus, unpack, write_color
from dreambox.vdp.pixels.slots import Slot
from dreambox.vdp.state import TextureUnit, image_at

BOX_POINTS = 8  # as many as the widest box has stored texels across, and as a 16-bit sum holds


@kernel
def bias_of(unit: TextureUnit) -> float:
    return (SUBTEXELS / 2 if unit.filter == Filter.LINEAR else SUBTEXELS) + 0.5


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
    bias = bias_of(unit)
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


@stage
def sample_widely(slots: Span[Slot], number: int, unit: TextureUnit, widths: int) -> None:
    """For a blur's taps on an enlarged image: the mean over a box, whose sides are 0 to 2 native texels.

    `widths` has two bits for each side. The points that stand for the box share no row and no column.
    """
    image, indices = image_at(unit.image), scratch(i32, 16)
    level, middle = image.levels[0], (BOX_POINTS - 1) / 2
    # A little short, so that a point on the line between two texels takes the inner one on both sides.
    spacing = (1 - 1 / 32) * SUBTEXELS * level.scale / BOX_POINTS
    across, down = (widths & 3) * spacing / level.subtexels[0], (widths >> 2) * spacing / level.subtexels[1]
    for index in range(len(slots)):
        coordinates, total = slots[index].coordinates[2 * number :], all_channels(Shorts(0))
        for column in range(BOX_POINTS):
            row = column // 2 + column % 2 * (BOX_POINTS // 2)
            u = coordinates[0] + (column - middle) * across
            v = coordinates[1] + (row - middle) * down
            x = position(u, unit.wraps[0], level.subtexels[0], SUBTEXELS + 0.5)
            y = position(v, unit.wraps[1], level.subtexels[1], SUBTEXELS + 0.5)
            store(indices, 0, (y >> 8) * level.pitch + (x >> 8) + level.start)
            red_green, blue_alpha = gather(Shorts, 2, image.texels, indices)
            total = per_channel(plus, total, unpack(red_green, blue_alpha))
        share = all_channels(Shorts((1 << 16) // BOX_POINTS))
        write_color(slots[index].channels[4 * number :], per_channel(multiply_high, total, share))
