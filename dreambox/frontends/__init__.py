"""What stands around a console: the window, pads, speaker, recorders, and the loop that joins them.

The main thread owns signals and SDL's events. A session steps the console on another, so a stuck cart never
holds up the window or Ctrl-C. `run` plays each `game` through one `frontend`: headless, a launcher's `pipe`,
or the `desktop`. Those add a `player`'s input to it, and `live` play. `host` is the launcher's side.
"""
