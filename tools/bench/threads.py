"""Two threads against one."""

from tools import scenes
from tools.bench import Options
from tools.bench.timing import drawing, median_ratio, milliseconds, take_turns
from tools.scenes.carts import running


def main(options: Options) -> None:
    for name in options.scenes or scenes.WORKLOADS:
        scene = scenes.make(name, options.seed)
        with running(scene, threads=1) as alone, running(scene, threads=2) as paired:
            one, two = take_turns([drawing(alone), drawing(paired)], options.rounds)
        target = " (1.7x)" if name in scenes.WORKLOADS else ""
        ratio = median_ratio(one, two)
        print(f"{name:16} one {milliseconds(one)}   two {milliseconds(two)} {ratio:5.2f}x{target}")
