"""The screen's size, in the pixels that a cart sees, and the scales that it can be drawn at."""

WIDTH, HEIGHT = SCREEN_SIZE = (640, 480)
SCALES = (1, 2, 3, 4)
MAX_SCALE = SCALES[-1]
