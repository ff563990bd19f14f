"""MIDI: a song -> sequencer -> synthesizer and its channels -> a SoundFont's layers -> notes."""
