"""Meshes of simple shapes, centred on the origin, with y as their axis."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dreambox.plumbing.trig import sin_cos
from dreambox.sdk.errors import SdkError
from dreambox.sdk.meshes.mesh import EMPTY, Mesh
from dreambox.sdk.meshes.vertices import VERTEX, unit
from dreambox.sdk.paint import WHITE, colors_of, paint
from dreambox.sdk.space import transform


def surface(points: ArrayLike, *, colors: ArrayLike = WHITE, tiles: tuple[float, float] = (1, 1)) -> Mesh:
    """A smooth sheet through a (rows, columns, 3) grid. From its front, rows run down and columns right.

    The texture repeats `tiles` times across and down. Where the first and last columns meet, or the first
    and last rows, there is no crease.
    """
    grid = np.asarray(points, float)
    if grid.ndim != 3 or grid.shape[2] != 3 or min(grid.shape[:2]) < 2:
        raise SdkError(f"a surface needs points of shape (rows, columns, 3), at least 2x2, not {grid.shape}")
    rows, columns, _ = grid.shape
    normals = np.cross(_slopes(grid), _slopes(grid.swapaxes(0, 1)).swapaxes(0, 1))
    for edge, neighbour in ((0, 1), (-1, -2)):
        if np.abs(grid[edge] - grid[edge, 0]).max() < 1e-9:  # the row is a single point
            normals[edge] = normals[neighbour, 1:].sum(axis=0)
    vertices = np.empty((rows, columns), VERTEX)
    vertices["position"], vertices["normal"] = grid, unit(normals)
    paint(vertices, colors_of(colors))
    vertices["uv"][..., 0] = np.arange(columns) * (tiles[0] / (columns - 1))
    vertices["uv"][..., 1] = np.arange(rows)[:, None] * (tiles[1] / (rows - 1))
    index = np.arange(rows * columns).reshape(rows, columns)
    if rows > columns:  # fewer and longer runs
        index = index.T[::-1]
    runs = np.dstack([index[1:], index[:-1]]).reshape(len(index) - 1, -1)
    return EMPTY.remade(vertices.take(np.hstack([runs[:, :1], runs, runs[:, -1:]]).ravel()), strip=True)


def lathe(
    profile: ArrayLike, segments: int = 16, *, colors: ArrayLike = WHITE, tiles: tuple[float, float] = (1, 1)
) -> Mesh:
    """The (radius, y) points of an outline, top first, spun about y. A repeated point makes a crease.

    `colors` is one colour, or one for each point.
    """
    outline = np.asarray(profile, float)
    if outline.ndim != 2 or outline.shape[1] != 2 or segments < 3:
        raise SdkError("a lathe needs (radius, y) points, and 3 segments or more")
    radius, y = outline[:, :1].round(12), outline[:, 1:]  # so that a pole is one point
    sines, cosines = sin_cos(np.linspace(-math.pi, math.pi, segments + 1))
    points = np.dstack(np.broadcast_arrays(radius * sines, y, radius * cosines))
    points[:, -1] = points[:, 0]
    return surface(points, colors=colors_of(colors).reshape(-1, 1, 4), tiles=tiles)


def plane(width: float = 1, depth: float | None = None, *, divisions: int = 1, tiles: float = 1) -> Mesh:
    """It faces up. Light and fog are worked out at the vertices, so a large one needs `divisions`."""
    steps = np.linspace(-0.5, 0.5, divisions + 1)
    x, z = np.meshgrid(steps * width, steps * (width if depth is None else depth))
    return surface(np.dstack([x, np.zeros_like(x), z]), tiles=(tiles, tiles))


def box(width: float = 1, height: float | None = None, depth: float | None = None) -> Mesh:
    """A cube, unless given three sizes. Each face shows the whole texture."""
    quarter = math.pi / 2
    top = plane().transformed(transform((0, 0.5, 0)))
    turns = [transform(pitch=quarter, yaw=side * quarter) for side in range(4)]
    cube = Mesh.join(top.transformed(turn) for turn in (*turns, transform(), transform(pitch=math.pi)))
    sizes = [width if size is None else size for size in (width, height, depth)]
    return cube.transformed(transform(scale=sizes))


def sphere(radius: float = 0.5, segments: int = 24) -> Mesh:
    angles = np.linspace(0, math.pi, max(2, segments // 2) + 1)
    return lathe(radius * np.column_stack(sin_cos(angles)), segments)


def cylinder(radius: float = 0.5, height: float = 1, segments: int = 24) -> Mesh:
    top = height / 2
    outlines = [(radius, top), (radius, -top)], [(0, top), (radius, top)], [(radius, -top), (0, -top)]
    return Mesh.join(lathe(outline, segments) for outline in outlines)


def cone(radius: float = 0.5, height: float = 1, segments: int = 24) -> Mesh:
    top = height / 2
    side = lathe([(0, top), (radius / 8, top * 3 / 4), (radius, -top)], segments)
    return side + lathe([(radius, -top), (0, -top)], segments)


def torus(radius: float = 0.5, thickness: float = 0.2, segments: int = 24, sides: int = 12) -> Mesh:
    """`radius` is to the middle of the tube, and `thickness` is the tube's own radius."""
    sines, cosines = sin_cos(np.linspace(0, math.tau, sides + 1))
    return lathe(np.column_stack([radius + thickness * sines, thickness * cosines]), segments)


def _slopes(grid: NDArray[Any]) -> NDArray[Any]:
    """The direction down the rows, at each point."""
    closed = np.abs(grid[0] - grid[-1]).max() < 1e-9
    before, after = (grid[-2:-1], grid[1:2]) if closed else (grid[:1], grid[-1:])
    return np.asarray(np.concatenate([grid[1:], after]) - np.concatenate([before, grid[:-1]]))
