"""What a ray or a capsule meets in a level.

Each piece has a tree of its triangles, and the level has a tree of its pieces. So a door that moves, or a
coin that goes, costs only its own triangles.
"""

from typing import Annotated

from dreambox.jit import Span, Struct, f32, f64, i64, kernel, scratch, stage
from dreambox.sdk.collision.kernels.trees import Box, Search, begin, next_leaf, path_of
from dreambox.sdk.collision.kernels.triangles import MISS, Touch, corners_of, meet_capsule, meet_ray, nearest
from dreambox.sdk.collision.kernels.vectors import ZERO, Triple, write

NO_PIECE = -1


class PieceTree(Struct):
    nodes: Span[Box]
    triangles: Span[f32]  # in the order of the leaves


class Level(Struct):
    nodes: Span[Box]
    items: Span[Box]  # one for each piece, in the order of the leaves
    pieces: Span[PieceTree]


class Contact(Struct):
    piece: i64
    distance: f64
    point: Annotated[Span[f64], 3]
    normal: Annotated[Span[f64], 3]


@kernel
def record(contact: Contact, piece: int, touch: Touch) -> None:
    contact.piece, contact.distance = piece, touch[0]
    write(contact.point, 0, touch[1])
    write(contact.normal, 0, touch[2])


@stage
def cast(
    level: Level, base: Triple, rise: float, radius: float, direction: Triple, reach: float, any_will_do: bool
) -> tuple[int, Touch]:
    """The first piece in the way of a capsule, or of a ray if there is no radius."""
    searches, path = scratch(Search, 2), path_of(base, rise, radius, direction)
    found, best = NO_PIECE, MISS
    begin(searches[0], level.nodes, path)
    while True:
        first_item, end_item = next_leaf(searches[0], level.nodes, path, reach)
        if first_item == end_item:
            return found, best
        for item in range(first_item, end_item):
            number = level.items[item].first
            piece = level.pieces[number]
            begin(searches[1], piece.nodes, path)
            while searches[1].pending:
                first, end = next_leaf(searches[1], piece.nodes, path, reach)
                for index in range(first, end):
                    corners = corners_of(piece.triangles, index)
                    if radius > 0:
                        touch = meet_capsule(corners, base, rise, radius, direction, reach)
                    else:
                        touch = meet_ray(corners, base, direction, reach)
                    if touch[0] < best[0]:
                        found, best, reach = number, touch, touch[0]
                        if any_will_do:
                            return found, best


@kernel
def cast_ray(level: Level, origin: Triple, direction: Triple, reach: float) -> tuple[int, Touch]:
    return cast(level, origin, 0.0, 0.0, direction, reach, False)


@stage
def overlap(level: Level, base: Triple, rise: float, radius: float, contacts: Span[Contact]) -> int:
    """The nearest point of each piece that a capsule overlaps, for as many as fit. Gives their number."""
    searches, path, count = scratch(Search, 2), path_of(base, rise, radius, ZERO), 0
    begin(searches[0], level.nodes, path)
    while searches[0].pending:
        first_item, end_item = next_leaf(searches[0], level.nodes, path, 0.0)
        for item in range(first_item, end_item):
            number = level.items[item].first
            piece, best = level.pieces[number], MISS
            begin(searches[1], piece.nodes, path)
            while searches[1].pending:
                first, end = next_leaf(searches[1], piece.nodes, path, 0.0)
                for index in range(first, end):
                    touch = nearest(corners_of(piece.triangles, index), base, rise)
                    if touch[0] < best[0]:
                        best = touch
            if best[0] < radius and count < len(contacts):
                record(contacts[count], number, best)
                count += 1
    return count
