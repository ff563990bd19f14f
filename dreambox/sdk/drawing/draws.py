"""Draws a part in any number of places: its matrices, culling, lamps and VDP calls, all in one native call.

From Python, those calls and matrix products took twenty-five times as long as the submission itself, and
PyGLM rounds its products differently on ARM. Most draws here only multiply two matrices, test a box and send
the vertices as they are. A copy of the vertices is made only for one that lamps reach, that crosses the far
plane, or that is see-through.

The VDP has no alpha test, so a clear texel that writes depth would hide what is drawn behind it later. What
is see-through is therefore held on a tape, which the sender plays from far to near.
"""

import math

from dreambox.jit import Span, copy, entry, f32, i32, kernel, reinterpret, scratch, span_at, stage, u8
from dreambox.jit.lanes import LANES, Floats, load, store
from dreambox.sdk.drawing import lamps, reshaping, skinning
from dreambox.sdk.drawing.batches import BATCH_SIZE, hold, send_settings, send_vertices
from dreambox.sdk.drawing.matrices import empty, include, is_beside_the_view, multiply, set_cofactors
from dreambox.sdk.drawing.records import (
    LAMP_SLOT,
    MAX_LAMPS,
    UNSET,
    Alpha,
    Batch,
    Binding,
    Box,
    Lamp,
    Lighting,
    Look,
    Part,
    Shading,
    View,
    Workbench,
)
from dreambox.sdk.paint import Blend
from dreambox.vdp.constants import Compare, Topology, Winding
from dreambox.vu.instructions import INPUT_SLOTS, VertexFormat

OPAQUE, CUTOUT, ALPHA, ADD, MULTIPLY = (blend.number for blend in Blend)
# What `draw` answers, as bits.
HOLDING, OUT_OF_ROOM, FAULT = 1, 2, 4
# Where docs/scene.md puts each constant, in floats.
NORMALS, TIME, LIGHT, AMBIENT, TINT = 16, 28, 32, 40, 44
FOG_COLOR, FOG_DEPTH, MAPPING, PARAMS = 48, 52, 56, 60


@kernel
def choose_blend(part: Part, look: Look, alpha: int) -> int:
    if look.blend != UNSET and part.blend != ADD:  # a glow only ever adds to the mesh beneath it
        return look.blend
    if look.tint[3] < 1 and part.blend <= CUTOUT:
        return ALPHA
    if part.blend != UNSET:
        return part.blend
    return OPAQUE if alpha == Alpha.OPAQUE else CUTOUT


@kernel
def set_constants(batch: Batch, view: View, shading: Shading, look: Look) -> None:
    """Those that are the same for every copy."""
    constants, unit = batch.constants, batch.units[0]
    constants[TIME], constants[TIME + 1] = look.seconds, look.morph
    constants[TIME + 2], constants[TIME + 3] = 0.5, 1
    copy(constants[LIGHT:], view.light)
    if shading.lighting >= Lighting.BAKED:
        for i in range(LIGHT + 4, TINT):
            constants[i] = 0
    copy(constants[TINT:], look.tint)
    for i in range(3):  # added light fades to nothing, and a multiplied shade to white
        haze = 0.0 if batch.blend == ADD else 1.0 if batch.blend == MULTIPLY else view.fog_color[i]
        constants[FOG_COLOR + i] = haze
    constants[FOG_COLOR + 3] = 0
    constants[MAPPING], constants[MAPPING + 1] = unit.u, unit.v
    constants[MAPPING + 2], constants[MAPPING + 3] = unit.u * look.scroll[0], unit.v * look.scroll[1]
    copy(constants[PARAMS:], look.params)


@kernel
def set_fog(batch: Batch, view: View, to_view: Span[f32], fogged: bool) -> None:
    scale = 1 / (view.fog_near - view.fog_far) if fogged and view.fog_near < view.fog_far else 0.0
    for i in range(4):
        batch.constants[FOG_DEPTH + i] = (to_view[4 * i + 2] + (view.fog_near if i == 3 else 0.0)) * scale


