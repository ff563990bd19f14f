"""Effects on the whole picture, made of the VDP's own copies and blends.

Their textures come from the pool, so an effect that is no longer used gives its memory back.
"""

from dreambox.machine import Machine
from dreambox.sdk.covers import cover, cover_in_layers
from dreambox.sdk.errors import SdkError
from dreambox.sdk.images.texture_pool import TexturePool
from dreambox.sdk.paint import Color, color_bytes
from dreambox.sdk.shared import shared
from dreambox.sdk.targets import Targets
from dreambox.vdp import HEIGHT, WIDTH, Combiner, Factor, Texture

REPLACE, ADD = (Factor.ONE, Factor.ZERO), (Factor.ONE, Factor.ONE)
PREMULTIPLIED = Factor.ONE, Factor.ONE_MINUS_SRC_ALPHA
MIX = Factor.SRC_ALPHA, Factor.ONE_MINUS_SRC_ALPHA
COPY_SIZE, GLOW_SIZE, TRAIL_SIZE = (256, 256), (128, 128), (512, 512)
# A bell of 13 texels in 6 taps: each lies between two texels, which the filter averages.
TAPS = (-4.4, 0.08), (-2.5, 0.17), (-0.7, 0.25), (0.7, 0.25), (2.5, 0.17), (4.4, 0.08)
MAX_GAIN = 4


def _level(fraction: float) -> int:
    return round(255 * min(fraction, 1)) if fraction > 0 else 0


class Effects:
    def __init__(self, machine: Machine) -> None:
        self._vdp, self._clock = machine.vdp, machine.clock
        self._pool, self._targets = shared(machine, TexturePool), shared(machine, Targets)
        self._trail_frame = -2

    def fade(self, amount: float, color: Color) -> None:
        if _level(amount):
            self._targets.drawn = True
            cover(self._vdp, (*color_bytes(color)[:3], _level(amount)), MIX)

    def motion_blur(self, amount: float) -> None:
        is_fresh = self._pool.find(self) and self._clock.frame - self._trail_frame <= 1
        trail, self._trail_frame = self._texture(self, TRAIL_SIZE), self._clock.frame
        if is_fresh and _level(amount):
            # The screen's own alpha is whatever blending left there, so the amount goes in by another way.
            kept = _level(amount)
            cover(self._vdp, (kept, kept, kept, 0), PREMULTIPLIED, trail, added_alpha=kept)
        self._copy_target(trail)

    def bloom(self, strength: float, threshold: float) -> None:
        if not 0 <= threshold < 1:
            raise SdkError(f"bloom's threshold is from 0 to less than 1, not {threshold}")
        copy = self._texture("bloom's copy", COPY_SIZE)
        glow, spare = (self._texture(name, GLOW_SIZE, is_target=True) for name in ("glow", "spare glow"))
        self._copy_target(copy)
        with self._targets.aimed_at(glow):
            cover(self._vdp, (_level(threshold),) * 3 + (255,), REPLACE, copy, Combiner.SUB)
        # What is left of white is 1 - threshold. A tap has at most a quarter, so each pass can gain 4 times.
        gain = max(strength, 0) * 0.9 / (1 - threshold)
        first_gain = min(gain, MAX_GAIN, 1 / (1 - threshold))
        self._blur(glow, spare, first_gain, HEIGHT / WIDTH / GLOW_SIZE[0], 0)
        self._blur(spare, glow, min(gain / (first_gain or 1), MAX_GAIN), 0, 1 / GLOW_SIZE[1])
        cover(self._vdp, (255, 255, 255, 0), ADD, glow)

    def _blur(self, source: Texture, target: Texture, gain: float, across: float, down: float) -> None:
        with self._targets.aimed_at(target):
            self._vdp.clear_color((0, 0, 0, 0))
            layers = [
                ((_level(gain * weight),) * 3 + (0,), step * across, step * down) for step, weight in TAPS
            ]
            cover_in_layers(self._vdp, layers, ADD, source)

    def _copy_target(self, texture: Texture) -> None:
        self._vdp.copy_fb_to_texture((0, 0, *self._targets.size), (0, 0, *texture.size), texture)

    def _texture(self, use: object, size: tuple[int, int], is_target: bool = False) -> Texture:
        texture = self._pool.find(use)
        if texture is None:
            texture = (self._vdp.alloc_render_texture if is_target else self._vdp.alloc_texture)(*size)
            self._pool.add(texture, use)
        self._pool.touch(texture)
        return texture
