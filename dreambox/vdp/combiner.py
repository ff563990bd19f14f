"""The two combiner stages, and the offset colour."""

from dreambox.jit import kernel
from dreambox.jit.lanes import Floats, Ints, Shorts, add_saturated, clamp, nearest
from dreambox.vdp.color import ONE, Color, each, grey, minus, plus, read_color, times
from dreambox.vdp.constants import Combiner
from dreambox.vdp.passes import OFFSET, TINTED
from dreambox.vdp.slots import Slot
from dreambox.vdp.state import PixelState


@kernel
def rescale(product: Ints) -> Shorts:
    """For products of two values that may both lie outside 0..1."""
    return Shorts(Ints(nearest(Floats(product) * (1 / ONE))))


@kernel
def scaled(a: Shorts, b: Shorts) -> Shorts:
    return rescale(Ints(a) * Ints(b))


@kernel
def signed_product(a: Shorts, b: Shorts) -> Ints:
    return Ints(a + a - ONE) * Ints(b + b - ONE)


@kernel
def combine(op: int, a: Color, b: Color) -> Color:
    """For MUL, `b` must be from 0 to 1."""
    if op == Combiner.MUL:
        return each(times, a, b)
    if op == Combiner.ADD:
        return each(plus, a, b)
    if op == Combiner.SUB:
        return each(minus, a, b)
    if op == Combiner.MIX:
        return each(add_saturated, a, each(scaled, each(minus, b, a), grey(b[3])))
    if op == Combiner.DOT3:
        return grey(
            rescale(signed_product(a[0], b[0]) + signed_product(a[1], b[1]) + signed_product(a[2], b[2]))
        )
    return a


@kernel
def saturate(value: Shorts, highest: Shorts) -> Shorts:
    return clamp(value, 0, highest)


@kernel
def combined_color(slot: Slot, state: PixelState, key: int) -> Color:
    """What goes to the blender, from 0 to ONE."""
    white = grey(Shorts(ONE))
    color = read_color(slot.lookups[0].color) if state.units[0].image else white
    if state.units[1].image or state.texture_op != Combiner.MUL:
        color = combine(
            state.texture_op, color, read_color(slot.lookups[1].color) if state.units[1].image else white
        )
    if key & TINTED or state.vertex_op != Combiner.MUL:
        other = read_color(slot.color) if key & TINTED else white
        if not state.texture_first and state.vertex_op != Combiner.MUL:
            color, other = other, color
        color = combine(state.vertex_op, color, other)
    if key & OFFSET:
        color = each(add_saturated, color, read_color(slot.offset_color))
    return each(saturate, color, white)
