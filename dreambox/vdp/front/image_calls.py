"""The front end's calls on whole images. Their jobs queue behind whatever needs the old contents."""

import ctypes

from dreambox.jit import Span, address_of, copy, i32, kernel, reinterpret, stage, u8
from dreambox.jit.lanes import float_bits
from dreambox.vdp.constants import BITS_PER_TEXEL, Compare, TextureFormat
from dreambox.vdp.front.commands import Fault
from dreambox.vdp.front.registers import Registers, record_fault
from dreambox.vdp.front.stream import Stream, close_pass, drain, make_room, publish, take_bytes, take_data
from dreambox.vdp.memory.image import Image
from dreambox.vdp.memory.surface import COLOR, TILE_HEIGHT
from dreambox.vdp.pixels.transfers import OVERREAD, Transfer
from dreambox.vdp.state import cut_box, image_at, set_depth_test

TRANSFER_SIZE = ctypes.sizeof(Transfer)
INFINITY_BITS, TWO_BITS = 0x7F800000, 0x40000000


@kernel
def new_transfer(stream: Stream, target: Image, data_size: int) -> Transfer:
    make_room(stream, data_size)
    job = reinterpret(take_bytes(stream, TRANSFER_SIZE), Transfer)[0]
    job.target = address_of(target)
    return job


