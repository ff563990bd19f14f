"""The command stream: copies of what the cart passed, and the jobs that will consume them, in call order.

There are two arenas, so a cart fills one while the threads draw from the other. They change places at the end
of a frame, or when one is full.
"""

import ctypes
from typing import Annotated

from dreambox.jit import Address, Span, Struct, address_of, i64, jobs, kernel, reinterpret, span_at, stage, u8
from dreambox.jit.jobs import Queue
from dreambox.vdp.passes import MAX_CHUNKS, Chunk, Meter, Pass, TriangleList, charge

MAX_DATA = 16 << 20  # of one job; all that a WebAssembly cart could pass
DATA_SIZE = MAX_DATA + 4096
RECORDS_SIZE = 4 << 20
RECORDS_RESERVE = 16 << 10  # more than any one step of a call takes
ALIGNMENT = 64
PASS_SIZE, CHUNK_SIZE = ctypes.sizeof(Pass), ctypes.sizeof(Chunk)
CHUNKS_WORTH_WAKING = 12
JOB_WORK = 16  # what a job costs the meter at the least


class Arena(Struct):
    records: Annotated[Span[u8], RECORDS_SIZE]
    data: Annotated[Span[u8], DATA_SIZE]


class JobFunctions(Struct):
    draw_chunk: Address
    draw_tiles: Address
    clear: Address
    upload: Address
    resolve: Address
    unresolve: Address
    stretch: Address
    count_depths: Address


class Stream(Struct):
    meter: Meter
    queue: Queue
    functions: JobFunctions
    arenas: Span[Arena]
    lists: Span[TriangleList]  # every pass uses these in turn
    turn: i64  # how often the arenas have changed places
    other_mark: i64  # the jobs before it use the other arena
    records_used: i64
    data_used: i64
    pass_number: i64
    open_pass: Address  # 0 for none, here and below
    open_chunk: Address
    last_run: Address  # of the open chunk
    unbilled: i64  # work that the meter has yet to see


@kernel
def arena_of(stream: Stream) -> Arena:
    return stream.arenas[stream.turn & 1]


@kernel
def take_bytes(stream: Stream, size: int) -> Span[u8]:
    start = stream.records_used
    stream.records_used += size + ALIGNMENT - 1 & -ALIGNMENT
    return arena_of(stream).records[start : start + size]


@kernel
def take_data(stream: Stream, size: int) -> Span[u8]:
    start = stream.data_used + ALIGNMENT - 1 & -ALIGNMENT
    stream.data_used = start + size
    return arena_of(stream).data[start : start + size]


@stage
def publish(stream: Stream, function: int, payload: int, count: int, work: int) -> None:
    """`count` jobs as a phase of their own."""
    charge(stream.meter, work + JOB_WORK)
    jobs.end_phase(stream.queue)
    for index in range(count):
        jobs.publish(stream.queue, function, payload, index, 0)


@stage
def close_chunk(stream: Stream) -> None:
    if stream.open_chunk:
        charge(stream.meter, stream.unbilled + JOB_WORK)
        index = span_at(Pass, stream.open_pass, 1)[0].chunk_count - 1
        jobs.publish(stream.queue, stream.functions.draw_chunk, stream.open_chunk, index, CHUNKS_WORTH_WAKING)
        stream.open_chunk = stream.last_run = stream.unbilled = 0


@stage
def close_pass(stream: Stream) -> None:
    if stream.open_pass:
        close_chunk(stream)
        publish(stream, stream.functions.draw_tiles, stream.open_pass, len(stream.queue.threads), 0)
        jobs.end_phase(stream.queue)
        stream.open_pass = 0
        stream.pass_number += 1


@stage
def open_chunk(stream: Stream, target: int) -> None:
    close_chunk(stream)
    if stream.open_pass and span_at(Pass, stream.open_pass, 1)[0].chunk_count == MAX_CHUNKS:
        close_pass(stream)
    if not stream.open_pass:
        fresh = reinterpret(take_bytes(stream, PASS_SIZE), Pass)[0]
        fresh.target, fresh.meter, fresh.lists = target, address_of(stream.meter), stream.lists
        fresh.arena, fresh.chunk_count, fresh.next_tile.value = arena_of(stream).records, 0, 0
        stream.open_pass = address_of(fresh)
    span_at(Pass, stream.open_pass, 1)[0].chunk_count += 1
    chunk = reinterpret(take_bytes(stream, CHUNK_SIZE), Chunk)[0]
    chunk.owner, chunk.first_run, chunk.count = stream.open_pass, 0, 0
    stream.open_chunk = address_of(chunk)


@stage
def swap_arenas(stream: Stream) -> None:
    close_pass(stream)
    mark = jobs.end_phase(stream.queue)
    jobs.wait(stream.queue, stream.other_mark)
    stream.other_mark, stream.records_used, stream.data_used = mark, 0, 0
    stream.turn += 1


@kernel
def make_room(stream: Stream, data_size: int) -> None:
    """Before taking anything from the arena."""
    if (
        stream.records_used + RECORDS_RESERVE > RECORDS_SIZE
        or stream.data_used + data_size + 2 * ALIGNMENT > DATA_SIZE
    ):
        swap_arenas(stream)


@kernel
def drain(stream: Stream) -> None:
    close_pass(stream)
    jobs.wait(stream.queue, jobs.end_phase(stream.queue))
