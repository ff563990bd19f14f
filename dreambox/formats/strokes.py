"""The built-in font: lines drawn with a round pen, by arithmetic that is the same on every machine.

A glyph is strokes, and a stroke is points of two characters each: x, and y in hexadecimal. Capitals stand
from y = 4 to c, small letters reach a, and tails go down to 1. A point after ~ is a corner to be rounded.
"""

import math
import unicodedata
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

LINE_HEIGHT = 1.25
UNITS_TO_SIZE = 13
TOP = 14.5  # of the line
CORNER = 2.2

_O, _SMALL_O = "08~0c~6c~64~0408", "07~0a~5a~54~0407"
_BOWL, _LEFT_BOWL = "0a~5a~5404", "5a~0a~0454"
GLYPHS = {
    "A": "04~0c~6c64 0767", "B": "040c~6c~6808 08~68~6404", "C": "6c~0c~0464", "D": "040c~6c~6404",
    "E": "5c0c0454 0848", "F": "5c0c04 0848", "G": "5c~0c~04646838", "H": "0c04 6c64 0868", "I": "0c04",
    "J": "5c~54~0406", "K": "0c04 5c2808 2864", "L": "0c0454", "M": "040c468c84", "N": "040c646c",
    "O": _O, "P": "040c~6c~6707", "Q": f"{_O} 4663", "R": "040c~6c~6707 3764", "S": "5c~0c~08~68~6404",
    "T": "0c6c 3c34", "U": "0c~04~646c", "V": "0c346c", "W": "0c245b84ac", "X": "0c64 6c04",
    "Y": "0c376c 3734", "Z": "0c6c0464",
    "a": "1a~5a54~04~0757", "b": f"0d04 {_BOWL}", "c": "4a~0a~0444", "d": f"5d54 {_LEFT_BOWL}",
    "e": "0757~5a~0a~0444", "f": "4d~1d14 0a4a", "g": f"{_LEFT_BOWL} 5a~5111", "h": "0d04 0a~5a54",
    "i": "0a04 0d0d", "j": "2a~2101 2d2d", "k": "0d04 4a1707 1754", "l": "0d~0414", "m": "040a~8a84 4a44",
    "n": "040a~5a54", "o": _SMALL_O, "p": f"0a01 {_BOWL}", "q": f"5a51 {_LEFT_BOWL}", "r": "04~0a3a",
    "s": "4a~0a~07~57~5404", "t": "1c~1444 0a4a", "u": "0a~04545a", "v": "0a346a", "w": "0a2449648a",
    "x": "0a54 5a04", "y": "0a~0454 5a~5111", "z": "0a5a0454",
    "0": "08~0c~5c~54~0408", "1": "1a3c34", "2": "0c~5c~58~080454", "3": "0c~5c~5818 18~58~5404",
    "4": "2c0656 4944", "5": "5c0c09~59~5404", "6": "4c~0c~04~54~5909", "7": "0c5c24",
    "8": "28~08~0c~5c~5828~08~04~54~5828", "9": "14~54~5c~0c~0757",
    "!": "0c07 0404", '"': "0c0a 3c3a", "#": "2c14 6c54 0a7a 0676", "$": "5b~0b~08~68~6505 3d33",
    "%": "047c 0b~0c~2c~29~090b 56~57~77~74~5456", "&": "741a~1c~4c4a~07~044468", "'": "0c0a",
    "(": "2d~0b~0523", ")": "0d~2b~2503", "*": "2c28 0b49 094b", "+": "0868 3b35", ",": "1402", "-": "0747",
    ".": "0404", "/": "034d", ":": "0404 0909", ";": "1402 1919", "<": "5b0855", "=": "0959 0656",
    ">": "0b5805", "?": "0c~5c~592827 2424", "@": "67~69~39~36~86~8c~0c~0363", "[": "2d0d0323", "\\": "0d43",
    "]": "0d2d2303", "^": "0a2c4a", "_": "0262", "`": "0d1b", "{": "3d~1d~1808 08~18~1333", "|": "0d02",
    "}": "0d~2d~2838 38~28~2303", "~": "07~19~5769", "\N{MULTIPLICATION SIGN}": "0a55 5a05",
    "\N{LATIN SMALL LETTER SHARP S}": "04~0d~5d~5929 29~69~6424", "\N{DEGREE SIGN}": "0b~0c~3c~39~090b",
    "\N{LATIN SMALL LETTER DOTLESS I}": "0a04", "\N{EN DASH}": "0767", "\N{MIDDLE DOT}": "0808",
    "\N{LEFTWARDS ARROW}": "3b0835 0878", "\N{RIGHTWARDS ARROW}": "4b7845 0878",
    "\N{UPWARDS ARROW}": "093c69 3c34", "\N{DOWNWARDS ARROW}": "073467 3c34",
}  # fmt: skip
# Grave, acute, circumflex, tilde, diaeresis, ring, caron and cedilla, as they lie on a small letter.
ACCENTS = {
    "\u0300": "1e3c", "\u0301": "1c3e", "\u0302": "0c2e4c", "\u0303": "0c1d3c4d", "\u0308": "0d0d 4d4d",
    "\u030a": "2d2d", "\u030c": "0e2c4e", "\u0327": "243211",
}  # fmt: skip
LOOK_ALIKES = {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2014": "\N{EN DASH}"}
MISSING = "040c5c5404"


class Ink(NamedTuple):
    """A drawn glyph. Both arrays are (height, width) from 0 to 1, with a clear border."""

    fill: NDArray[np.float64]
    cover: NDArray[np.float64]  # the fill and its outline
    left: int
    top: int
    advance: float


def ink(letter: str, size: int, outline: int, bold: bool, italic: bool) -> Ink:
    unit = size / UNITS_TO_SIZE
    radius = max(0.5, unit * (0.95 if bold else 0.6))
    gap = 2 * radius + 0.7 * unit + 0.7 + outline / 2
    if letter.isspace():
        return Ink(np.zeros((1, 1)), np.zeros((1, 1)), 0, 0, round(3 * unit + gap / 2))
    lines, width = _lines_of(letter)
    x, y = lines[..., 0] + 0.2 * italic * (lines[..., 1] - 8), TOP - lines[..., 1]
    x, y = x * unit + gap / 2, y * unit
    reach = radius + outline + 1.5
    left, top = math.floor(x.min() - reach), math.floor(y.min() - reach)
    across = np.arange(left, x.max() + reach)[None, :, None] + 0.5 - x[:, 0]
    down = np.arange(top, y.max() + reach)[:, None, None] + 0.5 - y[:, 0]
    dx, dy = x[:, 1] - x[:, 0], y[:, 1] - y[:, 0]
    along = ((across * dx + down * dy) / np.maximum(dx * dx + dy * dy, 1e-9)).clip(0, 1)
    distance = np.sqrt(((across - along * dx) ** 2 + (down - along * dy) ** 2).min(axis=2))
    fill = (radius + 0.5 - distance).clip(0, 1)
    cover = (radius + outline + 0.5 - distance).clip(0, 1) if outline else fill
    return Ink(fill, cover, left, top, round(width * unit + gap))


def _lines_of(letter: str) -> tuple[NDArray[np.float64], float]:
    """(lines, 2 ends, x and y), and the width."""
    base, *marks = list(unicodedata.normalize("NFD", LOOK_ALIKES.get(letter, letter)))
    if base not in GLYPHS or not all(mark in ACCENTS for mark in marks):
        base, marks = "", []
    elif base == "i" and marks:
        base = "\N{LATIN SMALL LETTER DOTLESS I}"
    lines = _parse(GLYPHS.get(base, MISSING))
    width = 5.0 if base.isdigit() else float(lines[..., 0].max())  # so that a counter holds still
    for mark in marks:
        accent = _parse(ACCENTS[mark])
        rise = 2 if base.isupper() and accent[..., 1].min() > 4 else 0
        lines = np.concatenate([lines, accent + np.array([width / 2 - 2, rise])])
    return lines, width


def _parse(glyph: str) -> NDArray[np.float64]:
    lines = []
    for stroke in glyph.split():
        digits = stroke.replace("~", "")
        points = [complex(int(x, 16), int(y, 16)) for x, y in zip(digits[::2], digits[1::2], strict=True)]
        tildes = [at for at, character in enumerate(stroke) if character == "~"]
        rounded = {(at - earlier) // 2 for earlier, at in enumerate(tildes)}
        path = []
        for index, point in enumerate(points):
            path += _round(points[index - 1], point, points[index + 1]) if index in rounded else [point]
        lines += [[(a.real, a.imag), (b.real, b.imag)] for a, b in pairwise(path)]
    return np.array(lines)


def _round(before: complex, corner: complex, after: complex) -> list[complex]:
    sides = before - corner, after - corner
    start, end = (side * min(0.5, CORNER / math.sqrt((side * side.conjugate()).real)) for side in sides)
    return [corner + start * (1 - t) * (1 - t) + end * t * t for t in (0, 0.25, 0.5, 0.75, 1)]
