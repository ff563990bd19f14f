"""A race as the camera sees it."""

import math

import numpy as np
from pyglm import glm

from dreambox import Machine, sdk

from . import course, models
from .course import Kind
from .craft import Craft
from .race import CRUISE, TURBO, Race
from .scenery import ARCHES, LAMP, Scenery
from .sea import Sea
from .sky import SIGHT, Sky

ITEM_SIGHT = 210
POD_SPACING = 330  # of dolphins
Place = tuple[float, float, float, float]


class Crowd:
    """Copies of a shiny mesh, which spin.vu puts in their places."""

    def __init__(self, mesh: sdk.Mesh, most: int, texture: sdk.Image) -> None:
        copies = sdk.Mesh.join([mesh.with_inputs(place=(0, 0, 0, 0))] * most).vertices.reshape(most, -1)
        self._places = copies["place"]
        self._meshes = [sdk.Mesh(copies[:count].ravel(), texture, strip=True) for count in range(most + 1)]

    def at(self, places: list[Place]) -> sdk.Mesh:
        """Each place is x, y, z and an angle."""
        places = places[: len(self._places)]
        self._places[: len(places)] = np.array(places, np.float32).reshape(-1, 1, 4)
        return self._meshes[len(places)]


class World:
    def __init__(self, machine: Machine, canvas: sdk.Canvas) -> None:
        assets, art = sdk.Assets(machine), sdk.Assets(machine, "art")
        self._vdp, self._clock, self._canvas = machine.vdp, machine.clock, canvas
        self._scene = scene = sdk.Scene(machine, sdk.Camera(near=1, far=4000))
        self._glow, self._spin = art.image("glow.png"), assets.program("vu/spin.vu")
        self._sky, self._sea = Sky(art, scene, self._glow), Sea(machine, assets, scene)
        self._scenery, self._craft = Scenery(machine, assets, scene), Craft(assets, scene, self._glow)
        self._rings = Crowd(models.ring(), 18, art.image("gold.png"))
        self._mines = Crowd(models.mine(), 24, art.image("steel.png"))
        self._gulls, self._dolphin = models.gulls(), models.dolphin()
        self._lane = self._height = 0.0

    def draw(self, race: Race, hour: float, orbit: float = 0) -> None:
        """`hour` is as the sky takes it. `orbit` swings the camera round the craft, in radians."""
        scene, sky, scenery, craft = self._scene, self._sky, self._scenery, self._craft
        seconds = self._clock.seconds
        sky.set_hour(hour)
        craft.follow(race)
        self._aim_camera(race, orbit)
        self._sea.follow_camera()
        rings, mines = self._items_in_sight(race)
        shade = max(1 - min(abs(arch - 4 - race.distance) for arch in ARCHES) / 12, 0)

        with scene.onto(self._sea.reflection):
            self._vdp.clear_depth()
            craft.draw_hull(-1, shade)
            scenery.draw_solids(sky, race.distance, -1)
            sky.draw(-1, seconds)
            scenery.draw_leaves(sky, race.distance, -1)
            self._sea.tint_reflection(sky)
            craft.draw_shadow()
            self._draw_glows(race, rings[:7], mines[:10], -1)

        # The sky and the sea cover the screen, and come after what hides parts of them.
        self._vdp.clear_depth()
        craft.draw_hull(1, shade)
        scene.draw(self._rings.at(rings), program=self._spin)
        scene.draw(self._mines.at(mines), program=self._spin)
        scenery.draw_solids(sky, race.distance, 1)
        self._draw_animals(race)
        self._sea.draw(sky)
        sky.draw(1, seconds)
        scenery.draw_shoals(sky, race.distance)
        craft.draw_wake(sky)
        scenery.draw_leaves(sky, race.distance, 1)
        self._draw_glows(race, rings, mines, 1)
        craft.draw_effects()
        in_the_open = min(abs(arch - 55 - race.distance) for arch in ARCHES) / 30 - 1
        sky.draw_flare(self._canvas, min(in_the_open, 1, 8 * (1 - hour)))

    def _aim_camera(self, race: Race, orbit: float) -> None:
        ease = 1 if race.frame <= 1 else 0.14
        self._lane += (0.86 * race.lane - self._lane) * ease
        self._height += (0.8 * race.height - self._height) * ease
        rush, craft = max(race.speed - CRUISE, 0) / (TURBO - CRUISE), self._craft.position
        shake = max(race.dazed - 65, 0) / 60 * math.sin(race.frame * 2.3)
        behind = glm.vec3(course.place(race.distance - 13 + 2 * rush, self._lane + shake, 5.7 + self._height))
        ahead = glm.vec3(course.place(race.distance + 22, self._lane, 2.9 + 0.85 * self._height + shake))
        camera, aside = self._scene.camera, min(abs(orbit) * 1.6, 1)
        swung = sdk.locate(sdk.transform(yaw=orbit), behind - craft)
        camera.position = craft + swung - glm.vec3(0, 2.4 * aside, 0)
        camera.target = ahead + (craft + glm.vec3(0, 1.5, 0) - ahead) * aside
        camera.up = (race.sideways / 330 + course.bend(race.distance) * race.speed * 0.3, 1, 0)
        camera.fov = 1.02 + 0.24 * rush

    def _items_in_sight(self, race: Race) -> tuple[list[Place], list[Place]]:
        rings: list[Place] = []
        mines: list[Place] = []
        for item in race.items[max(race.next_item - 9, 0) :]:
            ahead = item.distance - race.distance
            if ahead > ITEM_SIGHT:
                break
            if item.taken or ahead < -7:
                continue
            phase = race.frame / 20 + item.distance / 26
            sunk = max(ahead - ITEM_SIGHT + 25, 0) / 25  # they rise out of the sea, and do not just appear
            if item.kind is Kind.RING:
                rings.append((*course.place(item.distance, item.lane, item.height + 0.9 - 4 * sunk), phase))
            elif item.kind is Kind.MINE:
                height = 1 + 0.15 * math.sin(phase + item.lane) - 3 * sunk
                mines.append((*course.place(item.distance, item.lane_at(race.frame), height), phase / 3))
        return rings, mines

    def _draw_animals(self, race: Race) -> None:
        seconds = self._clock.seconds
        # The craft overtakes each flock and each pod, which go its way.
        gap = 250 - (race.distance * 0.42 + 170) % 290
        flock = course.place(
            race.distance + gap, 14 * math.sin(seconds / 3), 17 + max(gap - 120, 0) ** 2 / 90
        )
        self._scene.draw(
            self._gulls, sdk.transform(flock, scale=1.3), morph=0.5 + 0.5 * math.sin(seconds * 9)
        )
        pod, along = divmod(race.distance + 140, POD_SPACING)
        for number in range(2):
            leap = (along - 150 - 22 * number) / 85
            if 0 < leap < 1:
                lane = (17 + 2.5 * number) * (-1, 1)[int(pod) % 2]
                at = course.place(
                    race.distance + 46 - 26 * leap + 6 * number, lane, 38 * leap * (1 - leap) - 3.5
                )
                pose = sdk.transform(at, yaw=0.25 * lane / 17, pitch=1.1 - 2.2 * leap, scale=1.35)
                self._scene.draw(self._dolphin, pose, morph=math.sin(math.pi * leap))

    def _draw_glows(self, race: Race, rings: list[Place], mines: list[Place], side: int) -> None:
        blink = 170 + 80 * math.sin(race.frame / 5)
        glows: list[tuple[float, ...]] = [
            (x, y, z, 5, 255, 180, 40, 110 if side > 0 else 220) for x, y, z, _ in rings
        ]
        glows += [(x, y + 1.2, z + 0.7, 4, 255, 40, 30, blink) for x, y, z, _ in mines]
        if race.distance + SIGHT > -LAMP[2]:
            glows.append((LAMP[0], LAMP[1], LAMP[2] + 8, 70, 255, 240, 170, blink))
        if glows:
            table = np.array(glows)
            places = table[:, :3] * (1, side, 1)
            self._scene.billboards(
                self._glow, places, size=table[:, 3], color=table[:, 4:], blend=sdk.Blend.ADD, fog=False
            )
