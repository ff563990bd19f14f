"""Writing GIF a frame at a time. Pillow's `save` would merge equal frames, and so change their number."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from dreambox.formats.layouts import Rgba

if TYPE_CHECKING:
    from PIL.Image import Image

TICK_MS = 10
SHORTEST_MS = 20  # viewers slow a shorter frame down to 100 ms
_CLEAR = 255
_CLEAR_AFTERWARDS = 2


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


def _indexed(rgba: Rgba, has_alpha: bool) -> "Image":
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
