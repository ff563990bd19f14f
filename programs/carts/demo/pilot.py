"""Drives behind the title, with no more than a d-pad and a button."""

from . import course
from .course import Kind
from .race import MINE_REACH, Move, Race


def choose_move(race: Race) -> Move:
    ahead = race.items[race.next_item : race.next_item + 16]
    prize = next(
        (item for item in ahead if item.kind is not Kind.MINE and item.distance > race.distance + 4), None
    )
    error = (prize.lane if prize else 0) - race.lane - race.sideways * 0.13
    danger = any(
        item.kind is Kind.MINE
        and 5 < item.distance - race.distance < course.HOP[0] / 2
        and abs(item.lane_at(race.frame + 12) - race.lane - race.sideways * 0.15) < MINE_REACH + 0.2
        for item in ahead
    )
    return Move((error > 0.5) - (error < -0.5), danger)
