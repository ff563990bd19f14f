"""How a frame would scale to many cores, by a simulation from job times that are measured on one thread.

The model follows `jit/jobs.py`: jobs start in order, on the thread that is free first, once their phase may.
The cart's thread first makes the next frame. It leaves out the time for which cores wait on each other's
caches, so real cores will do somewhat less well. Compare its figure for two with the `threads` topic.
"""

import heapq
import statistics
import time
from typing import Any

import numpy as np

from dreambox.jit.jobs import RING_SIZE
from dreambox.vdp import Vdp
from dreambox.vdp.memory.image import Image
from dreambox.vdp.passes import NOWHERE, Pass, reach_of
from tools import scenes
from tools.bench import Options
from tools.bench.breakdown import NO_WORK, Job, jobs_replaced
from tools.bench.timing import Draw, drawing
from tools.scenes.carts import running
from tools.scenes.workloads import FRAMES

CORES = (2, 4, 8, 16)
# In seconds: for a running thread to see that a phase has ended; that it spins for; for a sleeper to start.
BARRIER, SPIN, WAKE = 0.5e-6, 25e-6, 30e-6

Phases = list[list[float]]  # the seconds that each job takes, or each tile of a pass


def seconds_of(job: Any, *arguments: int) -> float:
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


def tile_times(job: Any, payload: int, workspace: int) -> list[float]:
    """Draws a pass one tile at a time, by narrowing its chunks' reaches to that tile."""
    drawn, times = Pass.from_address(payload), []
    surface = Image.from_address(drawn.target).surface
    reaches = np.ctypeslib.as_array(drawn.reaches)[: drawn.chunk_count]
    whole = reaches.copy().view("u1").reshape(-1, 4)
    for number in range(surface.tiles.length):
        y, x = divmod(number, surface.tiles_across)
        tile = np.array([reach_of(x, y, x, y)], "<i4")
        holds = (whole <= tile.view("u1")).all(1)
        if holds.any():
            reaches[:], drawn.tiles_taken[0].value = np.where(holds, tile, NOWHERE), 0
            times.append(seconds_of(job, payload, 0, workspace, 0))
    return times


def measure_phases(vdp: Vdp, draw: Draw) -> Phases:
    queue, phases = vdp.core.registers.stream.queue, dict[int, list[float]]()

    def timed(name: str, address: int) -> Any:
        job = Job(address)

        def run(payload: int, index: int, workspace: int, thread: int) -> int:
            phase = phases.setdefault(queue.ring[(queue.claimed.value - 1) % RING_SIZE].after, [])
            if name == "draw_tiles":
                phase += tile_times(job, payload, workspace)
            else:
                phase.append(seconds_of(job, payload, index, workspace, thread))
            return 0

        return Job(run)

    with jobs_replaced(vdp, timed):
        draw(FRAMES)
    return list(phases.values())


def simulate(phases: Phases, front_end: float, cores: int) -> float:
    """Seconds for one frame's phases."""
    free, end = [0.0] * (cores - 1) + [front_end], 0.0
    for phase in phases:
        start = end + BARRIER
        free = sorted(start + WAKE if start - since > SPIN else max(since, start) for since in free)
        for seconds in phase:
            finished = free[0] + seconds
            heapq.heapreplace(free, finished)
            end = max(end, finished)
    return max(end, front_end)


def speedups(name: str, options: Options) -> list[float]:
    with running(scenes.make(name, options.seed), threads=1) as console:
        vdp, draw = console.machine.vdp, drawing(console)
        rounds = [measure_phases(vdp, draw) for _ in range(options.rounds)]
        with jobs_replaced(vdp, lambda *_: NO_WORK):
            front_end = min(seconds_of(draw, FRAMES) for _ in range(options.rounds)) / FRAMES
    phases = [np.min(same, 0).tolist() for same in zip(*rounds, strict=True)]
    each = len(phases) // FRAMES
    frames = [phases[first : first + each] for first in range(0, len(phases), each)]
    alone = FRAMES * front_end + sum(map(sum, phases))
    return [alone / sum(simulate(frame, front_end, cores) for frame in frames) for cores in CORES]


def main(options: Options) -> None:
    print(f"{'cores':16}", *(f"{cores:6}" for cores in CORES))
    on_eight = []
    for name in options.scenes or scenes.WORKLOADS:
        row = speedups(name, options)
        on_eight.append(row[CORES.index(8)])
        print(f"{name:16}", *(f"{speedup:5.1f}x" for speedup in row), flush=True)
    mean = statistics.geometric_mean(on_eight)
    print(f"on 8 cores: geometric mean {mean:.1f}x, worst {min(on_eight):.1f}x (6x)")
