"""Drawing in 3D.

A cart may draw thousands of things in a frame, so `draw` does little in Python: it checks that the camera and
the lights are as they were, packs its keywords, and makes one native call for each mesh. See drawing/.
"""

import ctypes
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike
from pyglm import glm

from dreambox import jit, vu
from dreambox.machine import Machine
from dreambox.sdk import programs, quads
from dreambox.sdk.collision import Solid
from dreambox.sdk.drawing import draws
from dreambox.sdk.drawing.records import UNSET
from dreambox.sdk.drawing.sender import Sender
from dreambox.sdk.drawing.shadings import shading_of
from dreambox.sdk.drawing.views import Views
from dreambox.sdk.effects import Effects
from dreambox.sdk.errors import SdkError
from dreambox.sdk.images.image import NO_TEXTURE, Clamped, Paintable, binding_of, bindings_of, sheet_of
from dreambox.sdk.lighting.baking import bake
from dreambox.sdk.lighting.lights import Fog, Light, PointLight
from dreambox.sdk.lighting.shadows import blobs
from dreambox.sdk.meshes.mesh import Mesh
from dreambox.sdk.models import posing
from dreambox.sdk.models.model import Model
from dreambox.sdk.models.rig import Pose
from dreambox.sdk.paint import BLACK, WHITE, Blend, Color, color_bytes, rgba
from dreambox.sdk.shared import shared
from dreambox.sdk.space import IDENTITY, Camera, Points, matrices_of
from dreambox.sdk.targets import Targets
from dreambox.vdp import Combiner, Texture

ENTRIES = draws.draw, posing.sample
NO_PARAMS, NO_SCROLL, MULTIPLY_BOTH = (0.0, 0.0, 0.0, 0.0), (0.0, 0.0), (Combiner.MUL, Combiner.MUL)
_pack_look = struct.Struct("=2q12f4i").pack  # a Look
_UNTINTED = rgba(WHITE)


class Keywords(TypedDict, total=False):
    """Those of `Scene.draw`."""

    pose: Pose | None
    texture: Paintable
    color: Color
    program: vu.Program | None
    blend: Blend | None
    fog: bool
    morph: float
    scroll: Sequence[float]
    second_texture: Paintable
    combine: tuple[Combiner, Combiner]
    params: Sequence[float]


class _Copies(bytes):
    """The matrices of `draw_many`."""


