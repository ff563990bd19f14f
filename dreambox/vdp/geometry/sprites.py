"""Keeps flat, upright pictures looking as they do at 1x when they are drawn at a higher scale.

At 1x, a sprite or a letter is sampled at its texels' centres. At a higher scale its outermost pixels lie
nearer its edge, where the filter would bring in the next cell of the atlas. So its coordinates are limited
to the texels that it reaches at 1x.

A blur adds up shifted copies of its source, and leaves the filter to smooth the steps between them. From a
source that is stored larger, those taps would be a row of sharp ghosts. So a tap gets a filter as wide as the
native texels that it reads at 1x: two where it falls between texels, and otherwise one.

This runs on a chunk's finished triangles, one at a time, and never at 1x. Few get past the first test.
"""

from dreambox.jit import Span, address_of, f32, i16, kernel, reinterpret, stage
from dreambox.vdp.constants import TEXTURE_UNITS, Filter
from dreambox.vdp.memory.image import SUBTEXELS, is_enlarged
from dreambox.vdp.memory.surface import Surface
from dreambox.vdp.passes import LIMITED, WIDE_SHIFT, Pass, Triangle, TriangleList, state_of
from dreambox.vdp.state import TextureUnit, image_at

FURTHEST = 1 << 20  # texels; coordinates beyond it are left alone
NO_LIMIT = 3e38
HALF_TEXEL = 0.5 - 1 / 64  # less a margin for rounding
NOT_ONE_TO_ONE = -1


@kernel
def whole_texels(place: float) -> int:
    return int(place + 2 * FURTHEST) - 2 * FURTHEST


@kernel
def fit_coordinate(
    triangle: Triangle, number: int, axis: int, unit: TextureUnit, surface: Surface, to: Span[f32]
) -> int:
    """Sets the limits of u or v, if it needs any.

    If each native pixel has one native texel, returns the width of the filter that a blur would need.
    """
    scale = surface.scale
    planes, level = triangle.coordinates[6 * number :], image_at(unit.image).levels[0]
    slopes, size = planes[2 * axis :], level.subtexels[axis] / SUBTEXELS
    if (slopes[0] == 0) == (slopes[1] == 0):
        return NOT_ONE_TO_ONE
    # From here on, places are in stored texels, and pixels run along the screen's axis that moves them.
    along, box = 1 if slopes[0] == 0 else 0, reinterpret(triangle.box, i16)
    first, last, step = box[along], box[2 + along], slopes[along] * size
    start = planes[4 + axis] * size + (first - triangle.origin[along]) * step
    end = start + (last - first) * step
    if not (abs(start) < FURTHEST and abs(end) < FURTHEST and last - first >= scale):
        return NOT_ONE_TO_ONE
    # How far it is from each end to the centre of a native pixel.
    lead = (scale - 1 - 2 * first) % (2 * scale) / 2 * abs(step)
    trail = (2 * last + 1 - scale) % (2 * scale) / 2 * abs(step)
    if step < 0:
        start, end, lead, trail = end, start, trail, lead
    reach = HALF_TEXEL if unit.filter == Filter.LINEAR else 0.0
    lowest = whole_texels(start + min(lead, HALF_TEXEL) - reach)
    highest = whole_texels(end - min(trail, HALF_TEXEL) + reach)
    if whole_texels(start - reach) < lowest or whole_texels(end + reach) > highest:
        to[0], to[1] = (lowest + 0.5) / size, (highest + 0.5) / size
        triangle.key |= LIMITED
    if first % scale or (last + 1) % scale or abs(abs(step) * scale / level.scale - 1) > 1 / 64:
        return NOT_ONE_TO_ONE
    centre = (start + lead) / level.scale
    if abs(centre - whole_texels(centre) - 0.5) > 0.5 / scale:
        return 2
    spans_target = last + 1 - first == (surface.height if along else surface.width)
    return int(spans_target and whole_texels(centre) != 0)


@stage
def fit_sprites(drawn: Pass, out: TriangleList, surface: Surface) -> None:
    for index in range(out.count):
        triangle = out.triangles[index]
        if triangle.inverse_w[0] != 0 or triangle.inverse_w[1] != 0:
            continue
        state, limits = state_of(drawn, triangle.key), out.limits[index].units
        triangle.limits = address_of(limits) - address_of(drawn.lists)
        for number in range(TEXTURE_UNITS):
            unit, to = state.units[number], limits[4 * number :]
            if unit.image:
                to[0], to[1], to[2], to[3] = -NO_LIMIT, NO_LIMIT, -NO_LIMIT, NO_LIMIT
                u = fit_coordinate(triangle, number, 0, unit, surface, to)
                v = fit_coordinate(triangle, number, 1, unit, surface, to[2:])
                enlarged = unit.filter == Filter.LINEAR and is_enlarged(image_at(unit.image))
                # An opaque copy that is shifted by whole texels is no blur, but a picture that scrolls.
                if enlarged and min(u, v) != NOT_ONE_TO_ONE and (max(u, v) == 2 or not state.opaque):
                    triangle.key |= (u | v << 2) << WIDE_SHIFT + 4 * number
