"""Blocks on their way through the pixel pipeline. Each stage is a short loop over a list of them."""

from typing import Annotated

from dreambox.jit import Span, Struct, i32
from dreambox.jit.lanes import Floats, Ints, Shorts
from dreambox.vdp.constants import TEXTURE_UNITS


class Lookup(Struct):
    """One texture unit's part of a slot."""

    coordinates: Annotated[Span[Floats], 2]
    color: Annotated[Span[Shorts], 4]


class Slot(Struct):
    block: i32
    mask: i32
    levels: i32  # a byte for each unit
    padding: Annotated[Span[i32], 13]
    indices: Annotated[Span[Ints], 1]  # of the texels to fetch
    weights: Annotated[Span[Shorts], 2]  # of the filter, from 0 to 255
    lookups: Annotated[Span[Lookup], TEXTURE_UNITS]
    color: Annotated[Span[Shorts], 4]
    offset_color: Annotated[Span[Shorts], 4]
