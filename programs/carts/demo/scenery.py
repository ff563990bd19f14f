"""The islands along the course. Each material is one long mesh, of which a frame draws the part in sight."""

import math
import random
from bisect import bisect_left
from functools import lru_cache, partial
from itertools import accumulate

import numpy as np
from pyglm import glm

from dreambox import Machine, sdk
from dreambox.vdp import Combiner, Wrap

from . import course, props
from .course import Kind
from .models import GOLD, RED, WHITE
from .sky import SIGHT, Sky

ARCHES = 330, 905, 1270, 1310, 1350, 1900, 2290, 2330, 2720
LIGHTHOUSE = course.place(course.LENGTH + 95, -30, 15)
LAMP = (LIGHTHOUSE[0], 65, LIGHTHOUSE[2])


class Layer:
    """Meshes in order along the course: near ones first to hide the rest, or last if they are blended."""

    def __init__(self, blended: bool = False, two_sided: bool = False) -> None:
        self._parts: list[tuple[float, sdk.Mesh]] = []
        self._order, self._two_sided = -1 if blended else 1, two_sided

    def add(self, mesh: sdk.Mesh, at: sdk.Vector, yaw: float = 0, scale: float = 1) -> None:
        placed = mesh.transformed(sdk.transform(at, yaw=yaw, scale=scale))
        if "sway" in placed.inputs:
            placed.vertices["sway"][:, 3] += at[0] + at[2]
        self._parts.append((-at[2] * self._order, placed))

    def close(self) -> None:
        self._parts.sort(key=lambda part: part[0])
        self._places = [place for place, _ in self._parts]
        self._starts = [0, *accumulate(len(mesh.vertices) for _, mesh in self._parts)]
        self._vertices = sdk.Mesh.join(mesh for _, mesh in self._parts).vertices
        self._parts.clear()
        self._cut = lru_cache(4)(self._make_cut)  # the part in sight seldom changes

    def between(self, near: float, far: float) -> sdk.Mesh:
        first = bisect_left(self._places, min(near * self._order, far * self._order))
        last = bisect_left(self._places, max(near * self._order, far * self._order))
        return self._cut(first, last)

    def _make_cut(self, first: int, last: int) -> sdk.Mesh:
        vertices = self._vertices[self._starts[first] : self._starts[last]]
        return sdk.Mesh(vertices, two_sided=self._two_sided, strip=True)


