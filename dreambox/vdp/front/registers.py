"""All that the front end remembers between calls."""

from typing import Annotated

from dreambox.jit import Address, Span, Struct, i64, kernel, u8, u32
from dreambox.jit.atomics import Counter
from dreambox.vdp.front.stream import Stream
from dreambox.vdp.state import PixelState, VertexState
from dreambox.vu.instructions import MAX_WORDS
from dreambox.vu.planner import Plan


class Counts(Struct):
    draws: i64
    triangles: i64
    vu_cycles: i64


class Settings(Struct):
    """What the cart has set."""

    pixel: PixelState
    vertex: VertexState
    target: Address
    words: Annotated[Span[u32], MAX_WORDS]
    word_count: i64
    plan: Plan


class Copies(Struct):
    """Where the arena holds the settings as they now are; 0 once they have changed."""

    turn: i64  # of the arenas, when these were made
    pixel: Address
    vertex: Address
    plan: Address
    vertex_extent: i64  # how far past a vertex's start the program reads; made with `vertex`


class Registers(Struct):
    stream: Stream
    settings: Settings
    copies: Copies
    screen: Address
    snapshot: Address  # an image with room for any target, for a copy onto itself
    handles: Span[Address]  # 0 where free
    handles_seen: i64  # each below this has been allocated at some time
    packed: Span[u8]  # room for converted wide vertices
    query_result: Counter
    counts: Counts
    last_counts: Counts
    culprit: i64  # the value behind the last fault
    listener: Address  # if set, called as listener(command, data, bytes used) after each good call


@kernel
def record_fault(registers: Registers, fault: int, culprit: int) -> int:
    registers.culprit = culprit
    return fault
