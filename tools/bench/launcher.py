"""The bundled game under a launcher, at 60 Hz. It reads /proc, so it needs Linux."""

import statistics
import time

import numpy as np

from tools.bench import Options
from tools.bench.frontends import LAUNCH, cpu_seconds, frame_arrivals, megabytes, private_folder
from tools.bench.installs import Install, installs

FRAMES = 600


def play(install: Install) -> dict[str, float]:
    started = time.perf_counter()
    with install.start("-m", "dreambox", *LAUNCH) as process:
        arrivals = frame_arrivals(process)
        first, spent = next(arrivals), cpu_seconds(process)
        times = np.array([next(arrivals) for _ in range(FRAMES)]) - first
        offsets = times - np.arange(FRAMES) / 60
        return {
            "first frame, s (0.8)": first - started,
            "frames a second (60)": (FRAMES - 1) / (times[-1] - times[0]),
            "% within 2 ms of their time (99)": 100 * np.mean(np.abs(offsets - np.median(offsets)) <= 0.002),
            "% of a core (under 50)": 100 * (cpu_seconds(process) - spent) / times[-1],
            "MB (under 250)": megabytes(process),
        }


def main(options: Options) -> None:
    sides = installs(options.against)
    with private_folder():
        for side in sides:  # so that nothing is left to compile
            with side.start("-m", "dreambox", *LAUNCH) as process:
                next(frame_arrivals(process))
        table = [[play(side) for side in sides] for _ in range(options.rounds)]
    for what in table[0][0]:
        ours, *others = (statistics.median(run[what] for run in runs) for runs in zip(*table, strict=True))
        print(f"{what}: {ours:.2f}", *(f"  the other {theirs:.2f}" for theirs in others))
