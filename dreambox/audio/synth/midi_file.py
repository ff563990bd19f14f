"""Standard MIDI files.

mido was tried. It refuses a whole song for one odd key signature or foreign chunk, and loses the time
that an unknown meta event carries.
"""

import enum
import struct
from collections.abc import Iterator
from typing import NamedTuple

from dreambox.audio.errors import AudioError
from dreambox.audio.playback import SAMPLE_RATE
from dreambox.audio.synth.exclusive import Command, read_exclusive
from dreambox.plumbing.riff import Bytes, is_riff, read_chunks

MAX_FILE_SIZE = 1 << 20
LOOP_CONTROLLER = 111
DEFAULT_TEMPO = 500_000  # microseconds a beat
META_TEMPO, META_END_OF_TRACK = 0x51, 0x2F
TRACK_ENDING = bytes([0xFF, META_END_OF_TRACK, 0])
MAC_HEADER_SIZE = 128  # of MacBinary, which old Macintosh files keep
SYSTEM_DATA_SIZES = {0xF1: 1, 0xF2: 2, 0xF3: 1}  # the other system messages have none
ONE_AFTER_ANOTHER = 2  # the format whose tracks do not play together


class Status(enum.IntEnum):
    NOTE_OFF = 0x80
    NOTE_ON = 0x90
    KEY_PRESSURE = 0xA0
    CONTROLLER = 0xB0
    PROGRAM = 0xC0
    CHANNEL_PRESSURE = 0xD0
    PITCH_WHEEL = 0xE0
    SYSTEM_EXCLUSIVE = 0xF0
    ESCAPE = 0xF7
    META = 0xFF


# A time, a status byte and two values. Plain tuples, since a song may have a hundred thousand.
Message = tuple[int, int, int, int]


class Song(NamedTuple):
    """Channel messages and system-exclusive commands, in order. Times are in samples."""

    messages: list[Message]
    length: int
    loop_index: int
    loop_time: int
    data: bytes  # the file


def is_midi(data: bytes) -> bool:
    return _unwrapped(data).startswith(b"MThd")


def _unwrapped(data: bytes) -> bytes:
    if is_riff(data, b"RMID"):
        return bytes(read_chunks(data).get(b"data", b""))
    return (
        data[MAC_HEADER_SIZE:]
        if data.startswith(b"\0") and data.startswith(b"MThd", MAC_HEADER_SIZE)
        else data
    )


def read_song(data: Bytes) -> Song:
    if len(data) > MAX_FILE_SIZE:
        raise AudioError(f"the MIDI file is over the limit of {MAX_FILE_SIZE >> 20} MiB")
    file = bytes(data)
    data = _unwrapped(file)
    if data.endswith(TRACK_ENDING[:-1]):  # a byte short
        data += TRACK_ENDING[-1:]
    if not data.startswith(b"MThd"):
        raise AudioError("not a MIDI file: it does not start with MThd")
    try:
        layout, track_count, division = struct.unpack_from(">HHH", data, 8)
        if layout > ONE_AFTER_ANOTHER:
            raise AudioError(f"the MIDI file has format {layout}, and the formats are 0 to 2")
        by_tick: list[Message] = []
        for track in _track_chunks(data, track_count):
            by_tick += _read_track(track, by_tick[-1][0] if by_tick and layout == ONE_AFTER_ANOTHER else 0)
    except IndexError, struct.error:
        raise AudioError("the MIDI file is cut short") from None
    # A reset goes first, or it would undo what earlier tracks set up at the same moment.
    by_tick.sort(
        key=lambda each: 2 * each[0] + (each[1] != Status.SYSTEM_EXCLUSIVE or each[2] != Command.RESET)
    )
    return Song(*_timed(by_tick, division), file)


def _track_chunks(data: bytes, count: int) -> Iterator[bytes]:
    position = 0
    while count and not (position == len(data) and data.endswith(TRACK_ENDING)):  # the count may be too high
        name, size = struct.unpack_from(">4sI", data, position)
        if name == b"MTrk" and count == 1 and data.endswith(TRACK_ENDING):
            size = len(data) - position - 8  # the original plays a file that miscounts it
        position += 8 + size
        if position > len(data):
            raise IndexError
        if name == b"MTrk":
            count -= 1
            yield data[position - size : position]


def _read_number(track: bytes, position: int) -> tuple[int, int]:
    """A variable-length number, and the position after it."""
    number = 0
    for at in range(position, position + 4):
        number = number << 7 | track[at] & 0x7F
        if track[at] < 0x80:
            return number, at + 1
    raise AudioError("the MIDI file is damaged: a time or a length runs past four bytes")


def _read_track(track: bytes, tick: int) -> list[Message]:
    """Channel messages, commands, tempos and the track's end, timed in ticks."""
    messages: list[Message] = []
    position = status = 0
    while position < len(track):
        delta, position = _read_number(track, position)
        tick += delta
        lead = track[position]
        if lead in (Status.META, Status.SYSTEM_EXCLUSIVE, Status.ESCAPE):
            meta = track[position + 1] if lead == Status.META else None
            size, position = _read_number(track, position + (1 if meta is None else 2))
            if meta == META_END_OF_TRACK:
                break
            if meta == META_TEMPO and size == 3:
                messages.append((tick, Status.META, meta, int.from_bytes(track[position : position + 3])))
            elif lead == Status.SYSTEM_EXCLUSIVE and (
                command := read_exclusive(track[position : position + size])
            ):
                messages.append((tick, lead, *command))
            position += size
            continue
        if lead > Status.SYSTEM_EXCLUSIVE:  # clocks and the like, recorded from a cable
            position += 1 + SYSTEM_DATA_SIZES.get(lead, 0)
            continue
        if lead >= 0x80:  # otherwise the last status runs on
            status, position = lead, position + 1
        if not status:
            raise AudioError(f"the MIDI file is damaged: a message starts with the byte {lead:#04x}")
        size = 1 if Status.PROGRAM <= status < Status.PITCH_WHEEL else 2
        messages.append((tick, status, track[position] & 0x7F, track[position + size - 1] & 0x7F))
        position += size
    return [*messages, (tick, Status.META, META_END_OF_TRACK, 0)]


def _timed(by_tick: list[Message], division: int) -> tuple[list[Message], int, int, int]:
    timecode = division >= 0x8000
    if timecode:  # frames a second, negated, and ticks a frame. Let a beat be a second.
        frames, ticks_a_frame = 256 - (division >> 8), division & 0xFF
        tempo, division = (
            (1_001_000, 30 * ticks_a_frame) if frames == 29 else (1_000_000, frames * ticks_a_frame)
        )
    else:
        tempo = DEFAULT_TEMPO
    if not division:
        raise AudioError("the MIDI file is damaged: it has no ticks to a beat")

    messages: list[Message] = []
    last_tick = elapsed = time = loop_index = loop_time = 0
    for tick, status, first, second in by_tick:
        elapsed += (tick - last_tick) * tempo  # whole numbers, so that no error builds up
        last_tick, time = tick, elapsed * SAMPLE_RATE // (division * 1_000_000)
        if status & 0xF0 == Status.CONTROLLER and first == LOOP_CONTROLLER:
            loop_index, loop_time = len(messages), time
        elif status != Status.META:
            messages.append((time, status, first, second))
        elif first == META_TEMPO and not timecode:
            tempo = second
    # Messages at the very time of the loop point belong to the loop, whichever track they are in.
    while loop_index and messages[loop_index - 1][0] == loop_time:
        loop_index -= 1
    return messages, time, loop_index, loop_time
