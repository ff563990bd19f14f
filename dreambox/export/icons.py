"""The program's icon. Only its pixels are kept: a picture's metadata may name its author's folders."""

from pathlib import Path

from PIL import Image, ImageOps

from dreambox.carts.cart import Cart, Kind
from dreambox.formats import read_picture
from dreambox.formats.pictures.containers import load
from dreambox.plumbing.exported import ICON

SIZE = (256, 256)


def read_icon(given: Path | None, cart: Cart | None) -> Image.Image | None:
    """The one that was given, or else the cart's own."""
    if given:
        picture = read_picture(load(given), given)
    elif cart and cart.kind is not Kind.PROGRAM and cart.volume.is_file(ICON):
        picture = read_picture(cart.volume.read_bytes(ICON), ICON)
    else:
        return None
    image = Image.fromarray(picture.rgba())
    is_pixel_art = 2 * max(image.size) <= SIZE[0]
    return ImageOps.pad(image, SIZE, Image.Resampling.NEAREST if is_pixel_art else Image.Resampling.LANCZOS)


def icon_from_screen(screenshot: Path) -> Image.Image:
    with Image.open(screenshot) as image:
        return ImageOps.fit(image, SIZE).convert("RGBA")