class Scene:
    """Draws meshes, models and billboards, as its `camera`, `light`, `lights` and `fog` are at the time."""

    def __init__(
        self,
        machine: Machine,
        camera: Camera | None = None,
        light: Light | None = None,
        fog: Fog | None = None,
        lights: Iterable[PointLight] = (),
    ) -> None:
        jit.prepare(*ENTRIES)
        self.camera, self.fog = camera or Camera(), fog
        self.light, self.lights = light or Light(), list(lights)
        self._machine, self._vdp, self._clock = machine, machine.vdp, machine.clock
        self._sender, self._targets = shared(machine, Sender), shared(machine, Targets)
        self._effects = Effects(machine)
        self._views = Views()

    def clear(self, color: Color | None = None) -> None:
        """Start a picture: forget all depths, and fill it with a colour, by default the fog's."""
        self._vdp.clear_color(
            color_bytes(color if color is not None else self.fog.color if self.fog else BLACK)
        )
        self._vdp.clear_depth()

    @contextmanager
    def onto(self, texture: Texture) -> Iterator[None]:
        """Within the block, all drawing goes to a render texture, as if the screen were squeezed into it."""
        with self._targets.aimed_at(texture):
            yield
            self._targets.keep_opaque(texture)

    def draw(
        self,
        shape: Mesh | Model,
        transform: glm.mat4 = IDENTITY,
        *,
        pose: Pose | None = None,
        texture: Paintable = None,
        color: Color = WHITE,
        program: vu.Program | None = None,
        blend: Blend | None = None,
        fog: bool = True,
        morph: float = 0,
        scroll: Sequence[float] = NO_SCROLL,
        second_texture: Paintable = None,
        combine: tuple[Combiner, Combiner] = MULTIPLY_BOTH,
        params: Sequence[float] = NO_PARAMS,
    ) -> None:
        """docs/scene.md lists the keywords, and the constants that a `program` of your own can read."""
        if not isinstance(shape, (Mesh, Model)) or not isinstance(transform, (glm.mat4, _Copies)):
            given = f"{type(shape).__name__} and {type(transform).__name__}"
            raise SdkError(f"draw takes a mesh or a model and then an sdk.transform(...), not {given}")
        passes, sender = shape.passes(pose), self._sender
        view = ctypes.byref(self._views.current(self.camera, self.light, self.fog, self.lights))
        self._targets.drawn = True
        matrices = transform if isinstance(transform, _Copies) else transform.to_bytes()
        red, green, blue, alpha = _UNTINTED if color is WHITE else rgba(color)
        try:
            (x, y, z, w), (texture_op, vertex_op) = params, combine
            look = _pack_look(
                len(matrices) >> 6, 0 if pose is None else pose.address, red, green, blue, alpha, x, y, z, w,
                scroll[0], scroll[1], self._clock.seconds, morph, texture_op, vertex_op,
                UNSET if blend is None else blend.number, bool(fog),
            )  # fmt: skip
        except AttributeError, IndexError, OverflowError, TypeError, ValueError, struct.error:
            raise SdkError(
                "params is 4 numbers, scroll 2 and morph 1, combine is two Combiners and blend a Blend: not "
                f"{params!r}, {scroll!r}, {morph!r}, {combine!r} and {blend!r}"
            ) from None
        for part, own_texture, lightmap, shadings, is_extra, _ in passes:
            if program is None:
                shading, other = shadings[self.fog is not None], lightmap or second_texture
            elif is_extra:
                continue
            else:
                shading, other = shading_of(program), second_texture
            image = own_texture if texture is None else texture
            if other is None:
                first, second = NO_TEXTURE if image is None else binding_of(image), NO_TEXTURE
            else:
                first, second = bindings_of(image, other)
            while (
                answer := sender.draw(sender.bench, view, part, shading, look, first, second, matrices)
            ) and sender.must_repeat(answer):
                pass

    def draw_many(
        self, shape: Mesh | Model, transforms: Iterable[glm.mat4] | ArrayLike, **keywords: Unpack[Keywords]
    ) -> None:
        """As `draw`, in each of a list of transforms, or of an (n, 4, 4) array."""
        self.draw(shape, _Copies(matrices_of(transforms)), **keywords)  # type: ignore[arg-type]

    def billboards(
        self,
        image: Paintable,
        positions: Points,
        *,
        size: ArrayLike = 1,
        color: ArrayLike = WHITE,
        angle: ArrayLike = 0,
        blend: Blend = Blend.ALPHA,
        fog: bool = True,
    ) -> None:
        """Pictures `size` wide that face the camera, such as particles. Light does not reach them."""
        self._vdp.start_drawing()
        _, u, v = sheet_of(image, for_mesh=True)
        top = -0.5 if image is None else -0.5 * image.height / image.width
        rows = quads.make_quads(positions, angle, size, (-0.5, top, 0.5, -top), (0, 0, u, v), color)
        mesh = Mesh(np.frombuffer(quads.words_of_corners(rows), quads.VERTEX), two_sided=True)
        zoom = self._views.current(self.camera, self.light, self.fog, self.lights).projection
        clamped: Any = Clamped(image)
        scale = zoom[0], -zoom[5], 0, 0
        self.draw(mesh, texture=clamped, program=programs.BILLBOARD, blend=blend, fog=fog, params=scale)

    def shadows(
        self, ground: Solid, positions: Points, *, radius: ArrayLike = 0.5, darkness: float = 0.5
    ) -> None:
        """A soft round shadow on the ground below each position. It fades as that rises."""
        self.draw(blobs(ground, positions, radius, darkness))

    def bake(self, shape: Mesh | Model, *, detail: float = 0.5, lightmap: bool = False) -> Model:
        """With this scene's lights, and the shadows that it casts on itself, worked out `detail` apart."""
        return bake(self._machine, Model.join([shape]), self.light, self.lights, detail, lightmap)

    def bloom(self, strength: float = 1, threshold: float = 0.6) -> None:
        """Make all that has been drawn glow, where it is brighter than `threshold`."""
        self._effects.bloom(strength, threshold)

    def motion_blur(self, amount: float = 0.5) -> None:
        """Keep so much of the last frame, as it was at this call."""
        self._effects.motion_blur(amount)

    def fade(self, amount: float, color: Color = BLACK) -> None:
        """Take all that has been drawn towards a colour, which is all there is at 1."""
        self._effects.fade(amount, color)
