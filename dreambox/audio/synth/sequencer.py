"""Plays a song on the synthesizer, each message at its sample."""

from collections.abc import Iterator
from itertools import count

from dreambox.audio.playback import FRAME_SAMPLES
from dreambox.audio.synth.midi_file import Message, Song, Status
from dreambox.audio.synth.synthesizer import Synthesizer

# What one frame may spend on messages. Those left over play late, so that no song can stall the console.
FRAME_BUDGET = 1024
NOTE_ON_COST = 8

END_OF_SONG = Status.META


class Sequencer:
    def __init__(self, song: Song, loop: bool, synthesizer: Synthesizer) -> None:
        self._synthesizer = synthesizer
        self._messages = _performance(song, loop)
        self._next = next(self._messages, None)
        self._now = 0

    def play_frame(self) -> None:
        mixed, budget = 0, FRAME_BUDGET
        while self._next and self._next[0] < self._now + FRAME_SAMPLES and budget > 0:
            time, status, first, second = self._next
            if time - self._now > mixed:
                self._synthesizer.mix(mixed, time - self._now)
                mixed = time - self._now
            if status == END_OF_SONG:
                self._synthesizer.release_all()
            else:
                self._synthesizer.receive(status, first, second)
            budget -= NOTE_ON_COST if status & 0xF0 == Status.NOTE_ON else 1
            self._next = next(self._messages, None)
        self._synthesizer.mix(mixed, FRAME_SAMPLES)
        self._now += FRAME_SAMPLES


def _performance(song: Song, loop: bool) -> Iterator[Message]:
    messages = [*song.messages, (song.length, END_OF_SONG, 0, 0)]
    yield from messages
    period = song.length - song.loop_time
    if loop and period:
        del messages[: song.loop_index]
        for delay in count(period, period):
            for time, status, first, second in messages:
                yield time + delay, status, first, second
