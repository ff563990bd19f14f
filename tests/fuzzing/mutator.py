"""Seeded damage to a file of any kind."""

import re
from functools import lru_cache

EXTREMES = [0, 1, 2, 19, 0x7F, 0xFF, 0x100, 8191, 8192, 60_000, 0xFFFF, 2**31 - 1, 2**31, 2**32 - 1]
WORDS = [
    *(str(number).encode() for number in [*EXTREMES, -1, -(2**31), 2**63, 0.5, 1e308]),
    *b'nan inf NaN Infinity null true "" [] {} [[1]] "\\u0000" "\\ud800" "\\u001b[2J" 1979-05-27'.split(),
    *(piece * 5000 for piece in (b"9", b"[", b"a.")),
    "\N{SUPERSCRIPT TWO}\N{LATIN SMALL LETTER E WITH ACUTE}".encode(),
    b"",
]


@lru_cache(8)
def _places(data):
    # Discs and cards are mostly padding: aim at the bytes in and beside their structures.
    return sorted({found.start() + step for found in re.finditer(b"[^\0]", data) for step in range(4)})


def _change_a_word(data, chance):
    """Text that is damaged a byte at a time seldom gets past its parser."""
    if words := list(re.finditer(rb'"[^"\n]*"|\[[^][\n]*\]|[-\w.]+', bytes(data))):
        word = chance.choice(words)
        data[word.start() : word.end()] = chance.choice([chance.choice(WORDS), chance.choice(words)[0]])


def mutate(sound, chance):
    data, places = bytearray(sound), _places(sound)
    by_words = sound.isascii() and b"\0" not in sound and chance.random() < 0.7
    for _ in range(chance.choice([1, 1, 2, 4])):
        at = chance.choice(places[: chance.choice([64, None, None, None])])  # headers matter most
        kind = chance.random()
        if by_words:
            _change_a_word(data, chance)
        elif kind < 0.4:
            data[at : at + 1] = chance.randbytes(1)
        elif kind < 0.85:
            size = chance.choice([1, 2, 4])
            data[at : at + size] = chance.choice(EXTREMES).to_bytes(4, "little")[:size]
        elif kind < 0.95:
            source = chance.choice(places)
            piece = data[source : source + chance.randrange(1, 40)]
            data[at : at + len(piece)] = piece
        else:
            del data[at:]
    return bytes(data)
