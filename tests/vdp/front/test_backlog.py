"""Deferred drawing, and the limit on a frame's work."""

from contextlib import closing

import numpy as np
import pytest
from vdp.drawing import CORNERS, at_pixels, rectangle
from vdp.random_frames import comparable, play_frame

from dreambox.vdp import Compare, Topology, Vdp, VdpError
from dreambox.vdp.passes import MAX_SCREENS


@pytest.mark.parametrize("seed", range(0, 2000, 100))
def test_deferring_changes_no_result(seed):
    def play(threads, defers):
        results = []
        with closing(Vdp(threads)) as vdp:
            for frame in range(12):
                vdp.defer_drawing(defers(frame))
                results.append(play_frame(vdp, seed + frame, calls=25))
                vdp.end_frame()
            return results, comparable(vdp.save_state())

    assert play(1, lambda _: False) == play(3, lambda _: True) == play(2, lambda frame: frame % 5 < 3)


@pytest.mark.parametrize(
    ("writes_depth", "clears_depth", "dropped"),
    [(False, False, True), (True, True, True), (True, False, False)],
)
def test_a_pass_is_dropped_when_all_that_it_writes_is_cleared(writes_depth, clears_depth, dropped):
    def jobs_run(draws):
        with closing(Vdp(1)) as vdp:
            vdp.defer_drawing(True)
            vdp.depth_write(writes_depth)
            for frame in range(5):
                vdp.clear_color((0, 0, 0))
                if clears_depth:
                    vdp.clear_depth()
                if draws or frame == 4:
                    rectangle(vdp)
                vdp.end_frame()
            assert vdp.picture.all()
            return vdp.core.registers.stream.queue.finished.value

    assert (jobs_run(draws=True) == jobs_run(draws=False)) == dropped


def test_a_pass_whose_depths_a_later_one_tests_is_kept(vdp):
    vdp.defer_drawing(True)
    vdp.depth_write(True)
    rectangle(vdp, width=100, z=0.9)
    vdp.clear_color((0, 0, 0))
    vdp.depth_func(Compare.LESS)
    rectangle(vdp)
    vdp.clear_depth()
    assert vdp.screen[0, 99:101, 0].tolist() == [255, 0]


@pytest.mark.parametrize("deferring", [False, True])
def test_work_is_billed_to_the_frame_that_asked_for_it(deferring):
    """On one thread, the first frame is drawn only when the second is waited for."""
    quads = np.tile(at_pixels(CORNERS * (640, 480)), MAX_SCREENS // 2)
    with closing(Vdp(1)) as vdp:
        vdp.defer_drawing(deferring)
        vdp.depth_func(Compare.NEVER)
        vdp.submit_vu(Topology.TRIANGLES, quads)
        vdp.end_frame()
        vdp.submit_vu(Topology.TRIANGLES, quads)
        vdp.finish()
        vdp.submit_vu(Topology.TRIANGLES, quads)
        with pytest.raises(VdpError, match="draws too much"):
            vdp.finish()
