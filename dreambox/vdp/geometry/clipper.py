"""Cuts primitives to the guard band and to what is in front of the eye.

Clipping is slow, and its rounding could open cracks, so it is kept rare. The guard band reaches as far past
the scissor as 32-bit edge functions allow, and the scissor does the rest. Depth is clamped for each pixel, so
there is no near or far plane.

Sixteen primitives are classified at once. The few that need cutting go one at a time, with a vertex's sixteen
components in the lanes.
"""

from typing import Annotated

from dreambox.jit import Span, Struct, f32, i16, i32, i64, kernel, reinterpret, stage
from dreambox.jit.lanes import (
    LANES,
    Floats,
    Ints,
    Mask,
    Shorts,
    bits,
    clamp,
    gather,
    lane_numbers,
    load,
    lowest_bit,
    maximum,
    select,
    store,
)
from dreambox.vdp.geometry.setup import Corners, Setup, component, set_up, value_at
from dreambox.vdp.passes import TriangleList
from dreambox.vdp.state import VertexState
from dreambox.vu.instructions import COL
from dreambox.vu.interpreter import BATCH, Row

NEAREST_W = 1e-20
SIDES = 4
MAX_CORNERS = 3 + SIDES + 1
COMPONENTS = 16  # of the VU's outputs: a vertex fills the lanes


class Clipper(Struct):
    rows: Annotated[Span[Row], COMPONENTS]  # the clipped primitives that wait for setup
    polygons: Annotated[Span[Floats], 2 * MAX_CORNERS]
    keys: Annotated[Span[i32], LANES]
    sources: Annotated[Span[i32], COMPONENTS]
    outputs: Annotated[Span[i16], COMPONENTS]
    bounds: Annotated[Span[f32], SIDES]  # of -x, x, -y and y, over w
    corners: Corners
    count: i64


@kernel
def set_guard_band(clipper: Clipper, state: VertexState) -> None:
    x, y, half_width, half_height = state.middle[0], state.middle[1], state.half_size[0], state.half_size[1]
    bounds, scissor, band = clipper.bounds, state.scissor, state.guard_band
    bounds[0], bounds[1] = (x - scissor.left + band) / half_width, (scissor.right + band - x) / half_width
    bounds[2], bounds[3] = (scissor.bottom + band - y) / half_height, (y - scissor.top + band) / half_height


@kernel
def classify(clipper: Clipper, corners: Corners) -> tuple[int, int]:
    """Bits for the lanes that are finite, and for those that need no clipping."""
    bounds, zero, excess = clipper.bounds, Floats(0), Floats(0)
    for corner in range(3):
        x, y = value_at(corners, 0, corner), value_at(corners, 1, corner)
        z, w = value_at(corners, 2, corner), value_at(corners, 3, corner)
        zero += (x - x) + (y - y) + ((z - z) + (w - w))
        across = maximum(-x - w * bounds[0], x - w * bounds[1])
        down = maximum(-y - w * bounds[2], y - w * bounds[3])
        excess = maximum(excess, maximum(maximum(across, down), NEAREST_W - w))
    return bits(zero == 0), bits(excess <= 0)


@kernel
def beyond(values: tuple[Floats, Floats, Floats], w: tuple[Floats, Floats, Floats], sign: float) -> Mask:
    return (values[0] * sign > w[0]) & (values[1] * sign > w[1]) & (values[2] * sign > w[2])


@kernel
def out_of_sight(corners: Corners) -> int:
    """With a margin, since a line is wider than its ends."""
    x, y, w = component(corners, 0), component(corners, 1), component(corners, 3)
    behind = (w[0] < NEAREST_W) & (w[1] < NEAREST_W) & (w[2] < NEAREST_W)
    return bits(behind | beyond(x, w, 0.5) | beyond(x, w, -0.5) | beyond(y, w, 0.5) | beyond(y, w, -0.5))


