"""Fonts: each glyph is drawn once, when it is first needed, into a texture that holds many."""

import math
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from dreambox.formats import strokes
from dreambox.formats.fonts import Typeface
from dreambox.formats.pictures.layouts import RGBA4444
from dreambox.formats.strokes import Ink
from dreambox.machine import Machine
from dreambox.sdk.errors import SdkError
from dreambox.sdk.images.image import power_of_two
from dreambox.sdk.images.texture_pool import TexturePool
from dreambox.sdk.shared import shared
from dreambox.vdp import Texture, TextureFormat

MAX_SIZE = 256
Box = tuple[float, float, float, float]


class Glyph(NamedTuple):
    texture: Texture | None  # None if it is blank
    box: Box  # its left, top, right and bottom, from the pen at the top of the line
    uvs: Box
    advance: float


class Font:
    """The built-in font, or with `ttf` the contents of a TrueType or OpenType file.

    `size` and the black `outline` are in pixels. `bold` and `italic` are for the built-in font.
    """

    def __init__(
        self,
        machine: Machine,
        size: int = 20,
        *,
        outline: int = 0,
        bold: bool = False,
        italic: bool = False,
        ttf: bytes | None = None,
        name: str = "the font",
    ) -> None:
        if not (1 <= size <= MAX_SIZE and 0 <= outline <= size):
            raise SdkError(
                f"{name}: a size is 1 to {MAX_SIZE} and an outline no more, not {size} and {outline}"
            )
        self._vdp, self.size, self.name = machine.vdp, size, name
        self._ink: Callable[[str], Ink]
        if ttf is None:
            self._ink = partial(strokes.ink, size=size, outline=outline, bold=bold, italic=italic)
            self.line_height = math.ceil(size * strokes.LINE_HEIGHT)
        else:
            face = Typeface(ttf, size, outline, name)
            self._ink, self.line_height = (lambda letter: Ink(*face.ink(letter))), face.line_height
        self._glyphs: dict[str, Glyph] = {}
        self._pool = shared(machine, TexturePool)
        self._pages: list[Texture] = []
        self._page: Texture | None = None
        self._x = self._y = self._row_height = 0

    def measure(self, text: object) -> tuple[float, float]:
        """The width and height that `Canvas.text` gives it."""
        widths = [sum(glyph.advance for glyph in self.glyphs(line)) for line in str(text).splitlines()]
        return max(widths, default=0), len(widths) * self.line_height

    def glyphs(self, line: str) -> list[Glyph]:
        for page in self._pages.copy():
            if page.released:  # to make room for another texture
                self._forget(page)
            else:
                self._pool.touch(page)
        letters = unicodedata.normalize("NFC", line.expandtabs(4))
        return [self._glyphs.get(letter) or self._add(letter) for letter in letters]

    def _forget(self, page: Texture) -> None:
        self._pages.remove(page)
        self._glyphs = {letter: glyph for letter, glyph in self._glyphs.items() if glyph.texture is not page}
        self._page = None if self._page is page else self._page

    def _add(self, letter: str) -> Glyph:
        fill, cover, left, top, advance = self._ink(letter)
        glyph = Glyph(None, (0, 0, 0, 0), (0, 0, 0, 0), advance)
        if cover.any():
            # White where it is clear, unless it has an outline, so that filtering darkens no edge.
            shade = np.divide(fill, cover, out=np.full(fill.shape, float(fill is cover)), where=cover > 0)
            pixels = np.rint(255 * np.dstack([shade, shade, shade, cover]).clip(0, 1)).astype(np.uint8)
            height, width = cover.shape
            page, x, y = self._find_room(width, height)
            self._vdp.set_texture_data_region(page, (x, y, width, height), RGBA4444.encode(pixels))
            uvs = x / page.width, y / page.height, (x + width) / page.width, (y + height) / page.height
            glyph = Glyph(page, (left, top, left + width, top + height), uvs, advance)
        self._glyphs[letter] = glyph
        return glyph

    def _find_room(self, width: int, height: int) -> tuple[Texture, int, int]:
        if self._page and self._x + width > self._page.width:
            self._x, self._y, self._row_height = 0, self._y + self._row_height, 0
        if not self._page or self._y + height > self._page.height or width > self._page.width:
            side = power_of_two(max(min(int(10 * self.size), 512), width, height))
            self._page = self._vdp.alloc_texture(side, side, TextureFormat.RGBA4444)
            self._pool.add(self._page)
            self._pages.append(self._page)
            self._x = self._y = self._row_height = 0
        self._x, self._row_height = self._x + width, max(self._row_height, height)
        return self._page, self._x - width, self._y
