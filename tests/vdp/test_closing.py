import gc

import pytest
from vdp.drawing import rectangle
from vdp.random_frames import play_frame

from dreambox.vdp import Vdp


@pytest.mark.parametrize("deferring", [False, True])
def test_a_closed_vdp_can_still_be_read_and_no_call_harms_it(deferring):
    vdp = Vdp(threads=3, scale=2)
    vdp.defer_drawing(deferring)
    rectangle(vdp, col=77)
    vdp.end_frame()
    vdp.close()
    gc.collect()
    saved = vdp.save_state()
    assert (vdp.screen == 77).all() and (vdp.picture == 77).all()
    play_frame(vdp, 1)
    vdp.end_frame()
    vdp.set_scale(1)
    vdp.load_state(saved)
    assert (vdp.screen == 77).all()
    vdp.close()


def test_a_cancelled_vdp_keeps_its_screen(vdp):
    rectangle(vdp, col=77)
    vdp.finish()
    vdp.cancel()
    rectangle(vdp)
    assert (vdp.screen == 77).all()
