"""Our own words on the screen: captions over the game, the bar under it, and the crash screen."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from dreambox.devices.screen import SCREEN_SIZE
from dreambox.frontends.recording.pictures import Picture

Colour = tuple[int, int, int]
_WHITE, _GREY, _RED, _NIGHT = (255, 255, 255), (170, 180, 200), (255, 120, 110), (16, 20, 44)
_GOLD = (255, 214, 90)
_MARGIN, _PADDING = 20, 6
_LOG_ROWS, _CAUSE_ROWS = 7, 5


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@lru_cache(maxsize=1)
def _caption_ink(text: str, size: int) -> Picture:
    _, _, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, _font(size))
    panel = Image.new("L", (int(right) + 2 * _PADDING, int(bottom) + 2 * _PADDING))
    ImageDraw.Draw(panel).text((_PADDING, _PADDING - 1), text, 191, _font(size))
    return np.asarray(panel)[:, :, None]


def captioned(picture: Picture, text: str) -> Picture:
    """A copy, with light text on a darkened panel at the top left."""
    result = picture.copy()
    height, width, _ = picture.shape
    ink = _caption_ink(text, max(14 * height // SCREEN_SIZE[1], 8))[:height, :width]
    panel = result[: ink.shape[0], : ink.shape[1]]
    panel[:] = panel // 4 + ink
    return result


@lru_cache(maxsize=1)
def bar(hints: tuple[tuple[str, str], ...], size: tuple[int, int]) -> Picture:
    """Keys on caps, each with its words, in a row. The letters shrink until it fits, within reason."""
    width, height = size
    largest = max(height * 6 // 11, 1)
    for letters in range(largest, largest // 2, -1):
        font, gap = _font(letters), letters * 0.3
        lengths = [
            (font.getlength(key) + 3 * gap if key else 0, font.getlength(words)) for key, words in hints
        ]
        spare = width - sum(map(sum, lengths))
        if spare >= 2 * gap * (len(hints) + 1):
            break
    image = Image.new("RGB", size, _NIGHT)
    draw, space = ImageDraw.Draw(image), max(min(spare / (len(hints) + 1), 5 * gap), gap)
    left = max((spare - space * (len(hints) - 1)) / 2, gap)
    for (key, words), (cap, length) in zip(hints, lengths, strict=True):
        if key:
            draw.rounded_rectangle((left, height * 0.13, left + cap - gap, height * 0.85), gap, _GOLD)
            draw.text((left + gap, height / 2), key, _NIGHT, font, "lm")
        draw.text((left + cap, height / 2), words, _WHITE, font, "lm")
        left += cap + length + space
    return np.asarray(image)


def crash_screen(cause: str, trace: str, log: Sequence[str], advice: str) -> Picture:
    width, height = SCREEN_SIZE
    image = Image.new("RGB", SCREEN_SIZE, _NIGHT)
    draw, top = ImageDraw.Draw(image), _MARGIN

    def write(rows: Sequence[str], size: int, colour: Colour) -> None:
        nonlocal top
        for row in rows:
            draw.text((_MARGIN, top), row, colour, _font(size))
            top += size + 3
        top += 10 if rows else 0

    def wrap(text: str, size: int) -> list[str]:
        return [row for line in text.splitlines() for row in _wrapped(line, size, width - 2 * _MARGIN)]

    write(["The cart stopped"], 24, _RED)
    write(wrap(cause[:1000], 16)[:_CAUSE_ROWS], 16, _WHITE)
    log_rows = wrap("\n".join(line[:300] for line in log[-_LOG_ROWS:]), 13)[-_LOG_ROWS:]
    room = (height - top - 3 * _MARGIN) // 16 - (len(log_rows) + 2 if log_rows else 0)
    # Python's carets point at nothing in a proportional font.
    trace_lines = [line[:300] for line in trace.splitlines()[-2 * room :] if line.strip(" ^~")]
    write(wrap("\n".join(trace_lines), 13)[-room:], 13, _GREY)
    write(["Last log lines:", *log_rows] if log_rows else [], 13, _WHITE)
    top = height - _MARGIN - 14
    write([advice], 14, _RED)
    return np.asarray(image)


def _wrapped(line: str, size: int, width: int) -> list[str]:
    rows, used = [""], 0.0
    for character in line.expandtabs(4):
        advance = _font(size).getlength(character)
        if used + advance > width:
            head, _, tail = rows.pop().rpartition(" ")
            rows += [head, tail] if head.strip() and len(tail) < 20 else [f"{head} {tail}".rstrip(), ""]
            used = _font(size).getlength(rows[-1])
        rows[-1] += character
        used += advance
    return rows
