"""The front end's calls on whole images. Their jobs queue behind whatever needs the old contents.

A render target has two forms: tiles to draw on, and rows of texels to sample. Its flags tell which is newer,
and one is converted to the other only when a call needs it. An upload ends the open pass only if that pass
samples the texture, so streaming into other textures costs no overlap.

Rects arrive in native units, and become stored pixels here.
"""

import ctypes

from dreambox.jit import Span, address_of, copy, i32, kernel, reinterpret, stage, u8
from dreambox.jit.lanes import float_bits, lowest_bit
from dreambox.vdp.constants import Compare
from dreambox.vdp.front.commands import Fault
from dreambox.vdp.front.registers import Registers, record_fault
from dreambox.vdp.front.stream import Stream, close_pass, drain, make_room, publish, take_bytes, take_data
from dreambox.vdp.memory.decoders import OVERREAD, upload_size
from dreambox.vdp.memory.image import NATIVE, SCALED, Image, is_enlarged
from dreambox.vdp.memory.surface import COLOR
from dreambox.vdp.pixels.transfers import Transfer, band_count
from dreambox.vdp.state import cut_box, image_at, set_box, set_depth_test

TRANSFER_SIZE = ctypes.sizeof(Transfer)
INFINITY_BITS, TWO_BITS = 0x7F800000, 0x40000000


@kernel
def new_transfer(stream: Stream, target: Image, data_size: int) -> Transfer:
    make_room(stream, data_size)
    job = reinterpret(take_bytes(stream, TRANSFER_SIZE), Transfer)[0]
    job.target = address_of(target)
    return job


@kernel
def publish_bands(stream: Stream, function: int, job: Transfer, width: int, height: int, scale: int) -> None:
    """For so many native pixels, stored at a scale."""
    publish(stream, function, address_of(job), band_count(height * scale), width * height >> 4)


@kernel
def publish_whole(stream: Stream, function: int, job: Transfer, image: Image) -> None:
    native = image.levels[NATIVE]
    publish_bands(stream, function, job, native.width, native.height, image.surface.scale)


@stage
def update_texels(stream: Stream, image: Image) -> None:
    if image.surface_is_newer:
        close_pass(stream)
        publish_whole(stream, stream.functions.resolve, new_transfer(stream, image, 0), image)
        image.surface_is_newer = 0
    while image.undecoded:
        job = new_transfer(stream, image, 0)
        job.level = lowest_bit(image.undecoded)
        level = image.levels[job.level]
        job.data, job.keep = image.encoded[level.encoded_start :], image.encoded[:0]
        set_box(job.box, 0, 0, level.width, level.height, 1)
        publish(stream, stream.functions.upload, address_of(job), band_count(level.height), 0)
        image.undecoded &= image.undecoded - 1


@stage
def update_surface(stream: Stream, image: Image) -> None:
    if image.texels_are_newer:
        job, level = new_transfer(stream, image, 0), image.levels[0]
        job.data, job.pitch = reinterpret(image.texels[level.start + level.pitch + 1 :], u8), 4 * level.pitch
        job.plane = COLOR
        publish_whole(stream, stream.functions.write_plane, job, image)
        image.texels_are_newer = 0


@stage
def enlarge(stream: Stream, image: Image, x: int, y: int, width: int, height: int) -> None:
    job = new_transfer(stream, image, 0)
    set_box(job.box, x, y, width, height, 1)
    publish_bands(stream, stream.functions.enlarge, job, width, height, 1)


@stage
def store_as(stream: Stream, image: Image, form: int) -> None:
    """Level 0 becomes NATIVE or SCALED. That is rare enough to wait for the jobs that use it as it is."""
    if image.levels[0].scale != image.levels[form].scale:
        drain(stream)
        image.levels[0] = image.levels[form]
        if form == SCALED:
            enlarge(stream, image, 0, 0, image.levels[NATIVE].width, image.levels[NATIVE].height)


