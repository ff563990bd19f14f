"""Triangle setup, sixteen at a time: project, snap, cull, and work out what the tiles will need.

Most of a game's triangles are a few pixels large, so setup costs as much as filling them, and it runs in
lanes. Corners snap to fixed point, which makes coverage exact: neighbours share an edge with no gap and no
overlap. Attributes become planes around corner 0, so that their precision does not depend on where the
triangle lies. A line is widened to two triangles, and needs no rasterizer of its own.
"""

from typing import TYPE_CHECKING, Any

from dreambox.jit import Span, Struct, address_of, i16, i32, i64, kernel, reinterpret, scratch, span_at, stage
from dreambox.jit.lanes import (
    LANES,
    Floats,
    Ints,
    Mask,
    bits,
    clamp,
    gather,
    lane_numbers,
    load,
    maximum,
    minimum,
    nearest,
    select,
    store,
)
from dreambox.vdp.constants import Winding
from dreambox.vdp.memory.surface import TILE_HEIGHT, TILE_WIDTH, Surface
from dreambox.vdp.passes import (
    OFFSET,
    PERSPECTIVE,
    SCISSORED,
    SMOOTH,
    TINTED,
    TRIANGLE_VECTORS,
    UPRIGHT,
    Triangle,
    TriangleList,
    in_lanes,
    reach_of,
)
from dreambox.vdp.pixels.color import ONE, WHOLE
from dreambox.vdp.state import VertexState, cut_box
from dreambox.vu.instructions import COL, OCOL, TEX
from dreambox.vu.interpreter import Row

MAX_SUBPIXEL_BITS = 8
# The clipper cuts what goes more pixels than this past the scissor.
GUARD_BAND, NARROW_GUARD_BAND = 640, 256
MARGIN = 32  # beyond that, for the clipper's rounding and a line's width
SMALLEST_UPRIGHT = 150  # pixels in its box; a smaller one does not repay the making of a grid
TILE_WIDTH_BITS, TILE_HEIGHT_BITS = TILE_WIDTH.bit_length() - 1, TILE_HEIGHT.bit_length() - 1

if TYPE_CHECKING:
    TriangleLanes = Any
else:
    TriangleLanes = in_lanes(Triangle)
Three = tuple[Floats, Floats, Floats]
Snapped = tuple[Ints, Ints, Ints]


class Corners(Struct):
    """Sixteen primitives as the VU left them: `rows[outputs[component]].parts[corner]`."""

    rows: Span[Row]
    outputs: Span[i16]
    keys: Span[i32]


class Setup(Struct):
    lanes: TriangleLanes


@kernel
def value_at(corners: Corners, index: int, corner: int) -> Floats:
    return corners.rows[corners.outputs[index]].parts[corner]


@kernel
def component(corners: Corners, index: int) -> Three:
    parts = corners.rows[corners.outputs[index]].parts
    return parts[0], parts[1], parts[2]


@kernel
def edges_fit(state: VertexState, surface: Surface) -> bool:
    """In 32 bits. An edge function reaches the guard band's area, in pixels, times the subpixels in one."""
    border = 2 * (state.guard_band + MARGIN)
    return (surface.width + border) * (surface.height + border) << state.subpixel_bits < 1 << 31


@kernel
def aim_at(state: VertexState, surface: Surface) -> None:
    """Work out the part of the state that depends on the target.

    A large surface gets a narrower guard band, and then fewer subpixels. No target at 1x needs either.
    """
    cut_box(state.scissor, state.viewport, surface)
    state.scale, state.guard_band, state.subpixel_bits = surface.scale, GUARD_BAND, MAX_SUBPIXEL_BITS
    if not edges_fit(state, surface):
        state.guard_band = NARROW_GUARD_BAND
    while not edges_fit(state, surface):
        state.subpixel_bits -= 1
    for axis in range(2):
        state.half_size[axis] = state.viewport[2 + axis] * surface.scale / 2
        state.middle[axis] = state.viewport[axis] * surface.scale + state.half_size[axis]


@kernel
def snap(value: Floats, state: VertexState, axis: int) -> Ints:
    """Subpixels from the centre of pixel 0. Here and below, `pixel` is how many make one."""
    pixel, scissor, reach = 1 << state.subpixel_bits, state.scissor, state.guard_band + MARGIN
    first, last = (scissor.top, scissor.bottom) if axis else (scissor.left, scissor.right)
    half_size = -state.half_size[axis] if axis else state.half_size[axis]
    subpixels = value * (half_size * pixel) + (state.middle[axis] - 0.5) * pixel
    return Ints(nearest(clamp(subpixels, (first - reach) * pixel, (last + reach) * pixel)))


@kernel
def project(corners: Corners, inverse_w: Three, state: VertexState, axis: int) -> Snapped:
    a, b, c = component(corners, axis)
    return (
        snap(a * inverse_w[0], state, axis),
        snap(b * inverse_w[1], state, axis),
        snap(c * inverse_w[2], state, axis),
    )


