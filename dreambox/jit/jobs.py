"""A queue of native jobs that one thread fills and every thread runs, with no GIL.

Jobs come in phases. Those of one phase run side by side, and none starts before the phases ahead of it have
ended. The filling thread runs jobs only when it must wait for one, so its own work overlaps theirs.

A job may last only microseconds, which is less than it takes to wake a thread or to pass the GIL. So a
thread claims one with a compare-and-swap on a ring, and spins for a moment before it sleeps.
"""

from typing import Annotated

from dreambox.jit import Address, Span, Struct, atomics, call_native, i64, kernel, stage
from dreambox.jit.atomics import Counter

RING_SIZE = 2048
SPINS = 1000  # about 25 µs: longer than most gaps between phases, and short beside a frame
FOREVER = 1 << 62


class Job(Struct):
    """Runs as function(payload, index, the thread's workspace, its number). Few need the last."""

    function: Address
    payload: Address
    index: i64
    after: i64  # how many jobs must have finished first


class Thread(Struct):
    asleep: Counter
    goal: Counter  # it leaves `work` when this many jobs have finished
    lock: Address  # held, except to wake it
    workspace: Address
    number: i64


class Queue(Struct):
    published: Counter
    claimed: Counter
    finished: Counter
    sleepers: Counter
    ring: Annotated[Span[Job], RING_SIZE]
    threads: Span[Thread]  # the first fills the queue
    phase_start: i64
    acquire_lock: Address  # Python's own locks, which are the same on every system
    release_lock: Address


@kernel
def could_start(queue: Queue, number: int) -> bool:
    is_published = number < atomics.read(queue.published)
    return is_published and queue.ring[number % RING_SIZE].after <= atomics.read(queue.finished)


@kernel
def next_job(queue: Queue) -> int:
    """The number of a job that could start now, or -1."""
    number = atomics.read(queue.claimed)
    return number if could_start(queue, number) else -1


@kernel
def has_arrived(queue: Queue, thread: Thread) -> bool:
    return atomics.read(queue.finished) >= atomics.read(thread.goal)


@stage
def wake(queue: Queue) -> None:
    """Wake a thread for each job that could start, and any that has arrived. In turn would take too long."""
    if not atomics.read(queue.sleepers):
        return
    number = atomics.read(queue.claimed)
    for index in range(len(queue.threads)):
        thread = queue.threads[index]
        if (has_arrived(queue, thread) or could_start(queue, number)) and atomics.replace(
            thread.asleep, 1, 0
        ):
            call_native(queue.release_lock, thread.lock)
            number += 1


@kernel
def sleep(queue: Queue, thread: Thread) -> None:
    atomics.add(queue.sleepers, 1)
    atomics.add(thread.asleep, 1)
    # Whoever clears `asleep` decides: another thread will release the lock, and this one need not wait.
    if not ((has_arrived(queue, thread) or next_job(queue) >= 0) and atomics.replace(thread.asleep, 1, 0)):
        call_native(queue.acquire_lock, thread.lock, 1)
    atomics.add(queue.sleepers, -1)


@stage
def work(queue: Queue, thread: Thread) -> None:
    idle = 0
    while not has_arrived(queue, thread):
        number = next_job(queue)
        if number < 0:
            idle += 1
            atomics.relax()
            if idle % SPINS == 0:
                sleep(queue, thread)
            continue
        job = queue.ring[number % RING_SIZE]
        function, payload, index = job.function, job.payload, job.index  # once claimed, it may be overwritten
        if atomics.replace(queue.claimed, number, number + 1):
            wake(queue)
            call_native(function, payload, index, thread.workspace, thread.number)
            atomics.add(queue.finished, 1)
            wake(queue)
            idle = 0
    wake(queue)


@kernel
def end_phase(queue: Queue) -> int:
    """Later jobs wait for all so far. Returns a mark for `wait`."""
    queue.phase_start = atomics.read(queue.published)
    return queue.phase_start


@kernel
def wait(queue: Queue, mark: int) -> None:
    thread = queue.threads[0]
    atomics.add(thread.goal, mark - atomics.read(thread.goal))
    work(queue, thread)


@stage
def publish(queue: Queue, function: int, payload: int, index: int, backlog: int) -> None:
    """It wakes a thread only if `backlog` jobs were waiting already: that costs more than a short job."""
    number = atomics.read(queue.published)
    if number % (RING_SIZE // 2) == 0:
        wait(queue, number - RING_SIZE // 2)
    job = queue.ring[number % RING_SIZE]
    job.function, job.payload, job.index, job.after = function, payload, index, queue.phase_start
    atomics.add(queue.published, 1)
    if number - atomics.read(queue.claimed) >= backlog:
        wake(queue)
