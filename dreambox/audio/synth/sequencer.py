"""Plays a song on the synthesizer, each message at its sample."""

from dreambox.audio.playback import FRAME_SAMPLES
from dreambox.audio.saving import COUNT, State, checked_integer
from dreambox.audio.synth.midi_file import Song, Status
from dreambox.audio.synth.synthesizer import Synthesizer

# What one frame may spend on messages. Those left over play late, so that no song can stall the console.
FRAME_BUDGET = 1024
NOTE_ON_COST = 8
COMMAND_COST = 32  # a reset touches every channel
COSTS: dict[int, int] = {Status.NOTE_ON: NOTE_ON_COST, Status.SYSTEM_EXCLUSIVE: COMMAND_COST}

END_OF_SONG = Status.META


class Sequencer:
    def __init__(self, song: Song, loop: bool, synthesizer: Synthesizer) -> None:
        self.song, self.synthesizer, self._loop = song, synthesizer, loop
        self._messages = [*song.messages, (song.length, END_OF_SONG, 0, 0)]
        self._next = 0  # an index into the messages
        self._now = 0  # the frame's start, in the song's time: a loop takes it back

    def play_frame(self) -> None:
        mixed, budget = 0, FRAME_BUDGET
        while self._next < len(self._messages) and budget > 0:
            time, status, first, second = self._messages[self._next]
            if time >= self._now + FRAME_SAMPLES:
                break
            if time - self._now > mixed:
                self.synthesizer.mix(mixed, time - self._now)
                mixed = time - self._now
            self._next += 1
            if status == END_OF_SONG:
                self._end_song()
            else:
                self.synthesizer.receive(status, first, second)
            budget -= 1 if status == END_OF_SONG else COSTS.get(status & 0xF0, 1)
        self.synthesizer.mix(mixed, FRAME_SAMPLES)
        self._now += FRAME_SAMPLES

    def save_state(self) -> State:
        return {
            "file": self.song.data,
            "font": self.synthesizer.font.data,
            "loop": bool(self._loop),
            "next": self._next,
            "now": self._now,
            "synthesizer": self.synthesizer.save_state(),
        }

    def load_state(self, saved: State) -> None:
        """Into a new sequencer of the same song and font."""
        self._next = checked_integer(saved["next"], (0, len(self._messages)), "song")
        self._now = checked_integer(saved["now"], (-FRAME_SAMPLES, COUNT[1]), "song")
        self.synthesizer.load_state(saved["synthesizer"])

    def _end_song(self) -> None:
        self.synthesizer.release_all()
        period = self.song.length - self.song.loop_time
        if self._loop and period:
            self._next, self._now = self.song.loop_index, self._now - period
