"""SoundFont 2 files. A preset's zones choose instruments, and an instrument's zones choose samples."""

import struct
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dreambox.audio.errors import AudioError, decoding
from dreambox.audio.synth.generators import GENERATOR_COUNT, Generator
from dreambox.audio.synth.modulators import Route
from dreambox.plumbing.riff import Bytes, is_riff, missing_bytes, read_chunks

FORM = b"sfbk"
MAX_FILE_SIZE = 256 << 20
MAX_RECORDS = 65_536  # in each table, which 16-bit numbers index
MAX_ZONE_MODULATORS = 64
MAX_PRESET_ZONES = 10_000  # its instruments' zones, all told
DRUM_BANK = 128
IN_ROM = 0x8000
WHOLE_RANGE = 127 << 8

Record = tuple[Any, ...]


class SampleHeader(NamedTuple):
    start: int
    end: int
    loop_start: int
    loop_end: int
    rate: int
    root_key: int
    correction: int  # cents
    kind: int


class Zone:
    """Settings for a range of keys and velocities. `target` is the number of an instrument or a sample."""

    def __init__(self, target: int, generators: dict[int, int], modulators: dict[Route, int]) -> None:
        self.target = target
        self.number = 0  # a preset's zone: among all the presets'. An instrument's: within the instrument
        self.keys = _byte_range(generators.pop(Generator.KEY_RANGE, WHOLE_RANGE))
        self.velocities = _byte_range(generators.pop(Generator.VELOCITY_RANGE, WHOLE_RANGE))
        self.generators = generators
        self.modulators = modulators


class SoundFont:
    def __init__(self, data: Bytes) -> None:
        if len(data) > MAX_FILE_SIZE:
            raise AudioError(f"the SoundFont is over the limit of {MAX_FILE_SIZE >> 20} MiB")
        self.data = bytes(data)
        if not is_riff(data, FORM):
            raise AudioError("not a SoundFont: it does not start as a RIFF file of type sfbk")
        if is_compressed(self.data):
            raise AudioError("the SoundFont is compressed (SF3), and only a Python cart can play those")
        self._chunks = read_chunks(self.data)
        sound = self._chunk(b"smpl")
        self.pcm: NDArray[np.int16] = np.frombuffer(sound, "<i2", len(sound) // 2)

        # Each table ends with a record that only marks where the one before it stops.
        self.samples = [SampleHeader(*each) for each in self._table(b"shdr", "<20x5IBb2xH")[:-1]]
        instruments, presets = self._table(b"inst", "<20xH"), self._table(b"phdr", "<20x3H12x")
        self.instruments = self._zones(b"i", instruments, Generator.SAMPLE, len(self.samples))
        self.presets: dict[tuple[int, int], list[Zone]] = {}  # by bank and program
        preset_zones = self._zones(b"p", presets, Generator.INSTRUMENT, len(self.instruments))
        self.preset_zones = [zone for zones in preset_zones for zone in zones]
        for zones in (self.preset_zones, *self.instruments):
            for number, zone in enumerate(zones):
                zone.number = number
        for (program, bank, _), zones in zip(presets, preset_zones, strict=False):
            if sum(len(self.instruments[zone.target]) for zone in zones) > MAX_PRESET_ZONES:
                raise AudioError(f"the SoundFont has a preset with over {MAX_PRESET_ZONES:,} zones")
            self.presets.setdefault((bank, program), zones)
        if not self.presets:
            raise AudioError("the SoundFont has no presets")
        self._first_preset = self.presets[min(self.presets)]

    def preset(self, bank: int, program: int) -> list[Zone]:
        """The preset asked for, or else General MIDI's, or else the lowest-numbered."""
        general = (DRUM_BANK, 0) if bank == DRUM_BANK else (0, program)
        return self.presets.get((bank, program), self.presets.get(general, self._first_preset))

    def layers(self, preset: list[Zone], key: int, velocity: int) -> Iterator[tuple[Zone, Zone]]:
        """The preset's zone and the instrument's zone of each sample that a key plays."""
        for outer in preset:
            if key in outer.keys and velocity in outer.velocities:
                for inner in self.instruments[outer.target]:
                    if key in inner.keys and velocity in inner.velocities:
                        yield outer, inner

    def _chunk(self, name: bytes) -> memoryview:
        if name not in self._chunks:
            raise self._incomplete(f"it has no {name.decode()} chunk")
        return self._chunks[name]

    def _incomplete(self, cause: str) -> AudioError:
        return AudioError("the SoundFont is cut short") if missing_bytes(self.data) else _damaged(cause)

    def _table(self, name: bytes, layout: str) -> list[Record]:
        count, rest = divmod(len(self._chunk(name)), struct.calcsize(layout))
        if rest:
            raise self._incomplete(f"its {name.decode()} chunk ends within a record")
        if count > MAX_RECORDS:
            raise AudioError(f"the SoundFont's {name.decode()} chunk has over {MAX_RECORDS:,} records")
        return list(struct.iter_unpack(layout, self._chunk(name)))

    def _zones(self, level: bytes, headers: list[Record], link: Generator, targets: int) -> list[list[Zone]]:
        """The zones of each preset or instrument, with its global zone folded in."""
        bags = self._table(level + b"bag", "<HH")
        generators = _runs(self._table(level + b"gen", "<Hh"), [bag[0] for bag in bags])
        modulators = _runs(self._table(level + b"mod", "<HHhHH"), [bag[1] for bag in bags])
        result = []
        for owned in _runs(list(zip(generators, modulators, strict=True)), [each[-1] for each in headers]):
            zones: list[Zone] = []
            shared_values: dict[int, int] = {}
            shared_routes: dict[Route, int] = {}
            for number, (settings, connections) in enumerate(owned):
                values = shared_values | {name: value for name, value in settings if name < GENERATOR_COUNT}
                routes = _routes(connections)
                if link in values:
                    target = values.pop(link) & 0xFFFF
                    if target >= targets:
                        raise _damaged(f"a zone plays {link.name.lower()} {target}, which does not exist")
                    zones.append(Zone(target, values, shared_routes | routes if routes else shared_routes))
                elif number == 0:
                    shared_values, shared_routes = values, routes
            result.append(zones)
        return result


def is_compressed(data: bytes) -> bool:
    return is_riff(data, FORM) and read_chunks(data).get(b"ifil", b"")[:2] == b"\3\0"


def decompressed(data: bytes) -> bytes:
    """An SF3 as a SoundFont 2, and anything else as it is."""
    if not is_compressed(data):
        return data
    from dreambox.formats.sounds import expand_soundfont

    with decoding("the compressed (SF3) SoundFont"):
        return expand_soundfont(data, MAX_FILE_SIZE)


def _damaged(cause: str) -> AudioError:
    return AudioError(f"the SoundFont is damaged: {cause}")


def _runs(records: Sequence[Any], starts: list[int]) -> list[Sequence[Any]]:
    """The records from each start to the next."""
    if any(start > stop for start, stop in pairwise([*starts, len(records)])):
        raise _damaged("its zones are out of order or out of range")
    return [records[start:stop] for start, stop in pairwise(starts)]


def _routes(records: Sequence[Record]) -> dict[Route, int]:
    routes = {
        Route(source, target, scaled_by, transform): amount
        for source, target, amount, scaled_by, transform in islice(records, MAX_ZONE_MODULATORS)
    }
    return {route: amount for route, amount in routes.items() if route.is_supported()}


def _byte_range(word: int) -> range:
    return range(word & 0xFF, (word >> 8 & 0xFF) + 1)
