"""BMP of 16 and 32 bits a pixel. Pillow, which reads the rest, drops their alpha and knows few layouts."""

import struct
from dataclasses import replace

import numpy as np

from dreambox.formats.cursor import Cursor
from dreambox.formats.pictures.layouts import ARGB1555, BGRA8888, RGBA8888, Layout, checked_layout
from dreambox.formats.pictures.picture import Picture, check_size

SIGNATURE = b"BM"
_HEADER = struct.Struct("<10xIIii2xHI20x")  # where the pixels are, header size, width, height, bits, method
_MASKS = struct.Struct("<4I")
_PLAIN, _COLOR_MASKS, _ALL_MASKS = 0, 3, 6
_WINDOWS_HEADERS = (40, 52, 56, 108, 124)
_HAS_ALPHA_MASK = 56  # and longer headers
_PLAIN_LAYOUTS = {16: Layout(2, (*ARGB1555.masks[:3], 0)), 32: BGRA8888}


def read_bmp(data: bytes) -> Picture | None:
    """None is a kind to leave to Pillow."""
    padded = data[: _HEADER.size + _MASKS.size].ljust(_HEADER.size + _MASKS.size, b"\0")
    start, header_size, width, height, bits, method = _HEADER.unpack_from(padded)
    if header_size not in _WINDOWS_HEADERS or bits not in _PLAIN_LAYOUTS:
        return None
    if method == _PLAIN:
        layout = _PLAIN_LAYOUTS[bits]
    elif method in (_COLOR_MASKS, _ALL_MASKS):
        red, green, blue, alpha = _MASKS.unpack_from(padded, _HEADER.size)
        has_alpha = method == _ALL_MASKS or header_size >= _HAS_ALPHA_MASK
        layout = checked_layout(bits, (red, green, blue, alpha if has_alpha else 0))
    else:
        return None

    check_size(width, abs(height))
    row = width * layout.size
    stride = row + -row % 4
    # The last row's padding is often left out, and so is the place of the pixels.
    start = start or _HEADER.size - 40 + header_size
    pixels = Cursor(data[start:]).take(stride * (abs(height) - 1) + row, "the picture") + bytes(stride - row)
    rows = np.frombuffer(pixels, np.uint8).reshape(-1, stride)[:: -1 if height > 0 else 1, :row]
    rgba = np.frombuffer(layout.repack(rows.tobytes(), RGBA8888), np.uint8).reshape(-1, width, 4).copy()
    if not rgba[..., 3].any():  # the writer meant it as padding
        rgba[..., 3] = 255
    return replace(Picture.from_rgba([rgba]), unread=layout.unread)
