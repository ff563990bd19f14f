"""Where a page's items lie on the 640x480 screen."""

from typing import NamedTuple


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def holds(self, x: float, y: float) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height

    def grown(self, by: float) -> Box:
        return Box(self.x - by, self.y - by, self.width + 2 * by, self.height + 2 * by)


class Grid(NamedTuple):
    """`first` is the box of the first item in view."""

    first: Box
    gap: float
    columns: int
    rows: int

    def boxes(self, count: int, top_row: int) -> dict[int, Box]:
        """Those in view, by the item's number."""
        x, y, width, height = self.first
        start, boxes = top_row * self.columns, {}
        for number in range(start, min(start + self.rows * self.columns, count)):
            row, column = divmod(number - start, self.columns)
            boxes[number] = Box(x + column * (width + self.gap), y + row * (height + self.gap), width, height)
        return boxes


GRIDS = {
    "home": Grid(Box(28, 88, 214, 28), 3, 1, 11),
    "list": Grid(Box(44, 92, 552, 27), 2, 1, 11),
    "tiles": Grid(Box(34, 88, 134, 100), 12, 4, 3),
    "text": Grid(Box(44, 92, 552, 16), 0, 1, 20),
    "question": Grid(Box(190, 310, 260, 32), 6, 1, 3),
}
# The footer's buttons.
BACK, OTHER, CHOOSE = Box(24, 451, 130, 24), Box(236, 451, 190, 24), Box(476, 451, 140, 24)
