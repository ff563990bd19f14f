"""Font files, through Pillow's FreeType: TrueType and OpenType, and bitmap fonts such as BDF and PCF."""

import io
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dreambox.formats.errors import FormatError

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

SIGNATURES = (b"\0\1\0\0\0", b"OTTO", b"true", b"ttcf", b"wOFF", b"wOF2", b"STARTFONT", b"\1fcp")
MAX_GLYPH = 1024  # pixels a side
_SIZES = range(1, 257)
_ODD_SIZE = 251  # that no bitmap font has
_WRONG_SIZE = "invalid pixel size"  # FreeType's words

Cover = NDArray[np.float64]


class Typeface:
    """A font at one size, with an outline of so many pixels. `name` is for error messages."""

    def __init__(self, data: bytes, size: int, outline: int, name: object) -> None:
        face = _open(data, size, name)
        if face is None:
            raise FormatError(
                f"{name}: it is a bitmap font with only {_bitmap_sizes(data, name)}, not {size}"
            )
        self._face, self._outline, self._name = face, outline, name
        self._stroke = outline if outline and _open(data, _ODD_SIZE, name) else 0  # a bitmap has no curves
        self.line_height = sum(face.getmetrics())

    def ink(self, letter: str) -> tuple[Cover, Cover, int, int, float]:
        """A glyph without and with its outline, from 0 to 1 with a clear border; left, top and advance."""
        from PIL import Image, ImageDraw, ImageFilter

        face, spread = self._face, self._outline - self._stroke
        try:
            left, top, right, bottom = map(int, face.getbbox(letter, stroke_width=self._stroke))
            if max(right - left, bottom - top) > MAX_GLYPH:
                raise OSError("it is too large")
            left, top, right, bottom = (
                left - spread - 1,
                top - spread - 1,
                right + spread + 1,
                bottom + spread + 1,
            )
            images = []
            for stroke in sorted({0, self._stroke}):
                images.append(Image.new("L", (right - left, bottom - top)))
                ImageDraw.Draw(images[-1]).text((-left, -top), letter, 255, face, stroke_width=stroke)
            if spread:
                images.append(images[0].filter(ImageFilter.MaxFilter(2 * spread + 1)))
            layers = [np.asarray(image) / 255 for image in images]
            return layers[0], layers[-1], left, top, face.getlength(letter) + self._outline
        except OSError as error:
            raise FormatError(f"{self._name}: its glyph for {letter!r} is damaged ({error})") from None


def font_facts(data: bytes, name: object) -> dict[str, str]:
    scalable = _open(data, _ODD_SIZE, name)
    face = scalable or next(filter(None, (_open(data, size, name) for size in _SIZES)), None)
    return {
        "Format": "font, of any size" if scalable else f"bitmap font, of {_bitmap_sizes(data, name)}",
        "Name": " ".join(filter(None, face.getname() if face else ())),
    }


def _open(data: bytes, size: int, name: object) -> FreeTypeFont | None:
    """None if it lacks that size."""
    from PIL import ImageFont

    try:
        return ImageFont.truetype(io.BytesIO(data), size, layout_engine=ImageFont.Layout.BASIC)
    except OSError as error:
        if str(error) == _WRONG_SIZE:
            return None
        cause = (
            "is damaged or cut short" if data.startswith(SIGNATURES) else "is not a TrueType or OpenType font"
        )
        raise FormatError(f"{name}: it {cause} ({error})") from None


def _bitmap_sizes(data: bytes, name: object) -> str:
    sizes = [str(size) for size in _SIZES if _open(data, size, name)]
    return f"size {' or '.join(sizes)}" if sizes else f"sizes over {_SIZES[-1]}"
