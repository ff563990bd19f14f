import sys
from contextlib import closing

import numpy as np
import pytest

from dreambox.vdp import Vdp, VdpError, readback


@pytest.fixture
def vdp():
    with closing(Vdp(threads=1)) as vdp:
        yield vdp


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
