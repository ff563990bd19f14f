"""Works out a level's light and shadows once, into its vertices or a lightmap.

For vertices, long edges are halved until they are short enough to show a shadow. A lightmap needs no more
triangles, but suits only what is flat and of some size, so bevels and curves keep their light in vertices.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dreambox.jit.lanes import LANES
from dreambox.machine import Machine
from dreambox.sdk.collision import Solid
from dreambox.sdk.drawing import draws
from dreambox.sdk.errors import SdkError
from dreambox.sdk.images.image import Image
from dreambox.sdk.lighting.atlas import Atlas
from dreambox.sdk.lighting.lights import Light, PointLight
from dreambox.sdk.meshes.mesh import Mesh
from dreambox.sdk.meshes.vertices import VERTEX, dot, unit
from dreambox.sdk.models.model import Model
from dreambox.sdk.paint import Blend, rgba
from dreambox.sdk.space import normalized, xyz
from dreambox.vdp import Wrap

MAX_TRIANGLES = 1_000_000
LIFT = 0.05  # of `detail`: how far off its surface a shadow ray starts
INSET = 0.02  # how far a corner's ray is moved to its triangle's middle, out of the wall that meets it there


class Baker:
    def __init__(self, level: Model, sun: Light, lights: Sequence[PointLight], detail: float) -> None:
        self._sun, self._lights, self._lift = sun, lights, LIFT * detail
        casters = [mesh for mesh in level.meshes if mesh.blend in (None, Blend.OPAQUE, Blend.CUTOUT)]
        self._solid = Solid(Model(casters))

    def light_at(self, points: NDArray[Any], normals: NDArray[Any]) -> NDArray[Any]:
        """Red, green and blue for each, as the scene would light it but for what is in the way."""
        starts, towards = points + self._lift * normals, -np.array(normalized(self._sun.direction))
        light = np.tile(rgba(self._sun.ambient)[:3], (len(points), 1)).astype(float)
        if any(color := rgba(self._sun.color)[:3]):
            amounts = dot(normals, towards)
            reached = np.flatnonzero(amounts > 0)
            reached = reached[~self._solid.blocked(starts[reached], towards, np.inf)]
            light[reached] += amounts[reached, None] * color
        table = np.zeros((7, -(-len(points) // LANES) * LANES), np.float32)
        table[:6, : len(points)] = np.hstack([points, normals]).T
        for each in self._lights:
            lamp = each.record()
            draws.find_strengths(lamp, table)
            reached = np.flatnonzero(table[6, : len(points)] > 0)
            ways = np.array(xyz(each.position)) - starts[reached]
            # A ray stops short, so that the torch that holds a light does not hide it.
            reach = (np.sqrt(dot(ways, ways)) - each.reach / 25).clip(0)
            reached = reached[~self._solid.blocked(starts[reached], unit(ways), reach)]
            light[reached] += table[6, reached, None] * np.array(list(lamp.color))
        return light

    def light_at_corners(self, vertices: NDArray[Any]) -> NDArray[Any]:
        corners = vertices["position"].reshape(-1, 3, 3).astype(float)
        middles = (corners[:, :1] + corners[:, 1:2] + corners[:, 2:]) / 3
        points = (corners + INSET * (middles - corners)).reshape(-1, 3)
        return self.light_at(points, unit(vertices["normal"].astype(float)))


def subdivided(vertices: NDArray[Any], longest: float, most: int) -> NDArray[Any]:
    """Halves each triangle's longest edge while that is too long. Neighbours cut theirs alike: no cracks."""
    done, triangles = [vertices[:0]], vertices.reshape(-1, 3)
    while len(triangles):
        edges = triangles["position"] - np.roll(triangles["position"], -1, axis=1)
        squares = dot(edges, edges)
        cut = squares.max(axis=1) > longest * longest
        done.append(triangles[~cut].ravel())
        most -= len(done[-1]) // 3
        if 2 * cut.sum() > most:
            raise SdkError(f"baking would make over {MAX_TRIANGLES:,} triangles: give a larger detail")
        turn = (squares[cut].argmax(axis=1)[:, None] + np.arange(3)) % 3
        a, b, c = np.take_along_axis(triangles[cut], turn, axis=1).T
        middle = a.copy()
        for name in VERTEX.names or ():
            middle[name] = (a[name].astype(np.float32) + b[name]) / 2
        triangles = np.stack([a, middle, c, middle, b, c], axis=1).reshape(-1, 3)
    return np.concatenate(done)


def _plain_vertices(mesh: Mesh) -> NDArray[Any]:
    """Without any light from an earlier bake."""
    given = mesh.triangles().records
    vertices = np.zeros(len(given), VERTEX)
    for name in VERTEX.names or ():
        vertices[name] = given[name]
    return vertices


def _takes_light(mesh: Mesh) -> bool:
    usual = mesh.inputs[:4] == VERTEX.names and {*mesh.inputs[4:]} <= {"light", "lightmap_uv"}
    return usual and mesh.lit and not mesh.lines and len(mesh.records) > 0


def bake(
    machine: Machine, level: Model, sun: Light, lights: Sequence[PointLight], detail: float, lightmap: bool
) -> Model:
    if not detail > 0:
        raise SdkError(f"a bake's detail is a distance above 0, not {detail}")
    meshes = list(level.meshes)
    chosen = [number for number, mesh in enumerate(meshes) if _takes_light(mesh)]
    if not chosen:
        return level
    baker, groups = Baker(level, sun, lights, detail), [_plain_vertices(meshes[number]) for number in chosen]
    atlas = image = None
    if lightmap:
        atlas = Atlas(groups, detail)
        pixels = atlas.picture(baker.light_at(*atlas.texels()))
        image = Image(machine, pixels, wrap=Wrap.CLAMP, mipmap=False, name="a lightmap")
    spare = MAX_TRIANGLES
    for place, (number, vertices) in enumerate(zip(chosen, groups, strict=True)):
        mapped = atlas.mapped[place].repeat(3) if atlas else np.zeros(len(vertices), bool)
        # Beside a lightmap only trim is left, where a shadow's edge matters less than the count.
        rest = subdivided(vertices[~mapped], 8 * detail if atlas else detail, spare)
        spare -= len(rest) // 3
        mesh = meshes[number].remade(np.concatenate([vertices[mapped], rest]), strip=False, lightmap=image)
        inputs = {"light": np.vstack([np.ones((mapped.sum(), 3)), baker.light_at_corners(rest)])}
        if atlas:
            inputs["lightmap_uv"] = np.vstack(
                [atlas.uvs[place][mapped], np.tile(atlas.white, (len(rest), 1))]
            )
        meshes[number] = mesh.with_inputs(**inputs)
    for each in lights:
        each.baked = True
    return Model(meshes)
