"""What the page may ask, and the JSON that it gets.

Each question comes with all the edits that its page has made, so two tabs never confuse each other.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

from dreambox.debug import edits
from dreambox.debug.frame import Frame, Pack
from dreambox.debug.history import Entry, Pixel, pixel_histories
from dreambox.debug.page.report import Record, Reporter
from dreambox.debug.replay.draw import draw_numbered
from dreambox.debug.replay.fates import EXPLANATIONS, Cut
from dreambox.debug.replay.replayer import Replayer
from dreambox.debug.vu_debugger import Vertex
from dreambox.vdp.capture import SCREEN, CaptureError
from dreambox.vdp.memory.textures import level_sizes
from dreambox.vu.instructions import FRAME_BUDGET


class Answerer:
    def __init__(self, frame: Frame) -> None:
        self._original = frame
        self._last_edited: tuple[list[Any], Frame] = [], frame

    def answer(self, question: Any) -> bytes:
        """Raises `DreamboxError`, for the page to show, if the question is wrong."""
        match question:
            case {"edits": list(changes), "about": ["pixel", int(texture), int(level), int(x), int(y)]}:
                return json.dumps(_pixel(self._edited(changes), texture, level, x, y)).encode()
            case {"edits": list(changes), "about": ["vertex", int(draw), int(vertex)]}:
                return json.dumps(_vertex(self._edited(changes), draw, vertex)).encode()
            case {"edits": list(changes), "about": ["report", int(first_draw)]}:
                return report_on(self._edited(changes), first_draw)
        raise CaptureError("that is not a question that the inspector knows")

    def _edited(self, changes: list[Any]) -> Frame:
        if not changes:
            return self._original
        if changes != self._last_edited[0]:
            frame = self._original
            for change in changes:
                frame = _with_change(frame, change)
            self._last_edited = changes, frame
        return self._last_edited[1]


def report_on(frame: Frame, first_draw: int) -> bytes:
    if first_draw != 1:
        draw_numbered(frame.capture, first_draw)
    pack = Pack()
    with closing(Replayer(frame.capture)) as replayer:
        report = Reporter(frame, replayer, pack, first_draw).report()
    report |= {
        "firstDraw": first_draw,
        "budget": FRAME_BUDGET,
        "fates": {fate.value: text for fate, text in EXPLANATIONS.items() if not isinstance(fate, Cut)},
        "cuts": {cut.value: EXPLANATIONS[cut] for cut in Cut},
    }
    return pack.as_json(report)


def prepared_answers(
    frame: Frame, histories: Mapping[Pixel, list[Entry]], vertices: Iterable[tuple[int, int]]
) -> bytes:
    """For a page with no server, by their questions."""
    answers: Record = {
        f"pixel {SCREEN} 0 {x} {y}": _entries(history) for (x, y), history in histories.items()
    }
    answers |= {f"vertex {draw} {vertex}": _vertex(frame, draw, vertex) for draw, vertex in vertices}
    return Pack().as_json({"answers": answers})


def _with_change(frame: Frame, change: Any) -> Frame:
    match change:
        case {"draw": int(draw), "source": str(source)}:
            return edits.with_program(frame, draw, source)
        case {"draw": int(draw), "slot": int(slot), "value": str(value)}:
            return edits.with_constant(frame, draw, slot, value)
    raise CaptureError("that is not an edit that the inspector knows")


def _pixel(frame: Frame, texture: int, level: int, x: int, y: int) -> list[Record]:
    stored = frame.capture.textures[texture] if texture in range(len(frame.capture.textures)) else None
    sizes = level_sizes(stored.width, stored.height, stored.mipmap) if stored else []
    if level not in range(len(sizes)):
        raise CaptureError("the frame has no such texture or level")
    width, height = (max(side, 1) for side in sizes[level])
    if x not in range(width) or y not in range(height):
        raise CaptureError(f"there is no pixel {x},{y}: they go from 0,0 to {width - 1},{height - 1}")
    return _entries(pixel_histories(frame.capture, [(x, y)], texture, level)[x, y])


def _entries(history: list[Entry]) -> list[Record]:
    return [
        {"call": e.call, "heading": e.heading, "rows": e.rows, "primitive": e.primitive, "corners": e.corners}
        for e in history
    ]


def _vertex(frame: Frame, draw: int, number: int) -> Record:
    vertex = Vertex(frame, draw, number)
    return {"steps": vertex.steps(), "test": vertex.as_test()}
