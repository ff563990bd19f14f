"""`dreambox run --profile`: where the frames go.

The cart's functions are sampled, which barely slows them and suits both kinds of cart. Draws overlap on the
VDP's threads and cannot be timed there, so a few frames are captured, and their draws replayed one by one.
"""

import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress

import numpy as np
from numpy.typing import NDArray

from dreambox.console import Console
from dreambox.debug.calls import counted
from dreambox.debug.cart_code import CartCode
from dreambox.debug.replay.draw import walk
from dreambox.debug.replay.replayer import Replayer
from dreambox.errors import DreamboxError
from dreambox.plumbing.terminal import one_line
from dreambox.vdp.capture import Capture, CaptureError, Recorder, Stack

SAMPLE_SECONDS = 0.001
SWITCH_SECONDS = 0.0001  # how long a Python cart may keep the sampler waiting for the interpreter
MAX_CAPTURES, FIRST_SPACING = 8, 8
LISTED = 15


class Profiler:
    """`before` and `after` go around each frame, on the console's thread. The first frame is only timed."""

    def __init__(self) -> None:
        self._frames, self._started = 0, 0.0
        self._first_seconds = self._step_seconds = self._wait_seconds = 0.0
        self._sampler: _Sampler | None = None
        self._recorder: Recorder | None = None
        self._captures: list[Capture] = []
        self._spacing, self._next_capture, self._timed_frames = FIRST_SPACING, 2, 0

    def before(self, console: Console) -> None:
        self._frames += 1
        self._end_capture()  # of a frame that crashed, and was then rewound
        if not self._sampler:
            self._sampler = _Sampler(console)
        core = console.machine.vdp.core
        if self._frames >= self._next_capture and not core.observer:  # which would be the inspector
            self._next_capture = self._frames + self._spacing
            with suppress(CaptureError):
                self._recorder = Recorder(console.machine.vdp, self._sampler.code.stack)
        if self._frames > 1 and not core.observer:  # a captured frame is slower than the others
            self._sampler.start_frame()
        self._started = time.perf_counter()

    def after(self, console: Console) -> None:
        stepped = time.perf_counter()
        was_sampled = self._sampler and self._sampler.end_frame()
        console.machine.vdp.finish()
        if self._frames == 1:
            self._first_seconds = time.perf_counter() - self._started
        elif was_sampled:
            self._timed_frames += 1
            self._step_seconds += stepped - self._started
            self._wait_seconds += time.perf_counter() - stepped
        self._end_capture()

    def _end_capture(self) -> None:
        if self._recorder:
            recorder, self._recorder = self._recorder, None
            with suppress(CaptureError):
                self._captures.append(recorder.stop())
        if len(self._captures) > MAX_CAPTURES:  # so they stay spread over the run, however long it is
            self._captures, self._spacing = self._captures[::2], 2 * self._spacing

    def close(self) -> None:
        if self._sampler:
            self._sampler.close()

    def report(self) -> list[str]:
        self.close()
        if not (self._sampler and self._timed_frames):
            return ["profile: the run was too short; it takes at least 3 frames"]
        step, wait = (1000 * each / self._timed_frames for each in (self._step_seconds, self._wait_seconds))
        return [
            f"profile: {step + wait:.2f} ms a frame, over {counted(self._timed_frames, 'frame')}; "
            f"the first took {1000 * self._first_seconds:,.0f} ms, and is left out",
            f"  {step:7.2f}  the cart, its calls to the console, and the sound",
            f"  {wait:7.2f}  waiting for the drawing to finish",
            *_function_table(self._sampler.stacks, step),
            *_draw_table(self._captures),
        ]


class _Sampler:
    """Counts the stacks that it finds. Their shares of the frames' measured time are the estimate."""

    def __init__(self, console: Console) -> None:
        self.code, self._console = CartCode(console), console
        self.stacks: Counter[Stack] = Counter()
        self._is_in_frame = self._is_closed = False
        self._lock = threading.Lock()
        self._switch_interval = sys.getswitchinterval()
        sys.setswitchinterval(SWITCH_SECONDS)
        threading.Thread(target=self._run, name="profiler", daemon=True).start()

    def start_frame(self) -> None:
        self.code.prepare_sampling(self._note)
        self._is_in_frame = True

    def end_frame(self) -> bool:
        """Whether it was sampled."""
        with self._lock:
            was_in_frame, self._is_in_frame = self._is_in_frame, False
        return was_in_frame

    def close(self) -> None:
        with self._lock:
            self._is_in_frame, self._is_closed = False, True
        sys.setswitchinterval(self._switch_interval)

    def _run(self) -> None:
        while not self._is_closed:
            time.sleep(SAMPLE_SECONDS)
            with self._lock:
                if self._is_in_frame and self._console.machine.game.in_cart:
                    self.code.sample()
                elif self._is_in_frame and not self._console.crash:
                    self.stacks[()] += 1

    def _note(self, stack: Stack, samples: int) -> None:
        self.stacks[stack] += samples


def _function_table(stacks: Counter[Stack], milliseconds: float) -> list[str]:
    own: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for stack, samples in stacks.items():
        names = [f"{place.function} ({place.file})" if place.file else place.function for place in stack]
        own.update(dict.fromkeys(names[:1], samples))
        total.update(dict.fromkeys(names, samples))
    if not own:
        return ["", "No sample found the cart at work: it is quick, or the run was short."]
    unit = milliseconds / stacks.total()
    busiest = sorted(total, key=lambda name: (-own[name], -total[name]))[:LISTED]
    return [
        "",
        f"The cart's functions, in ms a frame, from {counted(stacks.total(), 'sample')}:",
        "      own    total",
        *(f"  {own[name] * unit:7.2f}  {total[name] * unit:7.2f}  {one_line(name)}" for name in busiest),
    ]


def _draw_table(captures: list[Capture]) -> list[str]:
    costs: defaultdict[str, NDArray[np.float64]] = defaultdict(lambda: np.zeros(3))
    for capture in captures:
        with suppress(DreamboxError):  # too large to replay
            for place, cost in _draw_costs(capture):
                costs[place] += np.divide(cost, len(captures))
    if not costs:
        return ["", "No draw was captured."]
    costliest = sorted(costs.items(), key=lambda item: -item[1][0])[:LISTED]
    return [
        "",
        f"The costliest draws, each alone on one thread, averaged over {counted(len(captures), 'frame')}:",
        "       ms    draws  primitives",
        *(f"  {ms:7.2f}  {draws:7,.1f}  {count:10,.0f}  {place}" for place, (ms, draws, count) in costliest),
    ]


def _draw_costs(capture: Capture) -> Iterator[tuple[str, tuple[float, int, int]]]:
    """For each draw: its place in the cart; and its milliseconds, one draw, and its primitives."""
    with closing(Replayer(capture)) as replayer:
        for event, draw in walk(capture):
            replayer.vdp.finish()
            started = time.perf_counter()
            replayer.play(event)
            replayer.vdp.finish()
            milliseconds = 1000 * (time.perf_counter() - started)
            if draw:
                yield (
                    one_line(", from ".join(map(str, event.stack[:2]))),
                    (milliseconds, 1, len(draw.corners)),
                )
