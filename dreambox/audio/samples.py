"""Sample memory. Every sample is decoded to 16 bits when it is allocated."""

import enum
import heapq
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.audio import adpcm
from dreambox.audio.errors import AudioError, decoding
from dreambox.audio.mixer import Mixer, SampleSlot, decode_adpcm
from dreambox.audio.saving import COUNT, State, checked_array, checked_integer, damaged
from dreambox.audio.voices import Param
from dreambox.jit import address_of, allocate, span_of
from dreambox.plumbing.riff import Bytes

Pcm = NDArray[np.int16]

CAPACITY = 2 << 20
MAX_SAMPLES = 65_536
MAX_COMPRESSION = 16  # a file counts for at least its decoded size over this
MAX_FREED_IN_USE = 128 << 20  # decoded bytes
ARRAY_OVERHEAD = 256  # about what Python spends on each, so that empty samples count too


class SampleFormat(enum.IntEnum):
    S8 = 0
    S16 = 1


@dataclass(frozen=True, eq=False)
class Sample:
    """A mono sound in the console's memory."""

    handle: int
    size: int  # in bytes, as uploaded
    rate: int  # what a voice plays it at, unless told otherwise
    pcm: Pcm = field(repr=False)
    loop: tuple[int, int] = (0, 0)  # the `loop_start` and `loop_end` that its file marks

    @property
    def duration(self) -> float:
        return len(self.pcm) / self.rate


def as_integers(values: NDArray[Any]) -> NDArray[Any]:
    """An array of samples in one of the console's formats."""
    if values.ndim != 1 or not (values.dtype in (np.int8, np.int16) or values.dtype.kind == "f"):
        raise AudioError(
            f"a sample is one row of int8, int16 or floats from -1 to 1, not {values.shape} of {values.dtype}"
        )
    if values.dtype.kind == "f":
        from dreambox.formats.sounds.decoder import from_floats

        values = from_floats(values)
    return values


