"""Every VU program that ships, against what its comments say that it does."""

import math
from pathlib import Path

import numpy as np
import pytest

from dreambox.vu import assemble_file
from dreambox.vu.warnings import find_warnings

PROGRAMS = Path(__file__).parents[2] / "programs"
QUARTER = math.pi / 2
MATRIX = np.array([(2, 0, 0, 0), (0, 3, 0, 0), (0, 0, 1, 0), (0, 0, -1, 0)])
# A vertex, and constants as sdk.Scene sets them. The light falls on it at a cosine of 0.8, in half fog.
VERTEX = {0: (1, 2, -4), 1: (0, 0.6, 0.8), 2: (0.25, 0.5), 3: (1, 0.5, 1, 0.5)}
SCENE = {
    0: MATRIX, 4: (1, 0, 0, 0), 5: (0, 1, 0, 0), 6: (0, 0, 1, 0), 7: (0, 0, 0.5, 1), 8: (0, 0, 1, 0),
    9: (0.5, 0.5, 1, 1), 10: (0.1, 0.2, 0.1, 1), 11: (1, 1, 0.5, 1), 12: (0.2, 0.4, 0.6, 0),
    13: (0, 0, -0.25, -0.5), 14: (2, 1, 0, 0.25),
}  # fmt: skip
POS, TEX, HAZE, ZERO = (2, 6, -4, 4), (0.5, 0.75, 0.5, 0.75), (0.1, 0.2, 0.3, 0), (0, 0, 0, 0)
LIT, FOGGED = (0.5, 0.3, 0.45, 0.5), (0.25, 0.15, 0.225, 0.5)
UNTINTED = (0.25, 0.15, 0.45, 0.5)
ENLARGED = {4: (3, 0, 0, 0), 5: (0, 3, 0, 0), 6: (0, 0, 3, 0)}
HALVED = dict(enumerate(np.diag([0.5, 0.5, 0.5, 1]), 4))
BENT = {
    8: (QUARTER, 0, 0, QUARTER), 9: ZERO, 10: ZERO, 11: ZERO, 12: (0.2, 0, 0, 0.4),
    13: (0.5, -0.5, 0, 0), 14: (0.5, 0.5, 0, 0), 15: (1, 0.5, 1, 1),
}  # fmt: skip

