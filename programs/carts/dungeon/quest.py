"""One attempt: light the braziers, and leave by the gate before the time is up."""

from itertools import permutations
from math import dist

from pyglm import glm

from dreambox import sdk

from .fighter import Fighter
from .keep import UP, Keep

HEARTS = 5


class Quest:
    def __init__(self, keep: Keep, difficulty: int) -> None:
        self.keep, self.difficulty, self.frames_left = keep, difficulty, 60 * (150 - 7 * difficulty)
        self.hero = Fighter(keep, "knight", keep.spots("Hero")[0], HEARTS, pace=2.2)
        spots, pace = keep.spots("Skeleton")[: 12 + difficulty], 0.7 + 0.05 * difficulty
        self.foes = [Fighter(keep, "skeleton", spot, hearts=2, pace=pace) for spot in spots]
        self.cold, self.exit = keep.spots("Brazier"), keep.spots("Exit")[0]
        self.fires: list[glm.vec3] = []
        self.won, self.gate_height = False, 0.0
        keep.play_music("theme", loop=True)

    def step(self, way: glm.vec3, jump: bool, attack: bool) -> None:
        keep, hero = self.keep, self.hero
        if jump and hero.on_ground:
            hero.jump(8)
            keep.sounds["jump"].play(volume=0.4)
        hero.act(way, attack)
        self.fight()
        for spot in [spot for spot in self.cold if dist(spot, hero.position) < 2.6 and hero.hearts]:
            self.cold.remove(spot)
            self.fires.append(spot + UP * 2)
            keep.sounds["fire" if self.cold else "gate"].play(volume=0.7)
            keep.spark, keep.spark_age = self.fires[-1], 0
            hero.hearts = min(hero.hearts + 1, HEARTS)
        self.gate_height = 0 if self.cold else min(self.gate_height + 0.04, 4)
        keep.gate_piece.move(sdk.transform(UP * self.gate_height))
        self.won = not self.cold and dist(hero.position, self.exit) < 2.5
        self.frames_left -= 1

    def fight(self) -> None:
        keep, hero = self.keep, self.hero
        if blow := hero.strikes():
            keep.sounds["swing"].play(volume=0.5)
        for foe in self.foes:
            gap, chase = dist(foe.position, hero.position), foe.way_to(hero.position)
            safe = keep.solid.ray(foe.position + chase + UP, -UP, reach=1.5) is not None  # lava lies lower
            foe.act(chase if safe and 1.2 < gap < 11 else glm.vec3(), attack=gap < 3)
            if blow and gap < 2.6:
                foe.hurt(push=chase * -24)
            if foe.strikes() and gap < 2.3:
                hero.hurt(push=chase * 14)
        standing = [each for each in (hero, *self.foes) if each.hearts]
        for one, other in permutations(standing, 2):
            if dist(one.position, other.position) < 1:
                one.velocity -= one.way_to(other.position)
        for each in standing:
            if each.ground is keep.lava_piece:
                each.hurt(push=each.velocity, leap=11)

    def draw(self) -> None:
        keep, scene, fighters = self.keep, self.keep.scene, [self.hero, *self.foes]
        keep.camera.follow(self.hero.position)
        keep.draw(self.fires, self.gate_height)
        for fighter in fighters:
            fighter.draw(scene)
        scene.shadows(keep.solid, [fighter.position for fighter in fighters], radius=0.7)
        scene.draw_many(keep.beam, map(sdk.transform, self.cold or [self.exit]), blend=sdk.Blend.ADD)
        keep.draw_fire(self.fires)
