"""Turns MIDI messages into notes."""

import ctypes
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice

from dreambox.audio.mixer import Mixer, mix_notes
from dreambox.audio.playback import SAMPLE_RATE
from dreambox.audio.synth.channel import Channel, Controller
from dreambox.audio.synth.generators import SHORTEST_TIME, EnvelopePart, Generator
from dreambox.audio.synth.layers import Layer
from dreambox.audio.synth.midi_file import Status
from dreambox.audio.synth.modulators import Control
from dreambox.audio.synth.notes import HELD, NOTE_COUNT, Note
from dreambox.audio.synth.soundfont import SoundFont

SHORTEST_NOTE = SAMPLE_RATE // 100  # drums are often written with no length at all


@dataclass(eq=False)
class Press:
    """Why a note sounds."""

    note: Note
    layer: Layer
    channel: Channel
    key: int
    down: bool = True
    caught: bool = False  # by the sostenuto pedal

    def release(self) -> None:
        self.note.release_age = min(self.note.release_age, max(self.note.age, SHORTEST_NOTE))

    def cut(self) -> None:
        self.note.generators[Generator.VOLUME_ENVELOPE + EnvelopePart.RELEASE] = SHORTEST_TIME
        self.note.release_age = min(self.note.release_age, self.note.age)

    def importance(self) -> tuple[bool, float]:
        return self.note.release_age == HELD, -self.note.fall


class Synthesizer:
    def __init__(self, font: SoundFont, mixer: Mixer) -> None:
        self._font = font
        self._channels = [Channel(font, number) for number in range(16)]
        self._layer = lru_cache(1024)(partial(Layer, font))
        self._presses: list[Press] = []  # oldest first
        self._idle = list(mixer.notes)
        self._mixer = ctypes.byref(mixer)
        for note in self._idle:
            note.cursor.playing = False  # they point into the last synthesizer

    def mix(self, start: int, stop: int) -> None:
        """Sound for a part of the coming frame."""
        if self._presses:
            mix_notes.bare(self._mixer, start, stop)

    def receive(self, status: int, first: int, second: int) -> None:
        kind, channel = status & 0xF0, self._channels[status & 0x0F]
        if kind == Status.NOTE_ON and second:
            self._note_on(channel, first, second)
        elif kind in (Status.NOTE_ON, Status.NOTE_OFF):
            self._lift(channel, self._on_key(channel, first))
        elif kind == Status.CONTROLLER:
            self._controller(channel, first, second)
        elif kind == Status.PITCH_WHEEL:
            channel.controls[Control.PITCH_WHEEL] = second + first / 128
        elif kind == Status.PROGRAM:
            channel.set_program(first)
        elif kind == Status.CHANNEL_PRESSURE:
            channel.controls[Control.CHANNEL_PRESSURE] = first
        else:
            for press in self._on_key(channel, first):
                press.note.pressure = second

    def release_all(self) -> None:
        for press in self._presses:
            press.release()

    def _on_channel(self, channel: Channel) -> list[Press]:
        return [press for press in self._presses if press.channel is channel]

    def _on_key(self, channel: Channel, key: int) -> list[Press]:
        return [press for press in self._presses if press.key == key and press.channel is channel]

    def _note_on(self, channel: Channel, key: int, velocity: int) -> None:
        zones = islice(self._font.layers(channel.preset, key, velocity), NOTE_COUNT)
        layers = [self._layer(outer, inner) for outer, inner in zones]
        classes = {layer.exclusive_class for layer in layers} - {0}
        for press in self._on_channel(channel):
            if press.layer.exclusive_class in classes:  # as a closed hi-hat ends an open one
                press.cut()
            elif press.key == key:
                press.release()
        for layer in layers:
            note = self._take_note()
            layer.start(note, key, velocity)
            note.controls, note.tuning = channel.span, channel.tuning
            self._presses.append(Press(note, layer, channel, key))

    def _take_note(self) -> Note:
        """A silent note, or else the faintest of those released, or else the one that has decayed most."""
        if not self._idle:
            ended = [press for press in self._presses if not press.note.cursor.playing]
            for press in ended or [min(self._presses, key=Press.importance)]:
                self._presses.remove(press)
                self._idle.append(press.note)
        return self._idle.pop()

    def _lift(self, channel: Channel, presses: list[Press]) -> None:
        for press in presses:
            press.down = False
            if not (press.caught or channel.is_down(Controller.SUSTAIN)):
                press.release()

    def _controller(self, channel: Channel, number: int, value: int) -> None:
        was_catching = channel.is_down(Controller.SOSTENUTO)
        channel.set_controller(number, value)
        presses, catching = self._on_channel(channel), channel.is_down(Controller.SOSTENUTO)
        for press in presses:
            press.note.tuning = channel.tuning
            if catching != was_catching:
                press.caught = catching and press.down
            if number == Controller.RESET:
                press.note.pressure = 0
            elif number == Controller.ALL_SOUND_OFF:
                press.cut()
        # A pedal may have come up.
        self._lift(channel, [each for each in presses if number >= Controller.ALL_NOTES_OFF or not each.down])
