"""GIF, a frame at a time.

Pillow codes each frame, but does not join them. In reading, it loses transparency unless the first frame has
some. In writing, it merges equal frames, and so changes their number.
"""

import io
import struct
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from dreambox.formats.cursor import Cursor
from dreambox.formats.pictures.layouts import Rgba
from dreambox.formats.pictures.picture import check_size

if TYPE_CHECKING:
    from PIL.Image import Image

TICK_MS = 10
SHORTEST_MS = 20  # viewers slow a shorter frame down to UNTIMED_MS
UNTIMED_MS = 100
_CLEAR = 255
_CLEAR_AFTERWARDS, _UNDO_AFTERWARDS = 2, 3

_SCREEN = struct.Struct("<6sHHB2x")  # signature, width, height, flags
_IMAGE = struct.Struct("<4HB")  # left, top, width, height, flags
_CONTROL = struct.Struct("<3xBHBx")  # flags, delay, transparent index
_EXTENSION_MARK, _IMAGE_MARK, _END_MARK = b"!", b",", b";"
_CONTROL_START = b"!\xf9\4"
_NO_CONTROL = _CONTROL_START + bytes(5)


def read_frames(data: bytes, delays: list[float]) -> Iterator[Rgba]:
    """As browsers show them, on a clear background. Also lists each frame's milliseconds."""
    from PIL import Image

    file = Cursor(data)
    signature, width, height, screen_flags = file.unpack(_SCREEN, "the header")
    palette = _take_palette(file, screen_flags)
    canvas, control = None, _NO_CONTROL
    while file.left and (mark := file.take(1, "a block")) != _END_MARK:
        if mark == _EXTENSION_MARK:
            extension = mark + file.take(1, "an extension") + _take_blocks(file)
            if extension.startswith(_CONTROL_START):
                control = extension[: _CONTROL.size - 1] + b"\0"
        elif mark == _IMAGE_MARK:
            left, top, across, down, flags = file.unpack(_IMAGE, "a frame")
            coded = _take_palette(file, flags) + file.take(1, "a frame") + _take_blocks(file)
            if canvas is None:  # a screen too small for the first frame grows
                width, height = max(width, left + across), max(height, top + down)
            check_size(width, height, len(delays) + 1)
            check_size(max(across, 1), max(down, 1), len(delays) + 1 if across * down > width * height else 1)
            canvas = np.zeros((height, width, 4), np.uint8) if canvas is None else canvas
            area = canvas[top : top + down, left : left + across]
            before = area.copy()
            if area.size:
                alone = [_SCREEN.pack(signature, across, down, screen_flags), palette, control]
                alone += [_IMAGE_MARK, _IMAGE.pack(0, 0, across, down, flags), coded, _END_MARK]
                with Image.open(io.BytesIO(b"".join(alone)), formats=["GIF"]) as image:
                    pixels = np.asarray(image.convert("RGBA"))[: area.shape[0], : area.shape[1]]
                np.copyto(area, pixels, where=(pixels[..., 3:] > 0) | (area[..., 3:] == 0))
            yield canvas.copy()

            control_flags, ticks, _ = _CONTROL.unpack(control)
            delays.append(ticks * TICK_MS if ticks * TICK_MS >= SHORTEST_MS else UNTIMED_MS)
            if (afterwards := control_flags >> 2 & 7) in (_CLEAR_AFTERWARDS, _UNDO_AFTERWARDS):
                area[:] = 0 if afterwards == _CLEAR_AFTERWARDS else before
            control = _NO_CONTROL


def _take_palette(file: Cursor, flags: int) -> bytes:
    return file.take(6 << (flags & 7), "a palette") if flags & 0x80 else b""


def _take_blocks(file: Cursor) -> bytes:
    """Each is a size and that many bytes, up to an empty one. The file's end will do for that."""
    parts = []
    while file.left and (size := file.take(1, "a block")) != b"\0":
        parts += [size, file.take(size[0], "a block")]
    return b"".join(parts) + b"\0"


def write_gif(frames: Iterable[Rgba], delays: Iterable[float], has_alpha: bool) -> bytes:
    """Each frame has its own palette. Delays are in milliseconds."""
    from PIL import GifImagePlugin

    options = {"transparency": _CLEAR, "disposal": _CLEAR_AFTERWARDS} if has_alpha else {}
    parts: list[bytes] = []
    for frame, delay in zip(frames, delays, strict=True):
        image = _indexed(frame, has_alpha)
        parts = parts or GifImagePlugin.getheader(image.copy(), info={"loop": 0})[0]
        parts += GifImagePlugin.getdata(image, (0, 0), duration=delay, include_color_table=True, **options)
    return b"".join([*parts, b";"])


def _indexed(rgba: Rgba, has_alpha: bool) -> Image:
    from PIL import Image

    if not has_alpha:
        return Image.fromarray(rgba).convert("RGB").quantize(256, Image.Quantize.MEDIANCUT)
    clear = rgba[..., 3] < 128
    colors = rgba[..., :3].copy()
    colors[clear] = colors.reshape(-1, 3)[clear.argmin()]  # hidden colours must not use up the palette
    image = Image.fromarray(colors).quantize(_CLEAR, Image.Quantize.MEDIANCUT)
    image.putpalette(bytes(image.getpalette() or ())[: 3 * _CLEAR].ljust(3 * 256, b"\0"))
    image.paste(_CLEAR, mask=Image.fromarray(clear))
    return image
