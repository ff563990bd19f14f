"""What stands around a console: the window, pads, speaker, recorders, and the loop that joins them.

The main thread (`main_loop`) owns signals and SDL's events. A `session` steps the console on another, so a
stuck cart never holds up the window or Ctrl-C. `run` and `host` put the parts together for their commands.
"""
