"""Saves the voices and the events that wait for them, which both point at samples."""

import numpy as np

from dreambox.audio.arithmetic import MAX_VALUE
from dreambox.audio.events import MAX_EVENTS
from dreambox.audio.mixer import Mixer
from dreambox.audio.samples import SampleMemory
from dreambox.audio.saving import (
    COUNT,
    FLAG,
    FRACTION,
    SavedFields,
    State,
    checked_array,
    checked_integer,
    column,
)
from dreambox.audio.voices import VOICE_COUNT, Param

VALUE = (-MAX_VALUE, MAX_VALUE)
VOICE_FIELDS = {
    "cursor.position": COUNT,
    "cursor.playing": FLAG,
    "params": VALUE,
    "fade": FRACTION,
    "stopping": FLAG,
}
EVENT_FIELDS = {
    "due": COUNT,
    "order": COUNT,
    "voice": (0, VOICE_COUNT - 1),
    "param": (0, max(Param)),
    "value": VALUE,
}


class SavedVoices:
    def __init__(self, mixer: Mixer, memory: SampleMemory) -> None:
        self._queue, self._memory = mixer.queue, memory
        voices, events = mixer.voices, mixer.queue.heap.owner
        self._voices = SavedFields("voices", voices, VOICE_FIELDS)
        self._events = SavedFields("events", events, EVENT_FIELDS)
        self._waiting = column(voices, "waiting_events")
        self._voice_addresses = column(voices, "cursor.pcm.address")
        self._voice_lengths = column(voices, "cursor.pcm.length")
        self._event_addresses, self._event_lengths = (
            column(events, "pcm.address"),
            column(events, "pcm.length"),
        )

    def save_state(self) -> State:
        """`playing` has the number of each voice's sound, then of each event's that sets a sample."""
        count = self._queue.count
        events = self._events.save(count)
        due = self._event_addresses[:count][events["param"] == Param.SAMPLE.value]
        samples, numbers = self._memory.save_state(self._voice_addresses.tolist() + due.tolist())
        return {
            "samples": samples,
            "playing": np.array(numbers, np.int64),
            "voices": self._voices.save(),
            "events": events,
            "event_count": count,
            "events_pushed": self._queue.pushed,
        }

    def load_state(self, saved: State) -> None:
        # Let go of the old samples first, so that a refusal leaves nothing pointing at them.
        self._queue.count = self._voice_addresses[:] = self._voice_lengths[:] = 0
        sounds = self._memory.load_state(saved["samples"])
        count = checked_integer(saved["event_count"], (0, MAX_EVENTS), "events")
        self._voices.load(saved["voices"])
        self._events.load(saved["events"], count)

        setting = np.flatnonzero(saved["events"]["param"] == Param.SAMPLE)
        shape, limits = (VOICE_COUNT + len(setting),), (-1, len(sounds) - 1)
        numbers = checked_array(saved["playing"], np.int64, shape, limits, "voices' samples")
        spans = np.array([*((pcm.ctypes.data, len(pcm)) for pcm in sounds), (0, 0)], np.int64)[numbers]
        self._voice_addresses[:], self._voice_lengths[:] = spans[:VOICE_COUNT].T
        self._event_addresses[setting], self._event_lengths[setting] = spans[VOICE_COUNT:].T
        self._waiting[:] = np.bincount(saved["events"]["voice"], minlength=VOICE_COUNT)
        self._queue.pushed = checked_integer(saved["events_pushed"], COUNT, "events")
        self._queue.count = count
