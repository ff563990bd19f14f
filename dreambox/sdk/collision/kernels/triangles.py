"""One triangle against a ray or a capsule. Both of its sides are solid.

A capsule is upright: all within `radius` of an axis that goes `rise` up from a `base`. A ball has no rise.

A moving capsule needs only the nearest points. The gap between two convex shapes is a convex function of the
distance moved, so Newton's method closes in on the first touch and never passes it, however long the move.
"""

import math

from dreambox.jit import Span, f32, kernel, stage
from dreambox.sdk.collision.kernels.vectors import (
    UP,
    ZERO,
    Triple,
    along,
    cross,
    dot,
    length,
    minus,
    read,
    times,
    unit,
)

Corners = tuple[Triple, Triple, Triple]
Touch = tuple[float, Triple, Triple]  # a distance, the point on the triangle, and the way out from it

NUMBERS = 9  # of a triangle
MISS = (math.inf, ZERO, ZERO)
# How far outside an edge still counts, as a share of the coordinates: two float32 steps. It closes the seams
# that rounding opens between pieces.
SLACK = 2.0**-22
PARALLEL = 1e-9  # a capsule that closes more slowly than this is sliding past
TOUCHING = 1e-6  # of the radius
MAX_APPROACHES = 32


@kernel
def corners_of(triangles: Span[f32], index: int) -> Corners:
    start = NUMBERS * index
    return read(triangles, start), read(triangles, start + 3), read(triangles, start + 6)


@kernel
def face_of(corners: Corners) -> Triple:
    """Its normal, as long as twice its area."""
    return cross(minus(corners[1], corners[0]), minus(corners[2], corners[0]))


@kernel
def is_over(point: Triple, corners: Corners, face: Triple, slack: float) -> bool:
    for side in range(3):
        start = corners[side]
        edge = minus(corners[(side + 1) % 3], start)
        inward = dot(cross(edge, minus(point, start)), face)
        if inward < 0:
            span = dot(edge, edge)
            if inward * inward > slack * slack * (dot(start, start) + span) * span * dot(face, face):
                return False
    return True


@kernel
def meet_ray(corners: Corners, origin: Triple, direction: Triple, reach: float) -> Touch:
    face = face_of(corners)
    closing = dot(face, direction)
    distance = dot(face, minus(corners[0], origin)) / closing
    if closing != 0 and 0 <= distance <= reach:
        point = along(origin, direction, distance)
        if is_over(point, corners, face, SLACK):
            return abs(distance), point, unit(minus(ZERO, face) if closing > 0 else face)
    return MISS


@kernel
def clamp(value: float, high: float) -> float:
    return min(max(value, 0.0), high)


@kernel
def nearest_on_edge(start: Triple, end: Triple, base: Triple, rise: float) -> tuple[Triple, Triple]:
    """The edge's nearest point to the axis, and the way from there to the axis."""
    edge, offset = minus(end, start), minus(base, start)
    run = edge[0] * edge[0] + edge[2] * edge[2]
    share = clamp((offset[0] * edge[0] + offset[2] * edge[2]) / run, 1.0) if run > 0 else 0.0
    height = clamp(share * edge[1] - offset[1], rise)
    point = along(start, edge, clamp(dot(along(offset, UP, height), edge) / dot(edge, edge), 1.0))
    return point, minus(along(base, UP, clamp(point[1] - base[1], rise)), point)


@stage
def nearest(corners: Corners, base: Triple, rise: float) -> Touch:
    """To the axis. If that passes through, the way out is on the side of its middle."""
    face = face_of(corners)
    low = dot(face, minus(base, corners[0]))
    high = low + face[1] * rise
    outward = unit(minus(ZERO, face) if low + high < 0 else face)
    if low * high < 0:
        distance, point = 0.0, along(base, UP, rise * low / (low - high))
    else:
        distance = min(abs(low), abs(high)) / length(face)
        point = along(along(base, UP, rise if abs(high) < abs(low) else 0.0), outward, -distance)
    if is_over(point, corners, face, 0.0):
        return distance, point, outward
    least, way = math.inf, ZERO
    for side in range(3):
        on_edge, away = nearest_on_edge(corners[side], corners[(side + 1) % 3], base, rise)
        if dot(away, away) < least:
            least, point, way = dot(away, away), on_edge, away
    distance = math.sqrt(least)
    is_clear = least > PARALLEL * PARALLEL * dot(point, point)  # or else `way` is only rounding
    return distance, point, times(way, 1 / distance) if is_clear else outward


@kernel
def meet_capsule(
    corners: Corners, base: Triple, rise: float, radius: float, direction: Triple, reach: float
) -> Touch:
    """One that overlaps it already may move out or along, but no deeper."""
    moved, point, normal = 0.0, ZERO, ZERO
    for _ in range(MAX_APPROACHES):
        distance, point, normal = nearest(corners, along(base, direction, moved), rise)
        gap, closing = distance - radius, -dot(normal, direction)
        if closing < PARALLEL:
            return MISS
        if gap <= radius * TOUCHING:
            break
        moved += gap / closing
        if moved > reach:
            return MISS
    return moved, point, normal
