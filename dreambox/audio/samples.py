"""Sample memory. Every sample is decoded to 16 bits when it is allocated."""

import enum
import heapq
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.audio import adpcm
from dreambox.audio.errors import AudioError
from dreambox.audio.mixer import Mixer, SampleSlot, decode_adpcm
from dreambox.audio.riff import Bytes
from dreambox.audio.voices import Param
from dreambox.jit import address_of, allocate, span_of

Pcm = NDArray[np.int16]

CAPACITY = 2 << 20
MAX_SAMPLES = 65_536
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
        values = np.rint(np.clip(np.nan_to_num(values), -1, 1).astype(float) * 32767).astype(np.int16)
    return values


class SampleMemory:
    def __init__(self, mixer: Mixer) -> None:
        self.samples: dict[int, Sample] = {}
        self.usage = 0
        self._mixer = mixer
        self._slots = allocate(SampleSlot, MAX_SAMPLES)
        self._spare_handles: list[int] = []  # a heap
        self._freed: list[Pcm] = []  # kept while a voice or an event may point at them
        self._freed_lately = 0
        self._freed_in_use = 0
        mixer.samples = span_of(self._slots)

    def add_pcm(self, data: Bytes, format: int, rate: int) -> Sample:
        size = self._check_room(data, rate)
        if format == SampleFormat.S8:
            return self._add(np.frombuffer(data, np.int8).astype(np.int16) << 8, size, rate)
        if format == SampleFormat.S16:
            return self._add(np.frombuffer(data, "<i2", size // 2).astype(np.int16), size, rate)
        raise AudioError(f"there is no sample format {format}: 0 is signed 8-bit and 1 is signed 16-bit")

    def add_adpcm(self, data: Bytes, block_size: int, rate: int) -> Sample:
        size = self._check_room(data, rate)
        if block_size <= adpcm.HEADER_SIZE:
            raise AudioError(f"an ADPCM block of {block_size} bytes has no room for samples after its header")
        pcm = np.empty(size // block_size * 2 * (block_size - adpcm.HEADER_SIZE), np.int16)
        if len(pcm):
            decode_adpcm(data, block_size, adpcm.STEP_SIZES, pcm)
        return self._add(pcm, size, rate)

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
        self._freed.append(sample.pcm)
        self._freed_lately += sample.pcm.nbytes + ARRAY_OVERHEAD

    def _check_room(self, data: Bytes, rate: int) -> int:
        size = memoryview(data).nbytes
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

    def _add(self, pcm: Pcm, size: int, rate: int) -> Sample:
        handle = heapq.heappop(self._spare_handles) if self._spare_handles else len(self.samples)
        pcm.flags.writeable = False
        # A span without its owner: ctypes would keep the array until the handle was used again.
        slot = self._slots[handle]
        slot.pcm.address, slot.pcm.length, slot.allocated = pcm.ctypes.data, len(pcm), True
        self.usage += size
        self.samples[handle] = Sample(handle, size, rate, pcm)
        return self.samples[handle]

    def _drop_unused(self) -> None:
        queue, voices = self._mixer.queue, self._mixer.voices
        in_use = {address_of(voice.cursor.pcm) for voice in voices}
        events = queue.heap.owner[: queue.count]
        in_use |= {address_of(event.pcm) for event in events if event.param == Param.SAMPLE}
        self._freed = [pcm for pcm in self._freed if pcm.ctypes.data in in_use]
        self._freed_lately, self._freed_in_use = 0, sum(pcm.nbytes for pcm in self._freed)
