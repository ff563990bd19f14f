"""What ten times the triangles, draws or pixels cost."""

import numpy as np

from tools.bench import Options
from tools.bench.timing import drawing, median_ratio, milliseconds, take_turns
from tools.scenes import workloads
from tools.scenes.carts import running
from tools.scenes.portable import Rng

LOADS = {"triangles": workloads.budget, "draws": workloads.sprites, "pixels": workloads.particles}


def main(options: Options) -> None:
    for load, make in LOADS.items():
        small, large = (make(Rng(np.random.PCG64(options.seed)), scale) for scale in (1, 10))
        del small.frames[2:], large.frames[2:]  # four frames of 20,000 sprites would fill a cart's memory
        with running(small) as light, running(large) as heavy:
            once, tenfold = take_turns([drawing(light), drawing(heavy)], options.rounds)
        print(
            f"{load:9} of {make.__name__:9} {milliseconds(once)}   ten times {milliseconds(tenfold)}"
            f" {median_ratio(tenfold, once):5.2f}x (at most 11x)"
        )