class SampleMemory:
    def __init__(self, mixer: Mixer) -> None:
        self.samples: dict[int, Sample] = {}
        self.usage = 0
        self._mixer = mixer
        self._slots = allocate(SampleSlot, MAX_SAMPLES)
        self._spare_handles: list[int] = []  # a heap
        self._freed: dict[int, Pcm] = {}  # by address; kept while a voice or an event may point at them
        self._freed_lately = 0
        self._freed_in_use = 0
        self._listing: tuple[State, dict[int, int]] | None = None  # until the next change
        mixer.samples = span_of(self._slots)

    def add_pcm(self, data: Bytes, format: int, rate: int) -> Sample:
        size = self._check_room(memoryview(data).nbytes, rate)
        if format == SampleFormat.S8:
            return self._add(np.frombuffer(data, np.int8).astype(np.int16) << 8, size, rate)
        if format == SampleFormat.S16:
            return self._add(np.frombuffer(data, "<i2", size // 2).astype(np.int16), size, rate)
        raise AudioError(f"there is no sample format {format}: 0 is signed 8-bit and 1 is signed 16-bit")

    def add_adpcm(self, data: Bytes, block_size: int, rate: int) -> Sample:
        size = self._check_room(memoryview(data).nbytes, rate)
        if block_size <= adpcm.HEADER_SIZE:
            raise AudioError(f"an ADPCM block of {block_size} bytes has no room for samples after its header")
        pcm = np.empty(size // block_size * 2 * (block_size - adpcm.HEADER_SIZE), np.int16)
        if len(pcm):
            decode_adpcm(data, block_size, adpcm.STEP_SIZES, pcm)
        return self._add(pcm, size, rate)

    def add_file(self, data: bytes) -> Sample:
        from dreambox.formats.sounds import Decoder, read_loop

        with decoding("the sound"):
            decoder = Decoder(data)
        # What a file needs at least only grows with its length, so decoding can stop once it cannot fit.
        width, room = 1 if decoder.is_8_bit else 2, CAPACITY - self.usage
        pcm = decoder.read_mono(room // width * (MAX_COMPRESSION if len(data) <= room else 1))
        size = min(width * len(pcm), max(len(data), -(-width * len(pcm) // MAX_COMPRESSION)))
        if decoder.is_8_bit:
            pcm &= ~0xFF
        self._check_room(size, decoder.rate)
        start, end = read_loop(data, decoder.rate)
        return self._add(pcm, size, decoder.rate, (start, end) if start < len(pcm) else (0, 0))

    def handle_of(self, sample: Sample) -> int:
        if not isinstance(sample, Sample):
            raise AudioError(f"expected a Sample from audio.alloc, not {type(sample).__name__}")
        if self.samples.get(sample.handle) is not sample:
            raise AudioError("that sample was freed, or belongs to another console")
        return sample.handle

    def free(self, sample: Sample) -> None:
        del self.samples[self.handle_of(sample)]
        self._slots[sample.handle].allocated = False
        heapq.heappush(self._spare_handles, sample.handle)
        self.usage -= sample.size
        self._freed[sample.pcm.ctypes.data] = sample.pcm
        self._freed_lately += sample.pcm.nbytes + ARRAY_OVERHEAD
        self._listing = None

    def save_state(self, addresses: list[int]) -> tuple[State, list[int]]:
        """Also numbers the sounds at these addresses: allocated ones first, then freed ones. -1 is none."""
        self._listing = self._listing or self._list_allocated()
        allocated, numbers = self._listing
        freed = [address for address in dict.fromkeys(addresses) if address in self._freed]
        numbers = numbers | {address: len(self.samples) + n for n, address in enumerate(freed)}
        state = allocated | {
            "freed": [self._freed[address] for address in freed],
            "freed_lately": self._freed_lately,
            "freed_in_use": self._freed_in_use,
        }
        return state, [numbers[address] if address else -1 for address in addresses]

    def load_state(self, saved: State) -> list[Pcm]:
        """Returns the sounds, in the order that `save_state` numbers them."""
        sounds = _owned([*saved["pcm"], *saved["freed"]])
        allocated, freed = sounds[: len(saved["pcm"])], sounds[len(saved["pcm"]) :]
        shape = (len(allocated),)
        handles = checked_array(saved["handles"], np.int64, shape, (0, MAX_SAMPLES - 1), "samples").tolist()
        sizes = checked_array(saved["sizes"], np.int64, shape, (0, CAPACITY), "samples").tolist()
        loops = checked_array(saved["loops"], np.int64, (*shape, 2), COUNT, "samples").tolist()
        if len(set(handles)) < len(handles) or sum(sizes) > CAPACITY:
            raise damaged("samples")
        if not all(rate > 0 for rate in saved["rates"]):
            raise damaged("samples' rates")

        before, self.usage, self._listing = self.samples.copy(), 0, None
        for handle in before:
            self._slots[handle].allocated = False
        self.samples.clear()
        for handle, size, rate, pcm, loop in zip(
            handles, sizes, saved["rates"], allocated, loops, strict=True
        ):
            old, new = before.get(handle), Sample(handle, size, rate, pcm, tuple(loop))
            unchanged = old and old.pcm is pcm and (old.size, old.rate, old.loop) == (size, rate, new.loop)
            self._place(before[handle] if unchanged else new)
        self._spare_handles = sorted(set(range(max(handles, default=0))) - set(handles))
        self._freed = {pcm.ctypes.data: pcm for pcm in freed}
        self._freed_lately = checked_integer(saved["freed_lately"], COUNT, "samples")
        self._freed_in_use = checked_integer(saved["freed_in_use"], COUNT, "samples")
        return sounds

    def _list_allocated(self) -> tuple[State, dict[int, int]]:
        """Their state, and their numbers by address."""
        samples = self.samples.values()
        state = {
            "handles": np.array(list(self.samples), np.int64),
            "sizes": np.array([sample.size for sample in samples], np.int64),
            "rates": [sample.rate for sample in samples],
            "loops": np.array([sample.loop for sample in samples], np.int64).reshape(-1, 2),
            "pcm": [sample.pcm for sample in samples],
        }
        return state, {self._slots[handle].pcm.address: n for n, handle in enumerate(self.samples)}

    def _check_room(self, size: int, rate: int) -> int:
        if not rate > 0:
            raise AudioError(f"a sample's rate must be positive, not {rate}")
        if self.usage + size > CAPACITY:
            raise AudioError(
                f"the sample does not fit: {CAPACITY - self.usage:,} bytes of the 2 MiB are free"
            )
        if len(self.samples) == MAX_SAMPLES:
            raise AudioError(f"there are already {MAX_SAMPLES:,} samples")
        if self._freed_lately > CAPACITY or self._freed_in_use > MAX_FREED_IN_USE:
            self._drop_unused()
        if self._freed_in_use > MAX_FREED_IN_USE:
            raise AudioError(
                f"voices and their events still hold over {MAX_FREED_IN_USE >> 20} MiB of freed samples"
            )
        return size

    def _add(self, pcm: Pcm, size: int, rate: int, loop: tuple[int, int] = (0, 0)) -> Sample:
        handle = heapq.heappop(self._spare_handles) if self._spare_handles else len(self.samples)
        pcm.flags.writeable = False
        return self._place(Sample(handle, size, np.asarray(rate).item(), pcm, loop))

    def _place(self, sample: Sample) -> Sample:
        # A span without its owner: ctypes would keep the array until the handle was used again.
        slot = self._slots[sample.handle]
        slot.pcm.address, slot.pcm.length, slot.allocated = sample.pcm.ctypes.data, len(sample.pcm), True
        self.usage += sample.size
        self.samples[sample.handle], self._listing = sample, None
        return sample

    def _drop_unused(self) -> None:
        queue, voices = self._mixer.queue, self._mixer.voices
        in_use = {address_of(voice.cursor.pcm) for voice in voices}
        events = queue.heap.owner[: queue.count]
        in_use |= {address_of(event.pcm) for event in events if event.param == Param.SAMPLE}
        self._freed = {address: pcm for address, pcm in self._freed.items() if address in in_use}
        self._freed_lately, self._freed_in_use = 0, sum(pcm.nbytes for pcm in self._freed.values())


def _owned(saved: list[Any]) -> list[Pcm]:
    """Saved sounds, each in memory that nothing changes, at an address that no other has."""
    sounds: dict[int, Pcm] = {}
    for pcm in saved:
        if not (isinstance(pcm, np.ndarray) and pcm.dtype == np.int16 and pcm.ndim == 1):
            raise damaged("samples")
        if pcm.flags.writeable or not pcm.flags.owndata or id(pcm) in sounds:
            pcm = pcm.copy()
            pcm.flags.writeable = False
        sounds[id(pcm)] = pcm
    return list(sounds.values())
