import pytest

from dreambox.vdp import Vdp


@pytest.fixture
def vdp():
    device = Vdp()
    yield device
    device.close()
