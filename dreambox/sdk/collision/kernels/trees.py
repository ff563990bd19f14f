"""A binary tree of boxes, which finds the few things near a path among very many.

Each box is halved across its longest side. That builds in one pass a level, quickly enough to do again
whenever a piece moves, and a better split would save less than a call from Python costs.
"""

import math
from typing import Annotated

from dreambox.jit import Span, Struct, f32, f64, i32, i64, kernel, scratch, stage
from dreambox.sdk.collision.kernels.vectors import Triple, along, highest, lowest, minus, read, write

LEAF_SIZE = 4
EVEN_DEPTH = 32  # from here a box is halved by count, so that no tree is deeper than twice this
MAX_PENDING = 2 * EVEN_DEPTH + 2
EMPTY = (math.inf, math.inf, math.inf), (-math.inf, -math.inf, -math.inf)

# From where the moving shape's high and low corners start, and 1 / its direction.
Path = tuple[Triple, Triple, Triple]


class Box(Struct):
    """A leaf holds `count` items from `first`. With no count, `first` and the next node are its halves.

    Each item has a box too, whose `first` says which item it is.
    """

    low: Annotated[Span[f32], 3]
    high: Annotated[Span[f32], 3]
    first: i32
    count: i32


class Search(Struct):
    """The nodes still to visit, and how far along the path each begins."""

    pending: i64
    nodes: Annotated[Span[i64], MAX_PENDING]
    distances: Annotated[Span[f64], MAX_PENDING]


@kernel
def enclose(node: Box, items: Span[Box]) -> tuple[int, float]:
    """Fit it around its items. Gives the axis on which their centres spread most, and twice their middle."""
    (low, high), (least, most) = EMPTY, EMPTY
    for index in range(len(items)):
        item_low, item_high = read(items[index].low, 0), read(items[index].high, 0)
        center = along(item_low, item_high, 1.0)
        low, high = lowest(low, item_low), highest(high, item_high)
        least, most = lowest(least, center), highest(most, center)
    write(node.low, 0, low)
    write(node.high, 0, high)
    x, y, z = minus(most, least)
    axis = 0 if x >= max(y, z) else 1 if y >= z else 2
    return axis, (least[axis] + most[axis]) / 2


@kernel
def partition(items: Span[Box], axis: int, middle: float) -> int:
    """Bring those before the middle to the front, and count them. It always swaps, to spare a branch."""
    spare, count = scratch(Box, 1), 0
    for index in range(len(items)):
        spare[0] = items[index]
        items[index] = items[count]
        items[count] = spare[0]
        count += spare[0].low[axis] * 1.0 + spare[0].high[axis] < middle
    return count


@stage
def build(items: Span[Box], nodes: Span[Box]) -> int:
    """Sorts one item or more into leaves. Gives the number of nodes, which is under twice that of items."""
    waiting, depths = scratch(i64, MAX_PENDING), scratch(i64, MAX_PENDING)
    nodes[0].first, nodes[0].count = 0, len(items)
    waiting[0], depths[0], pending, used = 0, 0, 1, 1
    while pending:
        pending -= 1
        node, depth = nodes[waiting[pending]], depths[pending]
        first, count = node.first, node.count
        own = items[first : first + count]
        axis, middle = enclose(node, own)
        if count > LEAF_SIZE:
            before = partition(own, axis, middle)
            if before == 0 or before == count or depth >= EVEN_DEPTH:
                before = count // 2
            node.first, node.count = used, 0
            for start, size in ((first, before), (first + before, count - before)):
                nodes[used].first, nodes[used].count = start, size
                waiting[pending], depths[pending] = used, depth + 1
                pending, used = pending + 1, used + 1
    return used


@kernel
def inverse(value: float) -> float:
    """Finite, so that no product with it is NaN."""
    return 1 / value if abs(value) > 1e-100 else 1e100


@kernel
def path_of(base: Triple, rise: float, radius: float, direction: Triple) -> Path:
    x, y, z = base
    return (
        (x + radius, y + rise + radius, z + radius),
        (x - radius, y - radius, z - radius),
        (inverse(direction[0]), inverse(direction[1]), inverse(direction[2])),
    )


@kernel
def distance_to(box: Box, path: Path) -> float:
    """How far along the path the box begins, or infinity."""
    enter, leave = 0.0, math.inf
    for axis in range(3):
        a = (box.low[axis] - path[0][axis]) * path[2][axis]
        b = (box.high[axis] - path[1][axis]) * path[2][axis]
        enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
    return enter if enter <= leave else math.inf


@kernel
def put_off(search: Search, node: int, distance: float) -> None:
    search.nodes[search.pending], search.distances[search.pending] = node, distance
    search.pending += distance < math.inf


@kernel
def begin(search: Search, nodes: Span[Box], path: Path) -> None:
    search.pending = 0
    if len(nodes):
        put_off(search, 0, distance_to(nodes[0], path))


@stage
def next_leaf(search: Search, nodes: Span[Box], path: Path, reach: float) -> tuple[int, int]:
    """The range of items in another leaf within reach, nearer ones first. At the end it is empty."""
    while search.pending:
        search.pending -= 1
        if search.distances[search.pending] > reach:
            continue
        node = nodes[search.nodes[search.pending]]
        first = node.first
        if node.count:
            return first, first + node.count
        a, b = distance_to(nodes[first], path), distance_to(nodes[first + 1], path)
        put_off(search, first + (a <= b), max(a, b))
        put_off(search, first + (a > b), min(a, b))
    return 0, 0
