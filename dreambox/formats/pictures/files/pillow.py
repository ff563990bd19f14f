"""Pillow's formats, with their animations. Pillow is imported only when one of them is met."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from dreambox.formats.errors import FormatError, UnknownImageError
from dreambox.formats.pictures.files import bmp, gif
from dreambox.formats.pictures.layouts import DEEP_COLOR, Rgba
from dreambox.formats.pictures.picture import MAX_PIXELS, Picture, Transparency, check_size

if TYPE_CHECKING:
    from PIL.Image import Image

ANIMATED = ("GIF", "PNG", "WEBP", "AVIF", "TIFF")
TIMED = ("GIF", "PNG", "WEBP", "AVIF")
# Reading EPS runs Ghostscript, and the others need a handler that Pillow lacks.
_LEFT_OUT = ("EPS", "WMF", "BUFR", "GRIB", "HDF5", "MPEG")
_FIRST_FRAME_ONLY = ("MPO", "PSD")  # the others are previews and layers
_WELL_SIGNED = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "QOI", "PSD")  # no other file starts as these do
_PNG = b"\x89PNG\r\n\x1a\n"
_LACKING = r"(?i)unimplemented|unsupported|unknown (pixel|BLP)|decoder \w+ not available"  # Pillow's words
_MODES = {"JPEG": "RGB", "PCX": "RGB", "PPM": "RGB", "BLP": "P", "MSP": "1", "XBM": "1"}
_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95, "subsampling": 0},
    "AVIF": {"quality": 95, "subsampling": "4:4:4"},
    "WEBP": {"lossless": True, "exact": True},
}


def _kinds() -> list[str]:
    from PIL import Image

    Image.init()
    return [kind for kind in Image.ID if kind not in _LEFT_OUT]


def kind_for(suffix: str) -> str | None:
    """Pillow's name for the format with this extension, if it both writes and reads it."""
    from PIL import Image

    kind = Image.registered_extensions().get(suffix)
    return kind if kind in _kinds() and kind in Image.SAVE else None


def kind_of(data: bytes) -> str:
    if data.startswith(bmp.SIGNATURE):
        return "BMP"
    with _opened(data) as image:
        return str(image.format)


def read_image(data: bytes) -> Picture:
    """Upright, in RGBA8888."""
    if data.startswith(bmp.SIGNATURE) and (picture := bmp.read_bmp(data)):
        return picture
    delays: list[float] = []
    with _opened(data) as image:
        unread = _deep_color(image) + (("the colour profile",) if image.info.get("icc_profile") else ())
        picture = Picture.from_rgba(
            gif.read_frames(data, delays) if image.format == "GIF" else _frames(image, delays)
        )
        if len(delays) > 1 and image.format in TIMED and image.info.get("loop", image.format == "GIF"):
            unread += ("the limit on how often it repeats",)
    if len(delays) == 1 or not any(delays):
        return replace(picture, unread=unread)
    delays = [delay or gif.UNTIMED_MS for delay in delays]
    # Delays that differ by a tick are a steady rate that the file had to round.
    tick = gif.TICK_MS if image.format == "GIF" else 1
    uneven = tuple(delay / 1000 for delay in delays) if max(delays) - min(delays) > tick else ()
    return replace(picture, fps=1000 * len(delays) / sum(delays), delays=uneven, unread=unread)


def write_image(picture: Picture, kind: str) -> bytes:
    from PIL import Image

    picture.require(kind, [picture.format], animated=kind in ANIMATED)
    indices = range(len(picture.frames))
    has_alpha = picture.transparency() is not Transparency.OPAQUE
    if kind == "GIF":
        return gif.write_gif(map(picture.rgba, indices), _delays(picture, kind), has_alpha)
    options = dict(_OPTIONS.get(kind, {}))
    mode = _MODES.get(kind, "RGBA" if has_alpha else "RGB")
    first, *rest = (Image.fromarray(picture.rgba(index)) for index in indices)
    if mode != "RGBA":
        first, *rest = (image.convert(mode) for image in (first, *rest))
    if kind == "PNG" and rest:
        from dreambox.formats.pictures.files.apng import write_apng

        return write_apng([first, *rest], picture.durations)
    if kind == "ICO":
        options["sizes"] = [(min(first.width, 256), min(first.height, 256))]
    if rest:
        options |= {"save_all": True, "append_images": rest, "loop": 0, "duration": _delays(picture, kind)}
    file = io.BytesIO()
    with _pillow_errors(f"it cannot be written as {kind}"):
        first.save(file, kind, **options)
    return file.getvalue()


