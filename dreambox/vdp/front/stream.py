"""The command stream: copies of what the cart passed, and the jobs that will consume them, in call order.

There are two arenas, so a cart fills one while the threads draw from the other. They change places at the end
of a frame, or when one is full. While drawing is deferred a frame's jobs start a frame later, and a third
arena keeps that overlap.
"""

import ctypes
from typing import Annotated

from dreambox.jit import Address, Span, Struct, address_of, i64, jobs, kernel, reinterpret, span_at, stage, u8
from dreambox.jit.jobs import Queue
from dreambox.vdp.front.backlog import (
    HELD_SIZE,
    Backlog,
    Held,
    JobFunctions,
    append,
    find_unread_passes,
    held_at,
    is_needed,
)
from dreambox.vdp.passes import ACCOUNTS, MAX_CHUNKS, MAX_SHARES, Chunk, Meter, Pass, TriangleList, charge

MAX_DATA = 16 << 20  # of one job; all that a WebAssembly cart could pass
DATA_SIZE = MAX_DATA + 4096
RECORDS_SIZE = 4 << 20
RECORDS_RESERVE = 16 << 10  # more than any one step of a call takes
ALIGNMENT = 64
ARENAS = 3
PASS_SIZE, CHUNK_SIZE = ctypes.sizeof(Pass), ctypes.sizeof(Chunk)
CHUNKS_WORTH_WAKING = 12
JOB_WORK = 16  # what a job costs the meter at the least


class Arena(Struct):
    records: Annotated[Span[u8], RECORDS_SIZE]
    data: Annotated[Span[u8], DATA_SIZE]


class Stream(Struct):
    meter: Meter
    queue: Queue
    functions: JobFunctions
    arenas: Span[Arena]
    lists: Span[TriangleList]  # every pass uses these in turn
    turn: i64  # how often the arenas have changed places
    current: i64  # which is being filled, and which was before it
    previous: i64
    marks: Annotated[Span[i64], ARENAS]  # each is free once the jobs before its mark have ended
    deferring: i64
    backlog: Backlog
    account: i64  # the meter's, for this frame
    records_used: i64
    data_used: i64
    pass_number: i64
    open_pass: Address  # 0 for none, here and below
    open_chunk: Address
    last_run: Address  # of the open chunk
    unbilled: i64  # work that the meter has yet to see


@kernel
def arena_of(stream: Stream) -> Arena:
    return stream.arenas[stream.current]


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
def start_jobs(stream: Stream, function: int, payload: int, number: int) -> None:
    """A chunk, whose index is `number`, runs beside its neighbours. Other jobs come `number` to a phase."""
    if function == stream.functions.draw_chunk:
        jobs.publish(stream.queue, function, payload, number, CHUNKS_WORTH_WAKING)
        return
    jobs.end_phase(stream.queue)
    for index in range(number):
        jobs.publish(stream.queue, function, payload, index, 0)
    if function == stream.functions.draw_tiles:  # the next pass's chunks will overwrite its lists
        jobs.end_phase(stream.queue)


@stage
def publish(stream: Stream, function: int, payload: int, number: int, work: int) -> None:
    charge(stream.meter, stream.account, work + JOB_WORK)
    if stream.deferring:
        held = reinterpret(take_bytes(stream, HELD_SIZE), Held)[0]
        held.function, held.payload, held.number, held.turn = function, payload, number, stream.turn
        append(stream.backlog, held)
    else:
        start_jobs(stream, function, payload, number)


@stage
def start_backlog(stream: Stream, before_turn: int) -> None:
    backlog = stream.backlog
    if backlog.oldest:
        find_unread_passes(backlog, stream.functions)
    while backlog.oldest and held_at(backlog.oldest).turn < before_turn:
        held = held_at(backlog.oldest)
        if is_needed(held, stream.functions):
            start_jobs(stream, held.function, held.payload, held.number)
        backlog.oldest = held.later


@stage
def close_chunk(stream: Stream) -> None:
    if stream.open_chunk:
        index = span_at(Pass, stream.open_pass, 1)[0].chunk_count - 1
        publish(stream, stream.functions.draw_chunk, stream.open_chunk, index, stream.unbilled)
        stream.open_chunk = stream.last_run = stream.unbilled = 0


@stage
def close_pass(stream: Stream) -> None:
    if stream.open_pass:
        close_chunk(stream)
        publish(stream, stream.functions.draw_tiles, stream.open_pass, len(stream.queue.threads), 0)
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
        fresh.arena, fresh.chunk_count = arena_of(stream).records, 0
        fresh.share_count, fresh.is_backwards = (
            min(len(stream.queue.threads), MAX_SHARES),
            stream.pass_number & 1,
        )
        for share in range(fresh.share_count):
            fresh.tiles_taken[share].value = 0
        fresh.account, fresh.writes_depth = stream.account, 0
        stream.open_pass = address_of(fresh)
    span_at(Pass, stream.open_pass, 1)[0].chunk_count += 1
    chunk = reinterpret(take_bytes(stream, CHUNK_SIZE), Chunk)[0]
    chunk.owner, chunk.first_run, chunk.count = stream.open_pass, 0, 0
    stream.open_chunk = address_of(chunk)


@stage
def swap_arenas(stream: Stream) -> None:
    close_pass(stream)
    start_backlog(stream, stream.turn)
    if stream.deferring:
        started, following = stream.previous, ARENAS - stream.current - stream.previous
    else:
        started, following = stream.current, stream.previous
    stream.marks[started] = jobs.end_phase(stream.queue)
    jobs.wait(stream.queue, stream.marks[following])
    stream.previous, stream.current = stream.current, following
    stream.records_used = stream.data_used = 0
    stream.turn += 1


@kernel
def open_account(stream: Stream) -> None:
    """For a new frame."""
    stream.account = (stream.account + 1) % ACCOUNTS
    stream.meter.accounts[stream.account].value = 0


@kernel
def make_room(stream: Stream, data_size: int) -> None:
    """Before taking anything from the arena."""
    if (
        stream.records_used + RECORDS_RESERVE > RECORDS_SIZE
        or stream.data_used + data_size + 2 * ALIGNMENT > DATA_SIZE
    ):
        swap_arenas(stream)


@stage
def start_all(stream: Stream) -> int:
    """Returns a mark for `wait`."""
    close_pass(stream)
    if stream.backlog.oldest:
        start_backlog(stream, stream.turn + 1)
        stream.marks[stream.previous] = jobs.end_phase(stream.queue)
    return jobs.end_phase(stream.queue)


@kernel
def drain(stream: Stream) -> None:
    jobs.wait(stream.queue, start_all(stream))
