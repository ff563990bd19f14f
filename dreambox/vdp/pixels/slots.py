"""Blocks on their way through the pixel pipeline. Each stage is a short loop over a list of them.

Fragments of one block that do not overlap share a slot, so the later stages waste few lanes on small
triangles and on the edges between large ones.
"""

from typing import Annotated

from dreambox.jit import Address, Span, Struct, address_of, i32, i64, kernel, span_at
from dreambox.jit.lanes import LANES, Floats, Ints, Shorts
from dreambox.vdp.constants import TEXTURE_UNITS
from dreambox.vdp.memory.surface import BLOCKS
from dreambox.vdp.pixels.rasterizer import ALL_PIXELS, block_of

SLOTS = 40
# Where each colour starts among a slot's channels. A unit's is 4 * its number.
TEXEL, VERTEX_COLOR, OFFSET_COLOR = 0, 8, 12


class Slot(Struct):
    block: i32
    mask: i32
    levels: i32  # a byte for each unit
    padding: Annotated[Span[i32], 13]
    indices: Annotated[Span[Ints], 1]  # of the texels to fetch
    weights: Annotated[Span[Shorts], 2]  # of the filter, from 0 to 255
    coordinates: Annotated[Span[Floats], 2 * TEXTURE_UNITS]
    channels: Annotated[Span[Shorts], 16]


class Slots(Struct):
    items: Annotated[Span[Slot], SLOTS]
    # A claim is one word: from the lowest bits, a slot's mask so far, its index, and its levels.
    last_claims: Annotated[Span[i64], BLOCKS]  # by block; a full mask where there is none
    claims: Annotated[Span[Address], LANES]  # the slots of the next fragments
    levels: Annotated[Span[i32], LANES]


@kernel
def claim_slot(slots: Slots, used: int, fragment: int, position: int) -> int:
    """Returns how many slots are now in use."""
    mask, levels, last = fragment & ALL_PIXELS, slots.levels[position], slots.last_claims[block_of(fragment)]
    shared = last & mask | last >> 32 ^ levels == 0
    claim = (last if shared else levels << 32 | used << 16) | mask
    slots.last_claims[block_of(fragment)] = claim
    slot = slots.items[claim >> 16 & 255]
    slot.block, slot.mask, slot.levels = block_of(fragment), claim, levels
    slots.claims[position] = address_of(slot)
    return used + 1 - shared


@kernel
def claimed_slot(slots: Slots, position: int) -> Slot:
    return span_at(Slot, slots.claims[position], 1)[0]


@kernel
def release_slots(slots: Slots, used: int) -> None:
    for index in range(used):
        slots.last_claims[slots.items[index].block] = ALL_PIXELS
