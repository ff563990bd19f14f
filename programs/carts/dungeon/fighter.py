"""The knight or a skeleton. Both models have the same animations, so one class moves them."""

import math

from pyglm import glm

from dreambox import sdk

from .keep import UP, Keep


class Fighter(sdk.Character):
    def __init__(self, keep: Keep, kind: str, spot: glm.vec3, hearts: int, pace: float) -> None:
        super().__init__(keep.solid, spot)
        self.keep, self.kind, self.hearts, self.pace = keep, kind, hearts, pace
        self.moves = sdk.Animator(keep.machine, keep.models[kind], "Idle")
        self.velocity, self.facing, self.swinging = glm.vec3(), glm.vec3(0, 0, 1), False

    def act(self, way: glm.vec3, attack: bool = False) -> None:
        doing = None if self.moves.finished else self.moves.animation
        if not self.hearts or doing in ("Attack", "Hit"):
            way = way * (0.4 if doing == "Attack" else 0)
        elif attack:
            self.moves.play("Attack", fade=0.05, loop=False, speed=self.pace, restart=True)
            self.swinging = True
        else:
            self.moves.play("Jump" if not self.on_ground else "Run" if any(way) else "Idle", fade=0.12)
        self.facing += (way - self.facing) * (0.25 if any(way) else 0)
        self.velocity += (way * (2 + 2.4 * self.pace) - self.velocity) * 0.16
        self.move(self.velocity)

    def strikes(self) -> bool:
        landed = self.swinging and self.moves.seconds >= 0.4  # when the sword comes down in "Attack"
        self.swinging = self.swinging and not landed
        return landed

    def hurt(self, push: glm.vec3, leap: float = 4) -> None:
        if self.hearts and self.moves.animation != "Hit":
            self.hearts, self.velocity, self.swinging = self.hearts - 1, push, False
            self.moves.play("Hit" if self.hearts else "Die", fade=0.05, loop=False, restart=True)
            self.jump(leap)
            self.keep.sounds[self.kind].play(volume=0.45)
            self.keep.spark, self.keep.spark_age = self.position + UP, 0

    def way_to(self, spot: glm.vec3) -> glm.vec3:
        x, _, z = spot - self.position
        return glm.vec3(x, 0, z) / (math.hypot(x, z) or 1)

    def draw(self, scene: sdk.Scene) -> None:
        place = sdk.transform(self.position, yaw=math.atan2(self.facing.x, self.facing.z))
        tint = (255, 90, 90) if self.moves.animation == "Hit" else (255, 255, 255)
        scene.draw(self.keep.models[self.kind], place, pose=self.moves.pose, color=tint)
