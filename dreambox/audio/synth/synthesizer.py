"""Turns MIDI messages into notes."""

import ctypes
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice

import numpy as np

from dreambox.audio.mixer import Mixer, mix_notes
from dreambox.audio.playback import SAMPLE_RATE
from dreambox.audio.saving import (
    COUNT,
    FLAG,
    FRACTION,
    SIGNAL,
    SavedFields,
    State,
    checked_array,
    checked_integer,
    checked_item,
    damaged,
)
from dreambox.audio.synth.channel import MAX_TUNING, Channel, Controller
from dreambox.audio.synth.exclusive import FULL_VOLUME, Command
from dreambox.audio.synth.generators import SHORTEST_TIME, EnvelopePart, Generator
from dreambox.audio.synth.layers import Layer
from dreambox.audio.synth.midi_file import Status
from dreambox.audio.synth.modulators import CONTROL_COUNT, Control
from dreambox.audio.synth.notes import HELD, NOTE_COUNT, Note
from dreambox.audio.synth.soundfont import SoundFont

SHORTEST_NOTE = SAMPLE_RATE // 100  # drums are often written with no length at all
CHANNEL_COUNT = 16
CONTROL_RANGE = (0, 127.999)

# The rest of a note comes from its layer and its channel.
NOTE_FIELDS = {
    "cursor.position": COUNT,
    "cursor.playing": FLAG,
    "tuning": (-MAX_TUNING, MAX_TUNING),
    "pressure": (0, 127),
    "age": COUNT,
    "release_age": (0, HELD),
    "level": FRACTION,
    "fall": SIGNAL,
    "band": SIGNAL,
    "low": SIGNAL,
}


@dataclass(eq=False)
class Press:
    """Why a note sounds."""

    note: Note
    number: int  # the note's, among the mixer's
    layer: Layer
    channel: Channel
    key: int
    velocity: int
    down: bool = True
    caught: bool = False  # by the sostenuto pedal
    was_cut: bool = False

    def release(self) -> None:
        self.note.release_age = min(self.note.release_age, max(self.note.age, SHORTEST_NOTE))

    def cut(self) -> None:
        self.was_cut = True
        self.note.generators[Generator.VOLUME_ENVELOPE + EnvelopePart.RELEASE] = SHORTEST_TIME
        self.note.release_age = min(self.note.release_age, self.note.age)

    def importance(self) -> tuple[bool, float]:
        return self.note.release_age == HELD, -self.note.fall


