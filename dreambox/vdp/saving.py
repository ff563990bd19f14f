"""The VDP's state as plain numbers and arrays, and the way back.

Pictures are saved as rows, at whatever scale they are stored, and are resampled if they are loaded at
another. The same calls give the same state, however the work was shared out or put off.

Rewinding saves often, so each texture remembers what was last saved of it, and its image counts its changes:
what has not changed is the very same object again, and loading that does nothing. A level that was uploaded
whole in a compact format is saved in that format, which for DXT1 is an eighth of the size.

A state may come from a stranger. Its settings go through the front end's checks, as a cart's calls do, and
its textures are checked before any is touched.
"""

import ctypes
import operator
from typing import Any, NamedTuple

import numpy as np

from dreambox.jit import address_of
from dreambox.vdp.constants import MAX_DRAWN_SCALE, MAX_HANDLES, TEXTURE_UNITS, TextureFormat
from dreambox.vdp.core import Core, Stats
from dreambox.vdp.front import dispatch
from dreambox.vdp.front.commands import Call, Command, VdpError
from dreambox.vdp.memory.decoders import upload_size
from dreambox.vdp.memory.image import NATIVE, SCALED
from dreambox.vdp.memory.surface import COLOR, DEPTH
from dreambox.vdp.memory.textures import Texture, check_room, check_shape
from dreambox.vdp.readback import Texels, bordered_texels, cleared_to, read_plane, write_plane

Tree = dict[str, Any]
Contents = list[Texels | bytes | None]  # of each level; None if it was never written

PLANE_NAMES = ("levels", "depths")  # by COLOR and DEPTH
FARTHEST_BITS = 0x3F800000  # of the depth 1.0


class SavedPlane(NamedTuple):
    changes: int
    contents: Contents
    is_exact: bool  # rather than at another scale


def setting_calls(core: Core) -> list[tuple[Call, list[int], bytes]]:
    """Calls that would set every setting as it is, but for which textures are bound."""
    settings = core.registers.settings
    pixel, vertex, bindings = settings.pixel, settings.vertex, settings.vertex.bindings
    places = enumerate(zip(bindings.offsets, bindings.formats, strict=True))
    return [
        (Call.VIEWPORT, list(vertex.viewport), b""),
        (Call.SET_CULLING, [vertex.culling], b""),
        (Call.SET_WINDING, [vertex.winding], b""),
        (Call.DEPTH_FUNC, [pixel.depth_func], b""),
        (Call.DEPTH_WRITE, [pixel.depth_write], b""),
        (Call.BLEND_EQUATION, [pixel.equation], b""),
        (Call.BLEND_FUNC, [pixel.source_factor, pixel.destination_factor], b""),
        (Call.SET_TEX_COMBINE, [pixel.texture_op, pixel.vertex_op, pixel.texture_first], b""),
        *((Call.SET_SAMPLE_PARAMS, [i, unit.filter, *unit.wraps], b"") for i, unit in enumerate(pixel.units)),
        (Call.UPLOAD_VU_PROGRAM, [], bytes(settings.words)[: 4 * settings.word_count]),
        (Call.SET_VU_STRIDE, [bindings.stride], b""),
        *((Call.SET_VU_LAYOUT, [slot, *place], b"") for slot, place in places),
        (Call.SET_VU_CDATA, [0], bytes(bindings.constants)),
    ]


def save(core: Core, sharp: bool) -> Tree:
    core.wait()
    registers = core.registers
    allocated = [texture for _, texture in sorted(core.memory.textures.items())]
    textures = [core.screen, *allocated, *core.released_but_bound()]
    numbers = {address_of(texture.image): number for number, texture in enumerate(textures)}
    target, *units = map(numbers.get, core.bound_images())
    return {
        "textures": [_save_texture(core, texture, sharp) for texture in textures],
        "handles_seen": core.memory.handles_seen,
        "target": target,
        "units": units,
        "settings": [[call.name, arguments, data] for call, arguments, data in setting_calls(core)],
        "query_result": registers.query_result.value,
        **{
            name: [getattr(getattr(registers, name), count) for count in Stats._fields]
            for name in ("counts", "last_counts")
        },
    }


def _save_texture(core: Core, texture: Texture, sharp: bool) -> Tree:
    record: Tree = {
        "handle": None if texture.released or texture is core.screen else texture.handle,
        "format": int(texture.format),
        "width": texture.width,
        "height": texture.height,
    }
    for plane in range(1 + texture.is_target):
        changes, last = texture.image.changes[plane], texture.saved.get(plane)
        unchanged = last is not None and last.changes == changes
        if not (last and unchanged and last.is_exact):
            reduction = 1 if sharp or unchanged else texture.image.levels[0].scale
            last = SavedPlane(changes, _read_contents(core, texture, plane, reduction), reduction == 1)
            texture.saved[plane] = last
        record[PLANE_NAMES[plane]] = last.contents
    return record