@contextmanager
def _opened(data: bytes) -> Iterator[Image]:
    from PIL import Image, UnidentifiedImageError

    with _pillow_errors("it is damaged or cut short"):
        try:
            # Listing the other kinds imports all their plugins, which is a tenth of a game's start.
            image = Image.open(io.BytesIO(data), formats=["PNG"] if data.startswith(_PNG) else _kinds())
        except UnidentifiedImageError:
            raise _unidentified(data) from None
        with image:
            yield image


def _unidentified(data: bytes) -> FormatError:
    """Pillow says the same of a bad header as of a file that is no image."""
    from PIL import Image

    for kind in _WELL_SIGNED:
        if (accept := Image.OPEN[kind][1]) and accept(data[:16]):
            return FormatError(
                f"its {kind} header is damaged or cut short, or of a kind that is not supported"
            )
    return UnknownImageError("it is not an image in any supported format" if data else "it is empty")


@contextmanager
def _pillow_errors(failure: str) -> Iterator[None]:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("error", Image.DecompressionBombWarning)
            yield
    except FormatError:
        raise
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
        raise FormatError(f"it has more than the limit of {MAX_PIXELS:,} pixels") from None
    except Exception as error:  # Pillow's decoders raise errors of nearly every kind
        if re.match(_LACKING, str(error)):
            failure = "its kind of pixels or compression is not supported"
        raise FormatError(f"{failure} ({str(error) or type(error).__name__})") from error


def _frames(image: Image, delays: list[float]) -> Iterator[Rgba]:
    """Also lists each frame's milliseconds."""
    from PIL import ExifTags, ImageOps, ImageSequence

    frames = [image] if image.format in _FIRST_FRAME_ONLY else ImageSequence.Iterator(image)
    for index, frame in enumerate(frames):
        if index == 0 and frame.info.get("default_image"):
            continue  # an APNG's picture for viewers that do not animate
        check_size(*frame.size, len(delays) + 1)
        turned = frame.getexif().get(ExifTags.Base.Orientation, 1) != 1
        yield _to_rgba(ImageOps.exif_transpose(frame) if turned else frame)
        delays.append(frame.info.get("duration", 0))


def _to_rgba(image: Image) -> Rgba:
    if not image.mode.startswith(("I", "F")):
        return np.asarray(image if image.mode == "RGBA" else image.convert("RGBA"))
    # Pillow would clip deep greys to 255, not scale them.
    values = np.asarray(image)
    grey = np.nan_to_num(values.astype(np.float32), copy=False)
    grey *= 255 if image.mode == "F" else 255 / 65535
    rgba = np.full((*values.shape, 4), 255, np.uint8)
    rgba[..., :3] = grey.clip(0, 255, out=grey).round(out=grey)[..., None]
    if "transparency" in image.info:
        rgba[values == image.info["transparency"], 3] = 0
    return rgba


def _deep_color(image: Image) -> tuple[str, ...]:
    deep = image.mode.startswith(("I", "F")) or any(
        ending in str(tile.args) for tile in getattr(image, "tile", ()) for ending in (";16B", ";16L")
    )
    return (DEEP_COLOR,) if deep else ()


def _delays(picture: Picture, kind: str) -> list[float]:
    """Milliseconds, in whole ticks. The rounding is spread so that the rate holds."""
    delays = 1000 * np.array(picture.durations)
    tick, shortest = (gif.TICK_MS, gif.SHORTEST_MS) if kind == "GIF" else (1, 1)
    ends = np.round(delays.cumsum() / tick) * tick
    return [max(shortest, int(delay)) for delay in np.diff(ends, prepend=0)]
