"""The two combiner stages, and the offset colour.

Nothing is compiled for a draw's settings. Each stage makes its choice once for a list of slots and then runs
a short loop, so interpreting the settings costs little. A stage that would multiply by white is skipped, and
only names the place where its operand already lies.
"""

from dreambox.jit import Span, kernel, stage
from dreambox.jit.lanes import Floats, Ints, Shorts, add_saturated, clamp, nearest
from dreambox.vdp.constants import Combiner
from dreambox.vdp.passes import OFFSET, TINTED
from dreambox.vdp.pixels.color import (
    ONE,
    Color,
    all_channels,
    minus,
    per_channel,
    plus,
    read_color,
    times,
    write_color,
)
from dreambox.vdp.pixels.slots import OFFSET_COLOR, TEXEL, VERTEX_COLOR, Slot
from dreambox.vdp.state import PixelState

WHITE = -1
FLAT = 16  # added to a place: every slot takes the first's colour there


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
def apply(op: int, a: Color, b: Color) -> Color:
    """For MUL, `b` must be from 0 to 1."""
    if op == Combiner.MUL:
        return per_channel(times, a, b)
    if op == Combiner.ADD:
        return per_channel(plus, a, b)
    if op == Combiner.SUB:
        return per_channel(minus, a, b)
    if op == Combiner.MIX:
        return per_channel(
            add_saturated, a, per_channel(scaled, per_channel(minus, b, a), all_channels(b[3]))
        )
    if op == Combiner.DOT3:
        return all_channels(
            rescale(signed_product(a[0], b[0]) + signed_product(a[1], b[1]) + signed_product(a[2], b[2]))
        )
    return a


@kernel
def saturate(value: Shorts, highest: Shorts) -> Shorts:
    return clamp(value, 0, highest)


@kernel
def operand(slots: Span[Slot], index: int, place: int) -> Color:
    if place == WHITE:
        return all_channels(Shorts(ONE))
    return read_color(slots[0 if place & FLAT else index].channels[place & ~FLAT :])


@stage
def run_stage(slots: Span[Slot], op: int, a: int, b: int) -> int:
    """Operands and the result are places among the slots' channels, or WHITE."""
    if op == Combiner.NONE or (op == Combiner.MUL and b == WHITE):
        return a
    if op == Combiner.MUL and a == WHITE:
        return b
    if op == Combiner.MUL and b & FLAT:  # by far the commonest, so it has loops that make no choices
        tint = operand(slots, 0, b)
        for index in range(len(slots)):
            channels = slots[index].channels
            write_color(channels[TEXEL:], apply(Combiner.MUL, read_color(channels[a:]), tint))
    elif op == Combiner.MUL:
        for index in range(len(slots)):
            channels = slots[index].channels
            write_color(
                channels[TEXEL:], apply(Combiner.MUL, read_color(channels[a:]), read_color(channels[b:]))
            )
    else:
        for index in range(len(slots)):
            write_color(
                slots[index].channels[TEXEL:], apply(op, operand(slots, index, a), operand(slots, index, b))
            )
    return TEXEL


@kernel
def combine(slots: Span[Slot], state: PixelState, key: int, flat: int) -> int:
    """Returns the place of what goes to the blender, which is from 0 to ONE. `flat` is FLAT or 0."""
    texel = run_stage(
        slots, state.texture_op, 0 if state.units[0].image else WHITE, 4 if state.units[1].image else WHITE
    )
    a, b = texel, VERTEX_COLOR + flat if key & TINTED else WHITE
    if not state.texture_first and state.vertex_op != Combiner.MUL:
        a, b = b, a
    place = run_stage(slots, state.vertex_op, a, b)
    if 0 <= place < FLAT and not key & OFFSET and max(state.texture_op, state.vertex_op) <= Combiner.MUL:
        return place
    for index in range(len(slots)):
        color = operand(slots, index, place)
        if key & OFFSET:
            color = per_channel(add_saturated, color, operand(slots, index, OFFSET_COLOR + flat))
        write_color(slots[index].channels[TEXEL:], per_channel(saturate, color, all_channels(Shorts(ONE))))
    return TEXEL
