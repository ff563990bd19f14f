"""The level: what is solid in it, its light, and how it is drawn."""

import numpy as np
from pyglm import glm

from dreambox import Machine, sdk

FIRE, UP = (255, 130, 40), glm.vec3(0, 1, 0)
SOUNDS = "swing", "jump", "knight", "skeleton", "fire", "gate"
SPECKS = np.random.default_rng(1).random((300, 3)) - 0.5  # for embers and sparks


class Keep:
    def __init__(self, machine: Machine) -> None:
        self.machine, self.assets = machine, sdk.Assets(machine, "assets")
        self.level = level = self.assets.model("keep.glb")
        self.sky, self.lava, self.gate, self.beam = map(level.only, ("Sky", "Lava", "Gate", "Beam"))
        self.flame, self.glow = self.assets.image("flame.gif"), self.assets.image("glow.png")
        self.spark, self.spark_age = glm.vec3(), 1.0  # the last burst, which is over at an age of 1
        self.solid, self.torches = sdk.Solid(level.only("Stone")), self.spots("Torch")
        self.lava_piece, self.gate_piece = self.solid.add(self.lava), self.solid.add(self.gate)
        self.models = {kind: self.assets.model(f"{kind}.glb") for kind in ("knight", "skeleton")}
        self.camera = sdk.FollowCamera(self.solid, distance=6.5, above=2.2)
        moon = sdk.Light(direction=(2.5, -3, -0.7), color=(70, 90, 150), ambient=(52, 54, 100))
        self.lamps = [lamp for lamp in level.lights.values() if isinstance(lamp, sdk.PointLight)]
        self.scene = sdk.Scene(machine, self.camera, moon, sdk.Fog((52, 34, 96), 15, 110), self.lamps)
        self.stone = self.scene.bake(level.only("Stone"), detail=0.4, lightmap=True)
        self.sounds = {name: self.assets.sound(f"{name}.wav") for name in SOUNDS}

    def play_music(self, name: str, loop: bool) -> None:
        self.assets.music(f"{name}.mid", soundfont="band.sf2").play(loop=loop)

    def spots(self, kind: str) -> list[glm.vec3]:
        return [sdk.locate(at) for name, at in self.level.nodes.items() if name.rstrip("0123456789") == kind]

    def draw(self, fires: list[glm.vec3], gate_height: float) -> None:
        scene, seconds = self.scene, self.machine.clock.seconds
        fill = sdk.PointLight(self.camera.position, (100, 88, 70), reach=16, baked=True)  # so not on stone
        scene.lights = [*self.lamps, fill, *(sdk.PointLight(fire, FIRE, reach=10) for fire in fires)]
        scene.clear()
        scene.draw(self.stone)
        scene.draw(self.gate, sdk.transform(UP * gate_height))
        scene.draw(self.lava, scroll=(seconds / 14, seconds / 40))
        scene.draw(self.sky, fog=False)

    def draw_fire(self, fires: list[glm.vec3]) -> None:
        self.spark_age += 0.04
        if self.spark_age < 1:
            sparks = SPECKS[:30] * (1 + 5 * self.spark_age) + self.spark.to_list()
            self.scene.billboards(self.glow, sparks, size=0.4 * (1 - self.spark_age), blend=sdk.Blend.ADD)
        for spots, size in (self.torches, 1.2), (fires, 2.6):
            self.scene.billboards(self.glow, spots, size=3 * size, color=(*FIRE, 70), blend=sdk.Blend.ADD)
            self.scene.billboards(self.flame, spots, size=size, color=(255, 180, 70), blend=sdk.Blend.ADD)
        risen = (SPECKS + np.array([0, self.machine.clock.seconds / 11, 0])) % 1  # they wrap round
        embers = risen * (48, 9, 40) - (24, 1, 18)  # the size of the keep, and its corner
        self.scene.billboards(self.glow, embers, size=0.16, color=FIRE, blend=sdk.Blend.ADD)
        self.scene.bloom(0.9, threshold=0.65)
