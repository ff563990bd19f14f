"""Shares a picture's rows among threads. No row depends on how they were shared."""

from dreambox.devices.screen import HEIGHT, WIDTH
from dreambox.jit import Address, Span, Struct, address_of, entry, i64, jobs, u8
from dreambox.looks.lines import LineFilter, LineSpace, filter_row
from dreambox.looks.signals import PHASES
from dreambox.looks.tubes import Tube, show_row

BAND = 16  # native lines


class Pass(Struct):
    """One trip over the picture, through the filter or the tube."""

    job: Address
    source: Span[u8]
    target: Span[u8]
    phase: i64
    filter: LineFilter
    tube: Tube


@entry
def filter_band(work: Pass, band: int, space: LineSpace) -> None:
    scale = work.filter.scale
    size = 3 * WIDTH * scale
    for y in range(band * BAND * scale, (band + 1) * BAND * scale):
        phase, start = (y // scale + work.phase) % PHASES, y * size
        filter_row(work.filter, phase, work.source[start : start + size], work.target[start:], space)


@entry
def tube_band(work: Pass, band: int, space: LineSpace) -> None:
    scale = work.tube.scale
    for y in range(band * BAND * scale, (band + 1) * BAND * scale):
        show_row(work.tube, y, work.source, work.target[3 * WIDTH * scale * y :])


@entry
def run(queue: jobs.Queue, work: Pass) -> None:
    for band in range(HEIGHT // BAND):
        jobs.publish(queue, work.job, address_of(work), band, 0)
    jobs.wait(queue, jobs.end_phase(queue))


@entry
def serve(queue: jobs.Queue, thread: jobs.Thread) -> None:
    jobs.work(queue, thread)
