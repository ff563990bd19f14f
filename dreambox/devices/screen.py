"""The screen's size, in the pixels that a cart sees."""

WIDTH, HEIGHT = SCREEN_SIZE = (640, 480)
