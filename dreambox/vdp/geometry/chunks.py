"""The job that turns a chunk's vertices into triangles: assemble, run the VU, clip, set up.

Each lane holds one whole primitive, from the VU to setup, so no stage has to move vertices between lanes.
The price is that the VU runs on every corner, which `sharing` avoids where that pays. A chunk has a list of
triangles to itself, so the threads share nothing, and the tiles read the lists in turn.
"""

from dreambox.jit import Span, Struct, address_of, entry, i32, kernel, prefetch, span_at
from dreambox.jit.lanes import LANES, Ints, lane_numbers, load, minimum, select
from dreambox.vdp.constants import Topology
from dreambox.vdp.geometry.clipper import Clipper, classify, clip_and_set_up, out_of_sight, set_guard_band
from dreambox.vdp.geometry.rectangles import join_halves
from dreambox.vdp.geometry.setup import Corners, Setup, set_up
from dreambox.vdp.geometry.sharing import Shared, may_share, recall, run_distinct
from dreambox.vdp.geometry.sprites import fit_sprites
from dreambox.vdp.passes import NOWHERE, TRIANGLE_SIZE, Chunk, Meter, Pass, Run, TriangleList, charge
from dreambox.vdp.state import VERTEX_STATE_SIZE, VertexState, image_at
from dreambox.vu.interpreter import Batch, load_constants, run_batch
from dreambox.vu.planner import Plan

MAX_PREFETCH = 4096  # bytes, since a stride may be huge


class GeometrySpace(Struct):
    batch: Batch
    shared: Shared
    setup: Setup
    clipper: Clipper
    corners: Corners


@kernel
def vertex_numbers(topology: int, primitives: Ints, corner: int) -> Ints:
    """Of one corner of each primitive. A line is two primitives."""
    odd = primitives & 1
    if topology == Topology.TRIANGLES:
        return primitives * 3 + corner
    if topology == Topology.TRIANGLE_STRIP:
        return primitives + (odd ^ corner if corner < 2 else Ints(2))
    line_start = primitives - odd if topology == Topology.LINES else primitives >> 1
    return line_start + (odd + corner >> 1)


@kernel
def prefetch_ahead(batch: Batch, run: Run, out: TriangleList) -> None:
    """The next batch's vertices, and room for its triangles. Another core had both last."""
    start, end = batch.starts[0][0], batch.starts[2][LANES - 1]
    prefetch(address_of(run.data) + end, min(end - start, MAX_PREFETCH))
    half = LANES // 2 * TRIANGLE_SIZE  # about half of them face away
    prefetch(address_of(out.triangles[out.count :]) + half, half)


@kernel
def prefetch_start(run: Run) -> None:
    """What its first batch needs. The cart's thread wrote it all."""
    prefetch(run.state, VERTEX_STATE_SIZE)
    prefetch(address_of(run.data), min(len(run.data), MAX_PREFETCH // 2))
    prefetch(run.following, 1)


@kernel
def draw_run(space: GeometrySpace, run: Run, keys: Span[i32], out: TriangleList) -> None:
    plan, state = span_at(Plan, run.plan, 1)[0], span_at(VertexState, run.state, 1)[0]
    batch, corners, lines = space.batch, space.corners, run.topology <= Topology.LINE_STRIP
    corners.rows, corners.outputs = batch.rows, plan.outputs
    load_constants(batch, plan, state.bindings)
    set_guard_band(space.clipper, state)
    stride = state.bindings.stride
    sharing = may_share(plan, stride, run.extent, run.count) and run_distinct(
        space.shared, batch, plan, state.bindings, run.data, 3 * run.count
    )
    for first in range(0, run.count, LANES):
        primitives = minimum(lane_numbers() + first, run.count - 1)
        for corner in range(3):
            batch.starts[corner] = vertex_numbers(run.topology, primitives, corner) * (
                1 if sharing else stride
            )
        prefetch_ahead(batch, run, out)
        if sharing:
            recall(space.shared, batch, plan)
        else:
            run_batch(batch, plan, state.bindings, run.data)
        corners.keys = keys[first:]
        finite, inside = classify(space.clipper, corners)
        live = (1 << min(run.count - first, LANES)) - 1 & finite
        if live & ~inside:
            live &= ~out_of_sight(corners)
        if live & ~inside:
            clip_and_set_up(space.clipper, space.setup, corners, live, inside, state, lines, out)
        elif live:
            set_up(space.setup, corners, live, state, lines, out)


@kernel
def whole_reach(out: TriangleList) -> int:
    reach = 0
    for shift in range(0, 32, 8):
        least = Ints(127)
        for first in range(0, out.count, LANES):
            reaches = select(lane_numbers() < out.count - first, load(Ints, out.reaches, first), NOWHERE)
            least = minimum(least, reaches >> shift & 127)
        field = 127
        for lane in range(LANES):
            field = min(field, least[lane])
        reach |= field << shift
    return reach


@entry
def draw_chunk(chunk: Chunk, index: int, space: GeometrySpace) -> int:
    owner = span_at(Pass, chunk.owner, 1)[0]
    out, address, done = owner.lists[index], chunk.first_run, 0
    prefetch(address_of(chunk.keys), 4 * chunk.count)
    out.count = out.has_flat = 0
    if charge(span_at(Meter, owner.meter, 1)[0], owner.account, 0):
        while address:
            run = span_at(Run, address, 1)[0]
            prefetch_start(run)
            draw_run(space, run, chunk.keys[done:], out)
            address, done = run.following, done + run.count
    surface = image_at(owner.target).surface
    if surface.scale > 1:
        fit_sprites(owner, out, surface)
    if out.has_flat:
        join_halves(owner, out)
    owner.reaches[index] = whole_reach(out)
    return 0
