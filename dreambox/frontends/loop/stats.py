"""What frames cost, for `--stats` and the overlay."""

import itertools
import time
from collections import Counter, deque
from typing import NamedTuple

from dreambox.audio.samples import CAPACITY as AUDIO_MEMORY
from dreambox.clock import FRAME_RATE
from dreambox.console import Console
from dreambox.frontends.loop.session import Session
from dreambox.vdp.constants import TEXTURE_MEMORY
from dreambox.vu.instructions import FRAME_BUDGET


class Load(NamedTuple):
    milliseconds: float = 0
    draws: int = 0
    triangles: int = 0
    vu_cycles: int = 0
    texture_bytes: int = 0
    audio_bytes: int = 0


class Stats:
    """A frame's time covers the cart, the drawing, the mixing and the look, but not the window's work."""

    def __init__(self, session: Session) -> None:
        self.last = Load()
        self._recent: deque[Load] = deque(maxlen=FRAME_RATE // 2)
        self._total = self._peak = Load()
        self._times: Counter[float] = Counter()  # to three digits, so that it stays small
        self._over_budget = 0
        self._started = 0.0
        session.before.append(self._start_frame)
        session.after.append(self._end_frame)

    def _start_frame(self, console: Console) -> None:
        self._started = time.perf_counter()

    def _end_frame(self, console: Console) -> None:
        vdp, audio = console.machine.vdp, console.machine.audio
        vdp.finish()
        milliseconds, work = (time.perf_counter() - self._started) * 1000, vdp.stats
        self.last = load = Load(
            milliseconds, work.draws, work.triangles, work.vu_cycles, vdp.get_usage(), audio.get_usage()
        )
        self._recent.append(load)
        self._total = Load._make(map(sum, zip(self._total, load, strict=True)))
        self._peak = Load._make(map(max, self._peak, load, strict=True))
        self._times[float(f"{milliseconds:.3g}")] += 1
        self._over_budget += load.vu_cycles > FRAME_BUDGET

    def overlay(self) -> list[str]:
        recent = list(self._recent) or [Load()]
        times, load = [load.milliseconds for load in recent], recent[-1]
        return [
            f"frame {sum(times) / len(times):.1f} ms, worst {max(times):.1f}",
            f"{load.triangles:,} triangles in {load.draws:,} draws",
            f"VU {load.vu_cycles:,} cycles, {load.vu_cycles / FRAME_BUDGET:.0%} of budget",
            f"textures {_share(load.texture_bytes, TEXTURE_MEMORY)}",
            f"audio {_share(load.audio_bytes, AUDIO_MEMORY)}",
        ]

    def report(self) -> list[str]:
        frames, total, peak = self._times.total(), self._total, self._peak
        if not frames:
            return []
        return [
            f"frames:         {frames:,}",
            f"frame time:     mean {total.milliseconds / frames:.2f} ms, median {self._quantile(0.5):.2f}, "
            f"99% {self._quantile(0.99):.2f}, worst {self._quantile(1):.2f}",
            f"draws:          mean {total.draws / frames:,.0f}, peak {peak.draws:,}",
            f"triangles:      mean {total.triangles / frames:,.0f}, peak {peak.triangles:,}",
            f"VU cycles:      mean {total.vu_cycles / frames:,.0f}, peak {peak.vu_cycles:,} "
            f"({peak.vu_cycles / FRAME_BUDGET:.0%} of the budget of {FRAME_BUDGET:,}; "
            f"{self._over_budget:,} frames over it)",
            f"texture memory: peak {_share(peak.texture_bytes, TEXTURE_MEMORY)}",
            f"audio memory:   peak {_share(peak.audio_bytes, AUDIO_MEMORY)}",
        ]

    def _quantile(self, fraction: float) -> float:
        times, wanted = sorted(self._times), fraction * self._times.total()
        counted = itertools.accumulate(self._times[value] for value in times)
        return next(value for value, count in zip(times, counted, strict=True) if count >= wanted)


def _share(used: int, capacity: int) -> str:
    return f"{-(-used // 1024):,} of {capacity // 1024:,} KiB"
