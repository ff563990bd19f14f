"""Moves bit fields from one run of small words to another, sixteen words at a time.

Spelling bytes as characters, reading them back, and converting between any two pixel formats are all
this one operation. NumPy needs a pass over the frame for each shift and mask, where this needs one in all.
"""

from typing import Annotated

from dreambox.jit import Span, Struct, copy, entry, fill, i32, kernel, scratch, stage, u8
from dreambox.jit.lanes import LANES, Ints, Shorts, bits, gather, lane_numbers, load, store, store_triples

_WORD = 4
_BATCH = LANES * _WORD
SCALE_BITS = 16


class Move(Struct):
    """One field's way from the source word to the target word. `scale` has SCALE_BITS bits of fraction."""

    source_shift: i32
    mask: i32
    scale: i32
    target_shift: i32


class Words(Struct):
    """Words of 1 to 4 bytes, each holding its value plus `bias`. Only 2-byte ones can be big-endian.

    A target has at least 2.
    """

    size: i32
    big_endian: i32
    bias: i32


class Recipe(Struct):
    source: Words
    target: Words
    moves: Annotated[Span[Move], 4]
    forbidden: i32  # bits that no source value may have


@kernel
def _swapped(word: Ints) -> Ints:
    return ((word & 255) << 8) | ((word >> 8) & 255)


@kernel
def _read(source: Span[u8], size: int, palette: Span[i32], held: Span[i32]) -> Ints:
    """Above its own bytes, a word has whatever followed it."""
    if size == _WORD:
        return load(Ints, source, 0)
    if size == 2:
        return Ints(load(Shorts, source, 0))
    if size == 3:
        store(held, 0, lane_numbers() * 3)
        return gather(Ints, 1, source, held)[0]
    for lane in range(LANES):
        held[lane] = source[lane]
    return gather(Ints, 1, palette, held)[0]


@kernel
def _write(target: Span[u8], size: int, word: Ints) -> None:
    if size == _WORD:
        store(target, 0, word)
    elif size == 2:
        store(target, 0, Shorts((word << 16) >> 16))
    else:
        store_triples(target, 0, word)


@kernel
def _in_lanes(move: Move) -> tuple[Ints, Ints, Ints, Ints]:
    return Ints(move.source_shift), Ints(move.mask), Ints(move.scale), Ints(move.target_shift)


@kernel
def _moved(word: Ints, move: tuple[Ints, Ints, Ints, Ints]) -> Ints:
    source_shift, mask, scale, target_shift = move
    return ((((word >> source_shift) & mask) * scale) >> SCALE_BITS) << target_shift


@stage
def _batches(recipe: Recipe, palette: Span[i32], source: Span[u8], target: Span[u8], count: int) -> int:
    """Each batch reads up to three bytes past its own."""
    # Read once, or else each store to `target` would have the recipe read again.
    source_size, source_swaps, source_bias = recipe.source.size, recipe.source.big_endian, recipe.source.bias
    target_size, target_swaps, target_bias = recipe.target.size, recipe.target.big_endian, recipe.target.bias
    moves = recipe.moves
    a, b, c, d = _in_lanes(moves[0]), _in_lanes(moves[1]), _in_lanes(moves[2]), _in_lanes(moves[3])
    held, seen = scratch(i32, LANES), Ints(0)
    for batch in range(count):
        word = _read(source[batch * LANES * source_size :], source_size, palette, held)
        if source_swaps:
            word = _swapped(word)
        word = word - source_bias
        seen = seen | word
        word = (_moved(word, a) | _moved(word, b) | _moved(word, c) | _moved(word, d)) + target_bias
        _write(target[batch * LANES * target_size :], target_size, _swapped(word) if target_swaps else word)
    return bits((seen & recipe.forbidden) != 0)


@entry
def repack(recipe: Recipe, palette: Span[i32], source: Span[u8], target: Span[u8]) -> int:
    """Fill `target` with a word for each of `source`. A 1-byte word is an index into a `palette` of 256.

    A last word that is cut short counts as padded. The result is nonzero if a forbidden bit was met.
    """
    source_step, target_step = LANES * recipe.source.size, LANES * recipe.target.size
    whole = max(0, min((len(source) - _WORD) // source_step, len(target) // target_step))
    faults = _batches(recipe, palette, source, target, whole)
    source, target = source[whole * source_step :], target[whole * target_step :]
    padded_source, padded_target = scratch(u8, _BATCH), scratch(u8, _BATCH)
    while len(source) and len(target):
        taken, given = min(source_step, len(source)), min(target_step, len(target))
        fill(padded_source, recipe.source.bias & 255)
        copy(padded_source, source[:taken])
        faults |= _batches(recipe, palette, padded_source, padded_target, 1)
        copy(target, padded_target[:given])
        source, target = source[taken:], target[given:]
    return faults
