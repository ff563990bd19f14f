"""The files that a run leaves: screenshots, GIFs, sound and input scripts."""
