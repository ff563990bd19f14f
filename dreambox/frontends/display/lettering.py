"""Our own words, in the menu's font: captions over the game, the bar under it, and the crash screen."""

from collections.abc import Sequence
from functools import lru_cache
from unicodedata import normalize

import numpy as np
from PIL import Image, ImageDraw

from dreambox.devices.screen import SCREEN_SIZE
from dreambox.formats import strokes
from dreambox.frontends.recording.pictures import Picture

Colour = tuple[int, int, int]
_WHITE, _GREY, _RED, _NIGHT = (255, 255, 255), (170, 180, 200), (255, 120, 110), (16, 20, 44)
_GOLD = (255, 214, 90)
_MARGIN, _PADDING = 20, 6
_LOG_ROWS, _CAUSE_ROWS = 7, 5


@lru_cache(maxsize=2048)
def _glyph(letter: str, size: int) -> tuple[Image.Image, int, int, float]:
    """Its mask, left, top and advance."""
    fill, _, left, top, advance = strokes.ink(letter, size, outline=0, bold=False, italic=False)
    return Image.fromarray(np.rint(255 * fill).astype(np.uint8)), left, top, advance


def _width(line: str, size: int) -> float:
    return sum(_glyph(letter, size)[3] for letter in normalize("NFC", line))


def _write(image: Image.Image, x: float, y: float, line: str, size: int, colour: Colour | int) -> None:
    for letter in normalize("NFC", line):
        mask, left, top, advance = _glyph(letter, size)
        image.paste(colour, (round(x) + left, round(y) + top), mask)
        x += advance


@lru_cache(maxsize=1)
def _caption_ink(text: str, size: int) -> Picture:
    lines, step = text.splitlines(), round(size * strokes.LINE_HEIGHT)
    width = round(max(_width(line, size) for line in lines))
    panel = Image.new("L", (width + 2 * _PADDING, step * len(lines) + 2 * _PADDING))
    for number, line in enumerate(lines):
        _write(panel, _PADDING, _PADDING + number * step, line, size, 191)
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
        gap = letters * 0.3
        lengths = [
            (_width(key, letters) + 3 * gap if key else 0, _width(words, letters)) for key, words in hints
        ]
        spare = width - sum(map(sum, lengths))
        if spare >= 2 * gap * (len(hints) + 1):
            break
    image = Image.new("RGB", size, _NIGHT)
    draw, space = ImageDraw.Draw(image), max(min(spare / (len(hints) + 1), 5 * gap), gap)
    left = max((spare - space * (len(hints) - 1)) / 2, gap)
    top = (height - letters * strokes.LINE_HEIGHT) / 2 + 0.1 * letters
    for (key, words), (cap, length) in zip(hints, lengths, strict=True):
        if key:
            draw.rounded_rectangle((left, height * 0.13, left + cap - gap, height * 0.85), gap, _GOLD)
            _write(image, left + gap, top, key, letters, _NIGHT)
        _write(image, left + cap, top, words, letters, _WHITE)
        left += cap + length + space
    return np.asarray(image)


def crash_screen(cause: str, trace: str, log: Sequence[str], advice: str) -> Picture:
    width, height = SCREEN_SIZE
    image, top = Image.new("RGB", SCREEN_SIZE, _NIGHT), _MARGIN

    def write(rows: Sequence[str], size: int, colour: Colour) -> None:
        nonlocal top
        for row in rows:
            _write(image, _MARGIN, top, row, size, colour)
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
    for character in normalize("NFC", line.expandtabs(4)):
        advance = _width(character, size)
        if used + advance > width:
            head, _, tail = rows.pop().rpartition(" ")
            rows += [head, tail] if head.strip() and len(tail) < 20 else [f"{head} {tail}".rstrip(), ""]
            used = _width(rows[-1], size)
        rows[-1] += character
        used += advance
    return rows
