"""One draw, taken apart: what the VU makes of its vertices, and which of them make each primitive."""

from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from dreambox import vu
from dreambox.debug.replay.replayer import Setting, settings_of
from dreambox.debug.vu_trace import loaded_inputs, used_slots
from dreambox.vdp import Topology
from dreambox.vdp.capture import DRAWS, Capture, CaptureError, Event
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
    """`number` counts among the draws and `call` among all calls, both from 1."""

    def __init__(
        self, capture: Capture, state: Mapping[Setting, Event], event: Event, number: int, call: int
    ) -> None:
        self.number, self.call, self.topology = number, call, Topology(event.arguments[0])
        self.target = state[Call.SET_RENDER_TARGET, None].arguments[0]
        self.target_size = capture.textures[self.target].width, capture.textures[self.target].height
        self.viewport = state[Call.VIEWPORT, None].arguments[:4]
        self.program = _program(state[Call.UPLOAD_VU_PROGRAM, None].data)
        constants = b"".join(state[Call.SET_VU_CDATA, slot].data for slot in range(CONSTANT_SLOTS))
        slots = np.frombuffer(constants, "<f4").reshape(-1, 4)
        self.constants = {first: slots[first : first + 4].T for first in range(0, CONSTANT_SLOTS, 4)}
        stride = state[Call.SET_VU_STRIDE, None].arguments[0]
        self.vertex_count = len(event.data) // stride
        self._vertices: dict[str, Any] = {
            "vertices": event.data,
            "stride": min(stride, len(event.data) + 1),
            "layout": {
                slot: state[Call.SET_VU_LAYOUT, slot].arguments[1:3]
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
        first = np.fmin(np.fmax(pixels.min(axis=1) - margin, 0), self.target_size)
        end = np.fmax(np.fmin(pixels.max(axis=1) + margin, self.target_size), 0)
        return first.astype(np.intp), end.astype(np.intp)

    @cached_property
    def reach(self) -> Region:
        """Where to look for any of its pixels."""
        return self.region(np.arange(len(self.corners))) if len(self.corners) else (slice(0, 0), slice(0, 0))

    def region(self, primitives: Numbers) -> Region:
        """Where to look for these primitives' pixels."""
        first, end = self.bounds
        (left, top), (right, bottom) = first[primitives].min(axis=0), end[primitives].max(axis=0)
        return slice(int(top), int(bottom)), slice(int(left), int(right))


_draws: WeakKeyDictionary[Capture, list[Draw]] = WeakKeyDictionary()


def draws_of(capture: Capture) -> list[Draw]:
    """They are kept with the capture, so that its vertices go through the VU once for all questions."""
    if capture not in _draws:
        check_size(capture)
        state = dict(setting for event in capture.settings for setting in settings_of(event))
        draws: list[Draw] = []
        for call, event in enumerate(capture.events, 1):
            if event.call in DRAWS:
                draws.append(Draw(capture, state, event, len(draws) + 1, call))
            state.update(settings_of(event))
        _draws[capture] = draws
    return _draws[capture]


def draw_numbered(capture: Capture, number: int) -> Draw:
    draws = draws_of(capture)
    if not 1 <= number <= len(draws):
        raise CaptureError(f"there is no draw {number}: the frame has {len(draws):,}, counted from 1")
    return draws[number - 1]


def walk(capture: Capture) -> Iterator[tuple[Event, Draw | None]]:
    """Each event, with its draw if it is one."""
    draws = iter(draws_of(capture))
    return ((event, next(draws) if event.call in DRAWS else None) for event in capture.events)


def check_size(capture: Capture) -> None:
    draws, vertices, stride = 0, 0, 1
    for event in (*capture.settings, *capture.events):
        if event.call == Call.SET_VU_STRIDE:
            stride = max(event.arguments[0], 1)
        elif event.call in DRAWS:
            draws, vertices = draws + 1, vertices + len(event.data) // stride
    if draws > MAX_DRAWS or vertices > MAX_VERTICES:
        raise CaptureError(
            f"the frame is too large to inspect: it has {draws:,} draws and {vertices:,} vertices, "
            f"and the limits are {MAX_DRAWS:,} and {MAX_VERTICES:,}"
        )
