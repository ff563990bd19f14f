"""Moves a character: an upright capsule that slides along walls and keeps to the ground.

It changes place only by casts, which is why it cannot tunnel. A move is cut into strides, so that it follows
the ground, and each stride goes across and then up or down. When a wall cuts a stride short, it is tried
again from a step higher.

`at` is the centre of the capsule's lower end. The capsule that is cast is a skin thinner than the character,
and backs off by that much from what it meets, so that it glides over the seams between triangles.
"""

import math
from typing import Annotated

from dreambox.jit import Span, Struct, f64, i64, kernel, scratch, stage
from dreambox.sdk.collision.kernels.queries import NO_PIECE, Contact, Level, cast, cast_ray, overlap
from dreambox.sdk.collision.kernels.vectors import (
    DOWN,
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
    write,
)

# As shares of the radius:
SKIN = 1e-3
STRIDE = 0.5
TOEHOLD = 0.25  # how far past an edge there must be ground, for it to be a step

GLANCING = 0.9  # a jump goes on if an overhang leaves it this much of its climb
STUCK = 1 / 16  # and a fall ends if a wedge leaves it less than this much of its drop
MAX_STRIDES = 256  # a longer move takes longer strides
MAX_SLIDES = 6
MAX_PUSHES = 8
MAX_CONTACTS = 16

Footing = tuple[int, Triple, Triple]  # the piece that it stands on, and where, and that ground's normal
AIRBORNE = (NO_PIECE, ZERO, ZERO)


class Body(Struct):
    feet: Annotated[Span[f64], 3]
    motion: Annotated[Span[f64], 3]
    radius: f64
    rise: f64
    step: f64
    flatness: f64  # the least y of the normal of ground that it can stand on
    is_grounded: i64
    ground: i64
    ground_height: f64
    ground_normal: Annotated[Span[f64], 3]
    hit_ceiling: i64


@stage
def advance(
    level: Level, body: Body, at: Triple, motion: Triple
) -> tuple[Triple, Triple, int, Triple, Triple]:
    """Up to the first thing in the way: the new place, the motion left, and the piece, point and normal."""
    reach, direction = length(motion), unit(motion)
    if reach == 0:
        return at, ZERO, NO_PIECE, ZERO, ZERO
    piece, (distance, point, normal) = cast(
        level, at, body.rise, body.radius * (1 - SKIN), direction, reach, False
    )
    if piece == NO_PIECE:
        return along(at, motion, 1.0), ZERO, piece, point, normal
    return along(at, direction, distance), times(direction, reach - distance), piece, point, normal


@kernel
def back_off(level: Level, body: Body, at: Triple, direction: Triple) -> Triple:
    """Even this is a cast, or in a wedge the skins would add up to a way through."""
    return advance(level, body, at, times(direction, body.radius * SKIN))[0]


@kernel
def deflect(motion: Triple, normal: Triple, earlier: Triple) -> tuple[Triple, Triple]:
    """Along a surface; or if that leads into the earlier one, along their crease, which it gives too."""
    slid = along(motion, normal, -dot(motion, normal))
    if dot(slid, earlier) >= 0:
        return slid, ZERO
    crease = unit(cross(normal, earlier))
    return times(crease, dot(motion, crease)), crease


@stage
def slide(level: Level, body: Body, at: Triple, motion: Triple, on_foot: bool) -> tuple[Triple, bool]:
    """The new place, and whether a wall was met. On foot, all that is too steep is an upright wall."""
    wanted, wall, blocked = motion, ZERO, False
    for _ in range(MAX_SLIDES):
        at, motion, piece, _, normal = advance(level, body, at, motion)
        if piece == NO_PIECE:
            break
        x, _, z = motion
        if on_foot and normal[1] >= body.flatness:
            at = back_off(level, body, at, UP)
            motion = (x, -(x * normal[0] + z * normal[2]) / normal[1], z)
            continue
        if on_foot:
            motion, normal = (x, 0.0, z), unit((normal[0], 0.0, normal[2]))
        at = back_off(level, body, at, normal)
        motion, wall, blocked = deflect(motion, normal, wall)[0], normal, True
        if dot(motion, wanted) <= 0:
            break
    return at, blocked


@kernel
def footing_at(level: Level, body: Body, at: Triple, piece: int, point: Triple, normal: Triple) -> Footing:
    """A steep touch still bears it if that is the edge of a step: low, with ground just beyond."""
    if normal[1] >= body.flatness:
        return piece, point, normal
    headroom = body.step + 2 * body.radius * SKIN
    if point[1] > at[1] - body.radius + headroom:
        return AIRBORNE
    start, outward = (at[0], point[1] + headroom, at[2]), (point[0] - at[0], 0.0, point[2] - at[2])
    reach, outward = length(outward) + body.radius * TOEHOLD, unit(outward)
    if cast_ray(level, start, outward, reach)[0] != NO_PIECE:
        return AIRBORNE
    beyond, (_, top, slope) = cast_ray(level, along(start, outward, reach), DOWN, 2 * headroom)
    if beyond == NO_PIECE or slope[1] < body.flatness:
        return AIRBORNE
    return piece, (point[0], max(point[1], top[1]), point[2]), slope


