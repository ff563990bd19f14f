"""Blends a colour into a block of the target."""

from dreambox.jit import Span, kernel
from dreambox.jit.lanes import Shorts, maximum, minimum, multiply_fraction, select
from dreambox.vdp.constants import Equation, Factor
from dreambox.vdp.memory.surface import Tile, lanes_of
from dreambox.vdp.pixels.color import (
    ONE,
    WHOLE,
    Color,
    each,
    fraction,
    grey,
    minus,
    pack_pair,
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
        return grey(Shorts(0))
    inversion = Shorts(WHOLE * (factor & 1))
    plain = factor & ~1
    if plain == Factor.SRC_ALPHA:
        weights = grey(weight(source[3], inversion))
    elif plain == Factor.DST_ALPHA:
        weights = grey(weight(destination[3], inversion))
    else:
        weights = each(weight, source if plain == Factor.SRC_COLOR else destination, grey(inversion))
    return each(multiply_fraction, color, weights)


@kernel
def blended(color: Color, old: Color, equation: int, source_factor: int, destination_factor: int) -> Color:
    source, destination = (
        weighted(color, source_factor, color, old),
        weighted(old, destination_factor, color, old),
    )
    if equation == Equation.ADD:
        return each(minimum, each(plus, source, destination), grey(Shorts(ONE)))
    if equation == Equation.REVERSE_SUBTRACT:
        source, destination = destination, source
    return each(maximum, each(minus, source, destination), grey(Shorts(0)))


@kernel
def blend_all(
    slots: Span[Slot], place: int, tile: Tile, opaque: bool, settings: tuple[int, int, int]
) -> None:
    for index in range(len(slots)):
        slot = slots[index]
        pixels, color, mine = tile.pixels[slot.block], read_color(slot.channels[place:]), lanes_of(slot.mask)
        red_green, blue_alpha = pixels.red_green, pixels.blue_alpha
        if not opaque:
            color = blended(color, unpack(red_green, blue_alpha), *settings)
        pixels.red_green = select(mine, pack_pair(color[0], color[1]), red_green)
        pixels.blue_alpha = select(mine, pack_pair(color[2], color[3]), blue_alpha)


@kernel
def blend(slots: Span[Slot], place: int, tile: Tile, state: PixelState) -> None:
    """Passing the commonest settings as constants gives each a loop that makes no choices."""
    settings = state.equation, state.source_factor, state.destination_factor
    if state.opaque:
        blend_all(slots, place, tile, True, settings)
    elif settings == TRANSLUCENT:
        blend_all(slots, place, tile, False, TRANSLUCENT)
    elif settings == GLOWING:
        blend_all(slots, place, tile, False, GLOWING)
    else:
        blend_all(slots, place, tile, False, settings)
