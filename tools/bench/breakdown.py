"""Where a frame's time goes, on one thread.

The kernels have no hooks for this. The stream finds each job in a table of addresses, which is changed here.
"""

import ctypes
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from dreambox.vdp import Vdp
from dreambox.vdp.core import JOBS
from tools import scenes
from tools.bench import Options
from tools.bench.timing import Draw, drawing, frames_a_turn, seconds_a_frame
from tools.scenes.carts import running

Job = ctypes.PYFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * 4)
FRONT_END, GEOMETRY, TILES, TRANSFERS = PARTS = "cart, front end", "geometry", "tiles", "transfers"
PART_OF_JOB = {"draw_chunk": GEOMETRY, "draw_tiles": TILES}
NO_WORK = ctypes.pythonapi.Py_IsInitialized  # a C function that reads no argument and returns at once


@contextmanager
def jobs_replaced(vdp: Vdp, replace: Callable[[str, int], Any]) -> Iterator[None]:
    table = vdp.core.registers.stream.functions
    originals = {job.function.__name__: job.address for job in JOBS}
    stand_ins = {name: replace(name, address) for name, address in originals.items()}
    for name, function in stand_ins.items():
        setattr(table, name, ctypes.cast(function, ctypes.c_void_p).value)
    try:
        yield
    finally:
        for name, address in originals.items():
            setattr(table, name, address)


def measure(vdp: Vdp, draw: Draw, frames: int) -> dict[str, float]:
    """Seconds a frame in each part."""
    seconds = dict.fromkeys(PARTS, 0.0)

    def timed(name: str, address: int) -> Any:
        job, part = Job(address), PART_OF_JOB.get(name, TRANSFERS)

        def run(*arguments: int) -> int:
            start = time.perf_counter()
            job(*arguments)
            seconds[part] += (time.perf_counter() - start) / frames
            return 0

        return Job(run)

    with jobs_replaced(vdp, timed):
        draw(frames)
    # Measured without jobs, since what is left over above includes the way into Python and back.
    with jobs_replaced(vdp, lambda *_: NO_WORK):
        seconds[FRONT_END] = seconds_a_frame(draw, frames)
    return seconds


def main(options: Options) -> None:
    print(f"{'ms a frame':16}", *(f"{part:>15}" for part in PARTS))
    for name in options.scenes or scenes.TIMED:
        with running(scenes.make(name, options.seed), threads=1) as console:
            draw = drawing(console)
            frames = frames_a_turn(draw, seconds=0.05)
            rounds = [measure(console.machine.vdp, draw, frames) for _ in range(options.rounds)]
        medians = [statistics.median(seconds[part] for seconds in rounds) for part in PARTS]
        print(
            f"{name:16}", *(f"{part * 1e3:10.2f} {part / sum(medians):4.0%}" for part in medians), flush=True
        )
