"""Spray, sparks and confetti."""

import numpy as np
from numpy.typing import ArrayLike

from dreambox import sdk

from .race import FPS


class Particles:
    """A fixed number of them: each new one takes the place of the oldest."""

    def __init__(
        self, image: sdk.Paintable, blend: sdk.Blend, count: int, gravity: float, growth: float
    ) -> None:
        self._image, self._blend, self._gravity, self._growth = image, blend, gravity, growth
        self._random, self._next = np.random.default_rng(count), 0
        self._positions, self._velocities = np.zeros((2, count, 3))
        self._sizes, self._life, self._fade = np.zeros((3, count))
        self._colors, self._angles = np.zeros((count, 4)), np.arange(count) * 2.4
        self._frames_left = 0.0  # until the last one has gone

    def emit(
        self,
        count: int,
        at: ArrayLike,
        velocity: ArrayLike,
        spread: ArrayLike,
        *,
        size: float,
        seconds: float,
        color: ArrayLike = (255, 255, 255, 255),
    ) -> None:
        slots = (self._next + np.arange(count)) % len(self._life)
        self._next += count
        self._frames_left = max(self._frames_left, seconds * FPS + 1)
        chance = self._random.random((count, 4))
        self._positions[slots] = at
        self._velocities[slots] = np.add(velocity, np.multiply(2 * chance[:, :3] - 1, spread))
        self._sizes[slots], self._colors[slots] = size * (0.6 + 0.8 * chance[:, 3]), color
        self._life[slots], self._fade[slots] = 1, 1 / (seconds * FPS)

    def step(self) -> None:
        self._frames_left -= 1
        if self._frames_left < 0:
            return
        self._velocities[:, 1] -= self._gravity / FPS
        self._positions += self._velocities / FPS
        self._life -= self._fade

    def draw(self, scene: sdk.Scene) -> None:
        if self._frames_left < 0:
            return
        # One that reached the camera would fill the screen.
        gaps = np.abs(self._positions - tuple(scene.camera.position)).max(axis=1)
        alive = np.flatnonzero((self._life > 0) & (gaps > 3))
        if len(alive):
            life, colors = self._life[alive], self._colors[alive]
            colors[:, 3] *= np.minimum(2 * life, 1) * np.minimum(gaps[alive] / 2 - 1.5, 1)
            size, angle = self._sizes[alive] * (1 + self._growth * (1 - life)), self._angles[alive] + life
            scene.billboards(
                self._image, self._positions[alive], size=size, color=colors, angle=angle, blend=self._blend
            )
