"""Drawing in 2D, over whatever is there."""

import math
from collections.abc import Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dreambox.machine import Machine
from dreambox.sdk.errors import SdkError
from dreambox.sdk.images.font import Font
from dreambox.sdk.images.image import Image, sheet_of
from dreambox.sdk.images.texture_pool import TexturePool
from dreambox.sdk.paint import WHITE, Blend, Color, color_bytes
from dreambox.sdk.quads import QUAD, WORDS, draw_quads, make_quads
from dreambox.sdk.shared import shared
from dreambox.sdk.space import transform
from dreambox.sdk.targets import Targets
from dreambox.vdp import HEIGHT, WIDTH, Compare, Filter, Texture
from dreambox.vdp.capture import Credits

Style = tuple[Texture | None, Filter, Blend]
ALIGNMENTS = {"left": 0, "center": 0.5, "right": 1}


class Canvas:
    """Sprites, text and rectangles, in pixels from the top left.

    Each call draws at once. Inside `with canvas:`, calls in a row with one image make a single draw.
    """

    def __init__(self, machine: Machine, size: tuple[int, int] = (WIDTH, HEIGHT)) -> None:
        self._vdp, self._targets = machine.vdp, shared(machine, Targets)
        self._pool, self.font = shared(machine, TexturePool), Font(machine)
        self._scale = 2 / size[0], -2 / size[1]
        self._matrix = transform((-1, 1, 0), scale=(*self._scale, 0))
        self._style: Style = None, Filter.LINEAR, Blend.ALPHA
        self._waiting: list[bytes] = []
        self._open_blocks = 0
        self._credits = Credits(machine.vdp)

    def __enter__(self) -> Self:
        self._open_blocks += 1
        self._pool.before_release.append(self._flush)
        return self

    def __exit__(self, *_: object) -> None:
        self._open_blocks -= 1
        self._pool.before_release.remove(self._flush)
        self._flush()

    def sprite(
        self,
        image: Image | Texture,
        x: float,
        y: float,
        *,
        scale: float | Sequence[float] = 1,
        angle: float = 0,
        color: Color = WHITE,
        source: Sequence[float] | None = None,
        anchor: tuple[float, float] = (0, 0),
        blend: Blend = Blend.ALPHA,
    ) -> None:
        """`source` is a part of the image: (x, y, width, height). A negative `scale` flips it.

        `anchor` is the point that lies at (x, y) and that it turns about: (0.5, 0.5) is the middle.
        """
        style, u, v = _style_of(image, blend)
        left, top, width, height = (0, 0, image.width, image.height) if source is None else source
        inset = 0 if source is None else self._inset(style)
        x_inset, y_inset = math.copysign(inset, width), math.copysign(inset, height)
        right, bottom = left + width - x_inset, top + height - y_inset
        uvs = (left + x_inset) * u, (top + y_inset) * v, right * u, bottom * v
        across, down = (scale, scale) if isinstance(scale, (int, float, np.number)) else scale
        width, height = width * across, height * down
        left, top = -anchor[0] * width, -anchor[1] * height
        quad = QUAD.pack(x, y, 0, angle, left, top, left + width, top + height, *uvs, color_bytes(color))
        self._add(style, quad)

    def sprites(
        self,
        image: Image | Texture,
        positions: ArrayLike,
        *,
        scale: ArrayLike = 1,
        angle: ArrayLike = 0,
        color: ArrayLike = WHITE,
        source: ArrayLike | None = None,
        anchor: tuple[float, float] = (0, 0),
        blend: Blend = Blend.ALPHA,
    ) -> None:
        """A sprite at each (x, y). `scale`, `angle`, `color` and `source` are one value, or one for each."""
        style, u, v = _style_of(image, blend)
        parts = np.atleast_2d((0, 0, image.width, image.height) if source is None else source)
        if not parts.size and not np.size(positions):
            return
        if parts.shape[1:] != (4,):
            raise SdkError(f"a source is (x, y, width, height), not of shape {parts.shape}")
        corner, size = parts[:, :2], parts[:, 2:]
        lead = size * anchor
        box = np.concatenate([-lead, size - lead], 1)
        inset = 0 if source is None else self._inset(style) * np.sign(size)
        uvs = np.concatenate([corner + inset, corner + size - inset], 1) * (u, v, u, v)
        self._flush()
        self._draw(style, make_quads(positions, angle, scale, box, uvs, color))

    def rect(
        self, x: float, y: float, width: float, height: float, color: Color, *, blend: Blend = Blend.ALPHA
    ) -> None:
        quad = QUAD.pack(x, y, 0, 0, 0, 0, width, height, 0, 0, 0, 0, color_bytes(color))
        self._add((None, Filter.LINEAR, blend), quad)

    def text(
        self,
        text: object,
        x: float,
        y: float,
        *,
        color: Color = WHITE,
        font: Font | None = None,
        align: Literal["left", "center", "right"] = "left",
        scale: float = 1,
    ) -> None:
        """`y` is the top of the first line, and `align` says which part of each line lies at `x`."""
        if align not in ALIGNMENTS:
            raise SdkError(f"align is one of {', '.join(ALIGNMENTS)}, not {align!r}")
        font, tint = font or self.font, color_bytes(color)
        for line in str(text).splitlines():
            glyphs = font.glyphs(line)
            pen = x - ALIGNMENTS[align] * scale * sum([glyph.advance for glyph in glyphs])
            page, row = None, round(y)
            for texture, (left, top, right, bottom), uvs, advance in glyphs:
                if texture:
                    if texture is not page:
                        page, waiting = texture, self._queue_for((texture, Filter.LINEAR, Blend.ALPHA))
                    box = left * scale, top * scale, right * scale, bottom * scale
                    waiting.append(QUAD.pack(round(pen), row, 0, 0, *box, *uvs, tint))
                pen += advance * scale
            y += font.line_height * scale
        if not self._open_blocks:
            self._flush()

    def _inset(self, style: Style) -> float:
        """In texels. At a larger scale, a part of a smooth image would take in its neighbours' edges."""
        scale = self._vdp.scale * (2 if self._vdp.antialias else 1)
        return 0.5 - 0.4 / scale if scale > 1 and style[1] is Filter.LINEAR else 0

    def _add(self, style: Style, quad: bytes) -> None:
        self._queue_for(style).append(quad)
        if not self._open_blocks:
            self._flush()

    def _queue_for(self, style: Style) -> list[bytes]:
        if style != self._style:
            self._flush()
            self._style = style
        if not self._waiting:
            self._credits.note(1)
        return self._waiting

    def _flush(self) -> None:
        if self._waiting:
            quads, self._waiting = b"".join(self._waiting), []
            with self._credits.sending(0):
                self._draw(self._style, np.frombuffer(quads, np.uint32).reshape(-1, WORDS))
            self._credits.stacks.clear()

    def _draw(self, style: Style, quads: NDArray[Any]) -> None:
        self._targets.drawn = True
        self._vdp.depth_func(Compare.ALWAYS)
        self._vdp.start_drawing()
        draw_quads(self._vdp, quads, self._matrix, self._scale, *style)


def _style_of(image: Image | Texture, blend: Blend) -> tuple[Style, float, float]:
    """Also the texture coordinates of one pixel of the image."""
    texture, u, v = sheet_of(image, for_mesh=False)
    filter = image.filter if isinstance(image, Image) else Filter.LINEAR
    return (texture, filter, blend), u / image.width, v / image.height
