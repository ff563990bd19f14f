"""The water, drawn with the VDP's own calls.

Its colour and its caustics are laid over the reflection while that is still a small render texture. So the
screen, half of which is sea, needs only one layer: that texture, bent by waves and mixed with ripples.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyglm import glm

from dreambox import Machine, sdk
from dreambox.vdp import Combiner, Compare, Filter, Texture, Topology, VertexFormat, Wrap

from .sky import SIGHT, SUN_BEARING, Sky

VERTEX = np.dtype([("point", "f4", 3), ("weights", "u1", 4)])
# Radians a unit of x, a unit of z and a second, for each of the waves that bend the reflection.
WAVES = (0.11, 0.52, 2.1), (0.33, 0.21, 1.7), (-0.23, 0.19, -2.9), (0.07, -0.43, 1.3)
MIRROR_CONSTANTS = glm.mat4(*(0.03, 0.02, 0.025, 0.015), *(0.5, -0.5, 0, 0), *(0.5, 0.5, 0, 0), *(1, 1, 1, 1))
# A texture, the size of its tile in the world, and how far it has drifted.
Layer = tuple[Texture, float, float]


class Sea:
    def __init__(self, machine: Machine, assets: sdk.Assets, scene: sdk.Scene) -> None:
        self._vdp, self._clock, self._scene = machine.vdp, machine.clock, scene
        self._swell, self._ripples = assets.image("art/swell.png"), assets.image("art/ripples.png")
        self._glitter = assets.image("art/glitter.png", mipmap=False)
        self._caustics = assets.animation("art/caustics.vbm")
        self._sea, self._mirror = assets.program("vu/sea.vu"), assets.program("vu/mirror.vu")
        self.reflection = machine.vdp.alloc_render_texture(256, 256)

        depths = np.array([*np.geomspace(1.5, SIGHT, 26), 3000])[:, None]
        deep = ((depths - 6) / 70).clip(0, 1) ** 0.7
        # It mirrors more at a low angle. Adding the textures gives an alpha of 1 to 2, which multiplies this.
        opacity = (0.49 - 0.2 * deep) * (1.1 - depths / SIGHT).clip(0, 1)
        self._grid = _strip((depths + 9) * np.linspace(-1.15, 1.15, 15), depths, (1 - deep, deep, 0, opacity))
        depths, across = np.geomspace(18, 900, 12)[:, None], np.linspace(-1, 1, 7)
        shine = (1 - np.abs(across)) ** 1.5 * ((depths - 18) / 30).clip(0, 1)
        self._path = _strip((2 + 0.17 * depths) * across, depths, (0, 0, shine, shine))

    def follow_camera(self) -> None:
        camera = self._scene.camera
        (x, _, z), (to_x, _, to_z) = camera.position, camera.target
        self._to_clip = sdk.compose(camera.projection, camera.view)
        self._facing_camera = sdk.transform((x, 0, z), yaw=math.atan2(x - to_x, z - to_z))

    def tint_reflection(self, sky: Sky) -> None:
        swell = self._swell.texture, 60, 0.02 * self._clock.seconds
        self._prepare(self._facing_camera, Compare.ALWAYS, swell, (self._caustics.texture, 15, 0))
        self._vdp.upload_vu_program(self._sea)
        self._vdp.set_vu_cdata(8, _colors_of(sky))
        self._submit(self._grid, Combiner.ADD, sdk.Blend.ALPHA)

    def draw(self, sky: Sky) -> None:
        vdp, grid, seconds = self._vdp, self._facing_camera, self._clock.seconds
        self._prepare(
            grid, Compare.LEQUAL, (self.reflection, 1, 0), (self._ripples.texture, 34, -0.03 * seconds)
        )
        vdp.set_sample_params(Filter.LINEAR, Wrap.CLAMP, Wrap.CLAMP)
        vdp.upload_vu_program(self._mirror)
        vdp.set_vu_cdata(8, _of_the_grid(grid, [(x, z, speed * seconds) for x, z, speed in WAVES]))
        vdp.set_vu_cdata(12, MIRROR_CONSTANTS)
        self._submit(self._grid, Combiner.MIX, sdk.Blend.OPAQUE)

        (x, _, z), glitter = self._scene.camera.position, self._glitter.texture
        path = sdk.transform((x, 0.05, z), yaw=-math.atan(SUN_BEARING))
        self._prepare(path, Compare.LEQUAL, (glitter, 70, 0.03 * seconds), (glitter, 113, -0.02 * seconds))
        vdp.upload_vu_program(self._sea)
        vdp.set_vu_cdata(8, _colors_of(sky) * 2)
        self._submit(self._path, Combiner.MUL, sdk.Blend.ADD)

    def _prepare(self, grid: glm.mat4, depth_test: Compare, *layers: Layer) -> None:
        vdp, rows = self._vdp, []
        vdp.set_culling(False)
        vdp.depth_func(depth_test)
        vdp.set_vu_stride(VERTEX.itemsize)
        vdp.set_vu_layout(0, 0, VertexFormat.FLOAT3)
        vdp.set_vu_layout(1, 12, VertexFormat.UNORM4)
        for unit, (texture, size, drift) in enumerate(layers):
            vdp.bind_texture_slot(unit, texture)
            vdp.set_sample_params_slot(unit, Filter.LINEAR)
            rows += [(1 / size, 0, drift / 2), (0, 1 / size, drift)]
        vdp.set_vu_cdata(0, sdk.compose(self._to_clip, grid))
        vdp.set_vu_cdata(4, _of_the_grid(grid, rows))

    def _submit(self, strip: NDArray[Any], combiner: Combiner, blend: sdk.Blend) -> None:
        blend.apply(self._vdp)
        self._vdp.set_tex_combine(combiner, Combiner.MUL)
        self._vdp.submit_vu(Topology.TRIANGLE_STRIP, strip)


def _colors_of(sky: Sky) -> NDArray[Any]:
    palette = sky.palette
    colors = (*palette.shallows, 0), (*palette.deeps, 0), (*palette.sun, 0), (0, 0, 0, 255)
    return np.array(colors, np.float32).T / 255


def _of_the_grid(grid: glm.mat4, rows: Sequence[tuple[float, float, float]]) -> glm.mat4:
    """The matrix that gives a point of the grid four values, each a x + b z + c of its place in the world."""
    return glm.mat4(*[[a * x + b * z + c * one for a, b, c in rows] for x, _, z, one in grid.to_list()])


def _strip(across: NDArray[Any], depths: NDArray[Any], weights: tuple[ArrayLike, ...]) -> NDArray[Any]:
    """A grid that spreads out from the camera, as one triangle strip that turns at the end of each row."""
    grid = np.zeros(across.shape, VERTEX)
    grid["point"][..., 0], grid["point"][..., 2] = across, -depths
    grid["weights"] = np.rint(255 * np.dstack(np.broadcast_arrays(*weights)))
    pairs = np.stack([grid[:-1], grid[1:]], axis=2)
    pairs[1::2] = pairs[1::2, ::-1].copy()
    return pairs.ravel()
