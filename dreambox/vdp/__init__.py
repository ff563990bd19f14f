"""The video display processor.

calls -> front/ -> geometry/ -> pixels/ -> the screen or a render texture, which are in memory/
"""

from dreambox.devices.screen import HEIGHT, WIDTH
from dreambox.vdp.constants import (
    PACKED_VERTEX,
    WIDE_VERTEX,
    Combiner,
    Compare,
    Equation,
    Factor,
    Filter,
    TextureFormat,
    Topology,
    Winding,
    Wrap,
)
from dreambox.vdp.core import ENTRIES
from dreambox.vdp.device import Vdp
from dreambox.vdp.front.commands import VdpError
from dreambox.vdp.memory.textures import AllocationError, Texture
from dreambox.vu import VertexFormat

__all__ = [
    "ENTRIES",
    "HEIGHT",
    "PACKED_VERTEX",
    "WIDE_VERTEX",
    "WIDTH",
    "AllocationError",
    "Combiner",
    "Compare",
    "Equation",
    "Factor",
    "Filter",
    "Texture",
    "TextureFormat",
    "Topology",
    "Vdp",
    "VdpError",
    "VertexFormat",
    "Winding",
    "Wrap",
]
