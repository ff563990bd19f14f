"""The last minute of a WebAssembly cart, to go back through.

It keeps whole snapshots, a few frames apart. What has not changed between two of them is the same object,
so each costs only its changes, any can be dropped, and going back is one load however far it is. A chain of
differences would need undoing link by link, and replaying from sparse snapshots would stall the picture.
Most of what changes is the screen. So when memory runs short, the past is thinned, the more the older it is.
"""

import json
from collections.abc import Iterable
from typing import Any, Protocol

from dreambox.clock import FRAME_RATE
from dreambox.plumbing.saved import Saved
from dreambox.states.timeline import Snapshot, Timeline

SPAN = 60 * FRAME_RATE
MAX_BYTES = 236_000_000  # which leaves the allocator its waste within 256 MB
GAPS = range(4, 31)  # frames between snapshots
BYTES_A_FRAME = 1_200_000  # to copy, on average, which sets the gap. Comparing counts for a quarter
SPEED = 2  # frames undone for each call of `back`
LONGEST_WAIT = 4  # calls, so that a thin past goes by faster
_BYTES_A_BLOB = 100  # for Python's own objects


class HasTimeline(Protocol):
    timeline: Timeline


class _Moment:
    """A snapshot, with its tree as JSON. A minute's dicts would make the collector pause the game."""

    def __init__(self, frame: int, snapshot: Snapshot) -> None:
        self.frame, self._snapshot = frame, snapshot._replace(saved={})
        self.blobs: dict[int, Any] = {}  # by id
        self._tree = json.dumps(snapshot.saved, default=self._keep, check_circular=False)
        self.overhead = len(self._tree) + len(self.blobs) * _BYTES_A_BLOB

    def snapshot(self) -> Snapshot:
        return self._snapshot._replace(saved=json.loads(self._tree, object_hook=self._fetch))

    def bytes_of(self, blobs: Iterable[int]) -> int:
        return sum(memoryview(self.blobs[blob]).nbytes for blob in blobs)

    def _keep(self, blob: object) -> Saved:
        self.blobs[id(blob)] = blob
        return {"": id(blob)}

    def _fetch(self, node: Saved) -> Any:
        return self.blobs[node[""]] if "" in node else node


class Rewinder:
    """Call `remember` after each frame, and `back` 60 times a second while the player rewinds."""

    def __init__(self, console: HasTimeline) -> None:
        self._timeline = console.timeline
        self.bytes_held = self._due = self._wait = 0
        self._jumps = self._timeline.jumps
        self._moments: list[_Moment] = []

    @staticmethod
    def suits(console: HasTimeline) -> bool:
        """A Python cart cannot rewind, since each of its states is a replay from boot."""
        return not console.timeline.run.is_python

    @property
    def seconds(self) -> float:
        """How far back it can go."""
        return (self._frame - self._moments[0].frame) / FRAME_RATE if self._moments else 0.0

    def remember(self) -> None:
        run, self._wait = self._timeline.run, 0
        if self._jumps != self._timeline.jumps:  # a load or a reset leaves another past behind
            self._forget()
        if self._frame < self._due or run.is_python or not run.is_between_frames or run.machine.game.outcome:
            return
        snapshot, held = self._timeline.snapshot(sharp=False), self.bytes_held
        self._add(moment := _Moment(self._frame, snapshot))
        added = self.bytes_held - held
        work = added + moment.bytes_of(moment.blobs) // 4
        self._due = self._frame + min(max(work // BYTES_A_FRAME, GAPS[0]), GAPS[-1])
        while len(self._moments) > 1 and self._moments[1].frame <= self._frame - SPAN:
            self._drop(0)
        while self.bytes_held + added * (len(self._moments) > 1) > MAX_BYTES:  # with room for the next
            self._drop(min(range(1, len(self._moments) - 1), key=self._loss_without, default=0))

    def back(self) -> bool:
        """Go back a little, or wait on the picture if that would be too fast. False at the end."""
        if self._jumps != self._timeline.jumps:
            self._forget()
        if self._wait:
            self._wait -= 1
            return True
        frame = self._frame
        now = frame if self._timeline.run.is_between_frames else frame + 1
        if not self._moments or self._moments[0].frame >= now:
            return False
        while self._moments[-1].frame >= now:
            self._drop(-1)
        self._timeline.restore(self._moments[-1].snapshot())
        self._jumps, self._due = self._timeline.jumps, self._frame + GAPS[0]
        self._wait = min(max((frame - self._frame) // SPEED - 1, 0), LONGEST_WAIT)
        return True

    @property
    def _frame(self) -> int:
        return self._timeline.run.machine.clock.frame

    def _forget(self) -> None:
        self.bytes_held = self._due = self._wait = 0
        self._jumps, self._moments = self._timeline.jumps, []

    def _add(self, moment: _Moment) -> None:
        self.bytes_held += self._own_bytes(moment, self._moments[-1:])
        self._moments.append(moment)

    def _drop(self, index: int) -> None:
        index %= len(self._moments)
        moment = self._moments.pop(index)
        self.bytes_held -= self._own_bytes(moment, self._moments[max(index - 1, 0) : index + 1])

    @staticmethod
    def _own_bytes(moment: _Moment, neighbours: list[_Moment]) -> int:
        """A blob lasts from one change to the next, so only neighbours can be left holding it."""
        own = set(moment.blobs).difference(*(each.blobs for each in neighbours))
        return moment.overhead + moment.bytes_of(own)

    def _loss_without(self, index: int) -> float:
        before, moment, after = self._moments[index - 1 : index + 2]
        return (after.frame - before.frame) / (self._moments[-1].frame - moment.frame + FRAME_RATE)
