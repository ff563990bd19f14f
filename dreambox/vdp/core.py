"""The VDP as both kinds of cart reach it: the front end, its threads, and its memory."""

import ctypes
import weakref
from typing import NamedTuple, Protocol

from dreambox.devices.screen import HEIGHT, MAX_SCALE, WIDTH
from dreambox.jit import address_of, allocate, i32, prepare, span_of, u8
from dreambox.jit.workers import Workers
from dreambox.plumbing.capacity import core_count
from dreambox.vdp.constants import TextureFormat
from dreambox.vdp.front import dispatch
from dreambox.vdp.front.commands import VdpError, explain
from dreambox.vdp.front.registers import Registers
from dreambox.vdp.front.stream import ARENAS, MAX_DATA, Arena
from dreambox.vdp.geometry import chunks
from dreambox.vdp.memory.image import SCALED, Image
from dreambox.vdp.memory.textures import Texture, TextureMemory
from dreambox.vdp.passes import CANCELLED, MAX_CHUNKS, TriangleList
from dreambox.vdp.pixels import tiles, transfers

MAX_THREADS = 256
MAX_RETIRED_BYTES = 32 << 20
SNAPSHOT_TEXELS = 600_000  # the largest render texture's at 1x, with its border and slack

JOBS = (
    chunks.draw_chunk,
    tiles.draw_tiles,
    transfers.clear,
    transfers.upload,
    transfers.enlarge,
    transfers.resolve,
    transfers.write_plane,
    transfers.read_plane,
    transfers.stretch,
    transfers.count_depths,
)
ENTRIES = (dispatch.execute, *JOBS)


class Workspace(ctypes.Union):
    """A thread's own memory, which each job lays out for itself."""

    _fields_ = (
        ("geometry", chunks.GeometrySpace),
        ("tiles", tiles.TileSpace),
        ("transfers", transfers.TransferSpace),
    )


class Stats(NamedTuple):
    """Of the last whole frame."""

    draws: int
    triangles: int
    vu_cycles: int


class Observer(Protocol):
    """Hears of the calls that `Registers.listener` cannot, since they never reach the front end."""

    def allocated(self, texture: Texture) -> None: ...
    def released(self, texture: Texture) -> None: ...
    def answered(self, count: int) -> None: ...


def _shut_down(registers: Registers, workers: Workers, *used_by_jobs: object) -> None:
    registers.stream.meter.halted.value = CANCELLED
    workers.stop()


class Core:
    def __init__(self, threads: int | None, scale: int = 1) -> None:
        """`scale` is the screen's, as it is drawn."""
        threads = min(core_count(), MAX_THREADS) if threads is None else threads
        if not 1 <= threads <= MAX_THREADS:
            raise VdpError(f"the number of threads is from 1 to {MAX_THREADS}, not {threads}")
        prepare(*ENTRIES)
        self.observer: Observer | None = None
        self.memory = TextureMemory()
        self.screen = Texture(TextureFormat.RGBA8888, WIDTH, HEIGHT, mipmap=False, is_target=True)
        self._snapshot = Image()
        self.retired: list[Texture] = []  # released, but queued jobs may still use them
        self._retired_bytes = 0

        self.registers = registers = allocate(Registers, 1)[0]
        registers.screen = registers.settings.target = address_of(self.screen.image)
        registers.snapshot, registers.handles = address_of(self._snapshot), span_of(self.memory.table)
        registers.packed = span_of(allocate(u8, MAX_DATA))
        stream = registers.stream
        stream.arenas, stream.lists = (
            span_of(allocate(Arena, ARENAS)),
            span_of(allocate(TriangleList, MAX_CHUNKS)),
        )
        stream.previous = 1
        self.make_storage(scale)
        for job in JOBS:
            setattr(stream.functions, job.function.__name__, job.address)
        # Kept after `close`: this thread then runs any job itself, in the first workspace.
        self._workers = workers = Workers(stream.queue, threads, Workspace, dispatch.serve)
        self._finalizer = weakref.finalize(
            self, _shut_down, registers, workers, self.memory, self.screen, self._snapshot, self.retired
        )

    def make_storage(self, scale: int) -> None:
        """For all that is stored at the VDP's scale, whose contents are lost. No job may be running."""
        self.screen.make_storage(scale)
        self.texture_scale = min(scale, MAX_SCALE)  # beyond that, a full texture memory would take 800 MB
        for texture in self.memory.textures.values():
            if texture.format == TextureFormat.RGBA8888:
                texture.make_storage(self.texture_scale)
        self._snapshot.texels = span_of(allocate(i32, SNAPSHOT_TEXELS * (1 + self.texture_scale**2)))

    def check(self, fault: int) -> None:
        if fault:
            raise VdpError(explain(fault, self.registers.culprit))

    def allocate(
        self, kind: TextureFormat, width: int, height: int, mipmap: bool, is_target: bool
    ) -> Texture:
        texture = Texture(kind, width, height, mipmap, is_target, self.texture_scale)
        self.memory.add(texture)
        self.registers.handles_seen = self.memory.handles_seen
        if self.observer:
            self.observer.allocated(texture)
        return texture

    def release(self, texture: Texture) -> None:
        self.memory.remove(texture)
        if self.observer:
            self.observer.released(texture)
        self.retired.append(texture)
        self._retired_bytes += texture.host_bytes * texture.image.levels[SCALED].scale ** 2
        if self._retired_bytes > MAX_RETIRED_BYTES:
            self._free_retired()

    def _free_retired(self) -> None:
        self.finish()
        self.retired[:] = self.released_but_bound()
        self._retired_bytes = 0

    def bound_images(self) -> list[int]:
        """The addresses of the target's, and then of each unit's or 0."""
        settings = self.registers.settings
        return [settings.target, *(unit.image for unit in settings.pixel.units)]

    def released_but_bound(self) -> list[Texture]:
        bound = self.bound_images()
        return [texture for texture in self.retired if address_of(texture.image) in bound]

    def depth_query_result(self) -> int:
        self.finish()
        result = self.registers.query_result
        count, result.value = result.value, 0
        if self.observer:
            self.observer.answered(count)
        return int(count)

    def end_frame(self) -> None:
        self.check(dispatch.end_frame(self.registers))

    def finish(self) -> None:
        self.check(dispatch.finish(self.registers, 0))

    def wait(self) -> None:
        """Like `finish`, but it does not report a frame that drew too much."""
        dispatch.finish(self.registers, 0)

    def resume(self) -> None:
        """Undo a halt, and forget the work so far."""
        self.wait()
        meter = self.registers.stream.meter
        for counter in (*meter.accounts, meter.halted):
            counter.value = 0

    @property
    def stats(self) -> Stats:
        counts = self.registers.last_counts
        return Stats(counts.draws, counts.triangles, counts.vu_cycles)

    def cancel(self) -> None:
        self.registers.stream.meter.halted.value = CANCELLED

    def close(self) -> None:
        if self._finalizer.alive:
            self.wait()
            self._finalizer()
