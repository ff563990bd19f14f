"""The interpreter alone, for `vu.run`."""

from dreambox.jit import Span, Struct, entry, f32, i64, kernel, reinterpret, scratch, u8, u32
from dreambox.jit.lanes import LANES, Floats, clamp, lane_numbers, minimum, select, store_interleaved
from dreambox.vu.functions import NAN
from dreambox.vu.instructions import COL
from dreambox.vu.interpreter import BATCH, PARTS, Batch, Bindings, load_constants, run_batch
from dreambox.vu.planner import Plan, make_plan


class Workspace(Struct):
    batch: Batch
    plan: Plan
    bindings: Bindings


@kernel
def write_output(space: Workspace, output: int, clamped: bool, to: Span[f32]) -> None:
    for part in range(PARTS):
        values = scratch(Floats, 4)
        for component in range(4):
            value = space.batch.rows[space.plan.outputs[4 * output + component]].parts[part]
            # CPUs differ in the sign and the payload of the NaNs that they make.
            values[component] = clamp(value, 0.0, 1.0) if clamped else select(value != value, NAN, value)
        store_interleaved(to[4 * LANES * part :], values)


@entry
def run_vertices(
    space: Workspace, words: Span[u32], data: Span[u8], count: int, clamped: int, out: Span[f32]
) -> None:
    """`out` is zeros: for each output, a whole number of batches of vec4."""
    make_plan(space.plan, words)
    load_constants(space.batch, space.plan, space.bindings)
    for first in range(0, count, BATCH):
        for part in range(PARTS):
            vertices = minimum(lane_numbers() + (first + LANES * part), count - 1)
            space.batch.starts[part] = vertices * space.bindings.stride
        run_batch(space.batch, space.plan, space.bindings, data)
        for output in range(4):
            if reinterpret(space.plan.outputs, i64)[output]:  # pages that stay zero cost nothing
                write_output(
                    space, output, clamped != 0 and output >= COL, out[len(out) // 4 * output + 4 * first :]
                )
