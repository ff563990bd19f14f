from tools.demo_art import PROGRAMS
from tools.dungeon import figures, level, pictures, sound

ASSETS = PROGRAMS / "carts" / "dungeon" / "assets"

if __name__ == "__main__":
    ASSETS.mkdir(exist_ok=True)
    for maker in pictures, figures, level, sound:
        maker.write(ASSETS)
