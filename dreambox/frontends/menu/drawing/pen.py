"""The menu's lettering, panels and pictures, on a canvas. All stay sharp at the console's scale."""

from collections import OrderedDict
from typing import Literal

import numpy as np

from dreambox import sdk
from dreambox.frontends.menu.layout import Box
from dreambox.frontends.recording.pictures import Picture
from dreambox.machine import Machine
from dreambox.plumbing.terminal import one_line

WHITE, PALE, DIM = (255, 255, 255), (190, 222, 255), (126, 148, 200)
GOLD, NAVY = (255, 214, 90), (14, 18, 58)

_FONTS = {
    "title": {"size": 34, "bold": True, "italic": True},
    "item": {"size": 17, "bold": True, "italic": True},
    "value": {"size": 16},
    "small": {"size": 12},
}
_CORNER = 16  # texels
_KEPT_PICTURES = 24


class Pen:
    def __init__(self, machine: Machine, scale: int) -> None:
        self.canvas = sdk.Canvas(machine)
        self._machine, self._scale = machine, scale
        self._fonts = {
            name: sdk.Font(machine, font["size"] * scale, bold="bold" in font, italic="italic" in font)
            for name, font in _FONTS.items()
        }
        self._rounded = sdk.Image(machine, _rounded_square())
        self._pictures: OrderedDict[int, tuple[Picture, sdk.Image]] = OrderedDict()

    def width_of(self, text: str, font: str) -> float:
        return self._fonts[font].measure(text)[0] / self._scale

    def text(
        self,
        text: str,
        box: Box,
        font: str,
        color: sdk.Color = WHITE,
        align: Literal["left", "center", "right"] = "left",
    ) -> None:
        """One line, in the middle of the box's height. What does not fit gives way to dots."""
        text = one_line(text[:200])
        while len(text) > 4 and (width := self.width_of(text, font)) > box.width:
            text = text[: max(min(int(len(text) * box.width / width), len(text) - 1) - 3, 1)] + "..."
        x = box.x + box.width * ("left", "center", "right").index(align) / 2
        y = box.y + (box.height - self._fonts[font].line_height / self._scale) / 2 + 1
        self.canvas.text(text, x, y, color=color, font=self._fonts[font], align=align, scale=1 / self._scale)

    def paragraph(self, text: str, box: Box, font: str, color: sdk.Color = WHITE) -> None:
        """Centred lines, broken between words."""
        lines: list[str] = []
        for part in text.splitlines():
            lines.append("")
            for word in part.split():
                if lines[-1] and self.width_of(f"{lines[-1]} {word}", font) > box.width:
                    lines.append("")
                lines[-1] = f"{lines[-1]} {word}".lstrip()
        step = self._fonts[font].line_height / self._scale + 2
        lines = lines[: int(box.height // step)]
        top = box.y + (box.height - step * len(lines)) / 2
        for number, line in enumerate(lines):
            self.text(line, Box(box.x, top + number * step, box.width, step), font, color, "center")

    def panel(self, box: Box, color: sdk.Color, radius: float = 8) -> None:
        """A rounded rectangle, in nine pieces."""
        radius = min(radius, box.width / 2, box.height / 2)
        sources = (0, _CORNER), (_CORNER + 1, 2), (_CORNER + 4, _CORNER)
        xs = (box.x, radius), (box.x + radius, box.width - 2 * radius), (box.x + box.width - radius, radius)
        ys = (box.y, radius), (box.y + radius, box.height - 2 * radius), (box.y + box.height - radius, radius)
        for (x, width), (left, across) in zip(xs, sources, strict=True):
            for (y, height), (top, down) in zip(ys, sources, strict=True):
                scale, source = (width / across, height / down), (left, top, across, down)
                self.canvas.sprite(self._rounded, x, y, scale=scale, color=color, source=source)

    def picture(self, picture: Picture, box: Box, color: sdk.Color = WHITE) -> None:
        """An icon keeps its hard pixels."""
        image = self._image_of(picture, box)
        scale = box.width / image.width, box.height / image.height
        self.canvas.sprite(image, box.x, box.y, scale=scale, color=color)

    def _image_of(self, picture: Picture, box: Box) -> sdk.Image:
        from PIL import Image

        if id(picture) not in self._pictures:
            if len(self._pictures) == _KEPT_PICTURES:
                self._pictures.popitem(last=False)[1][1].release()
            pixels = Image.fromarray(picture)
            side = 256 if box.width < 200 else 512  # so that they all fit in texture memory
            pixels.thumbnail((min(box.width * self._scale, side), side), Image.Resampling.LANCZOS)
            self._pictures[id(picture)] = picture, sdk.Image(self._machine, pixels, smooth=len(picture) > 16)
        self._pictures.move_to_end(id(picture))
        return self._pictures[id(picture)][1]

    def forget_pictures(self) -> None:
        while self._pictures:
            self._pictures.popitem()[1][1].release()


def _rounded_square() -> Picture:
    side = 2 * _CORNER + 4
    beyond = (np.abs(np.arange(side) - (side - 1) / 2) - 2).clip(0)
    cover = (_CORNER + 0.5 - np.hypot(beyond[:, None], beyond)).clip(0, 1)
    return np.dstack([np.full((side, side, 3), 255), 255 * cover]).astype(np.uint8)
