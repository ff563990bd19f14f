"""Polygons to triangles, and normals for those that share a smoothing group."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]


def _area_normals(a: NDArray[Any], b: NDArray[Any], c: NDArray[Any]) -> NDArray[Any]:
    return np.cross(b - a, c - a)


def triangulate(points: NDArray[Any], sizes: Indices) -> Indices:
    """`points` has the corners of one polygon after another. Gives rows of three places in it, in order."""
    points, starts, counts = points.astype(np.float64), sizes.cumsum() - sizes, sizes - 2
    first_triangles, owners = counts.cumsum() - counts, np.arange(len(sizes)).repeat(counts)
    steps = np.arange(len(owners)) - first_triangles[owners]
    triangles = starts[owners, None] + np.column_stack([0 * steps, steps + 1, steps + 2])
    # A fan serves unless one of its triangles faces against the polygon.
    normals = _area_normals(*points[triangles.T])
    totals = np.column_stack([np.bincount(owners, normals[:, axis]) for axis in range(3)])
    axes = np.abs(totals).argmax(axis=1)
    signs = np.sign(totals[np.arange(len(sizes)), axes])
    backwards = normals[np.arange(len(owners)), axes[owners]] * signs[owners] < 0
    for polygon in np.unique(owners[backwards]).tolist():
        from mapbox_earcut import triangulate_float64

        start, size, axis = starts[polygon], sizes[polygon], axes[polygon]
        flat = np.ascontiguousarray(points[start : start + size, [(axis + 1) % 3, (axis + 2) % 3]])
        ears = start + triangulate_float64(flat, np.array([size], np.uint32)).reshape(-1, 3).astype(np.int64)
        turned = _area_normals(*points[ears.T])[:, axis] * signs[polygon] < 0
        ears[turned] = ears[turned, ::-1]
        fan = triangles[first_triangles[polygon] :][: counts[polygon]]
        fan[:], fan[: len(ears)] = -1, ears[: len(fan)]  # corners in a line give fewer
    return np.asarray(triangles[triangles[:, 0] >= 0])


def smooth_normals(corners: NDArray[Any], groups: Indices) -> NDArray[Any]:
    """For (triangles, 3, 3) corners: the sum of the normals of all whose corners are in the same group."""
    normals = _area_normals(*corners.astype(np.float64).swapaxes(0, 1)).repeat(3, axis=0)
    _, places = np.unique(groups.ravel(), return_inverse=True)
    sums = np.column_stack([np.bincount(places, normals[:, axis]) for axis in range(3)])[places]
    return np.asarray(sums / np.abs(sums).max(axis=1, keepdims=True).clip(1e-300))
