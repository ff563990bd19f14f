"""One draw, taken apart: what the VU makes of its vertices, and which of them make each primitive."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox import vu
from dreambox.debug.player import DRAWS, Player
from dreambox.debug.vu_trace import loaded_inputs, used_slots
from dreambox.vdp import Topology
from dreambox.vdp.capture import Capture, CaptureError, Event
from dreambox.vdp.front.commands import Call
from dreambox.vdp.readback import Region
from dreambox.vu.instructions import COL, CONSTANT_SLOTS, TARGET_BIT, Instruction, Opcode
from dreambox.vu.runner import Vectors

MAX_DRAWS = 20_000
MAX_VERTICES = 1_000_000
MARGIN = 2  # pixels around a primitive, for a line's width and for rounding

Numbers = NDArray[np.intp]


@lru_cache(maxsize=64)
def _program(code: bytes) -> vu.Program:
    return vu.Program.of(code[: len(code) & ~3])


class Draw:
    """The draw that a player is about to make. `number` counts from 1."""

    def __init__(self, player: Player, event: Event, number: int) -> None:
        self.number, self.topology, self.target = number, Topology(event.arguments[0]), player.target
        self.viewport = player.setting(Call.VIEWPORT)[:4]
        self.program = _program(player.state[Call.UPLOAD_VU_PROGRAM, None].data)
        constants = b"".join(player.state[Call.SET_VU_CDATA, slot].data for slot in range(CONSTANT_SLOTS))
        slots = np.frombuffer(constants, "<f4").reshape(-1, 4)
        self.constants = {first: slots[first : first + 4].T for first in range(0, CONSTANT_SLOTS, 4)}
        stride = player.setting(Call.SET_VU_STRIDE)[0]
        self.vertex_count = len(event.data) // stride
        self._vertices: dict[str, Any] = {
            "vertices": event.data,
            "stride": min(stride, len(event.data) + 1),
            "layout": {
                slot: player.setting(Call.SET_VU_LAYOUT, slot)[:2]
                for slot in used_slots(self.program, Opcode.LD)
            },
        }

    @property
    def kind(self) -> str:
        return "line" if self.topology in (Topology.LINES, Topology.LINE_STRIP) else "triangle"

    @cached_property
    def inputs(self) -> dict[int, Vectors]:
        return loaded_inputs(self.program, **self._vertices)

    @cached_property
    def outputs(self) -> vu.Outputs:
        return vu.run(self.program, constants=self.constants, **self._vertices)

    @cached_property
    def raw_outputs(self) -> Vectors:
        """(vertices, 4, 4), with the colours not yet clamped: a second run stores them as pos and tex."""
        swapped = [
            word ^ COL << TARGET_BIT if Instruction.decode(word).opcode == Opcode.ST else word
            for word in self.program.words
        ]
        colors = vu.run(vu.Program(tuple(swapped)), constants=self.constants, **self._vertices)
        return np.stack([self.outputs.pos, self.outputs.tex, colors.pos, colors.tex], axis=1)

    @cached_property
    def corners(self) -> Numbers:
        """The vertices of each primitive, in the order that gives its winding."""
        size = 2 if self.kind == "line" else 3
        step = size if self.topology in (Topology.LINES, Topology.TRIANGLES) else 1
        corners = np.arange(0, self.vertex_count - size + 1, step)[:, None] + np.arange(size)
        if self.topology == Topology.TRIANGLE_STRIP:
            corners[1::2] = corners[1::2, [1, 0, 2]]
        return corners

    @cached_property
    def positions(self) -> Vectors:
        """(primitives, corners, 4), in clip space."""
        return self.outputs.pos[self.corners]

    @cached_property
    def bounds(self) -> tuple[Numbers, Numbers]:
        """For each primitive, the first x and y that it might reach and those just past the last."""
        origin, size = np.array(self.viewport, float).reshape(2, 2)
        w = self.positions[..., 3:].astype(float)
        margin = MARGIN + 1e-6 * max(map(abs, self.viewport))
        with np.errstate(all="ignore"):
            pixels = origin + (self.positions[..., :2] / np.where(w > 0, w, np.nan) * (1, -1) + 1) * size / 2
        # NaN, from a corner behind the eye, loses to the limit.
        first = np.fmin(np.fmax(pixels.min(axis=1) - margin, 0), self.target.size)
        end = np.fmax(np.fmin(pixels.max(axis=1) + margin, self.target.size), 0)
        return first.astype(np.intp), end.astype(np.intp)

    def region(self, primitives: Numbers) -> Region:
        """Where to look for these primitives' pixels."""
        first, end = self.bounds
        (left, top), (right, bottom) = first[primitives].min(axis=0), end[primitives].max(axis=0)
        return slice(top, bottom), slice(left, right)


def walk(player: Player) -> Iterator[tuple[Event, Draw | None]]:
    """Each event, with its draw if it is one. The caller plays it."""
    _check_size(player.capture, player.setting(Call.SET_VU_STRIDE)[0])
    number = 0
    for event in player.capture.events:
        number += event.call in DRAWS
        yield event, Draw(player, event, number) if event.call in DRAWS else None


def _check_size(capture: Capture, stride: int) -> None:
    draws = vertices = 0
    for call, arguments, data in capture.events:
        if call == Call.SET_VU_STRIDE:
            stride = max(arguments[0], 1)
        elif call in DRAWS:
            draws, vertices = draws + 1, vertices + len(data) // stride
    if draws > MAX_DRAWS or vertices > MAX_VERTICES:
        raise CaptureError(
            f"the frame is too large to inspect: it has {draws:,} draws and {vertices:,} vertices, "
            f"and the limits are {MAX_DRAWS:,} and {MAX_VERTICES:,}"
        )
