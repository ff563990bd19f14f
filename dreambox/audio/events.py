"""Changes to voices that wait for their time, in a binary heap.

The heap is native because both ends are: a WebAssembly cart's calls push, and the mixer pops in mid-frame. A
heap does not keep equal times in order, so each event also has a serial number.
"""

from dreambox.jit import Span, Struct, i16, kernel

MAX_EVENTS = 65_536


class Event(Struct):
    due: int  # in ticks: see mixer.TICKS
    order: int
    voice: int
    param: int
    value: float
    pcm: Span[i16]


class EventQueue(Struct):
    heap: Span[Event]
    count: int
    pushed: int


@kernel
def comes_before(a: Event, b: Event) -> bool:
    return a.due < b.due or (a.due == b.due and a.order < b.order)


@kernel
def push(queue: EventQueue, due: int) -> Event:
    """Make room for an event, after all that are due no later. The caller fills in what it does."""
    heap, place = queue.heap, queue.count
    while place > 0 and heap[(place - 1) >> 1].due > due:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place].due, heap[place].order = due, queue.pushed
    queue.count += 1
    queue.pushed += 1
    return heap[place]


@kernel
def drop_first(queue: EventQueue) -> None:
    queue.count -= 1
    heap, place, last = queue.heap, 0, queue.heap[queue.count]
    while 2 * place + 1 < queue.count:
        child = 2 * place + 1 + comes_before(heap[2 * place + 2], heap[2 * place + 1])
        if not comes_before(heap[child], last):
            break
        heap[place] = heap[child]
        place = child
    heap[place] = last
