"""Everything that is written over the world."""

import math

import numpy as np

from dreambox import Machine, sdk

from . import course
from .race import FPS, SHIELDS, TURBO, Ending, Event, Race

# Parts of icons.png
DIAL, PANEL = (0, 0, 128, 128), (0, 128, 256, 64)
RING, HEART, SUN, ARROW = ((128 + 32 * n, 0, 32, 32) for n in range(4))
TICK, FLAG = (128, 32, 32, 32), (160, 32, 32, 32)
MIDDLE = 0.5, 0.5
WHITE, GOLD, AQUA, PINK, NAVY = (
    (255, 255, 255),
    (255, 220, 70),
    (130, 240, 255),
    (255, 100, 110),
    (14, 24, 84),
)
TICKS = np.linspace(-2.2, 2.2, 18)
TICK_COLORS = np.array(
    [np.interp(TICKS, (-2.2, 0, 2.2), part) for part in zip(AQUA, GOLD, PINK, strict=True)]
).T


class Hud:
    def __init__(self, machine: Machine, canvas: sdk.Canvas) -> None:
        art = sdk.Assets(machine, "art")
        self._canvas, self._clock = canvas, machine.clock
        self._icons, self._logo = art.image("icons.png"), art.image("logo.png")
        self._small = sdk.Font(machine, 16, outline=2, bold=True, italic=True)
        self._medium = sdk.Font(machine, 28, outline=2, bold=True, italic=True)
        self._large = sdk.Font(machine, 60, outline=4, bold=True, italic=True)
        self._pop = 0.0

    def draw_title(self, frame: int, difficulty: int, best: int) -> None:
        canvas, arrival = self._canvas, min(frame / 30, 1)
        scale = 0.88 + 0.012 * math.sin(frame / 20) + (1 - arrival) ** 3
        with canvas:
            canvas.sprite(
                self._logo, 320, 118, scale=scale, anchor=MIDDLE, color=(*WHITE, 60 + 195 * arrival)
            )
            canvas.rect(0, 446, 640, 34, (*NAVY, 170))
            if frame % 50 < 36:
                canvas.text("PRESS START", 320, 384, font=self._medium, align="center", color=GOLD)
            canvas.text(f"←  LEVEL {difficulty}  →", 320, 420, font=self._small, align="center")
            canvas.text("← → Steer      ↑ or A  Jump", 16, 453, font=self._small, color=AQUA)
            canvas.text(f"BEST {best:06}", 624, 453, font=self._small, align="right", color=GOLD)

    def draw_race(self, race: Race) -> None:
        canvas = self._canvas
        self._pop = 1 if Event.RING in race.events else self._pop * 0.85
        seconds, hurry = math.ceil(race.frames_left / FPS), race.frames_left < 10 * FPS
        self._draw_gauges(race)
        with canvas:
            pulse = 1 + 0.25 * hurry * (race.frames_left % FPS / FPS) ** 4
            canvas.text(
                seconds, 320, 17, font=self._large, align="center", color=PINK if hurry else GOLD, scale=pulse
            )
            canvas.text(f"{race.score:06}", 152, 20, font=self._medium, align="right")
            canvas.text(f"{race.rings:03}", 50, 61, font=self._medium, color=GOLD)
            canvas.text(round(race.speed * 4), 566, 390, font=self._medium, align="center")
            if race.chain > 2:
                canvas.text(race.chain, 20, 400, font=self._medium, color=AQUA, scale=1 + 0.4 * self._pop)
                canvas.text("CHAIN", 20, 440, font=self._small)
            canvas.text("SCORE", 14, 4, font=self._small, color=AQUA)
            canvas.text("SUNSET", 324, 4, font=self._small, align="center")
            canvas.text("SHIELD", 626, 4, font=self._small, align="right", color=AQUA)
            canvas.text("km/h", 566, 424, font=self._small, align="center", color=AQUA)
        self._draw_advice(race)

    def draw_result(self, race: Race, frame: int, best: int, retry_seconds: int | None) -> None:
        """`best` is from before this race."""
        assert race.ending
        canvas, won = self._canvas, race.ending is Ending.GOAL
        rows = (
            ("RINGS", race.rings),
            ("BONUS", race.bonus),
            ("SCORE", race.score),
            ("BEST", max(best, race.score)),
        )
        with canvas:
            scale = 1.3 + 2 * max(1 - frame / 14, 0) ** 2
            color = GOLD if won else PINK
            canvas.text(
                race.ending.value,
                320,
                62 - 36 * scale,
                font=self._large,
                align="center",
                color=color,
                scale=scale,
            )
            for number, (label, value) in enumerate(rows):
                x, y = 16 - 300 * min(max(1 - (frame - 25 - 7 * number) / 12, 0), 1) ** 2, 128 + 44 * number
                canvas.sprite(self._icons, x, y, source=PANEL, scale=(1, 0.62))
                canvas.text(label, x + 24, y + 10, font=self._small, color=AQUA)
                canvas.text(value, x + 232, y + 2, font=self._medium, align="right")
            if race.score > best and frame > 70 and frame % 24 < 17:
                canvas.text("NEW RECORD!", 140, 308, font=self._medium, align="center", color=GOLD)
            if retry_seconds is not None:
                canvas.rect(0, 446, 640, 34, (*NAVY, 170))
                canvas.text(
                    f"↑ or A  Race again      START  Finish ({retry_seconds})",
                    320,
                    453,
                    font=self._small,
                    align="center",
                )

    def _draw_gauges(self, race: Race) -> None:
        canvas, icons = self._canvas, self._icons
        left, width, y = 190, 260, 464
        covered = min(race.distance / course.LENGTH, 1)
        with canvas:
            canvas.rect(left - 3, y - 6, width + 6, 12, (*NAVY, 190))
            canvas.rect(left, y - 3, width * covered, 6, AQUA)
            canvas.sprite(icons, -22, 17, source=PANEL, scale=(0.78, 0.62))
            canvas.sprite(icons, 500, 17, source=PANEL, scale=(0.78, 0.62))
            canvas.sprite(icons, 566, 410, source=DIAL, anchor=MIDDLE)
            canvas.sprite(icons, 30, 79, source=RING, anchor=MIDDLE, scale=1 + 0.4 * self._pop)
            for heart in range(SHIELDS):
                color = WHITE if heart < race.shields else (40, 60, 120, 170)
                canvas.sprite(icons, 522 + 35 * heart, 24, source=HEART, color=color, scale=0.95)
            canvas.sprite(icons, left + width, y - 26, source=FLAG)
            # The sun runs the same track: whichever reaches the flag first ends the race.
            canvas.sprite(icons, left + width * (1 - race.daylight), y, source=SUN, anchor=MIDDLE, scale=0.85)
            canvas.sprite(icons, left + width * covered, y, source=ARROW, anchor=MIDDLE, scale=0.85)
        lit = max(round(len(TICKS) * race.speed / TURBO), 1)
        canvas.sprites(
            icons,
            [(566, 410)] * lit,
            source=TICK,
            angle=TICKS[:lit],
            color=TICK_COLORS[:lit],
            scale=0.42,
            anchor=(0.5, 3.85),
        )

    def _draw_advice(self, race: Race) -> None:
        canvas = self._canvas
        if race.frame < 130:
            canvas.text("BEAT THE SUN TO THE GOAL!", 320, 112, font=self._medium, align="center")
        elif race.frame < 280:
            canvas.text("RINGS GIVE SPEED", 320, 112, font=self._medium, align="center", color=GOLD)
            canvas.text("← → Steer      ↑ or A  Jump the mines", 320, 150, font=self._small, align="center")
        if race.dazed > 70:
            canvas.rect(0, 0, 640, 480, (255, 70, 30, 7 * (race.dazed - 70)))
