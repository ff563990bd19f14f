"""`python -m tools.covers` draws the menu's picture of each bundled cart."""

from PIL import Image

from dreambox import Console
from dreambox.carts.bundled import bundled_carts
from dreambox.frontends.menu.pages.carts import COVERS

if __name__ == "__main__":
    COVERS.mkdir(exist_ok=True)
    for name in bundled_carts():
        with Console(name, antialias=True) as console:
            console.step(40)
            Image.fromarray(console.screen).save(COVERS / f"{name}.jpg", quality=85)
