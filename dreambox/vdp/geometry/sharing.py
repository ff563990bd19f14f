"""Runs a long VU program once for each distinct vertex of a run, and not for every corner.

The console has no indices, so a mesh repeats most vertices, and a strip's serve three primitives each. A
table finds vertices whose bytes came earlier. Moving the results back into the corners' lanes costs about as
much as a plain transform, so a short program is better run on every corner.
"""

from typing import Annotated

from dreambox.jit import Span, Struct, f32, i32, i64, kernel, reinterpret, scratch, stage, u8, u16
from dreambox.jit.lanes import LANES, Floats, Ints, bits, gather, load, store, store_interleaved
from dreambox.vdp.passes import CHUNK_PRIMITIVES
from dreambox.vu.instructions import OUTPUTS
from dreambox.vu.interpreter import BATCH, PADDING, PARTS, Batch, Bindings, run_batch
from dreambox.vu.planner import Plan

FEWEST_STEPS, FEWEST_PRIMITIVES = 20, 2 * LANES
MAX_VERTICES = 3 * CHUNK_PRIMITIVES
OUTPUT_COUNT, OUTPUT_FLOATS = len(OUTPUTS), 4 * MAX_VERTICES
TABLE_BITS = 11
SCRAMBLE = 0x1E3779B97F4A7C15


class Shared(Struct):
    results: Annotated[
        Span[f32], OUTPUT_COUNT * OUTPUT_FLOATS
    ]  # for each output, a vec4 for each distinct vertex
    starts: Annotated[Span[i32], MAX_VERTICES + BATCH]  # of the distinct vertices, in bytes
    places: Annotated[Span[i32], MAX_VERTICES + LANES]  # of each vertex among those
    # By hash, the last vertex that had it. It is never cleared, since what it says is checked.
    table: Annotated[Span[u16], 1 << TABLE_BITS]


@kernel
def may_share(plan: Plan, stride: int, extent: int, primitives: int) -> bool:
    """`extent` is how many bytes of a vertex the program reads."""
    is_comparable = extent <= stride and 8 <= stride <= PADDING and stride % 4 == 0
    return is_comparable and plan.step_count >= FEWEST_STEPS and primitives >= FEWEST_PRIMITIVES


@kernel
def find_distinct(shared: Shared, data: Span[u8], stride: int) -> int:
    """Returns how many there are."""
    count, words = 0, (1 << stride // 4) - 1
    for vertex in range((len(data) - PADDING) // stride):
        start = vertex * stride
        head, tail = reinterpret(data[start:], i64)[0], reinterpret(data[start + stride - 8 :], i64)[0]
        digest = (head + (tail >> 7)) * SCRAMBLE >> 64 - TABLE_BITS & (1 << TABLE_BITS) - 1
        earlier = min(shared.table[digest], vertex)
        differences = bits(load(Ints, data, start) != load(Ints, data, earlier * stride)) & words
        shared.table[digest], shared.starts[count], shared.places[vertex] = vertex, start, count
        original = vertex if differences else earlier
        shared.places[vertex] = shared.places[original]
        count += original == vertex
    return count


@stage
def run_distinct(
    shared: Shared, batch: Batch, plan: Plan, bindings: Bindings, data: Span[u8], corners: int
) -> bool:
    """Unless they are so many, for this number of corners, that it would not pay."""
    count, four = find_distinct(shared, data, bindings.stride), scratch(Floats, 4)
    if 3 * count > 2 * corners:
        return False
    for part in range(PARTS):
        store(shared.starts, count + LANES * part, Ints(0))
    for first in range(0, count, BATCH):
        for part in range(PARTS):
            batch.starts[part] = load(Ints, shared.starts, first + LANES * part)
        run_batch(batch, plan, bindings, data)
        for output in range(OUTPUT_COUNT):
            for part in range(PARTS if is_written(plan, output) else 0):
                for i in range(4):
                    four[i] = batch.rows[plan.outputs[4 * output + i]].parts[part]
                store_interleaved(shared.results[OUTPUT_FLOATS * output + 4 * (first + LANES * part) :], four)
    return True


@kernel
def is_written(plan: Plan, output: int) -> bool:
    return reinterpret(plan.outputs, i64)[output] != 0


@stage
def recall(shared: Shared, batch: Batch, plan: Plan) -> None:
    """Leaves the outputs as `run_batch` would. Here `batch.starts` counts vertices, and not bytes."""
    for part in range(PARTS):
        (places,) = gather(Ints, 1, shared.places, reinterpret(batch.starts[part:], i32))
        batch.addresses[part] = places * 4
    for output in range(OUTPUT_COUNT):
        results, rows = shared.results[OUTPUT_FLOATS * output :], plan.outputs[4 * output :]
        for part in range(PARTS if is_written(plan, output) else 0):
            four = gather(Floats, 4, results, reinterpret(batch.addresses[part:], i32))
            for i in range(4):
                batch.rows[rows[i]].parts[part] = four[i]
