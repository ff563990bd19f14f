"""What a Python cart pays for a VDP call."""

import statistics
import timeit
from contextlib import closing

import numpy as np

from dreambox.vdp import Compare, Factor, Topology, Vdp
from tools.bench import Options
from tools.scenes.shapes import quad

CALLS_A_FRAME = 2000
FRAMES_A_ROUND = 10
STATE_CALLS = (
    "vdp.depth_write(True)",
    "vdp.depth_func(Compare.LESS)",
    "vdp.blend_func(Factor.SRC_ALPHA, Factor.ONE)",
    "vdp.viewport(0, 0, 640, 480)",
    "vdp.bind_texture(texture)",
    "vdp.set_vu_cdata(4, vector)",
    "vdp.set_vu_cdata(0, matrix)",
)
DRAWS = "vdp.submit_vu(Topology.TRIANGLES, sprite)", "vdp.draw_geometry_packed(Topology.TRIANGLES, sprite)"


def main(options: Options) -> None:
    with closing(Vdp(threads=1)) as vdp:  # so nothing is drawn until `finish`
        names = {
            **{kind.__name__: kind for kind in (Compare, Factor, Topology)},
            "vdp": vdp,
            "texture": vdp.alloc_texture(16, 16),
            "vector": np.ones(4, "f4"),
            "matrix": np.eye(4, dtype="f4"),
            "sprite": quad(0, 0, 16, 16),
        }

        def microseconds(statement: str) -> float:
            timer = timeit.Timer(statement, setup="vdp.end_frame(); vdp.finish()", globals=names)
            times = timer.repeat(FRAMES_A_ROUND * options.rounds, CALLS_A_FRAME)
            return statistics.median(times) / CALLS_A_FRAME * 1e6

        for statement in STATE_CALLS:
            print(f"{statement}: {microseconds(statement):.2f} µs (0.5)")
        copying = microseconds("sprite.tobytes()")
        for statement in DRAWS:
            cost = microseconds(statement) - copying
            print(f"{statement}: {cost:.2f} µs (1.5), beyond {copying:.2f} for copying")
