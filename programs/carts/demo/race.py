"""The rules. Nothing here draws or makes a sound: it lists what happened in `events`."""

import enum
from typing import NamedTuple

from . import course
from .course import Item, Kind

FPS = 60
CRUISE, FULL_BOOST, TURBO = 34.0, 72.0, 86.0  # units a second
SHIELDS = 3
MINE_REACH, MINE_TOP, PAD_REACH = 2.5, 1.9, 4.2


class Event(enum.Enum):
    RING = enum.auto()
    TURBO = enum.auto()
    JUMP = enum.auto()
    SPLASH = enum.auto()
    BLAST = enum.auto()


class Ending(enum.Enum):
    GOAL = "GOAL!"
    SUNSET = "TIME UP"
    WRECK = "WRECKED"


class Move(NamedTuple):
    steer: float = 0
    jump: bool = False


class Race:
    def __init__(self, difficulty: int) -> None:
        self.difficulty, self.items = difficulty, course.lay_out(difficulty)
        self.time_limit = self.frames_left = 77 * FPS - 120 * difficulty
        self.ring_reach = 3.5 - 0.1 * difficulty
        self.distance = self.lane = self.sideways = self.height = self.boost = 0.0
        self.speed = CRUISE
        self.frame = self.rings = self.chain = self.score = self.turbo = self.dazed = self.next_item = 0
        self.shields = SHIELDS
        self.flight: tuple[float, float] | None = None
        self.take_off = 0.0
        self.ending: Ending | None = None
        self.events: list[Event] = []

    @property
    def daylight(self) -> float:
        """From 1 at the start to 0 at sunset."""
        return self.frames_left / self.time_limit

    @property
    def bonus(self) -> int:
        return (self.frames_left * 5 + self.shields * 1000) * (self.ending is Ending.GOAL)

    def step(self, move: Move) -> None:
        self.events.clear()
        self.frame += 1
        self._drive(move)
        self._fly(move.jump)
        while self.next_item < len(self.items) and self.items[self.next_item].distance <= self.distance:
            if not self.ending:
                self._meet(self.items[self.next_item])
            self.next_item += 1
        if not self.ending:
            self.frames_left -= 1
            self.ending = self._judge()
            self.score += self.bonus

    def _drive(self, move: Move) -> None:
        self.turbo, self.dazed = max(self.turbo - 1, 0), max(self.dazed - 1, 0)
        self.boost *= 0.9945
        goal = TURBO if self.turbo else CRUISE + (FULL_BOOST - CRUISE) * self.boost
        self.speed += ((0 if self.ending else goal) - self.speed) * (0.06 if self.turbo else 0.025)
        self.distance += self.speed / FPS
        self.sideways += ((14 + 0.16 * self.speed) * move.steer - self.sideways) * 0.13
        outwards = -0.3 * course.bend(self.distance) * self.speed * self.speed
        self.lane += (self.sideways + outwards) / FPS
        self.lane = min(max(self.lane, 1 - course.HALF_WIDTH), course.HALF_WIDTH - 1)

    def _fly(self, jump: bool) -> None:
        if self.flight and self.distance - self.take_off >= self.flight[0]:
            self.flight = None
            self.events.append(Event.SPLASH)
        if jump and not self.flight:
            self._launch(course.HOP, self.distance)
        self.height = course.arc(self.distance - self.take_off, self.flight) if self.flight else 0.0
        if self.ending and self.flight:  # come down, though the craft is stopping
            self.take_off -= 0.5

    def _launch(self, flight: tuple[float, float], distance: float) -> None:
        self.flight, self.take_off = flight, distance
        self.events.append(Event.JUMP)

    def _meet(self, item: Item) -> None:
        aside, above = item.lane_at(self.frame) - self.lane, item.height - course.RIDE_HEIGHT - self.height
        if item.kind is Kind.RING:
            item.taken = aside * aside + above * above < self.ring_reach * self.ring_reach
            self.chain = self.chain + 1 if item.taken else 0
            if item.taken:
                self.rings, self.boost = self.rings + 1, min(self.boost + 0.075, 1)
                self.score += (10 + self.difficulty) * 2 * min(self.chain, 10)
                self.events.append(Event.RING)
        elif self.height > MINE_TOP:
            pass
        elif item.kind is Kind.MINE and abs(aside) < MINE_REACH and not self.dazed:
            item.taken, self.shields, self.dazed = True, self.shields - 1, 90
            self.speed, self.boost, self.turbo, self.chain = self.speed * 0.45, self.boost / 2, 0, 0
            self.events.append(Event.BLAST)
        elif item.kind is Kind.PAD and abs(aside) < PAD_REACH:
            self.turbo = 65
            self.events.append(Event.TURBO)
        elif item.kind is Kind.RAMP and abs(aside) < PAD_REACH:
            self._launch(course.LEAP, item.distance)

    def _judge(self) -> Ending | None:
        if not self.shields:
            return Ending.WRECK
        if self.distance >= course.LENGTH:
            return Ending.GOAL
        return None if self.frames_left else Ending.SUNSET
