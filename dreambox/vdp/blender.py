"""Blends a colour into a block of the target."""

from dreambox.jit import kernel
from dreambox.jit.lanes import Shorts, multiply_fraction, select
from dreambox.vdp.color import ONE, WHOLE, Color, each, fraction, grey, minus, pack_pair, plus, unpack
from dreambox.vdp.combiner import saturate
from dreambox.vdp.constants import Equation, Factor
from dreambox.vdp.state import PixelState
from dreambox.vdp.surface import Pixels, lanes_of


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
def blend(pixels: Pixels, mask: int, color: Color, state: PixelState) -> None:
    red_green, blue_alpha = pixels.red_green, pixels.blue_alpha
    if not state.opaque:
        old = unpack(red_green, blue_alpha)
        source = weighted(color, state.source_factor, color, old)
        destination = weighted(old, state.destination_factor, color, old)
        if state.equation == Equation.ADD:
            color = each(plus, source, destination)
        elif state.equation == Equation.SUBTRACT:
            color = each(minus, source, destination)
        else:
            color = each(minus, destination, source)
        color = each(saturate, color, grey(Shorts(ONE)))
    mine = lanes_of(mask)
    pixels.red_green = select(mine, pack_pair(color[0], color[1]), red_green)
    pixels.blue_alpha = select(mine, pack_pair(color[2], color[3]), blue_alpha)
