"""Blob shadows: a dark disc under each thing, laid over the ground by a ray at each of its vertices."""

import math

import numpy as np
from numpy.typing import ArrayLike

from dreambox.plumbing.trig import sin_cos
from dreambox.sdk.collision import Solid
from dreambox.sdk.errors import SdkError, check_kind
from dreambox.sdk.meshes.mesh import EMPTY, Mesh
from dreambox.sdk.meshes.vertices import VERTEX, in_threes
from dreambox.sdk.paint import Blend
from dreambox.sdk.space import Points

SIDES = 8
DOWN = 0, -1, 0
# In radii: how far above a position the rays start, the height at which a shadow is gone, the greatest step
# that it follows, and how far it floats so that the ground does not hide it.
HEADROOM, FADING, STEP, LIFT = 0.6, 12, 1.2, 0.06

# The middle, a ring as dark as that, and a clear rim.
_sines, _cosines = sin_cos(np.arange(2 * SIDES) * (math.tau / SIDES) + np.repeat([0, math.pi / SIDES], SIDES))
_RING = np.column_stack([_sines, np.zeros(2 * SIDES), _cosines]) * np.repeat([0.6, 1.15], SIDES)[:, None]
OFFSETS, DARKNESS = np.vstack([(0, 0, 0), _RING]), np.repeat([1, 0.9, 0], [1, SIDES, SIDES])
_INNER = 1 + np.arange(SIDES)
_NEXT = np.roll(_INNER, -1)
CORNERS = np.column_stack(
    [0 * _INNER, _INNER, _NEXT, _INNER, _INNER + SIDES, _NEXT, _NEXT, _INNER + SIDES, _NEXT + SIDES]
).ravel()


def blobs(ground: Solid, positions: Points, radius: ArrayLike, darkness: float) -> Mesh:
    check_kind(ground, Solid, "the ground for shadows")
    try:
        middles = in_threes(np.array(positions, float), "positions")[:, None]
        radii = np.broadcast_to(np.reshape(radius, (-1, 1)), (len(middles), 1))
    except (TypeError, ValueError) as error:
        raise SdkError(f"give a list of (x, y, z), and one radius or one for each: {error}") from None
    points = middles + OFFSETS * radii[..., None]
    points[..., 1] += HEADROOM * radii
    reach = np.repeat((HEADROOM + FADING + STEP) * radii, len(OFFSETS))
    drops = ground.rays(points.reshape(-1, 3), DOWN, reach)[0].reshape(-1, len(OFFSETS))
    shown = drops[:, 0] < (HEADROOM + FADING) * radii[:, 0]
    points, drops, radii = points[shown], drops[shown], radii[shown]
    follows = np.abs(drops - drops[:, :1]) < STEP * radii  # the rest hang over an edge, and are clear
    points[..., 1] += LIFT * radii - np.where(follows, drops, drops[:, :1])
    nearness = (1 - (drops[:, :1] / radii - HEADROOM) / FADING).clip(0, 1)
    vertices = np.zeros(drops.shape, VERTEX)
    vertices["position"] = points
    vertices["color"][..., 3] = np.rint(255 * (darkness * DARKNESS * nearness * follows).clip(0, 1))
    return EMPTY.remade(vertices.take(CORNERS, axis=1).ravel(), blend=Blend.ALPHA, lit=False)
