"""Replays a frame, and notes for the page what each call did."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox import vu
from dreambox.debug import calls
from dreambox.debug.frame import Frame, Pack
from dreambox.debug.replay.draw import Draw, walk
from dreambox.debug.replay.fates import Examiner, add_coverage
from dreambox.debug.replay.probe import CLEAR, Probe
from dreambox.debug.replay.replayer import SLOTS, WRITES, Replayer, settings_of, written_by
from dreambox.debug.vu_trace import used_slots
from dreambox.vdp import Texture
from dreambox.vdp.capture import SCREEN, Event
from dreambox.vdp.constants import TEXTURE_UNITS
from dreambox.vdp.front.commands import Call
from dreambox.vdp.readback import WHOLE, Region, read_depths
from dreambox.vu.dataflow import executed
from dreambox.vu.instructions import OUTPUTS, Opcode
from dreambox.vu.warnings import find_warnings

MAX_DETAIL_BYTES = 128 << 20  # before compression, which is what the browser has to hold

Record = dict[str, Any]
Mask = NDArray[np.bool_]


class Reporter:
    """A patch has the pixels of a texture's level that a call reached: where they are, and what it left.

    Calls before draw `first_draw`, and those past `MAX_DETAIL_BYTES`, are listed with no patch or vertices.
    Where details resume, and at the frame's end, a patch marked `catchesUp` has what they did together.
    """

    def __init__(self, frame: Frame, replayer: Replayer, pack: Pack, first_draw: int) -> None:
        self._frame, self._replayer, self._pack, self._first_draw = frame, replayer, pack, first_draw
        self._examiner = Examiner()
        self._programs: dict[vu.Program, int] = {}
        self._stale: set[tuple[Texture, int]] = set()  # levels that have changed with no patch
        self._uncounted: dict[Texture, Texture] = {}  # for a target, the marks of the draws that have none

    def report(self) -> Record:
        capture = self._frame.capture
        start = [record for event in capture.settings for record in self._settings(event)]
        records: list[Record] = [{"text": "the start of the frame", "target": SCREEN, "sets": start}]
        has_begun = self._first_draw == 1
        for event, draw in walk(capture):
            if draw and draw.number == self._first_draw:
                has_begun, records[-1]["patches"] = True, [*self._catch_up()]
            records.append(self._call(event, draw, has_begun and self._pack.size < MAX_DETAIL_BYTES))
        records.append({"text": "the end of the frame", "target": SCREEN, "patches": [*self._catch_up()]})
        return {
            "calls": records,
            "programs": [_listing(self._frame.with_source(program)) for program in self._programs],
            "textures": [
                {
                    "name": calls.texture_name(capture, number),
                    "shape": calls.texture_shape(capture, number),
                    "isTarget": texture.is_target,
                    "sizes": [
                        (level.width, level.height) for level in texture.image.levels[: texture.levels]
                    ],
                }
                for number, texture in enumerate(self._replayer.textures)
            ],
        }

    def _call(self, event: Event, draw: Draw | None, in_detail: bool) -> Record:
        replayer = self._replayer
        record: Record = {"text": calls.describe(replayer.capture, event)}
        if draw:
            record |= self._draw(event, draw, in_detail)
        else:
            replayer.play(event)
        if sets := self._settings(event):
            record["sets"] = sets
        elif event.call == Call.CLEAR_COLOR:
            record["clearColor"] = event.arguments[0]
            if marks := self._uncounted.get(replayer.target):
                replayer.vdp.set_render_target(marks)
                replayer.vdp.clear_color(CLEAR)
                replayer.restore()
        elif event.call == Call.CLEAR_DEPTH:
            corner = slice(1), slice(1)
            record["clearDepth"] = read_depths(replayer.vdp.core, replayer.target, corner).item()
        elif event.call in WRITES:
            number, level, region = written_by(event)
            record["texture"], texture = number, replayer.textures[number]
            if in_detail:
                record["patches"] = [self._patch(texture, level, region)]
            else:
                self._stale.add((texture, level))
                record |= {"leftOut": True, "level": level}
        return {**record, "target": replayer.target.handle}

    def _settings(self, event: Event) -> list[Record]:
        records = []
        for setting, alone in settings_of(event):
            text = calls.describe_arguments(self._replayer.capture, alone)
            if alone.call in SLOTS:
                text = text.partition(", ")[2]
            record: Record = {"name": calls.setting_name(setting), "text": text}
            if alone.call == Call.BIND_TEXTURE:
                record["texture"] = alone.arguments[1]
            records.append(record)
        return records

    def _draw(self, event: Event, draw: Draw, in_detail: bool) -> Record:
        pack, patches, target = self._pack, [], self._replayer.target
        about: Record = {
            "number": draw.number,
            "kind": draw.kind,
            "topology": draw.topology.name,
            "vertices": draw.vertex_count,
            "primitives": len(draw.corners),
            "cycles": draw.vertex_count * draw.program.cycles,
            "program": self._programs.setdefault(draw.program, len(self._programs)),
            "viewport": draw.viewport,
            "units": [self._replayer.setting(Call.BIND_TEXTURE, unit)[0] for unit in range(TEXTURE_UNITS)],
        }
        if not in_detail:
            if target not in self._uncounted:
                self._uncounted[target] = self._replayer.add_target(target.size)
            with Probe(self._replayer, draw, self._uncounted[target]) as probe:
                add_coverage(probe)
            self._replayer.play(event)
            self._stale.add((target, 0))
            return {"draw": about, "leftOut": True}
        fates = np.empty(0, np.uint8)
        if len(draw.corners):
            with Probe(self._replayer, draw) as probe:
                fates, marks = self._examiner.examine(probe)
            self._replayer.play(event)
            patch = self._patch(target, 0, draw.reach, marks != 0, probe.writes_depth)
            patches.append({**patch, "marks": pack.add(marks[marks != 0])})
        about["detail"] = {
            "fates": pack.add(fates),
            "corners": pack.add(draw.corners.astype(np.uint32)),
            "inputs": {slot: pack.add(rows) for slot, rows in draw.inputs.items()},
            "outputs": {name: pack.add(getattr(draw.outputs, name)) for name in OUTPUTS},
        }
        return {"draw": about, "patches": patches}

    def _patch(
        self,
        texture: Texture,
        level: int,
        region: Region,
        reached: Mask | None = None,
        with_depths: bool = False,
    ) -> Record:
        texels = self._replayer.texels(texture, level)
        reached = np.ones(texels[region].shape, bool) if reached is None else reached
        rows, columns = np.nonzero(reached)
        places = (rows + (region[0].start or 0)) * texels.shape[1] + columns + (region[1].start or 0)
        places[1:] -= places[:-1].copy()  # steps compress far better than places
        patch = {
            "texture": texture.handle,
            "level": level,
            "steps": self._pack.add(places.astype(np.uint32)),
            "colors": self._pack.add(texels[region][reached]),
        }
        if with_depths:
            patch["depths"] = self._pack.add(read_depths(self._replayer.vdp.core, texture, region)[reached])
        return patch

    def _catch_up(self) -> Iterator[Record]:
        for texture, level in sorted(self._stale, key=lambda stale: (stale[0].handle, stale[1])):
            patch = self._patch(texture, level, WHOLE, with_depths=texture.is_target)
            if marks := self._uncounted.pop(texture, None):
                patch["marks"] = self._pack.add(self._replayer.texels(marks))
            yield {**patch, "catchesUp": True}
        self._stale.clear()


def _listing(program: vu.Program) -> Record:
    """Without its source, a program is shown disassembled."""
    instructions = executed(program)
    lines = program.lines if program.source else range(1, len(instructions) + 1)
    return {
        "name": program.name if program.source else "",
        "source": program.source or vu.disassemble(program),
        "cycles": program.cycles,
        "instructions": [
            (line, str(instruction))
            for line, instruction in zip(lines, instructions, strict=False)
            if instruction.opcode != Opcode.END
        ],
        "warnings": [(hazard.instruction, hazard.problem) for hazard in find_warnings(program)],
        "constants": used_slots(program, Opcode.LDC),
    }
