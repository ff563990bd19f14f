"""Jobs that are held back, so that the passes that nothing will read can be dropped.

Whether a frame's picture matters is known only once the next frame has cleared it or used it. So while
drawing is deferred, jobs wait in a list for one more frame, or until something needs their results. A walk
from the newest to the oldest then finds each pass whose target is cleared before it is sampled, copied,
queried or shown. All other jobs run as they would have, and so every later result is the same.
"""

import ctypes

from dreambox.jit import Address, Struct, address_of, i64, kernel, span_at, stage
from dreambox.vdp.memory.surface import COLOR, DEPTH
from dreambox.vdp.passes import Chunk, Pass
from dreambox.vdp.pixels.transfers import Transfer
from dreambox.vdp.state import image_at


class JobFunctions(Struct):
    draw_chunk: Address
    draw_tiles: Address
    clear: Address
    upload: Address
    enlarge: Address
    resolve: Address
    write_plane: Address
    read_plane: Address
    stretch: Address
    count_depths: Address


class Held(Struct):
    function: Address
    payload: Address
    number: i64  # of a chunk, its index; otherwise, how many jobs
    turn: i64  # of the arena that holds it
    earlier: Address
    later: Address


HELD_SIZE = ctypes.sizeof(Held)


class Backlog(Struct):
    oldest: Address  # 0 when it is empty
    newest: Address


@kernel
def held_at(address: int) -> Held:
    return span_at(Held, address, 1)[0]


@kernel
def append(backlog: Backlog, held: Held) -> None:
    held.earlier, held.later = backlog.newest, 0
    if backlog.oldest:
        held_at(backlog.newest).later = address_of(held)
    else:
        backlog.oldest = address_of(held)
    backlog.newest = address_of(held)


@kernel
def pass_of(held: Held, functions: JobFunctions) -> int:
    """Its address, or 0 for a transfer."""
    if held.function == functions.draw_chunk:
        return span_at(Chunk, held.payload, 1)[0].owner
    return held.payload if held.function == functions.draw_tiles else 0


@kernel
def target_of(held: Held, functions: JobFunctions) -> int:
    owner = pass_of(held, functions)
    return span_at(Pass, owner, 1)[0].target if owner else span_at(Transfer, held.payload, 1)[0].target


@stage
def find_unread_passes(backlog: Backlog, functions: JobFunctions) -> None:
    """Sets `unread` on each pass of a backlog that is not empty."""
    address = backlog.oldest
    while address:
        image_at(target_of(held_at(address), functions)).unread_planes = 0
        address = held_at(address).later
    address = backlog.newest
    while True:
        held = held_at(address)
        image = image_at(target_of(held, functions))
        if held.function == functions.draw_tiles:
            drawn = span_at(Pass, held.payload, 1)[0]
            drawn.unread = (1 << COLOR | drawn.writes_depth << DEPTH) & ~image.unread_planes == 0
            if not drawn.unread:  # its depth test reads them, whereas depths never depend on colours
                image.unread_planes &= ~(1 << DEPTH)
        elif held.function == functions.clear:
            image.unread_planes |= 1 << span_at(Transfer, held.payload, 1)[0].plane
        elif held.function != functions.draw_chunk:
            image.unread_planes = 0
        if address == backlog.oldest:
            return
        address = held.earlier


@kernel
def is_needed(held: Held, functions: JobFunctions) -> bool:
    owner = pass_of(held, functions)
    return not (owner != 0 and span_at(Pass, owner, 1)[0].unread != 0)
