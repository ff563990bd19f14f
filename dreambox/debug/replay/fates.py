"""What became of each primitive of a draw, and where the draw landed.

The pipeline decides who has pixels: the primitives are drawn again with fewer and fewer tests, each in a
colour that names it. Their positions only serve to explain those that never have any.
"""

from enum import IntEnum, IntFlag

import numpy as np
from numpy.typing import NDArray

from dreambox.debug.replay.draw import Draw, Numbers
from dreambox.debug.replay.probe import CLEAR, Probe
from dreambox.vdp import Compare
from dreambox.vdp.readback import Texels
from dreambox.vu.runner import Vectors

# A pass finds only the primitives on top, so a pile takes one for each layer. Beyond a few for each draw,
# they come out of an allowance for the frame, which is counted in pixels.
FREE_PASSES = 16
SPARE_WORK, WORK_A_PASS, WORK_A_PRIMITIVE = 4_000_000_000, 1_000_000, 1000
EDGES = [[0, 1], [1, 2], [2, 0]]
PASSED, COVERED, EDGE, LOST_EDGE = np.eye(4, dtype=np.uint8)  # what each byte of a mark counts

Bytes = NDArray[np.uint8]


class Fate(IntEnum):
    DRAWN = 0
    DRAWN_OVER = 1
    HIDDEN = 2
    CULLED = 3
    NOT_FINITE = 4
    BEHIND = 5
    OUTSIDE = 6
    NO_SIZE = 7
    NO_PIXEL = 8
    PILED = 9


class Cut(IntFlag):
    """Above the fate, in the same byte."""

    EYE = 16
    SIDE = 32
    DEPTH = 64


EXPLANATIONS: dict[Fate | Cut, str] = {
    Fate.DRAWN: "drawn",
    Fate.DRAWN_OVER: "hidden: later ones of this draw replace all its pixels",
    Fate.HIDDEN: "hidden: fails the depth test at every pixel",
    Fate.CULLED: "culled: faces away",
    Fate.NOT_FINITE: "dropped: a position is NaN or infinite",
    Fate.BEHIND: "dropped: behind the eye, with no w above 0",
    Fate.OUTSIDE: "dropped: outside the viewport or the target",
    Fate.NO_SIZE: "dropped: has no size on the screen",
    Fate.NO_PIXEL: "dropped: covers no pixel's centre",
    Fate.PILED: "not examined: too many lie on top of each other",
    Cut.EYE: "clipped at the eye: a corner's w is not above 0",
    Cut.SIDE: "clipped by a side of the viewport",
    Cut.DEPTH: "depth clamped: a corner's z is outside 0 to w",
}


class Examiner:
    """For one frame."""

    def __init__(self) -> None:
        self._free_passes, self._spare_work = 0, SPARE_WORK

    def examine(self, probe: Probe) -> tuple[Bytes, Texels]:
        """Each primitive's fate and cuts, and a mark for each pixel within the draw's reach."""
        self._free_passes = FREE_PASSES
        probe.untexture()
        fates = self._fates(probe)
        in_sight = (fates <= Fate.CULLED) | (fates == Fate.NO_PIXEL)
        return fates | np.where(in_sight, _cuts(probe.draw.positions), 0), _marks(probe, fates)

    def _fates(self, probe: Probe) -> Bytes:
        draw, tests_depth = probe.draw, probe.compare != Compare.ALWAYS
        fates, rest = np.full(len(draw.corners), Fate.DRAWN, np.uint8), np.arange(len(draw.corners))
        underneath = Fate.DRAWN_OVER if probe.is_opaque else Fate.DRAWN
        hides_itself = tests_depth and probe.writes_depth
        probe.set_blending(adding=False)
        probe.set_tests(probe.compare, hides_itself, probe.culls)
        if tests_depth:
            probe.borrow_depths(draw.reach)
        if (on_top := probe.on_top(rest, draw.reach)).any():
            rest = (self._peel if hides_itself else self._sift)(probe, rest[~on_top], fates, underneath)
        probe.set_blending(adding=False)
        if tests_depth:
            probe.set_tests(cull=probe.culls)
            rest = self._sift(probe, rest, fates, Fate.HIDDEN)
        if probe.culls:
            probe.set_tests()
            rest = self._sift(probe, rest, fates, Fate.CULLED)
        if len(rest):
            fates[rest] = _why_dropped(draw, rest)
        return fates

    def _sift(self, probe: Probe, primitives: Numbers, fates: Bytes, fate: Fate) -> Numbers:
        """Gives the fate to those that have a pixel, and returns those that have none."""
        groups, empty = [primitives], [primitives[:0]]
        while groups:
            if not len(group := groups.pop()):
                continue
            if not self._afford(probe.draw, group):
                fates[group] = Fate.PILED
                continue
            found = probe.on_top(group, probe.draw.region(group))
            fates[group[found]] = fate
            if found.any():
                # Halving keeps a pile from being drawn whole for each of its layers.
                groups += np.array_split(group[~found], 2)
            else:
                empty.append(group)
        return np.concatenate(empty)

    def _peel(self, probe: Probe, primitives: Numbers, fates: Bytes, fate: Fate) -> Numbers:
        """The same, for a draw in which each primitive is tested against the depths of those before it."""
        while len(primitives):
            if not self._afford(probe.draw, np.arange(primitives[-1] + 1)):
                fates[primitives] = Fate.PILED
                return primitives[:0]
            found = probe.on_top_among_all(primitives, probe.draw.region(primitives))
            if not found.any():
                break
            fates[primitives[found]], primitives = fate, primitives[~found]
        return primitives

    def _afford(self, draw: Draw, group: Numbers) -> bool:
        self._free_passes -= 1
        if self._free_passes >= 0:
            return True
        first, end = draw.bounds
        area = int((end[group] - first[group]).prod(axis=1).sum())
        self._spare_work -= WORK_A_PASS + WORK_A_PRIMITIVE * len(group) + area
        return self._spare_work >= 0