class Scenery:
    def __init__(self, machine: Machine, assets: sdk.Assets, scene: sdk.Scene) -> None:
        self._scene, self._chance = scene, random.Random(11)
        self._cliff, self._breeze = assets.program("vu/cliff.vu"), assets.program("vu/breeze.vu")
        self._bumps, self._cloth = assets.image("art/rock.png"), assets.image("art/banner.png")
        self._frond = assets.image("art/frond.png", wrap=Wrap.CLAMP)
        self._chevrons = assets.animation("art/chevrons.gidf", fps=12)
        self._rays = _light_strip(machine)
        self._rocks, self._solids, self._slipways = Layer(), Layer(), Layer()
        self._trifles, self._banner = Layer(two_sided=True), Layer(two_sided=True)
        self._shoals, self._leaves = Layer(blended=True), Layer(blended=True, two_sided=True)
        self._palms = [props.palm(11, 3), props.palm(14, 4.5)]
        self._bush, self._hut = props.swaying(props.fronds(5, 5.5, 0.55), (0.1, 0.1, 0)), props.hut()
        self._mesas = [props.mesa(self._chance, 16, height) for height in (17, 26, 38)]
        self._stacks = [props.mesa(self._chance, 6, height) for height in (13, 22)]
        self._beach, self._shoal = props.beach(self._chance, 22), props.shoal(22)
        self._plant_islands()
        self._mark_course()
        self._build_goal()
        layers = (
            self._rocks,
            self._solids,
            self._trifles,
            self._shoals,
            self._leaves,
            self._slipways,
            self._banner,
        )
        for layer in layers:
            layer.close()

    def draw_solids(self, sky: Sky, distance: float, side: int) -> None:
        """Upside down if `side` is -1, and then only what shows in the water."""
        scene, flip, sun = self._scene, sdk.transform(scale=(1, side, 1)), (*sky.to_light, 0)
        near, far = distance - 45, distance + (SIGHT + 20 if side > 0 else 250)
        draw_swaying = partial(scene.draw, transform=flip, program=self._breeze, params=sun)
        draw_swaying(self._solids.between(near, far))
        draw_swaying(self._banner.between(near, far), texture=self._cloth)
        rocks = self._rocks.between(near, far)
        if side < 0:
            scene.draw(rocks, flip, program=self._cliff, params=sun)
            return
        bumpy = Combiner.DOT3, Combiner.MUL
        scene.draw(
            rocks,
            texture=self._bumps,
            second_texture=self._rays,
            combine=bumpy,
            program=self._cliff,
            params=sun,
        )
        draw_swaying(self._trifles.between(distance - 25, distance + 230))
        scene.draw(
            self._slipways.between(distance - 15, distance + 230), texture=self._chevrons, program=sdk.UNLIT
        )

    def draw_shoals(self, sky: Sky, distance: float) -> None:
        shoals = self._shoals.between(distance - 45, distance + 300)
        self._scene.draw(shoals, color=sky.palette.clouds, program=sdk.UNLIT, blend=sdk.Blend.ALPHA)

    def draw_leaves(self, sky: Sky, distance: float, side: int) -> None:
        self._scene.draw(
            self._leaves.between(distance - 35, distance + (330 if side > 0 else 150)),
            sdk.transform(scale=(1, side, 1)),
            texture=self._frond,
            program=self._breeze,
            params=(*sky.to_light, 0),
            blend=sdk.Blend.ALPHA,
        )

    def _between(self, low: float, high: float) -> float:
        return low + (high - low) * self._chance.random()

    def _plant_islands(self) -> None:
        for number, distance in enumerate(range(-20, int(course.LENGTH) + 60, 58)):
            side, kind = (-1, 1)[number % 2], (0, 1, 1, 0, 2, 0, 1)[number % 7]
            if kind == 0:
                self._add_beach(
                    course.place(distance, side * self._between(41, 47)), with_hut=number % 3 == 0
                )
            elif kind == 1:
                scale = self._between(0.95, 1.4)
                self._add_mesa(
                    course.place(distance, side * (26 + 19 * scale)), int(self._between(0, 2.99)), scale
                )
            else:
                for step, stack in enumerate(self._stacks):
                    at = course.place(distance + 22 * step, side * (24 + 9 * step))
                    self._rocks.add(stack, at, self._between(0, math.tau))
                    self._leaves.add(self._bush, (at[0], (13, 22)[step], at[2]))
                    self._shoals.add(self._shoal, at, scale=0.32)
            if number % 3 == 1:
                at = course.place(distance + 30, side * self._between(110, 150))
                self._rocks.add(self._mesas[number % 2 + 1], at, number, self._between(1.7, 2.3))
        for distance in ARCHES:
            self._rocks.add(props.arch(self._chance, 25, self._between(27, 33)), course.place(distance, 0))
            self._shoals.add(props.shadow(70, 22), course.place(distance - 4, 0))
            for lane in (-25, 25):
                self._shoals.add(self._shoal, course.place(distance, lane), scale=0.45)
        balloons = props.balloon(RED, GOLD), props.balloon(WHITE, (255, 70, 170), (60, 150, 255))
        for number, distance in enumerate(range(190, int(course.LENGTH) + 300, 235)):
            at = course.place(distance, (-1, 1)[number % 2] * self._between(22, 60), self._between(44, 66))
            self._solids.add(balloons[number % 3 % 2], at, scale=1.2)

    def _add_beach(self, at: sdk.Vector, with_hut: bool) -> None:
        self._solids.add(self._beach, at, self._between(0, math.tau))
        self._shoals.add(self._shoal, at)
        self._add_palms(glm.vec3(at[0], 2.3, at[2]), 4, 11)
        if with_hut:
            self._solids.add(self._hut, (at[0], 3.1, at[2]), 0.3)
        else:
            self._leaves.add(self._bush, (at[0], 3, at[2]), scale=1.4)

    def _add_mesa(self, at: sdk.Vector, size: int, scale: float) -> None:
        self._rocks.add(self._mesas[size], at, self._between(0, math.tau), scale)
        self._shoals.add(self._shoal, at, scale=0.8 * scale)
        self._add_palms(glm.vec3(at[0], (16.3, 25, 36.5)[size] * scale, at[2]), 2, 7 * scale)
        self._leaves.add(self._bush, (at[0], (17, 26, 38)[size] * scale, at[2]), scale=2.2 * scale)

    def _add_palms(self, middle: glm.vec3, count: int, radius: float) -> None:
        for number in range(count):
            yaw, scale = (number + self._between(0, 0.7)) * math.tau / count, self._between(0.85, 1.2)
            at = middle + glm.vec3(math.cos(yaw), 0, -math.sin(yaw)) * radius
            trunk, leaves = self._palms[number % 2]
            self._solids.add(trunk, at, yaw, scale)
            self._leaves.add(leaves, at, yaw, scale)

    def _mark_course(self) -> None:
        buoys = {-1: props.buoy(RED), 1: props.buoy(GOLD)}
        for distance in range(0, int(course.LENGTH), 24):
            for side, buoy in buoys.items():
                self._trifles.add(buoy, course.place(distance, side * (course.HALF_WIDTH + 2.5)))
        shapes = {Kind.PAD: (18, 0.0, 9), Kind.RAMP: (11, 2.2, 4)}
        for item in course.lay_out(1):  # which are in the same places at every difficulty
            if item.kind in shapes:
                length, rise, beyond = shapes[item.kind]
                at = course.place(item.distance + beyond, item.lane)
                yaw = -math.atan(course.slope(item.distance))
                self._slipways.add(props.slipway(length, rise), at, yaw)
                self._trifles.add(props.slipway_frame(length, rise), at, yaw)

    def _build_goal(self) -> None:
        self._banner.add(props.banner(34, 8.5), course.place(course.LENGTH, 0, 10))
        for lane in (-18.5, 18.5):
            self._solids.add(props.tower(20, 2, 6), course.place(course.LENGTH, lane))
        x, _, z = LIGHTHOUSE
        self._rocks.add(self._mesas[0], (x, 0, z))
        self._shoals.add(self._shoal, (x, 0, z), scale=0.8)
        self._solids.add(props.tower(45, 5.5, 7), LIGHTHOUSE)


def _light_strip(machine: Machine) -> sdk.Image:
    """Sunlight in a rock face's own terms, from its left to its right, as DOT3 reads a colour."""
    rays = [(0.7 * along, 0.6, 1) for along in np.linspace(-1, 1, 8)]
    return sdk.Image(machine, 0.5 + 0.5 * np.array([rays]), wrap=Wrap.CLAMP, mipmap=False)
