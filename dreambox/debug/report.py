"""Replays a frame, and notes for the page what each call did."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dreambox import vu
from dreambox.debug import calls
from dreambox.debug.draw import Draw, walk
from dreambox.debug.fates import Examiner
from dreambox.debug.frame import Pack
from dreambox.debug.player import BY_SLOT, WRITES, Player, settings_of
from dreambox.debug.probe import Probe
from dreambox.debug.vu_trace import used_slots
from dreambox.vdp import Texture
from dreambox.vdp.capture import SCREEN, Event
from dreambox.vdp.front.commands import Call
from dreambox.vdp.readback import WHOLE, Region, Texels, read_depths
from dreambox.vu.dataflow import executed
from dreambox.vu.instructions import OUTPUTS, Opcode
from dreambox.vu.warnings import find_warnings

MAX_DETAIL_BYTES = 128 << 20  # before compression, which is what the browser has to hold

Record = dict[str, Any]


class Reporter:
    """A patch has the pixels of a texture's level that a call reached: where they are, and what it left.

    Calls before draw `first_draw`, and those past `MAX_DETAIL_BYTES`, are listed with no patch or vertices.
    """

    def __init__(self, player: Player, pack: Pack, first_draw: int) -> None:
        self._player, self._pack, self._first_draw = player, pack, first_draw
        self._examiner = Examiner()
        self._programs: dict[vu.Program, int] = {}
        self._stale: set[tuple[Texture, int]] = set()  # levels that have changed with no patch

    def report(self) -> Record:
        player, capture = self._player, self._player.capture
        start = [record for event in capture.settings for record in self._settings(event)]
        records: list[Record] = [{"text": "the start of the frame", "target": SCREEN, "sets": start}]
        has_begun = self._first_draw == 1
        for event, draw in walk(player):
            if draw and draw.number == self._first_draw:
                has_begun, records[-1]["patches"] = True, [*self._catch_up()]
            records.append(self._call(event, draw, has_begun and self._pack.size < MAX_DETAIL_BYTES))
        records.append({"text": "the end of the frame", "target": SCREEN, "patches": [*self._catch_up()]})
        return {
            "calls": records,
            "programs": [_listing(program) for program in self._programs],
            "textures": [
                {
                    "name": calls.texture_name(capture, number),
                    "shape": calls.texture_shape(capture, number),
                    "sizes": [
                        (level.width, level.height) for level in texture.image.levels[: texture.levels]
                    ],
                }
                for number, texture in enumerate(player.textures)
            ],
        }

    def _call(self, event: Event, draw: Draw | None, in_detail: bool) -> Record:
        player = self._player
        record: Record = {"text": calls.describe(player.capture, event)}
        if draw:
            record |= self._draw(event, draw, in_detail)
        else:
            player.play(event)
        if sets := self._settings(event):
            record["sets"] = sets
        elif event.call == Call.CLEAR_COLOR:
            record["clearColor"] = event.arguments[0]
        elif event.call == Call.CLEAR_DEPTH:
            record["clearDepth"] = read_depths(player.vdp.core, player.target, (slice(1), slice(1))).item()
        elif event.call in WRITES:
            texture, level, region = _written(player, event)
            record["texture"] = texture.handle
            if in_detail:
                everything = np.ones(player.texels(texture, level)[region].shape, np.uint32)
                record["patches"] = [self._patch(texture, level, region, everything, False)]
            else:
                self._stale.add((texture, level))
        if (player.target, 0) in self._stale:
            record["stale"] = True
        return {**record, "target": player.target.handle}

    def _settings(self, event: Event) -> list[Record]:
        records = []
        for setting, alone in settings_of(event):
            text = calls.describe_arguments(self._player.capture, alone)
            if alone.call in BY_SLOT or alone.call == Call.SET_VU_CDATA:
                text = text.partition(", ")[2]
            record: Record = {"name": calls.setting_name(setting), "text": text}
            if alone.call == Call.BIND_TEXTURE:
                record["texture"] = alone.arguments[1]
            records.append(record)
        return records

    def _draw(self, event: Event, draw: Draw, in_detail: bool) -> Record:
        pack, patches = self._pack, []
        about: Record = {
            "number": draw.number,
            "kind": draw.kind,
            "topology": draw.topology.name,
            "vertices": draw.vertex_count,
            "primitives": len(draw.corners),
            "cycles": draw.vertex_count * draw.program.cycles,
            "program": self._programs.setdefault(draw.program, len(self._programs)),
            "viewport": draw.viewport,
        }
        if not in_detail:
            self._player.play(event)
            self._stale.add((draw.target, 0))
            return {"draw": about}
        fates = np.empty(0, np.uint8)
        if len(draw.corners):
            region = draw.region(np.arange(len(draw.corners)))
            with Probe(self._player, draw) as probe:
                fates, marks = self._examiner.examine(probe, region)
            self._player.play(event)
            patch = self._patch(draw.target, 0, region, marks, probe.writes_depth)
            patches.append({**patch, "marks": pack.add(marks[marks != 0])})
        about["detail"] = {
            "fates": pack.add(fates),
            "corners": pack.add(draw.corners.astype(np.uint32)),
            "inputs": {slot: pack.add(rows) for slot, rows in draw.inputs.items()},
            "outputs": {name: pack.add(getattr(draw.outputs, name)) for name in OUTPUTS},
        }
        return {"draw": about, "patches": patches}

    def _patch(
        self, texture: Texture, level: int, region: Region, marks: Texels, with_depths: bool
    ) -> Record:
        texels, reached = self._player.texels(texture, level), marks != 0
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
            patch["depths"] = self._pack.add(read_depths(self._player.vdp.core, texture, region)[reached])
        return patch

    def _catch_up(self) -> Iterator[Record]:
        for texture, level in sorted(self._stale, key=lambda stale: (stale[0].handle, stale[1])):
            everything = np.ones(self._player.texels(texture, level).shape, np.uint32)
            yield self._patch(texture, level, WHOLE, everything, texture.is_target)
        self._stale.clear()


def _written(player: Player, event: Event) -> tuple[Texture, int, Region]:
    texture, arguments = player.textures[event.arguments[0]], event.arguments
    if event.call == Call.COPY_FB_TO_TEXTURE:
        return texture, 0, _region_of(*arguments[5:9])
    if event.call == Call.SET_TEXTURE_DATA:
        return texture, arguments[1], _region_of(*arguments[3:7]) if arguments[2] else WHOLE
    return texture, 0, WHOLE


def _region_of(x: int, y: int, width: int, height: int) -> Region:
    return slice(max(y, 0), max(y + height, 0)), slice(max(x, 0), max(x + width, 0))


def _listing(program: vu.Program) -> Record:
    return {
        "lines": [str(instruction) for instruction in executed(program)],
        "warnings": [(hazard.instruction, hazard.problem) for hazard in find_warnings(program)],
        "constants": used_slots(program, Opcode.LDC),
    }