def add_coverage(probe: Probe) -> None:
    """Count the draw's layers in the marks that the probe's target holds."""
    probe.untexture()
    probe.set_blending(adding=True)
    probe.set_tests(cull=probe.culls)
    probe.paint(probe.draw.positions, COVERED)


def _marks(probe: Probe, fates: Bytes) -> Texels:
    positions = probe.draw.positions
    probe.vdp.clear_color(CLEAR)
    add_coverage(probe)
    lost = (fates >= Fate.DRAWN_OVER) & (fates <= Fate.CULLED)
    for ends in EDGES[: 1 if probe.draw.kind == "line" else 3]:
        probe.paint(positions[:, ends], np.where(lost[:, None], LOST_EDGE, EDGE))
    if probe.compare != Compare.ALWAYS:
        probe.borrow_depths(probe.draw.reach)
    probe.set_tests(probe.compare, probe.writes_depth, probe.culls)
    probe.paint(positions, PASSED)
    return probe.read(probe.draw.reach).copy()


def _cuts(positions: Vectors) -> Bytes:
    z, w = positions[..., 2], positions[..., 3]
    eye, side = w <= 0, (np.abs(positions[..., :2]) > positions[..., 3:]).any(axis=2)
    cuts = eye * Cut.EYE.value | side * Cut.SIDE.value | ((z < 0) | (z > w)) * Cut.DEPTH.value
    return np.asarray(np.bitwise_or.reduce(cuts, axis=1), np.uint8)


def _why_dropped(draw: Draw, primitives: Numbers) -> Bytes:
    """For primitives that have no pixel even with every test off."""
    positions, (first, end) = draw.positions[primitives], draw.bounds
    off_target = (first[primitives] >= end[primitives]).any(axis=1) | (0 in draw.viewport[2:])
    xy, w = positions[..., :2].astype(float), positions[..., 3:].astype(float)
    with np.errstate(all="ignore"):
        sides = np.diff(xy / w, axis=1)
        a, b = sides[:, 0], sides[:, -1]
        flat = ~a.any(axis=1) if draw.kind == "line" else a[:, 0] * b[:, 1] == a[:, 1] * b[:, 0]
    reasons = {
        Fate.NOT_FINITE: ~np.isfinite(positions).all(axis=(1, 2)),
        Fate.BEHIND: (w <= 0).all(axis=(1, 2)),
        Fate.OUTSIDE: np.any((xy >= w).all(axis=1) | (xy <= -w).all(axis=1), axis=1) | off_target,
        Fate.NO_SIZE: flat,
    }
    return np.select([*reasons.values()], [*reasons], Fate.NO_PIXEL).astype(np.uint8)
