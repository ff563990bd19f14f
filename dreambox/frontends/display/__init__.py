"""What the window adds to a game: hotkeys, the bar under the picture, and the choice of scale and look."""