@kernel
def set_layout(batch: Batch, part: Part, shading: Shading, has_lamps: bool) -> None:
    batch.stride, batch.topology = part.stride, part.topology
    copy(batch.offsets, part.offsets)
    for slot in range(INPUT_SLOTS):
        batch.formats[slot] = part.formats[slot] if slot < part.inputs else UNSET
    if has_lamps or shading.lighting == Lighting.BAKED:
        batch.code = shading.lamplit
        batch.offsets[LAMP_SLOT] = part.stride if has_lamps else part.light_offset
        batch.formats[LAMP_SLOT] = VertexFormat.FLOAT3
        batch.stride += lamps.LIGHT_SIZE if has_lamps else 0
        batch.constants[AMBIENT + 3] = 0  # that input brings an alpha of 1
    else:
        batch.code = shading.plain
        batch.constants[AMBIENT + 3] = 1


@kernel
def has_bulk(box: Box) -> bool:
    x, y, z = box.high[0] - box.low[0], box.high[1] - box.low[1], box.high[2] - box.low[2]
    return min(x, y, z) > 1e-4 * max(x, y, z)


@kernel
def find_box(box: Box, spare: Box, part: Part, look: Look, morph: float) -> None:
    if part.deformer:
        skinning.set_pose(span_at(skinning.Deformer, part.deformer, 1)[0], look.pose, box, spare)
        return
    if part.placed and not part.measured:
        reshaping.measure(part)
    for axis in range(3):
        margin = abs(morph) * part.drift[axis]
        box.low[axis], box.high[axis] = part.box.low[axis] - margin, part.box.high[axis] + margin


@kernel
def find_to_view(to_view: Span[f32], view: View, part: Part, look: Look, transform: Span[f32]) -> None:
    if part.node == UNSET and not part.deformer:
        multiply(to_view, view.from_world, transform)
        return
    copy(to_view, part.root)
    if part.node != UNSET:
        multiply(to_view, part.root, span_at(f32, look.pose + 64 * part.node, 16))
    multiply(to_view, transform, to_view)
    multiply(to_view, view.from_world, to_view)


@kernel
def has_room(bench: Workbench, size: int, holding: bool) -> bool:
    """Whether three changed copies of `size` bytes fit, and one on the tape."""
    bench.room_wanted = 3 * size
    bench.tape_wanted = bench.tape_used + BATCH_SIZE + size if holding else 0
    return bench.room_wanted <= len(bench.room) and bench.tape_wanted <= len(bench.tape)


@kernel
def answer(bench: Workbench) -> int:
    return (HOLDING if bench.held_count else 0) | (FAULT if bench.fault else 0)