@kernel
def publish_bands(stream: Stream, function: int, job: Transfer, width: int, height: int) -> None:
    publish(stream, function, address_of(job), (height + TILE_HEIGHT - 1) // TILE_HEIGHT, width * height >> 4)


@stage
def freshen_texels(stream: Stream, image: Image) -> None:
    if image.surface_is_newer:
        close_pass(stream)
        job = new_transfer(stream, image, 0)
        publish_bands(stream, stream.functions.resolve, job, image.surface.width, image.surface.height)
        image.surface_is_newer = 0


@stage
def freshen_surface(stream: Stream, image: Image) -> None:
    if image.texels_are_newer:
        job = new_transfer(stream, image, 0)
        publish_bands(stream, stream.functions.unresolve, job, image.surface.width, image.surface.height)
        image.texels_are_newer = 0


@stage
def before_writing(registers: Registers, image: Image, level: int) -> None:
    if image.last_sampled == registers.stream.pass_number:
        close_pass(registers.stream)
    freshen_texels(registers.stream, image)
    image.texels_are_newer = len(image.surface.tiles) != 0
    if not image.uploaded >> level & 1:
        image.uploaded |= 1 << level
        registers.copies.pixel = 0


@stage
def clear(registers: Registers, plane: int, value: int) -> None:
    stream, target = registers.stream, image_at(registers.settings.target)
    close_pass(stream)
    job = new_transfer(stream, target, 0)
    job.plane, job.value = plane, value
    publish(stream, stream.functions.clear, address_of(job), 1, 0)
    if plane == COLOR:
        target.surface_is_newer, target.texels_are_newer = 1, 0


@kernel
def upload_size(kind: int, width: int, height: int) -> int:
    if kind in (TextureFormat.DXT1, TextureFormat.DXT3):
        width, height = width + 3 & -4, height + 3 & -4
    return width * height * BITS_PER_TEXEL[kind] >> 3


@stage
def upload(registers: Registers, image: Image, level: int, rect: Span[i32], data: Span[u8]) -> int:
    """An empty `rect` is the whole level. Leaves the size that the upload takes as the culprit."""
    if not 0 <= level < image.level_count:
        return record_fault(registers, Fault.LEVEL, level)
    x, y, width, height = 0, 0, image.levels[level].width, image.levels[level].height
    if len(rect):
        if (
            min(min(rect[0], rect[1]), min(rect[2], rect[3])) < 0
            or rect[0] + rect[2] > width
            or rect[1] + rect[3] > height
        ):
            return Fault.RECT
        x, y, width, height = rect[0], rect[1], rect[2], rect[3]
    registers.culprit = size = upload_size(image.format, width, height)
    if size > len(data):
        return Fault.SHORT_DATA
    if size:
        before_writing(registers, image, level)
        job = new_transfer(registers.stream, image, size + OVERREAD)
        job.level, job.data = level, take_data(registers.stream, size + OVERREAD)
        job.box.left, job.box.top, job.box.right, job.box.bottom = x, y, x + width - 1, y + height - 1
        copy(job.data, data[:size])
        publish_bands(registers.stream, registers.stream.functions.upload, job, width, height)
    return Fault.NONE


@kernel
def copied_range(
    source: int, source_size: int, limit: int, start: int, size: int, room: int
) -> tuple[int, int]:
    """On one axis: the first and last texel of the destination that exists, and whose centre has a source."""
    low, high = max(-source, 0) * size / source_size, min(limit - source, source_size) * size / source_size
    first, end = min(low, size) - 0.5, min(max(high, 0.0), size) - 0.5
    return max(start + int(first) + (int(first) < first), 0), min(
        start + int(end) + (int(end) < end), room
    ) - 1


@stage
def copy_target(registers: Registers, image: Image, source: Span[i32], to: Span[i32]) -> int:
    smallest = min(min(source[2], source[3]), min(to[2], to[3]))
    if smallest <= 0:
        return Fault.RECT if smallest else Fault.NONE
    stream, target, snapshot = (
        registers.stream,
        image_at(registers.settings.target),
        image_at(registers.snapshot),
    )
    left, right = copied_range(
        source[0], source[2], target.surface.width, to[0], to[2], image.levels[0].width
    )
    top, bottom = copied_range(
        source[1], source[3], target.surface.height, to[1], to[3], image.levels[0].height
    )
    if left > right or top > bottom:
        return Fault.NONE
    freshen_texels(stream, target)
    if address_of(image) == address_of(target):
        # Rare enough to wait for: nothing may be reading the snapshot when it changes shape.
        drain(stream)
        snapshot.levels[0] = target.levels[0]
        copy(snapshot.texels, target.texels)
        target = snapshot
    before_writing(registers, image, 0)
    job = new_transfer(stream, image, 0)
    job.source, job.box.left, job.box.top, job.box.right, job.box.bottom = (
        address_of(target),
        left,
        top,
        right,
        bottom,
    )
    for axis in range(2):
        step = source[2 + axis] / to[2 + axis]
        job.mapping[2 * axis], job.mapping[2 * axis + 1] = source[axis] + (0.5 - to[axis]) * step, step
    publish_bands(stream, stream.functions.stretch, job, right + 1 - left, bottom + 1 - top)
    return Fault.NONE


@kernel
def clamped_depth(bits: int) -> int:
    """The bits of a float32, clamped to 0..1. NaN gives 0."""
    return min(bits, float_bits(1.0)) if 0 < bits <= INFINITY_BITS else 0


@stage
def query_depths(registers: Registers, bits: int, compare: int, rect: Span[i32]) -> int:
    if rect[2] < 0 or rect[3] < 0:
        return Fault.RECT
    stream, target = registers.stream, image_at(registers.settings.target)
    close_pass(stream)
    job = new_transfer(stream, target, 0)
    magnitude = bits & 0x7FFFFFFF
    job.value = -1 if bits < 0 and magnitude else min(magnitude, TWO_BITS)  # as far outside 0..1 as matters
    if magnitude > INFINITY_BITS:  # NaN
        compare = Compare.ALWAYS if compare in (Compare.NOTEQUAL, Compare.ALWAYS) else Compare.NEVER
    set_depth_test(job.depth_test, compare)
    cut_box(job.box, rect, target.surface.width, target.surface.height)
    job.result = address_of(registers.query_result)
    area = (job.box.right + 1 - job.box.left) * (job.box.bottom + 1 - job.box.top)
    publish(stream, stream.functions.count_depths, address_of(job), 1, area >> 4)
    return Fault.NONE
