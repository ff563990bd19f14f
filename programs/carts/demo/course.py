"""The way through the islands, and what lies on it.

A place is a `distance` along the course, a `lane` to the right of its middle, and a height. This file and
race.py use only + - * / and seeded `random()`, so a race is the same on every machine.
"""

import enum
import random
from dataclasses import dataclass

LENGTH = 3000.0
HALF_WIDTH = 13.0
RIDE_HEIGHT = 1.0
HOP = 36.0, 4.6  # length and height of a jump
LEAP = 104.0, 13.0  # and of one from a ramp
RING_SPACING = 13.0

KNOT_SPACING = 150.0
KNOTS = (0, 0, 0, 6, 40, 30, -25, -50, -20, 40, 60, 20, -35, -40, 10, 55, 35, -20, -45, -15, 0, 0, 0, 0)
# Each stretch is its kind, and the lane that it leads to.
STRETCHES = (
    ("rings", 0), ("rings", 7), ("rings", -6), ("pad", -6), ("gap", 5), ("ramp", 5), ("rings", -8),
    ("wall", -8), ("rings", 8), ("pad", 8), ("gap", -5), ("rings", 7), ("ramp", -3), ("gap", 8),
    ("rings", -8), ("wall", 0), ("pad", 7), ("gap", -8), ("rings", 8), ("wall", 8), ("ramp", -4),
    ("gap", 7), ("pad", -5), ("rings", 0),
)  # fmt: skip
START, STRETCH_LENGTH = 90.0, 118.0


class Kind(enum.Enum):
    RING = enum.auto()
    MINE = enum.auto()
    PAD = enum.auto()
    RAMP = enum.auto()


@dataclass
class Item:
    kind: Kind
    distance: float
    lane: float
    height: float = 0
    swing: float = 0  # how far a mine patrols to each side
    taken: bool = False

    def lane_at(self, frame: int) -> float:
        t = abs((frame / 170 + self.distance / 61) % 1 * 2 - 1)
        return self.lane + self.swing * (2 * t * t * (3 - 2 * t) - 1)


def _spline(distance: float) -> tuple[float, float, float, float, float]:
    """How far it is between two knots, and the coefficients of the cubic there."""
    at = min(max(distance / KNOT_SPACING, 0), len(KNOTS) - 4)
    a, b, c, d = KNOTS[int(at) : int(at) + 4]
    return at % 1, (a + 4 * b + c) / 6, (c - a) / 2, (a - 2 * b + c) / 2, (3 * (b - c) + d - a) / 6


def middle(distance: float) -> float:
    t, a, b, c, d = _spline(distance)
    return a + t * (b + t * (c + t * d))


def slope(distance: float) -> float:
    t, _, b, c, d = _spline(distance)
    return (b + t * (2 * c + 3 * t * d)) / KNOT_SPACING


def bend(distance: float) -> float:
    t, _, _, c, d = _spline(distance)
    return (2 * c + 6 * t * d) / (KNOT_SPACING * KNOT_SPACING)


def place(distance: float, lane: float, height: float = 0) -> tuple[float, float, float]:
    """In the world, where the course runs along -z."""
    return middle(distance) + lane, height, -distance


def arc(flown: float, flight: tuple[float, float]) -> float:
    """The height of a jump. It goes by distance, so rings in the air are in its way at any speed."""
    t = flown / flight[0]
    return 4 * flight[1] * t * (1 - t) if 0 < t < 1 else 0.0


def lay_out(difficulty: int) -> list[Item]:
    """In order of distance. Higher difficulties have more mines, narrower gaps, and mines that move."""
    chance = random.Random(difficulty).random
    items: list[Item] = []
    before = 0.0
    for index, (kind, lane) in enumerate(STRETCHES):
        start = START + index * STRETCH_LENGTH
        items += _stretch(kind, start, before, lane, difficulty)
        if kind == "rings" and index:
            for number in range(1 + difficulty // 2):
                along = 20 + 90 * (number + chance()) / (1 + difficulty // 2)
                line = _ease(before, lane, along / 104)
                side = -1 if line > 12 * chance() - 6 else 1
                swing = 3.0 if chance() * 8 < difficulty - 3 else 0.0
                clearance = 7.5 - 0.36 * difficulty + 3 * chance() + swing * 0.8
                stray = min(max(line + side * clearance, swing - HALF_WIDTH), HALF_WIDTH - swing)
                items.append(Item(Kind.MINE, start + along, stray, swing=swing))
        before = lane
    return sorted(items, key=lambda item: item.distance)


def _ease(start: float, end: float, t: float) -> float:
    t = min(t, 1)
    return start + (end - start) * t * t * (3 - 2 * t)


def _stretch(kind: str, start: float, before: float, lane: float, difficulty: int) -> list[Item]:
    def ring(along: float, side: float = lane, lift: float = 0) -> Item:
        return Item(Kind.RING, start + along, side, RIDE_HEIGHT + lift)

    def mines(along: float, gap: float) -> list[Item]:
        lanes = [lane + side * (gap + 1.8 + 3.6 * n) for side in (-1, 1) for n in range(7)]
        return [Item(Kind.MINE, start + along, at) for at in lanes if abs(at) < HALF_WIDTH + 1]

    if kind == "rings":
        return [ring(n * RING_SPACING, _ease(before, lane, n / 8)) for n in range(1, 9)]
    if kind == "pad":
        return [Item(Kind.PAD, start + 40, lane), *(ring(62 + n * RING_SPACING) for n in range(4))]
    if kind == "gap":
        return [*(ring(66 + n * RING_SPACING) for n in range(4)), *mines(85, 6.4 - 0.42 * difficulty)]
    if kind == "wall":
        over = [ring(80 + n, lift=arc(HOP[0] / 2 + n, HOP)) for n in (-8, 0, 8)]
        return [ring(34), ring(47), *over, *mines(80, 0 if difficulty > 2 else 4)]
    aloft = [ring(36 + n * 14, lift=arc(n * 14, LEAP)) for n in range(1, 7)]
    return [Item(Kind.RAMP, start + 36, lane), *aloft]
