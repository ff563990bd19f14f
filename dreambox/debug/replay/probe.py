"""Asks the pipeline about a draw, by drawing its primitives again on a spare target with changed state."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dreambox import vu
from dreambox.debug.replay.draw import Draw, Numbers
from dreambox.debug.replay.replayer import Replayer
from dreambox.vdp import Combiner, Compare, Equation, Factor, Texture, Topology
from dreambox.vdp.constants import TEXTURE_UNITS
from dreambox.vdp.front.commands import Call
from dreambox.vdp.readback import Region, Texels, read_depths, write_depths
from dreambox.vu.instructions import COL, OUTPUTS, POS
from dreambox.vu.runner import Vectors

# Its vertices are the outputs of the draw's own program, so the pipeline sees the very same numbers.
PASS_THROUGH = bytes(vu.assemble(" ".join(f"ld r0 {slot} st {name} r0" for slot, name in enumerate(OUTPUTS))))
BATCH = 1 << 14  # primitives
CLEAR = (0, 0, 0, 0)
NAME, OPAQUE = 0x00FFFFFF, 0xFF000000  # of a colour that names a primitive


class Probe:
    """A `with` block in which the replayer has the draw's state, but a spare target and `PASS_THROUGH`."""

    def __init__(self, replayer: Replayer, draw: Draw, target: Texture | None = None) -> None:
        self.replayer, self.vdp, self.draw = replayer, replayer.vdp, draw
        self.target = target or replayer.scratch(draw.target_size)
        self.compare = Compare(replayer.setting(Call.DEPTH_FUNC)[0])
        self.writes_depth = bool(replayer.setting(Call.DEPTH_WRITE)[0])
        self.culls = bool(replayer.setting(Call.SET_CULLING)[0]) and draw.kind == "triangle"
        self.is_opaque = replayer.setting(Call.BLEND_FUNC)[:2] == (Factor.ONE, Factor.ZERO)

    def __enter__(self) -> Self:
        self.reset()
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if not kind:
            self.replayer.restore()

    def reset(self) -> None:
        """Back to the state that the block began with."""
        self.replayer.restore()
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
        core, own = self.vdp.core, self.replayer.textures[self.draw.target]
        write_depths(core, self.target, read_depths(core, own, region), region)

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
        return self.replayer.texels(self.target)[region]

    def on_top(self, primitives: Numbers, region: Region) -> NDArray[np.bool_]:
        """Which of these are the last at some pixel. It takes untextured state, with no blending."""
        names = np.arange(1, len(primitives) + 1, dtype="<u4")
        return self._names_left(self.draw.positions[primitives], names, region)[1:]

    def on_top_among_all(self, primitives: Numbers, region: Region) -> NDArray[np.bool_]:
        """The same, while the draw's other primitives write their depths, in order, but leave no colour."""
        names = np.zeros(primitives.max() + 1, "<u4")
        names[primitives] = primitives + 1 | OPAQUE
        self.borrow_depths(region)
        self.vdp.blend_func(Factor.SRC_ALPHA, Factor.ONE_MINUS_SRC_ALPHA)
        return self._names_left(self.draw.positions[: len(names)], names, region)[primitives + 1]

    def _names_left(self, positions: Vectors, names: Texels, region: Region) -> NDArray[np.bool_]:
        self.vdp.clear_color(CLEAR)
        self.paint(positions, names.view(np.uint8).reshape(-1, 4))
        found = np.zeros(len(names) + 1, bool)
        found[self.read(region) & NAME] = True
        return found
