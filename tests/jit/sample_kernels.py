"""Small kernels that use each part of the vocabulary."""

import enum
from typing import Annotated

from dreambox.jit import (
    Span,
    Struct,
    atomics,
    call_native,
    copy,
    entry,
    f32,
    fill,
    i16,
    i32,
    kernel,
    reinterpret,
    scratch,
    stage,
    u8,
)
from dreambox.jit.lanes import (
    Floats,
    Ints,
    Shorts,
    clamp,
    gather,
    load,
    maximum,
    minimum,
    multiply_fraction,
    pick_bytes,
    select,
    store,
    transpose_pairs,
)


class Sign(enum.IntEnum):
    PLUS = 1
    MINUS = -1


class Point(Struct):
    x: f32
    tag: u8


class Shape(Struct):
    count: atomics.Counter
    points: Annotated[Span[Point], 3]
    chosen: Point
    weights: Span[i16]


@kernel
def signed(value, sign):
    return -value if sign == Sign.MINUS else value


@stage
def total(weights):
    result = 0
    for i in range(len(weights)):
        result += weights[i]
    return result


@entry
def rework(shape: Shape, which: int) -> float:
    shape.points[which].tag += 300
    shape.chosen = shape.points[which]
    atomics.add(shape.count, 2)
    return signed(shape.chosen.x, Sign.MINUS) + max(total(shape.weights[1:]), 0) + total(shape.weights[:1])


@entry
def shift_words(data: Span[u8]) -> None:
    words, held = reinterpret(data, i32), scratch(i32, 2)
    copy(held, words[0:2])
    copy(words[1:], held)
    fill(words[:1], 7)


@entry
def item(data: Span[i32], index: int) -> int:
    return data[index]


@entry
def call_back(function: int) -> int:
    return call_native(function, 4, 5) + 1


@entry
def gather_all(data: Span[u8], indices: Span[i32], words: Span[Ints], halves: Span[Shorts]) -> None:
    words[0], words[1], words[2], words[3] = gather(Ints, 4, data, indices)
    words[4], words[5] = gather(Ints, 2, data, indices)
    (words[6],) = gather(Ints, 1, data, indices)
    halves[0], halves[1], halves[2], halves[3] = gather(Shorts, 4, data, indices)


@entry
def scale(values: Span[f32], out: Span[i16]) -> None:
    value = load(Floats, values, 0)
    whole = Shorts(clamp(select(value == 3, 0, value * 2), -1e5, 1e5))
    store(out, 0, multiply_fraction(whole, 1 << 14))


@entry
def bound(values: Span[f32]) -> None:
    store(values, 0, minimum(load(Floats, values, 0), 2))
    store(values, 16, maximum(load(Floats, values, 16), 3))


@entry
def copy_bytes(target: Span[u8], source: Span[u8]) -> None:
    copy(target, source)


@entry
def pick_and_transpose(data: Span[u8], order: Span[Shorts], out: Span[Shorts]) -> None:
    out[0] = pick_bytes(data, 3, 20, order[0])
    out[1], out[2], out[3], out[4] = transpose_pairs(out[1], out[2], out[3], out[4])
