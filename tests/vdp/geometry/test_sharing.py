import numpy as np
import pytest
from vdp.drawing import at_pixels

from dreambox import vu
from dreambox.vdp import Compare, Topology

PLAIN = "ld r0 0; ld r2 2; ld r3 3; st pos r0; st col r2; st ocol r3"
LONG = PLAIN + "; abs r2 r2; abs r3 r3" * 4 + "; st col r2; st ocol r3"  # the same, in many steps


@pytest.mark.parametrize("topology", Topology)
@pytest.mark.parametrize("distinct", [40, 5000])
def test_a_long_program_draws_what_a_short_one_does(vdp, topology, distinct):
    rng = np.random.default_rng(distinct)
    # Pairs differ only in z, which the hash does not see.
    colors = rng.integers(0, 120, (2, distinct // 2, 4))
    pool = at_pixels(rng.uniform(0, (640, 480), (distinct // 2, 2)), col=colors[0], ocol=colors[1]).repeat(2)
    pool["pos"][:, 2] = rng.random(distinct)
    vertices, pictures = pool[rng.integers(0, distinct, 1001)], []
    vdp.depth_func(Compare.LESS)
    vdp.depth_write(True)
    for source in (PLAIN, LONG):
        vdp.clear_color((0, 0, 0, 255))
        vdp.clear_depth(1)
        vdp.upload_vu_program(vu.assemble(source))
        vdp.submit_vu(topology, vertices)
        pictures.append(vdp.screen)
    assert pictures[0].any() and (pictures[0] == pictures[1]).all()