# By file: changes to the vertex, changes to the constants, and the outputs.
CASES = {
    "vu/transform.vu": [({}, {}, {"pos": POS, "col": VERTEX[3]})],
    "vu/unlit.vu": [({}, {}, {"pos": POS, "tex": TEX, "col": (1, 0.5, 0.5, 0.5), "ocol": ZERO})],
    "vu/lighting.vu": [
        ({}, ENLARGED, {"pos": POS, "tex": TEX, "col": LIT, "ocol": ZERO}),
        ({1: (0, 0, -1)}, {}, {"col": (0.1, 0.1, 0.05, 0.5)}),
    ],
    "vu/fog.vu": [
        ({}, ENLARGED, {"pos": POS, "tex": TEX, "col": FOGGED, "ocol": HAZE}),
        ({0: (0, 0, -1)}, {}, {"col": LIT, "ocol": ZERO}),
        ({0: (0, 0, -99)}, {}, {"col": (0, 0, 0, 0.5), "ocol": SCENE[12]}),
    ],
    "vu/morph.vu": [
        (
            {0: (0, 2, -4), 1: (0, 0, 0.8), 4: (4, 0, 0), 5: (0, 2.4, 0)},
            {7: (9, 0.25, 0.5, 1)},
            {"pos": POS, "tex": TEX, "col": FOGGED, "ocol": HAZE},
        )
    ],
    "vu/environment.vu": [
        ({}, ENLARGED, {"pos": POS, "tex": (0.5, 0.2, 0.5, 0.2), "col": (0.5, 0.25, 0.25, 0.5), "ocol": HAZE})
    ],
    "vu/bright.vu": [({}, {}, {"pos": POS, "tex": TEX, "col": (0.5, 0.25, 0.25, 0.5), "ocol": HAZE})],
    "vu/lightmap.vu": [
        (
            {4: (1, 0.5, 0), 5: (0.1, 0.2)},
            {},
            {"pos": POS, "tex": (0.5, 0.75, 0.1, 0.2), "col": (0.5, 0.125, 0, 0.5), "ocol": HAZE},
        )
    ],
    "vu/billboard.vu": [
        (
            {1: (QUARTER,), 2: (10, 20, 0.25, 0.5)},
            {15: (1, -2, 0, 0)},
            {"pos": (-18, -14, -4, 4), "tex": (0.25, 0.5), "col": (0.5, 0.25, 0.5, 0.5), "ocol": HAZE},
        )
    ],
    "vu/waves.vu": [
        (
            {},
            {11: (0.5, 0.5, 0, 1), 15: (2, QUARTER, 0, 0.5)},
            {"pos": (2, 12, -4, 4), "col": (0.75, 0.75, 0, 1)},
        ),
        ({}, {7: (2, 0, 0.5, 1), 15: (2, QUARTER, QUARTER, 0)}, {"pos": (2, 0, -4, 4), "tex": VERTEX[2]}),
    ],
    "vu/sprite.vu": [
        (
            {1: (QUARTER,), 2: (10, 20, 0.25, 0.5)},
            {4: (1, -2, 0, 0)},
            {"pos": (-18, -14, -4, 4), "tex": (0.25, 0.5), "col": VERTEX[3]},
        )
    ],
    "templates/python/jelly.vu": [
        ({}, {}, {"pos": POS, "col": (0.5, 0.6, 0.45, 1)}),
        ({}, {7: (1, 0, 0.5, 1), 15: (5, 0, QUARTER, 0)}, {"pos": (2, 15, 0, 0)}),
    ],
    "templates/c/light.vu": [
        (
            {},
            {4: (2, 1, 1, 1), 5: (0, 1, 0, 0), 7: (0, 0, 0.1, 1), 8: (1, 0, 1, 1)},
            {"pos": (4, 9, -4, 4), "col": (0.8, 0, 0.9, 1)},
        )
    ],
    "carts/demo/vu/breeze.vu": [
        (
            {4: (9, 9, 9, 0)},
            {15: (0, 0, 1, 0)},
            {"pos": POS, "tex": VERTEX[2], "col": UNTINTED, "ocol": HAZE},
        ),
        ({4: (1, 1, 0, QUARTER / 2)}, {7: (QUARTER / 4, 0, 0.5, 1)}, {"pos": (4, 9, -4, 4)}),
    ],
    "carts/demo/vu/cliff.vu": [
        ({}, {15: (0, 0, 1, 0)}, {"pos": POS, "tex": (0.25, 0.5, 0.5), "col": UNTINTED, "ocol": HAZE}),
        ({1: [(0, 0, 1), (1, 0, 0)]}, {15: (0.6, 0, 0.8, 0)}, {"tex": [(0.25, 0.5, 0.8), (0.25, 0.5, 0.1)]}),
    ],
    "carts/demo/vu/gloss.vu": [({}, {}, {"pos": POS, "tex": (0.5, 0.2), "col": (1, 1, 1), "ocol": LIT})],
    "carts/demo/vu/spin.vu": [
        (
            {4: (5, 0, -3, QUARTER)},
            {},
            {"pos": POS, "tex": (0.9, 0.2), "col": (0.5, 0.25, 0.5, 0.5), "ocol": HAZE},
        )
    ],
    "carts/demo/vu/sea.vu": [
        ({1: (0.5, 0.5, 0, 0)}, HALVED, {"pos": POS, "tex": (0.5, 1, -2, 1), "col": (0.25, 0.25, 1, 0.5)})
    ],
    "carts/demo/vu/mirror.vu": [
        ({}, HALVED | BENT, {"pos": POS, "tex": (0.85, -0.05, -2, 1), "col": (1, 0.5, 1, 1), "ocol": ZERO})
    ],
}


@pytest.mark.parametrize(
    "name", sorted(path.relative_to(PROGRAMS).as_posix() for path in PROGRAMS.rglob("*.vu"))
)
def test_a_program(vu, name):
    assert find_warnings(assemble_file(PROGRAMS / name)) == []
    for inputs, changes, outputs in CASES[name]:
        vu.run(PROGRAMS / name, inputs=VERTEX | inputs, constants=SCENE | changes).expect(**outputs)
