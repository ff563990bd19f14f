"""Asks the pipeline about a draw, by drawing its primitives again on a spare target with changed state."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dreambox import vu
from dreambox.debug.draw import Draw, Numbers
from dreambox.debug.player import Player
from dreambox.vdp import Combiner, Compare, Equation, Factor, Topology
from dreambox.vdp.constants import TEXTURE_UNITS
from dreambox.vdp.front.commands import Call
from dreambox.vdp.readback import Region, Texels, read_depths, write_depths
from dreambox.vu.instructions import COL, OUTPUTS, POS
from dreambox.vu.runner import Vectors

# Its vertices are the outputs of the draw's own program, so the pipeline sees the very same numbers.
PASS_THROUGH = bytes(vu.assemble(" ".join(f"ld r0 {slot} st {name} r0" for slot, name in enumerate(OUTPUTS))))
BATCH = 1 << 14  # primitives
CLEAR = (0, 0, 0, 0)


class Probe:
    """A `with` block in which the player has the draw's state, but a spare target and `PASS_THROUGH`."""

    def __init__(self, player: Player, draw: Draw) -> None:
        self.player, self.vdp, self.draw = player, player.vdp, draw
        self.target = player.scratch(draw.target.size)
        self.compare = Compare(player.setting(Call.DEPTH_FUNC)[0])
        self.writes_depth = bool(player.setting(Call.DEPTH_WRITE)[0])
        self.culls = bool(player.setting(Call.SET_CULLING)[0]) and draw.kind == "triangle"

    def __enter__(self) -> Self:
        self.reset()
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if not kind:
            self.player.restore()

    def reset(self) -> None:
        """Back to the state that the block began with."""
        self.player.restore()
        self.vdp.set_render_target(self.target)
        self.vdp.upload_vu_program(PASS_THROUGH)
        self.vdp.set_vu_stride(16 * len(OUTPUTS))
        for slot in range(len(OUTPUTS)):
            self.vdp.set_vu_layout(slot, 16 * slot, vu.VertexFormat.FLOAT4)

    def untexture(self) -> None:
        self.vdp.set_tex_combine(Combiner.MUL, Combiner.MUL)
        for unit in range(TEXTURE_UNITS):
            self.vdp.bind_texture_slot(unit, None)

    def set_blending(self, adding: bool) -> None:
        self.vdp.blend_equation(Equation.ADD)
        self.vdp.blend_func(Factor.ONE, Factor.ONE if adding else Factor.ZERO)

    def set_tests(self, compare: Compare = Compare.ALWAYS, write: bool = False, cull: bool = False) -> None:
        self.vdp.depth_func(compare)
        self.vdp.depth_write(write)
        self.vdp.set_culling(cull)

    def borrow_depths(self, region: Region) -> None:
        """Those of the draw's own target, where it has yet to be made."""
        core = self.vdp.core
        write_depths(core, self.target, read_depths(core, self.draw.target, region), region)

    def submit(self, vertices: Vectors) -> None:
        """(primitives, 2 or 3 corners, 4 outputs, 4)."""
        self.vdp.submit_vu(Topology.LINES if vertices.shape[1] == 2 else Topology.TRIANGLES, vertices)

    def paint(self, positions: Vectors, colors: ArrayLike) -> None:
        """Flat primitives. `colors` is four bytes, or four for each."""
        shades = np.broadcast_to(np.asarray(colors, np.float32) / 255, (len(positions), 4))
        for first in range(0, len(positions), BATCH):
            part = slice(first, first + BATCH)
            vertices = np.zeros((*positions[part].shape[:2], len(OUTPUTS), 4), np.float32)
            vertices[:, :, POS], vertices[:, :, COL] = positions[part], shades[part, None]
            self.submit(vertices)

    def read(self, region: Region) -> Texels:
        self.vdp.end_frame()  # each pass is within the limit on a frame's work, but not all together
        return self.player.texels(self.target)[region]

    def on_top(self, primitives: Numbers, region: Region) -> NDArray[np.bool_]:
        """Which of these are the last at some pixel. It takes untextured state, with no blending."""
        self.vdp.clear_color(CLEAR)
        names = np.arange(1, len(primitives) + 1, dtype="<u4")
        self.paint(self.draw.positions[primitives], names.view(np.uint8).reshape(-1, 4))
        found = np.zeros(len(primitives) + 1, bool)
        found[self.read(region)] = True
        return found[1:]
