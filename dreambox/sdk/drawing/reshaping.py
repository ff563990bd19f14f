"""Measures a mesh, cuts it at the far plane, and sorts its triangles: what the VDP does not do itself.

Each function reads vertices as a `Batch` describes them, and those that copy them write a plain list.
"""

import math

from dreambox.jit import Span, copy, f32, fill, i8, i32, kernel, reinterpret, scratch, stage, u8
from dreambox.sdk.drawing.records import UNSET, Batch, Box, Part
from dreambox.vdp.constants import Topology
from dreambox.vu.instructions import INPUT_SLOTS, VertexFormat

DEPTH_STEPS = 1024  # of the counting sort


@stage
def measure_input(box: Box, data: Span[u8], stride: int, offset: int) -> None:
    box.low[0], box.high[0] = math.inf, -math.inf
    low_x = low_y = low_z = box.low[0]
    high_x = high_y = high_z = box.high[0]
    for start in range(offset, len(data), stride):
        point = reinterpret(data[start : start + 12], f32)
        x, y, z = point[0], point[1], point[2]
        low_x, high_x = x if x < low_x else low_x, x if x > high_x else high_x
        low_y, high_y = y if y < low_y else low_y, y if y > high_y else high_y
        low_z, high_z = z if z < low_z else low_z, z if z > high_z else high_z
    box.low[0], box.low[1], box.low[2] = low_x, low_y, low_z
    box.high[0], box.high[1], box.high[2] = high_x, high_y, high_z


@kernel
def can_morph(part: Part) -> bool:
    return part.inputs > 5 and part.formats[4] == part.formats[5] == VertexFormat.FLOAT3


@kernel
def measure(part: Part) -> None:
    if can_morph(part):
        measure_input(part.box, part.data, part.stride, part.offsets[4])
        for axis in range(3):
            part.drift[axis] = max(-part.box.low[axis], part.box.high[axis])
    measure_input(part.box, part.data, part.stride, 0)
    part.measured = part.sealed


@kernel
def depth_of(batch: Batch, vertex: Span[u8], to_view: Span[f32], morph: float) -> float:
    point = reinterpret(vertex, f32)
    z = point[0] * to_view[2] + point[1] * to_view[6] + point[2] * to_view[10] + to_view[14]
    if morph:
        change = reinterpret(vertex[batch.offsets[4] :], f32)
        return -z - morph * (change[0] * to_view[2] + change[1] * to_view[6] + change[2] * to_view[10])
    return -z


@kernel
def count_primitives(topology: int, vertices: int) -> int:
    if topology == Topology.LINES:
        return vertices // 2
    return max(vertices - 2, 0) if topology == Topology.TRIANGLE_STRIP else vertices // 3


@kernel
def corner_of(batch: Batch, data: Span[u8], primitive: int, corner: int) -> Span[u8]:
    if batch.topology == Topology.TRIANGLE_STRIP:
        index = primitive + (2 - corner if primitive & 1 else corner)
    else:
        index = (2 if batch.topology == Topology.LINES else 3) * primitive + corner
    return data[index * batch.stride : (index + 1) * batch.stride]


@stage
def mix_vertices(mixed: Span[u8], batch: Batch, a: Span[u8], b: Span[u8], amount: float) -> None:
    for slot in range(INPUT_SLOTS):
        at, format = batch.offsets[slot], batch.formats[slot]
        if format == VertexFormat.UNORM4:
            for i in range(at, at + 4):
                mixed[i] = int(a[i] + (b[i] - a[i]) * amount + 0.5)
        elif format == VertexFormat.SNORM4:
            for i in range(at, at + 4):
                first, second = reinterpret(a, i8)[i], reinterpret(b, i8)[i]
                mixed[i] = int(first + (second - first) * amount)
        elif format != UNSET:
            start, end = reinterpret(a[at:], f32), reinterpret(b[at:], f32)
            for i in range(format + 1):
                reinterpret(mixed[at:], f32)[i] = start[i] + (end[i] - start[i]) * amount


@stage
def cut_at(far: float, cut: Span[u8], batch: Batch, data: Span[u8], to_view: Span[f32], morph: float) -> int:
    """Keep what is nearer than `far`, and give its size. A triangle may become two."""
    stride, sides, used = batch.stride, 2 if batch.topology == Topology.LINES else 3, 0
    for primitive in range(count_primitives(batch.topology, len(data) // stride)):
        start = used
        for corner in range(sides):
            a, b = (
                corner_of(batch, data, primitive, corner),
                corner_of(batch, data, primitive, (corner + 1) % sides),
            )
            depth_a, depth_b = depth_of(batch, a, to_view, morph), depth_of(batch, b, to_view, morph)
            if depth_a <= far:
                copy(cut[used:], a)
                used += stride
            elif depth_b <= far:  # always from the nearer end, so that neighbours meet exactly
                a, b, depth_a, depth_b = b, a, depth_b, depth_a
            if depth_a <= far < depth_b and (sides == 3 or corner == 0):
                amount = (far - depth_a) / (depth_b - depth_a)
                mix_vertices(cut[used:], batch, a, b, amount if amount >= 0 else 0.0)
                used += stride
        if used - start == 4 * stride:
            copy(cut[used:], cut[start : start + stride])
            copy(cut[used + stride :], cut[start + 2 * stride : start + 3 * stride])
            used += 2 * stride
        elif used - start != sides * stride:  # a corner is not a number
            used = start
    batch.topology = Topology.LINES if sides == 2 else Topology.TRIANGLES
    return used


@kernel
def depth_step(batch: Batch, data: Span[u8], triangle: int, to_view: Span[f32], seen: Box) -> int:
    total = 0.0
    for corner in range(3):
        total += depth_of(batch, corner_of(batch, data, triangle, corner), to_view, 0.0)
    step = (-total / 3 - seen.low[2]) / (seen.high[2] - seen.low[2]) * DEPTH_STEPS
    return int(min(step, DEPTH_STEPS - 1.0)) if step > 0 else 0


@stage
def sort_triangles(ordered: Span[u8], batch: Batch, data: Span[u8], to_view: Span[f32], seen: Box) -> int:
    """From far to near, within `seen`, their box in the camera's space. Gives their size."""
    stride, places = batch.stride, scratch(i32, DEPTH_STEPS)
    triangles, total = count_primitives(batch.topology, len(data) // stride), 0
    fill(places, 0)
    for triangle in range(triangles):
        places[depth_step(batch, data, triangle, to_view, seen)] += 1
    for step in range(DEPTH_STEPS):
        places[step], total = total, total + places[step]
    for triangle in range(triangles):
        step = depth_step(batch, data, triangle, to_view, seen)
        for corner in range(3):
            copy(ordered[(3 * places[step] + corner) * stride :], corner_of(batch, data, triangle, corner))
        places[step] += 1
    batch.topology = Topology.TRIANGLES
    return 3 * triangles * stride
