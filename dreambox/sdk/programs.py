"""The stock VU programs. Their sources are in programs/vu."""

from importlib import resources

from dreambox import vu


def _stock(name: str) -> vu.Program:
    source = resources.files("dreambox.programs") / "vu" / name
    return vu.assemble(source.read_text(encoding="utf-8"), name)


UNLIT = _stock("unlit.vu")
LIT = _stock("lighting.vu")
FOG = _stock("fog.vu")
ENVIRONMENT = _stock("environment.vu")
MORPH = _stock("morph.vu")
SPRITE = _stock("sprite.vu")
