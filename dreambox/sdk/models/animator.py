"""Plays a model's animations by the game's clock."""

from collections.abc import Callable
from typing import NamedTuple

from dreambox.machine import Machine
from dreambox.sdk.models.model import Model
from dreambox.sdk.models.rig import Pose


class _Play(NamedTuple):
    animation: str | None
    start: float
    loop: bool = True
    speed: float = 1
    head_start: float = 0  # how far it had come at `start`

    def seconds_at(self, now: float) -> float:
        return self.head_start + (now - self.start) * self.speed


class Animator:
    """One for each character. It fades from each animation to the next, and gives the `pose` to draw."""

    def __init__(self, machine: Machine, model: Model, animation: str | None = None) -> None:
        self._clock, self._model, self._lengths = machine.clock, model, model.animations
        self._play = _Play(None, 0)
        self._before: Callable[[], Pose] = model.pose
        self._fade_start = self._fade = 0.0
        self.play(animation, fade=0)

    def play(
        self,
        animation: str | None,
        *,
        fade: float = 0.2,
        loop: bool = True,
        speed: float = 1,
        restart: bool = False,
    ) -> None:
        """It may be called in every frame: an animation that is already playing goes on, unless `restart`."""
        now, old = self._clock.seconds, self._play
        if animation == old.animation and not restart:
            if (loop, speed) != (old.loop, old.speed):
                self._play = _Play(animation, now, loop, speed, old.seconds_at(now))
            return
        self._model.pose(animation)  # so that a wrong name fails here
        if now < self._fade_start + self._fade:  # in the middle of a fade, go on from what is showing
            frozen = self.pose
            self._before = lambda: frozen
        else:
            self._before = lambda: self._pose_of(old)
        self._play, self._fade_start, self._fade = _Play(animation, now, loop, speed), now, fade

    @property
    def animation(self) -> str | None:
        return self._play.animation

    @property
    def seconds(self) -> float:
        """How far into it."""
        return self._play.seconds_at(self._clock.seconds)

    @property
    def finished(self) -> bool:
        """Whether an animation that does not loop has reached its end."""
        return not self._play.loop and self.seconds >= self._lengths.get(self.animation or "", 0)

    @property
    def pose(self) -> Pose:
        pose, elapsed = self._pose_of(self._play), self._clock.seconds - self._fade_start
        return self._before().mixed(pose, elapsed / self._fade) if elapsed < self._fade else pose

    def _pose_of(self, play: _Play) -> Pose:
        return self._model.pose(play.animation, play.seconds_at(self._clock.seconds), loop=play.loop)
