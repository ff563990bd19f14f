from contextlib import closing

import numpy as np
import pytest
from debug.scenes import corner, record, vertices

from dreambox.debug import fates
from dreambox.debug.draw import walk
from dreambox.debug.fates import Cut, Examiner, Fate
from dreambox.debug.player import Player
from dreambox.debug.probe import Probe
from dreambox.vdp import Compare, Topology
from dreambox.vdp.capture import CaptureError
from dreambox.vdp.readback import WHOLE


def examine(console, topology, data):
    """The fates and the marks of a culled, depth-tested draw."""

    def draw(vdp):
        vdp.clear_depth(0.6)
        vdp.depth_func(Compare.LESS)
        vdp.depth_write(True)
        vdp.set_culling(True)
        vdp.submit_vu(topology, data)

    with closing(Player(record(console, draw).capture)) as player:
        for event, last in walk(player):
            if last:
                with Probe(player, last) as probe:
                    found, marks = Examiner().examine(probe, WHOLE)
            player.play(event)
    return found.tolist(), marks.view(np.uint8).reshape(480, 640, 4)


def with_w(triangle, w):
    triangle["pos"][:, 3] = w
    return triangle


def test_each_triangle_gets_its_reason(console):
    cases = [
        (corner(0, 0), Fate.DRAWN),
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
    assert marks[50, 49:51, 2:].sum(axis=0).tolist() == [2, 2]  # the four hypotenuses


def test_strips_keep_their_winding_and_lines_are_never_culled(console):
    strip = vertices((10, 10), (10, 50), (50, 10), (50, 50), (90, 10))
    assert examine(console, Topology.TRIANGLE_STRIP, strip)[0] == [Fate.DRAWN] * 3
    assert examine(console, Topology.LINE_STRIP, strip[[0, 1, 1, 0]])[0] == [
        Fate.DRAWN,
        Fate.NO_SIZE,
        Fate.DRAWN,
    ]


def test_a_deep_pile_is_examined_only_so_far(console, monkeypatch):
    pile = np.tile(corner(0, 0), 40)
    assert examine(console, Topology.TRIANGLES, pile)[0] == [Fate.DRAWN] * 40
    monkeypatch.setattr(fates, "SPARE_WORK", 0)
    found, _ = examine(console, Topology.TRIANGLES, pile)
    assert found == [Fate.PILED] * (40 - fates.FREE_PASSES) + [Fate.DRAWN] * fates.FREE_PASSES


def test_too_many_vertices_are_refused_at_once(console):
    console.machine.vdp.set_vu_stride(1)
    with pytest.raises(CaptureError, match="1,000,001 vertices"):
        examine(console, Topology.LINES, bytes(1_000_001))