def _read_contents(core: Core, texture: Texture, plane: int, reduction: int) -> Contents:
    if not texture.is_target:
        return [_read_level(texture, level, 1 if level else reduction) for level in range(texture.levels)]
    if (word := cleared_to(texture, plane)) is not None:
        return [np.array([[word]], np.uint32)]
    words = read_plane(core, texture, plane, reduction)
    is_flat = (words[-1] == words[0, 0]).all() and (words == words[0, 0]).all()
    return [words[:1, :1].copy() if is_flat else words]


def _read_level(texture: Texture, level: int, reduction: int) -> Texels | bytes | None:
    image = texture.image
    if image.intact >> level & 1:
        shape = image.levels[level]
        return texture.encoded[shape.encoded_start :][: _encoded_size(texture, level)].tobytes()
    if image.uploaded >> level & 1:
        middles = slice(1 + reduction // 2, -1, reduction)
        return bordered_texels(texture, level)[middles, middles].copy()
    return None


def _encoded_size(texture: Texture, level: int) -> int:
    shape = texture.image.levels[level or NATIVE]
    return upload_size(texture.format, shape.width, shape.height)


def load(core: Core, saved: Tree) -> None:
    core.wait()
    registers, records = core.registers, saved["textures"]
    handles_seen = _whole_number(saved["handles_seen"], MAX_HANDLES + 1, "number of handles")
    textures = _match_textures(core, records, handles_seen)
    target = textures[_whole_number(saved["target"], len(textures), "target")]
    units = [
        0 if number is None else address_of(textures[_whole_number(number, len(textures), "texture")].image)
        for number in saved["units"]
    ]
    _require(target.is_target and len(units) == TEXTURE_UNITS, "choice of textures")
    _require(address_of(core.screen.image) not in units, "choice of textures")
    registers.query_result.value = _whole_number(saved["query_result"], 1 << 31, "depth count")
    for name in ("counts", "last_counts"):
        for count, value in zip(Stats._fields, saved[name], strict=True):
            setattr(getattr(registers, name), count, _whole_number(value, 1 << 62, "count"))
    _load_settings(core, saved["settings"])

    allocated, released = [], []
    for texture, record in zip(textures[1:], records[1:], strict=True):
        if record["handle"] is None:
            texture.image.released = texture.released = True
            released.append(texture)
        else:
            texture.handle = record["handle"]
            allocated.append(texture)
    registers.settings.target = address_of(target.image)
    for unit, image in zip(registers.settings.pixel.units, units, strict=True):
        unit.image = image
    core.memory.replace_all(allocated, handles_seen)
    registers.handles_seen, core.retired[:] = handles_seen, released
    for texture, record in zip(textures, records, strict=True):
        for plane in range(1 + texture.is_target):
            _load_plane(core, texture, plane, record[PLANE_NAMES[plane]])


def rescale(core: Core, scale: int) -> None:
    saved = save(core, sharp=True)
    core.make_storage(scale)
    load(core, saved)
    for texture in (core.screen, *core.memory.textures.values()):
        if texture.is_target:  # no one will load these pictures again, and they can be large
            texture.saved.clear()


def _require(is_right: object, what: str) -> None:
    if not is_right:
        raise VdpError(f"the state of the VDP has a bad {what}")


def _whole_number(value: Any, end: int, what: str) -> int:
    _require(0 <= operator.index(value) < end, what)
    return int(value)


def _load_settings(core: Core, calls: list[Any]) -> None:
    for (call, _, _), (name, arguments, data) in zip(setting_calls(core), calls, strict=True):
        _require(name == call.name and isinstance(data, bytes), "setting")
        command = Command(len(data), call, tuple(map(operator.index, arguments[:4])))
        core.check(dispatch.execute.bare(ctypes.byref(core.registers), ctypes.byref(command), data))


def _match_textures(core: Core, records: list[Tree], handles_seen: int) -> list[Texture]:
    """A texture for each record, the screen first: the one that has its handle and shape, or a new one."""
    _require(_shape_of(records[0]) == (core.screen.format, *core.screen.size, 1, True), "screen")
    textures, handles = [core.screen], set[int]()
    usage = host_bytes = 0
    for record in records[1:]:
        kind, width, height, levels, is_target = shape = _shape_of(record)
        handle = record["handle"]
        texture = core.memory.textures.get(handle)
        if not texture or (texture.format, *texture.size, texture.levels, texture.is_target) != shape:
            check_shape(kind, width, height, levels > 1)
            _require(not is_target or (kind, levels) == (TextureFormat.RGBA8888, 1), "render texture")
            texture = Texture(kind, width, height, levels > 1, is_target, core.texture_scale)
        textures.append(texture)
        if handle is None:
            check_room(0, 0, 0, texture)
            _require(len(textures) - len(handles) <= 2 + TEXTURE_UNITS, "number of released textures")
        else:
            _require(_whole_number(handle, handles_seen, "handle") not in handles, "handle")
            check_room(len(handles), usage, host_bytes, texture)
            handles.add(handle)
            usage, host_bytes = usage + texture.cost, host_bytes + texture.host_bytes
    for texture, record in zip(textures, records, strict=True):
        for plane in range(1 + texture.is_target):
            if not _holds(texture, plane, contents := record[PLANE_NAMES[plane]]):
                _check_contents(texture, contents)
    return textures


def _shape_of(record: Tree) -> tuple[TextureFormat, int, int, int, bool]:
    width, height = operator.index(record["width"]), operator.index(record["height"])
    return TextureFormat(record["format"]), width, height, len(record["levels"]), "depths" in record


def _check_contents(texture: Texture, contents: Contents) -> None:
    _require(isinstance(contents, list) and len(contents) == texture.levels, "number of levels")
    for level, texels in enumerate(contents):
        if isinstance(texels, np.ndarray):
            native = texture.image.levels[level or NATIVE]
            scales = range(1, 1 + (1 if level or len(texture.encoded) else MAX_DRAWN_SCALE))
            shapes = [(1, 1), *((native.height * scale, native.width * scale) for scale in scales)]
            _require(texels.dtype == np.uint32 and texels.shape in shapes, "picture")
        elif isinstance(texels, bytes):
            _require(len(texture.encoded) and len(texels) == _encoded_size(texture, level), "picture")
        else:
            _require(texels is None and not texture.is_target, "picture")


def _holds(texture: Texture, plane: int, contents: Contents) -> bool:
    """Whether these are the very objects that were last saved of it, and it has not changed since."""
    last = texture.saved.get(plane)
    return bool(
        last
        and last.changes == texture.image.changes[plane]
        and isinstance(contents, list)
        and len(contents) == len(last.contents)
        and all(map(operator.is_, contents, last.contents, strict=True))
    )


def _load_plane(core: Core, texture: Texture, plane: int, contents: Any) -> None:
    image = texture.image
    if _holds(texture, plane, contents):
        return
    if texture.is_target:
        words = np.minimum(contents[0], FARTHEST_BITS) if plane == DEPTH else contents[0]
        if words.size > 1:
            words = _resampled(words, image.surface.width, image.surface.height)
        write_plane(core, texture, plane, words)
        is_exact = False
    else:
        for level, texels in enumerate(contents):
            _load_level(texture, level, texels)
        image.changes[COLOR] += 1
        is_exact = not _is_enlarged(texture, contents[0])
    texture.saved[plane] = SavedPlane(image.changes[plane], list(contents), is_exact)


def _is_enlarged(texture: Texture, texels: Texels | bytes | None) -> bool:
    return isinstance(texels, np.ndarray) and len(texels) > texture.height


def _load_level(texture: Texture, level: int, texels: Texels | bytes | None) -> None:
    image, bit = texture.image, 1 << level
    if level == 0:
        image.levels[0] = image.levels[SCALED if _is_enlarged(texture, texels) else NATIVE]
    shape, bordered = image.levels[level], bordered_texels(texture, level)
    if isinstance(texels, bytes):
        # It is decoded when it is first needed: touching up to 64 MiB of new pages would take most of a load.
        texture.encoded[shape.encoded_start :][: len(texels)] = np.frombuffer(texels, np.uint8)
    elif texels is not None:
        bordered[1:-1, 1:-1] = _resampled(texels, shape.width, shape.height)
        bordered[:, 0], bordered[:, -1] = bordered[:, -2], bordered[:, 1]
        bordered[0], bordered[-1] = bordered[-2], bordered[1]
    elif image.uploaded & bit:
        bordered.fill(0)
    image.uploaded = image.uploaded & ~bit | bit * (texels is not None)
    image.intact = image.intact & ~bit | bit * isinstance(texels, bytes)
    image.undecoded = image.undecoded & ~bit | image.intact & bit


def _resampled(words: Texels, width: int, height: int) -> Texels:
    """Each takes the nearest, since depths cannot be mixed. The result is contiguous."""
    for axis, size in ((1, width), (0, height)):
        if words.shape[axis] != size:
            words = words.take((2 * np.arange(size) + 1) * words.shape[axis] // (2 * size), axis)
    return np.ascontiguousarray(words)
