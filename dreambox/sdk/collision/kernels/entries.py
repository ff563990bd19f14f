"""The ways in from Python, which are compiled together."""

from typing import Annotated

from dreambox.jit import Span, Struct, copy, entry, f32, f64, i64, kernel
from dreambox.sdk.collision.kernels import queries, trees, walking
from dreambox.sdk.collision.kernels.queries import Contact, Level
from dreambox.sdk.collision.kernels.trees import Box
from dreambox.sdk.collision.kernels.triangles import NUMBERS, SLACK, corners_of, face_of
from dreambox.sdk.collision.kernels.vectors import (
    Triple,
    along,
    highest,
    is_in_range,
    length,
    lowest,
    read,
    unit,
    write,
)

OUT_OF_RANGE = -1
ONES = (1.0, 1.0, 1.0)


class Ray(Struct):
    origin: Annotated[Span[f64], 3]
    direction: Annotated[Span[f64], 3]
    reach: f64
    radius: f64


@kernel
def transformed(columns: Span[f32], point: Triple) -> Triple:
    result = read(columns, 12)
    for axis in range(3):
        result = along(result, read(columns, 4 * axis), point[axis])
    return result


@entry
def place(shape: Span[f32], matrices: Span[f32], triangles: Span[f32], items: Span[Box]) -> int:
    """Copy the shape to each place, and box the triangles that have an area. Gives their number."""
    count = 0
    for start in range(0, len(matrices), 16):
        for index in range(len(shape) // NUMBERS):
            for corner in range(0, NUMBERS, 3):
                point = transformed(matrices[start:], read(shape, NUMBERS * index + corner))
                if not is_in_range(point):
                    return OUT_OF_RANGE
                write(triangles, NUMBERS * count + corner, point)
            a, b, c = corners = corners_of(triangles, count)
            if length(face_of(corners)) > 0:
                low, high = lowest(lowest(a, b), c), highest(highest(a, b), c)
                margin = 2 * SLACK * (length(low) + length(high))
                write(items[count].low, 0, along(low, ONES, -margin))
                write(items[count].high, 0, along(high, ONES, margin))
                items[count].first = count
                count += 1
    return count


@entry
def build_piece(placed: Span[f32], items: Span[Box], nodes: Span[Box], triangles: Span[f32]) -> int:
    """Gives the number of nodes."""
    used = trees.build(items, nodes)
    for index in range(len(items)):
        start = NUMBERS * items[index].first
        copy(triangles[NUMBERS * index :], placed[start : start + NUMBERS])
    return used


@entry
def build_level(level: Level) -> None:
    for number in range(len(level.pieces)):
        level.items[number] = level.pieces[number].nodes[0]
        level.items[number].first = number
    trees.build(level.items, level.nodes)


@entry
def cast_one(level: Level, ray: Ray, contact: Contact) -> None:
    origin, direction = read(ray.origin, 0), unit(read(ray.direction, 0))
    piece, touch = queries.cast(level, origin, 0.0, ray.radius, direction, ray.reach, False)
    queries.record(contact, piece, touch)


@entry
def cast_many(
    level: Level,
    origins: Span[f64],
    directions: Span[f64],
    reaches: Span[f64],
    any_will_do: i64,
    distances: Span[f64],
    normals: Span[f64],
) -> int:
    """Gives how many were cast: it stops at one that is no ray."""
    for index in range(len(reaches)):
        origin, direction, reach = read(origins, 3 * index), read(directions, 3 * index), reaches[index]
        if not (is_in_range(origin) and is_in_range(direction) and length(direction) > 0 and reach >= 0):
            return index
        touch = queries.cast(level, origin, 0.0, 0.0, unit(direction), reach, any_will_do != 0)[1]
        distances[index] = touch[0]
        write(normals, 3 * index, touch[2])
    return len(reaches)


@entry
def overlap(level: Level, x: f64, y: f64, z: f64, rise: f64, radius: f64, contacts: Span[Contact]) -> int:
    return queries.overlap(level, (x, y, z), rise, radius, contacts)


@entry
def move(level: Level, body: walking.Body) -> None:
    walking.move_body(level, body)
