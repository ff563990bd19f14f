"""Lays out a lightmap: a rectangle of texels, or chart, for each flat side of each mesh."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.sdk.images.image import power_of_two
from dreambox.sdk.meshes.vertices import dot, face_normals, unit

MAX_WIDTH, MAX_HEIGHT = 1024, 512  # a quarter of texture memory
FLAT = 0.98  # the least cosine between a face and its vertices' normals
LEAST_AREA = 0.5  # in texels, of a triangle that is worth a place
INSET = 0.1  # in texels: how far inside its chart the outermost light is taken


class Atlas:
    """For each group of triangles, `mapped` says which have a place, and `uvs` has their corners' places.

    The texel at `white` is for the others. If the charts do not fit, `detail` grows until they do.
    """

    def __init__(self, groups: list[NDArray[Any]], detail: float) -> None:
        vertices, counts = np.concatenate(groups).reshape(-1, 3), [len(group) // 3 for group in groups]
        corners, owners = vertices["position"].astype(float), np.arange(len(groups)).repeat(counts)
        normals = face_normals(corners)
        areas = dot(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), normals) / 2
        flat = dot(unit(vertices["normal"]), normals[:, None]).min(axis=1) > FLAT
        while True:
            mapped = flat & (areas > LEAST_AREA * detail * detail)
            places = self._make_charts(corners[mapped], normals[mapped], owners[mapped], detail)
            if self._pack():
                break
            detail *= 1.25
        uvs = np.zeros((len(corners), 3, 2))
        uvs[mapped] = (places + self._starts[self._charts, None] + 0.5) / self._size
        ends = np.cumsum(counts)[:-1]
        self.mapped, self.uvs = np.split(mapped, ends), np.split(uvs.reshape(-1, 2), 3 * ends)
        self.white = 0.5 / self._size

    def _make_charts(
        self, corners: NDArray[Any], normals: NDArray[Any], owners: NDArray[Any], detail: float
    ) -> NDArray[Any]:
        """Gives each corner's place in its chart, in texels. A chart's edges run through texels' centres."""
        heights = dot(corners[:, 0], normals)
        planes = np.rint(np.column_stack([owners, 500 * normals, 50 * heights / detail])).astype(np.int64)
        _, first, charts = np.unique(planes, axis=0, return_index=True, return_inverse=True)
        self._charts, self._normals, self._heights = charts.ravel(), normals[first], heights[first]
        level = np.abs(self._normals[:, 1:2]) > 0.9
        across = unit(np.cross(np.where(level, (0, 0, 1), (0, 1, 0)), self._normals))
        self._axes = np.stack([across, np.cross(self._normals, across)], axis=1)
        flattened = dot(corners[:, :, None], self._axes[self._charts, None])
        self._low, high = np.full((len(first), 2), np.inf), np.full((len(first), 2), -np.inf)
        np.minimum.at(self._low, self._charts, flattened.min(axis=1))
        np.maximum.at(high, self._charts, flattened.max(axis=1))
        self._sides = np.ceil((high - self._low) / detail - 1e-3).clip(1, 1 << 20).astype(np.int64) + 1
        self._steps = (high - self._low) / (self._sides - 1)
        return np.asarray((flattened - self._low[self._charts, None]) / self._steps[self._charts, None])

    def _pack(self) -> bool:
        """On shelves, tallest first. Says whether they fit."""
        sides = self._sides
        width = power_of_two(int(max(np.sqrt(sides.prod(axis=1).sum()), sides[:, 0].max(initial=0) + 1)))
        width, x, y, shelf = min(width, MAX_WIDTH), 1, 0, 1
        self._starts = np.zeros_like(sides)
        for chart in np.argsort(-sides[:, 1], kind="stable").tolist():
            across, down = sides[chart].tolist()
            if x + across > width:
                x, y, shelf = 0, y + shelf, 0
            self._starts[chart], x, shelf = (x, y), x + across, max(shelf, down)
        self._size = np.array([width, power_of_two(y + shelf)])
        return bool(y + shelf <= MAX_HEIGHT and sides[:, 0].max(initial=0) <= width)

    def _texel_places(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Every texel's chart, and its column and row there."""
        counts = self._sides.prod(axis=1)
        charts = np.arange(len(counts)).repeat(counts)
        rows, columns = np.divmod(
            np.arange(len(charts)) - (counts.cumsum() - counts)[charts], self._sides[charts, 0]
        )
        return charts, np.column_stack([columns, rows])

    def texels(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Their points and normals."""
        charts, places = self._texel_places()
        flat = self._low[charts] + places.clip(INSET, self._sides[charts] - 1 - INSET) * self._steps[charts]
        normals, axes = self._normals[charts], self._axes[charts]
        points = normals * self._heights[charts, None] + axes[:, 0] * flat[:, :1] + axes[:, 1] * flat[:, 1:]
        return points, normals

    def picture(self, light: NDArray[Any]) -> NDArray[Any]:
        """From the light at each of `texels`."""
        charts, places = self._texel_places()
        pixels, (x, y) = np.ones((*self._size[::-1], 3)), (self._starts[charts] + places).T
        pixels[y, x] = light
        return pixels
