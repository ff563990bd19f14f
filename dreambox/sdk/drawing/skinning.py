"""Bends a mesh into a pose: its morph targets first, and then its joints.

The VU cannot index its constants, so this runs before it. Each distinct vertex is worked out once, and then
copied to the corners that share it. A joint's matrix is exactly one set of lanes, so a blend is cheap.
"""

from typing import Annotated

from dreambox.jit import Span, Struct, copy, f32, i32, i64, kernel, reinterpret, span_at, stage, u16
from dreambox.jit.lanes import Floats, load
from dreambox.sdk.drawing.matrices import empty, include, multiply
from dreambox.sdk.drawing.records import Box, Matrix, Part


class Point(Struct):
    values: Annotated[Span[f32], 6]  # a position and a normal


class Joint(Struct):
    node: i32
    inverse_bind: Matrix
    box: Box  # around the points that it moves, before any pose


class Deformer(Struct):
    points: Span[Point]
    corners: Span[i32]  # the point of each vertex
    box: Box
    joints: Span[Joint]
    influences: i64  # how many joints each point has, heaviest first
    joint_numbers: Span[u16]
    joint_weights: Span[f32]
    targets: Span[Point]  # changes: all the points for one target, then for the next
    drifts: Span[f32]  # the farthest that each target moves any point along an axis
    first_weight: i64  # where the targets' weights lie in a pose
    palette: Span[f32]  # room for a matrix for each joint
    bent: Span[Point]  # room for the points


@kernel
def weights_of(deformer: Deformer, pose: int) -> Span[f32]:
    return span_at(f32, pose + 4 * deformer.first_weight, len(deformer.drifts))


@kernel
def widen(wider: Box, box: Box, margin: float) -> None:
    for axis in range(3):
        wider.low[axis], wider.high[axis] = box.low[axis] - margin, box.high[axis] + margin


@stage
def set_pose(deformer: Deformer, pose: int, box: Box, spare: Box) -> None:
    """Make the joints' matrices, and a box that holds the mesh, without touching a vertex."""
    weights, margin = weights_of(deformer, pose), 0.0
    for target in range(len(weights)):
        margin += abs(weights[target]) * deformer.drifts[target]
    widen(box, deformer.box, margin)
    if len(deformer.joints):
        empty(box)
    for number in range(len(deformer.joints)):
        joint, matrix = deformer.joints[number], deformer.palette[16 * number :]
        multiply(matrix, span_at(f32, pose + 64 * joint.node, 16), joint.inverse_bind)
        widen(spare, joint.box, margin)
        include(box, spare, matrix)


@kernel
def morph(deformer: Deformer, weights: Span[f32]) -> None:
    copy(deformer.bent, deformer.points)
    numbers, changes = reinterpret(deformer.bent, f32), reinterpret(deformer.targets, f32)
    for target in range(len(weights)):
        weight, first = weights[target], target * len(numbers)
        if weight:
            for i in range(len(numbers)):
                numbers[i] += weight * changes[first + i]


@kernel
def skin(deformer: Deformer, points: Span[Point]) -> None:
    palette, numbers, weights = deformer.palette, deformer.joint_numbers, deformer.joint_weights
    influences, bent = deformer.influences, deformer.bent
    for index in range(len(points)):
        first = index * influences
        m = load(Floats, palette, 16 * numbers[first]) * weights[first]
        for at in range(first + 1, first + influences):
            if not weights[at]:
                break
            m += load(Floats, palette, 16 * numbers[at]) * weights[at]
        given, moved = points[index].values, bent[index].values
        x, y, z, nx, ny, nz = given[0], given[1], given[2], given[3], given[4], given[5]
        moved[0] = m[0] * x + m[4] * y + m[8] * z + m[12]
        moved[1] = m[1] * x + m[5] * y + m[9] * z + m[13]
        moved[2] = m[2] * x + m[6] * y + m[10] * z + m[14]
        moved[3] = m[0] * nx + m[4] * ny + m[8] * nz
        moved[4] = m[1] * nx + m[5] * ny + m[9] * nz
        moved[5] = m[2] * nx + m[6] * ny + m[10] * nz


@stage
def bend(part: Part, deformer: Deformer, pose: int) -> None:
    """Write the part's positions and normals. `set_pose` comes first."""
    points = deformer.points
    if len(deformer.drifts):
        morph(deformer, weights_of(deformer, pose))
        points = deformer.bent
    if len(deformer.joints):
        skin(deformer, points)
    data, stride, bent, corners = part.data, part.stride, deformer.bent, deformer.corners
    for index in range(len(corners)):
        reinterpret(data[index * stride :], Point)[0] = bent[corners[index]]
