"""The stock VU programs. Their sources are in programs/vu."""

from importlib import resources

from dreambox import vu


def _stock(name: str, extra: str = "") -> vu.Program:
    """With an `extra`, the comments that start "With `extra`:" are code."""
    source = (resources.files("dreambox.programs") / "vu" / name).read_text(encoding="utf-8")
    return vu.assemble(source.replace(f"# With {extra}:", ""), name)


UNLIT = _stock("unlit.vu")
LIT = _stock("lighting.vu")
FOG = _stock("fog.vu")
ENVIRONMENT = _stock("environment.vu")
MORPH = _stock("morph.vu")
SPRITE = _stock("sprite.vu")
BILLBOARD = _stock("billboard.vu")
BRIGHT = _stock("bright.vu")
LIGHTMAP = _stock("lightmap.vu")
LAMPLIT_FOG = _stock("fog.vu", "point lights")
LAMPLIT_MORPH = _stock("morph.vu", "point lights")
BRIGHT_MORPH = _stock("bright.vu", "a morph")
