"""What `dreambox info` says of a file that is no cart. Each is read whole, so that damage is found."""

import posixpath
from pathlib import Path

from dreambox.audio import SAMPLE_RATE, AudioError
from dreambox.audio.synth import soundfont
from dreambox.audio.synth.midi_file import Status, is_midi, read_song
from dreambox.formats import fonts, models
from dreambox.formats.errors import FormatError, UnknownImageError, naming
from dreambox.formats.pictures.containers import MAX_FILE, load, picture_facts
from dreambox.formats.sounds import Decoder, read_loop, sound_kind
from dreambox.plumbing.riff import is_riff
from dreambox.storage.folder import FolderVolume
from dreambox.vu.files import read_program

Facts = dict[str, str]
PROGRAM_SUFFIXES = (".vu", ".asm", ".s")


def asset_facts(path: Path) -> Facts:
    if path.suffix.lower() in PROGRAM_SUFFIXES:
        return _program(path)
    data = load(path)
    if path.suffix.lower() in models.SUFFIXES:
        return _model(data, path)
    if data.startswith(fonts.SIGNATURES):
        return fonts.font_facts(data, path)
    try:
        with naming(path):
            if is_midi(data):
                return _song(data)
            if is_riff(data, soundfont.FORM):
                return _soundfont(data)
            if sound_kind(data):
                return _sound(data)
            return picture_facts(data)
    except AudioError as error:
        raise AudioError(f"{path}: {error}") from None
    except UnknownImageError:
        kinds = "a cart, image, model, sound, MIDI file, SoundFont, font or VU source"
        raise FormatError(f"{path}: it is not {kinds} in any supported format") from None


def _model(data: bytes, path: Path) -> Facts:
    def read_beside(name: str) -> bytes:
        """Through a volume, which forgives letter case as a cart's files do."""
        parts = posixpath.normpath(name.replace("\\", "/")).split("/")
        climbs = parts.count("..")
        with FolderVolume(path.parent.joinpath(*parts[:climbs])).open("/".join(parts[climbs:])) as file:
            if file.size > MAX_FILE:
                raise FormatError(f"{name}: it is larger than the limit of {MAX_FILE >> 20} MiB")
            return file.read()

    facts = models.describe_model(data, str(path), read_beside)
    return {label.capitalize(): fact for label, fact in facts.items()}


def _sound(data: bytes) -> Facts:
    decoder = Decoder(data)
    frames, rate = sum(map(len, decoder.blocks())), decoder.rate
    channels = {1: "mono", 2: "stereo"}.get(decoder.channels, f"{decoder.channels} channels")
    facts = {
        "Format": ", ".join(filter(None, (decoder.kind, decoder.encoding))),
        "Sound": f"{channels}, {rate:,} Hz",
        "Length": f"{frames / rate:.3f} s, {frames:,} sample{'s' * (frames != 1)}",
    }
    start, end = read_loop(data, rate)
    if (start or end) and start < frames:
        facts["Loop"] = f"samples {start:,} to {min(end or frames, frames):,}"
    return facts


def _song(data: bytes) -> Facts:
    song = read_song(data)
    channels = [
        status & 15
        for _, status, _, velocity in song.messages
        if status >> 4 == Status.NOTE_ON >> 4 and velocity
    ]
    facts = {
        "Format": "MIDI",
        "Length": f"{song.length / SAMPLE_RATE:.3f} s",
        "Notes": f"{len(channels):,}",
        "Channels": ", ".join(str(channel + 1) for channel in sorted(set(channels))) or "none",
    }
    return facts | ({"Loop": f"from {song.loop_time / SAMPLE_RATE:.3f} s"} if song.loop_time else {})


def _soundfont(data: bytes) -> Facts:
    font = soundfont.SoundFont(soundfont.decompressed(data))
    kits = sum(bank == soundfont.DRUM_BANK for bank, _ in font.presets)
    return {
        "Format": "SoundFont, compressed (SF3)" if soundfont.is_compressed(data) else "SoundFont 2",
        "Presets": f"{len(font.presets) - kits:,} melodic, {kits:,} of drums",
        "Samples": f"{len(font.samples):,}, in {font.pcm.nbytes:,} bytes",
    }


def _program(path: Path) -> Facts:
    program = read_program(path)
    return {
        "Format": "VU program",
        "Length": f"{len(program.words)} words",
        "Cycles": f"{program.cycles} a vertex",
    }
