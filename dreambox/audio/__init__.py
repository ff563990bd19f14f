"""The sound device: 32 sample voices, streamed music, a MIDI synthesizer and a reverb, mixed once a frame.

    streams of music ------------------------------------v
    samples -> events -> voices ---------------------+-> dry bus -----------+-> output
    midi_file -> sequencer -> synthesizer -> notes --+-> send bus -> reverb +
                 soundfont ---^

Mixing is scalar float64 in the units of a 16-bit sample, which gives the same bits on every CPU.
"""

from dreambox.audio.device import Audio, Voice
from dreambox.audio.errors import AudioError
from dreambox.audio.mixer import ENTRIES
from dreambox.audio.playback import FRAME_SAMPLES, SAMPLE_RATE
from dreambox.audio.samples import Sample, SampleFormat
from dreambox.audio.streams import Stream

__all__ = [
    "ENTRIES",
    "FRAME_SAMPLES",
    "SAMPLE_RATE",
    "Audio",
    "AudioError",
    "Sample",
    "SampleFormat",
    "Stream",
    "Voice",
]
