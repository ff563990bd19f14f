"""Drawing in 3D."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from numpy.typing import ArrayLike
from pyglm import glm

from dreambox import vu
from dreambox.machine import Machine
from dreambox.sdk import programs
from dreambox.sdk.errors import SdkError
from dreambox.sdk.image import Image, Paintable, bind, sheet_of
from dreambox.sdk.mesh import Mesh, Model, normal_matrix, set_layout
from dreambox.sdk.paint import BLACK, WHITE, Blend, Color, color_bytes, rgba
from dreambox.sdk.quads import draw_quads, make_quads
from dreambox.sdk.space import Camera, Vector, vec3
from dreambox.vdp import HEIGHT, WIDTH, Combiner, Compare, Filter, Texture, Topology, Winding

IDENTITY = glm.mat4()
NOTHING = (0.0, 0.0, 0.0, 0.0)


@dataclass
class Light:
    """`direction` is the way that it shines."""

    direction: Vector = (-1, -2, -2)
    color: Color = (175, 165, 140)
    ambient: Color = (110, 118, 140)


@dataclass
class Fog:
    """Things start to fade at `near` from the camera, and are gone at `far`."""

    color: Color
    near: float
    far: float


class Scene:
    """Draws meshes and billboards at once, as its `camera`, `light` and `fog` are at the time."""

    def __init__(
        self,
        machine: Machine,
        camera: Camera | None = None,
        light: Light | None = None,
        fog: Fog | None = None,
    ) -> None:
        self._vdp, self._clock = machine.vdp, machine.clock
        self.camera, self.light, self.fog = camera or Camera(), light or Light(), fog
        self._targets: list[Texture | None] = [None]

    def clear(self, color: Color | None = None) -> None:
        """Start a picture: forget all depths, and fill it with a colour, by default the fog's."""
        self._vdp.clear_color(
            color_bytes(color if color is not None else self.fog.color if self.fog else BLACK)
        )
        self._vdp.clear_depth()

    @contextmanager
    def onto(self, texture: Texture) -> Iterator[None]:
        """Within the block, all drawing goes to a render texture, as if the screen were squeezed into it."""
        self._aim_at(texture)
        self._targets.append(texture)
        try:
            yield
        finally:
            self._targets.pop()
            self._aim_at(self._targets[-1])

    def draw(
        self,
        shape: Mesh | Model,
        transform: glm.mat4 = IDENTITY,
        *,
        texture: Paintable = None,
        color: Color = WHITE,
        program: vu.Program | None = None,
        blend: Blend | None = None,
        morph: float = 0,
        scroll: Sequence[float] = (0, 0),
        second_texture: Paintable = None,
        combine: tuple[Combiner, Combiner] = (Combiner.MUL, Combiner.MUL),
        params: Sequence[float] = NOTHING,
    ) -> None:
        """docs/api.md lists the keywords, and the constants that a `program` of your own can read."""
        if not isinstance(shape, Mesh | Model) or not isinstance(transform, glm.mat4):
            given = f"{type(shape).__name__} and {type(transform).__name__}"
            raise SdkError(f"draw takes a mesh or a model and then an sdk.transform(...), not {given}")
        if isinstance(shape, Mesh) and not len(shape.vertices):
            return
        vdp, tint = self._vdp, rgba(color)
        fog_color, fog_depth = self._set_space(transform, morph, tint)
        vdp.depth_func(Compare.LEQUAL)
        vdp.set_tex_combine(*combine)
        bind(vdp, 1, second_texture)
        for mesh in shape.meshes if isinstance(shape, Model) else (shape,):
            image = mesh.texture if texture is None else texture
            u, v = bind(vdp, 0, image)
            mixing = blend or _usual_blend(image, tint)
            mixing.apply(vdp)
            haze = NOTHING if mixing is Blend.ADD else fog_color  # light fades to nothing, not to grey
            vdp.set_vu_cdata(12, _columns(haze, fog_depth, (u, v, u * scroll[0], v * scroll[1]), params))
            vdp.set_culling(not mesh.two_sided)
            vdp.upload_vu_program(program or self._usual_program(mesh))
            set_layout(vdp, mesh.vertices.dtype)
            vdp.submit_vu(Topology.TRIANGLE_STRIP if mesh.strip else Topology.TRIANGLES, mesh.vertices)

    def billboards(
        self,
        image: Paintable,
        positions: ArrayLike,
        *,
        size: ArrayLike = 1,
        color: ArrayLike = WHITE,
        angle: ArrayLike = 0,
        blend: Blend = Blend.ALPHA,
    ) -> None:
        """Pictures `size` wide that face the camera, such as particles. Light and fog do not reach them."""
        texture, u, v = sheet_of(image, for_mesh=True)
        top = -0.5 if image is None else -0.5 * image.height / image.width
        quads = make_quads(positions, angle, size, (-0.5, top, 0.5, -top), (0, 0, u, v), color)
        projection = self.camera.projection
        scale = projection[0, 0], -projection[1, 1]
        filter = image.filter if isinstance(image, Image) else Filter.LINEAR
        self._vdp.depth_func(Compare.LEQUAL)
        draw_quads(self._vdp, quads, projection * self.camera.view, scale, texture, filter, blend)

    def _aim_at(self, texture: Texture | None) -> None:
        self._vdp.set_render_target(texture)
        self._vdp.viewport(0, 0, *(texture.size if texture else (WIDTH, HEIGHT)))

    def _usual_program(self, mesh: Mesh) -> vu.Program:
        if "position_change" in mesh.inputs:
            return programs.MORPH
        return programs.FOG if self.fog else programs.LIT

    def _set_space(
        self, transform: glm.mat4, morph: float, tint: Sequence[float]
    ) -> tuple[Sequence[float], Sequence[float]]:
        """Set constants 0 to 11, and give the fog's two."""
        vdp, light, fog, view = self._vdp, self.light, self.fog, self.camera.view
        to_view = view * transform
        linear = glm.mat3(to_view)
        vdp.set_winding(Winding.CW if glm.determinant(linear) < 0 else Winding.CCW)
        vdp.set_vu_cdata(0, self.camera.projection * to_view)
        x, y, z = normal_matrix(linear).to_tuple()
        vdp.set_vu_cdata(4, _columns((*x, 0), (*y, 0), (*z, 0), (self._clock.seconds, morph, 0.5, 1)))
        towards_light = view * glm.vec4(-glm.normalize(vec3(light.direction)), 0)
        vdp.set_vu_cdata(8, _columns(towards_light, rgba(light.color), (*rgba(light.ambient)[:3], 1), tint))
        if fog is None:
            return NOTHING, NOTHING
        if not fog.near < fog.far:
            raise SdkError(f"the fog's near must be less than its far: {fog}")
        depth = (glm.row(to_view, 2) + glm.vec4(0, 0, 0, fog.near)) / (fog.near - fog.far)
        return (*rgba(fog.color)[:3], 0), depth.to_list()  # PyGLM 2.8's vec4.to_tuple() leaks


def _usual_blend(image: Paintable, tint: Sequence[float]) -> Blend:
    if tint[3] < 1:
        return Blend.ALPHA
    return Blend.CUTOUT if isinstance(image, Image) and image.transparent else Blend.OPAQUE


def _columns(*slots: glm.vec4 | Sequence[float]) -> glm.mat4:
    """Four constants, as the matrix that sets them in one call."""
    try:
        return glm.mat4(*slots[0], *slots[1], *slots[2], *slots[3])
    except TypeError:
        raise SdkError(f"a VU constant is 4 numbers, not {slots[3]!r}") from None