@kernel
def distance(clipper: Clipper, plane: int, vertex: Span[f32]) -> float:
    """Not negative on the inside. It agrees with `classify`, so that neighbours share their edges."""
    if plane == SIDES:
        return vertex[3] - Floats(NEAREST_W)[0]  # type: ignore[no-any-return]
    value = vertex[plane >> 1]
    return vertex[3] * clipper.bounds[plane] - (value if plane & 1 else -value)


@kernel
def clip_to_plane(
    clipper: Clipper, plane: int, polygon: Span[Floats], closed: bool, out: Span[Floats]
) -> int:
    count = 0
    for here in range(len(polygon)):
        there = here + 1 if here + 1 < len(polygon) else 0
        near = distance(clipper, plane, reinterpret(polygon[here:], f32))
        far = distance(clipper, plane, reinterpret(polygon[there:], f32))
        if near >= 0 and count < MAX_CORNERS:
            out[count] = polygon[here]
            count += 1
        if (near >= 0) != (far >= 0) and (there or closed) and count < MAX_CORNERS:
            # Always from the inside, so that an edge is cut at the same point in both directions.
            inner, outer = polygon[here], polygon[there]
            if far >= 0:
                inner, outer, near, far = outer, inner, far, near
            out[count] = inner + (outer - inner) * (near / (near - far))
            count += 1
    return count


@kernel
def flush(clipper: Clipper, setup: Setup, state: VertexState, lines: bool, out: TriangleList) -> None:
    w = component(clipper.corners, 3)
    live = (
        (1 << clipper.count) - 1
        & bits((w[0] > 0) & (w[1] > 0) & (w[2] > 0))
        & classify(clipper, clipper.corners)[0]
    )
    set_up(setup, clipper.corners, live, state, lines, out)
    clipper.count = 0


@kernel
def put_corner(clipper: Clipper, corner: int, vertex: Span[Floats]) -> None:
    values, rows = reinterpret(vertex, f32), reinterpret(clipper.rows, f32)[LANES * corner + clipper.count :]
    for i in range(COMPONENTS):
        rows[BATCH * i] = values[i]


@stage
def clip_and_set_up(
    clipper: Clipper,
    setup: Setup,
    corners: Corners,
    live: int,
    inside: int,
    state: VertexState,
    lines: bool,
    out: TriangleList,
) -> None:
    """Whole primitives pass through here with the clipped ones, to keep their order."""
    clipper.corners.rows, clipper.corners.outputs, clipper.corners.keys = (
        clipper.rows,
        clipper.outputs,
        clipper.keys,
    )
    clipper.count = 0
    store(clipper.outputs, 0, Shorts(lane_numbers()))
    store(clipper.sources, 0, Ints(load(Shorts, corners.outputs, 0)) * BATCH)
    values = reinterpret(corners.rows, f32)
    while live:
        lane = lowest_bit(live)
        live &= live - 1
        polygon, spare = clipper.polygons[:MAX_CORNERS], clipper.polygons[MAX_CORNERS:]
        count = 2 if lines else 3
        for corner in range(count):
            (vertex,) = gather(Floats, 1, values[LANES * (corner << lines) + lane :], clipper.sources)
            polygon[corner] = select(lane_numbers() < 4 * COL, vertex, clamp(vertex, 0.0, 1.0))
        for plane in range(0 if inside >> lane & 1 else SIDES + 1):
            count = clip_to_plane(clipper, plane, polygon[:count], not lines, spare)
            polygon, spare = spare, polygon
        for last in range(1 if lines else 2, count):
            put_corner(clipper, 0, polygon)
            put_corner(clipper, 1, polygon[lane & 1 if lines else last - 1 :])
            put_corner(clipper, 2, polygon[last:])
            clipper.keys[clipper.count] = corners.keys[lane]
            clipper.count += 1
            if clipper.count == LANES:
                flush(clipper, setup, state, lines, out)
    if clipper.count:
        flush(clipper, setup, state, lines, out)