@stage
def before_writing(registers: Registers, image: Image, level: int) -> None:
    if image.last_sampled == registers.stream.pass_number:
        close_pass(registers.stream)
    update_texels(registers.stream, image)
    image.texels_are_newer = len(image.surface.tiles) != 0
    image.changes[COLOR] += 1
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
    target.changes[plane] += 1
    if plane == COLOR:
        target.surface_is_newer, target.texels_are_newer = 1, 0


@stage
def upload(registers: Registers, image: Image, level: int, rect: Span[i32], data: Span[u8]) -> int:
    """An empty `rect` is the whole level. Leaves the size that the upload takes as the culprit."""
    if not 0 <= level < image.level_count:
        return record_fault(registers, Fault.LEVEL, level)
    place = level if level else NATIVE
    shape = image.levels[place]
    x, y, width, height = 0, 0, shape.width, shape.height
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
    if not size:
        return Fault.NONE
    stream, whole = registers.stream, width == shape.width and height == shape.height
    before_writing(registers, image, level)
    if whole and level == 0 and not len(image.surface.tiles):
        store_as(stream, image, NATIVE)
    job = new_transfer(stream, image, size + OVERREAD)
    job.level, job.data, job.keep = place, take_data(stream, size + OVERREAD), data[:0]
    image.intact &= ~(1 << level)
    if whole and len(image.encoded):
        job.keep = image.encoded[shape.encoded_start :][:size]
        image.intact |= 1 << level
    set_box(job.box, x, y, width, height, 1)
    copy(job.data, data[:size])
    publish_bands(stream, stream.functions.upload, job, width, height, 1)
    if level == 0 and is_enlarged(image):
        enlarge(stream, image, x, y, width, height)
    return Fault.NONE


@kernel
def ceiling(value: float) -> int:
    return int(value) + (int(value) < value)


@kernel
def copied_range(
    source: int, source_size: int, limit: int, start: int, size: int, room: int
) -> tuple[int, int]:
    """On one axis: the range of the destination's texels that exist, and whose centres have a source."""
    low, high = max(-source, 0) * size / source_size, min(limit - source, source_size) * size / source_size
    first, end = min(low, size) - 0.5, min(max(high, 0.0), size) - 0.5
    return max(start + ceiling(first), 0), min(start + ceiling(end), room)


@stage
def copy_target(registers: Registers, image: Image, source: Span[i32], to: Span[i32]) -> int:
    smallest = min(min(source[2], source[3]), min(to[2], to[3]))
    if smallest <= 0:
        return Fault.RECT if smallest else Fault.NONE
    stream, target = registers.stream, image_at(registers.settings.target)
    had, room = target.levels[NATIVE], image.levels[NATIVE]
    left, right = copied_range(source[0], source[2], had.width, to[0], to[2], room.width)
    top, bottom = copied_range(source[1], source[3], had.height, to[1], to[3], room.height)
    if left >= right or top >= bottom:
        return Fault.NONE
    update_texels(stream, target)
    if address_of(image) == address_of(target):
        # Rare enough to wait for: nothing may be reading the snapshot when it changes shape.
        drain(stream)
        target = image_at(registers.snapshot)
        target.levels[0] = image.levels[0]
        copy(target.texels, image.texels)
    before_writing(registers, image, 0)
    store_as(stream, image, SCALED)
    job, scale, source_scale = new_transfer(stream, image, 0), image.levels[0].scale, target.levels[0].scale
    job.source = address_of(target)
    set_box(job.box, left, top, right - left, bottom - top, scale)
    for axis in range(2):
        step = source[2 + axis] / to[2 + axis]
        job.mapping[2 * axis] = (source[axis] + (0.5 / scale - to[axis]) * step) * source_scale
        job.mapping[2 * axis + 1] = step * source_scale / scale
    publish_bands(stream, stream.functions.stretch, job, right - left, bottom - top, scale)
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
    cut_box(job.box, rect, target.surface)
    job.result = address_of(registers.query_result)
    area = (job.box.right + 1 - job.box.left) * (job.box.bottom + 1 - job.box.top)
    samples = target.surface.scale * target.surface.scale
    publish(stream, stream.functions.count_depths, address_of(job), 1, area // samples >> 4)
    return Fault.NONE
