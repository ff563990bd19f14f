import sys

import numpy as np
import pytest

from dreambox.vdp import PACKED_VERTEX, Topology, VdpError, readback
from dreambox.vdp.device import TRIANGLES_WORTH_A_PASS


@pytest.mark.parametrize("number", [1 << 31, -(1 << 31) - 1, (1 << 32) + 5, 1 << 70, 1.0, None, "1"])
def test_what_is_no_32_bit_integer_is_refused(vdp, number):
    with pytest.raises(VdpError, match="viewport takes enums and 32-bit integers"):
        vdp.viewport(number, 0, 8, 8)


def test_numpy_integers_and_minus_one_pass(vdp):
    vdp.viewport(-1, np.int16(-1), np.uint64(7), True)
    assert list(vdp.core.registers.settings.vertex.viewport) == [-1, -1, 7, 1]


@pytest.mark.parametrize("arrange", [np.array, np.asfortranarray, lambda a: a.repeat(2, 0)[::2]])
def test_an_array_is_read_in_its_own_order_however_it_is_stored(vdp, arrange):
    texels = np.arange(64, dtype="u1").reshape(4, 4, 4)
    texture = vdp.alloc_texture(4, 4)
    vdp.set_texture_data(texture, arrange(texels))
    assert readback.view_texels(vdp.core, texture).tobytes() == texels.tobytes()


def test_a_call_keeps_no_reference_to_its_data(vdp):
    vertices = np.zeros(96, "u1")
    before = sys.getrefcount(vertices)
    vdp.submit_vu(2, vertices)
    with pytest.raises(VdpError, match="topology"):
        vdp.submit_vu(99, vertices)
    assert sys.getrefcount(vertices) == before


def test_a_hint_starts_a_pass_only_when_there_is_enough_to_draw(vdp):
    stream, triangle = vdp.core.registers.stream, np.zeros(3, PACKED_VERTEX)
    for _ in range(2):
        for count, is_started in ((TRIANGLES_WORTH_A_PASS - 1, False), (1, True), (1, False)):
            vdp.draw_geometry_packed(Topology.TRIANGLES, triangle.repeat(count))
            vdp.start_drawing()
            assert bool(stream.open_pass) != is_started
        vdp.end_frame()
