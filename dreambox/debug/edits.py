"""A frame as it would be with another VU program or constant. Every call keeps its number."""

import struct
from contextlib import suppress
from dataclasses import replace

from dreambox import vu
from dreambox.debug.frame import MAX_SOURCE_SIZE, Frame
from dreambox.debug.replay.draw import draw_numbered
from dreambox.debug.replay.replayer import CONSTANT_SIZE, settings_of
from dreambox.vdp.capture import Event
from dreambox.vdp.front.commands import Call
from dreambox.vu.instructions import CONSTANT_SLOTS


def with_program(frame: Frame, draw: int, source: str) -> Frame:
    """As if the file had been edited: each upload of the draw's program is replaced."""
    if len(source) > MAX_SOURCE_SIZE:
        raise vu.VuError(f"a source has at most {MAX_SOURCE_SIZE:,} characters here")
    old = frame.with_source(draw_numbered(frame.capture, draw).program)
    new = vu.assemble(source, old.name)

    def edited(event: Event) -> Event:
        is_old = event.call == Call.UPLOAD_VU_PROGRAM and event.data[: len(event.data) & ~3] == bytes(old)
        return event._replace(data=bytes(new)) if is_old else event

    capture = frame.capture
    capture = replace(
        capture, settings=[*map(edited, capture.settings)], events=[*map(edited, capture.events)]
    )
    return frame._replace(capture=capture, sources=(new, *frame.sources))


def with_constant(frame: Frame, draw: int, slot: int, value: str) -> Frame:
    """The call that gave the draw this constant gives the new value, to all draws until the next."""
    if slot not in range(CONSTANT_SLOTS):
        raise vu.VuError(f"there is no constant slot {slot}: they are 0 to {CONSTANT_SLOTS - 1}")
    data = _four_floats(value)
    events, start = [*frame.capture.settings, *frame.capture.events], len(frame.capture.settings)
    earlier = reversed(range(start + draw_numbered(frame.capture, draw).call))
    index = next(i for i in earlier if (Call.SET_VU_CDATA, slot) in dict(settings_of(events[i])))
    old, offset = events[index].data, CONSTANT_SIZE * (slot - events[index].arguments[0])
    events[index] = events[index]._replace(data=old[:offset] + data + old[offset + CONSTANT_SIZE :])
    return frame._replace(capture=replace(frame.capture, settings=events[:start], events=events[start:]))


def _four_floats(text: str) -> bytes:
    with suppress(ValueError, OverflowError, struct.error):
        return struct.pack("<4f", *map(float, text.strip("()[] ").replace(",", " ").split()))
    raise vu.VuError("a constant is four numbers that fit 32-bit floats, such as 1, 0.5, 0, 1")