class Synthesizer:
    def __init__(self, font: SoundFont, mixer: Mixer) -> None:
        self.font = font
        controls = (ctypes.c_double * CONTROL_COUNT * CHANNEL_COUNT)()
        self._controls = np.ctypeslib.as_array(controls).reshape(-1)
        self._channels = [Channel(font, number, each) for number, each in enumerate(controls)]
        self._layer = lru_cache(1024)(partial(Layer, font))
        self._presses: list[Press] = []  # oldest first
        self._notes = list(mixer.notes)
        self._idle = list(range(NOTE_COUNT))
        self._saved_notes = SavedFields("MIDI notes", mixer.notes, NOTE_FIELDS)
        self._mixer, self._reference = mixer, ctypes.byref(mixer)
        self._set_master_volume(FULL_VOLUME)
        for note in self._notes:  # they point into the last synthesizer
            ctypes.memset(ctypes.byref(note), 0, ctypes.sizeof(Note))

    def mix(self, start: int, stop: int) -> None:
        """Sound for a part of the coming frame."""
        if self._presses:
            mix_notes.bare(self._reference, start, stop)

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
        elif kind == Status.SYSTEM_EXCLUSIVE:
            self._command(first, second)
        else:
            for press in self._on_key(channel, first):
                press.note.pressure = second

    def release_all(self) -> None:
        for press in self._presses:
            press.release()

    def save_state(self) -> State:
        in_use = np.flatnonzero(self._controls != 0)  # few are
        presses = [
            [
                each.number,
                *each.layer.zone_numbers,
                each.channel.number,
                each.key,
                each.velocity,
                each.down,
                each.caught,
                each.was_cut,
            ]
            for each in self._presses
        ]
        return {
            "controls_in_use": in_use.astype(np.int64),
            "controls": self._controls[in_use],
            "channels": [channel.save_state() for channel in self._channels],
            "master_volume": self._master_volume,
            "presses": presses,
            "idle": self._idle.copy(),
            "notes": self._saved_notes.save(),
        }

    def load_state(self, saved: State) -> None:
        """Into a new synthesizer of the same font."""
        shape = (len(saved["controls"]),)
        in_use = checked_array(
            saved["controls_in_use"], np.int64, shape, (0, len(self._controls) - 1), "MIDI controls"
        )
        self._controls[:] = 0
        self._controls[in_use] = checked_array(
            saved["controls"], np.float64, shape, CONTROL_RANGE, "MIDI controls"
        )
        for channel, values in zip(self._channels, saved["channels"], strict=True):
            channel.load_state(values)
        self._set_master_volume(checked_integer(saved["master_volume"], (0, FULL_VOLUME), "MIDI volume"))

        if sorted([*saved["idle"], *(press[0] for press in saved["presses"])]) != list(range(NOTE_COUNT)):
            raise damaged("MIDI notes")
        for number, outer, inner, channel, key, velocity, down, caught, was_cut in saved["presses"]:
            outer = checked_item(self.font.preset_zones, outer, "MIDI notes")
            inner = checked_item(self.font.instruments[outer.target], inner, "MIDI notes")
            channel = checked_item(self._channels, channel, "MIDI notes")
            key, velocity = (checked_integer(value, (0, 127), "MIDI notes") for value in (key, velocity))
            press = self._start(number, self._layer(outer, inner), channel, key, velocity)
            press.down, press.caught = bool(down), bool(caught)
            if was_cut:
                press.cut()
        self._saved_notes.load(saved["notes"])
        self._idle = list(saved["idle"])
        for number in self._idle:
            self._notes[number].cursor.playing = False

    def _command(self, command: int, value: int) -> None:
        if command == Command.RESET:
            self.release_all()
            self._set_master_volume(FULL_VOLUME)
            for channel in self._channels:
                channel.reset(value)
        elif command == Command.MASTER_VOLUME:
            self._set_master_volume(value)
        else:
            self._channels[value].set_drums(command == Command.DRUMS_ON)

    def _set_master_volume(self, volume: int) -> None:
        self._master_volume = volume
        self._mixer.master_volume = volume * volume / FULL_VOLUME**2  # General MIDI's curve

    def _on_channel(self, channel: Channel) -> list[Press]:
        return [press for press in self._presses if press.channel is channel]

    def _on_key(self, channel: Channel, key: int) -> list[Press]:
        return [press for press in self._presses if press.key == key and press.channel is channel]

    def _note_on(self, channel: Channel, key: int, velocity: int) -> None:
        zones = islice(self.font.layers(channel.preset, key, velocity), NOTE_COUNT)
        layers = [self._layer(outer, inner) for outer, inner in zones]
        classes = {layer.exclusive_class for layer in layers} - {0}
        for press in self._on_channel(channel):
            if press.layer.exclusive_class in classes:  # as a closed hi-hat ends an open one
                press.cut()
            elif press.key == key:
                press.release()
        for layer in layers:
            self._start(self._take_note(), layer, channel, key, velocity)

    def _start(self, number: int, layer: Layer, channel: Channel, key: int, velocity: int) -> Press:
        note = self._notes[number]
        layer.start(note, key, velocity)
        note.controls, note.tuning = channel.span, channel.tuning
        self._presses.append(Press(note, number, layer, channel, key, velocity))
        return self._presses[-1]

    def _take_note(self) -> int:
        """A silent note, or else the faintest of those released, or else the one that has decayed most."""
        if not self._idle:
            ended = [press for press in self._presses if not press.note.cursor.playing]
            for press in ended or [min(self._presses, key=Press.importance)]:
                self._presses.remove(press)
                self._idle.append(press.number)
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