@kernel
def widen_along(ends: Snapped, major: Mask, length: Ints, pixel: int, scale: int) -> Snapped:
    # Going backwards, one subpixel more makes the fill rule keep the first pixel and not the last.
    shift = select(major & (ends[2] < ends[0]), Ints(1), 0)
    if scale > 1:  # start where the first native pixel does, so that the corners of a box are filled
        direction = clamp(Floats(ends[2] - ends[0]) / Floats(maximum(length, 1)), -1.0, 1.0)
        shift -= Ints(nearest(direction * (pixel * (scale - 1) // 2)))
    half = select(major, 0, Ints(pixel * scale // 2))
    middle = select(lane_numbers() & 1 == 0, half, -half)
    return ends[0] + shift - half, ends[1] + shift + middle, ends[2] + shift + half


@kernel
def widen_lines(x: Snapped, y: Snapped, pixel: int, scale: int) -> tuple[Snapped, Snapped]:
    """Lanes (a, a, b) and (a, b, b) become a band that is one native pixel across the line's shorter axis."""
    width, height = abs(x[2] - x[0]), abs(y[2] - y[0])
    flat, length = width >= height, maximum(width, height)
    return widen_along(x, flat, length, pixel, scale), widen_along(y, ~flat, length, pixel, scale)


@kernel
def doubled_area(x: Snapped, y: Snapped) -> Floats:
    """Negative when anticlockwise on the screen. Integers are exact for small ones, even if they wrap."""
    x1, y1, x2, y2 = x[1] - x[0], y[1] - y[0], x[2] - x[0], y[2] - y[0]
    rough = Floats(x1) * Floats(y2) - Floats(x2) * Floats(y1)
    return select(abs(rough) < 2.0**30, Floats(x1 * y2 - x2 * y1), rough)


@kernel
def pixel_range(snapped: Snapped, low: int, high: int, shift: int) -> tuple[Ints, Ints, Mask]:
    """The first and last pixel centre within both, and whether the bounds cut any off."""
    first = minimum(minimum(snapped[0], snapped[1]), snapped[2]) + ((1 << shift) - 1) >> shift
    last = maximum(maximum(snapped[0], snapped[1]), snapped[2]) - 1 >> shift
    return maximum(first, low), minimum(last, high), (first < low) | (last > high)


@kernel
def set_edge(
    to: Span[Ints], x: Snapped, y: Snapped, start: int, end: int, clockwise: Mask, shift: int
) -> None:
    across, down = y[end] - y[start], x[start] - x[end]
    across, down = select(clockwise, -across, across), select(clockwise, -down, down)
    bias = select((across > 0) | ((across == 0) & (down > 0)), 0, Ints(1))  # the top-left rule
    within_pixel = across * (x[start] & (1 << shift) - 1) + down * (y[start] & (1 << shift) - 1)
    whole_pixels = across * (x[start] >> shift) + down * (y[start] >> shift)
    to[0], to[1], to[2] = across, down, (-within_pixel - bias >> shift) - whole_pixels


@kernel
def to_channel(value: Floats) -> Ints:
    return Ints(clamp(value, 0.0, 1.0) * ONE + 0.5)


@kernel
def set_channel(corners: Corners, index: int, usual: int) -> tuple[Ints, Ints, Ints, Ints]:
    """An attribute, and what is nonzero where it starts from other than the usual value."""
    a, b, c = component(corners, index)
    first = to_channel(a)
    return first, to_channel(b) - first, to_channel(c) - first, first ^ usual


@kernel
def set_colors(to: Span[Ints], corners: Corners, output: int, usual: int, live: int, flag: int) -> int:
    """Returns the flags that the colours call for."""
    unusual = varying = Ints(0)
    for pair in range(2):
        a = set_channel(corners, 4 * output + 2 * pair, usual)
        b = set_channel(corners, 4 * output + 2 * pair + 1, usual)
        to[3 * pair] = a[0] | a[1] << 16
        to[3 * pair + 1] = a[2] & 0xFFFF | b[0] << 16
        to[3 * pair + 2] = b[1] & 0xFFFF | b[2] << 16
        unusual |= a[3] | b[3]
        varying |= a[1] | a[2] | b[1] | b[2]
    if bits(varying != 0) & live:
        return flag | SMOOTH
    return flag if bits(unusual != 0) & live else 0


@kernel
def set_slopes(to: Span[Floats], values: Three, weights: tuple[Floats, Floats, Floats, Floats]) -> None:
    rise1, rise2 = values[1] - values[0], values[2] - values[0]
    to[0], to[1] = rise1 * weights[0] + rise2 * weights[2], rise1 * weights[1] + rise2 * weights[3]


@kernel
def set_planes(
    lanes: TriangleLanes, corners: Corners, x: Snapped, y: Snapped, area: Floats, pixel: int
) -> None:
    scale = pixel / area
    # The slopes of each corner's weight on the screen.
    x1, y1 = Floats(y[2] - y[0]) * scale, Floats(x[0] - x[2]) * scale
    x2, y2 = Floats(y[0] - y[1]) * scale, Floats(x[1] - x[0]) * scale
    lanes.origin[0], lanes.origin[1] = Floats(x[0]) * (1 / pixel), Floats(y[0]) * (1 / pixel)
    z, w = component(corners, 2), component(corners, 3)
    lanes.depth[2] = z[0] / w[0]
    set_slopes(lanes.depth, (lanes.depth[2], z[1] / w[1], z[2] / w[2]), (x1, y1, x2, y2))
    near1, near2 = w[0] / w[1], w[0] / w[2]
    lanes.inverse_w[0] = (near1 - 1) * x1 + (near2 - 1) * x2
    lanes.inverse_w[1] = (near1 - 1) * y1 + (near2 - 1) * y2
    slopes = x1 * near1, y1 * near1, x2 * near2, y2 * near2
    lanes.weights[0], lanes.weights[1] = slopes[0] * WHOLE, slopes[1] * WHOLE
    lanes.weights[2], lanes.weights[3] = slopes[2] * WHOLE, slopes[3] * WHOLE
    for i in range(4):
        values, planes = component(corners, 4 * TEX + i), lanes.coordinates[6 * (i >> 1) :]
        set_slopes(planes[2 * (i & 1) :], values, slopes)
        planes[4 + (i & 1)] = values[0]


@kernel
def append(setup: Setup, live: int, reaches: Ints, colored: int, out: TriangleList) -> None:
    """Every lane is stored, but only a live one moves the end of the list on: there is no branch to miss.

    A triangle's last vector is only for its colours.
    """
    places, count = scratch(i32, 16), out.count
    store(places, 0, reaches)  # or LLVM would work each one out on its own
    for lane in range(LANES):
        out.reaches[count], places[lane] = places[lane], count
        count += live >> lane & 1
    out.count = count
    source, to = (
        span_at(i32, address_of(setup.lanes), LANES * LANES * TRIANGLE_VECTORS),
        reinterpret(out.triangles, Ints),
    )
    words = scratch(i32, 16)  # where each word of the lanes starts
    store(words, 0, lane_numbers() * LANES)
    for first in range(0, LANES, 4):
        if live >> first & 15:
            for vector in range(TRIANGLE_VECTORS if colored else TRIANGLE_VECTORS - 1):
                four = gather(Ints, 4, source[LANES * LANES * vector + first :], words)
                for i in range(4):
                    to[TRIANGLE_VECTORS * places[first + i] + vector] = four[i]


@stage
def set_up(
    setup: Setup, corners: Corners, live: int, state: VertexState, lines: bool, out: TriangleList
) -> None:
    """`live` has a bit for each lane to draw. Those lie inside the guard band, in front of the eye."""
    w = component(corners, 3)
    inverse_w = 1 / w[0], 1 / w[1], 1 / w[2]
    scissor, shift, pixel = state.scissor, state.subpixel_bits, 1 << state.subpixel_bits
    x, y = project(corners, inverse_w, state, 0), project(corners, inverse_w, state, 1)
    if lines:
        x, y = widen_lines(x, y, pixel, state.scale)
    area = doubled_area(x, y)
    live &= bits(area != 0)
    if state.culling and not lines:
        live &= bits(area < 0) if state.winding == Winding.CCW else bits(area > 0)
    left, right, cut_across = pixel_range(x, scissor.left, scissor.right, shift)
    top, bottom, cut_down = pixel_range(y, scissor.top, scissor.bottom, shift)
    live &= bits((left <= right) & (top <= bottom))
    if not live:
        return
    lanes = setup.lanes
    lanes.box[0], lanes.box[1] = left | top << 16, right | bottom << 16
    set_edge(lanes.edges, x, y, 0, 1, area > 0, shift)
    set_edge(lanes.edges[3:], x, y, 1, 2, area > 0, shift)
    set_edge(lanes.edges[6:], x, y, 2, 0, area > 0, shift)
    set_planes(lanes, corners, x, y, area, pixel)
    flags = set_colors(lanes.colors, corners, COL, ONE, live, TINTED)
    if reinterpret(corners.outputs, i64)[OCOL]:  # else the program leaves it zero
        flags |= set_colors(lanes.offset_colors, corners, OCOL, 0, live, OFFSET)
    if bits((w[0] != w[1]) | (w[0] != w[2])) & live:
        flags |= PERSPECTIVE
    if bits(cut_across | cut_down) & live:
        flags |= SCISSORED
    lanes.key = load(Ints, corners.keys, 0) | flags
    if not flags & (PERSPECTIVE | SMOOTH):
        out.has_flat = 1
        slopes, large = lanes.coordinates, (right + 1 - left) * (bottom + 1 - top) >= SMALLEST_UPRIGHT
        lanes.key |= select(large & (slopes[0] != 0) & (slopes[1] == 0) & (slopes[2] == 0), Ints(UPRIGHT), 0)
    first_x, last_x = left >> TILE_WIDTH_BITS, right >> TILE_WIDTH_BITS
    reaches = reach_of(first_x, top >> TILE_HEIGHT_BITS, last_x, bottom >> TILE_HEIGHT_BITS)
    append(setup, live, reaches, flags & (TINTED | OFFSET), out)
