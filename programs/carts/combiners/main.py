"""All 36 pairs of combiners, by the VDP's own calls: texture stages across, and vertex stages down."""

import math
from collections.abc import Iterator

import numpy as np

from dreambox import Machine, sdk
from dreambox.vdp import PACKED_VERTEX, Combiner, Topology

LEFT, TOP, WIDTH, HEIGHT, GAP = 78, 56, 86, 64, 6


def main(machine: Machine) -> Iterator[None]:
    vdp, canvas = machine.vdp, sdk.Canvas(machine)
    y, x = np.mgrid[-1:1:64j, -1:1:64j]
    slopes = np.dstack([np.sin(math.tau * x), np.sin(math.tau * y), np.full_like(x, 1.5)])
    bumps = sdk.Image(machine, 0.5 + 0.5 * slopes / np.linalg.norm(slopes, axis=2, keepdims=True))
    glow = (1.3 - 1.4 * np.sqrt(x * x + y * y)).clip(0, 1)
    spot = sdk.Image(machine, np.dstack([glow, 0.7 * glow, 0.2 + 0.5 * glow, glow]))

    quad = np.zeros(4, PACKED_VERTEX)
    quad["pos"] = (-1, 1, 0, 1), (-1, -1, 0, 1), (1, 1, 0, 1), (1, -1, 0, 1)
    quad["uv"] = (0, 0), (0, 1), (1, 0), (1, 1)
    while True:
        angles = 1.5 * machine.clock.seconds + np.array([0, 0.5, 1.5, 1]) * math.pi
        quad["col"] = [(150 + 100 * math.cos(a), 150 + 100 * math.sin(a), 230, 255) for a in angles]
        vdp.reset()
        vdp.clear_color((16, 18, 32))
        vdp.bind_texture_slot(0, bumps.texture)
        vdp.bind_texture_slot(1, spot.texture)
        for vertex_op in Combiner:
            for texture_op in Combiner:
                vdp.viewport(
                    LEFT + texture_op * (WIDTH + GAP), TOP + vertex_op * (HEIGHT + GAP), WIDTH, HEIGHT
                )
                vdp.set_tex_combine(texture_op, vertex_op)
                vdp.draw_geometry_packed(Topology.TRIANGLE_STRIP, quad)

        vdp.viewport(0, 0, 640, 480)
        with canvas:
            canvas.text(
                "Texture stage across, vertex stage down", 350, 3, align="center", color=(255, 200, 90)
            )
            for op in Combiner:
                canvas.text(op.name, LEFT + op * (WIDTH + GAP) + WIDTH / 2, TOP - 26, align="center")
                canvas.text(op.name, LEFT - GAP, TOP + op * (HEIGHT + GAP) + 20, align="right")
        yield
