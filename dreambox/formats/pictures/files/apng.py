"""Writing APNG a frame at a time. Pillow's `save` would merge equal frames, and so change their number."""

import io
import itertools
import struct
from collections.abc import Sequence
from fractions import Fraction

from PIL import PngImagePlugin
from PIL.Image import Image

from dreambox.formats.errors import FormatError

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_FRAME_CONTROL = struct.Struct(">3I8x2H2x")  # the zeros: at the top left, left in place, and not blended
_LARGEST_TERM = 0xFFFF


def write_apng(frames: Sequence[Image], durations: Sequence[float]) -> bytes:
    """It loops for ever. Durations are in seconds."""
    file, numbers = io.BytesIO(), itertools.count()
    file.write(_SIGNATURE)
    for index, (frame, duration) in enumerate(zip(frames, durations, strict=True)):
        (_, header, _), *chunks = PngImagePlugin.getchunks(frame)
        if index == 0:
            PngImagePlugin.putchunk(file, b"IHDR", header)
            PngImagePlugin.putchunk(file, b"acTL", struct.pack(">2I", len(frames), 0))
        PngImagePlugin.putchunk(
            file, b"fcTL", _FRAME_CONTROL.pack(next(numbers), *frame.size, *_ratio(duration))
        )
        pixels = b"".join(data for name, data, _ in chunks if name == b"IDAT")
        if index == 0:
            PngImagePlugin.putchunk(file, b"IDAT", pixels)
        else:
            PngImagePlugin.putchunk(file, b"fdAT", next(numbers).to_bytes(4), pixels)
    PngImagePlugin.putchunk(file, b"IEND")
    return file.getvalue()


def _ratio(seconds: float) -> tuple[int, int]:
    if seconds > _LARGEST_TERM:
        raise FormatError(f"a frame of an APNG lasts at most {_LARGEST_TERM:,} seconds")
    return Fraction(seconds).limit_denominator(int(_LARGEST_TERM / max(seconds, 1))).as_integer_ratio()