@stage
def draw_copies(
    bench: Workbench, view: View, part: Part, shading: Shading, look: Look, transforms: Span[f32]
) -> int:
    batch, to_view, chosen, boxes = bench.batch, scratch(f32, 16), scratch(i32, MAX_LAMPS), scratch(Box, 2)
    box, seen = boxes[0], boxes[1]
    morph = look.morph if shading.morphs and reshaping.can_morph(part) else 0.0
    predictable = shading.predictable and part.standard
    find_box(box, seen, part, look, morph)
    # A blend that the cart named keeps its turn, unless it must wait for something that is held.
    sorting = batch.blend == CUTOUT or (batch.blend != OPAQUE and batch.blend != look.blend)
    holding = sorting or (batch.blend != OPAQUE and bench.held_count > 0)
    sorts_triangles = sorting and batch.blend <= ALPHA and part.placed and part.topology != Topology.LINES
    batch.twice = batch.blend == CUTOUT and batch.units[0].alpha == Alpha.ON_OR_OFF and has_bulk(box)
    primitives = reshaping.count_primitives(part.topology, len(part.data) // part.stride)
    unbent, settings_sent = part.deformer != 0, -1
    first, bench.next_copy = bench.next_copy, 0
    # A backlit part is drawn twice: its backs with their normals turned round, and then its fronts.
    backlit = 1 if part.backlit and shading.lighting == Lighting.ALL else 0
    batch.culling = backlit or not part.two_sided
    for step in range(first, look.copies << backlit):
        number, is_back = step >> backlit, backlit & ~step
        find_to_view(to_view, view, part, look, transforms[16 * number : 16 * number + 16])
        multiply(batch.constants, view.projection, to_view)
        if predictable and is_beside_the_view(box, batch.constants):
            continue
        empty(seen)
        include(seen, box, to_view)
        if predictable and (seen.low[2] > 0 or seen.high[2] < -view.far):
            continue
        passes_far, lamp_count = seen.low[2] < -view.far, 0
        if shading.lighting and part.standard:
            lamp_count = lamps.find_lamps(chosen, view.lamps, seen, shading.lighting == Lighting.ALL)
        if shading.lighting == Lighting.NEW_LAMPS and not lamp_count:
            continue
        set_layout(batch, part, shading, lamp_count > 0)
        size = max((6 if passes_far else 3) * primitives, len(part.data) // part.stride) * batch.stride
        if (lamp_count or passes_far or holding) and not has_room(bench, size, holding):
            bench.next_copy = step
            return OUT_OF_ROOM | answer(bench)
        if unbent:
            skinning.bend(part, span_at(skinning.Deformer, part.deformer, 1)[0], look.pose)
            unbent = False

        mirrors = set_cofactors(batch.constants[NORMALS:], to_view)
        if is_back:
            mirrors = not mirrors
            for i in range(NORMALS, TIME):
                batch.constants[i] = -batch.constants[i]
        set_fog(batch, view, to_view, shading.fogged & look.fogged != 0)
        batch.winding = Winding.CW if mirrors else Winding.CCW
        # What cannot be cut is clamped to the greatest depth, where it fails this test.
        batch.depth_func = Compare.LESS if passes_far and not predictable else Compare.LEQUAL
        data, room = part.data, bench.room
        if lamp_count:
            data = room[: len(part.data) // part.stride * batch.stride]
            turn = batch.constants[NORMALS:]
            lamps.add_light(data, part, morph, to_view, turn, view.lamps, chosen[:lamp_count])
        if passes_far and predictable:
            data = room[size : size + reshaping.cut_at(view.far, room[size:], batch, data, to_view, morph)]
        if sorts_triangles and primitives > 2:
            ordered = room[2 * size :]
            data = ordered[: reshaping.sort_triangles(ordered, batch, data, to_view, seen)]

        if holding:
            distance = -(seen.low[2] + seen.high[2]) / 2
            if not sorting:
                distance = bench.nearest_in_order = min(bench.nearest_in_order, distance)
            hold(bench, data, distance)
            continue
        settings = mirrors + 2 * (lamp_count > 0) + 4 * batch.depth_func
        if settings != settings_sent:
            send_settings(bench, batch)
            settings_sent = settings
        send_vertices(bench, batch, data)
    return answer(bench)


@entry
def draw(
    bench: Workbench,
    view: View,
    part: Part,
    shading: Shading,
    look: Look,
    first: Binding,
    second: Binding,
    transforms: int,
) -> int:
    """`transforms` is the address of a matrix for each copy."""
    batch = bench.batch
    batch.units[0], batch.units[1] = first, second
    batch.blend = choose_blend(part, look, first.alpha)
    copy(batch.combine, look.combine)
    set_constants(batch, view, shading, look)
    return draw_copies(bench, view, part, shading, look, span_at(f32, transforms, 16 * look.copies))


@entry
def play_tape(bench: Workbench, starts: Span[i32]) -> None:
    for index in range(len(starts)):
        batch = reinterpret(bench.tape[starts[index] :], Batch)[0]
        data: Span[u8] = bench.tape[starts[index] + BATCH_SIZE :]
        send_settings(bench, batch)
        send_vertices(bench, batch, data[: batch.size])
    bench.held_count, bench.tape_used, bench.nearest_in_order = 0, 0, math.inf


@entry
def bend_part(part: Part, pose: int) -> None:
    """Put a part's vertices in a pose without drawing it."""
    deformer, boxes = span_at(skinning.Deformer, part.deformer, 1)[0], scratch(Box, 2)
    skinning.set_pose(deformer, pose, boxes[0], boxes[1])
    skinning.bend(part, deformer, pose)


@entry
def find_strengths(lamp: Lamp, table: Span[f32]) -> None:
    """For baking. The table has seven rows: positions, normals and the answers, in whole sets of lanes."""
    row = len(table) // 7
    for i in range(0, row, LANES):
        at = load(Floats, table, i), load(Floats, table, row + i), load(Floats, table, 2 * row + i)
        x, y = load(Floats, table, 3 * row + i), load(Floats, table, 4 * row + i)
        store(table, 6 * row + i, lamps.strength(lamp, at, (x, y, load(Floats, table, 5 * row + i))))
