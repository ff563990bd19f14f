"""The stock programs as the scene kernel takes them, each with what it may assume."""

from functools import lru_cache

from dreambox import vu
from dreambox.sdk import programs
from dreambox.sdk.drawing.records import Code, Lighting, Shading
from dreambox.vu.program import code_of


def _code(program: vu.Program | bytes) -> Code:
    words = vu.Program.of(program).words
    return Code(len(code_of(program)), words)


def _stock(
    program: vu.Program, lighting: Lighting = Lighting.NONE, lamplit: vu.Program = programs.LAMPLIT_FOG
) -> bytes:
    fogged, morphs = program is not programs.LIT, program in (programs.MORPH, programs.BRIGHT_MORPH)
    return bytes(Shading(_code(program), _code(lamplit), lighting, fogged, True, morphs))


LIT = _stock(programs.LIT, Lighting.ALL)
FOG = _stock(programs.FOG, Lighting.ALL)
MORPH = _stock(programs.MORPH, Lighting.ALL, programs.LAMPLIT_MORPH)
BAKED = _stock(programs.FOG, Lighting.BAKED)
NEW_LAMPS = _stock(programs.FOG, Lighting.NEW_LAMPS)
BRIGHT = _stock(programs.BRIGHT)
BRIGHT_MORPH = _stock(programs.BRIGHT_MORPH)
LIGHTMAP = _stock(programs.LIGHTMAP)
_BY_PROGRAM = {
    programs.LIT: LIT,
    programs.FOG: FOG,
    programs.MORPH: MORPH,
    programs.UNLIT: _stock(programs.UNLIT),
    programs.ENVIRONMENT: _stock(programs.ENVIRONMENT),
}


@lru_cache(256)
def shading_of(program: vu.Program | bytes) -> bytes:
    """For a program that a cart names. One of its own may put a vertex anywhere."""
    return _BY_PROGRAM.get(program) or bytes(Shading(_code(program), fogged=True))  # type: ignore[arg-type]
