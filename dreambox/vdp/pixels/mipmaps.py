"""Chooses mip levels, for sixteen fragments at a time.

Done one fragment at a time, this long chain of dependent steps takes half of the interpolator's time.
"""

from dreambox.jit import Span, i32, i64, kernel, scratch, stage, u8
from dreambox.jit.lanes import Floats, Ints, bit_cast, clamp, gather, lane_numbers, maximum, minimum, store
from dreambox.vdp.constants import TEXTURE_UNITS
from dreambox.vdp.memory.image import NATIVE
from dreambox.vdp.memory.surface import BLOCK, BLOCKS_ACROSS, BLOCKS_ACROSS_BITS, BLOCKS_DOWN
from dreambox.vdp.passes import Triangle
from dreambox.vdp.pixels.rasterizer import BLOCK_SHIFT, Fragments
from dreambox.vdp.state import PixelState, image_at

ORIGIN, COORDINATES = Triangle.origin.offset, Triangle.coordinates.offset
MIDDLE = (BLOCK - 1) / 2

Pair = tuple[Floats, Floats]


@kernel
def gradient(slopes: Pair, place: Pair, w: Floats, inverse_w: Pair, size: float) -> Pair:
    """Of a coordinate on the screen, in texels a pixel."""
    rise, scale = (slopes[0] * place[0] + slopes[1] * place[1]) * w, w * size
    return (slopes[0] - rise * inverse_w[0]) * scale, (slopes[1] - rise * inverse_w[1]) * scale


@stage
def find_levels(
    queue: Fragments, fragments: Span[i64], lists: Span[u8], state: PixelState, out: Span[i32]
) -> None:
    """A byte for each unit: round(log2 r), from the exponent of r squared in the middle of the block."""
    indices = scratch(i32, 16)
    store(indices, 0, minimum(lane_numbers(), len(fragments) - 1))
    blocks, triangles = gather(Ints, 2, fragments, indices)
    store(indices, 0, triangles)
    origin_x, origin_y, inverse_x, inverse_y = gather(Floats, 4, lists[ORIGIN:], indices)
    blocks >>= BLOCK_SHIFT
    x = Floats((blocks & BLOCKS_ACROSS - 1) * BLOCK + queue.left) + MIDDLE - origin_x
    y = Floats((blocks >> BLOCKS_ACROSS_BITS & BLOCKS_DOWN - 1) * BLOCK + queue.top) + MIDDLE - origin_y
    w, levels = 1 / (x * inverse_x + y * inverse_y + 1), Ints(0)
    for number in range(TEXTURE_UNITS):
        unit = state.units[number]
        if unit.last_level:
            ux, uy, vx, vy = gather(Floats, 4, lists[COORDINATES + 24 * number :], indices)
            size = image_at(unit.image).levels[NATIVE]
            u = gradient((ux, uy), (x, y), w, (inverse_x, inverse_y), size.width)
            v = gradient((vx, vy), (x, y), w, (inverse_x, inverse_y), size.height)
            square = maximum(u[0] * u[0] + v[0] * v[0], u[1] * u[1] + v[1] * v[1])
            exponent = (bit_cast(Ints, square) >> 23 & 255) - 127
            levels |= clamp(exponent + 1 >> 1, 0, unit.last_level) << 8 * number
    store(out, 0, levels)


@kernel
def choose_levels(
    queue: Fragments, fragments: Span[i64], lists: Span[u8], state: PixelState, out: Span[i32]
) -> None:
    if state.units[0].last_level | state.units[1].last_level:
        find_levels(queue, fragments, lists, state, out)
    else:
        store(out, 0, Ints(0))
