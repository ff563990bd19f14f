"""The water, drawn with the VDP's own calls: its colour, then its reflection, then the sun's glitter."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyglm import glm

from dreambox import Machine, sdk
from dreambox.vdp import Combiner, Compare, Filter, Texture, Topology, VertexFormat, Wrap

from .sky import SIGHT, SUN_BEARING, Sky

VERTEX = np.dtype([("point", "f4", 3), ("weights", "u1", 4), ("fog", "f4"), ("mirror", "u1", 4)])
FORMATS = VertexFormat.FLOAT3, VertexFormat.UNORM4, VertexFormat.FLOAT1, VertexFormat.UNORM4
# Rows of radians a unit of x, a unit of z and a second, for the waves that bend the reflection.
WAVES = np.array([(0.11, 0.52, 2.1), (0.33, 0.21, 1.7), (-0.23, 0.19, -2.9), (0.07, -0.43, 1.3)])


class Sea:
    def __init__(self, machine: Machine, assets: sdk.Assets, scene: sdk.Scene) -> None:
        self._vdp, self._scene = machine.vdp, scene
        self._ripples, self._glitter = (
            assets.image("art/ripples.png"),
            assets.image("art/glitter.png", mipmap=False),
        )
        self.caustics = assets.animation("art/caustics.vbm")
        self._sea, self._mirror = assets.program("vu/sea.vu"), assets.program("vu/mirror.vu")
        self.reflection = machine.vdp.alloc_render_texture(256, 256)

        depths = np.array([*np.geomspace(1.5, SIGHT, 30), 3000])[:, None]
        deep, fog = ((depths - 6) / 70).clip(0, 1) ** 0.7, ((depths - 90) / (SIGHT - 90)).clip(0, 1)
        weights = (1 - deep) * (1 - fog), deep * (1 - fog), 0 * fog, 0 * fog
        self._grid = _strip(
            (depths + 9) * np.linspace(-1.15, 1.15, 17), depths, weights, fog, 0.3 + 0.7 * deep
        )
        depths, across = np.geomspace(14, 900, 12)[:, None], np.linspace(-1, 1, 7)
        shine = (1 - np.abs(across)) ** 1.5 * ((depths - 14) / 40).clip(0, 1)
        self._path = _strip((4 + 0.2 * depths) * across, depths, (0 * shine, 0 * shine, shine, shine), 0, 0)

    def draw(self, sky: Sky, seconds: float) -> None:
        vdp, camera, palette = self._vdp, self._scene.camera, sky.palette
        (x, _, z), (to_x, _, to_z) = camera.position, camera.target
        vdp.set_culling(False)
        vdp.depth_func(Compare.LEQUAL)
        vdp.set_vu_stride(VERTEX.itemsize)
        for slot, (offset, format) in enumerate(zip((0, 12, 16, 20), FORMATS, strict=True)):
            vdp.set_vu_layout(slot, offset, format)
        colors = np.zeros((4, 4))
        colors[:3, :3], colors[3, 3] = np.transpose([palette.shallows, palette.deeps, palette.sun]) / 255, 1

        grid = sdk.transform((x, 0, z), yaw=math.atan2(x - to_x, z - to_z))
        self._prepare(grid, (self._ripples.texture, 44, 0.02 * seconds), (self.caustics.texture, 15, 0))
        vdp.upload_vu_program(self._sea)
        vdp.set_vu_cdata(8, colors)
        vdp.set_vu_cdata(12, (*np.divide(palette.horizon, 255), 0))
        self._submit(self._grid, Combiner.ADD, sdk.Blend.OPAQUE)

        self._prepare(grid, (self.reflection, 1, 0), (self._ripples.texture, 120, -0.012 * seconds))
        vdp.set_sample_params(Filter.LINEAR, Wrap.CLAMP, Wrap.CLAMP)
        vdp.upload_vu_program(self._mirror)
        vdp.set_vu_cdata(8, _of_the_grid(grid, WAVES * (1, 1, seconds)))
        for slot, value in enumerate([(0.03, 0.02, 0.025, 0.015), (0.5, -0.5, 0, 0), (0.5, 0.5, 0, 0)], 12):
            vdp.set_vu_cdata(slot, value)
        self._submit(self._grid, Combiner.MUL, sdk.Blend.ALPHA)

        path, glitter = sdk.transform((x, 0.05, z), yaw=-math.atan(SUN_BEARING)), self._glitter.texture
        self._prepare(path, (glitter, 70, 0.03 * seconds), (glitter, 113, -0.02 * seconds))
        vdp.upload_vu_program(self._sea)
        vdp.set_vu_cdata(8, colors * 2)
        self._submit(self._path, Combiner.MUL, sdk.Blend.ADD)

    def _prepare(self, grid: glm.mat4, *layers: tuple[Texture, float, float]) -> None:
        """Each layer is a texture, the size of a tile in the world, and how far it has drifted."""
        vdp, camera, rows = self._vdp, self._scene.camera, []
        for unit, (texture, size, drift) in enumerate(layers):
            vdp.bind_texture_slot(unit, texture)
            vdp.set_sample_params_slot(unit, Filter.LINEAR)
            rows += [(1 / size, 0, drift / 2), (0, 1 / size, drift)]
        vdp.set_vu_cdata(0, np.asarray(camera.projection * camera.view * grid))
        vdp.set_vu_cdata(4, _of_the_grid(grid, rows))

    def _submit(self, strip: NDArray[Any], combiner: Combiner, blend: sdk.Blend) -> None:
        blend.apply(self._vdp)
        self._vdp.set_tex_combine(combiner, Combiner.MUL)
        self._vdp.submit_vu(Topology.TRIANGLE_STRIP, strip)


def _of_the_grid(grid: glm.mat4, rows: ArrayLike) -> NDArray[Any]:
    """The matrix that gives a point of the grid four values: each a x + b z + c, where it lies in the world."""
    factors, (x, _, z, one) = np.asarray(rows), np.asarray(grid)
    return np.asarray(factors[:, :1] * x + factors[:, 1:2] * z + factors[:, 2:] * one)


def _strip(
    across: NDArray[Any], depths: NDArray[Any], weights: tuple[Any, ...], fog: ArrayLike, mirror: Any
) -> NDArray[Any]:
    """A grid that spreads out from the camera, as one triangle strip that turns at the end of each row."""
    grid = np.zeros(across.shape, VERTEX)
    grid["point"][..., 0], grid["point"][..., 2], grid["fog"] = across, -depths, fog
    grid["weights"] = np.rint(255 * np.dstack(weights))
    grid["mirror"], grid["mirror"][..., 3] = 255, np.rint(255 * mirror)
    pairs = np.stack([grid[:-1], grid[1:]], axis=2)
    pairs[1::2] = pairs[1::2, ::-1].copy()
    return pairs.ravel()
