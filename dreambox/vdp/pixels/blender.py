"""Blends a colour into a block of the target.

One function covers all 300 settings. The commonest call it with constants, so that LLVM makes each a loop
with no choices in it; the rest share a loop that chooses for each block.
"""

from dreambox.jit import Span, kernel
from dreambox.jit.lanes import Shorts, maximum, minimum, multiply_fraction, select
from dreambox.vdp.constants import Equation, Factor
from dreambox.vdp.memory.surface import Pixels, Tile, lanes_of
from dreambox.vdp.pixels.color import (
    ONE,
    WHOLE,
    Color,
    all_channels,
    fraction,
    minus,
    pack_pair,
    per_channel,
    plus,
    read_color,
    unpack,
)
from dreambox.vdp.pixels.slots import Slot
from dreambox.vdp.state import PixelState

TRANSLUCENT = int(Equation.ADD), int(Factor.SRC_ALPHA), int(Factor.ONE_MINUS_SRC_ALPHA)
GLOWING = int(Equation.ADD), int(Factor.SRC_ALPHA), int(Factor.ONE)


@kernel
def weight(value: Shorts, inversion: Shorts) -> Shorts:
    return fraction(value) ^ inversion


@kernel
def weighted(color: Color, factor: int, source: Color, destination: Color) -> Color:
    if factor == Factor.ONE:
        return color
    if factor == Factor.ZERO:
        return all_channels(Shorts(0))
    inversion = Shorts(WHOLE * (factor & 1))
    plain = factor & ~1
    if plain == Factor.SRC_ALPHA:
        weights = all_channels(weight(source[3], inversion))
    elif plain == Factor.DST_ALPHA:
        weights = all_channels(weight(destination[3], inversion))
    else:
        weights = per_channel(
            weight, source if plain == Factor.SRC_COLOR else destination, all_channels(inversion)
        )
    return per_channel(multiply_fraction, color, weights)


@kernel
def blended(color: Color, old: Color, equation: int, source_factor: int, destination_factor: int) -> Color:
    source, destination = (
        weighted(color, source_factor, color, old),
        weighted(old, destination_factor, color, old),
    )
    if equation == Equation.ADD:
        return per_channel(minimum, per_channel(plus, source, destination), all_channels(Shorts(ONE)))
    if equation == Equation.REVERSE_SUBTRACT:
        source, destination = destination, source
    return per_channel(maximum, per_channel(minus, source, destination), all_channels(Shorts(0)))


@kernel
def write_block(pixels: Pixels, mask: int, color: Color) -> None:
    mine, red_green, blue_alpha = lanes_of(mask), pixels.red_green, pixels.blue_alpha
    pixels.red_green = select(mine, pack_pair(color[0], color[1]), red_green)
    pixels.blue_alpha = select(mine, pack_pair(color[2], color[3]), blue_alpha)


@kernel
def blend_all(
    slots: Span[Slot], place: int, tile: Tile, opaque: bool, settings: tuple[int, int, int]
) -> None:
    for index in range(len(slots)):
        slot = slots[index]
        pixels, color = tile.pixels[slot.block], read_color(slot.channels[place:])
        if not opaque:
            color = blended(color, unpack(pixels.red_green, pixels.blue_alpha), *settings)
        write_block(pixels, slot.mask, color)


@kernel
def blend(slots: Span[Slot], place: int, tile: Tile, state: PixelState) -> None:
    settings = state.equation, state.source_factor, state.destination_factor
    if state.opaque:
        blend_all(slots, place, tile, True, settings)
    elif settings == TRANSLUCENT:
        blend_all(slots, place, tile, False, TRANSLUCENT)
    elif settings == GLOWING:
        blend_all(slots, place, tile, False, GLOWING)
    else:
        blend_all(slots, place, tile, False, settings)
