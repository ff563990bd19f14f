"""Gives each fragment its perspective-correct attributes, in a slot.

Fragments of one block that do not overlap share a slot, so the later stages waste few lanes on small
triangles and on the edges between large ones.
"""

from dreambox.jit import Span, i16, i32, kernel, reinterpret, u8
from dreambox.jit.lanes import Floats, Ints, Mask, Shorts, clamp, float_bits, multiply_fraction, select
from dreambox.vdp.color import ONE, WHOLE
from dreambox.vdp.passes import OFFSET, PERSPECTIVE, SMOOTH, TINTED, Triangle
from dreambox.vdp.rasterizer import Fragment
from dreambox.vdp.slots import Slot
from dreambox.vdp.state import PixelState, Unit, image_at
from dreambox.vdp.surface import BLOCK, BLOCKS_ACROSS, lane_x, lane_y, lanes_of

Pair = tuple[Floats, Floats]
MIDDLE, RIGHT, BELOW = 5, 6, 9  # lanes


@kernel
def corner_weights(triangle: Triangle, left: int, top: int) -> Pair:
    x, y = Floats(lane_x() + left) - triangle.origin[0], Floats(lane_y() + top) - triangle.origin[1]
    slopes = triangle.slopes
    first, second = x * slopes[0] + y * slopes[1], x * slopes[2] + y * slopes[3]
    if triangle.key & PERSPECTIVE:
        w = 1 / (x * slopes[4] + y * slopes[5] + 1)
        return first * w, second * w
    return first, second


@kernel
def coordinates(triangle: Triangle, unit: int, weights: Pair) -> Pair:
    c = triangle.coordinates[6 * unit :]
    return weights[0] * c[1] + weights[1] * c[2] + c[0], weights[0] * c[4] + weights[1] * c[5] + c[3]


@kernel
def mip_level(unit: Unit, uv: Pair) -> int:
    """round(log2 r), from the exponent of r squared, in the middle of the block."""
    if not unit.last_level:
        return 0
    (u, v), scales = uv, image_at(unit.image).levels[0].scales
    ux, uy = (u[RIGHT] - u[MIDDLE]) * scales[0], (u[BELOW] - u[MIDDLE]) * scales[0]
    vx, vy = (v[RIGHT] - v[MIDDLE]) * scales[1], (v[BELOW] - v[MIDDLE]) * scales[1]
    exponent = max(float_bits(ux * ux + vx * vx) >> 23 & 255, float_bits(uy * uy + vy * vy) >> 23 & 255)
    return min(max((exponent - 127 + 1 >> 1) - 8, 0), unit.last_level)  # the 8 is for subtexels


@kernel
def put_coordinates(to: Span[Floats], uv: Pair, mine: Mask) -> None:
    to[0], to[1] = select(mine, uv[0], to[0]), select(mine, uv[1], to[1])


@kernel
def as_fraction(weight: Floats) -> Shorts:
    return Shorts(Ints(clamp(weight * WHOLE + 0.5, 0.0, WHOLE)))


@kernel
def put_colors(
    to: Span[Shorts], packed: Span[i32], smooth: int, first: Shorts, second: Shorts, mine: Mask
) -> None:
    c = reinterpret(packed, i16)
    if smooth:
        for i in range(4):
            value = (
                multiply_fraction(first, c[3 * i + 1]) + multiply_fraction(second, c[3 * i + 2]) + c[3 * i]
            )
            to[i] = select(mine, clamp(value, 0, ONE), to[i])
    else:
        for i in range(4):
            to[i] = select(mine, c[3 * i], to[i])


@kernel
def interpolate(
    slots: Span[Slot],
    used: int,
    last_slots: Span[u8],
    fragment: Fragment,
    triangle: Triangle,
    state: PixelState,
    left: int,
    top: int,
) -> int:
    """`last_slots` has the slot that each block last took. Returns how many slots are now in use."""
    block, mask, key = fragment.block, fragment.mask, triangle.key
    weights = corner_weights(
        triangle, left + block % BLOCKS_ACROSS * BLOCK, top + block // BLOCKS_ACROSS * BLOCK
    )
    uv0 = uv1 = weights
    levels = 0
    if state.units[0].image:
        uv0 = coordinates(triangle, 0, weights)
        levels = mip_level(state.units[0], uv0)
    if state.units[1].image:
        uv1 = coordinates(triangle, 1, weights)
        levels |= mip_level(state.units[1], uv1) << 8

    index = last_slots[block]
    last = slots[index]
    shared = (index < used) & ((last.block ^ block | last.mask & mask | last.levels ^ levels) == 0)
    index = used + (index - used & -shared)
    last_slots[block] = index
    slot, mine = slots[index], lanes_of(mask)
    slot.block, slot.mask, slot.levels = block, mask | last.mask & -shared, levels

    if state.units[0].image:
        put_coordinates(slot.lookups[0].coordinates, uv0, mine)
    if state.units[1].image:
        put_coordinates(slot.lookups[1].coordinates, uv1, mine)
    first = second = Shorts(0)
    if key & SMOOTH:
        first, second = as_fraction(weights[0]), as_fraction(weights[1])
    if key & TINTED:
        put_colors(slot.color, triangle.colors, key & SMOOTH, first, second, mine)
    if key & OFFSET:
        put_colors(slot.offset_color, triangle.offset_colors, key & SMOOTH, first, second, mine)
    return used + 1 - shared
