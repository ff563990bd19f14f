from contextlib import closing

import numpy as np
import pytest
from debug.scenes import corner, record, vertices

from dreambox.debug.replay import fates
from dreambox.debug.replay.draw import walk
from dreambox.debug.replay.fates import Cut, Examiner, Fate
from dreambox.debug.replay.probe import Probe
from dreambox.debug.replay.replayer import Replayer
from dreambox.vdp import Compare, Factor, Topology
from dreambox.vdp.capture import CaptureError


def examine(console, topology, data, blends=False, writes=True):
    """The fates and the marks of a culled, depth-tested draw."""

    def draw(vdp):
        vdp.clear_depth(0.6)
        vdp.depth_func(Compare.LESS)
        vdp.depth_write(writes)
        vdp.blend_func(Factor.ONE, Factor.ONE if blends else Factor.ZERO)
        vdp.set_culling(True)
        vdp.submit_vu(topology, data)

    marks = np.zeros((480, 640), np.uint32)
    with closing(Replayer(record(console, draw).capture)) as replayer:
        for event, last in walk(replayer.capture):
            if last:
                with Probe(replayer, last) as probe:
                    found, marks[last.reach] = Examiner().examine(probe)
            replayer.play(event)
    return found.tolist(), marks.view(np.uint8).reshape(480, 640, 4)


def with_w(triangle, w):
    triangle["pos"][:, 3] = w
    return triangle


def test_each_triangle_gets_its_reason(console):
    cases = [
        (corner(0, 0), Fate.DRAWN_OVER),
        (corner(0, 0, z=0.4), Fate.DRAWN),
        (corner(0, 0, z=0.7), Fate.HIDDEN),
        (corner(0, 0)[::-1], Fate.CULLED),
        (corner(600, 0), Fate.DRAWN | Cut.SIDE),
        (corner(200, 0, z=-1), Fate.DRAWN | Cut.DEPTH),
        (with_w(corner(300, 220, z=0), (1, -1, 1)), Fate.DRAWN | Cut.EYE | Cut.SIDE | Cut.DEPTH),
        (corner(0, 0, z=np.nan), Fate.NOT_FINITE),
        (with_w(corner(0, 0), 0), Fate.BEHIND),
        (corner(700, 0), Fate.OUTSIDE),
        (corner(9, 9, 0), Fate.NO_SIZE),
        (corner(9, 9, 0.4), Fate.NO_PIXEL),
    ]
    found, marks = examine(console, Topology.TRIANGLES, np.hstack([triangle for triangle, _ in cases]))
    assert found == [fate for _, fate in cases]
    assert marks[20, 20].tolist() == [2, 3, 0, 0]
    assert marks[50, 49:51, 2:].sum(axis=0).tolist() == [1, 3]  # the four hypotenuses


def test_strips_keep_their_winding_and_lines_are_never_culled(console):
    strip = vertices((10, 10), (10, 50), (50, 10), (50, 50), (90, 10))
    assert examine(console, Topology.TRIANGLE_STRIP, strip)[0] == [Fate.DRAWN] * 3
    assert examine(console, Topology.LINE_STRIP, strip[[0, 1, 1, 0]], writes=False, blends=True)[0] == [
        Fate.DRAWN,
        Fate.NO_SIZE,
        Fate.DRAWN,
    ]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [Fate.DRAWN_OVER, Fate.HIDDEN, Fate.DRAWN_OVER, Fate.HIDDEN, Fate.DRAWN, Fate.HIDDEN]),
        ({"blends": True}, [Fate.DRAWN, Fate.HIDDEN] * 3),
        ({"writes": False}, [Fate.DRAWN_OVER] * 5 + [Fate.DRAWN]),
    ],
)
def test_triangles_hide_others_of_their_draw(console, options, expected):
    pile = np.hstack([corner(0, 0, z=z) for z in (0.4, 0.5, 0.3, 0.35, 0.1, 0.1)])
    assert examine(console, Topology.TRIANGLES, pile, **options)[0] == expected


def test_a_triangle_is_drawn_exactly_if_it_changes_a_pixel(console):
    rng, vdp = np.random.default_rng(1), console.machine.vdp
    triangles = [
        corner(*rng.integers(0, 40, 2), rng.integers(5, 60), z=rng.uniform(0, 0.7, 1)[0], col=(1, 0, 0, 0))
        for _ in range(60)
    ]
    found, _ = examine(console, Topology.TRIANGLES, np.hstack(triangles), blends=True)
    vdp.clear_depth(0.6)
    changes = []
    for triangle in triangles:
        vdp.clear_color((0, 0, 0))
        vdp.submit_vu(Topology.TRIANGLES, triangle)
        changes.append(Fate.DRAWN if console.screen.any() else Fate.HIDDEN)
    assert [fate & 15 for fate in found] == changes and 10 < changes.count(Fate.HIDDEN) < 50


@pytest.mark.parametrize("writes", [False, True])
def test_a_deep_pile_is_examined_only_so_far(console, monkeypatch, writes):
    pile = np.hstack([corner(0, 0, z=0.5 - n / 100) for n in range(40)])
    assert examine(console, Topology.TRIANGLES, pile, True, writes)[0] == [Fate.DRAWN] * 40
    monkeypatch.setattr(fates, "SPARE_WORK", 0)
    found, _ = examine(console, Topology.TRIANGLES, pile, True, writes)
    assert found == [Fate.PILED] * (39 - fates.FREE_PASSES) + [Fate.DRAWN] * (fates.FREE_PASSES + 1)


def test_too_many_vertices_are_refused_at_once(console):
    console.machine.vdp.set_vu_stride(1)
    with pytest.raises(CaptureError, match="1,000,001 vertices"):
        examine(console, Topology.LINES, bytes(1_000_001))