@stage
def fall(level: Level, body: Body, at: Triple, drop: float) -> tuple[Triple, Footing]:
    """Down to the ground, sliding off what is too steep. It can stand where it is wedged."""
    start, motion, earlier, wedge = at, times(DOWN, drop), ZERO, NO_PIECE
    for _ in range(MAX_SLIDES):
        at, motion, piece, point, normal = advance(level, body, at, motion)
        if piece == NO_PIECE:
            break
        footing = footing_at(level, body, at, piece, point, normal)
        if footing[0] != NO_PIECE:
            return back_off(level, body, at, UP), footing
        at = back_off(level, body, at, normal)
        (motion, crease), earlier = deflect(motion, normal, earlier), normal
        if length(crease) > 0:
            wedge = piece
        if length((crease[0], 0.0, crease[2])) >= body.flatness:
            return at, (piece, along(at, DOWN, body.radius), UP)
    is_stuck = wedge != NO_PIECE and start[1] - at[1] < drop * STUCK
    return at, (wedge, along(at, DOWN, body.radius), UP) if is_stuck else AIRBORNE


@kernel
def has_room(level: Level, body: Body, at: Triple, point: Triple) -> bool:
    """Whether its head would fit above a point. A skirting board is no step."""
    outward = (point[0] - at[0], 0.0, point[2] - at[2])
    head = (at[0], point[1] + body.radius + body.rise, at[2])
    return cast_ray(level, head, unit(outward), length(outward) + body.radius * (1 - TOEHOLD))[0] == NO_PIECE


@kernel
def walk(level: Level, body: Body, start: Triple, floor: float, motion: Triple) -> tuple[Triple, Footing]:
    """One stride, from ground at the height `floor`."""
    skin = body.radius * SKIN
    steepest = math.sqrt(1 - body.flatness * body.flatness) / body.flatness
    drop = body.step + min(length(motion), body.radius) * steepest + 4 * skin
    across, blocked = slide(level, body, start, motion, True)
    at, footing = fall(level, body, across, drop)
    if footing[0] == NO_PIECE:
        at = across
    if blocked:
        highest = floor + body.step + 2 * skin
        raised = advance(level, body, start, times(UP, max(highest + body.radius - start[1], 0.0)))[0]
        raised = back_off(level, body, raised, DOWN)
        over = slide(level, body, raised, motion, True)[0]
        over, tread = fall(level, body, over, raised[1] - start[1] + drop)
        is_further = dot(minus(over, at), motion) > SKIN * dot(motion, motion)
        if (
            tread[0] != NO_PIECE
            and tread[1][1] <= highest
            and is_further
            and has_room(level, body, over, tread[1])
        ):
            return over, tread
    return at, footing


@kernel
def push_out(level: Level, body: Body, at: Triple) -> Triple:
    """Of what it was put in, or what has moved into it."""
    contacts = scratch(Contact, MAX_CONTACTS)
    for _ in range(MAX_PUSHES):
        count = overlap(level, at, body.rise, body.radius * (1 - 2 * SKIN), contacts)
        if count == 0:
            break
        deepest = contacts[0]
        for index in range(1, count):
            if contacts[index].distance < deepest.distance:
                deepest = contacts[index]
        at = slide(level, body, at, times(read(deepest.normal, 0), body.radius - deepest.distance), False)[0]
    return at


@kernel
def move_body(level: Level, body: Body) -> None:
    at = push_out(level, body, along(read(body.feet, 0), UP, body.radius))
    x, y, z = read(body.motion, 0)
    strides = int(min(length((x, 0.0, z)) / (body.radius * STRIDE), MAX_STRIDES - 1)) + 1
    across, climb = (x / strides, 0.0, z / strides), y / strides
    is_grounded, floor, footing = body.is_grounded != 0 and y <= 0, body.ground_height, AIRBORNE
    body.hit_ceiling = 0
    for _ in range(strides):
        if is_grounded:
            at, footing = walk(level, body, at, floor, across)
        else:
            at = slide(level, body, at, across, True)[0]
            if climb > 0:
                below, (at, blocked) = at, slide(level, body, at, times(UP, climb), False)
                body.hit_ceiling |= blocked and at[1] - below[1] < climb * GLANCING
            else:
                at, footing = fall(level, body, at, -climb)
        is_grounded, floor = footing[0] != NO_PIECE, footing[1][1]
    write(body.feet, 0, along(at, DOWN, body.radius))
    body.is_grounded, body.ground, body.ground_height = int(is_grounded), footing[0], floor
    write(body.ground_normal, 0, footing[2])
