"""Draws the page that is open, on a console of its own."""

import math
import time

from dreambox.console import Console
from dreambox.devices.screen import HEIGHT, WIDTH
from dreambox.frontends.menu.drawing.backdrop import Backdrop
from dreambox.frontends.menu.drawing.pen import DIM, GOLD, NAVY, PALE, WHITE, Pen
from dreambox.frontends.menu.layout import BACK, CHOOSE, OTHER, Box
from dreambox.frontends.menu.navigation import LISTENING_SECONDS, Navigation, left_arrow
from dreambox.frontends.menu.page import Item, Page
from dreambox.frontends.recording.pictures import Picture

_GLASS = (*NAVY, 205)
_TITLE, _NOTE = Box(32, 18, 576, 50), Box(32, 424, 576, 19)
_SHEET = Box(32, 82, 576, 338)
_HOME_PICTURE = Box(278, 104, 328, 246)
_GLIDE = 22  # how fast the highlight closes in on its item, per second


class Painter:
    def __init__(self, scale: int) -> None:
        self.scale = scale
        self._console = Console(scale=scale)
        self._pen = Pen(self._console.machine, scale)
        self._backdrop = Backdrop(self._console.machine, self._pen.canvas)
        self._highlight = Box(0, 0, 0, 0)
        self._title, self._seconds = "", 0.0
        self._is_over_game = False

    def close(self) -> None:
        self._console.close()

    def show_game(self, picture: Picture | None) -> None:
        self._is_over_game = picture is not None
        self._backdrop.show_game(picture)
        self._pen.forget_pictures()

    def paint(self, menu: Navigation) -> Picture:
        pen, page = self._pen, menu.page
        self._glide(menu)
        self._backdrop.draw(self._seconds)
        with pen.canvas:
            self._draw_title(page.title)
            self._draw_surroundings(page)
            if page.items:
                self._draw_items(menu)
            if note := menu.item.note:
                self._draw_label(note, _NOTE, "small")
            self._draw_footer(menu)
            if menu.prompt:
                self._draw_prompt(menu.prompt)
        self._console.step()
        return self._console.screen

    def _glide(self, menu: Navigation) -> None:
        now, target = time.monotonic(), menu.boxes.get(menu.focus, self._highlight)
        remaining = math.exp(-_GLIDE * (now - self._seconds)) if menu.page.title == self._title else 0
        self._highlight = Box(
            *(to + (at - to) * remaining for at, to in zip(self._highlight, target, strict=True))
        )
        self._title, self._seconds = menu.page.title, now

    def _draw_title(self, title: str) -> None:
        pen = self._pen
        pen.text(title, _TITLE._replace(x=_TITLE.x + 2, y=_TITLE.y + 3), "title", (*NAVY, 220))
        pen.text(title, _TITLE._replace(y=_TITLE.y + 1), "title", (255, 120, 70))
        pen.text(title, _TITLE._replace(y=_TITLE.y - 1), "title", (255, 232, 130))
        for x, width, color in ((32, 150, GOLD), (186, 36, (255, 110, 130)), (226, 12, (110, 225, 255))):
            pen.panel(Box(x, 69, width, 4), color)

    def _draw_surroundings(self, page: Page) -> None:
        pen = self._pen
        if page.style == "home":
            pen.panel(Box(20, 82, 230, 31 * len(page.items) + 9), _GLASS, 14)
            if page.picture is not None:
                pen.panel(
                    _HOME_PICTURE._replace(x=_HOME_PICTURE.x + 4, y=_HOME_PICTURE.y + 6).grown(5), _GLASS
                )
                pen.panel(_HOME_PICTURE.grown(4), WHITE, 6)
                pen.picture(page.picture, _HOME_PICTURE)
            self._draw_label(page.text, Box(278, 368, 328, 26), "value")
        elif page.style != "tiles" or not page.items:
            pen.panel(_SHEET, _GLASS, 14)
            pen.paragraph(page.text, Box(72, 96, 496, 204 if page.items else 310), "value")

    def _draw_label(self, text: str, box: Box, font: str) -> None:
        width = min(self._pen.width_of(text[:200], font) + 24, box.width)
        self._pen.panel(box._replace(x=box.x + (box.width - width) / 2, width=width), _GLASS, 14)
        self._pen.text(text, box.grown(-6), font, WHITE, "center")

    def _draw_items(self, menu: Navigation) -> None:
        page, boxes = menu.page, menu.boxes
        if page.style == "tiles":
            self._pen.panel(self._highlight.grown(5 + math.sin(5 * self._seconds) * 0.7), GOLD, 9)
        else:
            self._pen.panel(self._highlight, (*WHITE, 36) if page.style == "text" else GOLD, 14)
        for number, box in boxes.items():
            item, is_focused = page.items[number], number == menu.focus
            if page.style == "tiles":
                self._draw_tile(item, box, is_focused)
            elif page.style == "text":
                self._pen.text(item.label, box._replace(x=box.x + 8, width=box.width - 16), "small", PALE)
            else:
                self._draw_row(item, box, is_focused, page.style == "question")
        if len(boxes) < len(page.items):
            top, length = (count / len(page.items) * 318 for count in (min(boxes), len(boxes)))
            x = 614 if page.style == "tiles" else 600
            self._pen.panel(Box(x, 92 + min(top, 310), 4, max(length, 8)), PALE)

    def _draw_row(self, item: Item, box: Box, is_focused: bool, is_centred: bool) -> None:
        pen, inner = self._pen, box._replace(x=box.x + 14, width=box.width - 28)
        color = NAVY if is_focused else WHITE if item.choose or item.adjust or item.other else DIM
        if item.picture is not None:
            pen.picture(item.picture, Box(inner.x, box.y + 2, box.height - 4, box.height - 4))
            inner = inner._replace(x=inner.x + 32, width=inner.width - 32)
        value_color, room = NAVY if is_focused else PALE, 0.0
        if item.adjust:
            arrow, room = left_arrow(box), 200
            between = arrow._replace(x=arrow.x + 35, width=140)
            pen.text(item.value, between, "value", value_color, "center")
            for sign, place in (("←", arrow), ("→", arrow._replace(x=arrow.x + 170))):
                pen.text(sign, place, "value", NAVY if is_focused else DIM, "center")
        elif item.value:
            room = min(pen.width_of(item.value, "value") + 12, inner.width * 0.6)
            value_box = inner._replace(x=inner.x + inner.width - room, width=room)
            pen.text(item.value, value_box, "value", value_color, "right")
        pen.text(
            item.label,
            inner._replace(width=inner.width - room),
            "item",
            color,
            "center" if is_centred else "left",
        )

    def _draw_tile(self, item: Item, box: Box, is_focused: bool) -> None:
        pen = self._pen
        pen.panel(box.grown(2), NAVY if is_focused else _GLASS, 6)
        if item.picture is None:
            pen.text(item.value, box._replace(height=box.height - 20), "value", DIM, "center")
        else:
            pen.picture(item.picture, box, WHITE if is_focused else (205, 210, 230))
        strip = Box(box.x, box.y + box.height - 20, box.width, 20)
        pen.canvas.rect(*strip, (*NAVY, 215))
        pen.text(item.label, strip.grown(-3), "small", GOLD if is_focused else WHITE, "center")

    def _draw_footer(self, menu: Navigation) -> None:
        pen, item = self._pen, menu.item
        pen.canvas.rect(0, 447, WIDTH, 33, (*NAVY, 225))
        keys = ("B", "X", "A") if menu.is_on_controller else ("Esc", "X", "Enter")
        can_go_back = menu.depth > 1 or self._is_over_game
        choice = "Choose" if item.choose else "Change" if item.adjust else ""
        actions = "Back" * can_go_back, item.other[0] if item.other else "", choice
        for box, key, words in zip((BACK, OTHER, CHOOSE), keys, actions, strict=True):
            if words:
                cap = Box(box.x + 6, box.y + 4, max(pen.width_of(key, "small") + 12, 17), 17)
                pen.panel(cap, (110, 225, 255), 8.5)
                pen.text(key, cap, "small", NAVY, "center")
                pen.text(words, box._replace(x=cap.x + cap.width + 7), "value", WHITE)

    def _draw_prompt(self, prompt: str) -> None:
        box = Box(120, 180, 400, 120)
        self._pen.canvas.rect(0, 0, WIDTH, HEIGHT, (*NAVY, 150))
        self._pen.panel(box.grown(3), GOLD, 17)
        self._pen.panel(box, NAVY, 14)
        self._pen.paragraph(prompt, Box(140, 190, 360, 74), "item")
        advice = f"To leave it as it is, wait {LISTENING_SECONDS} seconds or click."
        self._pen.text(advice, Box(140, 266, 360, 20), "small", PALE, "center")
