"""The workloads at 1x, 2x and 4x against Mesa at the same size; reading the picture; memory."""

import statistics
import sys
import timeit
from contextlib import closing

from dreambox.vdp import AllocationError, Topology, Vdp
from tools import scenes
from tools.bench import Options
from tools.bench.timing import drawing, median_ratio, milliseconds, take_turns
from tools.scenes.carts import running
from tools.scenes.mesa import Mesa, describe
from tools.scenes.shapes import quad

SCALES = (1, 2, 4)


def race(name: str, scale: int, options: Options) -> tuple[float, float]:
    """Our seconds a frame, and how many times Mesa's speed that is."""
    scene = scenes.make(name, options.seed)
    with Mesa(scene, scale) as mesa, running(scene, scale=scale) as console:
        theirs, ours = take_turns([mesa.draw, drawing(console)], options.rounds)
    lead = median_ratio(theirs, ours)
    print(
        f"{name:16} {scale}x   Mesa {milliseconds(theirs)}   ours {milliseconds(ours)} {lead:5.2f}x",
        flush=True,
    )
    return statistics.median(ours), lead


def fill_target(vdp: Vdp) -> None:
    vdp.depth_write(True)
    vdp.submit_vu(Topology.TRIANGLES, quad(0, 0, 640, 480))


def report_memory() -> None:
    """Render textures take the most: each is drawn on and sampled, and the screen is copied too."""
    if sys.platform != "linux":
        return
    import resource

    with closing(Vdp(scale=4)) as vdp:
        copy = vdp.alloc_texture(128, 128)
        try:
            while True:
                vdp.set_render_target(target := vdp.alloc_render_texture(128, 128))
                fill_target(vdp)
                vdp.set_render_target(None)
                vdp.bind_texture(target)
        except AllocationError:
            fill_target(vdp)
            vdp.copy_fb_to_texture((0, 0, 640, 480), (0, 0, 128, 128), copy)
        size = vdp.picture.shape
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"peak memory at {size[1]}x{size[0]} with texture memory full: {peak} MB (500)")


def report_reading(scale: int, antialias: bool) -> None:
    with closing(Vdp(scale=scale, antialias=antialias)) as vdp:
        fill_target(vdp)
        times = timeit.repeat(lambda: vdp.picture, number=1, repeat=30)
    print(f"reading the picture at {scale}x{', anti-aliased' * antialias}: {milliseconds(times)}")


def main(options: Options) -> None:
    report_memory()  # first, since it reads the process's peak
    for scale in SCALES:
        for antialias in (False, True):
            report_reading(scale, antialias)
    print(describe())
    names = options.scenes or scenes.WORKLOADS
    results = [[race(name, scale, options) for scale in SCALES] for name in names]
    means = [
        [statistics.geometric_mean(column) for column in zip(*at_one_scale, strict=True)]
        for at_one_scale in zip(*results, strict=True)
    ]
    print(f"1x, geometric mean: {means[0][1]:.2f}x Mesa's speed")
    for scale, (seconds, lead), (before, _) in zip(SCALES[1:], means[1:], means, strict=False):
        print(
            f"{scale}x, geometric mean: {lead:.2f}x Mesa's speed ({means[0][1]:.2f}x); "
            f"{seconds / before:.2f} times as long as at {scale // 2}x (3.3)"
        )
