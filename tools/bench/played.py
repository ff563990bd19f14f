"""Each scene and the bundled game as they are played: against frames that nobody reads, and `--against`."""

import statistics
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tools import scenes
from tools.bench import Options
from tools.bench.installs import Cost, Install, installs
from tools.bench.timing import median_ratio, milliseconds
from tools.scenes.carts import write_wasm
from tools.scenes.workloads import FRAMES

TURN_SECONDS = 0.1
RACE_TURNS, RACE_TURN_FRAMES = 20, 100  # most of a race, of which every contender gets the same part


def compare(name: str, cart: str, sides: list[Install], turns: int, frames: int | None = None) -> float:
    """How many times the other install's speed ours has, or 1 if there is none."""
    with ExitStack() as stack:
        contenders = [(sides[0], False), *((side, True) for side in sides)]
        steppers = [(stack.enter_context(side.stepping(cart)), read) for side, read in contenders]

        def take_turns(frames: int) -> list[Cost]:
            return [stepper.frame_cost(frames, read) for stepper, read in steppers]

        take_turns(FRAMES)
        frames = frames or FRAMES * max(1, round(TURN_SECONDS / take_turns(FRAMES)[1].wall / FRAMES))
        table = [take_turns(frames) for _ in range(turns)]
    (unread, _), (ours, our_work), *others = (zip(*costs, strict=True) for costs in zip(*table, strict=True))
    line = f"{name:16} played {milliseconds(ours)}, {median_ratio(ours, unread) - 1:+4.0%} on unread;"
    line += f" processor {milliseconds(our_work)}"
    speed = 1.0
    for theirs, their_work in others:
        speed = median_ratio(theirs, ours)
        line += f"   the other {milliseconds(theirs)}: {speed:.2f}x;"
        line += f" by processor time {median_ratio(their_work, our_work):.2f}x"
    print(line, flush=True)
    return speed


def main(options: Options) -> None:
    sides, speeds = installs(options.against), []
    compare("Sun Skimmer", "demo", sides, RACE_TURNS, RACE_TURN_FRAMES)
    for name in options.scenes or scenes.TIMED:
        with tempfile.TemporaryDirectory() as cart:
            write_wasm(scenes.make(name, options.seed), Path(cart))
            speeds.append(compare(name, cart, sides, options.rounds))
    if options.against:
        print(f"scenes, geometric mean: {statistics.geometric_mean(speeds):.2f}x; worst: {min(speeds):.2f}x")
