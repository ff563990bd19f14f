"""Joins the two halves of a flat, upright quad into one rectangle.

A rectangle needs no edge functions, and no block along its diagonal is shaded twice. Each half has planes of
its own, which may round differently, so they are joined only where the first's give the second's pixels too.
"""

from dreambox.jit import Span, address_of, f32, i16, i32, kernel, reinterpret, span_at, stage, u8
from dreambox.jit.lanes import LANES, Floats, bits, lane_numbers, load, minimum
from dreambox.vdp.constants import TEXTURE_UNITS
from dreambox.vdp.passes import (
    OFFSET,
    PERSPECTIVE,
    RECTANGLE,
    SMOOTH,
    TINTED,
    WIDE,
    Pass,
    Triangle,
    TriangleList,
    state_of,
)
from dreambox.vdp.pixels.upright import is_upright, positions
from dreambox.vdp.state import PixelState, TextureUnit, image_at


@kernel
def diagonal_of(triangle: Triangle) -> Span[i32]:
    """The edge function of its one slanting edge. Empty if it has more."""
    found, slanting = 0, 0
    for first in range(0, 9, 3):
        if triangle.edges[first] and triangle.edges[first + 1]:
            found, slanting = first, slanting + 1
    return triangle.edges[found : found + 3 * (slanting == 1)]


@kernel
def fill_their_box(a: Triangle, b: Triangle) -> bool:
    """Whether each pixel of it is in exactly one of them."""
    if a.box[0] != b.box[0] or a.box[1] != b.box[1]:
        return False
    ours, theirs = diagonal_of(a), diagonal_of(b)
    if not (len(ours) and len(theirs)):
        return False
    return ours[0] == -theirs[0] and ours[1] == -theirs[1] and ours[2] == ~theirs[2]


@kernel
def differ(a: Span[i32], b: Span[i32]) -> bool:
    difference = 0
    for i in range(len(a)):
        difference |= a[i] ^ b[i]
    return difference != 0


@kernel
def has_one_depth(triangle: Triangle) -> bool:
    return triangle.depth[0] == 0 and triangle.depth[1] == 0


@kernel
def texture_planes(triangle: Triangle) -> Floats:
    """Its origin, inverse w and coordinates, which lie side by side."""
    return load(Floats, span_at(f32, address_of(triangle.origin), LANES), 0)


@kernel
def sample_alike(a: Triangle, b: Triangle, number: int, unit: TextureUnit, lists: Span[u8]) -> bool:
    if unit.last_level or a.key & WIDE or not (is_upright(a, number) and is_upright(b, number)):
        return False
    box, level = reinterpret(a.box, i16), image_at(unit.image).levels[0]
    for axis in range(2):
        for first in range(box[axis], box[2 + axis] + 1, LANES):
            pixels = minimum(lane_numbers() + first, box[2 + axis])
            ours = positions(pixels, a, number, axis, unit, level, lists)
            if bits(ours != positions(pixels, b, number, axis, unit, level, lists)):
                return False
    return True


@kernel
def look_alike(a: Triangle, b: Triangle, state: PixelState, lists: Span[u8]) -> bool:
    if state.uses_depth and not (has_one_depth(a) and has_one_depth(b) and a.depth[2] == b.depth[2]):
        return False
    if a.key & TINTED and differ(a.colors, b.colors):
        return False
    if a.key & OFFSET and differ(a.offset_colors, b.offset_colors):
        return False
    if bits(texture_planes(a) != texture_planes(b)):
        for number in range(TEXTURE_UNITS):
            if state.units[number].image and not sample_alike(a, b, number, state.units[number], lists):
                return False
    return True


@stage
def join_halves(drawn: Pass, out: TriangleList) -> None:
    """The list closes up over each second half."""
    lists, index, kept = reinterpret(drawn.lists, u8), 0, 0
    while index < out.count:
        a, b = out.triangles[index], out.triangles[index + 1]
        is_candidate = index + 1 < out.count and a.key == b.key and not a.key & (PERSPECTIVE | SMOOTH)
        joined = is_candidate and fill_their_box(a, b) and look_alike(a, b, state_of(drawn, a.key), lists)
        out.triangles[kept], out.reaches[kept] = a, out.reaches[index]
        out.triangles[kept].key |= RECTANGLE * joined
        index, kept = index + 1 + joined, kept + 1
    out.count = kept
